-- Drops what earlier views were built on. A function that a user's view still reads stays,
-- and passes the call on to the one that has its name now.
DO $$
DECLARE
    old record;
BEGIN
    FOR old IN
        SELECT oid, proname, pronargs, ARRAY(SELECT quote_ident(name) FROM unnest(proargnames[pronargs + 1:]) name) AS columns
        FROM pg_proc WHERE starts_with(proname, 'lt_retired_') AND pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    LOOP
        BEGIN
            EXECUTE format('DROP FUNCTION %s', old.oid::regprocedure);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            EXECUTE format('CREATE OR REPLACE FUNCTION %I(%s) RETURNS %s LANGUAGE sql STABLE BEGIN ATOMIC SELECT %s FROM %I(%s); END',
                old.proname, pg_get_function_arguments(old.oid), pg_get_function_result(old.oid), array_to_string(old.columns, ', '),
                substr(old.proname, length('lt_retired_') + 1), (SELECT string_agg('$' || n, ', ') FROM generate_series(1, old.pronargs) n));
        END;
    END LOOP;
    BEGIN
        DROP FUNCTION IF EXISTS lt_labels_at, lt_label_steps, lt_thread;
        DROP VIEW IF EXISTS lt_subjects;
    EXCEPTION WHEN dependent_objects_still_exist THEN
        NULL; -- a user's view reads one of these internal names, and must not stop the upgrade
    END;
END $$;
DELETE FROM lt_label_states;
