-- Bearing with other programs: rows that they hold, and search paths without our schema.

-- +goose Up
-- New names go past a row that another transaction holds, and come back for it.
ALTER TABLE lt_repos
    ADD COLUMN relabel_skipped    bigint,      -- the first target that this pass has skipped; the next pass begins there
    ADD COLUMN relabel_held_since timestamptz, -- null unless the last pass skipped any
    ADD COLUMN relabel_retry_at   timestamptz; -- when the next pass may begin

-- Another program may delete from label_events with our schema off its search path.
-- The path is spelt out, since "$user" in it would mean that program's role.
-- +goose StatementBegin
DO $$
BEGIN
    EXECUTE 'ALTER FUNCTION lt_record_removal() SET search_path = '
        || (SELECT string_agg(quote_ident(name), ', ') FROM unnest(current_schemas(false)) name);
END $$;
-- +goose StatementEnd
