-- Taking in a mirror's rows as they come, and the rule that keeps older releases from writing.

-- +goose Up
-- The layout of a target's id, as store.TargetIDOf packs it.
CREATE FUNCTION lt_target_id(repo_id integer, type text, number integer) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN number >= 0 THEN (repo_id::bigint << 32) | CASE type WHEN 'issue' THEN 0 WHEN 'pr' THEN 2147483648 END | number END;
CREATE FUNCTION lt_target_repo(id bigint) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN (id >> 32)::integer;
CREATE FUNCTION lt_target_number(id bigint) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN (id & 2147483647)::integer;
CREATE FUNCTION lt_target_type(id bigint) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id & 2147483648 = 0 THEN 'issue' ELSE 'pr' END;

-- A transaction that writes begins with this. The lock is pg.Writing, which a migration takes
-- exclusively, so the version cannot change before the commit.
-- +goose StatementBegin
CREATE FUNCTION lt_require_schema(known bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1819541504, 2);
    IF EXISTS (SELECT FROM lt_schema_version WHERE version_id > known) THEN
        RAISE cannot_connect_now USING MESSAGE = 'the database has been upgraded past this release of labeltrail: replace it';
    END IF;
END $$;
-- +goose StatementEnd
-- Earlier releases do not ask. Each of their merges reads this column first, and so now fails.
ALTER TABLE lt_repos RENAME COLUMN has_imports TO imported;
DROP TRIGGER lt_refuse_outdated_insert ON lt_targets;
DROP TRIGGER lt_refuse_outdated_update ON lt_targets;
DROP FUNCTION lt_refuse_outdated_write;
ALTER TABLE lt_accounts DROP COLUMN turn_until;

-- Whose rows are taken in as they come. A repository's own entry outranks the one for all.
CREATE TABLE lt_intake (
    repo    text PRIMARY KEY, -- in lower case; empty for all
    enabled boolean NOT NULL
);
-- A dedup that has run stays in force, but for the repositories that it left out.
INSERT INTO lt_intake SELECT '', true WHERE EXISTS (SELECT FROM lt_repos WHERE imported);
INSERT INTO lt_intake
SELECT DISTINCT lower(repo_full_name), false FROM label_events e
WHERE target_id IS NULL AND target_number > 0 AND repo_full_name <> '' AND id < (SELECT max(id) FROM lt_imports)
  AND NOT EXISTS (SELECT FROM lt_repo_names n JOIN lt_repos r ON r.id = n.repo_id WHERE n.name = lower(e.repo_full_name) AND r.imported);

ALTER TABLE lt_imports ADD COLUMN received_at timestamptz; -- null unless it was taken in as it came

-- The names in the mirror's table repos, under which it asks its two views.
CREATE TABLE lt_mirror_names (name varchar(255) PRIMARY KEY);

ALTER TABLE label_events ADD COLUMN written_as varchar(255); -- the name that a waiting row gave its repository, if not the present one

-- A mirror's row is filed under its repository's present name, and is skipped if it has been
-- written before. Unlike the natural key, this also knows the archive, and waits for no merge:
-- one snapshot shows the earlier row either still waiting or archived.
-- +goose StatementBegin
CREATE FUNCTION lt_admit_row() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET enable_seqscan = off SET jit = off AS $$
DECLARE
    repo record;
BEGIN
    SELECT r.full_name,
           EXISTS (SELECT FROM lt_imports i WHERE i.target_id = lt_target_id(r.id, NEW.target_type, NEW.target_number)
                   AND (i.at, i.action, i.label_name) = (NEW."timestamp", NEW.action, NEW.label_name))
        OR EXISTS (SELECT FROM label_events e WHERE e.natural_key
                   AND (e.repo_full_name, e.target_number, e.target_type, e.label_name, e.action, e."timestamp")
                     = (r.full_name, NEW.target_number, NEW.target_type, NEW.label_name, NEW.action, NEW."timestamp")) AS has_row
    INTO repo FROM lt_repo_names n JOIN lt_repos r ON r.id = n.repo_id WHERE n.name = lower(NEW.repo_full_name) AND r.imported;
    IF repo.has_row THEN
        RETURN NULL;
    ELSIF repo.full_name <> NEW.repo_full_name THEN
        NEW.written_as := NEW.repo_full_name;
        NEW.repo_full_name := repo.full_name;
    END IF;
    RETURN NEW;
END $$;
DO $$
BEGIN
    EXECUTE 'ALTER FUNCTION lt_admit_row() SET search_path = '
        || (SELECT string_agg(quote_ident(name), ', ') FROM unnest(current_schemas(false)) name) || ', pg_temp';
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_admit_row BEFORE INSERT ON label_events FOR EACH ROW
    WHEN (NEW.natural_key AND NEW.target_id IS NULL) EXECUTE FUNCTION lt_admit_row();
