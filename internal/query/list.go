package query

import (
	"context"
	"iter"
	"math"
	"strconv"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Page selects part of a list.
type Page struct {
	Cursor     string
	Limit      int
	SkipCounts bool // leave out what is counted over all pages, which costs a pass over them
}

// All is the page that holds everything. It is for one target; stream anything wider.
var All = Page{Limit: math.MaxInt32}

// List is a page of items.
type List[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
	Notes
}

// cut drops the item that was read beyond a page's limit, which shows that there is a next page.
func (l *List[T]) cut(limit int, cursorAfter func(last T) *string) {
	if len(l.Items) > limit {
		l.Items, l.NextCursor = l.Items[:limit], cursorAfter(l.Items[limit-1])
	}
}

// On is the target that an item is about.
type On struct {
	TargetType   timeline.TargetType `json:"target_type" enum:"issue,pr"`
	TargetNumber int                 `json:"target_number"`
	Repo         string              `json:"repo_full_name"`
}

// onColumns fill an On.
const onColumns = `h.target_type, h.target_number, h.repo_full_name`

// Key returns the target's key.
func (o On) Key() timeline.TargetKey {
	return timeline.TargetKey{Type: o.TargetType, Number: o.TargetNumber}
}

// Place returns the On of an item that embeds it.
func (o On) Place() On { return o }

// Subject is what a list says of an item's target.
type Subject struct {
	Title       *string `json:"title"`
	AuthorID    *string `json:"author_github_id"`
	AuthorLogin *string `json:"author_login"`
}

// joinSubject gives h what subjectColumns need.
const (
	joinSubject    = ` LEFT JOIN lt_targets target ON target.id = h.target_id`
	subjectColumns = `target.title, target.author_id::text, target.author_login`
)

// Emit takes a stream's next items, and the rest of the answer so far, whose Items is nil.
// It is called at least once.
type Emit[A, T any] func(answer A, items []T) error

// Summary is an answer that is small enough to come whole.
type Summary[T any] interface {
	Answer
	Rows() iter.Seq[T]
}

// Stream gives all of a list.
type Stream[A Answer, T any] = func(context.Context, Scope, Filter, Emit[A, T]) error

const summaryBatch = 1000

// StreamOf gives a summary's rows as a stream. They may be many more than the summary holds.
func StreamOf[A Summary[T], T any](get func(context.Context, Scope, Filter) (A, error)) Stream[A, T] {
	return func(ctx context.Context, scope Scope, f Filter, emit Emit[A, T]) error {
		answer, err := get(ctx, scope, f)
		if err != nil {
			return err
		}
		var batch []T
		for row := range answer.Rows() {
			if len(batch) == summaryBatch {
				if err := emit(answer, batch); err != nil {
					return err
				}
				batch = nil
			}
			batch = append(batch, row)
		}
		return emit(answer, batch)
	}
}

// statement is a list's SQL, whose columns fill a T in order.
type statement[T any] struct {
	query string // up to its conditions
	where *where
	order string
}

// read returns the items that meet one more condition, and any limit.
func (s statement[T]) read(ctx context.Context, q *question, condition, limit string) ([]T, error) {
	return pg.List(ctx, q.tx, pgx.RowToStructByPos[T], s.query+s.where.and(condition)+`ORDER BY `+s.order+` `+limit, s.where.args)
}

// streamBatch is how many items a stream holds at a time.
const streamBatch = 2000

// stream passes all the items to emit, a batch at a time. A cursor leaves the connection
// free between batches, for what must be read about them.
func (s statement[T]) stream(ctx context.Context, q *question, emit func([]T) error) error {
	if q.refusal != nil {
		return q.refusal
	}
	if _, err := q.tx.Exec(ctx, `DECLARE items NO SCROLL CURSOR FOR `+s.query+s.where.String()+`ORDER BY `+s.order, s.where.args); err != nil {
		return err
	}
	for {
		// Not prepared, since one text gives each list's columns.
		items, err := pg.List(ctx, q.tx, pgx.RowToStructByPos[T], `FETCH `+strconv.Itoa(streamBatch)+` FROM items`, pgx.QueryExecModeDescribeExec)
		if err == nil {
			err = emit(items)
		}
		if err != nil || len(items) < streamBatch {
			return err
		}
	}
}
