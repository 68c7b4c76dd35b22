-- A database as format 2 stores it. Never edit it.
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
CREATE TYPE public.river_job_state AS ENUM (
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
    natural_key boolean DEFAULT true NOT NULL
);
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
    seen_name text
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
    waiting boolean DEFAULT false NOT NULL,
    alert_due_at timestamp with time zone DEFAULT now(),
    CONSTRAINT lt_label_changes_kind_check CHECK ((kind = ANY (ARRAY['renamed'::text, 'deleted'::text]))),
    CONSTRAINT lt_label_changes_source_check CHECK ((source = ANY (ARRAY['webhook'::text, 'read'::text])))
);
CREATE TABLE public.lt_labels (
    repo_id integer NOT NULL,
    id bigint NOT NULL,
    name character varying(255) NOT NULL,
    color text NOT NULL,
    named_at timestamp with time zone NOT NULL,
    listed_by timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    existed_at timestamp with time zone,
    moved boolean DEFAULT false NOT NULL
);
CREATE VIEW public.lt_named_labels AS
 SELECT l.repo_id,
    l.id,
    l.name,
    l.color,
        CASE
            WHEN (NOT l.moved) THEN l.deleted_at
            ELSE NULL::timestamp with time zone
        END AS deleted_at,
    l.existed_at,
    ( SELECT (array_agg(c.old_name ORDER BY c.at, c.id) || (l.name)::text)
           FROM public.lt_label_changes c
          WHERE ((c.repo_id = l.repo_id) AND (c.label_id = l.id) AND (c.kind = 'renamed'::text))
         HAVING (count(*) > 0)) AS names,
    ( SELECT array_agg(c.at ORDER BY c.at, c.id) AS array_agg
           FROM public.lt_label_changes c
          WHERE ((c.repo_id = l.repo_id) AND (c.label_id = l.id) AND (c.kind = 'renamed'::text))) AS renamed_at
   FROM public.lt_labels l;
CREATE VIEW public.lt_replayed_labels AS
 SELECT label_events.repo_full_name,
    label_events.target_number,
    label_events.target_type,
    label_events.label_name,
    max(label_events."timestamp") AS newest
   FROM public.label_events
  WHERE ((label_events.target_id IS NULL) AND (label_events.target_number IS NOT NULL))
  GROUP BY label_events.repo_full_name, label_events.target_number, label_events.target_type, label_events.label_name;
CREATE TABLE public.lt_repos (
    id integer NOT NULL,
    platform text NOT NULL,
    host text NOT NULL,
    provider_id bigint,
    full_name character varying(255) NOT NULL,
    named_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    private boolean NOT NULL,
    installation bigint DEFAULT 0 NOT NULL,
    tracking text DEFAULT 'tracked'::text NOT NULL,
    released_at timestamp with time zone,
    catalogued_at timestamp with time zone,
    labels_version uuid DEFAULT gen_random_uuid() NOT NULL,
    relabel_from bigint,
    has_imports boolean DEFAULT false NOT NULL,
    folds_into integer,
    roles_first_listed_at timestamp with time zone,
    roles_listed_at timestamp with time zone,
    relabel_skipped bigint,
    relabel_held_since timestamp with time zone,
    relabel_retry_at timestamp with time zone,
    first_read_at timestamp with time zone,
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
    read_whole_at timestamp with time zone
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
    t.confidential,
    t.derived_closed_at AS closed_at,
    t.derived_merged_at AS merged_at,
    t.closed_during,
    i.label_id,
    (COALESCE(l.name, '(deleted label)'::character varying))::character varying(255) AS label_name,
    COALESCE(l.color, ''::text) AS color,
    l.names,
    l.renamed_at,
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
    i.seen_name,
    i.by_webhook,
    i.with_opening,
    i.end_row_id,
    (i.ended_by_id)::character varying(255) AS ended_by_github_id,
    (i.ended_by_login)::character varying(255) AS ended_by_login,
    i.end_state,
    false AS external
   FROM ((((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_intervals i ON (((i.target_id = t.id) AND (i.repo_id = r.id))))
     LEFT JOIN public.lt_named_labels l ON (((l.repo_id = r.id) AND (l.id = i.label_id))))
     CROSS JOIN LATERAL ( SELECT ((l.deleted_at IS NOT NULL) AND (i.end_row_id IS NULL) AND COALESCE((i.ended_at >= l.existed_at), true)) AS cut,
            GREATEST(i.started_at, LEAST(i.ended_at, l.deleted_at)) AS ended_at) d);
CREATE VIEW public.lt_replayed_steps AS
 SELECT label_events.repo_full_name,
    label_events.target_number,
    label_events.target_type,
    label_events.label_name,
    LEAST(GREATEST(label_events."timestamp", '0001-01-01 00:00:00+00 BC'::timestamp with time zone), '9999-12-31 23:59:59+00'::timestamp with time zone) AS at,
    true AS external,
    label_events.id AS seq,
    ((label_events.action)::text = 'labeled'::text) AS is_on,
    (label_events.action)::text AS reason,
    NULL::timestamp with time zone AS earliest,
    label_events.id AS row_id,
    label_events.actor_github_id,
    label_events.actor_login,
    label_events."timestamp" AS applied_at,
    label_events.state,
    (label_events.label_name)::text AS seen_name,
    false AS by_webhook
   FROM public.label_events
  WHERE ((label_events.target_id IS NULL) AND (label_events.target_number IS NOT NULL))
UNION ALL
 SELECT x.repo_full_name,
    x.target_number,
    x.target_type,
    x.label_name,
    step.at,
    false AS external,
    ((s.seq * 2) + ((NOT step.is_on))::integer) AS seq,
    step.is_on,
    s.end_reason AS reason,
    step.earliest,
    step.row_id,
    step.actor_github_id,
    step.actor_login,
    s.applied_at,
    step.state,
    s.seen_name,
    s.by_webhook
   FROM ((public.lt_replayed_labels x
     JOIN public.lt_stored_spans s USING (repo_full_name, target_number, target_type, label_name))
     CROSS JOIN LATERAL ( VALUES (true,s.started_at,s.earliest_start,s.row_id,s.actor_github_id,s.actor_login,s.state), (false,
                CASE
                    WHEN (s.credit_until IS NULL) THEN s.ended_at
                    ELSE NULL::timestamp with time zone
                END,s.earliest_end,s.end_row_id,s.ended_by_github_id,s.ended_by_login,s.end_state)) step(is_on, at, earliest, row_id, actor_github_id, actor_login, state))
  WHERE ((step.at IS NOT NULL) AND ((step.row_id IS NOT NULL) OR (s.applied_at >= x.newest)));
CREATE VIEW public.lt_replayed_spans AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    r.id AS repo_id,
    t.id AS target_id,
    COALESCE(r.platform, 'github'::text) AS platform,
    r.roles_first_listed_at,
    r.roles_listed_at,
    COALESCE(t.confidential, false) AS confidential,
    t.derived_closed_at AS closed_at,
    t.derived_merged_at AS merged_at,
    t.closed_during,
    l.id AS label_id,
    s.label_name,
    COALESCE(l.color, ''::text) AS color,
    l.names,
    l.renamed_at,
    s.seq,
    s.continues,
        CASE
            WHEN (NOT s.continues) THEN s.earliest
            ELSE NULL::timestamp with time zone
        END AS earliest_start,
    s.at AS started_at,
    s.credit_until,
    s.earliest_end,
    s.ended_at,
    s.end_reason,
    s.row_id,
    s.actor_github_id,
    s.actor_login,
    s.applied_at,
    s.state,
    s.seen_name,
    s.by_webhook,
    COALESCE(((s.applied_at <= (t.created_at + '00:00:05'::interval)) AND ((s.actor_github_id)::text = (t.author_id)::text)), false) AS with_opening,
    s.end_row_id,
    (s.ended_by_github_id)::character varying(255) AS ended_by_github_id,
    (s.ended_by_login)::character varying(255) AS ended_by_login,
    s.end_state,
    s.external
   FROM (((( SELECT s_1.repo_full_name,
            s_1.target_number,
            s_1.target_type,
            s_1.label_name,
            s_1.at,
            s_1.external,
            s_1.seq,
            s_1.is_on,
            s_1.reason,
            s_1.earliest,
            s_1.row_id,
            s_1.actor_github_id,
            s_1.actor_login,
            s_1.applied_at,
            s_1.state,
            s_1.seen_name,
            s_1.by_webhook,
            s_1.run,
            s_1.continues,
            s_1.credit_until,
            max(s_1.at) FILTER (WHERE (NOT s_1.is_on)) OVER run AS ended_at,
            max(s_1.earliest) FILTER (WHERE (NOT s_1.is_on)) OVER run AS earliest_end,
            max(s_1.reason) FILTER (WHERE (NOT s_1.is_on)) OVER run AS end_reason,
            max(s_1.row_id) FILTER (WHERE (NOT s_1.is_on)) OVER run AS end_row_id,
            max((s_1.actor_github_id)::text) FILTER (WHERE (NOT s_1.is_on)) OVER run AS ended_by_github_id,
            max((s_1.actor_login)::text) FILTER (WHERE (NOT s_1.is_on)) OVER run AS ended_by_login,
            max(s_1.state) FILTER (WHERE (NOT s_1.is_on)) OVER run AS end_state
           FROM ( SELECT lt_replayed_steps.repo_full_name,
                    lt_replayed_steps.target_number,
                    lt_replayed_steps.target_type,
                    lt_replayed_steps.label_name,
                    lt_replayed_steps.at,
                    lt_replayed_steps.external,
                    lt_replayed_steps.seq,
                    lt_replayed_steps.is_on,
                    lt_replayed_steps.reason,
                    lt_replayed_steps.earliest,
                    lt_replayed_steps.row_id,
                    lt_replayed_steps.actor_github_id,
                    lt_replayed_steps.actor_login,
                    lt_replayed_steps.applied_at,
                    lt_replayed_steps.state,
                    lt_replayed_steps.seen_name,
                    lt_replayed_steps.by_webhook,
                    (count(*) FILTER (WHERE (NOT lt_replayed_steps.is_on)) OVER label + (lt_replayed_steps.is_on)::integer) AS run,
                    lag(lt_replayed_steps.is_on, 1, false) OVER label AS continues,
                    lead(
                        CASE
                            WHEN lt_replayed_steps.is_on THEN lt_replayed_steps.at
                            ELSE NULL::timestamp with time zone
                        END) OVER label AS credit_until
                   FROM public.lt_replayed_steps
                  WINDOW label AS (PARTITION BY lt_replayed_steps.repo_full_name, lt_replayed_steps.target_number, lt_replayed_steps.target_type, lt_replayed_steps.label_name ORDER BY lt_replayed_steps.at, lt_replayed_steps.external DESC, lt_replayed_steps.seq, lt_replayed_steps.row_id)) s_1
          WINDOW run AS (PARTITION BY s_1.repo_full_name, s_1.target_number, s_1.target_type, s_1.label_name, s_1.run)) s
     LEFT JOIN public.lt_repos r ON (((r.full_name)::text = (s.repo_full_name)::text)))
     LEFT JOIN public.lt_targets t ON (((t.repo_id = r.id) AND (t.number = s.target_number) AND ((t.type)::text = (s.target_type)::text))))
     LEFT JOIN LATERAL ( SELECT l_1.repo_id,
            l_1.id,
            l_1.name,
            l_1.color,
            l_1.deleted_at,
            l_1.existed_at,
            l_1.names,
            l_1.renamed_at
           FROM public.lt_named_labels l_1
          WHERE ((l_1.repo_id = r.id) AND ((l_1.name)::text = (s.label_name)::text))
          ORDER BY l_1.deleted_at DESC, l_1.id DESC
         LIMIT 1) l ON (true))
  WHERE s.is_on;
CREATE VIEW public.lt_all_spans AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    s.repo_id,
    s.target_id,
    s.platform,
    s.roles_first_listed_at,
    s.roles_listed_at,
    s.confidential,
    s.closed_at,
    s.merged_at,
    s.closed_during,
    s.label_id,
    s.label_name,
    s.color,
    s.names,
    s.renamed_at,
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
    s.seen_name,
    s.by_webhook,
    s.with_opening,
    s.end_row_id,
    s.ended_by_github_id,
    s.ended_by_login,
    s.end_state,
    s.external
   FROM public.lt_stored_spans s
  WHERE (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE ((e.target_id IS NULL) AND ((e.repo_full_name)::text = (s.repo_full_name)::text) AND (e.target_number = s.target_number) AND ((e.target_type)::text = (s.target_type)::text) AND ((e.label_name)::text = (s.label_name)::text)))))
UNION ALL
 SELECT lt_replayed_spans.repo_full_name,
    lt_replayed_spans.target_type,
    lt_replayed_spans.target_number,
    lt_replayed_spans.repo_id,
    lt_replayed_spans.target_id,
    lt_replayed_spans.platform,
    lt_replayed_spans.roles_first_listed_at,
    lt_replayed_spans.roles_listed_at,
    lt_replayed_spans.confidential,
    lt_replayed_spans.closed_at,
    lt_replayed_spans.merged_at,
    lt_replayed_spans.closed_during,
    lt_replayed_spans.label_id,
    lt_replayed_spans.label_name,
    lt_replayed_spans.color,
    lt_replayed_spans.names,
    lt_replayed_spans.renamed_at,
    lt_replayed_spans.seq,
    lt_replayed_spans.continues,
    lt_replayed_spans.earliest_start,
    lt_replayed_spans.started_at,
    lt_replayed_spans.credit_until,
    lt_replayed_spans.earliest_end,
    lt_replayed_spans.ended_at,
    lt_replayed_spans.end_reason,
    lt_replayed_spans.row_id,
    lt_replayed_spans.actor_github_id,
    lt_replayed_spans.actor_login,
    lt_replayed_spans.applied_at,
    lt_replayed_spans.state,
    lt_replayed_spans.seen_name,
    lt_replayed_spans.by_webhook,
    lt_replayed_spans.with_opening,
    lt_replayed_spans.end_row_id,
    lt_replayed_spans.ended_by_github_id,
    lt_replayed_spans.ended_by_login,
    lt_replayed_spans.end_state,
    lt_replayed_spans.external
   FROM public.lt_replayed_spans;
CREATE VIEW public.label_intervals AS
 SELECT lt_all_spans.repo_full_name,
    lt_all_spans.target_type,
    lt_all_spans.target_number,
    (lt_all_spans.label_name)::character varying AS label_name,
    lt_all_spans.started_at,
    (lt_all_spans.actor_github_id)::character varying AS started_by_github_id,
    (lt_all_spans.actor_login)::character varying AS started_by_login,
    lt_all_spans.ended_at,
    (lt_all_spans.ended_by_github_id)::character varying AS ended_by_github_id,
    (lt_all_spans.ended_by_login)::character varying AS ended_by_login,
    lt_all_spans.end_reason,
    ((lt_all_spans.ended_at IS NULL) AND (upper_inf(lt_all_spans.closed_during) IS NOT TRUE)) AS running,
    public.lt_open_seconds(lt_all_spans.closed_during, lt_all_spans.started_at, COALESCE(lt_all_spans.ended_at, now())) AS seconds,
        CASE
            WHEN (lt_all_spans.closed_during IS NULL) THEN lt_all_spans.ended_at
            WHEN ((lt_all_spans.ended_at IS NOT NULL) OR upper_inf(lt_all_spans.closed_during)) THEN COALESCE(upper(public.lt_open_periods(lt_all_spans.closed_during, lt_all_spans.started_at, lt_all_spans.ended_at)), lt_all_spans.started_at)
            ELSE NULL::timestamp with time zone
        END AS stopped_at,
    lt_all_spans.closed_at AS target_closed_at,
        CASE
            WHEN (lt_all_spans.end_state = 'provisional'::text) THEN lt_all_spans.end_state
            ELSE lt_all_spans.state
        END AS state,
    ((lt_all_spans.earliest_start IS NOT NULL) OR (lt_all_spans.earliest_end IS NOT NULL)) AS estimated,
        CASE
            WHEN (lt_all_spans.state <> 'unconfirmed'::text) THEN lt_all_spans.row_id
            ELSE NULL::bigint
        END AS start_row_id,
    lt_all_spans.end_row_id,
    lt_all_spans.label_id,
    lt_all_spans.color,
    lt_all_spans.platform,
    lt_all_spans.confidential,
    lt_all_spans.earliest_start,
    lt_all_spans.earliest_end,
    lt_all_spans.with_opening,
    lt_all_spans.closed_during AS target_closed_during,
    lt_all_spans.repo_id,
    lt_all_spans.target_id
   FROM public.lt_all_spans
  WHERE (NOT lt_all_spans.continues);
CREATE FUNCTION public.lt_day_changes(first_day date, last_day date) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, target_id bigint, confidential boolean, label_name character varying, color text, day date, change integer, estimated boolean)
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
           WHERE (((i_1.ended_at < ((lt_day_changes.first_day)::timestamp without time zone AT TIME ZONE 'UTC'::text)) IS NOT TRUE) AND ((i_1.target_closed_at < (((lt_day_changes.first_day)::timestamp without time zone AT TIME ZONE 'UTC'::text) - '1 day'::interval)) IS NOT TRUE))) i
      CROSS JOIN LATERAL ( SELECT unnest(i.periods) AS period) p)
      CROSS JOIN LATERAL ( VALUES (GREATEST(((lower(p.period) AT TIME ZONE 'UTC'::text))::date, lt_day_changes.first_day),1), (GREATEST(((COALESCE(upper(p.period), 'infinity'::timestamp with time zone) AT TIME ZONE 'UTC'::text))::date, lt_day_changes.first_day),'-1'::integer)) d(day, change))
   WHERE (d.day <= lt_day_changes.last_day);
END;
CREATE FUNCTION public.label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false) RETURNS TABLE(day date, label_name character varying, color text, open_targets bigint, estimated bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (c.day + later.later),
     c.label_name,
     c.color,
     (c.total)::bigint AS total,
     (c.estimated)::bigint AS estimated
    FROM (( SELECT d.day,
             d.label_name,
             max(max(d.color)) OVER (PARTITION BY d.label_name) AS color,
             sum(sum(d.change)) OVER w AS total,
             sum(sum((d.change * (d.estimated)::integer))) OVER w AS estimated,
             lead(d.day, 1, (label_days.last_day + 1)) OVER w AS next_day
            FROM public.lt_day_changes(label_days.first_day, label_days.last_day) d(repo_full_name, target_type, target_number, target_id, confidential, label_name, color, day, change, estimated)
           WHERE (((d.repo_full_name)::text = label_days.repo) AND (NOT (d.confidential AND label_days.public_only)))
           GROUP BY d.label_name, d.day
           WINDOW w AS (PARTITION BY d.label_name ORDER BY d.day)) c
      CROSS JOIN LATERAL generate_series(0, ((c.next_day - c.day) - 1)) later(later))
   WHERE (c.total > (0)::numeric);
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
    t.id AS target_id
   FROM (public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
UNION ALL
 SELECT e.repo_full_name,
    e.target_type,
    e.target_number,
    NULL::text AS title,
    NULL::character varying(255) AS author_github_id,
    NULL::character varying(255) AS author_login,
    NULL::text AS status,
    false AS draft,
    NULL::timestamp with time zone AS created_at,
    NULL::timestamp with time zone AS closed_at,
    NULL::timestamp with time zone AS merged_at,
    NULL::text AS gone,
    NULL::text AS moved_to,
    false AS confidential,
    NULL::timestamp with time zone AS gone_at,
    NULL::timestamp with time zone AS moved_in_at,
    COALESCE(r.platform, 'github'::text) AS platform,
    r.id AS repo_id,
    NULL::bigint AS target_id
   FROM (( SELECT DISTINCT label_events.repo_full_name,
            label_events.target_number,
            label_events.target_type
           FROM public.label_events
          WHERE ((label_events.target_id IS NULL) AND (label_events.target_number IS NOT NULL))) e
     LEFT JOIN public.lt_repos r ON (((r.full_name)::text = (e.repo_full_name)::text)))
  WHERE (NOT (EXISTS ( SELECT
           FROM public.lt_targets t
          WHERE ((t.repo_id = r.id) AND (t.number = e.target_number) AND ((t.type)::text = (e.target_type)::text)))));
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
   WHERE (t.started_at IS NOT NULL);
END;
CREATE FUNCTION public.lt_is_one_of(id text, login text, names text[]) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((cardinality(names) > 0) AND ((lower((names)::text))::text[] && ARRAY[('id:'::text || id), lower(login), replace(lower(login), '[bot]'::text, ''::text), CASE WHEN (id IS NULL) THEN (lower(login) || '[bot]'::text) ELSE NULL::text END]));
CREATE FUNCTION public.lt_may_read(history regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$
BEGIN
    IF NOT pg_catalog.has_table_privilege(history, 'SELECT') THEN
        RAISE insufficient_privilege USING MESSAGE = pg_catalog.format('permission denied: this needs SELECT on %s', history);
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION public.lt_role(role text, actor_known boolean, first_listed_at timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (actor_known AND (first_listed_at IS NOT NULL)) THEN COALESCE(role, 'none'::text) ELSE NULL::text END;
CREATE FUNCTION public.lt_role_basis(changing boolean, actor_known boolean, first_listed_at timestamp with time zone, last_listed_at timestamp with time zone, at timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((NOT actor_known) OR (first_listed_at IS NULL)) THEN NULL::text WHEN (at < first_listed_at) THEN 'assumed'::text WHEN (at >= last_listed_at) THEN 'pending'::text WHEN changing THEN 'changing'::text ELSE 'observed'::text END;
CREATE TABLE public.lt_roles (
    repo_id integer NOT NULL,
    actor_id text NOT NULL,
    valid_from timestamp with time zone NOT NULL,
    valid_until timestamp with time zone NOT NULL,
    changing boolean NOT NULL,
    role text NOT NULL,
    actor_login text NOT NULL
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
            WHEN (e.sighting_id IS NULL) THEN ( SELECT c.old_name
               FROM public.lt_label_changes c
              WHERE ((c.repo_id = e.repo_id) AND (c.label_id = e.label_id) AND (c.kind = 'renamed'::text) AND (c.at > e."timestamp") AND (c.new_name = e.seen_name))
              ORDER BY c.at, c.id
             LIMIT 1)
            ELSE NULL::text
        END, e.seen_name, (e.label_name)::text) AS label_name_then,
    ((l.deleted_at IS NOT NULL) OR COALESCE((e.label_id = 0), false)) AS label_deleted,
    t.gone AS target_gone,
    COALESCE(t.confidential, false) AS confidential,
    e.seq,
    e.repo_id,
    e.target_id,
    COALESCE(l.color, ''::text) AS color,
    public.lt_role(p.role, a.known, r.roles_first_listed_at) AS actor_role,
    public.lt_role_basis(p.changing, a.known, r.roles_first_listed_at, r.roles_listed_at, e."timestamp") AS actor_role_basis
   FROM (((((public.label_events e
     LEFT JOIN public.lt_named_labels l ON (((l.repo_id = e.repo_id) AND (l.id = e.label_id))))
     LEFT JOIN public.lt_targets t ON ((t.id = e.target_id)))
     LEFT JOIN public.lt_repos r ON ((r.id = COALESCE(e.repo_id, ( SELECT lt_repos.id
           FROM public.lt_repos
          WHERE ((lt_repos.full_name)::text = (e.repo_full_name)::text)
         LIMIT 1)))))
     CROSS JOIN LATERAL ( SELECT (COALESCE(e.actor_github_id, e.actor_login) IS NOT NULL) AS known) a)
     LEFT JOIN public.lt_roles p ON (((p.repo_id = r.id) AND (e."timestamp" >= p.valid_from) AND (e."timestamp" < p.valid_until) AND (p.actor_id = (COALESCE(e.actor_github_id, (
        CASE
            WHEN (e.actor_login IS NOT NULL) THEN ( SELECT lt_roles.actor_id
               FROM public.lt_roles
              WHERE ((lt_roles.repo_id = r.id) AND (lower(lt_roles.actor_login) = lower((e.actor_login)::text)))
              ORDER BY lt_roles.valid_until DESC
             LIMIT 1)
            ELSE NULL::text
        END)::character varying))::text))));
CREATE VIEW public.lt_replayed_signs AS
 SELECT e.repo_full_name,
    e.target_type,
    e.target_number,
    s.sign,
    e.label_name,
    e.actor_github_id,
    e.actor_login,
    e."timestamp",
        CASE
            WHEN (s.sign = 'put_back'::text) THEN array_remove(ARRAY[(e.earlier_add[3])::bigint, e.before_id, e.id], NULL::bigint)
            ELSE ARRAY[e.id]
        END AS row_ids,
    e.id AS row_id,
    COALESCE(t.confidential, false) AS confidential,
    r.id AS repo_id,
    t.id AS target_id,
    r.roles_first_listed_at,
    r.roles_listed_at,
    COALESCE((((e.action)::text = 'labeled'::text) AND (e."timestamp" <= (t.created_at + '00:00:05'::interval)) AND ((e.actor_github_id)::text = (t.author_id)::text)), false) AS with_opening
   FROM (((( SELECT x.repo_full_name,
            x.target_number,
            x.target_type,
            x.label_name,
            e_1.id,
            e_1.action,
            e_1.actor_github_id,
            e_1.actor_login,
            e_1."timestamp",
            (e_1.target_id IS NULL) AS external,
            lag(e_1.action) OVER w AS before_action,
            lag(e_1.id) OVER w AS before_id,
            lag(e_1.actor_github_id) OVER w AS before_actor,
            max(ARRAY[lpad((e_1.n)::text, 10, '0'::text), (e_1.actor_github_id)::text, (e_1.id)::text]) FILTER (WHERE ((e_1.action)::text = 'labeled'::text)) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier_add
           FROM (public.lt_replayed_labels x
             CROSS JOIN LATERAL ( SELECT e_2.id,
                    e_2.repo_full_name,
                    e_2.target_number,
                    e_2.target_type,
                    e_2.label_name,
                    e_2.action,
                    e_2.actor_github_id,
                    e_2.actor_login,
                    e_2."timestamp",
                    e_2.github_node_id,
                    e_2.state,
                    e_2.platform,
                    e_2.repo_id,
                    e_2.target_id,
                    e_2.label_id,
                    e_2.event_id,
                    e_2.sighting_id,
                    e_2.seq,
                    e_2.changed_xid,
                    e_2.change,
                    e_2.seen_name,
                    e_2.natural_key,
                    row_number() OVER (ORDER BY e_2."timestamp", e_2.seq, e_2.id) AS n
                   FROM public.label_events e_2
                  WHERE ((((e_2.repo_full_name)::text = (x.repo_full_name)::text) AND (e_2.target_number = x.target_number) AND ((e_2.target_type)::text = (x.target_type)::text) AND ((e_2.label_name)::text = (x.label_name)::text)) AND (e_2.state <> 'unconfirmed'::text))) e_1)
          WINDOW w AS (PARTITION BY x.repo_full_name, x.target_number, x.target_type, x.label_name ORDER BY e_1.n)) e
     LEFT JOIN public.lt_repos r ON (((r.full_name)::text = (e.repo_full_name)::text)))
     LEFT JOIN public.lt_targets t ON (((t.repo_id = r.id) AND (t.number = e.target_number) AND ((t.type)::text = (e.target_type)::text))))
     CROSS JOIN LATERAL ( VALUES ('own_target'::text,(e.external AND ((e.action)::text = 'labeled'::text) AND COALESCE(((e.actor_github_id)::text = (t.author_id)::text), (lower((e.actor_login)::text) = lower(t.author_login))))), ('after_merge'::text,(e.external AND (e."timestamp" > t.derived_merged_at))), ('after_close'::text,(e.external AND (t.closed_during @> tstzrange((e."timestamp" - '00:00:00.000001'::interval), e."timestamp", '[]'::text)) AND ((t.derived_merged_at IS NULL) OR (e."timestamp" < t.derived_merged_at)))), ('put_back'::text,(((e.action)::text = 'labeled'::text) AND ((e.before_action)::text = 'unlabeled'::text) AND (((e.actor_github_id)::text <> (e.before_actor)::text) OR ((e.actor_github_id)::text <> e.earlier_add[2]))))) s(sign, holds))
  WHERE s.holds;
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
    s.with_opening,
    NULL::bigint AS label_change_id
   FROM (((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_signs s ON (((s.target_id = t.id) AND (s.repo_id = r.id))))
     LEFT JOIN public.lt_labels l ON (((l.repo_id = r.id) AND (l.id = s.label_id))))
  WHERE (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE ((s.sign = 'put_back'::text) AND (e.target_id IS NULL) AND ((e.repo_full_name)::text = (r.full_name)::text) AND (e.target_number = t.number) AND ((e.target_type)::text = (t.type)::text) AND ((e.label_name)::text = (l.name)::text)))))
UNION ALL
 SELECT lt_replayed_signs.repo_full_name,
    lt_replayed_signs.target_type,
    lt_replayed_signs.target_number,
    lt_replayed_signs.sign,
    lt_replayed_signs.label_name,
    lt_replayed_signs.actor_github_id,
    lt_replayed_signs.actor_login,
    lt_replayed_signs."timestamp",
    lt_replayed_signs.row_ids,
    lt_replayed_signs.row_id,
    lt_replayed_signs.confidential,
    lt_replayed_signs.repo_id,
    lt_replayed_signs.target_id,
    lt_replayed_signs.roles_first_listed_at,
    lt_replayed_signs.roles_listed_at,
    lt_replayed_signs.with_opening,
    NULL::bigint AS label_change_id
   FROM public.lt_replayed_signs
UNION ALL
 SELECT lt_all_spans.repo_full_name,
    lt_all_spans.target_type,
    lt_all_spans.target_number,
    'not_maintainer'::text AS sign,
    lt_all_spans.label_name,
    lt_all_spans.actor_github_id,
    lt_all_spans.actor_login,
    lt_all_spans.started_at AS "timestamp",
    ARRAY[lt_all_spans.row_id] AS row_ids,
    lt_all_spans.row_id,
    lt_all_spans.confidential,
    lt_all_spans.repo_id,
    lt_all_spans.target_id,
    lt_all_spans.roles_first_listed_at,
    lt_all_spans.roles_listed_at,
    lt_all_spans.with_opening,
    NULL::bigint AS label_change_id
   FROM public.lt_all_spans
  WHERE ((lt_all_spans.row_id IS NOT NULL) AND (COALESCE(lt_all_spans.actor_github_id, lt_all_spans.actor_login) IS NOT NULL))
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
    false AS with_opening,
    c.id AS label_change_id
   FROM (public.lt_label_changes c
     JOIN public.lt_stored_spans s ON (((s.repo_id = c.repo_id) AND (s.label_id = c.label_id))))
  WHERE ((c.kind = 'renamed'::text) AND (lower(c.old_name) <> lower(c.new_name)) AND (s.row_id IS NOT NULL) AND (s.state <> 'unconfirmed'::text) AND (s.started_at < c.at) AND ((COALESCE(s.credit_until, s.ended_at) < c.at) IS NOT TRUE) AND (NOT (s.by_webhook AND (s.seen_name = c.new_name))) AND (NOT (EXISTS ( SELECT
           FROM public.label_events e
          WHERE ((e.target_id IS NULL) AND ((e.repo_full_name)::text = (s.repo_full_name)::text) AND (e.target_number = s.target_number) AND ((e.target_type)::text = (s.target_type)::text) AND ((e.label_name)::text = (s.label_name)::text) AND (e."timestamp" > s.started_at) AND (e."timestamp" < c.at))))));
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
    s.with_opening,
    s.label_change_id,
    public.lt_role(p.role, a.known, s.roles_first_listed_at) AS actor_role,
    public.lt_role_basis(p.changing, a.known, s.roles_first_listed_at, s.roles_listed_at, s."timestamp") AS actor_role_basis
   FROM ((public.lt_sign_candidates s
     CROSS JOIN LATERAL ( SELECT (COALESCE(s.actor_github_id, s.actor_login) IS NOT NULL) AS known) a)
     LEFT JOIN public.lt_roles p ON (((p.repo_id = s.repo_id) AND (s."timestamp" >= p.valid_from) AND (s."timestamp" < p.valid_until) AND (p.actor_id = (COALESCE(s.actor_github_id, (
        CASE
            WHEN (s.actor_login IS NOT NULL) THEN ( SELECT lt_roles.actor_id
               FROM public.lt_roles
              WHERE ((lt_roles.repo_id = s.repo_id) AND (lower(lt_roles.actor_login) = lower((s.actor_login)::text)))
              ORDER BY lt_roles.valid_until DESC
             LIMIT 1)
            ELSE NULL::text
        END)::character varying))::text))))
  WHERE (public.lt_may_read('public.label_history'::regclass) AND
        CASE
            WHEN (s.sign <> 'not_maintainer'::text) THEN true
            WHEN (s.roles_first_listed_at IS NOT NULL) THEN ((p.role IS NULL) OR (p.role = 'read'::text))
            ELSE ((EXISTS ( SELECT
               FROM public.maintainers m
              WHERE ((m.repo_full_name)::text = lower((s.repo_full_name)::text)))) AND (NOT (EXISTS ( SELECT
               FROM public.maintainers m
              WHERE (((m.repo_full_name)::text = lower((s.repo_full_name)::text)) AND ((m.github_id)::text = (s.actor_github_id)::text))))) AND (NOT (EXISTS ( SELECT
               FROM public.maintainers m
              WHERE ((s.actor_github_id IS NULL) AND ((m.repo_full_name)::text = lower((s.repo_full_name)::text)) AND (lower((m.login)::text) = lower((s.actor_login)::text)))))))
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
CREATE FUNCTION public.lt_is_clocked(closed_during tstzmultirange, started_at timestamp with time zone, stop timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((((closed_during @> started_at) AND (closed_during @> tstzrange((started_at - '00:00:00.000001'::interval), started_at))) IS NOT TRUE) OR (public.lt_open_seconds(closed_during, started_at, stop) > (0)::double precision));
CREATE FUNCTION public.lt_clocks(moment timestamp with time zone) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, target_id bigint, confidential boolean, label_name character varying, color text, started_at timestamp with time zone, running boolean, seconds double precision)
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
             WHEN ((i.earliest_start IS NULL) AND ((i.earliest_end < lt_clocks.moment) IS NOT TRUE)) THEN public.lt_open_seconds(i.target_closed_during, i.started_at, LEAST(i.ended_at, lt_clocks.moment))
             ELSE NULL::double precision
         END AS "case"
    FROM public.label_intervals i
   WHERE ((i.started_at <= lt_clocks.moment) AND public.lt_is_clocked(i.target_closed_during, i.started_at, LEAST(i.ended_at, lt_clocks.moment)));
END;
CREATE FUNCTION public.label_times_at(repo text, moment timestamp with time zone, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, public_only boolean DEFAULT false) RETURNS TABLE(label_name character varying, color text, intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision, finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT i.label_name,
     max(i.color) AS max,
     count(*) AS count,
     count(*) FILTER (WHERE i.running) AS count,
     (count(*) - count(i.seconds)),
     percentile_cont((0.5)::double precision) WITHIN GROUP (ORDER BY i.seconds) AS percentile_cont,
     percentile_cont((0.9)::double precision) WITHIN GROUP (ORDER BY i.seconds) AS percentile_cont,
     count(*) FILTER (WHERE (NOT i.running)) AS count,
     percentile_cont((0.5)::double precision) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE (NOT i.running)) AS percentile_cont,
     percentile_cont((0.9)::double precision) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE (NOT i.running)) AS percentile_cont
    FROM ( SELECT c.label_name,
             c.color,
             c.running,
             c.seconds
            FROM public.lt_clocks(label_times_at.moment) c(repo_full_name, target_type, target_number, target_id, confidential, label_name, color, started_at, running, seconds)
           WHERE (((c.repo_full_name)::text = label_times_at.repo) AND (NOT (c.confidential AND label_times_at.public_only)) AND ((c.started_at >= label_times_at.since) AND (c.started_at <= label_times_at.until)))
          OFFSET 0) i
   GROUP BY i.label_name;
END;
CREATE FUNCTION public.lt_refuse_outdated() RETURNS double precision
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'the database has been upgraded past this release of labeltrail: replace it' USING ERRCODE = 'cannot_connect_now';
END $$;
CREATE FUNCTION public.label_times(repo text, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, public_only boolean DEFAULT false) RETURNS TABLE(label_name character varying, color text, intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT t.label_name,
     t.color,
     t.intervals,
     t.running,
     t.estimated,
     COALESCE(t.median_seconds,
         CASE
             WHEN ((current_setting('application_name'::text) = 'labeltrail'::text) AND (current_setting('labeltrail.format'::text, true) IS NULL)) THEN public.lt_refuse_outdated()
             ELSE NULL::double precision
         END) AS "coalesce",
     t.p90_seconds
    FROM public.label_times_at(label_times.repo, now(), label_times.since, label_times.until, label_times.public_only) t(label_name, color, intervals, running, estimated, median_seconds, p90_seconds, finished, finished_median_seconds, finished_p90_seconds);
END;
CREATE FUNCTION public.lt_is_guess(started_at timestamp with time zone, earliest_end timestamp with time zone, moment timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((moment < started_at) OR ((moment > earliest_end) IS TRUE));
CREATE FUNCTION public.lt_name_at(names text[], renamed_at timestamp with time zone[], webhook_name text, moment timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (names)[GREATEST((width_bucket(moment, renamed_at) + 1), array_position(names, webhook_name))];
CREATE VIEW public.lt_spans AS
 SELECT s.repo_full_name,
    s.target_type,
    s.target_number,
    s.repo_id,
    s.target_id,
    s.platform,
    s.roles_first_listed_at,
    s.roles_listed_at,
    s.confidential,
    s.closed_at,
    s.merged_at,
    s.closed_during,
    s.label_id,
    s.label_name,
    s.color,
    s.names,
    s.renamed_at,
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
    s.seen_name,
    s.by_webhook,
    s.with_opening,
    s.end_row_id,
    s.ended_by_github_id,
    s.ended_by_login,
    s.end_state,
    s.external,
    m.association AS actor_association,
    public.lt_role(p.role, a.known, s.roles_first_listed_at) AS actor_role,
    public.lt_role_basis(p.changing, a.known, s.roles_first_listed_at, s.roles_listed_at, s.applied_at) AS actor_role_basis,
    COALESCE(s.earliest_start, s.started_at) AS listed_from,
    COALESCE(s.credit_until, s.ended_at) AS listed_until,
        CASE
            WHEN s.by_webhook THEN s.seen_name
            ELSE NULL::text
        END AS webhook_name,
    COALESCE(
        CASE
            WHEN ((NOT s.by_webhook) AND (NOT s.external) AND (s.seen_name = ANY (s.names[(width_bucket(s.applied_at, s.renamed_at) + 2):]))) THEN public.lt_name_at(s.names, s.renamed_at, NULL::text, s.applied_at)
            ELSE NULL::text
        END, s.seen_name, (s.label_name)::text) AS label_name_then
   FROM (((public.lt_all_spans s
     LEFT JOIN public.maintainers m ON ((((m.repo_full_name)::text = lower((s.repo_full_name)::text)) AND ((m.github_id)::text = (s.actor_github_id)::text))))
     CROSS JOIN LATERAL ( SELECT (COALESCE(s.actor_github_id, s.actor_login) IS NOT NULL) AS known) a)
     LEFT JOIN public.lt_roles p ON (((p.repo_id = s.repo_id) AND (s.applied_at >= p.valid_from) AND (s.applied_at < p.valid_until) AND (p.actor_id = (COALESCE(s.actor_github_id, (
        CASE
            WHEN (s.actor_login IS NOT NULL) THEN ( SELECT lt_roles.actor_id
               FROM public.lt_roles
              WHERE ((lt_roles.repo_id = s.repo_id) AND (lower(lt_roles.actor_login) = lower((s.actor_login)::text)))
              ORDER BY lt_roles.valid_until DESC
             LIMIT 1)
            ELSE NULL::text
        END)::character varying))::text))));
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
    COALESCE(public.lt_name_at(s.names, s.renamed_at, s.webhook_name, s.merged_at), (s.label_name)::text) AS label_name_as_of,
    public.lt_is_guess(s.started_at, s.earliest_end, s.merged_at) AS estimated,
    s.with_opening,
    s.repo_id,
    s.target_id
   FROM public.lt_spans s
  WHERE ((s.merged_at >= s.listed_from) AND ((s.merged_at < s.listed_until) IS NOT FALSE));
CREATE VIEW public.lt_readable_spans AS
 SELECT lt_spans.repo_full_name,
    lt_spans.target_type,
    lt_spans.target_number,
    lt_spans.repo_id,
    lt_spans.target_id,
    lt_spans.platform,
    lt_spans.roles_first_listed_at,
    lt_spans.roles_listed_at,
    lt_spans.confidential,
    lt_spans.closed_at,
    lt_spans.merged_at,
    lt_spans.closed_during,
    lt_spans.label_id,
    lt_spans.label_name,
    lt_spans.color,
    lt_spans.names,
    lt_spans.renamed_at,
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
    lt_spans.seen_name,
    lt_spans.by_webhook,
    lt_spans.with_opening,
    lt_spans.end_row_id,
    lt_spans.ended_by_github_id,
    lt_spans.ended_by_login,
    lt_spans.end_state,
    lt_spans.external,
    lt_spans.actor_association,
    lt_spans.actor_role,
    lt_spans.actor_role_basis,
    lt_spans.listed_from,
    lt_spans.listed_until,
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
     COALESCE(public.lt_name_at(s.names, s.renamed_at, s.webhook_name, labels_at.moment), (s.label_name)::text) AS label_name_as_of,
     public.lt_is_guess(s.started_at, s.earliest_end, labels_at.moment) AS estimated,
     s.with_opening,
     s.repo_id,
     s.target_id
    FROM public.lt_readable_spans s
   WHERE ((labels_at.moment >= s.listed_from) AND ((labels_at.moment < s.listed_until) IS NOT FALSE));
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
CREATE FUNCTION public.lt_refuse_outdated_write() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO '$user', 'public'
    AS $$
BEGIN
    PERFORM lt_refuse_outdated();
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
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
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
CREATE VIEW public.present_labels AS
 SELECT lt_spans.repo_full_name,
    lt_spans.target_type,
    lt_spans.target_number,
    lt_spans.label_name,
    lt_spans.actor_github_id,
    lt_spans.actor_association,
    lt_spans.state,
    lt_spans.actor_login,
    lt_spans.applied_at,
        CASE
            WHEN (NOT lt_spans.external) THEN lt_spans.label_id
            ELSE NULL::bigint
        END AS label_id,
        CASE
            WHEN lt_spans.external THEN ''::text
            ELSE lt_spans.color
        END AS color,
    lt_spans.platform,
    lt_spans.confidential,
    lt_spans.actor_role,
    lt_spans.actor_role_basis,
    lt_spans.with_opening,
    lt_spans.repo_id,
    lt_spans.target_id
   FROM public.lt_spans
  WHERE (lt_spans.listed_until IS NULL)
UNION ALL
 SELECT e.repo_full_name,
    e.target_type,
    e.target_number,
    e.label_name,
    e.actor_github_id,
    ( SELECT m.association
           FROM public.maintainers m
          WHERE (((m.repo_full_name)::text = lower((e.repo_full_name)::text)) AND ((m.github_id)::text = (e.actor_github_id)::text))) AS actor_association,
    e.state,
    e.actor_login,
    e."timestamp" AS applied_at,
    NULL::bigint AS label_id,
    ''::text AS color,
    e.platform,
    false AS confidential,
    NULL::text AS actor_role,
    NULL::text AS actor_role_basis,
    false AS with_opening,
    NULL::integer AS repo_id,
    NULL::bigint AS target_id
   FROM public.label_events e
  WHERE ((e.target_id IS NULL) AND (e.target_number IS NULL) AND ((e.action)::text = 'labeled'::text));
COMMENT ON VIEW public.present_labels IS 'labeltrail views v2 4e5764d231f0d013';
CREATE VIEW public.issue_labels_by_actor AS
 SELECT present_labels.repo_full_name,
    present_labels.target_number AS issue_number,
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
  WHERE ((present_labels.target_type)::text = 'issue'::text);
CREATE VIEW public.label_actor_roles AS
 SELECT r.full_name AS repo_full_name,
    (p.actor_id)::character varying(255) AS actor_github_id,
    (p.actor_login)::character varying(255) AS actor_login,
    p.role,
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
    extra jsonb
);
CREATE VIEW public.label_events_archive AS
 SELECT i.id,
    i.repo_full_name,
    ((i.target_id & (2147483647)::bigint))::integer AS target_number,
        CASE
            WHEN ((i.target_id & '2147483648'::bigint) = 0) THEN 'issue'::text
            ELSE 'pr'::text
        END AS target_type,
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
CREATE TABLE public.lt_state_changes (
    target_id bigint NOT NULL,
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor_id bigint,
    actor_login text,
    action text NOT NULL,
    state text NOT NULL
);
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
    t.id AS target_id
   FROM ((public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
     JOIN public.lt_state_changes s ON ((s.target_id = t.id)));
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
CREATE VIEW public.labels_at_close AS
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
    s.closed_at AS as_of,
    s.actor_role,
    s.actor_role_basis,
    COALESCE(public.lt_name_at(s.names, s.renamed_at, s.webhook_name, s.closed_at), (s.label_name)::text) AS label_name_as_of,
    public.lt_is_guess(s.started_at, s.earliest_end, s.closed_at) AS estimated,
    s.with_opening,
    s.repo_id,
    s.target_id
   FROM public.lt_spans s
  WHERE ((s.closed_at >= s.listed_from) AND ((s.closed_at < s.listed_until) IS NOT FALSE));
CREATE TABLE public.lt_accounts (
    host text NOT NULL,
    installation bigint NOT NULL,
    fingerprint text NOT NULL,
    points_left integer DEFAULT 0 NOT NULL,
    points_limit integer DEFAULT 0 NOT NULL,
    reset_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    turn_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    used_at timestamp with time zone,
    scanned_at timestamp with time zone,
    scan_began_at timestamp with time zone,
    scan_cursor text DEFAULT ''::text NOT NULL
);
COMMENT ON COLUMN public.lt_accounts.turn_until IS 'Used only by format 1 replicas, during an upgrade';
CREATE TABLE public.lt_alert_messages (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    repo_id integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    body text NOT NULL,
    last_error text
);
CREATE TABLE public.lt_alerting (
    single boolean DEFAULT true NOT NULL,
    on_until timestamp with time zone NOT NULL,
    CONSTRAINT lt_alerting_single_check CHECK (single)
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
CREATE TABLE public.lt_label_states (
    target_id bigint NOT NULL,
    label_id bigint NOT NULL,
    since timestamp with time zone,
    noticed_at timestamp with time zone NOT NULL,
    actor_id bigint,
    actor_login text,
    state text NOT NULL,
    present boolean NOT NULL
)
WITH (fillfactor='90');
CREATE TABLE public.lt_origin (
    adopted boolean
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
    next_list_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.lt_redeliveries (
    delivery_id text NOT NULL,
    attempt_id bigint NOT NULL,
    first_at timestamp with time zone NOT NULL,
    succeeded boolean NOT NULL,
    asked integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);
CREATE TABLE public.lt_repo_names (
    name text NOT NULL,
    repo_id integer NOT NULL
);
ALTER TABLE public.lt_repos ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lt_repos_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
    initial boolean DEFAULT false NOT NULL
);
CREATE TABLE public.lt_state_reports (
    target_id bigint NOT NULL,
    id bigint NOT NULL,
    ord bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    received_at timestamp with time zone,
    actor_id bigint,
    actor_login text,
    action text NOT NULL
);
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
    archived boolean DEFAULT false NOT NULL
);
CREATE TABLE public.lt_webhook_outcomes (
    platform text NOT NULL,
    outcome text NOT NULL,
    deliveries bigint NOT NULL,
    last_at timestamp with time zone NOT NULL
);
CREATE VIEW public.pr_labels_by_actor AS
 SELECT present_labels.repo_full_name,
    present_labels.target_number AS pr_number,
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
  WHERE ((present_labels.target_type)::text = 'pr'::text);
CREATE TABLE public.processed_events (
    event_id text NOT NULL COLLATE pg_catalog."C",
    platform text NOT NULL COLLATE pg_catalog."C",
    status text DEFAULT 'done'::text NOT NULL,
    expires_at timestamp with time zone,
    holder uuid,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT processed_events_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'done'::text])))
);
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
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
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
ALTER TABLE ONLY labeltrail_jobs.river_job ALTER COLUMN id SET DEFAULT nextval('labeltrail_jobs.river_job_id_seq'::regclass);
ALTER TABLE ONLY labeltrail_jobs.river_notification ALTER COLUMN id SET DEFAULT nextval('labeltrail_jobs.river_notification_id_seq'::regclass);
ALTER TABLE ONLY public.label_events ALTER COLUMN id SET DEFAULT nextval('public.label_events_id_seq'::regclass);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO labeltrail_jobs.river_migration VALUES
	('main', 1, '2026-12-25 21:10:47.12908+00'),
	('main', 2, '2026-12-25 21:10:47.137559+00'),
	('main', 3, '2026-12-25 21:10:47.147673+00'),
	('main', 4, '2026-12-25 21:10:47.148946+00'),
	('main', 5, '2026-12-25 21:10:47.152877+00'),
	('main', 6, '2026-12-25 21:10:47.163709+00'),
	('main', 7, '2026-12-25 21:10:47.166854+00'),
	('main', 8, '2026-12-25 21:10:47.173685+00');
INSERT INTO labeltrail_jobs.river_queue VALUES
	('labeltrail', '2026-12-25 21:10:47.1813+00', '{}', NULL, '2026-12-25 21:10:47.1813+00');
INSERT INTO public.label_events VALUES
	(6, 'acme/gizmos', 2, 'issue', 'docs', 'labeled', '68719476739', 'bob', '2026-12-24 01:30:46+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw', 'confirmed', 'github', 1, 4294967298, 68719476742, 68719476750, -3033306988377587664, 68719476750, '796', 'changed', 'docs', false),
	(3, 'acme/gizmos', 1, 'pr', 'gone', 'labeled', '68719476739', 'bob', '2026-12-23 22:30:46+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3', 'confirmed', 'github', 1, 6442450945, 68719476745, 68719476747, -2897525607832741353, 68719476747, '796', 'changed', 'gone', false),
	(5, 'acme/gizmos', 1, 'pr', 'docs', 'labeled', '68719476739', 'bob', '2026-12-24 00:30:46+00', NULL, 'unconfirmed', 'github', 1, 6442450945, 68719476742, NULL, -6935314896505285049, 4611686018427387904, '796', 'changed', 'docs', false),
	(2, 'acme/gizmos', 1, 'pr', 'bounty', 'labeled', '68719476738', 'ann', '2026-12-23 21:30:46+00', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo', 'confirmed', 'github', 1, 6442450945, 68719476741, 68719476746, -4258636768471564649, 68719476746, '796', 'changed', 'bug', false),
	(8, 'Acme/Gadgets', 1, 'issue', 'bug', 'labeled', '6000000000', 'ann', '2026-01-02 03:04:05+00', NULL, 'provisional', 'github', 2, 8589934593, 9007199254740993, NULL, -8573347318503470832, 4611686018427387904, '800', 'added', 'bug', false),
	(10, 'gitlab.com/acme/tools/lint', 2, 'issue', 'p::high', 'labeled', '5', 'cy', '2026-01-03 00:00:00+00', NULL, 'provisional', 'gitlab', 3, 12884901890, 8, NULL, -1668069566364448761, 4611686018427387904, '803', 'added', 'p::high', false),
	(11, 'acme/old', 1, 'issue', 'bug', 'labeled', '9', 'sorter[bot]', '2025-01-01 00:00:00+00', NULL, 'provisional', 'github', 4, 17179869185, -8528304333481746670, NULL, NULL, 2305843009213693963, '806', 'changed', 'bug', true);
INSERT INTO public.lt_accounts VALUES
	('github.com', -1, 'token-0ce113db', 4997, 5000, '2026-12-25 22:10:47.324124+00', '-infinity', 0, '-infinity', '2026-12-25 21:10:47.35116+00', NULL, NULL, '');
INSERT INTO public.lt_events VALUES
	(4294967298, 68719476750, 68719476750, 68719476742, '2026-12-24 01:30:46+00', 68719476739, 'bob', 'labeled', 'docs', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw'),
	(6442450945, 68719476746, 68719476746, 68719476741, '2026-12-23 21:30:46+00', 68719476738, 'ann', 'labeled', 'bug', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo'),
	(6442450945, 68719476747, 68719476747, 68719476745, '2026-12-23 22:30:46+00', 68719476739, 'bob', 'labeled', 'gone', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3');
INSERT INTO public.lt_imports VALUES
	(17179869185, 11, 11, '2025-01-01 00:00:00+00', '2026-12-25 21:10:47.526962+00', false, 'acme/old', 'bug', 'labeled', NULL, 'sorter', NULL),
	(17179869185, 12, 11, '2025-01-01 00:00:01.5+00', '2026-12-25 21:10:47.526962+00', false, 'acme/old', 'bug', 'labeled', '9', 'sorter[bot]', NULL);
INSERT INTO public.lt_intervals VALUES
	(6442450945, 68719476741, 0, 1, '2026-12-23 21:30:46+00', NULL, '2026-12-23 21:30:46+00', 2, 68719476738, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'confirmed', NULL, 'ann', NULL, 'bug'),
	(6442450945, 68719476745, 0, 1, '2026-12-23 22:30:46+00', NULL, '2026-12-23 22:30:46+00', 3, 68719476739, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'confirmed', NULL, 'bob', NULL, 'gone'),
	(4294967298, 68719476742, 0, 1, '2026-12-24 01:30:46+00', '2026-12-25 21:10:47.3939+00', '2026-12-24 01:30:46+00', 6, 68719476739, NULL, NULL, NULL, '2026-12-25 21:10:47.297426+00', NULL, false, true, false, 'target_gone', 'confirmed', NULL, 'bob', NULL, 'docs'),
	(8589934593, 9007199254740993, 0, 2, '2026-01-02 03:04:05+00', NULL, '2026-01-02 03:04:05+00', 8, 6000000000, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'provisional', NULL, 'ann', NULL, 'bug'),
	(12884901890, 8, 0, 3, '2026-01-03 00:00:00+00', NULL, '2026-01-03 00:00:00+00', 10, 5, NULL, NULL, NULL, NULL, NULL, false, true, false, NULL, 'provisional', NULL, 'cy', NULL, 'p::high'),
	(17179869185, -8528304333481746670, 0, 4, '2025-01-01 00:00:00+00', NULL, '2025-01-01 00:00:00+00', 11, 9, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'provisional', NULL, 'sorter[bot]', NULL, 'bug');
INSERT INTO public.lt_label_changes OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 68719476741, 'renamed', 'bug', 'bounty', 68719476739, 'bob', '2026-12-25 21:10:47.360859+00', 'webhook', false, '2026-12-25 21:10:47.360859+00'),
	(2, 1, 68719476745, 'deleted', 'gone', '', 68719476738, 'ann', '2026-12-25 21:10:47.382086+00', 'webhook', false, '2026-12-25 21:10:47.382086+00');
INSERT INTO public.lt_labels VALUES
	(1, 68719476742, 'docs', 'b54cd6', '2026-12-25 21:10:47.261518+00', '2026-12-25 21:10:47.261518+00', NULL, NULL, false),
	(1, 68719476741, 'bounty', '17155d', '2026-12-25 21:10:47.360859+00', '2026-12-25 21:10:47.261518+00', NULL, NULL, false),
	(1, 68719476745, 'gone', '8ff341', '2026-12-25 21:10:47.261518+00', '2026-12-25 21:10:47.261518+00', '2026-12-25 21:10:47.382086+00', '2026-12-25 21:10:47.261518+00', false),
	(2, 9007199254740993, 'bug', '', '-infinity', '2026-12-25 21:11:47.39835+00', NULL, NULL, false),
	(3, 8, 'p::high', '', '-infinity', '2026-12-25 21:11:47.403802+00', NULL, NULL, false),
	(4, -8528304333481746670, 'bug', '', '-infinity', '2026-12-25 21:10:47.517865+00', NULL, NULL, false);
INSERT INTO public.lt_origin VALUES
	(false);
INSERT INTO public.lt_owner_rosters VALUES
	('github.com', 'acme', '[{"ETag": "W/\"e7f26a0aae88058dbb8bd828ba296b6fc88e7a1bd526adeeba903ff75c77427a\"", "More": false, "Grants": [{"ID": 68719476738, "Role": "none", "Login": "ann"}]}]', '2026-12-25 21:10:47.337169+00', '-infinity');
INSERT INTO public.lt_removed_rows VALUES
	(12, 11, 4, 17179869185, 'acme/old', '806');
INSERT INTO public.lt_repo_names VALUES
	('acme/widgets', 1),
	('acme/gizmos', 1),
	('acme/gadgets', 2),
	('gitlab.com/acme/tools/lint', 3),
	('acme/old', 4);
INSERT INTO public.lt_repos OVERRIDING SYSTEM VALUE VALUES
	(1, 'github', 'github.com', 68719476740, 'acme/gizmos', '2026-12-25 21:10:47.387082+00', false, 0, 'tracked', NULL, '2026-12-25 21:10:47.261518+00', 'acc0c745-b22e-4b36-ae46-efd433749627', NULL, false, NULL, '2026-12-25 21:10:47.337169+00', '2026-12-25 21:10:47.337169+00', NULL, NULL, NULL, '2026-12-24 02:30:46+00'),
	(2, 'github', 'github.com', 5000000000, 'Acme/Gadgets', '-infinity', false, 0, 'tracked', NULL, NULL, '6107144d-2828-4212-b554-189083409ddc', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 'gitlab', 'gitlab.com', 3, 'gitlab.com/acme/tools/lint', '-infinity', true, 0, 'tracked', NULL, NULL, '6d608f9c-37cf-44a3-9d33-58c0035a4ac4', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(4, 'github', 'github.com', NULL, 'acme/old', '-infinity', true, 0, 'tracked', NULL, NULL, '7dd31e3c-3a38-49a7-92e7-b6ca684d67d5', NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.lt_roles VALUES
	(1, '68719476738', '-infinity', 'infinity', false, 'write', 'ann');
INSERT INTO public.lt_rosters VALUES
	(1, '[{"ETag": "W/\"5533ca95f83b2a40e0b469151751c609bbf5d05b30c4701a3bebde97bb9cb030\"", "More": false, "Grants": [{"ID": 68719476738, "Role": "write", "Login": "ann"}]}]', NULL);
INSERT INTO public.lt_runs OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'full', NULL, false, false, 'done', 6, '', 2, '2026-12-25 21:10:47.285691+00', '2026-12-25 21:10:47.349316+00', '2026-12-25 21:10:47.261518+00', '2026-12-24 02:30:46+00', '2026-12-25 21:10:47.326386+00', '2026-12-25 21:10:47.349316+00', 2, '{"new": 0, "failed": 0, "merged": 0, "points": 3, "targets": 2, "updated": 1, "confirmed": 3, "unchanged": 0}', '', '', '{}', false);
INSERT INTO public.lt_schema_version VALUES
	(1, 0, true, '2026-12-25 21:10:46.809962'),
	(2, 1, true, '2026-12-25 21:10:46.814784'),
	(3, 2, true, '2026-12-25 21:10:46.832839'),
	(4, 3, true, '2026-12-25 21:10:46.849419'),
	(5, 4, true, '2026-12-25 21:10:46.858138'),
	(6, 5, true, '2026-12-25 21:10:46.951132'),
	(7, 6, true, '2026-12-25 21:10:46.951729'),
	(8, 7, true, '2026-12-25 21:10:46.956995'),
	(9, 8, true, '2026-12-25 21:10:46.961149'),
	(10, 9, true, '2026-12-25 21:10:46.981657'),
	(11, 10, true, '2026-12-25 21:10:46.982794'),
	(12, 11, true, '2026-12-25 21:10:46.988098'),
	(13, 12, true, '2026-12-25 21:10:46.990416'),
	(14, 13, true, '2026-12-25 21:10:46.992098'),
	(15, 15, true, '2026-12-25 21:10:47.004259'),
	(16, 16, true, '2026-12-25 21:10:47.007316'),
	(17, 17, true, '2026-12-25 21:10:47.009691');
INSERT INTO public.lt_sightings VALUES
	(6442450945, -4258636768471564649, 68719476741, '2026-12-23 21:30:46+00', '2026-12-25 21:10:47.172158+00', 68719476738, 'ann', 'labeled', 'bug', '12afb82c-8064-1def-8ef7-000000000006', false),
	(6442450945, -2897525607832741353, 68719476745, '2026-12-23 22:30:46+00', '2026-12-25 21:10:47.187257+00', 68719476739, 'bob', 'labeled', 'gone', 'dba7e4e0-80c2-1277-877d-000000000007', false),
	(6442450945, -6935314896505285049, 68719476742, '2026-12-24 00:30:46+00', '2026-12-25 21:10:47.198392+00', 68719476739, 'bob', 'labeled', 'docs', '0018c4d4-a333-1b82-8827-000000000009', false),
	(4294967298, -3033306988377587664, 68719476742, '2026-12-24 01:30:46+00', '2026-12-25 21:10:47.201578+00', 68719476739, 'bob', 'labeled', 'docs', '53378658-ad89-1dbe-8be0-00000000000a', false),
	(8589934593, -8573347318503470832, 9007199254740993, '2026-01-02 03:04:05+00', '2026-12-25 21:10:47.400229+00', 6000000000, 'ann', 'labeled', 'bug', 'the-id', false),
	(12884901890, -1668069566364448761, 8, '2026-01-03 00:00:00+00', '2026-12-25 21:10:47.405699+00', 5, 'cy', 'labeled', 'p::high', 'the-id', false);
INSERT INTO public.lt_signs VALUES
	(6442450945, 3, 68719476745, '2026-12-23 22:30:46+00', 68719476739, NULL, NULL, 1, false, 'own_target', 'bob'),
	(4294967298, 6, 68719476742, '2026-12-24 01:30:46+00', 68719476739, NULL, NULL, 1, false, 'own_target', 'bob'),
	(6442450945, 5, 68719476742, '2026-12-24 00:30:46+00', 68719476739, NULL, NULL, 1, false, 'unconfirmed', 'bob');
INSERT INTO public.lt_state_changes VALUES
	(6442450945, 0, '2026-12-23 23:30:46+00', 68719476738, 'ann', 'merged', 'confirmed');
INSERT INTO public.lt_state_reports VALUES
	(6442450945, -2862652541439688427, 0, '2026-12-23 23:30:46+00', '2026-12-25 21:10:47.192331+00', 68719476738, 'ann', 'merged'),
	(6442450945, 68719476748, 68719476748, '2026-12-23 23:30:46+00', NULL, 68719476738, 'ann', 'merged'),
	(6442450945, 68719476749, 68719476749, '2026-12-23 23:30:46+00', NULL, 68719476738, 'ann', 'closed');
INSERT INTO public.lt_syncs VALUES
	(1, '2026-12-24 02:30:46+00', '2026-12-25 21:10:50.360859+00', '2026-12-25 21:10:47.349316+00', '2026-12-25 21:10:47.349316+00', NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '2026-12-25 21:10:57.345539+00', 0, NULL, '{}', '{}', NULL, false),
	(2, NULL, '2026-12-25 21:10:47.39835+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false),
	(3, NULL, '2026-12-25 21:10:47.403802+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false),
	(4, NULL, '2026-12-25 21:10:47.517865+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity', NULL, '-infinity', 0, NULL, '{}', '{}', NULL, false);
INSERT INTO public.lt_targets VALUES
	(6442450945, 1, 1, 'pr', 'A title', 68719476739, 'bob', 'merged', false, '2026-12-23 21:10:46+00', '2026-12-24 00:30:46+00', '2026-12-23 23:30:46+00', '2026-12-23 23:30:46+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:10:47.318616+00', '{68719476741,68719476745}', 68719476747, '2026-12-24 00:30:46+00', '2026-12-25 21:10:47.198392+00', '2026-12-25 21:10:51.318616+00', 0, false, NULL, 'all', NULL, 1, 'merged', false, '2026-12-23 23:30:46+00', '2026-12-23 23:30:46+00', '{["2026-12-23 23:30:46+00",)}', NULL, NULL),
	(4294967298, 1, 2, 'issue', 'A title', 68719476739, 'bob', 'open', false, '2026-12-23 21:20:46+00', '2026-12-24 01:30:46+00', NULL, NULL, NULL, NULL, 'deleted', '2026-12-25 21:10:47.3939+00', NULL, '2026-12-25 21:10:47.297426+00', '{68719476742}', 68719476750, '2026-12-24 01:30:46+00', '2026-12-25 21:10:47.201578+00', NULL, 0, false, NULL, 'all', '[{"at": "2026-12-25T21:10:47.297426Z", "on": true, "name": "docs", "label": 68719476742, "through": 68719476750}]', 1, 'open', false, NULL, NULL, NULL, NULL, NULL),
	(8589934593, 2, 1, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-02 03:04:05+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:10:47.400229+00', '2026-12-25 21:10:49.400229+00', 0, false, NULL, NULL, NULL, 1, 'open', false, NULL, NULL, NULL, NULL, NULL),
	(12884901890, 3, 2, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-03 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:10:47.405699+00', '2026-12-25 21:10:49.405699+00', 0, false, NULL, NULL, NULL, 1, 'open', false, NULL, NULL, NULL, NULL, NULL),
	(17179869185, 4, 1, 'issue', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, false, NULL, NULL, NULL, 1, NULL, false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.lt_webhook_outcomes VALUES
	('github', 'stored', 11, '2026-12-25 21:10:47.40341+00'),
	('github', 'ignored', 1, '2026-12-25 21:10:47.38685+00'),
	('gitlab', 'stored', 1, '2026-12-25 21:10:47.407569+00');
INSERT INTO public.maintainers VALUES
	('acme/gizmos', '68719476738', 'ann', 'MEMBER', '2026-12-25 21:10:47.343277+00');
INSERT INTO public.processed_events VALUES
	('cf5a1dac-7329-1abb-8bb2-000000000005', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.139475+00'),
	('12afb82c-8064-1def-8ef7-000000000006', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.172158+00'),
	('dba7e4e0-80c2-1277-877d-000000000007', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.187257+00'),
	('f2b8ffc4-9464-1f5f-85f8-000000000008', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.192331+00'),
	('0018c4d4-a333-1b82-8827-000000000009', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.198392+00'),
	('53378658-ad89-1dbe-8be0-00000000000a', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.201578+00'),
	('17af4853-11e0-1c31-831a-00000000000b', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.360859+00'),
	('621d93f5-8dd4-1cf6-8f63-00000000000c', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.382086+00'),
	('c9d692f5-2291-17b3-8b31-00000000000e', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.387082+00'),
	('6d67a85f-1384-18c7-8c79-00000000000f', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.3939+00'),
	('the-id', 'github', 'done', NULL, NULL, '2026-12-25 21:10:47.400229+00'),
	('the-id', 'gitlab', 'done', NULL, NULL, '2026-12-25 21:10:47.405699+00');
INSERT INTO public.river_migration VALUES
	('main', 1, '2026-12-25 21:10:46.862158+00'),
	('main', 2, '2026-12-25 21:10:46.868857+00'),
	('main', 3, '2026-12-25 21:10:46.917722+00'),
	('main', 4, '2026-12-25 21:10:46.919733+00'),
	('main', 5, '2026-12-25 21:10:46.92454+00'),
	('main', 6, '2026-12-25 21:10:46.93401+00'),
	('main', 7, '2026-12-25 21:10:46.936559+00'),
	('main', 8, '2026-12-25 21:10:46.942164+00');
SELECT pg_catalog.setval('labeltrail_jobs.river_job_id_seq', 1, false);
SELECT pg_catalog.setval('labeltrail_jobs.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.label_events_id_seq', 12, true);
SELECT pg_catalog.setval('public.lt_label_changes_id_seq', 2, true);
SELECT pg_catalog.setval('public.lt_repos_id_seq', 4, true);
SELECT pg_catalog.setval('public.lt_runs_id_seq', 1, true);
SELECT pg_catalog.setval('public.lt_schema_version_id_seq', 17, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 1, false);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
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
ALTER TABLE ONLY public.lt_alerting
    ADD CONSTRAINT lt_alerting_pkey PRIMARY KEY (single);
ALTER TABLE ONLY public.lt_events
    ADD CONSTRAINT lt_events_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_imports
    ADD CONSTRAINT lt_imports_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_intervals
    ADD CONSTRAINT lt_intervals_pkey PRIMARY KEY (target_id, label_id, seq);
ALTER TABLE ONLY public.lt_label_changes
    ADD CONSTRAINT lt_label_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_label_states
    ADD CONSTRAINT lt_label_states_pkey PRIMARY KEY (target_id, label_id);
ALTER TABLE ONLY public.lt_labels
    ADD CONSTRAINT lt_labels_pkey PRIMARY KEY (repo_id, id);
ALTER TABLE ONLY public.lt_owner_rosters
    ADD CONSTRAINT lt_owner_rosters_pkey PRIMARY KEY (host, owner);
ALTER TABLE ONLY public.lt_owners
    ADD CONSTRAINT lt_owners_pkey PRIMARY KEY (host, name);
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
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
CREATE INDEX river_job_args_index ON labeltrail_jobs.river_job USING gin (args);
CREATE INDEX river_job_kind ON labeltrail_jobs.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON labeltrail_jobs.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON labeltrail_jobs.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON labeltrail_jobs.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON labeltrail_jobs.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND labeltrail_jobs.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON labeltrail_jobs.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON labeltrail_jobs.river_notification USING btree (topic, id);
CREATE INDEX idx_label_events_target ON public.label_events USING btree (repo_full_name, target_number, "timestamp");
CREATE INDEX lt_claims_pending ON public.processed_events USING btree (expires_at) WHERE (status = 'pending'::text);
CREATE INDEX lt_events_by_login ON public.lt_events USING btree (lower((actor_login COLLATE "C")), target_id);
CREATE INDEX lt_intervals_by_time ON public.lt_intervals USING btree (repo_id, started_at);
CREATE INDEX lt_label_changes_alert_due ON public.lt_label_changes USING btree (alert_due_at) WHERE ((alert_due_at IS NOT NULL) AND (kind = 'renamed'::text));
CREATE INDEX lt_label_changes_by_label ON public.lt_label_changes USING btree (repo_id, label_id, at);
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
CREATE INDEX lt_targets_by_close ON public.lt_targets USING btree (repo_id, derived_closed_at) INCLUDE (number) WHERE (derived_closed_at IS NOT NULL);
CREATE INDEX lt_targets_by_merge ON public.lt_targets USING btree (repo_id, derived_merged_at) INCLUDE (number) WHERE (derived_merged_at IS NOT NULL);
CREATE INDEX lt_targets_by_number ON public.lt_targets USING btree (repo_id, number);
CREATE INDEX lt_targets_by_rules ON public.lt_targets USING btree (rules, id) WHERE (rules IS NOT NULL);
CREATE INDEX lt_targets_due ON public.lt_targets USING btree (repo_id, read_due_at) WHERE (read_due_at IS NOT NULL);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE UNIQUE INDEX uq_label_events_natural_key ON public.label_events USING btree (repo_full_name, target_number, target_type, label_name, action, "timestamp") NULLS NOT DISTINCT WHERE natural_key;
CREATE UNIQUE INDEX uq_label_events_node_id ON public.label_events USING btree (github_node_id) WHERE (github_node_id IS NOT NULL);
CREATE TRIGGER lt_note_first_read AFTER UPDATE OF watermark ON public.lt_runs FOR EACH ROW WHEN ((old.watermark IS DISTINCT FROM new.watermark)) EXECUTE FUNCTION public.lt_note_first_read();
CREATE TRIGGER lt_record_removal AFTER DELETE ON public.label_events REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_record_truncation BEFORE TRUNCATE ON public.label_events FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_refuse_outdated_insert BEFORE INSERT ON public.lt_targets FOR EACH ROW WHEN (((new.rules IS NULL) AND (current_setting('labeltrail.format'::text, true) IS NULL))) EXECUTE FUNCTION public.lt_refuse_outdated_write();
CREATE TRIGGER lt_refuse_outdated_update BEFORE UPDATE OF came_with ON public.lt_targets FOR EACH STATEMENT WHEN ((current_setting('labeltrail.format'::text, true) IS NULL)) EXECUTE FUNCTION public.lt_refuse_outdated_write();
CREATE TRIGGER lt_stamp_insert BEFORE INSERT ON public.label_events FOR EACH ROW WHEN ((new.changed_xid IS DISTINCT FROM pg_current_xact_id())) EXECUTE FUNCTION public.lt_stamp();
CREATE TRIGGER lt_stamp_update BEFORE UPDATE ON public.label_events FOR EACH ROW EXECUTE FUNCTION public.lt_stamp();
ALTER TABLE ONLY public.lt_alert_messages
    ADD CONSTRAINT lt_alert_messages_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_repo_names
    ADD CONSTRAINT lt_repo_names_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_roles
    ADD CONSTRAINT lt_roles_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_rosters
    ADD CONSTRAINT lt_rosters_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_runs
    ADD CONSTRAINT lt_runs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_syncs
    ADD CONSTRAINT lt_syncs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
