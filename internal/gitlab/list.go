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

// everyItem is the query for a list of issues or merge requests. It always asks for label
// details, since a list without them would leave its shape in the cache (see itemLabel).
func everyItem() url.Values {
	return url.Values{"state": {"all"}, "scope": {"all"}, "with_labels_details": {"true"}}
}

// cursor is a place in a walk, which takes issues and then merge requests, by update time.
type cursor struct {
	typ  timeline.TargetType
	from int64 // Unix milliseconds; items of this instant are included. Zero for the start.
	// page is above 1 only while whole pages share that instant. The one before it, of
	// size items, ended with the item anchor.
	page, size int
	anchor     int64
}

// cursorFormat begins with the order, so that a place in a walk by creation time is refused.
const cursorFormat = "updated %s %d %d %d %d"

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
	if size := min(max(l.Size*perPage/batchSize, 1), perPage); c.page == 1 || size < c.size {
		c.page, c.size = 1, size // less after a page was too heavy
	}
	page, more, err := r.stubs(ctx, c, l.Since)
	if errors.Is(err, provider.ErrForbidden) {
		err = r.explain(ctx, c.typ, err)
	}
	if err != nil && !errors.Is(err, errHidden) {
		return provider.Page{}, err
	}
	stubs := page.Stubs
	if c.page > 1 && err == nil {
		before := c
		before.page--
		again, _, err := r.stubs(ctx, before, l.Since)
		if err != nil {
			return provider.Page{}, err
		}
		if lastNumber(again.Stubs) != c.anchor { // the pages have shifted, perhaps past an item
			c.page = 1
			page.Next = c.String()
			return page, nil
		}
	}
	switch {
	case more && len(stubs) > 0 && stubs[len(stubs)-1].UpdatedAt.UnixMilli() > c.from:
		c.from, c.page = stubs[len(stubs)-1].UpdatedAt.UnixMilli(), 1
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

// stubs fetches the page at c, and reports whether there is another.
func (r *reader) stubs(ctx context.Context, c cursor, since time.Time) (page provider.Page, more bool, err error) {
	query := everyItem()
	query.Set("order_by", "updated_at")
	query.Set("sort", "asc")
	if from := max(c.from, since.Add(-throttle).UnixMilli()); from > 0 {
		query.Set("updated_after", time.UnixMilli(from).UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	items, rep, err := getPage[issuable](ctx, r, r.path(collections[c.typ]), query, c.page, c.size)
	for _, item := range items {
		if item.numbered() {
			page.Stubs = append(page.Stubs, item.target(c.typ, timeline.Actor{}))
		} else {
			page.Gaps = append(page.Gaps, fmt.Sprintf("GitLab's list of %s has an entry with no number", collections[c.typ][1:]))
		}
	}
	return page, rep.more, err
}

func dated(t timeline.Target) bool { return !t.CreatedAt.IsZero() && !t.UpdatedAt.IsZero() }
