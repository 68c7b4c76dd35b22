-- Every span, with the applier's role and the label's name at the time. The present labels and
-- the as-of answers are filters of this view.
CREATE OR REPLACE VIEW lt_spans AS
SELECT s.*, m.association AS actor_association,
       known.role AS actor_role,
       lt_role_basis(known.role, p.changing, s.roles_first_listed_at, s.roles_listed_at, s.applied_at) AS actor_role_basis,
       -- An as-of answer lists it from listed_from until just before listed_until.
       coalesce(s.earliest_start, s.started_at) AS listed_from, coalesce(s.credit_until, s.ended_at) AS listed_until,
       -- The same for the moment of a close or merge, which comes before what the timeline has after it.
       coalesce(s.earliest_start, s.started_at) + s.starts_after_close::integer * interval '1 microsecond' AS closing_from,
       coalesce(s.credit_until, s.ended_at) + s.ends_after_close::integer * interval '1 microsecond' AS closing_until,
       CASE WHEN s.by_webhook THEN s.seen_name END AS webhook_name,
       -- A timeline may carry a later name than the label had then.
       coalesce(CASE WHEN NOT s.by_webhook AND s.renamed THEN
                    (SELECT (array_agg(n.value ORDER BY n.valid_from))[1] FROM lt_periods n
                     WHERE (n.repo_id, n.fact, n.subject) = (s.repo_id, 'label_name', s.label_id) AND n.valid_until > s.applied_at HAVING bool_or(n.value = s.seen_name)) END,
                s.seen_name, s.label_name) AS label_name_then
FROM lt_stored_spans s
LEFT JOIN maintainers m ON m.repo_full_name = lower(s.repo_full_name) AND m.github_id = s.actor_github_id
LEFT JOIN lt_roles p ON lt_is_role_of(p, s.repo_id, s.actor_github_id, s.applied_at)
CROSS JOIN LATERAL (SELECT lt_role(p.role, s.actor_github_id, s.roles_first_listed_at, s.roles_partial_during, s.applied_at) AS role) known;

