package store

import (
	"context"
	"strconv"

	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// SetMaintainers replaces a repository's maintainers, and writes only those that changed. An
// empty set keeps the old one.
func (s *Store) SetMaintainers(ctx context.Context, id RepoID, people []timeline.Maintainer) error {
	if len(people) == 0 {
		return nil
	}
	return s.mergeWhenUnlocked(ctx, func(m *merge) error {
		repo, err := m.lockRepo(ctx, id)
		if err != nil {
			return err
		}
		maskAll(m.erased, repo.Host, &people)
		ids := slicex.Map(people, func(p *timeline.Maintainer) string { return strconv.FormatInt(p.ID, 10) })
		m.batch.Queue(`DELETE FROM maintainers WHERE repo_full_name = lower($1) AND github_id <> ALL($2::text[])`, repo.FullName, ids)
		// ON CONFLICT would lock, and so log, even a row that it leaves as it is.
		m.batch.Queue(`
			INSERT INTO maintainers (repo_full_name, github_id, login, association)
			(SELECT DISTINCT ON (id) lower($1), id, login, association
			 FROM unnest($2::text[], $3::text[], $4::text[]) n(id, login, association)
			 ORDER BY id, array_position(ARRAY['OWNER', 'MEMBER', 'COLLABORATOR'], association))
			EXCEPT SELECT repo_full_name, github_id, login, association FROM maintainers WHERE repo_full_name = lower($1)
			ON CONFLICT (repo_full_name, github_id) DO UPDATE
			SET login = EXCLUDED.login, association = EXCLUDED.association, refreshed_at = now()`,
			repo.FullName, ids,
			slicex.Map(people, func(p *timeline.Maintainer) string { return p.Login }),
			slicex.Map(people, func(p *timeline.Maintainer) string { return p.Association }))
		return nil
	})
}
