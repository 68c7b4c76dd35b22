-- An owner is followed by its id, since its name can pass to another. A target that the
-- provider has stopped showing is not shown to the public.

-- +goose Up
-- A row has an id or a name. One with a name gains the id when it is next listed.
ALTER TABLE lt_owners ADD COLUMN owner_id bigint NOT NULL DEFAULT 0, DROP CONSTRAINT lt_owners_pkey, ADD PRIMARY KEY (host, owner_id, name);

ALTER TABLE lt_targets ADD COLUMN hidden_at timestamptz; -- when a read began that could not show it, until a later one does
CREATE INDEX lt_periods_by_owner ON lt_periods (value) WHERE fact = 'owner';

-- The schedule alone writes lt_syncs. Each repository has a row there from the start, and the
-- store leaves here what its evidence asks to have read.
CREATE TABLE lt_requests (
    repo_id integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    kind    text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (repo_id, kind)
);
-- +goose StatementBegin
CREATE FUNCTION lt_add_sync() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO lt_syncs (repo_id) VALUES (NEW.id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_add_sync AFTER INSERT ON lt_repos FOR EACH ROW EXECUTE FUNCTION lt_add_sync();
