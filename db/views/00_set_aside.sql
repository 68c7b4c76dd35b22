-- A function cannot gain columns in place, nor be dropped while a user's view reads it. One that
-- lacks its last column gives up its name here, and 90_retire.sql deals with it.
DO $$
DECLARE
    old record;
BEGIN
    FOR old IN
        SELECT p.oid, p.proname FROM (VALUES ('label_signs(text[])', 'with_opening'), ('label_days(text, date, date, boolean)', 'estimated')) f (signature, last_column)
        JOIN pg_proc p ON p.oid = to_regprocedure(f.signature) AND f.last_column <> ALL (p.proargnames)
    LOOP
        EXECUTE format('ALTER FUNCTION %s RENAME TO %I', old.oid::regprocedure, 'lt_retired_' || old.proname);
    END LOOP;
END $$;
