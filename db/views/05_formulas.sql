-- Formulas that several views share. None reads a table, so each is inlined, and needs no grant.

-- The join to lt_roles: whether p is an account's period at a time. A login alone names no account.
CREATE OR REPLACE FUNCTION lt_is_role_of(p lt_roles, repo_id integer, actor_id text, at timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN p.repo_id = repo_id AND p.actor_id = actor_id AND at >= p.valid_from AND at < p.valid_until;

-- An actor's role at a time, from the period that holds that time, if one does. An account with
-- none has no role, unless the lists of that time may lack people.
CREATE OR REPLACE FUNCTION lt_role(role text, actor_id text, first_listed_at timestamptz, partial_during tstzmultirange, at timestamptz)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN actor_id IS NULL OR first_listed_at IS NULL OR role = 'unknown' THEN NULL
            WHEN role IS NOT NULL THEN role
            WHEN (partial_during @> at) IS NOT TRUE THEN 'none' END;

CREATE OR REPLACE FUNCTION lt_role_basis(role text, changing boolean, first_listed_at timestamptz, last_listed_at timestamptz, at timestamptz)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN role IS NULL THEN NULL
            WHEN at < first_listed_at THEN 'assumed'
            WHEN at >= last_listed_at THEN 'pending'
            WHEN changing THEN 'changing'
            ELSE 'observed' END;

-- The join to lt_periods: whether p is the period of a fact that holds a moment.
CREATE OR REPLACE FUNCTION lt_is_period_of(p lt_periods, repo_id integer, fact text, subject bigint, moment timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN p.repo_id = repo_id AND p.fact = fact AND p.subject = subject AND moment >= p.valid_from AND moment < p.valid_until;

-- A label's name on one target, in a period. We learn of a rename late, so the add's own webhook
-- knows better if it is newer than the last sight of the period's name.
CREATE OR REPLACE FUNCTION lt_name_in(name text, seen_at timestamptz, webhook_name text, applied_at timestamptz) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(CASE WHEN applied_at >= seen_at THEN webhook_name END, name);

-- The time from start until stop for which a target was open.
CREATE OR REPLACE FUNCTION lt_open_periods(closed_during tstzmultirange, start timestamptz, stop timestamptz) RETURNS tstzmultirange
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN tstzmultirange(tstzrange(start, stop)) - coalesce(closed_during, '{}');

CREATE OR REPLACE FUNCTION lt_total_seconds(periods tstzmultirange) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(sum(date_part('epoch', upper(p) - lower(p))), 0) FROM unnest(periods) p);

-- The length of lt_open_periods. Only a target that was reopened in that time needs the periods worked out.
CREATE OR REPLACE FUNCTION lt_open_seconds(closed_during tstzmultirange, start timestamptz, stop timestamptz) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN stop <= start THEN 0
            WHEN closed_during IS NULL OR stop <= lower(closed_during) THEN date_part('epoch', stop - start)
            WHEN closed_during @> tstzrange(lower(closed_during), stop) THEN greatest(date_part('epoch', lower(closed_during) - start), 0)
            ELSE lt_total_seconds(lt_open_periods(closed_during, start, stop)) END;

-- Whether a moment lies outside the part of a span in which the label was surely on.
CREATE OR REPLACE FUNCTION lt_is_guess(started_at timestamptz, earliest_end timestamptz, moment timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN moment < started_at OR (moment > earliest_end) IS TRUE;
