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
CREATE INDEX lt_removed_rows_by_change ON lt_removed_rows (changed_xid);

-- +goose StatementBegin
CREATE FUNCTION lt_stamp_update() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changed_xid := pg_current_xact_id();
    NEW.change := CASE WHEN NEW.state = 'confirmed' AND OLD.state <> 'confirmed' THEN 'confirmed' ELSE 'changed' END;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_stamp_update BEFORE UPDATE ON label_events FOR EACH ROW EXECUTE FUNCTION lt_stamp_update();

-- +goose StatementBegin
CREATE FUNCTION lt_record_removal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO lt_removed_rows (id, repo_id, target_id, repo_full_name)
    SELECT id, repo_id, target_id, repo_full_name FROM removed
    ON CONFLICT (id) DO UPDATE SET changed_xid = EXCLUDED.changed_xid, merged_into = NULL;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_record_removal AFTER DELETE ON label_events
    REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION lt_record_removal();
