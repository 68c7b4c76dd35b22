-- A database as format 1 stores it. Never edit it.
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
CREATE FUNCTION public.label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false) RETURNS TABLE(day date, label_name character varying, color text, open_targets bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT c.day + later, c.label_name, c.color, c.total::bigint
    FROM (
        SELECT d.day, i.label_name, max(max(i.color)) OVER (PARTITION BY i.label_name) AS color,
               sum(sum(d.change)) OVER w AS total, lead(d.day, 1, last_day + 1) OVER w AS next_day
        FROM label_intervals i
        CROSS JOIN LATERAL (VALUES (greatest((i.started_at AT TIME ZONE 'UTC')::date, first_day), 1),
                                   (greatest((coalesce(i.stopped_at, 'infinity') AT TIME ZONE 'UTC')::date, first_day), -1)) d (day, change)
        WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only) AND d.day <= last_day
          AND (i.target_closed_at IS NULL OR i.target_closed_at >= first_day::timestamp AT TIME ZONE 'UTC')
        GROUP BY i.label_name, d.day
        WINDOW w AS (PARTITION BY i.label_name ORDER BY d.day)) c
    CROSS JOIN LATERAL generate_series(0, c.next_day - c.day - 1) later
    WHERE c.total > 0
$$;
CREATE FUNCTION public.label_signs(trusted text[] DEFAULT '{}'::text[]) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, sign text, label_name character varying, actor_github_id character varying, actor_login character varying, "timestamp" timestamp with time zone, row_ids bigint[], row_id bigint, label_change_id bigint, confidential boolean, repo_id integer, target_id bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT h.repo_full_name, h.target_type, h.target_number, s.sign, h.label_name, h.actor_github_id, h.actor_login, h."timestamp",
           CASE WHEN s.sign = 'put_back' THEN array_remove(ARRAY[earlier.id, removal.id, h.id], NULL) ELSE ARRAY[h.id] END,
           h.id, NULL::bigint, h.confidential, h.repo_id, h.target_id
    FROM label_history h
    LEFT JOIN LATERAL (
        SELECT t.* FROM lt_targets t
        WHERE t.repo_id = coalesce(h.repo_id, (SELECT r.id FROM lt_repos r WHERE r.full_name = h.repo_full_name))
          AND t.number = h.target_number AND t.type = h.target_type OFFSET 0) t ON true
    LEFT JOIN LATERAL (
        SELECT * FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
        WHERE h.action = 'labeled' AND h.state <> 'unconfirmed'
          AND e."timestamp" <= h."timestamp" AND (e."timestamp", e.seq, e.id) < (h."timestamp", h.seq, h.id)
        ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1) removal ON removal.action = 'unlabeled'
    LEFT JOIN LATERAL (
        SELECT * FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
        WHERE removal.id IS NOT NULL AND e.action = 'labeled'
          AND e."timestamp" <= removal."timestamp" AND (e."timestamp", e.seq, e.id) < (removal."timestamp", removal.seq, removal.id)
        ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1) earlier ON true
    CROSS JOIN LATERAL (VALUES
        -- No sign while the actor or the maintainers are unknown.
        ('not_maintainer', h.action = 'labeled' AND coalesce(h.actor_github_id, h.actor_login) IS NOT NULL
            AND EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(h.repo_full_name))
            AND NOT EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(h.repo_full_name) AND m.github_id = h.actor_github_id)
            AND NOT EXISTS (SELECT FROM maintainers m WHERE h.actor_github_id IS NULL
                            AND m.repo_full_name = lower(h.repo_full_name) AND lower(m.login) = lower(h.actor_login))),
        ('own_target', h.action = 'labeled' AND coalesce(h.actor_github_id = t.author_id::text, lower(h.actor_login) = lower(t.author_login))),
        ('after_merge', h."timestamp" > t.merged_at),
        ('after_close', h."timestamp" > t.closed_at AND t.status = 'closed'),
        ('put_back', h.actor_github_id <> removal.actor_github_id OR h.actor_github_id <> earlier.actor_github_id),
        ('unconfirmed', h.state = 'unconfirmed')) s (sign, holds)
    WHERE s.holds AND h.target_number IS NOT NULL AND NOT lt_is_one_of(h.actor_github_id, h.actor_login, trusted)
      -- An unconfirmed row did nothing, unless it has the credit for a label that is on.
      AND (h.state <> 'unconfirmed' OR s.sign = 'unconfirmed' OR (
          SELECT l.since = h."timestamp" AND l.state = h.state FROM lt_label_states l WHERE l.target_id = h.target_id AND l.label_id = h.label_id))
    UNION ALL
    -- A rename, once for each target that had the label then. A change of case fools nobody.
    SELECT h.repo_full_name, h.target_type, h.target_number, 'renamed', h.label_name, c.actor_id::varchar, c.actor_login, c.at,
           ARRAY[h.id], h.id, c.id, h.confidential, h.repo_id, h.target_id
    FROM lt_label_changes c
    JOIN label_history h ON h.repo_id = c.repo_id AND h.label_id = c.label_id AND h."timestamp" < c.at
    WHERE c.kind = 'renamed' AND lower(c.old_name) <> lower(c.new_name) AND h.action = 'labeled'
      AND NOT lt_is_one_of(c.actor_id::text, c.actor_login, trusted)
      -- Its webhook already had the new name: we were only late to learn of the rename.
      AND NOT EXISTS (SELECT FROM label_events e WHERE e.id = h.id AND e.sighting_id IS NOT NULL AND e.seen_name = c.new_name)
      AND h.id = (SELECT e.id FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
                  WHERE e."timestamp" < c.at ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1)
$$;
CREATE FUNCTION public.label_times(repo text, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, public_only boolean DEFAULT false) RETURNS TABLE(label_name character varying, color text, intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision)
    LANGUAGE sql STABLE
    AS $$
    SELECT i.label_name, max(i.color), count(*), count(*) FILTER (WHERE i.running), count(*) FILTER (WHERE i.estimated),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds), percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds)
    FROM label_intervals i
    WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only)
      AND i.started_at BETWEEN since AND until AND i.started_at <= coalesce(i.target_closed_at, 'infinity')
      AND (i.target_closed_at IS NULL OR i.target_closed_at >= since) -- implied, but spares replaying those targets
    GROUP BY i.label_name
$$;
CREATE FUNCTION public.lt_labels_at(moment timestamp with time zone, anchor text) RETURNS TABLE(repo_full_name character varying, target_type character varying, target_number integer, label_name character varying, actor_github_id character varying, actor_association character varying, state text, actor_login character varying, applied_at timestamp with time zone, label_id bigint, color text, platform text, confidential boolean, label_name_then text, row_id bigint, as_of timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT t.repo_full_name, t.target_type, t.target_number, s.label_name, s.actor_github_id,
           (SELECT m.association FROM maintainers m WHERE m.repo_full_name = lower(t.repo_full_name) AND m.github_id = s.actor_github_id),
           s.state, s.actor_login, s.applied_at, s.label_id, s.color, t.platform, t.confidential,
           coalesce((SELECT h.label_name_then FROM label_history h WHERE h.id = s.row_id), s.label_name), s.row_id, a.as_of
    FROM lt_subjects t
    CROSS JOIN LATERAL (SELECT CASE anchor WHEN 'merged' THEN t.merged_at WHEN 'closed' THEN t.closed_at ELSE moment END AS as_of) a
    CROSS JOIN LATERAL (
        SELECT DISTINCT ON (s.label_id, s.label_name) s.*
        FROM lt_label_steps(t.repo_id, t.target_id, t.repo_full_name, t.target_type, t.target_number, t.gone_at) s
        WHERE s.at <= a.as_of
        ORDER BY s.label_id, s.label_name, s.n DESC) s
    WHERE a.as_of IS NOT NULL AND s.is_on
$$;
CREATE VIEW public.labels_at_merge AS
 SELECT lt_labels_at.repo_full_name,
    lt_labels_at.target_type,
    lt_labels_at.target_number,
    lt_labels_at.label_name,
    lt_labels_at.actor_github_id,
    lt_labels_at.actor_association,
    lt_labels_at.state,
    lt_labels_at.actor_login,
    lt_labels_at.applied_at,
    lt_labels_at.label_id,
    lt_labels_at.color,
    lt_labels_at.platform,
    lt_labels_at.confidential,
    lt_labels_at.label_name_then,
    lt_labels_at.row_id,
    lt_labels_at.as_of
   FROM public.lt_labels_at(NULL::timestamp with time zone, 'merged'::text) lt_labels_at(repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association, state, actor_login, applied_at, label_id, color, platform, confidential, label_name_then, row_id, as_of);
CREATE FUNCTION public.labels_at(moment timestamp with time zone) RETURNS SETOF public.labels_at_merge
    LANGUAGE sql STABLE
    AS $$ SELECT * FROM lt_labels_at(moment, '') $$;
CREATE FUNCTION public.lt_is_one_of(id text, login text, names text[]) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT cardinality(names) > 0 AND lower(names::text)::text[] && ARRAY[
        'id:' || id, lower(login), replace(lower(login), '[bot]', ''), CASE WHEN id IS NULL THEN lower(login) || '[bot]' END]
$$;
CREATE FUNCTION public.lt_label_steps(repo integer, target bigint, repo_name text, kind text, num integer, gone_at timestamp with time zone) RETURNS TABLE(label_id bigint, label_name character varying, color text, n bigint, at timestamp with time zone, is_on boolean, cause text, row_id bigint, actor_github_id character varying, actor_login character varying, state text, applied_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT r.label_id, coalesce(l.name, r.name), coalesce(l.color, ''), r.n * 3 + step.k, step.at, step.is_on, step.cause,
           step.row_id, step.actor_id, step.actor_login, step.state, step.applied_at
    FROM (
        SELECT *, row_number() OVER w AS n, lead(false, 1, true) OVER w AS last, max(at) FILTER (WHERE theirs) OVER w AS theirs_at
        FROM (
            SELECT e.label_id, NULL::varchar AS name, false AS theirs, e."timestamp" AS at, e.seq, e.id, e.action::text,
                   e.actor_github_id::varchar, e.actor_login::varchar, e.state
            FROM label_events e
            WHERE e.target_id = target AND e.state <> 'unconfirmed' AND e.label_id <> 0
            UNION ALL
            -- Another writer's rows join the label of their name, and lose a tie with ours.
            SELECT l.id, CASE WHEN l.id IS NULL THEN e.label_name END, true, e."timestamp", NULL, e.id, e.action,
                   e.actor_github_id, e.actor_login, e.state
            FROM label_events e
            LEFT JOIN LATERAL (SELECT l.id FROM lt_labels l WHERE l.repo_id = repo AND l.name = e.label_name
                               ORDER BY l.deleted_at DESC, l.id DESC LIMIT 1) l ON true
            WHERE e.target_id IS NULL AND e.repo_full_name = repo_name AND e.target_number = num AND e.target_type = kind
            UNION ALL
            -- A place holder, for a label that is on with no row at all.
            SELECT s.label_id, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL
            FROM lt_label_states s WHERE s.target_id = target AND s.present
        ) r
        WINDOW w AS (PARTITION BY label_id, name ORDER BY at NULLS FIRST, seq NULLS FIRST, id)
    ) r
    LEFT JOIN LATERAL (SELECT * FROM lt_labels l WHERE l.repo_id = repo AND l.id = r.label_id OFFSET 0) l ON true
    LEFT JOIN LATERAL (SELECT * FROM lt_label_states s WHERE r.last AND s.target_id = target AND s.label_id = r.label_id OFFSET 0) s ON true
    CROSS JOIN LATERAL (SELECT coalesce(r.theirs_at > coalesce(s.since, '-infinity'), false) AS overruled) o
    CROSS JOIN LATERAL (
        SELECT r.last AND NOT (r.theirs AND o.overruled) AS ours_to_end,
               coalesce(s.present, false) AND NOT o.overruled AS shown,
               CASE WHEN s.present AND r.action IS DISTINCT FROM 'labeled'
                    THEN greatest(r.at, coalesce(s.since, s.noticed_at)) ELSE r.at END AS shown_at) p
    CROSS JOIN LATERAL (
        SELECT 0, r.at, r.action = 'labeled', r.action, r.id, r.actor_github_id, r.actor_login, r.state, r.at
        WHERE r.id IS NOT NULL
        UNION ALL
        SELECT 1, p.shown_at, true, 'shown', NULL, s.actor_id::varchar, s.actor_login, s.state, s.since
        WHERE p.ours_to_end AND p.shown
          AND (r.action, r.at, r.actor_github_id, r.state) IS DISTINCT FROM ('labeled', s.since, s.actor_id::varchar, s.state)
        UNION ALL
        SELECT 2, greatest(p.shown_at, least(CASE WHEN NOT s.present THEN s.noticed_at END, l.deleted_at, gone_at)), false,
               CASE WHEN l.deleted_at IS NOT NULL THEN 'label_deleted' WHEN gone_at IS NOT NULL THEN 'target_gone' ELSE 'lapsed' END,
               NULL, NULL, NULL, 'confirmed', NULL
        WHERE p.ours_to_end AND (p.shown OR r.action = 'labeled') AND NOT (p.shown AND l.deleted_at IS NULL AND gone_at IS NULL)
    ) step (k, at, is_on, cause, row_id, actor_id, actor_login, state, applied_at)
    WHERE l.id IS NOT NULL OR r.theirs
$$;
CREATE FUNCTION public.lt_record_removal() RETURNS trigger
    LANGUAGE plpgsql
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
CREATE FUNCTION public.lt_stamp() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.changed_xid := pg_current_xact_id();
    NEW.change := CASE WHEN TG_OP = 'INSERT' THEN 'added'
                       WHEN NEW.state = 'confirmed' AND OLD.state <> 'confirmed' THEN 'confirmed' ELSE 'changed' END;
    RETURN NEW;
END $$;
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
CREATE FUNCTION public.lt_thread(repo_name text, kind text, num integer, label bigint, name text) RETURNS SETOF public.label_events
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM label_events e
    WHERE e.repo_full_name = repo_name AND e.target_number = num AND e.target_type = kind AND e.state <> 'unconfirmed'
      AND coalesce(e.label_id = label, e.label_name = name) AND label IS DISTINCT FROM 0
$$;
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
CREATE TABLE public.lt_labels (
    repo_id integer NOT NULL,
    id bigint NOT NULL,
    name character varying(255) NOT NULL,
    color text NOT NULL,
    named_at timestamp with time zone NOT NULL,
    listed_by timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone
);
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
    read_failures integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='80');
CREATE TABLE public.maintainers (
    repo_full_name character varying(255) NOT NULL,
    github_id character varying(255) NOT NULL,
    login character varying(255),
    association character varying(20) NOT NULL,
    refreshed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.present_labels AS
 SELECT p.repo_full_name,
    p.target_type,
    p.target_number,
    p.label_name,
    p.actor_github_id,
    ( SELECT m.association
           FROM public.maintainers m
          WHERE (((m.repo_full_name)::text = lower((p.repo_full_name)::text)) AND ((m.github_id)::text = (p.actor_github_id)::text))) AS actor_association,
    p.state,
    p.actor_login,
    p.applied_at,
    p.label_id,
    p.color,
    p.platform,
    p.confidential
   FROM ( SELECT r.full_name AS repo_full_name,
            t.type AS target_type,
            t.number AS target_number,
            l.name AS label_name,
            (s.actor_id)::character varying(255) AS actor_github_id,
            s.state,
            (s.actor_login)::character varying(255) AS actor_login,
            s.since AS applied_at,
            l.id AS label_id,
            l.color,
            r.platform,
            t.confidential
           FROM (((public.lt_repos r
             JOIN public.lt_targets t ON ((t.repo_id = r.id)))
             JOIN public.lt_label_states s ON ((s.target_id = t.id)))
             JOIN public.lt_labels l ON (((l.repo_id = r.id) AND (l.id = s.label_id))))
          WHERE (s.present AND (t.gone IS NULL) AND (l.deleted_at IS NULL) AND (NOT (EXISTS ( SELECT
                   FROM public.label_events n
                  WHERE ((n.target_id IS NULL) AND ((n.repo_full_name)::text = (r.full_name)::text) AND (n.target_number = t.number) AND ((n.target_type)::text = (t.type)::text) AND ((n.label_name)::text = (l.name)::text) AND (n."timestamp" > COALESCE(s.since, '-infinity'::timestamp with time zone)))))))
        UNION ALL
         SELECT e.repo_full_name,
            e.target_type,
            e.target_number,
            e.label_name,
            e.actor_github_id,
            e.state,
            e.actor_login,
            e."timestamp",
            NULL::bigint AS int8,
            ''::text AS text,
            e.platform,
            false
           FROM public.label_events e
          WHERE ((e.target_id IS NULL) AND ((e.action)::text = 'labeled'::text) AND (NOT (EXISTS ( SELECT
                   FROM public.label_events n
                  WHERE (((n.repo_full_name)::text = (e.repo_full_name)::text) AND (n.target_number = e.target_number) AND ((n.target_type)::text = (e.target_type)::text) AND ((n.label_name)::text = (e.label_name)::text) AND (n."timestamp" >= e."timestamp") AND ((n."timestamp" > e."timestamp") OR (n.id > e.id) OR (n.target_id IS NOT NULL)) AND ((n.state <> 'unconfirmed'::text) OR (EXISTS ( SELECT
                           FROM public.lt_label_states s
                          WHERE ((s.target_id = n.target_id) AND (s.label_id = n.label_id) AND (s.since = n."timestamp"))))))))))) p;
COMMENT ON VIEW public.present_labels IS 'labeltrail views ac7529bfa2d67bb8';
CREATE VIEW public.issue_labels_by_actor AS
 SELECT present_labels.repo_full_name,
    present_labels.target_number AS issue_number,
    present_labels.label_name,
    present_labels.actor_github_id,
    present_labels.actor_association,
    present_labels.state,
    present_labels.actor_login,
    present_labels.applied_at,
    present_labels.platform
   FROM public.present_labels
  WHERE ((present_labels.target_type)::text = 'issue'::text);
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
    CONSTRAINT lt_label_changes_kind_check CHECK ((kind = ANY (ARRAY['renamed'::text, 'deleted'::text]))),
    CONSTRAINT lt_label_changes_source_check CHECK ((source = ANY (ARRAY['webhook'::text, 'read'::text])))
);
CREATE VIEW public.label_changes AS
 SELECT c.id,
    r.full_name AS repo_full_name,
    c.label_id,
    c.kind,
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
   FROM (public.lt_label_changes c
     JOIN public.lt_repos r ON ((r.id = c.repo_id)));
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
CREATE SEQUENCE public.label_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.label_events_id_seq OWNED BY public.label_events.id;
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
    COALESCE(l.color, ''::text) AS color
   FROM ((public.label_events e
     LEFT JOIN public.lt_labels l ON (((l.repo_id = e.repo_id) AND (l.id = e.label_id))))
     LEFT JOIN public.lt_targets t ON ((t.id = e.target_id)));
CREATE VIEW public.lt_subjects AS
 SELECT r.full_name AS repo_full_name,
    t.type AS target_type,
    t.number AS target_number,
    r.platform,
    t.confidential,
        CASE
            WHEN (t.status <> 'open'::text) THEN COALESCE(t.closed_at, t.merged_at)
            ELSE NULL::timestamp with time zone
        END AS closed_at,
    t.merged_at,
        CASE
            WHEN (t.gone IS NOT NULL) THEN t.gone_at
            ELSE NULL::timestamp with time zone
        END AS gone_at,
    r.id AS repo_id,
    t.id AS target_id
   FROM (public.lt_repos r
     JOIN public.lt_targets t ON ((t.repo_id = r.id)))
UNION ALL
 SELECT e.repo_full_name,
    e.target_type,
    e.target_number,
    COALESCE(r.platform, 'github'::text) AS platform,
    false AS confidential,
    NULL::timestamp with time zone AS closed_at,
    NULL::timestamp with time zone AS merged_at,
    NULL::timestamp with time zone AS gone_at,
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
CREATE VIEW public.label_intervals AS
 SELECT t.repo_full_name,
    t.target_type,
    t.target_number,
    i.label_name,
    i.at AS started_at,
    i.actor_github_id AS started_by_github_id,
    i.actor_login AS started_by_login,
    i.ended_at,
    i.ended_by_github_id,
    i.ended_by_login,
    i.end_reason,
    (c.stopped_at IS NULL) AS running,
    (GREATEST((EXTRACT(epoch FROM COALESCE(c.stopped_at, now())) - EXTRACT(epoch FROM i.at)), (0)::numeric))::double precision AS seconds,
    c.stopped_at,
    t.closed_at AS target_closed_at,
        CASE
            WHEN (i.end_state = 'provisional'::text) THEN i.end_state
            ELSE i.state
        END AS state,
    ((i.row_id IS NULL) OR COALESCE((i.end_reason <> 'unlabeled'::text), false)) AS estimated,
    i.row_id AS start_row_id,
    i.end_row_id,
    i.label_id,
    i.color,
    t.platform,
    t.confidential
   FROM ((public.lt_subjects t
     CROSS JOIN LATERAL ( SELECT s.label_id,
            s.label_name,
            s.color,
            s.n,
            s.at,
            s.is_on,
            s.cause,
            s.row_id,
            s.actor_github_id,
            s.actor_login,
            s.state,
            s.applied_at,
            s.was_on,
            lead(s.at) OVER w AS ended_at,
            lead(s.actor_github_id) OVER w AS ended_by_github_id,
            lead(s.actor_login) OVER w AS ended_by_login,
            lead(s.cause) OVER w AS end_reason,
            lead(s.state) OVER w AS end_state,
            lead(s.row_id) OVER w AS end_row_id
           FROM ( SELECT lt_label_steps.label_id,
                    lt_label_steps.label_name,
                    lt_label_steps.color,
                    lt_label_steps.n,
                    lt_label_steps.at,
                    lt_label_steps.is_on,
                    lt_label_steps.cause,
                    lt_label_steps.row_id,
                    lt_label_steps.actor_github_id,
                    lt_label_steps.actor_login,
                    lt_label_steps.state,
                    lt_label_steps.applied_at,
                    lag(lt_label_steps.is_on, 1, false) OVER (PARTITION BY lt_label_steps.label_id, lt_label_steps.label_name ORDER BY lt_label_steps.n) AS was_on
                   FROM public.lt_label_steps(t.repo_id, t.target_id, (t.repo_full_name)::text, (t.target_type)::text, t.target_number, t.gone_at) lt_label_steps(label_id, label_name, color, n, at, is_on, cause, row_id, actor_github_id, actor_login, state, applied_at)) s
          WHERE (s.is_on <> s.was_on)
          WINDOW w AS (PARTITION BY s.label_id, s.label_name ORDER BY s.n)) i)
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (t.closed_at < i.at) THEN i.at
                    ELSE LEAST(i.ended_at, t.closed_at)
                END AS stopped_at) c)
  WHERE i.is_on;
CREATE VIEW public.labels_at_close AS
 SELECT lt_labels_at.repo_full_name,
    lt_labels_at.target_type,
    lt_labels_at.target_number,
    lt_labels_at.label_name,
    lt_labels_at.actor_github_id,
    lt_labels_at.actor_association,
    lt_labels_at.state,
    lt_labels_at.actor_login,
    lt_labels_at.applied_at,
    lt_labels_at.label_id,
    lt_labels_at.color,
    lt_labels_at.platform,
    lt_labels_at.confidential,
    lt_labels_at.label_name_then,
    lt_labels_at.row_id,
    lt_labels_at.as_of
   FROM public.lt_labels_at(NULL::timestamp with time zone, 'closed'::text) lt_labels_at(repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association, state, actor_login, applied_at, label_id, color, platform, confidential, label_name_then, row_id, as_of);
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
    scanned_at timestamp with time zone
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
CREATE TABLE public.lt_origin (
    adopted boolean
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
    delivery_id text NOT NULL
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
    confirmed_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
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
    present_labels.platform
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
ALTER TABLE ONLY public.label_events ALTER COLUMN id SET DEFAULT nextval('public.label_events_id_seq'::regclass);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.label_events VALUES
	(4, 'acme/gizmos', 2, 'issue', 'docs', 'labeled', '68719476739', 'bob', '2026-12-23 16:07:50+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw', 'confirmed', 'github', 1, 4294967298, 68719476742, 68719476750, -1325887866828683602, 68719476750, '773', 'changed', 'docs', false),
	(2, 'acme/gizmos', 1, 'pr', 'gone', 'labeled', '68719476739', 'bob', '2026-12-23 13:07:50+00', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3', 'confirmed', 'github', 1, 6442450945, 68719476745, 68719476747, -5346197634626746502, 68719476747, '773', 'changed', 'gone', false),
	(3, 'acme/gizmos', 1, 'pr', 'docs', 'labeled', '68719476739', 'bob', '2026-12-23 15:07:50+00', NULL, 'unconfirmed', 'github', 1, 6442450945, 68719476742, NULL, -2828770287062438613, 4611686018427387904, '773', 'changed', 'docs', false),
	(1, 'acme/gizmos', 1, 'pr', 'bounty', 'labeled', '68719476738', 'ann', '2026-12-23 12:07:50+00', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo', 'confirmed', 'github', 1, 6442450945, 68719476741, 68719476746, -2169414362913381747, 68719476746, '773', 'changed', 'bug', false),
	(5, 'Acme/Gadgets', 1, 'issue', 'bug', 'labeled', '6000000000', 'ann', '2026-01-02 03:04:05+00', NULL, 'provisional', 'github', 2, 8589934593, 9007199254740993, NULL, -8573347318503470832, 4611686018427387904, '777', 'added', 'bug', false),
	(6, 'gitlab.com/acme/tools/lint', 2, 'issue', 'p::high', 'labeled', '5', 'cy', '2026-01-03 00:00:00+00', NULL, 'provisional', 'gitlab', 3, 12884901890, 8, NULL, -1668069566364448761, 4611686018427387904, '780', 'added', 'p::high', false),
	(7, 'acme/old', 1, 'issue', 'bug', 'labeled', '9', 'sorter[bot]', '2025-01-01 00:00:00+00', NULL, 'provisional', 'github', 4, 17179869185, -8528304333481746670, NULL, NULL, 2305843009213693959, '783', 'changed', 'bug', true);
INSERT INTO public.lt_accounts VALUES
	('github.com', -1, 'token-0ce113db', 4997, 5000, '2026-12-25 12:47:50.854663+00', '-infinity', 0, '-infinity', '2026-12-25 11:47:50.865137+00', NULL);
INSERT INTO public.lt_events VALUES
	(4294967298, 68719476750, 68719476750, 68719476742, '2026-12-23 16:07:50+00', 68719476739, 'bob', 'labeled', 'docs', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzUw'),
	(6442450945, 68719476746, 68719476746, 68719476741, '2026-12-23 12:07:50+00', 68719476738, 'ann', 'labeled', 'bug', 'LE_lADPAAAAEAAAAATPAAAQEAAAAAfPAAAAEAAAAAo'),
	(6442450945, 68719476747, 68719476747, 68719476745, '2026-12-23 13:07:50+00', 68719476739, 'bob', 'labeled', 'gone', 'MDEyOkxhYmVsZWRFdmVudDY4NzE5NDc2NzQ3');
INSERT INTO public.lt_imports VALUES
	(17179869185, 8, 7, '2025-01-01 00:00:01.5+00', '2026-12-25 11:47:50.980818+00', false, 'acme/old', 'bug', 'labeled', '9', 'sorter[bot]', NULL),
	(17179869185, 7, 7, '2025-01-01 00:00:00+00', '2026-12-25 11:47:50.980818+00', false, 'acme/old', 'bug', 'labeled', NULL, 'sorter', NULL);
INSERT INTO public.lt_label_changes OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 68719476741, 'renamed', 'bug', 'bounty', 68719476739, 'bob', '2026-12-25 11:47:50.876127+00', 'webhook', false),
	(2, 1, 68719476745, 'deleted', 'gone', '', 68719476738, 'ann', '2026-12-25 11:47:50.890484+00', 'webhook', false);
INSERT INTO public.lt_label_states VALUES
	(4294967298, 68719476742, '2026-12-23 16:07:50+00', '2026-12-25 11:47:50.774301+00', 68719476739, 'bob', 'confirmed', true),
	(6442450945, 68719476741, '2026-12-23 12:07:50+00', '2026-12-25 11:47:50.758158+00', 68719476738, 'ann', 'confirmed', true),
	(6442450945, 68719476745, '2026-12-23 13:07:50+00', '2026-12-25 11:47:50.767787+00', 68719476739, 'bob', 'confirmed', true),
	(8589934593, 9007199254740993, '2026-01-02 03:04:05+00', '2026-12-25 11:47:50.904361+00', 6000000000, 'ann', 'provisional', true),
	(12884901890, 8, '2026-01-03 00:00:00+00', '2026-12-25 11:47:50.908937+00', 5, 'cy', 'provisional', true),
	(17179869185, -8528304333481746670, '2025-01-01 00:00:00+00', '2026-12-25 11:47:50.980818+00', 9, 'sorter[bot]', 'provisional', true);
INSERT INTO public.lt_labels VALUES
	(1, 68719476742, 'docs', 'b54cd6', '2026-12-25 11:47:50.814208+00', '2026-12-25 11:47:50.814208+00', NULL),
	(1, 68719476741, 'bounty', '17155d', '2026-12-25 11:47:50.876127+00', '2026-12-25 11:47:50.814208+00', NULL),
	(1, 68719476745, 'gone', '8ff341', '2026-12-25 11:47:50.814208+00', '2026-12-25 11:47:50.814208+00', '2026-12-25 11:47:50.890484+00'),
	(2, 9007199254740993, 'bug', '', '-infinity', '2026-12-25 11:48:50.902573+00', NULL),
	(3, 8, 'p::high', '', '-infinity', '2026-12-25 11:48:50.907333+00', NULL),
	(4, -8528304333481746670, 'bug', '', '-infinity', '2026-12-25 11:47:50.976768+00', NULL);
INSERT INTO public.lt_origin VALUES
	(false);
INSERT INTO public.lt_removed_rows VALUES
	(8, 7, 4, 17179869185, 'acme/old', '783');
INSERT INTO public.lt_repo_names VALUES
	('acme/widgets', 1),
	('acme/gizmos', 1),
	('acme/gadgets', 2),
	('gitlab.com/acme/tools/lint', 3),
	('acme/old', 4);
INSERT INTO public.lt_repos OVERRIDING SYSTEM VALUE VALUES
	(1, 'github', 'github.com', 68719476740, 'acme/gizmos', '2026-12-25 11:47:50.894616+00', false, 0, 'tracked', NULL, '2026-12-25 11:47:50.814208+00', 'eea2bd43-4e6a-4d0e-903f-38e6fa66a044', NULL, false, NULL),
	(2, 'github', 'github.com', 5000000000, 'Acme/Gadgets', '-infinity', false, 0, 'tracked', NULL, NULL, 'e57c2ad4-5388-4d80-8637-9bb09efd282b', NULL, false, NULL),
	(3, 'gitlab', 'gitlab.com', 3, 'gitlab.com/acme/tools/lint', '-infinity', true, 0, 'tracked', NULL, NULL, '5c122669-4c36-4e28-92cb-4da4a934cc0b', NULL, false, NULL),
	(4, 'github', 'github.com', NULL, 'acme/old', '-infinity', true, 0, 'tracked', NULL, NULL, 'f781bb3d-5422-49ab-9bc1-006d6151d72a', NULL, true, NULL);
INSERT INTO public.lt_runs OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'full', NULL, false, false, 'done', 6, '', 2, '2026-12-25 11:47:50.82374+00', '2026-12-25 11:47:50.864248+00', '2026-12-25 11:47:50.814208+00', '2026-12-23 17:07:50+00', '2026-12-25 11:47:50.856306+00', '2026-12-25 11:47:50.864248+00', 2, '{"new": 0, "failed": 0, "merged": 0, "points": 3, "targets": 2, "updated": 1, "confirmed": 3, "unchanged": 0}', '', '');
INSERT INTO public.lt_schema_version VALUES
	(1, 0, true, '2026-12-25 11:47:50.604633'),
	(2, 1, true, '2026-12-25 11:47:50.609612'),
	(3, 2, true, '2026-12-25 11:47:50.625803'),
	(4, 3, true, '2026-12-25 11:47:50.63869'),
	(5, 4, true, '2026-12-25 11:47:50.646276'),
	(6, 5, true, '2026-12-25 11:47:50.69665'),
	(7, 6, true, '2026-12-25 11:47:50.697157');
INSERT INTO public.lt_sightings VALUES
	(6442450945, -2169414362913381747, 68719476741, '2026-12-23 12:07:50+00', '2026-12-25 11:47:50.758158+00', 68719476738, 'ann', 'labeled', 'bug', '118cde4a-4d21-1077-8771-000000000006'),
	(6442450945, -5346197634626746502, 68719476745, '2026-12-23 13:07:50+00', '2026-12-25 11:47:50.767787+00', 68719476739, 'bob', 'labeled', 'gone', 'd716b4b1-9395-12f8-8f89-000000000007'),
	(6442450945, -2828770287062438613, 68719476742, '2026-12-23 15:07:50+00', '2026-12-25 11:47:50.772698+00', 68719476739, 'bob', 'labeled', 'docs', 'a3ccd8be-a99c-17bf-8bf9-000000000009'),
	(4294967298, -1325887866828683602, 68719476742, '2026-12-23 16:07:50+00', '2026-12-25 11:47:50.774301+00', 68719476739, 'bob', 'labeled', 'docs', '9e39917c-ca07-1b76-876f-00000000000a'),
	(8589934593, -8573347318503470832, 9007199254740993, '2026-01-02 03:04:05+00', '2026-12-25 11:47:50.904361+00', 6000000000, 'ann', 'labeled', 'bug', 'the-id'),
	(12884901890, -1668069566364448761, 8, '2026-01-03 00:00:00+00', '2026-12-25 11:47:50.908937+00', 5, 'cy', 'labeled', 'p::high', 'the-id');
INSERT INTO public.lt_syncs VALUES
	(1, '2026-12-23 17:07:50+00', '2026-12-25 11:47:53.876127+00', '2026-12-25 11:47:50.864248+00', '2026-12-25 11:47:50.864248+00', NULL, NULL, 0, '-infinity', NULL, '-infinity'),
	(2, NULL, '2026-12-25 11:47:50.902573+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity'),
	(3, NULL, '2026-12-25 11:47:50.907333+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity'),
	(4, NULL, '2026-12-25 11:47:50.976768+00', NULL, NULL, NULL, NULL, 0, '-infinity', NULL, '-infinity');
INSERT INTO public.lt_targets VALUES
	(6442450945, 1, 1, 'pr', 'A title', 68719476739, 'bob', 'merged', false, '2026-12-23 11:47:50+00', '2026-12-23 15:07:50+00', '2026-12-23 14:07:50+00', '2026-12-23 14:07:50+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 11:47:50.85093+00', '{68719476741,68719476745}', 68719476747, '2026-12-23 15:07:50+00', '2026-12-25 11:47:50.772698+00', '2026-12-25 11:47:54.85093+00', 0),
	(4294967298, 1, 2, 'issue', 'A title', 68719476739, 'bob', 'open', false, '2026-12-23 11:57:50+00', '2026-12-23 16:07:50+00', NULL, NULL, NULL, NULL, 'deleted', '2026-12-25 11:47:50.900361+00', NULL, '2026-12-25 11:47:50.829368+00', '{68719476742}', 68719476750, '2026-12-23 16:07:50+00', '2026-12-25 11:47:50.774301+00', NULL, 0),
	(8589934593, 2, 1, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-02 03:04:05+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 0, NULL, '2026-12-25 11:47:50.904361+00', '2026-12-25 11:47:52.904361+00', 0),
	(12884901890, 3, 2, 'issue', NULL, NULL, NULL, 'open', false, NULL, '2026-01-03 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 0, NULL, '2026-12-25 11:47:50.908937+00', '2026-12-25 11:47:52.908937+00', 0),
	(17179869185, 4, 1, 'issue', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', 0, NULL, NULL, NULL, 0);
INSERT INTO public.maintainers VALUES
	('acme/gizmos', '68719476738', 'ann', 'MEMBER', '2026-12-25 11:47:50.862429+00');
INSERT INTO public.processed_events VALUES
	('a19d7729-3f6b-146d-86de-000000000005', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.734216+00'),
	('118cde4a-4d21-1077-8771-000000000006', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.758158+00'),
	('d716b4b1-9395-12f8-8f89-000000000007', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.767787+00'),
	('a70466cf-4fd7-1e44-844b-000000000008', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.770265+00'),
	('a3ccd8be-a99c-17bf-8bf9-000000000009', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.772698+00'),
	('9e39917c-ca07-1b76-876f-00000000000a', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.774301+00'),
	('ba5119b1-7488-158c-88cf-00000000000b', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.876127+00'),
	('59700cd7-2141-1ab5-8b58-00000000000c', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.890484+00'),
	('5219f412-f6a5-1e2b-82b3-00000000000e', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.894616+00'),
	('fc65474b-6597-1dbd-8bd8-00000000000f', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.900361+00'),
	('the-id', 'github', 'done', NULL, NULL, '2026-12-25 11:47:50.904361+00'),
	('the-id', 'gitlab', 'done', NULL, NULL, '2026-12-25 11:47:50.908937+00');
INSERT INTO public.river_migration VALUES
	('main', 1, '2026-12-25 11:47:50.650454+00'),
	('main', 2, '2026-12-25 11:47:50.654925+00'),
	('main', 3, '2026-12-25 11:47:50.668164+00'),
	('main', 4, '2026-12-25 11:47:50.669881+00'),
	('main', 5, '2026-12-25 11:47:50.674131+00'),
	('main', 6, '2026-12-25 11:47:50.682245+00'),
	('main', 7, '2026-12-25 11:47:50.684325+00'),
	('main', 8, '2026-12-25 11:47:50.68955+00');
SELECT pg_catalog.setval('public.label_events_id_seq', 8, true);
SELECT pg_catalog.setval('public.lt_label_changes_id_seq', 2, true);
SELECT pg_catalog.setval('public.lt_repos_id_seq', 4, true);
SELECT pg_catalog.setval('public.lt_runs_id_seq', 1, true);
SELECT pg_catalog.setval('public.lt_schema_version_id_seq', 7, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 1, false);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.label_events
    ADD CONSTRAINT label_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_accounts
    ADD CONSTRAINT lt_accounts_pkey PRIMARY KEY (host, installation, fingerprint);
ALTER TABLE ONLY public.lt_events
    ADD CONSTRAINT lt_events_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_imports
    ADD CONSTRAINT lt_imports_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_label_changes
    ADD CONSTRAINT lt_label_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_label_states
    ADD CONSTRAINT lt_label_states_pkey PRIMARY KEY (target_id, label_id);
ALTER TABLE ONLY public.lt_labels
    ADD CONSTRAINT lt_labels_pkey PRIMARY KEY (repo_id, id);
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
ALTER TABLE ONLY public.lt_runs
    ADD CONSTRAINT lt_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_schema_version
    ADD CONSTRAINT lt_schema_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lt_sightings
    ADD CONSTRAINT lt_sightings_pkey PRIMARY KEY (target_id, id);
ALTER TABLE ONLY public.lt_syncs
    ADD CONSTRAINT lt_syncs_pkey PRIMARY KEY (repo_id);
ALTER TABLE ONLY public.lt_targets
    ADD CONSTRAINT lt_targets_pkey PRIMARY KEY (id);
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
CREATE INDEX idx_label_events_target ON public.label_events USING btree (repo_full_name, target_number, "timestamp");
CREATE INDEX lt_claims_pending ON public.processed_events USING btree (expires_at) WHERE (status = 'pending'::text);
CREATE INDEX lt_label_changes_by_label ON public.lt_label_changes USING btree (repo_id, label_id, at);
CREATE INDEX lt_removed_rows_by_change ON public.lt_removed_rows USING btree (changed_xid, id);
CREATE INDEX lt_repos_by_name ON public.lt_repos USING btree (full_name);
CREATE UNIQUE INDEX lt_repos_name_holder ON public.lt_repos USING btree (lower((full_name)::text));
CREATE INDEX lt_repos_to_fold ON public.lt_repos USING btree (id) WHERE (folds_into IS NOT NULL);
CREATE INDEX lt_repos_to_relabel ON public.lt_repos USING btree (relabel_from) WHERE (relabel_from IS NOT NULL);
CREATE INDEX lt_rows_by_change ON public.label_events USING btree (changed_xid, id) WHERE (changed_xid IS NOT NULL);
CREATE INDEX lt_rows_by_target ON public.label_events USING btree (target_id) WHERE (target_id IS NOT NULL);
CREATE INDEX lt_rows_by_time ON public.label_events USING btree (repo_id, "timestamp") WHERE (repo_id IS NOT NULL);
CREATE INDEX lt_rows_foreign ON public.label_events USING btree (repo_full_name, target_number) WHERE (target_id IS NULL);
CREATE INDEX lt_rows_unsettled ON public.label_events USING btree (repo_id, state) WHERE ((state <> 'confirmed'::text) AND (repo_id IS NOT NULL));
CREATE INDEX lt_runs_finished ON public.lt_runs USING btree (finished_at) WHERE (finished_at IS NOT NULL);
CREATE UNIQUE INDEX lt_runs_open ON public.lt_runs USING btree (repo_id, kind) WHERE (finished_at IS NULL);
CREATE INDEX lt_targets_by_number ON public.lt_targets USING btree (repo_id, number);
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
CREATE TRIGGER lt_record_removal AFTER DELETE ON public.label_events REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_record_truncation BEFORE TRUNCATE ON public.label_events FOR EACH STATEMENT EXECUTE FUNCTION public.lt_record_removal();
CREATE TRIGGER lt_stamp_insert BEFORE INSERT ON public.label_events FOR EACH ROW WHEN ((new.changed_xid IS DISTINCT FROM pg_current_xact_id())) EXECUTE FUNCTION public.lt_stamp();
CREATE TRIGGER lt_stamp_update BEFORE UPDATE ON public.label_events FOR EACH ROW EXECUTE FUNCTION public.lt_stamp();
ALTER TABLE ONLY public.lt_repo_names
    ADD CONSTRAINT lt_repo_names_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_runs
    ADD CONSTRAINT lt_runs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lt_syncs
    ADD CONSTRAINT lt_syncs_repo_id_fkey FOREIGN KEY (repo_id) REFERENCES public.lt_repos(id) ON DELETE CASCADE;
