-- The labels on each target at a moment, or at the target's own merge or close, and
-- who had applied them. A change at that very moment counts.
CREATE OR REPLACE FUNCTION lt_labels_at(moment timestamptz, anchor text)
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, label_name varchar, actor_github_id varchar,
               actor_association varchar, state text, actor_login varchar, applied_at timestamptz, label_id bigint, color text,
               platform text, confidential boolean, label_name_then text, row_id bigint, as_of timestamptz)
LANGUAGE sql STABLE AS $$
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

CREATE OR REPLACE VIEW labels_at_merge AS SELECT * FROM lt_labels_at(NULL, 'merged');
CREATE OR REPLACE VIEW labels_at_close AS SELECT * FROM lt_labels_at(NULL, 'closed');
CREATE OR REPLACE FUNCTION labels_at(moment timestamptz) RETURNS SETOF labels_at_merge
LANGUAGE sql STABLE AS $$ SELECT * FROM lt_labels_at(moment, '') $$;
