-- What `labeltrail doctor` says of webhooks, and the alerts.

-- +goose Up
-- One row for each platform and outcome, so no sender can make it grow.
CREATE TABLE lt_webhook_outcomes (
    platform   text NOT NULL,
    outcome    text NOT NULL,
    deliveries bigint NOT NULL, -- since a day last passed with none
    last_at    timestamptz NOT NULL,
    PRIMARY KEY (platform, outcome)
);

-- When the repository's first read began, by the earlier of our clock and the provider's. Nothing
-- before it is announced. Of what is stored already, all that has been read is as old.
ALTER TABLE lt_repos ADD COLUMN first_read_at timestamptz;
UPDATE lt_repos r SET first_read_at = y.watermark FROM lt_syncs y WHERE y.repo_id = r.id AND y.watermark IS NOT NULL;
-- +goose StatementBegin
CREATE FUNCTION lt_note_first_read() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE lt_repos SET first_read_at = NEW.watermark WHERE id = NEW.repo_id AND first_read_at IS NULL;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER lt_note_first_read AFTER UPDATE OF watermark ON lt_runs FOR EACH ROW
    WHEN (OLD.watermark IS DISTINCT FROM NEW.watermark) EXECUTE FUNCTION lt_note_first_read();

-- Its one row says until when merges queue rows for alerts. A server with NOTIFY_URL renews it.
CREATE TABLE lt_alerting (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    on_until timestamptz NOT NULL
);

-- Rows that may have a sign to announce, and those that have had one announced.
CREATE TABLE lt_row_alerts (
    target_id bigint NOT NULL,
    row_id    bigint NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now(),
    due_at    timestamptz DEFAULT now(), -- null while there is nothing to look at
    announced text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (target_id, row_id)
);
CREATE INDEX lt_row_alerts_due ON lt_row_alerts (due_at) WHERE due_at IS NOT NULL;

-- A rename is its own entry in that queue.
ALTER TABLE lt_label_changes ADD COLUMN alert_due_at timestamptz;
ALTER TABLE lt_label_changes ALTER COLUMN alert_due_at SET DEFAULT now();
CREATE INDEX lt_label_changes_alert_due ON lt_label_changes (alert_due_at) WHERE alert_due_at IS NOT NULL AND kind = 'renamed';

-- The messages that are still to be sent. Each has a River job.
CREATE TABLE lt_alert_messages (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(), -- its webhook-id
    repo_id    integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    body       text NOT NULL,
    last_error text
);
