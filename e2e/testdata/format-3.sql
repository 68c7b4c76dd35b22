-- A database as format 3 stores it. Never edit it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA labeltrail_jobs;
CREATE TYPE labeltrail_jobs.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION labeltrail_jobs.river_job_state_in_bitmask(bitmask bit, state labeltrail_jobs.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE FUNCTION public.lt_open_periods(closed_during tstzmultirange, start timestamp with time zone, stop timestamp with time zone) RETURNS tstzmultirange
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (tstzmultirange(tstzrange(start, stop)) - COALESCE(closed_during, '{}'::tstzmultirange));
CREATE FUNCTION public.lt_total_seconds(periods tstzmultirange) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (SELECT COALESCE(sum(date_part('epoch'::text, (upper(p.p) - lower(p.p)))), (0)::double precision) AS "coalesce" FROM unnest(lt_total_seconds.periods) p(p));
CREATE FUNCTION public.lt_open_seconds(closed_during tstzmultirange, start timestamp with time zone, stop timestamp with time zone) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (stop <= start) THEN (0)::double precision WHEN ((closed_during IS NULL) OR (stop <= lower(closed_during))) THEN date_part('epoch'::text, (stop - start)) WHEN (closed_during @> tstzrange(lower(closed_during), stop)) THEN GREATEST(date_part('epoch'::text, (lower(closed_during) - start)), (0)::double precision) ELSE public.lt_total_seconds(public.lt_open_periods(closed_during, start, stop)) END;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.lt_intervals (
    target_id bigint NOT NULL,
    label_id bigint NOT NULL,
    seq integer NOT NULL,
    repo_id integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    applied_at timestamp with time zone,
    row_id bigint,
    actor_id bigint,
    end_row_id bigint,
    ended_by_id bigint,
    earliest_start timestamp with time zone,
    earliest_end timestamp with time zone,
    credit_until timestamp with time zone,
    continues boolean NOT NULL,
    by_webhook boolean NOT NULL,
    with_opening boolean NOT NULL,
    end_reason text,
    state text NOT NULL,
    end_state text,
    actor_login text,
    ended_by_login text,
    seen_name text,
    starts_after_close boolean DEFAULT false NOT NULL,
    ends_after_close boolean DEFAULT false NOT NULL,
    pushed_since boolean
)
WITH (fillfactor='90');
CREATE TABLE public.lt_label_changes (
    id bigint NOT NULL,
    repo_id integer NOT NULL,
    label_id bigint NOT NULL,
    kind text NOT NULL,
    old_name text NOT NULL,
    new_name text NOT NULL,
    actor_id bigint,
    actor_login text,
    at timestamp with time zone DEFAULT now() NOT NULL,
    source text NOT NULL,
    alert_due_at timestamp with time zone DEFAULT now(),
    CONSTRAINT lt_label_changes_kind_check CHECK ((kind = ANY (ARRAY['renamed'::text, 'deleted'::text]))),
    CONSTRAINT lt_label_changes_source_check CHECK ((source = ANY (ARRAY['webhook'::text, 'read'::text])))
);
CREATE TABLE public.lt_labels (
    repo_id integer NOT NULL,
    id bigint NOT NULL,
    name character varying(255) NOT NULL,
    color text NOT NULL,
    listed_by timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    existed_at timestamp with time zone,
    moved boolean DEFAULT false NOT NULL
);
CREATE VIEW public.lt_known_labels AS
 SELECT l.repo_id,
    l.id,
    l.name,
    l.color,
        CASE
            WHEN (NOT l.moved) THEN l.deleted_at
            ELSE NULL::timestamp with time zone
        END AS deleted_at,
    l.existed_at,
    (EXISTS ( SELECT
           FROM public.lt_label_changes c
          WHERE ((c.repo_id = l.repo_id) AND (c.label_id = l.id) AND (c.kind = 'renamed'::text)))) AS renamed
   FROM public.lt_labels l;
CREATE TABLE public.lt_repos (
    id integer NOT NULL,
    platform text NOT NULL,
    host text NOT NULL,
    provider_id bigint,
    full_name character varying(255) NOT NULL,
    named_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    seen_private boolean NOT NULL,
    installation bigint DEFAULT 0 NOT NULL,
    tracking text DEFAULT 'tracked'::text NOT NULL,
    released_at timestamp with time zone,
    catalogued_at timestamp with time zone,
    labels_version uuid DEFAULT gen_random_uuid() NOT NULL,
    relabel_from bigint,
    imported boolean DEFAULT false NOT NULL,
    folds_into integer,
    roles_first_listed_at timestamp with time zone,
    roles_listed_at timestamp with time zone,
    relabel_skipped bigint,
    relabel_held_since timestamp with time zone,
    relabel_retry_at timestamp with time zone,
    first_read_at timestamp with time zone,
    private boolean GENERATED ALWAYS AS ((seen_private OR (tracking <> 'tracked'::text))) STORED NOT NULL,
    roles_partial_during tstzmultirange,
    CONSTRAINT lt_repos_tracking_check CHECK ((tracking = ANY (ARRAY['tracked'::text, 'released'::text, 'untracked'::text])))
);
CREATE TABLE public.lt_targets (
    id bigint NOT NULL,
    repo_id integer NOT NULL,
    number integer NOT NULL,
    type character varying(5) NOT NULL,
    title text,
    author_id bigint,
    author_login text,
    status text,
    confidential boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone,
    updated_at timestamp with time zone,
    closed_at timestamp with time zone,
    merged_at timestamp with time zone,
    moved_in_at timestamp with time zone,
    came_with jsonb,
    gone text,
    gone_at timestamp with time zone,
    moved_to text,
    read_began_at timestamp with time zone,
    read_labels bigint[],
    read_through bigint,
    settled_at timestamp with time zone,
    marked_at timestamp with time zone,
    read_due_at timestamp with time zone,
    read_failures integer DEFAULT 0 NOT NULL,
    draft boolean DEFAULT false NOT NULL,
    earlier_closes jsonb,
    read_states text,
    observations jsonb,
    rules smallint,
    derived_status text,
    derived_draft boolean DEFAULT false NOT NULL,
    derived_closed_at timestamp with time zone,
    derived_merged_at timestamp with time zone,
    closed_during tstzmultirange,
    read_error text,
    read_whole_at timestamp with time zone,
    hidden_at timestamp with time zone,
    head text,
    base_branch text,
    merged_by_id bigint,
    merged_by_login text,
    derived_merged_by_id bigint,
    derived_merged_by_login text,
    heads jsonb,
    forced_pushes jsonb,
    details_read_at timestamp with time zone
)
WITH (fillfactor='80');
CREATE VIEW public.lt_stored_spans AS
 SELECT r.full_name AS repo_full_name,
    t.type AS target_type,
    t.number AS target_number,
    r.id AS repo_id,
    t.id AS target_id,
    r.platform,
    r.roles_first_listed_at,
    r.roles_listed_at,
    r.roles_partial_during,
    t.confidential,
    t.derived_closed_at AS closed_at,
    t.derived_merged_at AS merged_at,
    t.closed_during,
    i.label_id,
    (COALESCE(l.name, '(deleted label)'::character varying))::character varying(255) AS label_name,
    COALESCE(l.color, ''::text) AS color,
    l.renamed,
    (i.seq)::bigint AS seq,
    i.continues,
    i.earliest_start,
    i.started_at,
    i.credit_until,
        CASE
            WHEN d.cut THEN LEAST(d.ended_at, GREATEST(i.started_at, l.existed_at, COALESCE(i.earliest_end, t.read_began_at)))
            ELSE i.earliest_end
        END AS earliest_end,
        CASE
            WHEN d.cut THEN d.ended_at
            ELSE i.ended_at
        END AS ended_at,
        CASE
            WHEN d.cut THEN 'label_deleted'::text
            ELSE i.end_reason
        END AS end_reason,
    i.row_id,
    (i.actor_id)::character varying(255) AS actor_github_id,
    (i.actor_login)::character varying(255) AS actor_login,
    i.applied_at,
    i.state,
    i.starts_after_close,
    i.ends_after_close,
    i.seen_name,
    i.by_webhook,
    i.with_opening,
    i.pushed_since,
    i.end_row_id,
    (i.ended_by_id)::character varying(255) AS ended_by_github_id,
    (i.ended_by_login)::character varying(255) AS ended_by_login,
    i.end_state
   FROM ((((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_intervals i ON (((i.target_id = t.id) AND (i.repo_id = r.id))))
     LEFT JOIN public.lt_known_labels l ON (((l.repo_id = r.id) AND (l.id = i.label_id))))
     CROSS JOIN LATERAL ( SELECT ((l.deleted_at IS NOT NULL) AND (i.end_row_id IS NULL) AND COALESCE((i.ended_at >= l.existed_at), true)) AS cut,
            GREATEST(i.started_at, LEAST(i.ended_at, l.deleted_at)) AS ended_at) d);
CREATE VIEW public.label_intervals AS
 SELECT lt_stored_spans.repo_full_name,
    lt_stored_spans.target_type,
    lt_stored_spans.target_number,
    (lt_stored_spans.label_name)::character varying AS label_name,
    lt_stored_spans.started_at,
    (lt_stored_spans.actor_github_id)::character varying AS started_by_github_id,
    (lt_stored_spans.actor_login)::character varying AS started_by_login,
    lt_stored_spans.ended_at,
    (lt_stored_spans.ended_by_github_id)::character varying AS ended_by_github_id,
    (lt_stored_spans.ended_by_login)::character varying AS ended_by_login,
    lt_stored_spans.end_reason,
    ((lt_stored_spans.ended_at IS NULL) AND (upper_inf(lt_stored_spans.closed_during) IS NOT TRUE)) AS running,
    public.lt_open_seconds(lt_stored_spans.closed_during, lt_stored_spans.started_at, COALESCE(lt_stored_spans.ended_at, now())) AS seconds,
        CASE
            WHEN (lt_stored_spans.closed_during IS NULL) THEN lt_stored_spans.ended_at
            WHEN ((lt_stored_spans.ended_at IS NOT NULL) OR upper_inf(lt_stored_spans.closed_during)) THEN COALESCE(upper(public.lt_open_periods(lt_stored_spans.closed_during, lt_stored_spans.started_at, lt_stored_spans.ended_at)), lt_stored_spans.started_at)
            ELSE NULL::timestamp with time zone
        END AS stopped_at,
    lt_stored_spans.closed_at AS target_closed_at,
        CASE
            WHEN (lt_stored_spans.end_state = 'provisional'::text) THEN lt_stored_spans.end_state
            ELSE lt_stored_spans.state
        END AS state,
    ((lt_stored_spans.earliest_start IS NOT NULL) OR (lt_stored_spans.earliest_end IS NOT NULL)) AS estimated,
        CASE
            WHEN (lt_stored_spans.state <> 'unconfirmed'::text) THEN lt_stored_spans.row_id
            ELSE NULL::bigint
        END AS start_row_id,
    lt_stored_spans.end_row_id,
    lt_stored_spans.label_id,
    lt_stored_spans.color,
    lt_stored_spans.platform,
    lt_stored_spans.confidential,
    lt_stored_spans.earliest_start,
    lt_stored_spans.earliest_end,
    lt_stored_spans.with_opening,
    lt_stored_spans.closed_during AS target_closed_during,
    lt_stored_spans.repo_id,
    lt_stored_spans.target_id
   FROM public.lt_stored_spans
  WHERE (NOT lt_stored_spans.continues);
CREATE FUNCTION public.lt_day_changes(first_day date, last_day date, zone text) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, target_id bigint, confidential boolean, label_name character varying, color text, day date, change integer, estimated boolean)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT i.repo_full_name,
     i.target_type,
     i.target_number,
     i.target_id,
     i.confidential,
     i.label_name,
     i.color,
     d.day,
     d.change,
     i.guess
    FROM ((( SELECT i_1.repo_full_name,
             i_1.target_type,
             i_1.target_number,
             i_1.target_id,
             i_1.confidential,
             i_1.label_name,
             i_1.color,
             unnest(
                 CASE
                     WHEN i_1.estimated THEN ARRAY[false, true, true]
                     ELSE ARRAY[false]
                 END) AS guess,
             unnest(
                 CASE
                     WHEN i_1.estimated THEN ARRAY[public.lt_open_periods(i_1.target_closed_during, i_1.started_at, GREATEST(i_1.started_at, COALESCE(i_1.earliest_end, i_1.ended_at, 'infinity'::timestamp with time zone))), public.lt_open_periods(i_1.target_closed_during, COALESCE(i_1.earliest_start, i_1.started_at), i_1.started_at), public.lt_open_periods(i_1.target_closed_during, COALESCE(i_1.earliest_end, i_1.ended_at, 'infinity'::timestamp with time zone), COALESCE(i_1.ended_at, 'infinity'::timestamp with time zone))]
                     ELSE ARRAY[public.lt_open_periods(i_1.target_closed_during, i_1.started_at, i_1.ended_at)]
                 END) AS periods
            FROM public.label_intervals i_1
           WHERE (((i_1.ended_at < ((lt_day_changes.first_day)::timestamp without time zone AT TIME ZONE lt_day_changes.zone)) IS NOT TRUE) AND ((i_1.target_closed_at < (((lt_day_changes.first_day)::timestamp without time zone AT TIME ZONE lt_day_changes.zone) - '1 day'::interval)) IS NOT TRUE))) i
      CROSS JOIN LATERAL ( SELECT unnest(i.periods) AS period) p)
      CROSS JOIN LATERAL ( VALUES (GREATEST(((lower(p.period) AT TIME ZONE lt_day_changes.zone))::date, lt_day_changes.first_day),1), (GREATEST(((COALESCE(upper(p.period), 'infinity'::timestamp with time zone) AT TIME ZONE lt_day_changes.zone))::date, lt_day_changes.first_day),'-1'::integer)) d(day, change))
   WHERE (d.day <= lt_day_changes.last_day);
END;
CREATE FUNCTION public.lt_day_counts(days date[], changes integer[], guesses boolean[], last_day date) RETURNS TABLE(day date, days_held integer, open_targets bigint, estimated bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT c.day,
     c."?column?",
     c.total,
     c.sum
    FROM ( SELECT c_1.day,
             (lead(c_1.day, 1, (lt_day_counts.last_day + 1)) OVER w - c_1.day) AS "?column?",
             (sum(sum(c_1.change)) OVER w)::bigint AS total,
             (sum(sum((c_1.change * (c_1.guess)::integer))) OVER w)::bigint AS sum
            FROM ( SELECT unnest(lt_day_counts.days) AS day,
                     unnest(lt_day_counts.changes) AS change,
                     unnest(lt_day_counts.guesses) AS guess) c_1
           GROUP BY c_1.day
           WINDOW w AS (ORDER BY c_1.day)) c
   WHERE (c.total > 0);
END;
CREATE FUNCTION public.label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false) RETURNS TABLE(day date, label_name character varying, color text, open_targets bigint, estimated bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (c.day + later.later),
     l.label_name,
     l.color,
     c.open_targets,
     c.estimated
    FROM ( SELECT d.label_name,
             max(d.color) AS color,
             array_agg(d.day) AS days,
             array_agg(d.change) AS changes,
             array_agg(d.estimated) AS guesses
            FROM public.lt_day_changes(label_days.first_day, label_days.last_day, 'UTC'::text) d(repo_full_name, target_type, target_number, target_id, confidential, label_name, color, day, change, estimated)
           WHERE (((d.repo_full_name)::text = label_days.repo) AND (NOT (d.confidential AND label_days.public_only)))
           GROUP BY d.label_name) l,
     LATERAL public.lt_day_counts(l.days, l.changes, l.guesses, label_days.last_day) c(day, days_held, open_targets, estimated),
     LATERAL generate_series(0, (c.days_held - 1)) later(later);
END;
CREATE VIEW public.label_targets AS
 SELECT r.full_name AS repo_full_name,
    t.type AS target_type,
    t.number AS target_number,
    t.title,
    (t.author_id)::character varying(255) AS author_github_id,
    (t.author_login)::character varying(255) AS author_login,
    t.derived_status AS status,
    t.derived_draft AS draft,
    t.created_at,
    t.derived_closed_at AS closed_at,
    t.derived_merged_at AS merged_at,
    t.gone,
    t.moved_to,
    t.confidential,
    t.gone_at,
    t.moved_in_at,
    r.platform,
    r.id AS repo_id,
    t.id AS target_id,
    t.base_branch,
    (t.derived_merged_by_id)::character varying(255) AS merged_by_github_id,
    (t.derived_merged_by_login)::character varying(255) AS merged_by_login
   FROM (public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)));
CREATE FUNCTION public.label_flow(starts text[], ends text[]) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, started_at timestamp with time zone, ended_at timestamp with time zone, outcome text, seconds double precision, estimated boolean, confidential boolean, target_id bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT t.repo_full_name,
     t.target_type,
     t.target_number,
     t.started_at,
     t.ended_at,
         CASE
             WHEN (t.ended_at >= t.started_at) THEN 'done'::text
             WHEN (t.ended_at < t.started_at) THEN 'reversed'::text
             WHEN t.over THEN 'abandoned'::text
             ELSE 'waiting'::text
         END AS "case",
         CASE
             WHEN ((NOT g.estimated) AND (t.ended_at >= t.started_at)) THEN date_part('epoch'::text, (t.ended_at - t.started_at))
             WHEN ((NOT g.estimated) AND (t.ended_at IS NULL) AND (NOT t.over)) THEN GREATEST(date_part('epoch'::text, (now() - t.started_at)), (0)::double precision)
             ELSE NULL::double precision
         END AS "case",
     g.estimated,
     t.confidential,
     t.target_id
    FROM (( SELECT m.repo_full_name,
             m.target_type,
             m.target_number,
             bool_or(m.confidential) AS confidential,
             max(m.target_id) AS target_id,
             bool_or(m.over) AS over,
             min(m.started_at) AS started_at,
             min(m.ended_at) AS ended_at,
             min(m.started_at) FILTER (WHERE m.guess) AS guessed_start,
             min(m.earliest_end) FILTER (WHERE m.guess) AS guessed_end
            FROM ( SELECT t_1.repo_full_name,
                     t_1.target_type,
                     t_1.target_number,
                     t_1.confidential,
                     t_1.target_id,
                     (((t_1.status <> 'open'::text) IS TRUE) OR (t_1.gone IS NOT NULL)) AS over,
                     false AS guess,
                     LEAST(
                         CASE
                             WHEN ('opened'::text = ANY (label_flow.starts)) THEN t_1.created_at
                             ELSE NULL::timestamp with time zone
                         END,
                         CASE
                             WHEN ('merged'::text = ANY (label_flow.starts)) THEN t_1.merged_at
                             ELSE NULL::timestamp with time zone
                         END,
                         CASE
                             WHEN ('closed'::text = ANY (label_flow.starts)) THEN t_1.closed_at
                             ELSE NULL::timestamp with time zone
                         END) AS started_at,
                     LEAST(
                         CASE
                             WHEN ('opened'::text = ANY (label_flow.ends)) THEN t_1.created_at
                             ELSE NULL::timestamp with time zone
                         END,
                         CASE
                             WHEN ('merged'::text = ANY (label_flow.ends)) THEN t_1.merged_at
                             ELSE NULL::timestamp with time zone
                         END,
                         CASE
                             WHEN ('closed'::text = ANY (label_flow.ends)) THEN t_1.closed_at
                             ELSE NULL::timestamp with time zone
                         END) AS ended_at,
                     NULL::timestamp with time zone AS earliest_end
                    FROM public.label_targets t_1
                 UNION ALL
                  SELECT i.repo_full_name,
                     i.target_type,
                     i.target_number,
                     i.confidential,
                     i.target_id,
                     false,
                     (i.earliest_start IS NOT NULL),
                         CASE
                             WHEN (('label:'::text || (i.label_name)::text) = ANY (label_flow.starts)) THEN COALESCE(i.earliest_start, i.started_at)
                             ELSE NULL::timestamp with time zone
                         END AS "case",
                         CASE
                             WHEN (('label:'::text || (i.label_name)::text) = ANY (label_flow.ends)) THEN i.started_at
                             ELSE NULL::timestamp with time zone
                         END AS "case",
                         CASE
                             WHEN (('label:'::text || (i.label_name)::text) = ANY (label_flow.ends)) THEN i.earliest_start
                             ELSE NULL::timestamp with time zone
                         END AS "case"
                    FROM public.label_intervals i
                   WHERE (('label:'::text || (i.label_name)::text) = ANY ((label_flow.starts || label_flow.ends)))) m
           GROUP BY m.repo_full_name, m.target_type, m.target_number) t
      CROSS JOIN LATERAL ( SELECT (((t.guessed_start = t.started_at) OR (t.guessed_end < t.ended_at)) IS TRUE) AS estimated) g)
   WHERE ((t.started_at IS NOT NULL) AND (((t.target_type)::text = 'pr'::text) OR (label_flow.ends <> '{merged}'::text[])));
END;
CREATE FUNCTION public.lt_is_one_of(id text, login text, names text[]) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((cardinality(names) > 0) AND ((lower((names)::text))::text[] && ARRAY[('id:'::text || id), lower(login), replace(lower(login), '[bot]'::text, ''::text), CASE WHEN (id IS NULL) THEN (lower(login) || '[bot]'::text) ELSE NULL::text END]));
CREATE TABLE public.lt_roles (
    repo_id integer NOT NULL,
    actor_id text NOT NULL,
    valid_from timestamp with time zone NOT NULL,
    valid_until timestamp with time zone NOT NULL,
    changing boolean NOT NULL,
    role text NOT NULL,
    actor_login text NOT NULL
);
CREATE FUNCTION public.lt_is_role_of(p public.lt_roles, repo_id integer, actor_id text, at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((p).repo_id = repo_id) AND ((p).actor_id = actor_id) AND (at >= (p).valid_from) AND (at < (p).valid_until));
CREATE FUNCTION public.lt_may_read(history regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$
BEGIN
    IF NOT pg_catalog.has_table_privilege(history, 'SELECT') THEN
        RAISE insufficient_privilege USING MESSAGE = pg_catalog.format('permission denied: this needs SELECT on %s', history);
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION public.lt_role(role text, actor_id text, first_listed_at timestamp with time zone, partial_during tstzmultirange, at timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((actor_id IS NULL) OR (first_listed_at IS NULL) OR (role = 'unknown'::text)) THEN NULL::text WHEN (role IS NOT NULL) THEN role WHEN ((partial_during @> at) IS NOT TRUE) THEN 'none'::text ELSE NULL::text END;
CREATE FUNCTION public.lt_role_basis(role text, changing boolean, first_listed_at timestamp with time zone, last_listed_at timestamp with time zone, at timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (role IS NULL) THEN NULL::text WHEN (at < first_listed_at) THEN 'assumed'::text WHEN (at >= last_listed_at) THEN 'pending'::text WHEN changing THEN 'changing'::text ELSE 'observed'::text END;
CREATE FUNCTION public.lt_target_id(repo_id integer, type text, number integer) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (number >= 0) THEN ((((repo_id)::bigint << 32) | CASE type WHEN 'issue'::text THEN (0)::bigint WHEN 'pr'::text THEN '2147483648'::bigint ELSE NULL::bigint END) | (number)::bigint) ELSE NULL::bigint END;
CREATE TABLE public.label_events (
    id bigint NOT NULL,
    repo_full_name character varying(255) NOT NULL,
    target_number integer,
    target_type character varying(5) DEFAULT 'issue'::character varying NOT NULL,
    label_name character varying(255) NOT NULL,
    action character varying(20) NOT NULL,
    actor_github_id character varying(255),
    actor_login character varying(255),
    "timestamp" timestamp with time zone NOT NULL,
    github_node_id text,
    state text DEFAULT 'provisional'::text NOT NULL,
    platform text DEFAULT 'github'::text NOT NULL,
    repo_id integer,
    target_id bigint,
    label_id bigint,
    event_id bigint,
    sighting_id bigint,
    seq bigint DEFAULT 0 NOT NULL,
    changed_xid xid8 DEFAULT pg_current_xact_id(),
    change text DEFAULT 'added'::text NOT NULL,
    seen_name text,
    natural_key boolean DEFAULT true NOT NULL,
    written_as character varying(255)
);
CREATE TABLE public.lt_periods (
    repo_id integer NOT NULL,
    fact text NOT NULL,
    subject bigint NOT NULL,
    valid_from timestamp with time zone NOT NULL,
    valid_until timestamp with time zone NOT NULL,
    value text NOT NULL,
    basis text NOT NULL,
    seen_at timestamp with time zone
);
CREATE VIEW public.label_history AS
 SELECT e.id,
    e.repo_full_name,
    e.target_type,
    e.target_number,
    COALESCE(l.name, e.label_name) AS label_name,
    e.action,
    e.actor_github_id,
    e.actor_login,
    e."timestamp",
    e.state,
    e.platform,
    e.github_node_id,
    e.label_id,
    COALESCE(
        CASE
            WHEN ((e.sighting_id IS NULL) AND l.renamed) THEN ( SELECT (array_agg(n.value ORDER BY n.valid_from))[1] AS array_agg
               FROM public.lt_periods n
              WHERE (((n.repo_id = e.repo_id) AND (n.fact = 'label_name'::text) AND (n.subject = e.label_id)) AND (n.valid_until > e."timestamp"))
             HAVING bool_or((n.value = e.seen_name)))
            ELSE NULL::text
        END, e.seen_name, (e.label_name)::text) AS label_name_then,
    ((l.deleted_at IS NOT NULL) OR COALESCE((e.label_id = 0), false)) AS label_deleted,
    t.gone AS target_gone,
    COALESCE(t.confidential, false) AS confidential,
    e.seq,
    e.repo_id,
    e.target_id,
    COALESCE(l.color, ''::text) AS color,
    known.role AS actor_role,
    public.lt_role_basis(known.role, p.changing, r.roles_first_listed_at, r.roles_listed_at, e."timestamp") AS actor_role_basis
   FROM (((((public.label_events e
     LEFT JOIN public.lt_known_labels l ON (((l.repo_id = e.repo_id) AND (l.id = e.label_id))))
     LEFT JOIN public.lt_repos r ON ((r.id = COALESCE(e.repo_id, ( SELECT lt_repos.id
           FROM public.lt_repos
          WHERE ((lt_repos.full_name)::text = (e.repo_full_name)::text)
         LIMIT 1)))))
     LEFT JOIN public.lt_targets t ON ((t.id = COALESCE(e.target_id, public.lt_target_id(r.id, (e.target_type)::text, e.target_number)))))
     LEFT JOIN public.lt_roles p ON (public.lt_is_role_of(p.*, r.id, (e.actor_github_id)::text, e."timestamp")))
     CROSS JOIN LATERAL ( SELECT public.lt_role(p.role, (e.actor_github_id)::text, r.roles_first_listed_at, r.roles_partial_during, e."timestamp") AS role) known);
CREATE TABLE public.lt_signs (
    target_id bigint NOT NULL,
    row_id bigint NOT NULL,
    label_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor_id bigint,
    removal_row_id bigint,
    earlier_row_id bigint,
    repo_id integer NOT NULL,
    with_opening boolean NOT NULL,
    sign text NOT NULL,
    actor_login text
);
CREATE VIEW public.lt_sign_candidates AS
 SELECT r.full_name AS repo_full_name,
    t.type AS target_type,
    t.number AS target_number,
    s.sign,
    (COALESCE(l.name, '(deleted label)'::character varying))::character varying(255) AS label_name,
    (s.actor_id)::character varying(255) AS actor_github_id,
    (s.actor_login)::character varying(255) AS actor_login,
    s.at AS "timestamp",
    array_remove(ARRAY[s.earlier_row_id, s.removal_row_id, s.row_id], NULL::bigint) AS row_ids,
    s.row_id,
    t.confidential,
    r.id AS repo_id,
    t.id AS target_id,
    r.roles_first_listed_at,
    r.roles_listed_at,
    r.roles_partial_during,
    s.with_opening,
    NULL::bigint AS label_change_id
   FROM (((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_signs s ON (((s.target_id = t.id) AND (s.repo_id = r.id))))
     LEFT JOIN public.lt_labels l ON (((l.repo_id = r.id) AND (l.id = s.label_id))))
UNION ALL
 SELECT lt_stored_spans.repo_full_name,
    lt_stored_spans.target_type,
    lt_stored_spans.target_number,
    'not_maintainer'::text AS sign,
    lt_stored_spans.label_name,
    lt_stored_spans.actor_github_id,
    lt_stored_spans.actor_login,
    lt_stored_spans.started_at AS "timestamp",
    ARRAY[lt_stored_spans.row_id] AS row_ids,
    lt_stored_spans.row_id,
    lt_stored_spans.confidential,
    lt_stored_spans.repo_id,
    lt_stored_spans.target_id,
    lt_stored_spans.roles_first_listed_at,
    lt_stored_spans.roles_listed_at,
    lt_stored_spans.roles_partial_during,
    lt_stored_spans.with_opening,
    NULL::bigint AS label_change_id
   FROM public.lt_stored_spans
  WHERE ((lt_stored_spans.row_id IS NOT NULL) AND (lt_stored_spans.actor_github_id IS NOT NULL))
UNION ALL
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    'renamed'::text AS sign,
    s.label_name,
    (c.actor_id)::character varying(255) AS actor_github_id,
    (c.actor_login)::character varying(255) AS actor_login,
    c.at AS "timestamp",
    ARRAY[s.row_id] AS row_ids,
    s.row_id,
    s.confidential,
    s.repo_id,
    s.target_id,
    s.roles_first_listed_at,
    s.roles_listed_at,
    s.roles_partial_during,
    false AS with_opening,
    c.id AS label_change_id
   FROM (public.lt_label_changes c
     JOIN public.lt_stored_spans s ON (((s.repo_id = c.repo_id) AND (s.label_id = c.label_id))))
  WHERE ((c.kind = 'renamed'::text) AND (lower(c.old_name) <> lower(c.new_name)) AND (s.row_id IS NOT NULL) AND (s.state <> 'unconfirmed'::text) AND (s.started_at < c.at) AND ((COALESCE(s.credit_until, s.ended_at) < c.at) IS NOT TRUE) AND (NOT (s.by_webhook AND (s.seen_name = c.new_name))));
CREATE TABLE public.maintainers (
    repo_full_name character varying(255) NOT NULL,
    github_id character varying(255) NOT NULL,
    login character varying(255),
    association character varying(20) NOT NULL,
    refreshed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.lt_readable_signs AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    s.sign,
    s.label_name,
    s.actor_github_id,
    s.actor_login,
    s."timestamp",
    s.row_ids,
    s.row_id,
    s.confidential,
    s.repo_id,
    s.target_id,
    s.roles_first_listed_at,
    s.roles_listed_at,
    s.roles_partial_during,
    s.with_opening,
    s.label_change_id,
    known.role AS actor_role,
    public.lt_role_basis(known.role, p.changing, s.roles_first_listed_at, s.roles_listed_at, s."timestamp") AS actor_role_basis
   FROM ((public.lt_sign_candidates s
     LEFT JOIN public.lt_roles p ON (public.lt_is_role_of(p.*, s.repo_id, (s.actor_github_id)::text, s."timestamp")))
     CROSS JOIN LATERAL ( SELECT public.lt_role(p.role, (s.actor_github_id)::text, s.roles_first_listed_at, s.roles_partial_during, s."timestamp") AS role) known)
  WHERE (public.lt_may_read('public.label_history'::regclass) AND
        CASE
            WHEN (s.sign <> 'not_maintainer'::text) THEN true
            WHEN (s.roles_first_listed_at IS NOT NULL) THEN (known.role = ANY (ARRAY['none'::text, 'read'::text]))
            ELSE ((EXISTS ( SELECT
               FROM public.maintainers m
              WHERE ((m.repo_full_name)::text = lower((s.repo_full_name)::text)))) AND (NOT (EXISTS ( SELECT
               FROM public.maintainers m
              WHERE (((m.repo_full_name)::text = lower((s.repo_full_name)::text)) AND ((m.github_id)::text = (s.actor_github_id)::text))))))
        END);
CREATE FUNCTION public.label_signs(trusted text[] DEFAULT '{}'::text[]) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, sign text, label_name character varying, actor_github_id character varying, actor_login character varying, "timestamp" timestamp with time zone, row_ids bigint[], row_id bigint, label_change_id bigint, confidential boolean, repo_id integer, target_id bigint, actor_role text, actor_role_basis text, with_opening boolean)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT s.repo_full_name,
     s.target_type,
     s.target_number,
     s.sign,
     s.label_name,
     s.actor_github_id,
     s.actor_login,
     s."timestamp",
     s.row_ids,
     s.row_id,
     s.label_change_id,
     s.confidential,
     s.repo_id,
     s.target_id,
     s.actor_role,
     s.actor_role_basis,
     s.with_opening
    FROM public.lt_readable_signs s
   WHERE (NOT public.lt_is_one_of((s.actor_github_id)::text, (s.actor_login)::text, label_signs.trusted));
END;
CREATE FUNCTION public.lt_clock_figures(all_seconds double precision[], all_running boolean[]) RETURNS TABLE(intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision, finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT count(*) AS count,
     count(*) FILTER (WHERE c.running) AS count,
     (count(*) - count(c.seconds)),
     percentile_cont((0.5)::double precision) WITHIN GROUP (ORDER BY c.seconds) AS percentile_cont,
     percentile_cont((0.9)::double precision) WITHIN GROUP (ORDER BY c.seconds) AS percentile_cont,
     count(*) FILTER (WHERE (NOT c.running)) AS count,
     percentile_cont((0.5)::double precision) WITHIN GROUP (ORDER BY c.seconds) FILTER (WHERE (NOT c.running)) AS percentile_cont,
     percentile_cont((0.9)::double precision) WITHIN GROUP (ORDER BY c.seconds) FILTER (WHERE (NOT c.running)) AS percentile_cont
    FROM ( SELECT unnest(lt_clock_figures.all_seconds) AS seconds,
             unnest(lt_clock_figures.all_running) AS running) c;
END;
CREATE FUNCTION public.lt_is_clocked(closed_during tstzmultirange, started_at timestamp with time zone, stop timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((((closed_during @> started_at) AND (closed_during @> tstzrange((started_at - '00:00:00.000001'::interval), started_at))) IS NOT TRUE) OR (public.lt_open_seconds(closed_during, started_at, stop) > (0)::double precision));
CREATE FUNCTION public.lt_clocks(moment timestamp with time zone) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, target_id bigint, confidential boolean, label_name character varying, color text, started_at timestamp with time zone, running boolean, seconds double precision, closed_during tstzmultirange, stop timestamp with time zone, sure boolean)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT i.repo_full_name,
     i.target_type,
     i.target_number,
     i.target_id,
     i.confidential,
     i.label_name,
     i.color,
     i.started_at,
     (((i.ended_at <= lt_clocks.moment) OR (i.target_closed_during @> lt_clocks.moment)) IS NOT TRUE),
         CASE
             WHEN c.sure THEN public.lt_open_seconds(i.target_closed_during, i.started_at, c.stop)
             ELSE NULL::double precision
         END AS "case",
     i.target_closed_during,
     c.stop,
     c.sure
    FROM (public.label_intervals i
      CROSS JOIN LATERAL ( SELECT LEAST(i.ended_at, lt_clocks.moment) AS stop,
             ((i.earliest_start IS NULL) AND ((i.earliest_end < lt_clocks.moment) IS NOT TRUE)) AS sure) c)
   WHERE ((i.started_at <= lt_clocks.moment) AND public.lt_is_clocked(i.target_closed_during, i.started_at, c.stop));
END;
CREATE FUNCTION public.label_times_at(repo text, moment timestamp with time zone, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, public_only boolean DEFAULT false) RETURNS TABLE(label_name character varying, color text, intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision, finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT l.label_name,
     l.color,
     f.intervals,
     f.running,
     f.estimated,
     f.median_seconds,
     f.p90_seconds,
     f.finished,
     f.finished_median_seconds,
     f.finished_p90_seconds
    FROM ( SELECT c.label_name,
             max(c.color) AS color,
             array_agg(c.seconds) AS seconds,
             array_agg(c.running) AS running
            FROM public.lt_clocks(label_times_at.moment) c(repo_full_name, target_type, target_number, target_id, confidential, label_name, color, started_at, running, seconds, closed_during, stop, sure)
           WHERE (((c.repo_full_name)::text = label_times_at.repo) AND (NOT (c.confidential AND label_times_at.public_only)) AND ((c.started_at >= label_times_at.since) AND (c.started_at <= label_times_at.until)))
           GROUP BY c.label_name) l,
     LATERAL public.lt_clock_figures(l.seconds, l.running) f(intervals, running, estimated, median_seconds, p90_seconds, finished, finished_median_seconds, finished_p90_seconds);
END;
CREATE FUNCTION public.label_times(repo text, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, public_only boolean DEFAULT false) RETURNS TABLE(label_name character varying, color text, intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT t.label_name,
     t.color,
     t.intervals,
     t.running,
     t.estimated,
     t.median_seconds,
     t.p90_seconds
    FROM public.label_times_at(label_times.repo, now(), label_times.since, label_times.until, label_times.public_only) t(label_name, color, intervals, running, estimated, median_seconds, p90_seconds, finished, finished_median_seconds, finished_p90_seconds);
END;
CREATE FUNCTION public.lt_is_guess(started_at timestamp with time zone, earliest_end timestamp with time zone, moment timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((moment < started_at) OR ((moment > earliest_end) IS TRUE));
CREATE FUNCTION public.lt_is_period_of(p public.lt_periods, repo_id integer, fact text, subject bigint, moment timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((p).repo_id = repo_id) AND ((p).fact = fact) AND ((p).subject = subject) AND (moment >= (p).valid_from) AND (moment < (p).valid_until));
CREATE FUNCTION public.lt_name_in(name text, seen_at timestamp with time zone, webhook_name text, applied_at timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE(CASE WHEN (applied_at >= seen_at) THEN webhook_name ELSE NULL::text END, name);
CREATE VIEW public.lt_spans AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    s.repo_id,
    s.target_id,
    s.platform,
    s.roles_first_listed_at,
    s.roles_listed_at,
    s.roles_partial_during,
    s.confidential,
    s.closed_at,
    s.merged_at,
    s.closed_during,
    s.label_id,
    s.label_name,
    s.color,
    s.renamed,
    s.seq,
    s.continues,
    s.earliest_start,
    s.started_at,
    s.credit_until,
    s.earliest_end,
    s.ended_at,
    s.end_reason,
    s.row_id,
    s.actor_github_id,
    s.actor_login,
    s.applied_at,
    s.state,
    s.starts_after_close,
    s.ends_after_close,
    s.seen_name,
    s.by_webhook,
    s.with_opening,
    s.pushed_since,
    s.end_row_id,
    s.ended_by_github_id,
    s.ended_by_login,
    s.end_state,
    m.association AS actor_association,
    known.role AS actor_role,
    public.lt_role_basis(known.role, p.changing, s.roles_first_listed_at, s.roles_listed_at, s.applied_at) AS actor_role_basis,
    COALESCE(s.earliest_start, s.started_at) AS listed_from,
    COALESCE(s.credit_until, s.ended_at) AS listed_until,
    (COALESCE(s.earliest_start, s.started_at) + (((s.starts_after_close)::integer)::double precision * '00:00:00.000001'::interval)) AS closing_from,
    (COALESCE(s.credit_until, s.ended_at) + (((s.ends_after_close)::integer)::double precision * '00:00:00.000001'::interval)) AS closing_until,
        CASE
            WHEN s.by_webhook THEN s.seen_name
            ELSE NULL::text
        END AS webhook_name,
    COALESCE(
        CASE
            WHEN ((NOT s.by_webhook) AND s.renamed) THEN ( SELECT (array_agg(n.value ORDER BY n.valid_from))[1] AS array_agg
               FROM public.lt_periods n
              WHERE (((n.repo_id = s.repo_id) AND (n.fact = 'label_name'::text) AND (n.subject = s.label_id)) AND (n.valid_until > s.applied_at))
             HAVING bool_or((n.value = s.seen_name)))
            ELSE NULL::text
        END, s.seen_name, (s.label_name)::text) AS label_name_then
   FROM (((public.lt_stored_spans s
     LEFT JOIN public.maintainers m ON ((((m.repo_full_name)::text = lower((s.repo_full_name)::text)) AND ((m.github_id)::text = (s.actor_github_id)::text))))
     LEFT JOIN public.lt_roles p ON (public.lt_is_role_of(p.*, s.repo_id, (s.actor_github_id)::text, s.applied_at)))
     CROSS JOIN LATERAL ( SELECT public.lt_role(p.role, (s.actor_github_id)::text, s.roles_first_listed_at, s.roles_partial_during, s.applied_at) AS role) known);
CREATE VIEW public.labels_at_merge AS
 SELECT (s.repo_full_name)::character varying AS repo_full_name,
    (s.target_type)::character varying AS target_type,
    s.target_number,
    (s.label_name)::character varying AS label_name,
    (s.actor_github_id)::character varying AS actor_github_id,
    (s.actor_association)::character varying AS actor_association,
    s.state,
    (s.actor_login)::character varying AS actor_login,
    s.applied_at,
    s.label_id,
    s.color,
    s.platform,
    s.confidential,
    s.label_name_then,
        CASE
            WHEN (s.state <> 'unconfirmed'::text) THEN s.row_id
            ELSE NULL::bigint
        END AS row_id,
    s.merged_at AS as_of,
    s.actor_role,
    s.actor_role_basis,
    COALESCE(public.lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), (s.label_name)::text) AS label_name_as_of,
    public.lt_is_guess(s.started_at, s.earliest_end, s.merged_at) AS estimated,
    s.with_opening,
    s.repo_id,
    s.target_id,
    COALESCE(n.basis, 'assumed'::text) AS label_name_basis,
    s.pushed_since
   FROM (public.lt_spans s
     LEFT JOIN public.lt_periods n ON (public.lt_is_period_of(n.*, s.repo_id, 'label_name'::text, s.label_id, s.merged_at)))
  WHERE ((s.merged_at >= s.closing_from) AND ((s.merged_at < s.closing_until) IS NOT FALSE));
CREATE VIEW public.lt_readable_names AS
 SELECT lt_periods.repo_id,
    lt_periods.subject AS label_id,
    lt_periods.valid_from,
    lt_periods.valid_until,
    lt_periods.value,
    lt_periods.basis,
    lt_periods.seen_at
   FROM public.lt_periods
  WHERE ((lt_periods.fact = 'label_name'::text) AND public.lt_may_read('public.label_history'::regclass));
CREATE VIEW public.lt_readable_spans AS
 SELECT lt_spans.repo_full_name,
    lt_spans.target_type,
    lt_spans.target_number,
    lt_spans.repo_id,
    lt_spans.target_id,
    lt_spans.platform,
    lt_spans.roles_first_listed_at,
    lt_spans.roles_listed_at,
    lt_spans.roles_partial_during,
    lt_spans.confidential,
    lt_spans.closed_at,
    lt_spans.merged_at,
    lt_spans.closed_during,
    lt_spans.label_id,
    lt_spans.label_name,
    lt_spans.color,
    lt_spans.renamed,
    lt_spans.seq,
    lt_spans.continues,
    lt_spans.earliest_start,
    lt_spans.started_at,
    lt_spans.credit_until,
    lt_spans.earliest_end,
    lt_spans.ended_at,
    lt_spans.end_reason,
    lt_spans.row_id,
    lt_spans.actor_github_id,
    lt_spans.actor_login,
    lt_spans.applied_at,
    lt_spans.state,
    lt_spans.starts_after_close,
    lt_spans.ends_after_close,
    lt_spans.seen_name,
    lt_spans.by_webhook,
    lt_spans.with_opening,
    lt_spans.pushed_since,
    lt_spans.end_row_id,
    lt_spans.ended_by_github_id,
    lt_spans.ended_by_login,
    lt_spans.end_state,
    lt_spans.actor_association,
    lt_spans.actor_role,
    lt_spans.actor_role_basis,
    lt_spans.listed_from,
    lt_spans.listed_until,
    lt_spans.closing_from,
    lt_spans.closing_until,
    lt_spans.webhook_name,
    lt_spans.label_name_then
   FROM public.lt_spans
  WHERE public.lt_may_read('public.label_history'::regclass);
CREATE FUNCTION public.labels_at(moment timestamp with time zone) RETURNS SETOF public.labels_at_merge
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (s.repo_full_name)::character varying AS repo_full_name,
     (s.target_type)::character varying AS target_type,
     s.target_number,
     (s.label_name)::character varying AS label_name,
     (s.actor_github_id)::character varying AS actor_github_id,
     (s.actor_association)::character varying AS actor_association,
     s.state,
     (s.actor_login)::character varying AS actor_login,
     s.applied_at,
     s.label_id,
     s.color,
     s.platform,
     s.confidential,
     s.label_name_then,
         CASE
             WHEN (s.state <> 'unconfirmed'::text) THEN s.row_id
             ELSE NULL::bigint
         END AS row_id,
     labels_at.moment AS as_of,
     s.actor_role,
     s.actor_role_basis,
     COALESCE(public.lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), (s.label_name)::text) AS label_name_as_of,
     public.lt_is_guess(s.started_at, s.earliest_end, labels_at.moment) AS estimated,
     s.with_opening,
     s.repo_id,
     s.target_id,
     COALESCE(n.basis, 'assumed'::text) AS label_name_basis,
     NULL::boolean AS pushed_since
    FROM (public.lt_readable_spans s
      LEFT JOIN public.lt_readable_names n ON (((n.repo_id = s.repo_id) AND (n.label_id = s.label_id) AND (labels_at.moment >= n.valid_from) AND (labels_at.moment < n.valid_until))))
   WHERE ((labels_at.moment >= s.listed_from) AND ((labels_at.moment < s.listed_until) IS NOT FALSE));
END;
CREATE FUNCTION public.lt_add_sync() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO '$user', 'public'
    AS $$
BEGIN
    INSERT INTO lt_syncs (repo_id) VALUES (NEW.id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.lt_admit_row() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET search_path TO 'public', 'pg_temp'
    AS $$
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
CREATE TABLE public.lt_state_changes (
    target_id bigint NOT NULL,
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor_id bigint,
    actor_login text,
    action text NOT NULL,
    state text NOT NULL,
    repo_id integer,
    ord bigint,
    earliest_at timestamp with time zone,
    latest_at timestamp with time zone,
    closed_at timestamp with time zone,
    closed_until timestamp with time zone,
    reason text,
    closer_repo_number bigint,
    closer_number bigint
);
CREATE FUNCTION public.lt_draft_periods(target bigint) RETURNS tstzmultirange
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT COALESCE(range_agg(tstzrange(s.since, s.until)) FILTER (WHERE s.draft), '{}'::tstzmultirange) AS "coalesce" FROM (SELECT lag(c.at) OVER (ORDER BY c.seq) AS since, c.at AS until, c.draft FROM (SELECT lt_state_changes.seq, lt_state_changes.at, (lt_state_changes.action = 'ready'::text) AS draft FROM public.lt_state_changes WHERE ((lt_state_changes.target_id = lt_draft_periods.target) AND (lt_state_changes.action = ANY (ARRAY['drafted'::text, 'ready'::text])) AND (lt_state_changes.state <> 'unconfirmed'::text)) UNION ALL SELECT NULL::bigint, NULL::timestamp with time zone, lt_targets.derived_draft FROM public.lt_targets WHERE (lt_targets.id = lt_draft_periods.target)) c) s);
CREATE TABLE public.lt_intake (
    repo text NOT NULL,
    enabled boolean NOT NULL
);
CREATE TABLE public.lt_repo_names (
    name text NOT NULL,
    repo_id integer NOT NULL
);
CREATE FUNCTION public.lt_is_taken_in(repo_name text) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN COALESCE((SELECT bool_and(i.enabled) AS bool_and FROM (public.lt_intake i LEFT JOIN public.lt_repo_names n ON ((n.name = i.repo))) WHERE ((i.repo = lower(lt_is_taken_in.repo_name)) OR (n.repo_id = (SELECT lt_repo_names.repo_id FROM public.lt_repo_names WHERE (lt_repo_names.name = lower(lt_is_taken_in.repo_name)))))), (SELECT lt_intake.enabled FROM public.lt_intake WHERE (lt_intake.repo = ''::text)), false);
CREATE TABLE public.lt_feed_marks (
    run_started_at timestamp with time zone NOT NULL,
    xid xid8 NOT NULL
);
CREATE FUNCTION public.lt_mark_feed() RETURNS xid8
    LANGUAGE sql SECURITY DEFINER
    BEGIN ATOMIC
 INSERT INTO public.lt_feed_marks AS m (run_started_at, xid)
   VALUES (pg_postmaster_start_time(), pg_current_xact_id()) ON CONFLICT(run_started_at) DO UPDATE SET xid = GREATEST(m.xid, excluded.xid)
   RETURNING m.xid;
END;
CREATE SEQUENCE public.label_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.label_events_id_seq OWNED BY public.label_events.id;
CREATE FUNCTION public.lt_next_row_id() RETURNS bigint
    LANGUAGE sql
    RETURN nextval('public.label_events_id_seq'::regclass);
CREATE FUNCTION public.lt_note_first_read() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO '$user', 'public'
    AS $$
BEGIN
    UPDATE lt_repos SET first_read_at = NEW.watermark WHERE id = NEW.repo_id AND first_read_at IS NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION public.lt_record_removal() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'public'
    AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM label_events; -- which comes back here with the rows
        RETURN NULL;
    END IF;
    INSERT INTO lt_removed_rows (id, repo_id, target_id, repo_full_name)
    SELECT id, repo_id, target_id, repo_full_name FROM removed d
    -- A merge has recorded its own, with the rows that they merged into.
    WHERE (SELECT r.changed_xid FROM lt_removed_rows r WHERE r.id = d.id) IS DISTINCT FROM pg_current_xact_id()
    ON CONFLICT (id) DO UPDATE SET changed_xid = EXCLUDED.changed_xid, merged_into = NULL,
        repo_id = EXCLUDED.repo_id, target_id = EXCLUDED.target_id, repo_full_name = EXCLUDED.repo_full_name;
    RETURN NULL;
END $$;
CREATE FUNCTION public.lt_require_schema(known bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1819541504, 2);
    IF EXISTS (SELECT FROM lt_schema_version WHERE version_id > known) THEN
        RAISE cannot_connect_now USING MESSAGE = 'the database has been upgraded past this release of labeltrail: replace it';
    END IF;
END $$;
CREATE FUNCTION public.lt_stamp() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.changed_xid := pg_current_xact_id();
    NEW.change := CASE WHEN TG_OP = 'INSERT' THEN 'added'
                       WHEN NEW.state = 'confirmed' AND OLD.state <> 'confirmed' THEN 'confirmed' ELSE 'changed' END;
    RETURN NEW;
END $$;
CREATE FUNCTION public.lt_target_number(id bigint) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((id & (2147483647)::bigint))::integer;
CREATE FUNCTION public.lt_target_repo(id bigint) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((id >> 32))::integer;
CREATE FUNCTION public.lt_target_type(id bigint) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((id & '2147483648'::bigint) = 0) THEN 'issue'::text ELSE 'pr'::text END;
CREATE FUNCTION public.lt_worked(moment timestamp with time zone, starts timestamp with time zone[], sums double precision[]) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN LEAST(((sums)[width_bucket(moment, starts)] + date_part('epoch'::text, (moment - (starts)[width_bucket(moment, starts)]))), (sums)[(width_bucket(moment, starts) + 1)]);
CREATE FUNCTION public.lt_total_worked(periods tstzmultirange, starts timestamp with time zone[], sums double precision[]) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (SELECT COALESCE(sum((public.lt_worked(upper(p.p), lt_total_worked.starts, lt_total_worked.sums) - public.lt_worked(lower(p.p), lt_total_worked.starts, lt_total_worked.sums))), (0)::double precision) AS "coalesce" FROM unnest(lt_total_worked.periods) p(p));
CREATE FUNCTION public.lt_working_seconds(paused tstzmultirange, start timestamp with time zone, stop timestamp with time zone, starts timestamp with time zone[], sums double precision[]) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (stop <= start) THEN (0)::double precision WHEN ((paused IS NULL) OR (stop <= lower(paused))) THEN (public.lt_worked(stop, starts, sums) - public.lt_worked(start, starts, sums)) WHEN (paused @> tstzrange(lower(paused), stop)) THEN GREATEST((public.lt_worked(lower(paused), starts, sums) - public.lt_worked(start, starts, sums)), (0)::double precision) ELSE public.lt_total_worked(public.lt_open_periods(paused, start, stop), starts, sums) END;
CREATE TABLE labeltrail_jobs.river_job (
    id bigint NOT NULL,
    state labeltrail_jobs.river_job_state DEFAULT 'available'::labeltrail_jobs.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::labeltrail_jobs.river_job_state, 'completed'::labeltrail_jobs.river_job_state, 'discarded'::labeltrail_jobs.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::labeltrail_jobs.river_job_state, 'completed'::labeltrail_jobs.river_job_state, 'discarded'::labeltrail_jobs.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE labeltrail_jobs.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE labeltrail_jobs.river_job_id_seq OWNED BY labeltrail_jobs.river_job.id;
CREATE UNLOGGED TABLE labeltrail_jobs.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE labeltrail_jobs.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE labeltrail_jobs.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE labeltrail_jobs.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE labeltrail_jobs.river_notification_id_seq OWNED BY labeltrail_jobs.river_notification.id;
CREATE TABLE labeltrail_jobs.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE VIEW public.lt_deciding_rows AS
 SELECT e.repo_full_name,
    e.target_type,
    e.target_number,
    e.label_name,
    e.action,
    e.actor_github_id,
    e.actor_login,
    e."timestamp",
    e.state,
    e.platform,
    e.id
   FROM public.label_events e
  WHERE ((e.target_id IS NULL) AND (NOT (EXISTS ( SELECT
           FROM public.label_events n
          WHERE ((((n.repo_full_name)::text = (e.repo_full_name)::text) AND (n.target_number = e.target_number) AND ((n.target_type)::text = (e.target_type)::text) AND ((n.label_name)::text = (e.label_name)::text)) AND (n."timestamp" >= e."timestamp") AND ((n."timestamp" > e."timestamp") OR (n.target_id IS NOT NULL) OR (n.id > e.id)))))));
CREATE TABLE public.lt_mirror_names (
    name character varying(255) NOT NULL
);
CREATE VIEW public.present_labels AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    s.label_name,
    s.actor_github_id,
    s.actor_association,
    s.state,
    s.actor_login,
    s.applied_at,
    s.label_id,
    s.color,
    s.platform,
    s.confidential,
    s.actor_role,
    s.actor_role_basis,
    s.with_opening,
    s.repo_id,
    s.target_id,
    s.pushed_since,
    (s.label_name_then)::character varying AS label_name_then,
        CASE
            WHEN (s.state <> 'unconfirmed'::text) THEN s.row_id
            ELSE NULL::bigint
        END AS row_id
   FROM public.lt_spans s
  WHERE ((s.listed_until IS NULL) AND (NOT (EXISTS ( SELECT
           FROM public.lt_deciding_rows d
          WHERE (((d.repo_full_name)::text = (s.repo_full_name)::text) AND (d.target_number = s.target_number) AND ((d.target_type)::text = (s.target_type)::text) AND ((d.label_name)::text = (s.label_name)::text))))))
UNION ALL
 SELECT d.repo_full_name,
    d.target_type,
    d.target_number,
    d.label_name,
    d.actor_github_id,
    m.association AS actor_association,
    d.state,
    d.actor_login,
    d."timestamp" AS applied_at,
    NULL::bigint AS label_id,
    ''::text AS color,
    COALESCE(r.platform, d.platform) AS platform,
    COALESCE(t.confidential, false) AS confidential,
    known.role AS actor_role,
    public.lt_role_basis(known.role, p.changing, r.roles_first_listed_at, r.roles_listed_at, d."timestamp") AS actor_role_basis,
    false AS with_opening,
    r.id AS repo_id,
    t.id AS target_id,
    NULL::boolean AS pushed_since,
    d.label_name AS label_name_then,
    d.id AS row_id
   FROM (((((public.lt_deciding_rows d
     LEFT JOIN public.lt_repos r ON (((r.full_name)::text = (d.repo_full_name)::text)))
     LEFT JOIN public.lt_targets t ON ((t.id = public.lt_target_id(r.id, (d.target_type)::text, d.target_number))))
     LEFT JOIN public.maintainers m ON ((((m.repo_full_name)::text = lower((d.repo_full_name)::text)) AND ((m.github_id)::text = (d.actor_github_id)::text))))
     LEFT JOIN public.lt_roles p ON (public.lt_is_role_of(p.*, r.id, (d.actor_github_id)::text, d."timestamp")))
     CROSS JOIN LATERAL ( SELECT public.lt_role(p.role, (d.actor_github_id)::text, r.roles_first_listed_at, r.roles_partial_during, d."timestamp") AS role) known)
  WHERE ((d.action)::text = 'labeled'::text);
COMMENT ON VIEW public.present_labels IS 'labeltrail views 37320ec7482e82c8';
CREATE VIEW public.lt_mirror_labels AS
 SELECT present_labels.repo_full_name,
    present_labels.target_type,
    present_labels.target_number,
    present_labels.label_name,
    present_labels.actor_github_id,
    present_labels.actor_association,
    present_labels.state,
    present_labels.actor_login,
    present_labels.applied_at,
    present_labels.platform,
    present_labels.actor_role,
    present_labels.actor_role_basis,
    present_labels.with_opening
   FROM public.present_labels
UNION ALL
 SELECT m.name AS repo_full_name,
    l.target_type,
    l.target_number,
    l.label_name,
    l.actor_github_id,
    l.actor_association,
    l.state,
    l.actor_login,
    l.applied_at,
    l.platform,
    l.actor_role,
    l.actor_role_basis,
    l.with_opening
   FROM (((public.lt_mirror_names m
     JOIN public.lt_repo_names n ON ((n.name = lower((m.name)::text))))
     JOIN public.lt_repos r ON (((r.id = n.repo_id) AND ((r.full_name)::text <> (m.name)::text))))
     CROSS JOIN LATERAL ( SELECT DISTINCT present_labels.target_type,
            present_labels.target_number,
            present_labels.label_name,
            present_labels.actor_github_id,
            present_labels.actor_association,
            present_labels.state,
            present_labels.actor_login,
            present_labels.applied_at,
            present_labels.platform,
            present_labels.actor_role,
            present_labels.actor_role_basis,
            present_labels.with_opening
           FROM public.present_labels
          WHERE ((present_labels.repo_full_name)::text = (r.full_name)::text)) l)
  WHERE (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE ((e.target_id IS NULL) AND (((e.repo_full_name)::text = (m.name)::text) AND (e.target_number = l.target_number) AND ((e.target_type)::text = (l.target_type)::text) AND ((e.label_name)::text = (l.label_name)::text))))));
CREATE VIEW public.issue_labels_by_actor AS
 SELECT lt_mirror_labels.repo_full_name,
    lt_mirror_labels.target_number AS issue_number,
    lt_mirror_labels.label_name,
    lt_mirror_labels.actor_github_id,
    lt_mirror_labels.actor_association,
    lt_mirror_labels.state,
    lt_mirror_labels.actor_login,
    lt_mirror_labels.applied_at,
    lt_mirror_labels.platform,
    lt_mirror_labels.actor_role,
    lt_mirror_labels.actor_role_basis,
    lt_mirror_labels.with_opening
   FROM public.lt_mirror_labels
  WHERE ((lt_mirror_labels.target_type)::text = 'issue'::text);
CREATE VIEW public.label_actor_roles AS
 SELECT r.full_name AS repo_full_name,
    (p.actor_id)::character varying(255) AS actor_github_id,
    (p.actor_login)::character varying(255) AS actor_login,
    NULLIF(p.role, 'unknown'::text) AS role,
    GREATEST(p.valid_from, r.roles_first_listed_at) AS first_seen_at,
    LEAST(p.valid_until, r.roles_listed_at) AS last_seen_at,
    (p.valid_until = 'infinity'::timestamp with time zone) AS current,
    r.id AS repo_id
   FROM (public.lt_repos r
     JOIN public.lt_roles p ON ((p.repo_id = r.id)))
  WHERE (NOT p.changing);
CREATE VIEW public.label_changes AS
 SELECT c.id,
    r.full_name AS repo_full_name,
    c.label_id,
        CASE
            WHEN ((c.kind = 'deleted'::text) AND l.moved) THEN 'moved'::text
            ELSE c.kind
        END AS kind,
    c.old_name,
        CASE
            WHEN (c.kind = 'renamed'::text) THEN c.new_name
            ELSE NULL::text
        END AS new_name,
    (c.actor_id)::character varying(255) AS actor_github_id,
    c.actor_login,
    c.at AS noticed_at,
    c.source,
    c.repo_id
   FROM ((public.lt_label_changes c
     JOIN public.lt_repos r ON ((r.id = c.repo_id)))
     LEFT JOIN public.lt_labels l ON (((l.repo_id = c.repo_id) AND (l.id = c.label_id))));
CREATE TABLE public.lt_syncs (
    repo_id integer NOT NULL,
    watermark timestamp with time zone,
    next_read_at timestamp with time zone DEFAULT now() NOT NULL,
    last_full_at timestamp with time zone,
    last_read_at timestamp with time zone,
    last_error text,
    last_error_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    page_size integer,
    confirmed_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    roles_asked_at timestamp with time zone,
    roles_not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    roles_failures integer DEFAULT 0 NOT NULL,
    roles_error text,
    page_limit jsonb DEFAULT '{}'::jsonb NOT NULL,
    gaps text[] DEFAULT '{}'::text[] NOT NULL,
    unseen_since timestamp with time zone,
    archived boolean DEFAULT false NOT NULL,
    roles_gap text,
    archived_since timestamp with time zone
);
CREATE VIEW public.label_coverage AS
 SELECT r.full_name AS repo_full_name,
        CASE
            WHEN ((y.watermark IS NULL) OR (y.gaps <> '{}'::text[]) OR put_off.never_read) THEN NULL::timestamp with time zone
            WHEN s.at_rest THEN now()
            ELSE (LEAST(y.watermark, put_off.read_at) - '00:01:00'::interval)
        END AS read_through,
        CASE
            WHEN (r.tracking <> 'tracked'::text) THEN 'untracked'::text
            WHEN ((y.last_error IS NOT NULL) AND ((y.failures > 0) OR (NOT s.partial))) THEN 'failing'::text
            WHEN (y.watermark IS NULL) THEN 'unread'::text
            WHEN s.partial THEN 'partial'::text
            ELSE NULL::text
        END AS trouble,
        CASE
            WHEN s.at_rest THEN now()
            ELSE y.last_read_at
        END AS current_at,
    r.id AS repo_id
   FROM (((public.lt_repos r
     JOIN public.lt_syncs y ON ((y.repo_id = r.id)))
     CROSS JOIN LATERAL ( SELECT count(*) AS targets,
            min(t.read_began_at) AS read_at,
            bool_or((t.read_began_at IS NULL)) AS never_read
           FROM public.lt_targets t
          WHERE ((t.repo_id = r.id) AND (t.read_due_at IS NOT NULL) AND (t.read_failures > 2))) put_off)
     CROSS JOIN LATERAL ( SELECT ((y.gaps <> '{}'::text[]) OR (put_off.targets > 0)) AS partial,
            (y.archived AND (r.tracking = 'tracked'::text) AND (y.last_error IS NULL) AND (y.last_read_at > GREATEST(y.archived_since, (now() - '8 days'::interval)))) AS at_rest) s);
CREATE TABLE public.lt_imports (
    target_id bigint NOT NULL,
    id bigint NOT NULL,
    row_id bigint,
    at timestamp with time zone NOT NULL,
    imported_at timestamp with time zone DEFAULT now() NOT NULL,
    shared boolean NOT NULL,
    repo_full_name text NOT NULL,
    label_name text NOT NULL,
    action text NOT NULL,
    actor_github_id text,
    actor_login text,
    extra jsonb,
    received_at timestamp with time zone
);
CREATE VIEW public.label_events_archive AS
 SELECT i.id,
    i.repo_full_name,
    public.lt_target_number(i.target_id) AS target_number,
    public.lt_target_type(i.target_id) AS target_type,
    i.label_name,
    i.action,
    i.actor_github_id,
    i.actor_login,
    i.at AS "timestamp",
        CASE
            WHEN (i.row_id IS NULL) THEN 'made_up'::text
            WHEN (i.row_id = i.id) THEN 'altered'::text
            ELSE 'merged'::text
        END AS fate,
    i.row_id AS merged_into,
    i.imported_at,
    i.extra
   FROM public.lt_imports i
  WHERE (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE ((e.id = i.id) AND (NOT (((((((e.repo_full_name)::text IS DISTINCT FROM i.repo_full_name) OR ((e.label_name)::text IS DISTINCT FROM i.label_name)) OR ((e.action)::text IS DISTINCT FROM i.action)) OR ((e.actor_github_id)::text IS DISTINCT FROM i.actor_github_id)) OR ((e.actor_login)::text IS DISTINCT FROM i.actor_login)) OR (e."timestamp" IS DISTINCT FROM i.at)))))));
CREATE TABLE public.lt_removed_rows (
    id bigint NOT NULL,
    merged_into bigint,
    repo_id integer,
    target_id bigint,
    repo_full_name text,
    changed_xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);
CREATE VIEW public.label_feed AS
 SELECT f.changed_xid,
    f.id,
    f.change,
    f.merged_into,
    f.repo_full_name,
    f.target_type,
    f.target_number,
    f.label_name,
    f.action,
    f.actor_github_id,
    f.actor_login,
    f."timestamp",
    f.state,
    f.platform,
    f.github_node_id,
    f.label_id,
    f.seq,
    f.repo_id,
    f.target_id,
    (f.changed_xid < pg_snapshot_xmin(pg_current_snapshot())) AS settled
   FROM ( SELECT e.changed_xid,
            e.id,
            e.change,
            NULL::bigint AS merged_into,
            (e.repo_full_name)::text AS repo_full_name,
            e.target_type,
            e.target_number,
            e.label_name,
            e.action,
            e.actor_github_id,
            e.actor_login,
            e."timestamp",
            e.state,
            e.platform,
            e.github_node_id,
            e.label_id,
            e.seq,
            e.repo_id,
            e.target_id
           FROM public.label_events e
        UNION ALL
         SELECT r.changed_xid,
            r.id,
                CASE
                    WHEN (r.merged_into IS NULL) THEN 'removed'::text
                    ELSE 'merged'::text
                END AS "case",
            r.merged_into,
            r.repo_full_name,
            NULL::character varying(5) AS "varchar",
            NULL::integer,
            NULL::character varying(255) AS "varchar",
            NULL::character varying(20) AS "varchar",
            NULL::character varying(255) AS "varchar",
            NULL::character varying(255) AS "varchar",
            NULL::timestamp with time zone,
            NULL::text,
            NULL::text,
            NULL::text,
            NULL::bigint,
            NULL::bigint,
            r.repo_id,
            r.target_id
           FROM public.lt_removed_rows r) f
  WHERE ((f.change <> ALL (ARRAY['removed'::text, 'merged'::text])) OR (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE (e.id = f.id)))));
CREATE TABLE public.lt_closers (
    target_id bigint NOT NULL,
    repo_number bigint NOT NULL,
    number bigint NOT NULL,
    repo_name text NOT NULL,
    merged_at timestamp with time zone NOT NULL,
    close_id bigint,
    base_branch text,
    author_id bigint,
    author_login text,
    merged_by_id bigint,
    merged_by_login text
);
CREATE VIEW public.lt_closing_pulls AS
 SELECT c.target_id,
    c.repo_number,
    (c.number)::integer AS number,
    (c.close_id IS NOT NULL) AS named_by_close,
    c.merged_at,
    c.base_branch,
    c.author_id,
    c.author_login,
    c.merged_by_id,
    c.merged_by_login,
    p.id AS repo_id,
    COALESCE(p.full_name, (c.repo_name)::character varying) AS repo_full_name,
    COALESCE(p.private, true) AS private
   FROM (public.lt_closers c
     LEFT JOIN public.lt_repos p ON (((p.provider_id = c.repo_number) AND (p.host = ( SELECT lt_repos.host
           FROM public.lt_repos
          WHERE (lt_repos.id = public.lt_target_repo(c.target_id)))))));
CREATE VIEW public.label_target_events AS
 SELECT r.full_name AS repo_full_name,
    t.type AS target_type,
    t.number AS target_number,
    s.action AS event,
    (s.actor_id)::character varying(255) AS actor_github_id,
    (s.actor_login)::character varying(255) AS actor_login,
    s.at AS "timestamp",
    s.state,
    s.seq,
    t.confidential,
    r.id AS repo_id,
    t.id AS target_id,
    (s.latest_at IS NOT NULL) AS estimated,
    s.earliest_at,
    s.latest_at,
    s.ord AS history_seq,
    s.reason AS close_reason,
    c.repo_full_name AS closed_by_repo,
    c.number AS closed_by_number
   FROM (((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_state_changes s ON ((s.target_id = t.id)))
     LEFT JOIN public.lt_closing_pulls c ON (((c.target_id = s.target_id) AND (c.repo_number = s.closer_repo_number) AND (c.number = s.closer_number))));
CREATE VIEW public.label_waiting AS
 SELECT i.repo_full_name,
    i.target_type,
    i.target_number,
    i.label_name,
    i.started_at,
    i.started_by_github_id,
    i.started_by_login,
    i.seconds,
    i.estimated,
    i.stretches,
    i.total_seconds,
    i.total_estimated,
    i.state,
    i.color,
    i.confidential,
    i.repo_id,
    i.target_id
   FROM ( SELECT label_intervals.repo_full_name,
            label_intervals.target_type,
            label_intervals.target_number,
            label_intervals.label_name,
            label_intervals.started_at,
            label_intervals.started_by_github_id,
            label_intervals.started_by_login,
            label_intervals.ended_at,
            label_intervals.ended_by_github_id,
            label_intervals.ended_by_login,
            label_intervals.end_reason,
            label_intervals.running,
            label_intervals.seconds,
            label_intervals.stopped_at,
            label_intervals.target_closed_at,
            label_intervals.state,
            label_intervals.estimated,
            label_intervals.start_row_id,
            label_intervals.end_row_id,
            label_intervals.label_id,
            label_intervals.color,
            label_intervals.platform,
            label_intervals.confidential,
            label_intervals.earliest_start,
            label_intervals.earliest_end,
            label_intervals.with_opening,
            label_intervals.target_closed_during,
            label_intervals.repo_id,
            label_intervals.target_id,
            count(*) OVER label AS stretches,
            sum(label_intervals.seconds) OVER label AS total_seconds,
            bool_or(label_intervals.estimated) OVER label AS total_estimated
           FROM public.label_intervals
          WHERE (label_intervals.target_closed_at IS NULL)
          WINDOW label AS (PARTITION BY label_intervals.repo_full_name, label_intervals.target_number, label_intervals.target_type, label_intervals.label_name)) i
  WHERE i.running;
CREATE VIEW public.labels_at_each_close AS
 SELECT (s.repo_full_name)::character varying AS repo_full_name,
    (s.target_type)::character varying AS target_type,
    s.target_number,
    (s.label_name)::character varying AS label_name,
    (s.actor_github_id)::character varying AS actor_github_id,
    (s.actor_association)::character varying AS actor_association,
    s.state,
    (s.actor_login)::character varying AS actor_login,
    s.applied_at,
    s.label_id,
    s.color,
    s.platform,
    s.confidential,
    s.label_name_then,
        CASE
            WHEN (s.state <> 'unconfirmed'::text) THEN s.row_id
            ELSE NULL::bigint
        END AS row_id,
    c.closed_at AS as_of,
    s.actor_role,
    s.actor_role_basis,
    COALESCE(public.lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), (s.label_name)::text) AS label_name_as_of,
    (public.lt_is_guess(s.started_at, s.earliest_end, c.closed_at) OR ((c.closed_until IS NOT NULL) AND ( SELECT (count(*) > 0)
           FROM public.lt_state_changes r
          WHERE ((r.target_id = c.target_id) AND (r.latest_at = c.closed_until))))) AS estimated,
    s.with_opening,
    s.repo_id,
    s.target_id,
    COALESCE(n.basis, 'assumed'::text) AS label_name_basis,
    c.closed_until,
    c.seq AS close_seq
   FROM ((public.lt_spans s
     JOIN public.lt_state_changes c ON (((c.target_id = s.target_id) AND (c.repo_id = s.repo_id))))
     LEFT JOIN public.lt_periods n ON (public.lt_is_period_of(n.*, s.repo_id, 'label_name'::text, s.label_id, c.closed_at)))
  WHERE ((c.closed_at >= s.closing_from) AND ((c.closed_at < s.closing_until) IS NOT FALSE));
CREATE VIEW public.labels_at_close AS
 SELECT labels_at_each_close.repo_full_name,
    labels_at_each_close.target_type,
    labels_at_each_close.target_number,
    labels_at_each_close.label_name,
    labels_at_each_close.actor_github_id,
    labels_at_each_close.actor_association,
    labels_at_each_close.state,
    labels_at_each_close.actor_login,
    labels_at_each_close.applied_at,
    labels_at_each_close.label_id,
    labels_at_each_close.color,
    labels_at_each_close.platform,
    labels_at_each_close.confidential,
    labels_at_each_close.label_name_then,
    labels_at_each_close.row_id,
    labels_at_each_close.as_of,
    labels_at_each_close.actor_role,
    labels_at_each_close.actor_role_basis,
    labels_at_each_close.label_name_as_of,
    labels_at_each_close.estimated,
    labels_at_each_close.with_opening,
    labels_at_each_close.repo_id,
    labels_at_each_close.target_id,
    labels_at_each_close.label_name_basis
   FROM public.labels_at_each_close
  WHERE (labels_at_each_close.closed_until IS NULL);
CREATE TABLE public.lt_accounts (
    host text NOT NULL,
    installation bigint NOT NULL,
    fingerprint text NOT NULL,
    points_left integer DEFAULT 0 NOT NULL,
    points_limit integer DEFAULT 0 NOT NULL,
    reset_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    used_at timestamp with time zone,
    scanned_at timestamp with time zone,
    scan_began_at timestamp with time zone,
    scan_cursor text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.lt_alert_messages (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    repo_id integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    body text NOT NULL,
    last_error text,
    kinds text[],
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.lt_alert_receivers (
    url_hash bytea NOT NULL,
    next_post_at timestamp with time zone NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    gone boolean DEFAULT false NOT NULL
);
CREATE TABLE public.lt_alerting (
    single boolean DEFAULT true NOT NULL,
    on_until timestamp with time zone NOT NULL,
    CONSTRAINT lt_alerting_single_check CHECK (single)
);
CREATE TABLE public.lt_erased (
    id integer NOT NULL,
    digest bytea NOT NULL,
    stand_in integer NOT NULL,
    any_id boolean NOT NULL
);
ALTER TABLE public.lt_erased ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_erased_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_events (
    target_id bigint NOT NULL,
    id bigint NOT NULL,
    ord bigint NOT NULL,
    label_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor_id bigint,
    actor_login text,
    action text NOT NULL,
    label_name text NOT NULL,
    node_id text
);
ALTER TABLE public.lt_label_changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_label_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_observations (
    id bigint NOT NULL,
    repo_id integer NOT NULL,
    fact text NOT NULL,
    subject bigint NOT NULL,
    source text NOT NULL,
    at timestamp with time zone NOT NULL,
    until timestamp with time zone,
    value text NOT NULL,
    former text DEFAULT ''::text NOT NULL,
    actor_id bigint,
    actor_login text,
    CONSTRAINT lt_observations_fact_check CHECK ((fact = ANY (ARRAY['label_name'::text, 'role'::text, 'owner'::text, 'default_branch'::text, 'visibility'::text])))
);
ALTER TABLE public.lt_observations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_observations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_origin (
    adopted boolean
);
CREATE TABLE public.lt_owner_names (
    name text NOT NULL,
    host text NOT NULL,
    owner_id bigint NOT NULL,
    named_at timestamp with time zone NOT NULL
);
CREATE TABLE public.lt_owner_rosters (
    host text NOT NULL,
    owner text NOT NULL,
    members jsonb,
    listed_at timestamp with time zone NOT NULL,
    changed_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);
CREATE TABLE public.lt_owners (
    host text NOT NULL,
    name text NOT NULL,
    followed boolean NOT NULL,
    next_list_at timestamp with time zone DEFAULT now() NOT NULL,
    owner_id bigint DEFAULT 0 NOT NULL,
    listing_failed boolean DEFAULT false NOT NULL
);
CREATE TABLE public.lt_redeliveries (
    delivery_id text NOT NULL,
    attempt_id bigint NOT NULL,
    first_at timestamp with time zone NOT NULL,
    succeeded boolean NOT NULL,
    asked integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);
ALTER TABLE public.lt_repos ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_repos_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_requests (
    repo_id integer NOT NULL,
    kind text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.lt_rosters (
    repo_id integer NOT NULL,
    access jsonb,
    outsiders jsonb
);
CREATE TABLE public.lt_row_alerts (
    target_id bigint NOT NULL,
    row_id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now(),
    announced text[] DEFAULT '{}'::text[] NOT NULL
);
CREATE TABLE public.lt_runs (
    id bigint NOT NULL,
    repo_id integer NOT NULL,
    kind text NOT NULL,
    since timestamp with time zone,
    reread boolean DEFAULT false NOT NULL,
    background boolean DEFAULT false NOT NULL,
    phase text DEFAULT 'queued'::text NOT NULL,
    step integer DEFAULT 0 NOT NULL,
    cursor text DEFAULT ''::text NOT NULL,
    pages integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    served_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    watermark timestamp with time zone,
    listed_at timestamp with time zone,
    finished_at timestamp with time zone,
    total integer DEFAULT 0 NOT NULL,
    counts jsonb DEFAULT '{}'::jsonb NOT NULL,
    warning text DEFAULT ''::text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    gaps text[] DEFAULT '{}'::text[] NOT NULL,
    alone boolean DEFAULT false NOT NULL,
    CONSTRAINT lt_runs_kind_check CHECK ((kind = ANY (ARRAY['full'::text, 'incremental'::text])))
);
ALTER TABLE public.lt_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_schema_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.lt_schema_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.lt_schema_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lt_sessions (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.lt_sightings (
    target_id bigint NOT NULL,
    id bigint NOT NULL,
    label_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    received_at timestamp with time zone NOT NULL,
    actor_id bigint,
    actor_login text,
    action text NOT NULL,
    label_name text NOT NULL,
    delivery_id text NOT NULL,
    initial boolean DEFAULT false NOT NULL,
    head text
);
CREATE TABLE public.lt_state_reports (
    target_id bigint NOT NULL,
    id bigint NOT NULL,
    ord bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    received_at timestamp with time zone,
    actor_id bigint,
    actor_login text,
    action text NOT NULL,
    reason text
);
CREATE VIEW public.lt_transfers AS
 WITH twins AS NOT MATERIALIZED (
         SELECT o.id AS target_id,
            o.repo_id,
            n.id AS heir_id,
            n.repo_id AS heir_repo_id,
            n.confidential AS heir_confidential,
            o.gone,
            o.read_began_at,
            n.moved_in_at,
            (o.title = n.title) AS same_title,
            r.platform
           FROM (((public.lt_targets o
             JOIN public.lt_targets n ON (((n.created_at = o.created_at) AND ((n.type)::text = 'issue'::text) AND (n.id <> o.id) AND (NOT (n.author_id IS DISTINCT FROM o.author_id)))))
             JOIN public.lt_repos r ON ((r.id = o.repo_id)))
             JOIN public.lt_repos nr ON (((nr.id = n.repo_id) AND (nr.host = r.host))))
          WHERE (((o.type)::text = 'issue'::text) AND ((n.gone IS NULL) OR (n.moved_in_at > COALESCE(o.moved_in_at, '-infinity'::timestamp with time zone)) OR ((n.moved_in_at IS NULL) AND (n.gone_at > o.gone_at))))
        )
 SELECT twins.target_id,
    twins.repo_id,
    twins.heir_id,
    twins.heir_repo_id,
    twins.heir_confidential
   FROM twins
  WHERE ((twins.gone = 'transferred'::text) AND ((twins.moved_in_at IS NOT NULL) OR ((twins.platform = 'gitlab'::text) AND (twins.heir_repo_id <> twins.repo_id))))
UNION ALL
 SELECT twins.target_id,
    twins.repo_id,
    twins.heir_id,
    twins.heir_repo_id,
    twins.heir_confidential
   FROM twins
  WHERE ((twins.moved_in_at IS NOT NULL) AND twins.same_title AND (twins.heir_repo_id <> twins.repo_id) AND ((twins.gone = 'missing'::text) OR ((twins.gone IS NULL) AND (twins.read_began_at < twins.moved_in_at))));
CREATE VIEW public.lt_waiting_repos AS
 WITH RECURSIVE names(name) AS (
         SELECT min((label_events.repo_full_name)::text) AS min
           FROM public.label_events
          WHERE (label_events.target_id IS NULL)
        UNION ALL
         SELECT ( SELECT min((label_events.repo_full_name)::text) AS min
                   FROM public.label_events
                  WHERE ((label_events.target_id IS NULL) AND ((label_events.repo_full_name)::text > names_1.name))) AS min
           FROM names names_1
          WHERE (names_1.name IS NOT NULL)
        )
 SELECT names.name,
    ( SELECT n.repo_id
           FROM public.lt_repo_names n
          WHERE (n.name = lower(names.name))) AS repo_id
   FROM names
  WHERE (names.name IS NOT NULL);
CREATE TABLE public.lt_webhook_outcomes (
    platform text NOT NULL,
    outcome text NOT NULL,
    deliveries bigint NOT NULL,
    last_at timestamp with time zone NOT NULL
);
CREATE VIEW public.pr_labels_by_actor AS
 SELECT lt_mirror_labels.repo_full_name,
    lt_mirror_labels.target_number AS pr_number,
    lt_mirror_labels.label_name,
    lt_mirror_labels.actor_github_id,
    lt_mirror_labels.actor_association,
    lt_mirror_labels.state,
    lt_mirror_labels.actor_login,
    lt_mirror_labels.applied_at,
    lt_mirror_labels.platform,
    lt_mirror_labels.actor_role,
    lt_mirror_labels.actor_role_basis,
    lt_mirror_labels.with_opening
   FROM public.lt_mirror_labels
  WHERE ((lt_mirror_labels.target_type)::text = 'pr'::text);
CREATE TABLE public.processed_events (
    event_id text NOT NULL COLLATE pg_catalog."C",
    platform text NOT NULL COLLATE pg_catalog."C",
    status text DEFAULT 'done'::text NOT NULL,
    expires_at timestamp with time zone,
    holder uuid,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT processed_events_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'done'::text])))
);
ALTER TABLE ONLY labeltrail_jobs.river_job ALTER COLUMN id SET DEFAULT nextval('labeltrail_jobs.river_job_id_seq'::regclass);
ALTER TABLE ONLY labeltrail_jobs.river_notification ALTER COLUMN id SET DEFAULT nextval('labeltrail_jobs.river_notification_id_seq'::regclass);
ALTER TABLE ONLY public.label_events ALTER COLUMN id SET DEFAULT nextval('public.label_events_id_seq'::regclass);
INSERT INTO labeltrail_jobs.river_migration VALUES
	('main', 1, '2026-12-31 06:08:10.725114+00'),
	('main', 2, '2026-12-31 06:08:10.730529+00'),
	('main', 3, '2026-12-31 06:08:10.737372+00'),
	('main', 4, '2026-12-31 06:08:10.738334+00'),
	('main', 5, '2026-12-31 06:08:10.741915+00'),
	('main', 6, '2026-12-31 06:08:10.749511+00'),
	('main', 7, '2026-12-31 06:08:10.7516+00'),
	('main', 8, '2026-12-31 06:08:10.755196+00');
INSERT INTO labeltrail_jobs.river_queue VALUES
	('labeltrail', '2026-12-31 06:08:10.759549+00', '{}', NULL, '2026-12-31 06:08:10.759549+00');
INSERT INTO public.label_events VALUES
	(6, 'acme/gizmos', 2, 'issue', 'docs', 'labeled', '68719476739', 'bob', '2026-12-29 10:28:01+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw', 'confirmed', 'github', 1, 4294967298, 68719476742, 68719476750, -7076128607757875595, 68719476750, '795', 'changed', 'docs', false, NULL),
	(3, 'acme/gizmos', 1, 'pr', 'gone', 'labeled', '68719476739', 'bob', '2026-12-29 07:28:01+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3', 'confirmed', 'github', 1, 6442450945, 68719476745, 68719476747, -1153152162837004326, 68719476747, '795', 'changed', 'gone', false, NULL),
	(5, 'acme/gizmos', 1, 'pr', 'docs', 'labeled', '68719476739', 'bob', '2026-12-29 09:28:01+00', NULL, 'unconfirmed', 'github', 1, 6442450945, 68719476742, NULL, -7623556051338249932, 4611686018427387904, '795', 'changed', 'docs', false, NULL),
	(2, 'acme/gizmos', 1, 'pr', 'bounty', 'labeled', '68719476738', 'ann', '2026-12-29 06:28:01+00', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo', 'confirmed', 'github', 1, 6442450945, 68719476741, 68719476746, -2787493073742438342, 68719476746, '795', 'changed', 'bug', false, NULL),
	(8, 'Acme/Gadgets', 1, 'issue', 'bug', 'labeled', '6000000000', 'ann', '2026-01-02 03:04:05+00', NULL, 'provisional', 'github', 2, 8589934593, 9007199254740993, NULL, -8573347318503470832, 4611686018427387904, '799', 'added', 'bug', false, NULL),
	(10, 'gitlab.com/acme/tools/lint', 2, 'issue', 'p::high', 'labeled', '5', 'cy', '2026-01-03 00:00:00+00', NULL, 'provisional', 'gitlab', 3, 12884901890, 8, NULL, -1668069566364448761, 4611686018427387904, '802', 'added', 'p::high', false, NULL),
	(11, 'acme/old', 1, 'issue', 'bug', 'labeled', '9', 'sorter[bot]', '2025-01-01 00:00:00+00', NULL, 'provisional', 'github', 4, 17179869185, -8528304333481746670, NULL, NULL, 2305843009213693963, '806', 'changed', 'bug', false, NULL);
INSERT INTO public.lt_accounts VALUES
	('github.com', -1, 'token-0ce113db', 4997, 5000, '2026-12-31 07:08:10.866422+00', '-infinity', 0, '2026-12-31 06:08:10.885693+00', NULL, NULL, '');
INSERT INTO public.lt_events VALUES
	(4294967298, 68719476750, 68719476750, 68719476742, '2026-12-29 10:28:01+00', 68719476739, 'bob', 'labeled', 'docs', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw'),
	(6442450945, 68719476746, 68719476746, 68719476741, '2026-12-29 06:28:01+00', 68719476738, 'ann', 'labeled', 'bug', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo'),
	(6442450945, 68719476747, 68719476747, 68719476745, '2026-12-29 07:28:01+00', 68719476739, 'bob', 'labeled', 'gone', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3');
INSERT INTO public.lt_imports VALUES
	(17179869185, 11, 11, '2025-01-01 00:00:00+00', '2026-12-31 06:08:11.020419+00', false, 'acme/old', 'bug', 'labeled', NULL, 'sorter', NULL, NULL),
	(17179869185, 12, 11, '2025-01-01 00:00:01.5+00', '2026-12-31 06:08:11.020419+00', false, 'acme/old', 'bug', 'labeled', '9', 'sorter[bot]', NULL, NULL);
INSERT INTO public.lt_intake VALUES
	('', true);
INSERT INTO public.lt_intervals VALUES
	(6442450945, 68719476741, 0, 1, '2026-12-29 06:28:01+00', NULL, '2026-12-29 06:28:01+00', 2, 68719476738, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'confirmed', NULL, 'ann', NULL, 'bug', false, false, false),
	(6442450945, 68719476745, 0, 1, '2026-12-29 07:28:01+00', NULL, '2026-12-29 07:28:01+00', 3, 68719476739, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'confirmed', NULL, 'bob', NULL, 'gone', false, false, false),
	(4294967298, 68719476742, 0, 1, '2026-12-29 10:28:01+00', '2026-12-31 06:08:10.918329+00', '2026-12-29 10:28:01+00', 6, 68719476739, NULL, NULL, NULL, '2026-12-31 06:08:10.849131+00', NULL, false, true, false, 'target_gone', 'confirmed', NULL, 'bob', NULL, 'docs', false, false, NULL),
	(8589934593, 9007199254740993, 0, 2, '2026-01-02 03:04:05+00', NULL, '2026-01-02 03:04:05+00', 8, 6000000000, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'provisional', NULL, 'ann', NULL, 'bug', false, false, NULL),
	(12884901890, 8, 0, 3, '2026-01-03 00:00:00+00', NULL, '2026-01-03 00:00:00+00', 10, 5, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'provisional', NULL, 'cy', NULL, 'p::high', false, false, NULL),
	(17179869185, -8528304333481746670, 0, 4, '2025-01-01 00:00:00+00', NULL, '2025-01-01 00:00:00+00', 11, 9, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'provisional', NULL, 'sorter[bot]', NULL, 'bug', false, false, NULL);
INSERT INTO public.lt_label_changes OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 68719476741, 'renamed', 'bug', 'bounty', 68719476739, 'bob', '2026-12-31 06:08:10.897256+00', 'webhook', '2026-12-31 06:08:10.897256+00'),
	(2, 1, 68719476745, 'deleted', 'gone', '', 68719476738, 'ann', '2026-12-31 06:08:10.908468+00', 'webhook', '2026-12-31 06:08:10.908468+00');
INSERT INTO public.lt_labels VALUES
	(1, 68719476742, 'docs', 'b54cd6', '2026-12-31 06:08:10.822637+00', NULL, NULL, false),
	(1, 68719476741, 'bounty', '17155d', '2026-12-31 06:08:10.822637+00', NULL, NULL, false),
	(1, 68719476745, 'gone', '8ff341', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.908468+00', '2026-12-31 06:08:10.822637+00', false),
	(2, 9007199254740993, 'bug', '', '2026-12-31 06:09:10.921462+00', NULL, NULL, false),
	(3, 8, 'p::high', '', '2026-12-31 06:09:10.928452+00', NULL, NULL, false),
	(4, -8528304333481746670, 'bug', '', '2026-12-31 06:08:11.011214+00', NULL, NULL, false);
INSERT INTO public.lt_observations OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'visibility', 0, 'mention', '2026-12-31 06:08:10.725531+00', '2026-12-31 06:08:10.725531+00', 'public', '', NULL, NULL),
	(2, 1, 'owner', 0, 'mention', '2026-12-31 06:08:10.725531+00', '2026-12-31 06:08:10.725531+00', '68719476737', '', NULL, NULL),
	(3, 1, 'default_branch', 0, 'mention', '2026-12-31 06:08:10.725531+00', '2026-12-31 06:08:10.725531+00', 'main', '', NULL, NULL),
	(4, 1, 'label_name', 68719476745, 'mention', '2026-12-31 06:08:10.725531+00', '2026-12-31 06:08:10.725531+00', 'gone', '', NULL, NULL),
	(5, 1, 'label_name', 68719476741, 'mention', '2026-12-31 06:08:10.755623+00', '2026-12-31 06:08:10.755623+00', 'bug', '', NULL, NULL),
	(6, 1, 'label_name', 68719476742, 'mention', '2026-12-31 06:08:10.77288+00', '2026-12-31 06:08:10.77288+00', 'docs', '', NULL, NULL),
	(7, 1, 'visibility', 0, 'listing', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.822637+00', 'public', '', NULL, NULL),
	(8, 1, 'owner', 0, 'listing', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.822637+00', '68719476737', '', NULL, NULL),
	(9, 1, 'default_branch', 0, 'listing', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.822637+00', 'main', '', NULL, NULL),
	(11, 1, 'label_name', 68719476742, 'listing', '2026-12-31 06:08:10.822637+00', NULL, 'docs', '', NULL, NULL),
	(13, 1, 'role', 0, 'listing', '2026-12-31 06:08:10.874325+00', NULL, 'none', '', NULL, NULL),
	(14, 1, 'role', 68719476738, 'listing', '2026-12-31 06:08:10.874325+00', NULL, 'write', '', 68719476738, 'ann'),
	(10, 1, 'label_name', 68719476741, 'listing', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.822637+00', 'bug', '', NULL, NULL),
	(15, 1, 'label_name', 68719476741, 'webhook', '2026-12-31 06:08:10.897256+00', '2026-12-31 06:08:10.897256+00', 'bounty', 'bug', 68719476739, 'bob'),
	(12, 1, 'label_name', 68719476745, 'listing', '2026-12-31 06:08:10.822637+00', '2026-12-31 06:08:10.822637+00', 'gone', '', NULL, NULL),
	(16, 1, 'label_name', 68719476745, 'deletion', '2026-12-31 06:08:10.908468+00', '2026-12-31 06:08:10.908468+00', 'gone', '', NULL, NULL),
	(17, 2, 'visibility', 0, 'mention', '2026-12-31 06:08:10.921462+00', '2026-12-31 06:08:10.921462+00', 'public', '', NULL, NULL),
	(18, 2, 'label_name', 9007199254740993, 'mention', '2026-12-31 06:08:10.921462+00', '2026-12-31 06:08:10.921462+00', 'bug', '', NULL, NULL),
	(19, 3, 'visibility', 0, 'notice', '2026-12-31 06:08:10.928452+00', '2026-12-31 06:08:10.928452+00', 'private', '', NULL, NULL),
	(20, 3, 'label_name', 8, 'mention', '2026-12-31 06:08:10.928452+00', '2026-12-31 06:08:10.928452+00', 'p::high', '', NULL, NULL),
	(21, 4, 'visibility', 0, 'notice', '2026-12-31 06:08:11.011214+00', '2026-12-31 06:08:11.011214+00', 'private', '', NULL, NULL);
INSERT INTO public.lt_origin VALUES
	(false);
INSERT INTO public.lt_owner_names VALUES
	('acme', 'github.com', 68719476737, '0001-01-01 00:00:00+00');
INSERT INTO public.lt_owner_rosters VALUES
	('github.com', 'acme', '[{"ETag": "W/\"e7f26a0aae88058dbb8bd828ba296b6fc88e7a1bd526adeeba903ff75c77427a\"", "More": false, "Grants": [{"ID": 68719476738, "Role": "none", "Login": "ann"}]}]', '2026-12-31 06:08:10.874325+00', '-infinity');
INSERT INTO public.lt_periods VALUES
	(1, 'visibility', 0, '-infinity', '2026-12-31 06:08:10.725531+00', 'public', 'assumed', NULL),
	(1, 'visibility', 0, '2026-12-31 06:08:10.725531+00', 'infinity', 'public', 'observed', NULL),
	(1, 'owner', 0, '-infinity', '2026-12-31 06:08:10.725531+00', '68719476737', 'assumed', NULL),
	(1, 'owner', 0, '2026-12-31 06:08:10.725531+00', 'infinity', '68719476737', 'observed', NULL),
	(1, 'default_branch', 0, '-infinity', '2026-12-31 06:08:10.725531+00', 'main', 'assumed', NULL),
	(1, 'default_branch', 0, '2026-12-31 06:08:10.725531+00', 'infinity', 'main', 'observed', NULL),
	(1, 'label_name', 68719476745, '-infinity', '2026-12-31 06:08:10.725531+00', 'gone', 'assumed', NULL),
	(1, 'label_name', 68719476745, '2026-12-31 06:08:10.725531+00', 'infinity', 'gone', 'observed', NULL),
	(1, 'label_name', 68719476742, '-infinity', '2026-12-31 06:08:10.77288+00', 'docs', 'assumed', NULL),
	(1, 'label_name', 68719476742, '2026-12-31 06:08:10.77288+00', 'infinity', 'docs', 'observed', NULL),
	(1, 'role', 0, '-infinity', '2026-12-31 06:08:10.874325+00', 'none', 'assumed', NULL),
	(1, 'role', 0, '2026-12-31 06:08:10.874325+00', 'infinity', 'none', 'observed', NULL),
	(1, 'label_name', 68719476741, '-infinity', '2026-12-31 06:08:10.755623+00', 'bug', 'assumed', NULL),
	(1, 'label_name', 68719476741, '2026-12-31 06:08:10.755623+00', '2026-12-31 06:08:10.897256+00', 'bug', 'observed', '2026-12-31 06:08:10.822637+00'),
	(1, 'label_name', 68719476741, '2026-12-31 06:08:10.897256+00', 'infinity', 'bounty', 'observed', NULL),
	(2, 'visibility', 0, '-infinity', '2026-12-31 06:08:10.921462+00', 'public', 'assumed', NULL),
	(2, 'visibility', 0, '2026-12-31 06:08:10.921462+00', 'infinity', 'public', 'observed', NULL),
	(2, 'label_name', 9007199254740993, '-infinity', '2026-12-31 06:08:10.921462+00', 'bug', 'assumed', NULL),
	(2, 'label_name', 9007199254740993, '2026-12-31 06:08:10.921462+00', 'infinity', 'bug', 'observed', NULL),
	(3, 'visibility', 0, '-infinity', '2026-12-31 06:08:10.928452+00', 'private', 'assumed', NULL),
	(3, 'visibility', 0, '2026-12-31 06:08:10.928452+00', 'infinity', 'private', 'observed', NULL),
	(3, 'label_name', 8, '-infinity', '2026-12-31 06:08:10.928452+00', 'p::high', 'assumed', NULL),
	(3, 'label_name', 8, '2026-12-31 06:08:10.928452+00', 'infinity', 'p::high', 'observed', NULL),
	(4, 'visibility', 0, '-infinity', '2026-12-31 06:08:11.011214+00', 'private', 'assumed', NULL),
	(4, 'visibility', 0, '2026-12-31 06:08:11.011214+00', 'infinity', 'private', 'observed', NULL);
INSERT INTO public.lt_removed_rows VALUES
	(12, 11, 4, 17179869185, 'acme/old', '806');
INSERT INTO public.lt_repo_names VALUES
	('acme/widgets', 1),
	('acme/gizmos', 1),
	('acme/gadgets', 2),
	('gitlab.com/acme/tools/lint', 3),
	('acme/old', 4);
INSERT INTO public.lt_repos OVERRIDING SYSTEM VALUE VALUES
	(1, 'github', 'github.com', 68719476740, 'acme/gizmos', '2026-12-31 06:08:10.913361+00', false, 0, 'tracked', NULL, '2026-12-31 06:08:10.822637+00', 'ef3f7056-9ee8-4a94-a06b-067e0d98e2b3', NULL, false, NULL, '2026-12-31 06:08:10.874325+00', '2026-12-31 06:08:10.874325+00', NULL, NULL, NULL, '2026-12-29 11:28:01+00', DEFAULT, NULL),
	(2, 'github', 'github.com', 5000000000, 'Acme/Gadgets', '-infinity', false, 0, 'tracked', NULL, NULL, '3de4d92a-4a77-4f99-a2b5-4356d9530599', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT, NULL),
	(3, 'gitlab', 'gitlab.com', 3, 'gitlab.com/acme/tools/lint', '-infinity', true, 0, 'tracked', NULL, NULL, '29968aeb-78a1-4155-97db-24aa0eb59126', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT, NULL),
	(4, 'github', 'github.com', NULL, 'acme/old', '-infinity', true, 0, 'tracked', NULL, NULL, 'bc78ed3c-d482-485b-805e-f23ca185678a', NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT, NULL);
INSERT INTO public.lt_requests VALUES
	(1, 'names', '2026-12-31 06:08:10.897256+00');
INSERT INTO public.lt_roles VALUES
	(1, '68719476738', '-infinity', 'infinity', false, 'write', 'ann');
INSERT INTO public.lt_rosters VALUES
	(1, '[{"ETag": "W/\"5533ca95f83b2a40e0b469151751c609bbf5d05b30c4701a3bebde97bb9cb030\"", "More": false, "Grants": [{"ID": 68719476738, "Role": "write", "Login": "ann"}]}]', NULL);
INSERT INTO public.lt_runs OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'full', NULL, false, false, 'done', 6, '', 2, '2026-12-31 06:08:10.843309+00', '2026-12-31 06:08:10.884647+00', '2026-12-31 06:08:10.822637+00', '2026-12-29 11:28:01+00', '2026-12-31 06:08:10.868017+00', '2026-12-31 06:08:10.884647+00', 2, '{"new": 0, "failed": 0, "merged": 0, "points": 3, "targets": 2, "updated": 1, "confirmed": 3, "unchanged": 0}', '', '', '{}', false);
INSERT INTO public.lt_schema_version VALUES
	(1, 0, true, '2026-12-31 06:08:10.534102'),
	(2, 1, true, '2026-12-31 06:08:10.538797'),
	(3, 2, true, '2026-12-31 06:08:10.551294'),
	(4, 3, true, '2026-12-31 06:08:10.563502'),
	(5, 4, true, '2026-12-31 06:08:10.569802'),
	(6, 6, true, '2026-12-31 06:08:10.572186'),
	(7, 7, true, '2026-12-31 06:08:10.57399'),
	(8, 8, true, '2026-12-31 06:08:10.575811'),
	(9, 9, true, '2026-12-31 06:08:10.589841'),
	(10, 10, true, '2026-12-31 06:08:10.591017'),
	(11, 11, true, '2026-12-31 06:08:10.593917'),
	(12, 12, true, '2026-12-31 06:08:10.595271'),
	(13, 13, true, '2026-12-31 06:08:10.596123'),
	(14, 15, true, '2026-12-31 06:08:10.601662'),
	(15, 16, true, '2026-12-31 06:08:10.603121'),
	(16, 17, true, '2026-12-31 06:08:10.604163'),
	(17, 18, true, '2026-12-31 06:08:10.605769'),
	(18, 19, true, '2026-12-31 06:08:10.611463'),
	(19, 20, true, '2026-12-31 06:08:10.625285'),
	(20, 21, true, '2026-12-31 06:08:10.629208'),
	(21, 22, true, '2026-12-31 06:08:10.633231'),
	(22, 23, true, '2026-12-31 06:08:10.636968'),
	(23, 24, true, '2026-12-31 06:08:10.639423'),
	(24, 25, true, '2026-12-31 06:08:10.641797');
INSERT INTO public.lt_sightings VALUES
	(6442450945, -2787493073742438342, 68719476741, '2026-12-29 06:28:01+00', '2026-12-31 06:08:10.760613+00', 68719476738, 'ann', 'labeled', 'bug', '72dc7961-d49c-1963-8631-000000000006', false, '0000000000000000000000000000001000000007'),
	(6442450945, -1153152162837004326, 68719476745, '2026-12-29 07:28:01+00', '2026-12-31 06:08:10.767286+00', 68719476739, 'bob', 'labeled', 'gone', '4cdd6a33-9e89-1fb0-8b01-000000000007', false, '0000000000000000000000000000001000000007'),
	(6442450945, -7623556051338249932, 68719476742, '2026-12-29 09:28:01+00', '2026-12-31 06:08:10.775789+00', 68719476739, 'bob', 'labeled', 'docs', '3c93ab7b-7c61-1994-894c-000000000009', false, '0000000000000000000000000000001000000007'),
	(4294967298, -7076128607757875595, 68719476742, '2026-12-29 10:28:01+00', '2026-12-31 06:08:10.777816+00', 68719476739, 'bob', 'labeled', 'docs', '884d3d96-5146-1741-841a-00000000000a', false, NULL),
	(8589934593, -8573347318503470832, 9007199254740993, '2026-01-02 03:04:05+00', '2026-12-31 06:08:10.925357+00', 6000000000, 'ann', 'labeled', 'bug', 'the-id', false, NULL),
	(12884901890, -1668069566364448761, 8, '2026-01-03 00:00:00+00', '2026-12-31 06:08:10.932231+00', 5, 'cy', 'labeled', 'p::high', 'the-id', false, NULL);
INSERT INTO public.lt_signs VALUES
	(6442450945, 3, 68719476745, '2026-12-29 07:28:01+00', 68719476739, NULL, NULL, 1, false, 'own_target', 'bob'),
	(4294967298, 6, 68719476742, '2026-12-29 10:28:01+00', 68719476739, NULL, NULL, 1, false, 'own_target', 'bob'),
	(6442450945, 5, 68719476742, '2026-12-29 09:28:01+00', 68719476739, NULL, NULL, 1, false, 'unconfirmed', 'bob');
INSERT INTO public.lt_state_changes VALUES
	(6442450945, 0, '2026-12-29 08:28:01+00', 68719476738, 'ann', 'merged', 'confirmed', 1, 68719476748, NULL, NULL, '2026-12-29 08:28:01+00', NULL, NULL, NULL, NULL);
INSERT INTO public.lt_state_reports VALUES
	(6442450945, -6508244050102993484, 0, '2026-12-29 08:28:01+00', '2026-12-31 06:08:10.769576+00', 68719476738, 'ann', 'merged', NULL),
	(6442450945, 68719476748, 68719476748, '2026-12-29 08:28:01+00', NULL, 68719476738, 'ann', 'merged', NULL),
	(6442450945, 68719476749, 68719476749, '2026-12-29 08:28:01+00', NULL, 68719476738, 'ann', 'closed', NULL);
INSERT INTO public.lt_syncs VALUES
	(1, '2026-12-29 11:28:01+00', '2026-12-31 06:23:10.843309+00', '2026-12-31 06:08:10.884647+00', '2026-12-31 06:08:10.884647+00', NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '2026-12-31 06:08:20.881899+00', 0, NULL, '{}', '{}', NULL, false, NULL, NULL),
	(2, NULL, '2026-12-31 06:08:10.921462+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false, NULL, NULL),
	(3, NULL, '2026-12-31 06:08:10.928452+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false, NULL, NULL),
	(4, NULL, '2026-12-31 06:08:11.011214+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false, NULL, NULL);
INSERT INTO public.lt_targets VALUES
	(6442450945, 1, 1, 'pr', 'A title', 68719476739, 'bob', 'merged', false, '2026-12-29 06:08:01+00', '2026-12-29 09:28:01+00', '2026-12-29 08:28:01+00', '2026-12-29 08:28:01+00', NULL, NULL, NULL, NULL, NULL, '2026-12-31 06:08:10.862008+00', '{68719476741,68719476745}', 68719476747, '2026-12-29 09:28:01+00', '2026-12-31 06:08:10.775789+00', '2026-12-31 06:08:14.862008+00', 0, false, NULL, 'all', NULL, 4, 'merged', false, '2026-12-29 08:28:01+00', '2026-12-29 08:28:01+00', '{["2026-12-29 08:28:01+00",)}', NULL, NULL, NULL, '0000000000000000000000000000001000000007', 'main', 68719476738, 'ann', 68719476738, 'ann', '[{"hash": "0000000000000000000000000000001000000007", "last_through": 68719476747, "first_through": 68719476747, "first_updated_at": "2026-12-29T09:28:01Z"}]', NULL, '2026-12-31 06:08:10.862008+00'),
	(4294967298, 1, 2, 'issue', 'A title', 68719476739, 'bob', 'open', false, '2026-12-29 06:18:01+00', '2026-12-29 10:28:01+00', NULL, NULL, NULL, NULL, 'deleted', '2026-12-31 06:08:10.918329+00', NULL, '2026-12-31 06:08:10.849131+00', '{68719476742}', 68719476750, '2026-12-29 10:28:01+00', '2026-12-31 06:08:10.777816+00', NULL, 0, false, NULL, 'all', '[{"at": "2026-12-31T06:08:10.849131Z", "on": true, "name": "docs", "label": 68719476742, "through": 68719476750}]', 4, 'open', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 06:08:10.849131+00'),
	(8589934593, 2, 1, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-02 03:04:05+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 06:08:10.925357+00', '2026-12-31 06:08:12.925357+00', 0, false, NULL, NULL, NULL, 4, 'open', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(12884901890, 3, 2, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-03 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 06:08:10.932231+00', '2026-12-31 06:08:12.932231+00', 0, false, NULL, NULL, NULL, 4, 'open', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(17179869185, 4, 1, 'issue', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, false, NULL, NULL, NULL, 4, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.lt_webhook_outcomes VALUES
	('github', 'stored', 11, '2026-12-31 06:08:10.928746+00'),
	('github', 'ignored', 1, '2026-12-31 06:08:10.913155+00'),
	('gitlab', 'stored', 1, '2026-12-31 06:08:10.933444+00');
INSERT INTO public.maintainers VALUES
	('acme/gizmos', '68719476738', 'ann', 'MEMBER', '2026-12-31 06:08:10.880204+00');
INSERT INTO public.processed_events VALUES
	('2a7abe3a-c232-1ac2-8c2d-000000000005', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.725531+00'),
	('72dc7961-d49c-1963-8631-000000000006', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.760613+00'),
	('4cdd6a33-9e89-1fb0-8b01-000000000007', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.767286+00'),
	('aaf50fff-05fd-1693-8935-000000000008', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.769576+00'),
	('3c93ab7b-7c61-1994-894c-000000000009', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.775789+00'),
	('884d3d96-5146-1741-841a-00000000000a', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.777816+00'),
	('258c906c-73a5-1e39-8393-00000000000b', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.897256+00'),
	('781bcef9-2e5c-1bd5-8d5c-00000000000c', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.908468+00'),
	('3b7a5d25-2651-1d36-8364-00000000000e', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.913361+00'),
	('b2cb5a56-3dae-19f6-8f68-00000000000f', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.918329+00'),
	('the-id', 'github', 'done', NULL, NULL, '2026-12-31 06:08:10.925357+00'),
	('the-id', 'gitlab', 'done', NULL, NULL, '2026-12-31 06:08:10.932231+00');
SELECT pg_catalog.setval('labeltrail_jobs.river_job_id_seq', 1, false);
SELECT pg_catalog.setval('labeltrail_jobs.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.label_events_id_seq', 12, true);
SELECT pg_catalog.setval('public.lt_erased_id_seq', 1, false);
SELECT pg_catalog.setval('public.lt_label_changes_id_seq', 2, true);
SELECT pg_catalog.setval('public.lt_observations_id_seq', 21, true);
SELECT pg_catalog.setval('public.lt_repos_id_seq', 4, true);
SELECT pg_catalog.setval('public.lt_runs_id_seq', 1, true);
SELECT pg_catalog.setval('public.lt_schema_version_id_seq', 24, true);
ALTER TABLE ONLY labeltrail_jobs.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY labeltrail_jobs.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY labeltrail_jobs.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY labeltrail_jobs.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY labeltrail_jobs.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.label_events
    ADD CONSTRAINT label_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_accounts
    ADD CONSTRAINT lt_accounts_pkey PRIMARY KEY (host, installation, fingerprint);
ALTER TABLE ONLY public.lt_alert_messages
    ADD CONSTRAINT lt_alert_messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_alert_receivers
    ADD CONSTRAINT lt_alert_receivers_pkey PRIMARY KEY (url_hash);
ALTER TABLE ONLY public.lt_alerting
    ADD CONSTRAINT lt_alerting_pkey PRIMARY KEY (single);
ALTER TABLE ONLY public.lt_closers
    ADD CONSTRAINT lt_closers_pkey PRIMARY KEY (target_id, repo_number, number);
ALTER TABLE ONLY public.lt_erased
    ADD CONSTRAINT lt_erased_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_events
    ADD CONSTRAINT lt_events_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_feed_marks
    ADD CONSTRAINT lt_feed_marks_pkey PRIMARY KEY (run_started_at);
ALTER TABLE ONLY public.lt_imports
    ADD CONSTRAINT lt_imports_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_intake
    ADD CONSTRAINT lt_intake_pkey PRIMARY KEY (repo);
ALTER TABLE ONLY public.lt_intervals
    ADD CONSTRAINT lt_intervals_pkey PRIMARY KEY (target_id, label_id, seq);
ALTER TABLE ONLY public.lt_label_changes
    ADD CONSTRAINT lt_label_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_labels
    ADD CONSTRAINT lt_labels_pkey PRIMARY KEY (repo_id, id);
ALTER TABLE ONLY public.lt_mirror_names
    ADD CONSTRAINT lt_mirror_names_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.lt_observations
    ADD CONSTRAINT lt_observations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_owner_rosters
    ADD CONSTRAINT lt_owner_rosters_pkey PRIMARY KEY (host, owner);
ALTER TABLE ONLY public.lt_owners
    ADD CONSTRAINT lt_owners_pkey PRIMARY KEY (host, owner_id, name);
ALTER TABLE ONLY public.lt_periods
    ADD CONSTRAINT lt_periods_pkey PRIMARY KEY (repo_id, fact, subject, valid_from);
ALTER TABLE ONLY public.lt_redeliveries
    ADD CONSTRAINT lt_redeliveries_pkey PRIMARY KEY (delivery_id);
ALTER TABLE ONLY public.lt_removed_rows
    ADD CONSTRAINT lt_removed_rows_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_repo_names
    ADD CONSTRAINT lt_repo_names_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.lt_repos
    ADD CONSTRAINT lt_repos_host_provider_id_key UNIQUE (host, provider_id);
ALTER TABLE ONLY public.lt_repos
    ADD CONSTRAINT lt_repos_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_requests
    ADD CONSTRAINT lt_requests_pkey PRIMARY KEY (repo_id, kind);
ALTER TABLE ONLY public.lt_roles
    ADD CONSTRAINT lt_roles_pkey PRIMARY KEY (repo_id, actor_id, valid_from, changing);
ALTER TABLE ONLY public.lt_rosters
    ADD CONSTRAINT lt_rosters_pkey PRIMARY KEY (repo_id);
ALTER TABLE ONLY public.lt_row_alerts
    ADD CONSTRAINT lt_row_alerts_pkey PRIMARY KEY (target_id, row_id);
ALTER TABLE ONLY public.lt_runs
    ADD CONSTRAINT lt_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_schema_version
    ADD CONSTRAINT lt_schema_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_sessions
    ADD CONSTRAINT lt_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_sightings
    ADD CONSTRAINT lt_sightings_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_signs
    ADD CONSTRAINT lt_signs_pkey PRIMARY KEY (target_id, row_id, sign);
ALTER TABLE ONLY public.lt_state_changes
    ADD CONSTRAINT lt_state_changes_pkey PRIMARY KEY (target_id, seq);
ALTER TABLE ONLY public.lt_state_reports
    ADD CONSTRAINT lt_state_reports_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_syncs
    ADD CONSTRAINT lt_syncs_pkey PRIMARY KEY (repo_id);
ALTER TABLE ONLY public.lt_targets
    ADD CONSTRAINT lt_targets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_webhook_outcomes
    ADD CONSTRAINT lt_webhook_outcomes_pkey PRIMARY KEY (platform, outcome);
ALTER TABLE ONLY public.maintainers
    ADD CONSTRAINT maintainers_pkey PRIMARY KEY (repo_full_name, github_id);
ALTER TABLE ONLY public.processed_events
    ADD CONSTRAINT processed_events_pkey PRIMARY KEY (event_id, platform);
CREATE INDEX river_job_args_index ON labeltrail_jobs.river_job USING gin (args);
CREATE INDEX river_job_kind ON labeltrail_jobs.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON labeltrail_jobs.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON labeltrail_jobs.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON labeltrail_jobs.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON labeltrail_jobs.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND labeltrail_jobs.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON labeltrail_jobs.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON labeltrail_jobs.river_notification USING btree (topic, id);
CREATE INDEX idx_label_events_target ON public.label_events USING btree (repo_full_name, target_number, "timestamp");
CREATE INDEX lt_alert_messages_age ON public.lt_alert_messages USING btree (created_at);
CREATE INDEX lt_claims_pending ON public.processed_events USING btree (expires_at) WHERE (status = 'pending'::text);
CREATE INDEX lt_closers_by_pull ON public.lt_closers USING btree (repo_number, number);
CREATE INDEX lt_events_by_login ON public.lt_events USING btree (lower((actor_login COLLATE "C")), target_id);
CREATE INDEX lt_intervals_by_time ON public.lt_intervals USING btree (repo_id, started_at);
CREATE INDEX lt_label_changes_alert_due ON public.lt_label_changes USING btree (alert_due_at) WHERE ((alert_due_at IS NOT NULL) AND (kind = 'renamed'::text));
CREATE INDEX lt_label_changes_by_label ON public.lt_label_changes USING btree (repo_id, label_id, at);
CREATE INDEX lt_observations_by_subject ON public.lt_observations USING btree (repo_id, fact, subject);
CREATE UNIQUE INDEX lt_owner_names_by_name ON public.lt_owner_names USING btree (lower(name));
CREATE INDEX lt_owner_names_by_owner ON public.lt_owner_names USING btree (host, owner_id, named_at);
CREATE INDEX lt_periods_by_owner ON public.lt_periods USING btree (value) WHERE (fact = 'owner'::text);
CREATE INDEX lt_removed_rows_by_change ON public.lt_removed_rows USING btree (changed_xid, id);
CREATE INDEX lt_repos_by_name ON public.lt_repos USING btree (full_name);
CREATE UNIQUE INDEX lt_repos_name_holder ON public.lt_repos USING btree (lower((full_name)::text));
CREATE INDEX lt_repos_to_fold ON public.lt_repos USING btree (id) WHERE (folds_into IS NOT NULL);
CREATE INDEX lt_repos_to_relabel ON public.lt_repos USING btree (relabel_from) WHERE (relabel_from IS NOT NULL);
CREATE INDEX lt_roles_by_login ON public.lt_roles USING btree (repo_id, lower(actor_login));
CREATE INDEX lt_row_alerts_due ON public.lt_row_alerts USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX lt_rows_by_change ON public.label_events USING btree (changed_xid, id) WHERE (changed_xid IS NOT NULL);
CREATE INDEX lt_rows_by_target ON public.label_events USING btree (target_id) WHERE (target_id IS NOT NULL);
CREATE INDEX lt_rows_by_time ON public.label_events USING btree (repo_id, "timestamp") WHERE (repo_id IS NOT NULL);
CREATE INDEX lt_rows_foreign ON public.label_events USING btree (repo_full_name, target_number) WHERE (target_id IS NULL);
CREATE INDEX lt_rows_unsettled ON public.label_events USING btree (repo_id, state) WHERE ((state <> 'confirmed'::text) AND (repo_id IS NOT NULL));
CREATE INDEX lt_runs_finished ON public.lt_runs USING btree (finished_at) WHERE (finished_at IS NOT NULL);
CREATE UNIQUE INDEX lt_runs_open ON public.lt_runs USING btree (repo_id, kind) WHERE (finished_at IS NULL);
CREATE INDEX lt_signs_by_time ON public.lt_signs USING btree (repo_id, at);
CREATE INDEX lt_state_changes_by_close ON public.lt_state_changes USING btree (repo_id, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX lt_targets_by_creation ON public.lt_targets USING btree (created_at) WHERE ((type)::text = 'issue'::text);
CREATE INDEX lt_targets_by_merge ON public.lt_targets USING btree (repo_id, derived_merged_at) INCLUDE (number) WHERE (derived_merged_at IS NOT NULL);
CREATE INDEX lt_targets_by_number ON public.lt_targets USING btree (repo_id, number);
CREATE INDEX lt_targets_by_opening ON public.lt_targets USING btree (repo_id, created_at);
CREATE INDEX lt_targets_by_rules ON public.lt_targets USING btree (rules, id) WHERE (rules IS NOT NULL);
CREATE INDEX lt_targets_due ON public.lt_targets USING btree (repo_id, read_due_at) WHERE (read_due_at IS NOT NULL);
CREATE INDEX lt_targets_moved ON public.lt_targets USING btree (repo_id) WHERE ((gone = 'transferred'::text) OR (moved_in_at IS NOT NULL));
CREATE INDEX lt_targets_put_off ON public.lt_targets USING btree (repo_id) WHERE ((read_due_at IS NOT NULL) AND (read_failures > 2));
CREATE UNIQUE INDEX uq_label_events_natural_key ON public.label_events USING btree (repo_full_name, target_number, target_type, label_name, action, "timestamp") NULLS NOT DISTINCT WHERE natural_key;
CREATE UNIQUE INDEX uq_label_events_node_id ON public.label_events USING btree (github_node_id) WHERE (github_node_id IS NOT NULL);
CREATE TRIGGER lt_add_sync AFTER INSERT ON public.lt_repos FOR EACH ROW EXECUTE FUNCTION public.lt_add_sync();
CREATE TRIGGER lt_admit_row BEFORE INSERT ON public.label_events FOR EACH ROW WHEN ((new.natural_key AND (new.target_id IS NULL))) EXECUTE FUNCTION public.lt_admit_row();
CREATE TRIGGER lt_note_first_read AFTER UPDATE OF watermark ON public.lt_runs FOR EACH ROW WHEN ((old.watermark IS DISTINCT FROM new.watermark)) EXECUTE FUNCTION public.lt_note_first_read();
CREATE TRIGGER lt_record_removal AFTER DELETE ON public.label_events REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_record_truncation BEFORE TRUNCATE ON public.label_events FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_stamp_insert BEFORE INSERT ON public.label_events FOR EACH ROW WHEN ((new.changed_xid IS DISTINCT FROM pg_current_xact_id())) EXECUTE FUNCTION public.lt_stamp();
CREATE TRIGGER lt_stamp_update BEFORE UPDATE ON public.label_events FOR EACH ROW EXECUTE FUNCTION public.lt_stamp();
ALTER TABLE ONLY public.lt_alert_messages
    ADD CONSTRAINT lt_alert_messages_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_observations
    ADD CONSTRAINT lt_observations_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_periods
    ADD CONSTRAINT lt_periods_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_repo_names
    ADD CONSTRAINT lt_repo_names_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_requests
    ADD CONSTRAINT lt_requests_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_roles
    ADD CONSTRAINT lt_roles_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_rosters
    ADD CONSTRAINT lt_rosters_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_runs
    ADD CONSTRAINT lt_runs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_syncs
    ADD CONSTRAINT lt_syncs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
