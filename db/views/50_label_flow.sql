-- Each target's way from one milestone to another. A milestone is 'opened', 'merged', 'closed', or
-- 'label:NAME' for that label's first add. Of several, the first to happen counts.
-- An issue is not on its way to a merge, so with that as the only end it is left out.
--
-- outcome is 'done', 'waiting', 'abandoned' (closed or gone on the way) or 'reversed' (the end came
-- first). Where a label went on with no event the way is estimated: it begins as early and ends as
-- late as it can have, and has no seconds.
CREATE OR REPLACE FUNCTION label_flow(starts text[], ends text[])
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, started_at timestamptz, ended_at timestamptz,
               outcome text, seconds double precision, estimated boolean, confidential boolean, target_id bigint)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT t.repo_full_name, t.target_type, t.target_number, t.started_at, t.ended_at,
           CASE WHEN t.ended_at >= t.started_at THEN 'done' WHEN t.ended_at < t.started_at THEN 'reversed'
                WHEN t.over THEN 'abandoned' ELSE 'waiting' END,
           CASE WHEN NOT g.estimated AND t.ended_at >= t.started_at THEN date_part('epoch', t.ended_at - t.started_at)
                WHEN NOT g.estimated AND t.ended_at IS NULL AND NOT t.over THEN greatest(date_part('epoch', now() - t.started_at), 0) END,
           g.estimated, t.confidential, t.target_id
    FROM (
        SELECT m.repo_full_name, m.target_type, m.target_number, bool_or(m.confidential) AS confidential, max(m.target_id) AS target_id,
               bool_or(m.over) AS over, min(m.started_at) AS started_at, min(m.ended_at) AS ended_at,
               min(m.started_at) FILTER (WHERE m.guess) AS guessed_start, min(m.earliest_end) FILTER (WHERE m.guess) AS guessed_end
        FROM (
            SELECT t.repo_full_name, t.target_type, t.target_number, t.confidential, t.target_id,
                   t.status <> 'open' IS TRUE OR t.gone IS NOT NULL AS over, false AS guess,
                   least(CASE WHEN 'opened' = ANY (starts) THEN t.created_at END, CASE WHEN 'merged' = ANY (starts) THEN t.merged_at END,
                         CASE WHEN 'closed' = ANY (starts) THEN t.closed_at END) AS started_at,
                   least(CASE WHEN 'opened' = ANY (ends) THEN t.created_at END, CASE WHEN 'merged' = ANY (ends) THEN t.merged_at END,
                         CASE WHEN 'closed' = ANY (ends) THEN t.closed_at END) AS ended_at, NULL::timestamptz AS earliest_end
            FROM label_targets t
            UNION ALL
            SELECT i.repo_full_name, i.target_type, i.target_number, i.confidential, i.target_id, false, i.earliest_start IS NOT NULL,
                   CASE WHEN 'label:' || i.label_name = ANY (starts) THEN coalesce(i.earliest_start, i.started_at) END,
                   CASE WHEN 'label:' || i.label_name = ANY (ends) THEN i.started_at END,
                   CASE WHEN 'label:' || i.label_name = ANY (ends) THEN i.earliest_start END
            FROM label_intervals i WHERE 'label:' || i.label_name = ANY (starts || ends)) m
        GROUP BY m.repo_full_name, m.target_type, m.target_number) t
    CROSS JOIN LATERAL (SELECT (t.guessed_start = t.started_at OR t.guessed_end < t.ended_at) IS TRUE AS estimated) g
    WHERE t.started_at IS NOT NULL AND (t.target_type = 'pr' OR ends <> '{merged}');
END;
