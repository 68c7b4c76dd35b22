-- What the reconciler derives beside the rows, and the evidence about a target's states.
-- Once the tables are migrated, Go derives every stored target, and only then replaces the views.

-- +goose Up
ALTER TABLE lt_targets
    ADD COLUMN draft             boolean NOT NULL DEFAULT false,
    ADD COLUMN earlier_closes    jsonb, -- the closed_at of older descriptions
    ADD COLUMN read_states       text,  -- which state events the last read listed: closes, or all
    ADD COLUMN observations      jsonb, -- what reads showed of labels that came or went with no event
    ADD COLUMN rules             smallint DEFAULT 0, -- the version that derived the rest; null while there is no evidence
    ADD COLUMN derived_status    text,
    ADD COLUMN derived_draft     boolean NOT NULL DEFAULT false,
    ADD COLUMN derived_closed_at timestamptz,
    ADD COLUMN derived_merged_at timestamptz,
    ADD COLUMN closed_during     tstzmultirange;
ALTER TABLE lt_targets ALTER COLUMN rules DROP DEFAULT;
CREATE INDEX lt_targets_by_rules ON lt_targets (rules, id) WHERE rules IS NOT NULL;

ALTER TABLE lt_sightings ADD COLUMN initial boolean NOT NULL DEFAULT false;

ALTER TABLE lt_labels
    ADD COLUMN existed_at timestamptz, -- once deleted, the last time at which it is known to have existed
    ADD COLUMN moved      boolean NOT NULL DEFAULT false; -- it left the list in a move, and was not deleted

CREATE TABLE lt_state_reports (
    target_id   bigint NOT NULL,
    id          bigint NOT NULL,
    ord         bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz, -- null for a timeline's event
    actor_id    bigint,
    actor_login text,
    action      text NOT NULL,
    PRIMARY KEY (target_id, id)
);

-- The next three hold timeline.StateChange, Interval and Sign, whose comments explain the columns.
CREATE TABLE lt_state_changes (
    target_id   bigint NOT NULL,
    seq         bigint NOT NULL,
    at          timestamptz NOT NULL,
    actor_id    bigint,
    actor_login text,
    action      text NOT NULL,
    state       text NOT NULL,
    PRIMARY KEY (target_id, seq)
);

CREATE TABLE lt_intervals (
    target_id      bigint NOT NULL,
    label_id       bigint NOT NULL,
    seq            integer NOT NULL,
    repo_id        integer NOT NULL,
    started_at     timestamptz NOT NULL,
    ended_at       timestamptz,
    applied_at     timestamptz,
    row_id         bigint,
    actor_id       bigint,
    end_row_id     bigint,
    ended_by_id    bigint,
    earliest_start timestamptz,
    earliest_end   timestamptz,
    credit_until   timestamptz,
    continues      boolean NOT NULL,
    by_webhook     boolean NOT NULL,
    with_opening   boolean NOT NULL,
    end_reason     text,
    state          text NOT NULL,
    end_state      text,
    actor_login    text,
    ended_by_login text,
    seen_name      text,
    PRIMARY KEY (target_id, label_id, seq)
) WITH (fillfactor = 90);
CREATE INDEX lt_intervals_by_time ON lt_intervals (repo_id, started_at);

CREATE TABLE lt_signs (
    target_id      bigint NOT NULL,
    row_id         bigint NOT NULL,
    label_id       bigint NOT NULL,
    at             timestamptz NOT NULL,
    actor_id       bigint,
    removal_row_id bigint,
    earlier_row_id bigint,
    repo_id        integer NOT NULL,
    with_opening   boolean NOT NULL,
    sign           text NOT NULL,
    actor_login    text,
    PRIMARY KEY (target_id, row_id, sign)
);
CREATE INDEX lt_signs_by_time ON lt_signs (repo_id, at);

-- A merge draws its rows' ids ahead, since intervals and signs name them. An adopted
-- table may have a sequence, an identity or another default.
-- +goose StatementBegin
DO $$
BEGIN
    EXECUTE 'CREATE FUNCTION lt_next_row_id() RETURNS bigint LANGUAGE sql RETURN ' || coalesce(
        (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
         WHERE adrelid = 'label_events'::regclass AND attname = 'id'),
        format('nextval(%L)', pg_get_serial_sequence('label_events', 'id')));
END $$;
-- +goose StatementEnd

-- A replica of format 1 would write rows and leave the rest behind. Every merge of its own
-- makes a target or sets came_with, and it answers this class of error with 503.
-- +goose StatementBegin
CREATE FUNCTION lt_refuse_outdated() RETURNS double precision LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the database has been upgraded past this release of labeltrail: replace it' USING ERRCODE = 'cannot_connect_now';
END $$;
CREATE FUNCTION lt_refuse_outdated_write() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM lt_refuse_outdated();
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_refuse_outdated_insert BEFORE INSERT ON lt_targets FOR EACH ROW
    WHEN (NEW.rules IS NULL AND current_setting('labeltrail.format', true) IS NULL) EXECUTE FUNCTION lt_refuse_outdated_write();
CREATE TRIGGER lt_refuse_outdated_update BEFORE UPDATE OF came_with ON lt_targets FOR EACH STATEMENT
    WHEN (current_setting('labeltrail.format', true) IS NULL) EXECUTE FUNCTION lt_refuse_outdated_write();

-- Format 1 kept when a label was noticed to have come or gone with no event. That is evidence.
-- The table itself stays, emptied with the change of views, for that replica to read.
UPDATE lt_targets t SET observations = o.observations
FROM (
    SELECT s.target_id, jsonb_agg(jsonb_build_object(
        'label', s.label_id, 'name', l.name, 'on', s.present, 'at', least(s.noticed_at, t.read_began_at), 'through', t.read_through)) AS observations
    FROM lt_label_states s
    JOIN lt_targets t ON t.id = s.target_id
    JOIN lt_labels l ON l.repo_id = t.repo_id AND l.id = s.label_id
    WHERE (NOT s.present OR s.since IS NULL) AND t.read_began_at IS NOT NULL
    GROUP BY s.target_id) o
WHERE t.id = o.target_id;

UPDATE lt_labels l SET existed_at = deleted_at
WHERE EXISTS (SELECT FROM lt_label_changes c WHERE (c.repo_id, c.label_id, c.kind, c.source) = (l.repo_id, l.id, 'deleted', 'webhook'));

-- One read in the background fetches the state history of the targets already stored.
INSERT INTO lt_runs (repo_id, kind, background)
SELECT y.repo_id, 'full', true FROM lt_syncs y JOIN lt_repos r ON r.id = y.repo_id WHERE r.tracking = 'tracked' AND y.watermark IS NOT NULL
ON CONFLICT DO NOTHING;
