-- Each issue that has moved, with a later one that holds its history. No provider names the two
-- ends reliably, so they are matched by what a move keeps: the author and the time of creation.
CREATE OR REPLACE VIEW lt_transfers AS
WITH twins AS NOT MATERIALIZED (
    SELECT o.id AS target_id, o.repo_id, n.id AS heir_id, n.repo_id AS heir_repo_id, n.confidential AS heir_confidential,
           o.gone, o.read_began_at, n.moved_in_at, o.title = n.title AS same_title, r.platform
    FROM lt_targets o
    JOIN lt_targets n ON n.created_at = o.created_at AND n.type = 'issue' AND n.id <> o.id AND n.author_id IS NOT DISTINCT FROM o.author_id
    JOIN lt_repos r ON r.id = o.repo_id
    JOIN lt_repos nr ON nr.id = n.repo_id AND nr.host = r.host
    -- Of two that have both moved on, the heir came later.
    WHERE o.type = 'issue' AND (n.gone IS NULL OR n.moved_in_at > coalesce(o.moved_in_at, '-infinity') OR (n.moved_in_at IS NULL AND n.gone_at > o.gone_at)))
-- GitLab may leave no sign of the move on the heir, but has times of a millisecond.
SELECT target_id, repo_id, heir_id, heir_repo_id, heir_confidential FROM twins
WHERE gone = 'transferred' AND (moved_in_at IS NOT NULL OR platform = 'gitlab' AND heir_repo_id <> repo_id)
UNION ALL
-- With no webhook, only a full read finds the old one gone. A bot can open many issues in a
-- second, so here the titles must agree too.
SELECT target_id, repo_id, heir_id, heir_repo_id, heir_confidential FROM twins
WHERE moved_in_at IS NOT NULL AND same_title AND heir_repo_id <> repo_id AND (gone = 'missing' OR gone IS NULL AND read_began_at < moved_in_at);
