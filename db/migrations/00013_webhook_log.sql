-- What `labeltrail doctor` says of webhooks.

-- +goose Up
-- One row for each platform and outcome, so no sender can make it grow.
CREATE TABLE lt_webhook_outcomes (
    platform   text NOT NULL,
    outcome    text NOT NULL,
    deliveries bigint NOT NULL, -- since a day last passed with none
    last_at    timestamptz NOT NULL,
    PRIMARY KEY (platform, outcome)
);
