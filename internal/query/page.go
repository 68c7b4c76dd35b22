package query

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Page selects part of a listing.
type Page struct {
	Cursor string
	Limit  int
}

// All is the page that holds everything.
var All = Page{Limit: math.MaxInt32}

// targetChunk is how many targets byTarget replays at a time.
const targetChunk = 500

// byTarget lists what a view says of a scope's targets, by number. A page holds whole
// targets, and ends with the one that brings it to its limit. A repository is walked in
// ranges of numbers, so a page costs the same wherever it lies.
func byTarget[T interface{ Key() timeline.TargetKey }](ctx context.Context, a *Answers, scope Scope, page Page, query string, w *where, order string) (items []T, next *string, err error) {
	order = ` ORDER BY target_number, target_type, ` + order
	if scope.Target.Number != 0 {
		items, err = pg.List(ctx, a.db, pgx.RowToStructByPos[T], query+w.String()+order, w.args)
		return items, nil, err
	}
	after := int64(0)
	if n, err := targetCursor.parse(page.Cursor, 1); err != nil || (n != nil && (n[0] < 0 || n[0] > timeline.MaxNumber)) {
		return nil, nil, errCursor
	} else if n != nil {
		after = n[0]
	}
	items = []T{}
	for {
		var through *int64
		err := a.report(ctx, scope, func(ctx context.Context) (err error) {
			through, err = pg.One[*int64](ctx, a.db, `
				SELECT max(number) FROM (
					SELECT number FROM (
						(SELECT number FROM lt_targets WHERE repo_id = $1 AND number > $3 ORDER BY number LIMIT $4)
						UNION ALL
						(SELECT DISTINCT target_number FROM label_events
						 WHERE target_id IS NULL AND repo_full_name = $2 AND target_number > $3 ORDER BY 1 LIMIT $4)) n
					ORDER BY number LIMIT $4) n`, scope.Repo.ID, scope.Repo.FullName, after, targetChunk)
			if err != nil || through == nil {
				return err
			}
			w.args["after"], w.args["through"] = after, *through
			more, err := pg.List(ctx, a.db, pgx.RowToStructByPos[T], query+w.and(`target_number > @after AND target_number <= @through`)+order, w.args)
			items = append(items, more...)
			return err
		})
		if err != nil || through == nil {
			return items, nil, err
		}
		for end := page.Limit; end < len(items); end++ {
			if last := items[end-1].Key().Number; items[end].Key().Number != last {
				return items[:end], new(targetCursor.spell(int64(last))), nil
			}
		}
		after = *through
	}
}
