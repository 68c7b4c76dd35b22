-- What only earlier views read, and so could not go in a migration. pg.clearViews has just run.
DROP TABLE IF EXISTS lt_label_states;
DROP FUNCTION IF EXISTS lt_refuse_outdated;

-- A function cannot gain columns in place.
DO $$
DECLARE
    outgrown regprocedure;
BEGIN
    FOR outgrown IN
        SELECT p.oid FROM (VALUES ('label_signs(text[])', 'with_opening'), ('label_days(text, date, date, boolean)', 'estimated')) f (signature, last_column)
        JOIN pg_proc p ON p.oid = to_regprocedure(f.signature) AND f.last_column <> ALL (p.proargnames)
    LOOP
        EXECUTE format('DROP FUNCTION %s', outgrown);
    END LOOP;
END $$;

