package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// throttle is how long after updated_at a label edit can leave it unchanged.
const throttle = time.Minute

var collections = map[timeline.TargetType]string{timeline.Issue: "/issues", timeline.PR: "/merge_requests"}

// cursor is a place in a walk, which takes issues and then merge requests, oldest first.
type cursor struct {
	typ  timeline.TargetType
	from int64 // Unix milliseconds; items of this instant are included. Zero for the start.
	// page is above 1 only while whole pages share that instant. The one before it, of
	// size items, ended with the item anchor.
	page, size int
	anchor     int64
}

const cursorFormat = "%s %d %d %d %d"

func start(typ timeline.TargetType) cursor { return cursor{typ: typ, page: 1, size: perPage} }

func (c cursor) String() string {
	return fmt.Sprintf(cursorFormat, c.typ, c.from, c.page, c.size, c.anchor)
}

func parseCursor(text string) (cursor, error) {
	c := start(timeline.Issue)
	if text == "" {
		return c, nil
	}
	_, err := fmt.Sscanf(text, cursorFormat, &c.typ, &c.from, &c.page, &c.size, &c.anchor)
	if err != nil || collections[c.typ] == "" || c.page < 1 || c.size < 1 || c.size > perPage {
		return c, provider.ErrCursor
	}
	return c, nil
}

// List only names targets: their events cost a request each, so the caller first
// drops those that have not changed.
func (r *reader) List(ctx context.Context, l provider.Listing) (provider.Page, error) {
	c, err := parseCursor(l.Cursor)
	if err != nil {
		return provider.Page{}, err
	}
	if c.page == 1 {
		c.size = min(max(l.Size, 1)*perPage/batchSize, perPage) // less after a page was too heavy
	}
	stubs, more, err := r.stubs(ctx, c, l.Since)
	if errors.Is(err, provider.ErrForbidden) {
		err = r.explain(ctx, c.typ, err)
	}
	if err != nil && !errors.Is(err, errTurnedOff) {
		return provider.Page{}, err
	}
	page := provider.Page{Stubs: stubs}
	if c.page > 1 && err == nil {
		before := c
		before.page--
		again, _, err := r.stubs(ctx, before, l.Since)
		if err != nil {
			return provider.Page{}, err
		}
		if lastNumber(again) != c.anchor { // the pages have shifted, perhaps past an item
			c.page = 1
			page.Next = c.String()
			return page, nil
		}
	}
	switch {
	case more && len(stubs) > 0 && sortTime(stubs[len(stubs)-1], l.Since) > c.from:
		c.from, c.page = sortTime(stubs[len(stubs)-1], l.Since), 1
		page.Next = c.String()
	case more:
		c.page, c.anchor = c.page+1, lastNumber(stubs)
		page.Next = c.String()
	case c.typ == timeline.Issue:
		page.Next = start(timeline.PR).String()
	}
	return page, nil
}

func lastNumber(stubs []timeline.Target) int64 {
	if len(stubs) == 0 {
		return 0
	}
	return int64(stubs[len(stubs)-1].Number)
}

// sortTime is what a walk is ordered by. A full one goes by creation, which never moves.
func sortTime(t timeline.Target, since time.Time) int64 {
	if since.IsZero() {
		return t.CreatedAt.UnixMilli()
	}
	return t.UpdatedAt.UnixMilli()
}

// stubs fetches the page at c, and reports whether there is another.
func (r *reader) stubs(ctx context.Context, c cursor, since time.Time) ([]timeline.Target, bool, error) {
	field, from := "created", c.from
	if !since.IsZero() {
		field, from = "updated", max(from, since.Add(-throttle).UnixMilli())
	}
	query := url.Values{"order_by": {field + "_at"}, "sort": {"asc"}, "state": {"all"}, "scope": {"all"}}
	if from > 0 {
		query.Set(field+"_after", time.UnixMilli(from).UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	path := r.path(collections[c.typ])
	items, rep, err := getPage[issuable](ctx, r, path, query, c.page, c.size)
	if err != nil {
		return nil, false, err
	}
	stubs := make([]timeline.Target, len(items))
	for i, item := range items {
		if stubs[i] = item.target(c.typ, timeline.Actor{}); !item.numbered() || !dated(stubs[i]) {
			return nil, false, r.garbled(path)
		}
	}
	return stubs, rep.more, nil
}

func dated(t timeline.Target) bool { return !t.CreatedAt.IsZero() && !t.UpdatedAt.IsZero() }
