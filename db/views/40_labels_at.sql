-- The labels that were, or may have been, on each target at its own merge or close, or at a moment,
-- and who had applied them. A change at that very moment counts. The three differ only in the
-- moment: a view that called a function would need the reader's own grants on what that reads.
CREATE OR REPLACE VIEW labels_at_merge AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, s.merged_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, s.merged_at) AS estimated, s.with_opening, s.repo_id, s.target_id,
       coalesce(n.basis, 'assumed') AS label_name_basis, s.pushed_since
FROM lt_spans s LEFT JOIN lt_periods n ON lt_is_period_of(n, s.repo_id, 'label_name', s.label_id, s.merged_at)
WHERE s.merged_at >= s.listed_from AND (s.merged_at < s.listed_until) IS NOT FALSE;

CREATE OR REPLACE VIEW labels_at_close AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, s.closed_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, s.closed_at) AS estimated, s.with_opening, s.repo_id, s.target_id,
       coalesce(n.basis, 'assumed') AS label_name_basis
FROM lt_spans s LEFT JOIN lt_periods n ON lt_is_period_of(n, s.repo_id, 'label_name', s.label_id, s.closed_at)
WHERE s.closed_at >= s.listed_from AND (s.closed_at < s.listed_until) IS NOT FALSE;

CREATE OR REPLACE VIEW lt_readable_spans AS SELECT * FROM lt_spans WHERE lt_may_read('label_history');
CREATE OR REPLACE VIEW lt_readable_names AS
SELECT repo_id, subject AS label_id, valid_from, valid_until, value, basis, seen_at FROM lt_periods WHERE fact = 'label_name' AND lt_may_read('label_history');
GRANT SELECT ON lt_readable_spans, lt_readable_names TO PUBLIC;

CREATE OR REPLACE FUNCTION labels_at(moment timestamptz) RETURNS SETOF labels_at_merge
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, moment AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, moment) AS estimated, s.with_opening, s.repo_id, s.target_id,
       coalesce(n.basis, 'assumed') AS label_name_basis, NULL::boolean AS pushed_since -- it is known only up to the merge
FROM lt_readable_spans s
LEFT JOIN lt_readable_names n ON n.repo_id = s.repo_id AND n.label_id = s.label_id AND moment >= n.valid_from AND moment < n.valid_until
WHERE moment >= s.listed_from AND (moment < s.listed_until) IS NOT FALSE;
END;
