-- One pace for each receiver of alerts, shared by all replicas.

-- +goose Up
CREATE TABLE lt_alert_receivers (
    url_hash     bytea PRIMARY KEY, -- the URL itself is a secret
    next_post_at timestamptz NOT NULL,
    failures     integer NOT NULL DEFAULT 0, -- in a row
    gone         boolean NOT NULL DEFAULT false -- it has answered 410
);

-- A message is now its own entry in the queue, and gets its text when it is posted.
ALTER TABLE lt_alert_messages
    ADD COLUMN kinds text[], -- of its signs, sorted; null once it may have been posted, so that it joins no burst
    ADD COLUMN attempts integer NOT NULL DEFAULT 0,
    ADD COLUMN due_at timestamptz NOT NULL DEFAULT now();
UPDATE lt_alert_messages SET body = (body::jsonb - 'text' - 'mrkdwn' - 'unfurl_links')::text;
CREATE INDEX lt_alert_messages_age ON lt_alert_messages (created_at);
