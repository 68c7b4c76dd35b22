-- A scan of the delivery log keeps its place, so that redeliveries can go out meanwhile.

-- +goose Up
ALTER TABLE lt_accounts
    ADD COLUMN scan_began_at timestamptz, -- null unless a scan is under way
    ADD COLUMN scan_cursor   text NOT NULL DEFAULT '';
COMMENT ON COLUMN lt_accounts.turn_until IS 'Used only by format 1 replicas, during an upgrade';
