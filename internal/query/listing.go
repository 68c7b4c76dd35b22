package query

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// This file pages, counts and streams the lists that go by target, or by length.

// Counted is a page of a list that can say how long it is.
type Counted[T any] struct {
	List[T]
	Total *int64 `json:"total,omitempty" doc:"Of the items on all pages. Given if this page is the whole answer, or with counts=true."`
}

// Rank is an item's place in a list by length.
type Rank struct {
	Shortness  float64 `json:"-"`
	TargetHash int64   `json:"-"`
	Tie        int64   `json:"-"`
}

func (r Rank) rank() Rank { return r }

// rankedAt is the moment at which a list's lengths are compared. It is its first page's, since
// running clocks overtake stopped ones.
const rankedAt = `@ranked_at::timestamptz`

// ranking returns the columns that fill a Rank, and the list's order. length is as of rankedAt, and
// tie tells one target's items apart.
func (q *question) ranking(length, tie, byTarget string) (columns, order string) {
	if !q.Longest {
		return `0::float8, 0::bigint, 0::bigint`, byTarget
	}
	columns = `-coalesce(` + length + `, -1), hashtext(h.repo_full_name)::bigint << 32 | h.target_number::bigint << 1 | (h.target_type = 'pr')::integer,
		hashtextextended(` + tie + `, 0)`
	return columns, columns
}

type listed interface {
	Place() On
	rank() Rank
}

// listing is a list whose items end with a Rank.
type listing[T listed] struct {
	statement func(*question) statement[T]
	index     *timeIndex // as for pageByTarget
}

func (l listing[T]) page(ctx context.Context, a *Answers, scope Scope, f Filter, page Page) (result Counted[T], err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		s := l.statement(q)
		if q.Longest {
			result.List, err = pageByLength(ctx, q, s, page)
		} else {
			result.Items, result.NextCursor, err = pageByTarget(ctx, q, s, l.index, page)
		}
		switch result.Notes = q.Notes; {
		case err != nil:
		case page.Cursor == "" && result.NextCursor == nil:
			result.Total = new(int64(len(result.Items)))
		case !page.SkipCounts:
			result.Total, err = s.count(ctx, q)
		}
		return err
	})
	return result, err
}

func (l listing[T]) stream(ctx context.Context, a *Answers, scope Scope, f Filter, emit Emit[Counted[T], T]) error {
	return a.askToStream(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) error {
		s, total := l.statement(q), int64(0)
		s.where.args["ranked_at"] = time.Now()
		return s.stream(ctx, q, func(items []T) error {
			total += int64(len(items))
			return emit(Counted[T]{List[T]{Notes: q.Notes}, &total}, items)
		})
	})
}

func (s statement[T]) count(ctx context.Context, q *question) (*int64, error) {
	return pg.One[*int64](ctx, q.tx, `SELECT count(*) FROM (`+s.query+s.where.String()+`) h`, s.where.args)
}

func pageByLength[T listed](ctx context.Context, q *question, s statement[T], page Page) (list List[T], err error) {
	n, err := lengthCursor.parse(page.Cursor, 4)
	if err != nil {
		return list, err
	}
	moment, beyond := time.Now().Truncate(time.Microsecond), `true`
	if n != nil {
		if moment = time.UnixMicro(n[0]); moment.Year() < 0 || moment.Year() > maxCursorYear {
			return list, errCursor
		}
		beyond = `(` + s.order + `) > (@shortness, @target_hash, @tie)`
		s.where.bind(pgx.NamedArgs{"shortness": math.Float64frombits(uint64(n[1])), "target_hash": n[2], "tie": n[3]})
	}
	s.where.args["ranked_at"] = moment
	if _, err := q.tx.Exec(ctx, byLookUps); err != nil {
		return list, err
	}
	list.Items, err = s.read(ctx, q, beyond, `LIMIT `+s.where.arg(page.Limit+1))
	list.cut(page.Limit, func(last T) *string {
		r := last.rank()
		return new(lengthCursor.spell(moment.UnixMicro(), int64(math.Float64bits(r.Shortness)), r.TargetHash, r.Tie))
	})
	return list, err
}
