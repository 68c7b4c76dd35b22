-- Triggers, not our statements, stamp each change to label_events, so that the
-- change feed also sees what other programs and people do to it.

-- +goose Up
CREATE TABLE lt_removed_rows (
    id             bigint PRIMARY KEY, -- its id in label_events
    merged_into    bigint,
    repo_id        integer,
    target_id      bigint,
    repo_full_name text,
    changed_xid    xid8 NOT NULL DEFAULT pg_current_xact_id()
);
CREATE INDEX lt_removed_rows_by_change ON lt_removed_rows (changed_xid, id);

-- +goose StatementBegin
CREATE FUNCTION lt_stamp() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changed_xid := pg_current_xact_id();
    NEW.change := CASE WHEN TG_OP = 'INSERT' THEN 'added'
                       WHEN NEW.state = 'confirmed' AND OLD.state <> 'confirmed' THEN 'confirmed' ELSE 'changed' END;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_stamp_update BEFORE UPDATE ON label_events FOR EACH ROW EXECUTE FUNCTION lt_stamp();
-- The column's default stamps an insert, unless it is of a saved row with its old stamp.
CREATE TRIGGER lt_stamp_insert BEFORE INSERT ON label_events FOR EACH ROW
    WHEN (NEW.changed_xid IS DISTINCT FROM pg_current_xact_id()) EXECUTE FUNCTION lt_stamp();

-- +goose StatementBegin
CREATE FUNCTION lt_record_removal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM label_events; -- which comes back here with the rows
        RETURN NULL;
    END IF;
    INSERT INTO lt_removed_rows (id, repo_id, target_id, repo_full_name)
    SELECT id, repo_id, target_id, repo_full_name FROM removed d
    -- A merge has recorded its own, with the rows that they merged into.
    WHERE (SELECT r.changed_xid FROM lt_removed_rows r WHERE r.id = d.id) IS DISTINCT FROM pg_current_xact_id()
    ON CONFLICT (id) DO UPDATE SET changed_xid = EXCLUDED.changed_xid, merged_into = NULL,
        repo_id = EXCLUDED.repo_id, target_id = EXCLUDED.target_id, repo_full_name = EXCLUDED.repo_full_name;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_record_removal AFTER DELETE ON label_events
    REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION lt_record_removal();
CREATE TRIGGER lt_record_truncation BEFORE TRUNCATE ON label_events FOR EACH STATEMENT EXECUTE FUNCTION lt_record_removal();
