package github

import (
	"context"
	"slices"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// tailOverlap is how many stored label events a tail reaches back over, in case an event
// became readable after a newer one.
const tailOverlap = 20

// ReadTail implements provider.TailReader. It pages backwards until it meets stored events,
// and so trusts no filter.
func (r *reader) ReadTail(ctx context.Context, key timeline.TargetKey, through int64) (provider.Outcome, error) {
	pages, err := r.fetch(ctx, []timeline.TargetKey{key}, backwards(""))
	if err != nil {
		return provider.Outcome{}, err
	}
	page, now := pages[0], r.now
	if page.err != nil || page.node == nil || page.node.Labels.PageInfo.HasNextPage {
		outcomes, err := r.Read(ctx, []timeline.TargetKey{key})
		if err != nil {
			return provider.Outcome{}, err
		}
		return outcomes[0], nil
	}
	var newest *targetNode // its labels go with the timeline's end
	var items []*targetItem
	for before, known := "", 0; ; {
		if page.doubtful {
			if page, err = r.recheck(ctx, key, page, backwards(before)); err != nil {
				return provider.Outcome{}, err
			}
		}
		if newest == nil {
			newest = page.node
		}
		events := page.node.TimelineItems
		items = slices.Concat(events.Nodes, items)
		for _, item := range events.Nodes {
			if item == nil || labelActions[item.Typename] == "" {
				continue
			}
			if id := nodeNumber(item.ID); id > 0 && id <= through {
				known++
			}
		}
		if known >= tailOverlap || !events.PageInfo.HasPreviousPage {
			break
		}
		if start := events.PageInfo.StartCursor; start == "" || start == before {
			return provider.Outcome{}, errGap
		}
		before = events.PageInfo.StartCursor
		if page, err = r.fetchOne(ctx, key, backwards(before)); err != nil {
			return provider.Outcome{}, err
		}
	}
	newest.TimelineItems.Nodes = items
	snap, err := newest.snapshot(key.Type, now)
	if err != nil {
		return provider.Outcome{}, err
	}
	outcomes := []provider.Outcome{{Snapshot: &snap}}
	r.addLinks(ctx, outcomes, nil)
	return outcomes[0], outcomes[0].Err
}

// backwards returns the variables for the page of a timeline that ends at a cursor.
func backwards(before string) variables {
	vars := nested(0, "", "")
	vars["events"], vars["lastEvents"], vars["eventsBefore"] = (*githubv4.Int)(nil), new(githubv4.Int(eventsPage)), after(before)
	return vars
}
