-- What tells a feed's cursor from before a restore, and who has been erased.

-- +goose Up
-- For each run of PostgreSQL, the last transaction by which the feed gave out changes. A restored
-- copy is a new run, so its row for the old one stays behind every cursor that was given out later.
CREATE TABLE lt_feed_marks (
    run_started_at timestamptz PRIMARY KEY,
    xid            xid8 NOT NULL
);
-- A role that may only read follows the feed too. The body is bound now, so no search_path can redirect it.
-- +goose StatementBegin
CREATE FUNCTION lt_mark_feed() RETURNS xid8 LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    INSERT INTO lt_feed_marks AS m VALUES (pg_postmaster_start_time(), pg_current_xact_id())
    ON CONFLICT (run_started_at) DO UPDATE SET xid = greatest(m.xid, excluded.xid) RETURNING xid;
END;
-- +goose StatementEnd

-- What recognises an erased account: a row for its id, and one for each of its logins. Rows are only added.
CREATE TABLE lt_erased (
    id       integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest   bytea NOT NULL,   -- SHA-256 of the host and that id or login
    stand_in integer NOT NULL,
    any_id   boolean NOT NULL  -- the account's id was never known, so this login counts with any
);
