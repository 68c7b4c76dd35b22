-- The labels that were, or may have been, on each target at its own merge or close, or at a moment,
-- and who had applied them. A change at that very moment counts, unless the timeline has it after the
-- merge or close. They differ only in the moment: a view that called a function would need the reader's own grants on what that reads.
CREATE OR REPLACE VIEW labels_at_merge AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, s.merged_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, s.merged_at) AS estimated, s.with_opening, s.repo_id, s.target_id,
       coalesce(n.basis, 'assumed') AS label_name_basis, s.pushed_since
FROM lt_spans s LEFT JOIN lt_periods n ON lt_is_period_of(n, s.repo_id, 'label_name', s.label_id, s.merged_at)
WHERE s.merged_at >= s.closing_from AND (s.merged_at < s.closing_until) IS NOT FALSE;

-- Each close was its target's last from as_of until closed_until. So a period's closes, as things
-- stood at its end, are those in it for which (closed_until <= the end) IS NOT TRUE.
CREATE OR REPLACE VIEW labels_at_each_close AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, c.closed_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_in(n.value, n.seen_at, s.webhook_name, s.applied_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, c.closed_at)
           -- Where the reopening is a guess, so is how long the close stood.
           OR c.closed_until IS NOT NULL AND (SELECT count(*) > 0 FROM lt_state_changes r WHERE r.target_id = c.target_id AND r.latest_at = c.closed_until) AS estimated,
       s.with_opening, s.repo_id, s.target_id, coalesce(n.basis, 'assumed') AS label_name_basis, c.closed_until, c.seq AS close_seq
FROM lt_spans s
JOIN lt_state_changes c ON c.target_id = s.target_id AND c.repo_id = s.repo_id
LEFT JOIN lt_periods n ON lt_is_period_of(n, s.repo_id, 'label_name', s.label_id, c.closed_at)
WHERE c.closed_at >= s.closing_from AND (c.closed_at < s.closing_until) IS NOT FALSE;

CREATE OR REPLACE VIEW labels_at_close AS
SELECT repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association, state, actor_login, applied_at, label_id,
       color, platform, confidential, label_name_then, row_id, as_of, actor_role, actor_role_basis, label_name_as_of, estimated, with_opening,
       repo_id, target_id, label_name_basis
FROM labels_at_each_close WHERE closed_until IS NULL;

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
