-- A function runs with its caller's rights, or it could not be inlined. So an internal view that
-- one reads is granted to everyone, and calls this to admit only those who may read the history.
CREATE OR REPLACE FUNCTION lt_may_read(history regclass) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF NOT pg_catalog.has_table_privilege(history, 'SELECT') THEN
        RAISE insufficient_privilege USING MESSAGE = pg_catalog.format('permission denied: this needs SELECT on %s', history);
    END IF;
    RETURN true;
END $$;
