-- An owner is followed by its id, since its name can pass to another. A target that the
-- provider has stopped showing is not shown to the public.

-- +goose Up
-- A row has an id or a name. One with a name gains the id when it is next listed.
ALTER TABLE lt_owners ADD COLUMN owner_id bigint NOT NULL DEFAULT 0, DROP CONSTRAINT lt_owners_pkey, ADD PRIMARY KEY (host, owner_id, name);

ALTER TABLE lt_targets ADD COLUMN hidden_at timestamptz; -- when a read began that could not show it, until a later one does
