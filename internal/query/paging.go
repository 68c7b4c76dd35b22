package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// No index has a list's order, so PostgreSQL would sort it whole before a LIMIT. So a page
// first asks an index how far its items probably reach, and reads the view only that far.
// If a filter leaves too few, it reads on in growing steps.
const (
	stepGrowth = 4
	maxTargets = 4096 // in one step
)

// targetOrder begins the order of a list by target.
const targetOrder = `h.repo_full_name COLLATE "C", h.target_number, h.target_type`

// timeIndex finds the targets that have a time in a period, where no other has any item.
type timeIndex struct {
	table, time    string // indexed on repo_id and time
	target, number string // a row's target, by its id and by its number
}

var (
	byOpening       = &timeIndex{`lt_targets`, `created_at`, `id`, `number`}
	byMerge         = &timeIndex{`lt_targets`, `derived_merged_at`, `id`, `number`}
	byClose         = &timeIndex{`lt_state_changes`, `closed_at`, `target_id`, `lt_target_number(target_id)`}
	byIntervalStart = &timeIndex{`lt_intervals`, `started_at`, `target_id`, `lt_target_number(target_id)`}
)

const (
	// noWorkers is for a page's statements, which take less time than starting a parallel worker does.
	noWorkers = `SET LOCAL max_parallel_workers_per_gather = 0`
	// byLookUps is also for one that names no targets. At the default cost of a look-up,
	// PostgreSQL would read them all to join a few dozen.
	byLookUps = noWorkers + `; SET LOCAL random_page_cost = 1.1`
)

// targetPlace is a number in a repository.
type targetPlace struct {
	Repo   string
	Number int
}

// pageByTarget returns a page of a list in targetOrder. A page holds whole targets, and ends
// with the one that brings it to its limit. index is nil unless a period narrows the list.
func pageByTarget[T interface{ Place() On }](ctx context.Context, q *question, s statement[T], index *timeIndex, page Page) (items []T, next *string, err error) {
	if q.scope.IsTarget() {
		items, err = s.read(ctx, q, `true`, ``)
		return items, nil, err
	}
	after, err := q.parseTargetCursor(page.Cursor)
	if err != nil {
		return nil, nil, err
	}
	if _, err := q.tx.Exec(ctx, noWorkers); err != nil {
		return nil, nil, err
	}
	items = []T{}
	for size := min(page.Limit+1, maxTargets); ; size = min(size*stepGrowth, maxTargets) {
		places, err := q.nextTargets(ctx, index, after, size)
		if err != nil || len(places) == 0 {
			return items, nil, err
		}
		last := places[len(places)-1]
		s.where.bind(pgx.NamedArgs{
			"step_repos": slices.Compact(slicex.Map(places, func(p *targetPlace) string { return p.Repo })),
			"numbers":    slicex.Map(places, func(p *targetPlace) int { return p.Number }),
			"after_repo": after.Repo, "after_number": after.Number, "last_repo": last.Repo, "last_number": last.Number,
		})
		more, err := s.read(ctx, q, `h.repo_full_name = ANY (@step_repos::text[]) AND h.target_number = ANY (@numbers::integer[])
			AND (h.repo_full_name <> @after_repo OR h.target_number > @after_number) AND (h.repo_full_name <> @last_repo OR h.target_number <= @last_number)`, ``)
		if err != nil {
			return nil, nil, err
		}
		items = append(items, more...)
		for end := page.Limit; end < len(items); end++ {
			if place := placeOf(items[end-1].Place()); placeOf(items[end].Place()) != place {
				return items[:end], q.targetCursor(place), nil
			}
		}
		if after = last; len(places) < size {
			return items, nil, nil
		}
	}
}

func placeOf(o On) targetPlace { return targetPlace{o.Repo, o.TargetNumber} }

// nextTargets returns the first places after one that may have items.
func (q *question) nextTargets(ctx context.Context, index *timeIndex, after targetPlace, size int) ([]targetPlace, error) {
	repos := slices.DeleteFunc(slices.Clone(q.repos), func(r store.Repo) bool { return r.FullName < after.Repo })
	w := newWhere().bind(pgx.NamedArgs{"ids": idsOf(repos), "names": namesOf(repos), "after_repo": after.Repo, "after_number": after.Number, "size": size})
	candidates := `SELECT number FROM lt_targets WHERE repo_id = r.id`
	if index != nil && q.Period != (when.Period{}) {
		// The index is read for all of the period, so it serves only to cross a gap: where
		// fewer than a tenth of the next targets are in the period.
		w.period(index.time, q.Period)
		inGap, err := pg.One[bool](ctx, q.tx, `
			SELECT count(*) < 10
			FROM (SELECT id AS sampled FROM lt_targets WHERE repo_id = (@ids::integer[])[1] AND number > @after_number ORDER BY number LIMIT 100) t
			WHERE EXISTS (SELECT FROM `+index.table+w.and(index.target+` = sampled`)+`OFFSET 0)`, w.args)
		if err != nil {
			return nil, err
		}
		if inGap {
			// Without OFFSET 0, PostgreSQL may walk through the gap by number.
			candidates = `SELECT ` + index.number + ` FROM ` + index.table + w.and(`repo_id = r.id`) + `OFFSET 0`
		}
	}
	const beyond = ` > CASE WHEN r.name = @after_repo THEN @after_number ELSE 0 END ORDER BY 1 LIMIT @size`
	return pg.List(ctx, q.tx, pgx.RowToStructByPos[targetPlace], `
		SELECT r.name, n.number
		FROM unnest(@ids::integer[], @names::text[]) WITH ORDINALITY r (id, name, rank)
		CROSS JOIN LATERAL (
			(SELECT DISTINCT number FROM (`+candidates+`) c (number) WHERE number`+beyond+`)
			UNION
			(SELECT DISTINCT target_number FROM label_events WHERE target_id IS NULL AND repo_full_name = r.name AND target_number`+beyond+`)) n
		ORDER BY r.rank, n.number LIMIT @size`, w.args)
}

func (q *question) targetCursor(p targetPlace) *string {
	if q.scope.Repo.FullName != "" {
		return new(targetCursor.spell(int64(p.Number)))
	}
	return new(wideTargetCursor.spell(int64(p.Number), timeline.StandInID(p.Repo)))
}

func (q *question) parseTargetCursor(cursor string) (targetPlace, error) {
	kind, count := wideTargetCursor, 2
	if q.scope.Repo.FullName != "" {
		kind, count = targetCursor, 1
	}
	n, err := kind.parse(cursor, count)
	if n == nil {
		return targetPlace{}, err
	}
	i := slices.IndexFunc(q.repos, func(r store.Repo) bool { return count == 1 || timeline.StandInID(r.FullName) == n[1] })
	if i < 0 || n[0] < 0 || n[0] > timeline.MaxNumber {
		return targetPlace{}, errCursor
	}
	return targetPlace{q.repos[i].FullName, int(n[0])}, nil
}

// direction is a way through time, as the SQL that differs between the two.
type direction struct{ order, beyond, notBeyond string }

var (
	forwards  = direction{"ASC", ">", "<="}
	backwards = direction{"DESC", "<", ">="}
)

// pageByTime returns up to limit items of a list of actions, from beyond a position if there
// is one. ties are the two columns that order the items of one instant.
func pageByTime[T any](ctx context.Context, q *question, s statement[T], ties [2]string, d direction, from *position, limit int) ([]T, error) {
	s.order = d.orderBy(ties)
	window, edges := `true`, newWhere().period(`"timestamp"`, q.Period).bind(pgx.NamedArgs{"repo_ids": idsOf(q.repos)})
	if from != nil {
		at, err := s.storedTime(ctx, q, ties, *from)
		if err != nil {
			return nil, err
		}
		window = fmt.Sprintf(`h."timestamp" %s= @at AND (h."timestamp", %s, %s) %[1]s (@at, @seq, @id)`, d.beyond, ties[0], ties[1])
		s.where.bind(pgx.NamedArgs{"at": at, "seq": from.seq, "id": from.id})
		edges.add(`"timestamp" `+d.beyond+` @edge`, pgx.NamedArgs{"edge": at})
	}
	if _, err := q.tx.Exec(ctx, byLookUps); err != nil {
		return nil, err
	}
	items := []T{}
	for size := stepGrowth * limit; ; size *= stepGrowth {
		edge, err := q.timeOfNthRow(ctx, edges, d, size)
		if err != nil {
			return nil, err
		}
		condition := window
		if edge != nil {
			condition += ` AND h."timestamp" ` + d.notBeyond + ` ` + s.where.arg(*edge)
		}
		more, err := s.read(ctx, q, condition, `LIMIT `+s.where.arg(limit-len(items)))
		if items = append(items, more...); err != nil || edge == nil || len(items) == limit {
			return items, err
		}
		window = `h."timestamp" ` + d.beyond + ` ` + s.where.arg(*edge)
		edges.add(`"timestamp" `+d.beyond+` `+edges.arg(*edge), nil)
	}
}

// storedTime returns the time of the item at a position. Its own differs if it was read as
// pg.Earliest or pg.Latest.
func (s statement[T]) storedTime(ctx context.Context, q *question, ties [2]string, p position) (pgtype.Timestamptz, error) {
	if p.at.After(pg.Earliest) && p.at.Before(pg.Latest) {
		return pgtype.Timestamptz{Time: p.at, Valid: true}, nil
	}
	item := s.query + s.where.and(fmt.Sprintf(`(%s, %s) = (%s, %s)`, ties[0], ties[1], s.where.arg(p.seq), s.where.arg(p.id)))
	return pg.One[pgtype.Timestamptz](ctx, q.tx, `SELECT coalesce(max("timestamp"), `+s.where.arg(p.at)+`) FROM (`+item+`) item`, s.where.args)
}

func (d direction) orderBy(ties [2]string) string {
	return fmt.Sprintf(`h."timestamp" %s, %s %[1]s, %[3]s %[1]s`, d.order, ties[0], ties[1])
}

// timeOfNthRow returns nil if the scope has fewer rows, or is only one target.
func (q *question) timeOfNthRow(ctx context.Context, w *where, d direction, n int) (*time.Time, error) {
	if q.scope.IsTarget() {
		return nil, nil
	}
	return pg.One[*time.Time](ctx, q.tx, `SELECT (
		SELECT e."timestamp" FROM unnest(@repo_ids::integer[]) r (id)
		CROSS JOIN LATERAL (SELECT "timestamp" FROM label_events`+w.and(`repo_id = r.id`)+`ORDER BY 1 `+d.order+` LIMIT @n) e
		ORDER BY 1 `+d.order+` OFFSET @n::bigint - 1 LIMIT 1)`, w.bind(pgx.NamedArgs{"n": int64(n)}).args)
}
