-- The tables that other programs use. Each statement also runs on a mirror's
-- database, where label_events and maintainers already stand.

-- +goose Up
CREATE TABLE lt_origin AS SELECT to_regclass('label_events') IS NOT NULL AS adopted;

CREATE TABLE IF NOT EXISTS label_events (
    id              bigserial PRIMARY KEY,
    repo_full_name  varchar(255) NOT NULL,
    target_number   integer,
    target_type     varchar(5) NOT NULL DEFAULT 'issue',
    label_name      varchar(255) NOT NULL,
    action          varchar(20) NOT NULL,
    actor_github_id varchar(255),
    actor_login     varchar(255),
    "timestamp"     timestamptz NOT NULL
);

-- Adoption: a mirror's natural key gives way to the partial one below, and its id is
-- widened. Its shape has been checked, so any other unique index is that key.
-- +goose StatementBegin
DO $$
DECLARE
    statement text;
    restore   text[] := '{}';
    v         record;
BEGIN
    -- No column can change type under a view. An empty stand-in, unlike a drop, keeps
    -- the view's grants and dependants. Readers too lock the view before the table.
    FOR v IN SELECT oid::regclass AS name, pg_get_viewdef(oid) AS query FROM pg_class
             WHERE oid IN (to_regclass('issue_labels_by_actor'), to_regclass('pr_labels_by_actor')) ORDER BY relname LOOP
        restore := restore || format('CREATE OR REPLACE VIEW %s AS %s', v.name, v.query);
        EXECUTE (SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s', v.name,
                               string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum))
                 FROM pg_attribute WHERE attrelid = v.name AND attnum > 0);
    END LOOP;
    LOCK TABLE label_events;
    FOR statement IN
        SELECT CASE WHEN c.oid IS NULL THEN format('DROP INDEX %s', i.indexrelid::regclass)
                    ELSE format('ALTER TABLE label_events DROP CONSTRAINT %I', c.conname) END
        FROM pg_index i LEFT JOIN pg_constraint c ON c.conindid = i.indexrelid AND c.conrelid = i.indrelid
        WHERE i.indrelid = 'label_events'::regclass AND NOT i.indisprimary
          AND (i.indisunique OR i.indexrelid = to_regclass('uq_label_events_natural_key'))
    LOOP
        EXECUTE statement;
    END LOOP;
    IF (SELECT atttypid <> 'bigint'::regtype FROM pg_attribute WHERE attrelid = 'label_events'::regclass AND attname = 'id') THEN
        -- The rewrite rebuilds the indexes. Half empty, they take dedup's updates without splitting.
        FOR v IN SELECT indexrelid::regclass AS name FROM pg_index JOIN pg_class c ON c.oid = indexrelid
                 WHERE indrelid = 'label_events'::regclass AND reloptions IS NULL
                   AND (indisprimary OR relname = 'idx_label_events_target') LOOP
            EXECUTE format('ALTER INDEX %s SET (fillfactor = 50)', v.name);
            restore := restore || format('ALTER INDEX %s RESET (fillfactor)', v.name);
        END LOOP;
        ALTER TABLE label_events ALTER COLUMN id TYPE bigint;
    END IF;
    IF pg_get_serial_sequence('label_events', 'id') IS NOT NULL THEN
        EXECUTE format('ALTER SEQUENCE %s AS bigint', pg_get_serial_sequence('label_events', 'id'));
    END IF;
    FOREACH statement IN ARRAY restore LOOP
        EXECUTE statement;
    END LOOP;
END $$;
-- +goose StatementEnd

-- The defaults describe a row from another writer. Ours have a target_id.
ALTER TABLE label_events
    ADD COLUMN IF NOT EXISTS github_node_id text,
    ADD COLUMN IF NOT EXISTS state          text NOT NULL DEFAULT 'provisional',
    ADD COLUMN IF NOT EXISTS platform       text NOT NULL DEFAULT 'github',
    ADD COLUMN IF NOT EXISTS repo_id        integer,
    ADD COLUMN IF NOT EXISTS target_id      bigint,
    ADD COLUMN IF NOT EXISTS label_id       bigint,
    ADD COLUMN IF NOT EXISTS event_id       bigint,
    ADD COLUMN IF NOT EXISTS sighting_id    bigint,
    ADD COLUMN IF NOT EXISTS seq            bigint NOT NULL DEFAULT 0, -- orders rows of one timestamp
    ADD COLUMN IF NOT EXISTS changed_xid    xid8,                      -- the last transaction to write it
    ADD COLUMN IF NOT EXISTS change         text NOT NULL DEFAULT 'added',
    ADD COLUMN IF NOT EXISTS seen_name      text,                      -- the label's name in the evidence
    ADD COLUMN IF NOT EXISTS natural_key    boolean NOT NULL DEFAULT true;

-- Set apart from the column, since a volatile default would rewrite an adopted table.
ALTER TABLE label_events ALTER COLUMN changed_xid SET DEFAULT pg_current_xact_id();

CREATE INDEX IF NOT EXISTS idx_label_events_target ON label_events (repo_full_name, target_number, "timestamp");
CREATE UNIQUE INDEX IF NOT EXISTS uq_label_events_node_id ON label_events (github_node_id) WHERE github_node_id IS NOT NULL;
-- The mirror's repeated backfills lean on this key. It would fold real same-second
-- events, so it binds only the mirror's rows. Where a mirror ran without it, the first
-- of each set of duplicates takes it.
-- +goose StatementBegin
DO $$
DECLARE
    build CONSTANT text := 'CREATE UNIQUE INDEX uq_label_events_natural_key
        ON label_events (repo_full_name, target_number, target_type, label_name, action, "timestamp")
        NULLS NOT DISTINCT WITH (fillfactor = 50) WHERE natural_key';
BEGIN
    EXECUTE build;
EXCEPTION WHEN unique_violation THEN
    UPDATE label_events SET natural_key = false WHERE id IN (
        SELECT id FROM (
            SELECT id, row_number() OVER (
                PARTITION BY repo_full_name, target_number, target_type, label_name, action, "timestamp" ORDER BY id) AS n
            FROM label_events) ranked
        WHERE n > 1);
    EXECUTE build;
END $$;
-- +goose StatementEnd
ALTER INDEX uq_label_events_natural_key RESET (fillfactor);
CREATE INDEX IF NOT EXISTS lt_rows_by_target ON label_events (target_id) WHERE target_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS lt_rows_by_time ON label_events (repo_id, "timestamp") WHERE repo_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS lt_rows_by_change ON label_events (changed_xid, id) WHERE changed_xid IS NOT NULL;
CREATE INDEX IF NOT EXISTS lt_rows_foreign ON label_events (repo_full_name, target_number) WHERE target_id IS NULL;
CREATE INDEX IF NOT EXISTS lt_rows_unsettled ON label_events (repo_id, state) WHERE state <> 'confirmed' AND repo_id IS NOT NULL;

CREATE TABLE IF NOT EXISTS maintainers (
    repo_full_name varchar(255) NOT NULL, -- lower case
    github_id      varchar(255) NOT NULL,
    login          varchar(255),
    association    varchar(20) NOT NULL,
    refreshed_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (repo_full_name, github_id)
);

CREATE TABLE processed_events (
    event_id    text COLLATE "C" NOT NULL,
    platform    text COLLATE "C" NOT NULL,
    status      text NOT NULL DEFAULT 'done' CHECK (status IN ('pending', 'done')),
    expires_at  timestamptz,
    holder      uuid, -- names one taking of a pending claim, so a slow holder cannot act on the next
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (event_id, platform)
);
CREATE INDEX lt_claims_pending ON processed_events (expires_at) WHERE status = 'pending';
