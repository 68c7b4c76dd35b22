-- The labels that were, or may have been, on each target at its own merge or close, or at a moment,
-- and who had applied them. A change at that very moment counts. The three differ only in the
-- moment: a view that called a function would need the reader's own grants on what that reads.
CREATE OR REPLACE VIEW labels_at_merge AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, s.merged_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_at(s.names, s.renamed_at, s.webhook_name, s.merged_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, s.merged_at) AS estimated, s.with_opening, s.repo_id, s.target_id
FROM lt_spans s WHERE s.merged_at >= s.listed_from AND (s.merged_at < s.listed_until) IS NOT FALSE;

CREATE OR REPLACE VIEW labels_at_close AS
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, s.closed_at AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_at(s.names, s.renamed_at, s.webhook_name, s.closed_at), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, s.closed_at) AS estimated, s.with_opening, s.repo_id, s.target_id
FROM lt_spans s WHERE s.closed_at >= s.listed_from AND (s.closed_at < s.listed_until) IS NOT FALSE;

CREATE OR REPLACE VIEW lt_readable_spans AS SELECT * FROM lt_spans WHERE lt_may_read('label_history');
GRANT SELECT ON lt_readable_spans TO PUBLIC;

CREATE OR REPLACE FUNCTION labels_at(moment timestamptz) RETURNS SETOF labels_at_merge
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
SELECT s.repo_full_name::varchar, s.target_type::varchar, s.target_number, s.label_name::varchar, s.actor_github_id::varchar,
       s.actor_association::varchar, s.state, s.actor_login::varchar, s.applied_at, s.label_id, s.color, s.platform, s.confidential,
       s.label_name_then, CASE WHEN s.state <> 'unconfirmed' THEN s.row_id END AS row_id, moment AS as_of, s.actor_role, s.actor_role_basis,
       coalesce(lt_name_at(s.names, s.renamed_at, s.webhook_name, moment), s.label_name) AS label_name_as_of,
       lt_is_guess(s.started_at, s.earliest_end, moment) AS estimated, s.with_opening, s.repo_id, s.target_id
FROM lt_readable_spans s WHERE moment >= s.listed_from AND (moment < s.listed_until) IS NOT FALSE;
END;
