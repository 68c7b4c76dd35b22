package query

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/share"
	"labeltrail/internal/timeline"
)

// The feed has two phases. The first lists the rows by id, and remembers the oldest
// transaction that was running when it began. The second lists each row's last change from
// that transaction on, by (transaction, id), but only below the oldest one still running.
// Whatever commits later has a transaction at or above that horizon, and so sorts after
// every cursor given out: nothing can be skipped.
//
// A restored disk has the same identity, and its counter of transactions soon passes any cursor. So a
// page is given out only after a mark has been committed, which the cursor names. A database
// that has the mark has all that the page showed.

// ErrCursorGone refuses a feed's cursor from before a restore, or from another database.
var ErrCursorGone = errors.New("the cursor is from another database, or from before this one was restored or failed over: " +
	"empty your copy, and begin again with no cursor")

// Change is the last thing that happened to a row.
type Change struct {
	Kind       string  `json:"change" enum:"added,confirmed,changed,merged,removed" doc:"Put row in your copy by id, or delete id if there is no row."`
	ID         int64   `json:"id"`
	MergedInto *int64  `json:"merged_into,omitempty" doc:"The row that now stands for the same action."`
	Row        *Record `json:"row,omitempty"`
}

// FeedPage is some changes, and the place after them.
type FeedPage struct {
	Items []Change `json:"items"`
	FeedMark
}

// FeedMark is a place in the feed.
type FeedMark struct {
	NextCursor string `json:"next_cursor" doc:"Never null: keep it with your copy."`
	CaughtUp   bool   `json:"caught_up" doc:"False while more is to come, if only once an open transaction ends."`
}

// feedPlace is what a feed's cursor holds.
type feedPlace struct {
	database, scope int64 // hashes
	listing         bool  // in the first phase
	xid, id         int64
	run, mark       int64 // a row of lt_feed_marks, by its start in microseconds; mark is 0 if none could be written
}

func (p feedPlace) cursor() string {
	listing := int64(0)
	if p.listing {
		listing = 1
	}
	return feedCursor.spell(p.database, p.scope, listing, p.xid, p.id, p.run, p.mark)
}

// parseFeedPlace returns nil for an empty cursor.
func parseFeedPlace(cursor string) (*feedPlace, error) {
	n, err := feedCursor.parse(cursor, 7)
	if unmarked, _ := feedCursor.parse(cursor, 5); unmarked != nil { // consumers keep theirs across upgrades
		n = append(unmarked, 0, 0)
	}
	if n == nil {
		return nil, err
	}
	if n[2]&^1 != 0 || n[3] < 0 {
		return nil, errCursor
	}
	return &feedPlace{n[0], n[1], n[2] == 1, n[3], n[4], n[5], n[6]}, nil
}

func hashOf(text string) int64 {
	h := fnv.New32a()
	h.Write([]byte(text))
	return int64(h.Sum32())
}

// feedPoll is how often a waiting consumer looks again. It holds no connection between.
const feedPoll = 200 * time.Millisecond

// Feed returns the changes in a scope after a cursor. If there are none, it waits for
// some until wait is closed.
func (a *Answers) Feed(ctx context.Context, scope Scope, page Page, wait <-chan struct{}) (FeedPage, error) {
	place, err := parseFeedPlace(page.Cursor)
	if err != nil {
		return FeedPage{}, err
	}
	for {
		var result FeedPage
		if result, place, err = a.feed(ctx, scope, place, page.Limit); err != nil || len(result.Items) > 0 {
			return result, err
		}
		share.GiveUp(ctx)
		select {
		case <-wait:
			return result, nil
		case <-ctx.Done():
			return FeedPage{}, ctx.Err()
		case <-time.After(feedPoll):
		}
		if err := share.Take(ctx, share.Lookup); err != nil {
			return FeedPage{}, err
		}
	}
}

func (a *Answers) feed(ctx context.Context, scope Scope, from *feedPlace, limit int) (FeedPage, *feedPlace, error) {
	var identity string
	var oldest, next uint64
	var run time.Time
	timelineID, err := a.walTimeline(ctx)
	if err == nil {
		// A logical restore makes a new table, and a physical one or a failover a new timeline.
		err = a.db.QueryRow(ctx, `
			SELECT concat_ws(' ', (pg_control_system()).system_identifier, $1::integer,
			                 (SELECT oid FROM pg_database WHERE datname = current_database()), 'label_events'::regclass::oid),
			       pg_snapshot_xmin(pg_current_snapshot()), pg_snapshot_xmax(pg_current_snapshot()), pg_postmaster_start_time()`, timelineID).Scan(&identity, &oldest, &next, &run)
	}
	if err != nil {
		return FeedPage{}, nil, fmt.Errorf("read the feed: %w", err)
	}
	name := ""
	if scope.Repo.ID == unregistered {
		name = scope.Repo.FullName
	}
	at := feedPlace{hashOf(identity), hashOf(fmt.Sprint(scope.Repo.ID, name, scope.Target, scope.PublicOnly)), true, int64(oldest), math.MinInt64, 0, 0}
	if from != nil {
		if err := a.resume(ctx, from, run); err != nil {
			return FeedPage{}, nil, err
		}
		if from.database != at.database || from.xid > int64(next) {
			return FeedPage{}, nil, ErrCursorGone
		}
		if from.scope != at.scope {
			return FeedPage{}, nil, timeline.Errorf(timeline.ErrInvalid, "the cursor is from the feed of another repository, or was taken with a key and used without, or the reverse: ask as you did then, or begin again with no cursor")
		}
		at = *from
	}

	page := FeedPage{Items: []Change{}}
	if at.listing {
		err = a.listRows(ctx, scope, &at, limit, &page)
	}
	if err == nil && !at.listing {
		err = a.listChanges(ctx, scope, &at, int64(oldest), limit, &page)
	}
	if err == nil && (len(page.Items) > 0 || at.run == 0) {
		err = a.mark(ctx, &at, run)
	}
	if err != nil {
		return FeedPage{}, nil, fmt.Errorf("read the feed: %w", err)
	}
	page.NextCursor = at.cursor()
	return page, &at, nil
}

// resume checks a place from another run of PostgreSQL against its mark.
func (a *Answers) resume(ctx context.Context, at *feedPlace, run time.Time) error {
	if at.run == run.UnixMicro() || at.run == 0 {
		return nil
	}
	marked, err := pg.One[bool](ctx, a.db, `SELECT EXISTS (SELECT FROM lt_feed_marks WHERE run_started_at = $1 AND xid >= $2)`, time.UnixMicro(at.run), uint64(at.mark))
	if err != nil {
		return fmt.Errorf("read the feed: %w", err)
	}
	if !marked || at.mark == 0 {
		return ErrCursorGone
	}
	if at.xid > at.mark { // empty pages moved it on, over transactions whose numbers a restore gives out again
		at.xid, at.id = at.mark, math.MinInt64
	}
	return nil
}

// mark commits a mark for a place in this run. Where nothing can be written, as on a standby, the
// place holds only for this run.
func (a *Answers) mark(ctx context.Context, at *feedPlace, run time.Time) error {
	var xid uint64
	err := a.db.QueryRow(ctx, `SELECT lt_mark_feed()`).Scan(&xid)
	if at.run, at.mark = run.UnixMicro(), int64(xid); pg.ReadOnly(err) {
		return nil
	}
	return err
}

// walTimeline returns the timeline that the server writes, which begins each WAL file's name.
// The last checkpoint's lags behind a promotion, so it serves only where no WAL file can be
// named, as on a standby.
func (a *Answers) walTimeline(ctx context.Context) (int, error) {
	id, err := pg.One[int](ctx, a.db, `SELECT ('x' || left(pg_walfile_name('1/1'), 8))::bit(32)::integer WHERE NOT pg_is_in_recovery()`)
	if err != nil && !pg.Unavailable(err) {
		return pg.One[int](ctx, a.db, `SELECT timeline_id FROM pg_control_checkpoint()`)
	}
	return id, err
}

// listRows fills page from the first phase, and moves at on.
func (a *Answers) listRows(ctx context.Context, scope Scope, at *feedPlace, limit int, page *FeedPage) error {
	w := newWhere().rows(scope).add(`id > @id`, pgx.NamedArgs{"id": at.id, "limit": limit})
	var r Record
	b := &pgx.Batch{}
	pg.Each(b, `SELECT `+recordColumns+` FROM label_events h`+w.String()+`ORDER BY id LIMIT @limit`, []any{w.args}, r.fields(), func() {
		page.Items, at.id = append(page.Items, Change{Kind: "added", ID: r.ID, Row: new(r)}), r.ID
	})
	if err := a.db.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	if len(page.Items) < limit {
		at.listing, at.id = false, math.MinInt64
	}
	return nil
}

// listChanges fills the rest of page from the second phase, and moves at on. No
// transaction below horizon was running before it began.
func (a *Answers) listChanges(ctx context.Context, scope Scope, at *feedPlace, horizon int64, limit int, page *FeedPage) error {
	// A stamp from the future came with a restore, and the first phase has listed its row.
	w := newWhere().rows(scope).add(`changed_xid >= @xid AND (changed_xid, id) > (@xid, @id) AND changed_xid < pg_snapshot_xmax(pg_current_snapshot())`,
		pgx.NamedArgs{"xid": uint64(at.xid), "id": at.id, "limit": limit - len(page.Items) + 1})
	var c Change
	var r Record
	var xid uint64
	var settled bool
	page.CaughtUp = true
	b := &pgx.Batch{}
	// Statistics never know the newest transactions, and would have each page sort all that follows it.
	b.Queue(`SELECT set_config('enable_sort', 'off', true)`)
	b.Queue(`SELECT changed_xid, settled, change, merged_into, id AS key, `+recordColumns+` FROM label_feed h`+w.String()+`ORDER BY changed_xid, h.id LIMIT @limit`, w.args).Query(func(rows pgx.Rows) error {
		head := []any{&xid, &settled, &c.Kind, &c.MergedInto, &c.ID}
		headOnly, rowOnly := append(head, make([]any, len(r.fields()))...), append(make([]any, len(head)), r.fields()...)
		for rows.Next() {
			if err := rows.Scan(headOnly...); err != nil {
				return err
			}
			if !settled || len(page.Items) == limit {
				page.CaughtUp = false
				break
			}
			if c.Row = nil; c.Kind != "merged" && c.Kind != "removed" {
				if err := rows.Scan(rowOnly...); err != nil {
					return err
				}
				c.Row = new(r)
			}
			page.Items, at.xid, at.id = append(page.Items, c), int64(xid), c.ID
		}
		return rows.Err()
	})
	if err := a.db.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	if len(page.Items) < limit && at.xid < horizon {
		at.xid, at.id = horizon, math.MinInt64 // so that other scopes' changes are not read again
	}
	return nil
}
