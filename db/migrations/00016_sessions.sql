-- The browsers that are signed in to the pages.

-- +goose Up
CREATE TABLE lt_sessions (
    id         text PRIMARY KEY, -- the cookie's HMAC under the API key, so a copy of this table signs nobody in
    expires_at timestamptz NOT NULL
);
