package dedup

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// batchRows and batchRepos bound a transaction, and so memory and the time that a
// delivery can wait for one of its targets.
const batchRows, batchRepos = 4000, 100

// span is a repository's targets with the numbers from one to another, both included.
type span struct {
	repo     *mirrorRepo
	from, to int32
	rows     int // about how many it has
}

// batches cuts large repositories up, and packs small ones together.
func (m *mirrorDB) batches(ctx context.Context, repos []*mirrorRepo) iter.Seq2[[]span, error] {
	return func(yield func([]span, error) bool) {
		var packed []span
		rows := 0
		for _, repo := range repos {
			if repo.externalRows == 0 {
				continue
			}
			spans, err := m.split(ctx, repo)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, s := range spans {
				if rows+s.rows > batchRows || len(packed) == batchRepos {
					if !yield(packed, nil) {
						return
					}
					packed, rows = nil, 0
				}
				packed, rows = append(packed, s), rows+s.rows
			}
		}
		if len(packed) > 0 {
			yield(packed, nil)
		}
	}
}

// split cuts a repository into spans of about batchRows rows. No target is cut in two.
func (m *mirrorDB) split(ctx context.Context, repo *mirrorRepo) ([]span, error) {
	var ends []int32
	if repo.externalRows > batchRows {
		var err error
		ends, err = pg.List(ctx, m.store.DB, pgx.RowTo[int32], `
			SELECT DISTINCT target_number FROM (
				SELECT target_number, row_number() OVER (ORDER BY target_number) AS n
				FROM label_events WHERE `+m.isExternal()+` AND repo_full_name = ANY($1) AND target_number > 0) numbered
			WHERE n % $2 = 0 AND target_number < $3 ORDER BY 1`, repo.spellings, batchRows, timeline.MaxNumber)
		if err != nil {
			return nil, fmt.Errorf("count the rows of %s: %w", repo.name, err)
		}
	}
	var spans []span
	var after int32
	for _, end := range append(ends, timeline.MaxNumber) {
		spans, after = append(spans, span{repo, after + 1, end, min(batchRows, repo.externalRows)}), end
	}
	return spans, nil
}
