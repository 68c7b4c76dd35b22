package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	eventsPage      = 100
	smallEventsPage = 10 // for a target that is too heavy even by itself
)

// nested returns the variables that page a target's timeline and labels.
func nested(events int, eventsAfter, labelsAfter string) variables {
	return variables{
		"events": new(githubv4.Int(events)), "eventsAfter": after(eventsAfter), "labelsAfter": after(labelsAfter),
		"lastEvents": (*githubv4.Int)(nil), "eventsBefore": after(""),
	}
}

func countHidden(errs []queryError) (n int) {
	for _, e := range errs {
		if e.hidesEvent() {
			n++
		}
	}
	return n
}

// fetched is one page of one target.
type fetched struct {
	node     *targetNode
	doubtful bool // it has null timeline items that no error accounts for
	absent   bool // GitHub says that there is no such target
	err      error
}

type fetchReply struct {
	common
	Repository map[string]*targetNode
}

// fetch asks for a page of each target, by number under an alias, in one request.
func (r *reader) fetch(ctx context.Context, keys []timeline.TargetKey, vars variables) ([]fetched, error) {
	shape, aliases := newBatchQuery(keys, issueSelection(), vars)
	var q fetchReply
	errs, err := r.query(ctx, shape, &q, vars)
	if err != nil {
		return nil, err
	}
	for _, e := range errs {
		if !slices.Contains(aliases, e.step(1)) || (len(keys) > 1 && e.overLimit()) {
			return nil, e.asError()
		}
	}
	results := make([]fetched, len(keys))
	for i, key := range keys {
		f := &results[i]
		f.node = q.Repository[aliases[i]]
		own := slices.DeleteFunc(slices.Clone(errs), func(e queryError) bool { return e.step(1) != aliases[i] })
		spoiler := slices.IndexFunc(own, func(e queryError) bool { return !e.harmless() && !e.refusesEvent() })
		hidden := key.Type == timeline.Issue && !q.Identity.HasIssuesEnabled
		if f.node == nil && spoiler >= 0 && !own[spoiler].tooHeavy() && !hidden {
			if hidden, err = r.turnedOff(ctx, key.Type); err != nil {
				return nil, err
			}
		}
		switch {
		case hidden:
			f.node = nil // hidden, not gone
		case spoiler >= 0 && len(own[spoiler].Path) == 2 && strings.HasPrefix(own[spoiler].Message, "Could not resolve to"):
			f.absent = true
		case spoiler >= 0:
			f.err = own[spoiler].asError()
		case !f.node.intact() || f.node.Number != key.Number:
			f.err = errGap
		default:
			f.doubtful = f.node.nullItems() > countHidden(own)
		}
	}
	return results, nil
}

func (r *reader) Read(ctx context.Context, keys []timeline.TargetKey) ([]provider.Outcome, error) {
	size := eventsPage
	firsts, err := r.fetch(ctx, keys, nested(size, "", ""))
	if len(keys) == 1 && (errors.Is(err, provider.ErrTooHeavy) || (err == nil && errors.Is(firsts[0].err, provider.ErrTooHeavy))) {
		size = smallEventsPage
		firsts, err = r.fetch(ctx, keys, nested(size, "", ""))
	}
	if err != nil {
		return nil, err
	}
	now := r.now
	outcomes := make([]provider.Outcome, len(keys))
	var limited error
	for i, first := range firsts {
		o := &outcomes[i]
		switch {
		case first.err != nil:
			o.Err = first.err
		case limited != nil && (first.absent || first.doubtful || first.node.unfinished()):
			o.Err = limited
		case first.absent:
			o.Gone, o.Err = r.whyAbsent(ctx, keys[i])
		case first.node != nil:
			if o.Err = r.gather(ctx, keys[i], first, size); o.Err == nil {
				o.Snapshot = new(timeline.Snapshot)
				*o.Snapshot, o.Err = first.node.snapshot(keys[i].Type, now)
			}
		}
		if o.Err != nil {
			*o = provider.Outcome{Err: o.Err}
		}
		if limit, ok := errors.AsType[*provider.RateLimitError](o.Err); ok {
			limited = limit
		}
	}
	r.addLinks(ctx, outcomes, limited)
	return outcomes, nil
}

// gather follows a target's timeline, and then its labels, to their ends, and leaves
// it whole in page.node. The labels are those that came with the timeline's last page.
func (r *reader) gather(ctx context.Context, key timeline.TargetKey, page fetched, size int) error {
	whole := page.node
	var items []*targetItem
	var labels []*labelNode
	for eventsAt, labelsAt := "", ""; ; {
		var err error
		if page.doubtful {
			if page, err = r.recheck(ctx, key, page, nested(size, eventsAt, labelsAt)); err != nil {
				return err
			}
		}
		n := page.node
		if labelsAt == "" {
			labels = nil
		}
		items, labels = append(items, n.TimelineItems.Nodes...), append(labels, n.Labels.Nodes...)
		if !n.unfinished() {
			*whole = *n
			whole.TimelineItems.Nodes, whole.Labels.Nodes = items, labels
			return nil
		}
		var moreEvents bool
		if eventsAt, moreEvents, err = n.TimelineItems.PageInfo.next(eventsAt); moreEvents {
			labelsAt = ""
		} else if err == nil {
			labelsAt, _, err = n.Labels.PageInfo.next(labelsAt)
		}
		if err != nil {
			return err
		}
		if page, err = r.fetchOne(ctx, key, nested(size, eventsAt, labelsAt)); err != nil {
			return err
		}
	}
}

func (r *reader) fetchOne(ctx context.Context, key timeline.TargetKey, vars variables) (fetched, error) {
	pages, err := r.fetch(ctx, []timeline.TargetKey{key}, vars)
	if err != nil {
		return fetched{}, err
	}
	if page := pages[0]; page.err != nil || page.absent || page.node == nil {
		return fetched{}, cmp.Or(page.err, errGap)
	}
	return pages[0], nil
}

// recheck asks twice more for a page with unexplained nulls. Nulls that stay in the same
// places are events that GitHub hides; any others were a gap.
func (r *reader) recheck(ctx context.Context, key timeline.TargetKey, page fetched, vars variables) (fetched, error) {
	for range 2 {
		again, err := r.fetchOne(ctx, key, maps.Clone(vars))
		if err != nil || !again.doubtful {
			return again, err
		}
		if !slices.EqualFunc(page.node.TimelineItems.Nodes, again.node.TimelineItems.Nodes, func(a, b *targetItem) bool { return (a == nil) == (b == nil) }) {
			return fetched{}, errGap
		}
	}
	return page, nil
}

// whyAbsent asks REST, which tells a transfer from a deletion. The repository and its
// issues were readable a moment ago, so a 404 is not lost access, unless it has just
// been lost: the repository is asked for once more.
func (r *reader) whyAbsent(ctx context.Context, key timeline.TargetKey) (timeline.Gone, error) {
	owner, name, _ := strings.Cut(r.repo.FullName, "/")
	_, resp, err := r.source.restClient(r.http).Issues.Get(ctx, owner, name, key.Number)
	switch statusOf(resp) {
	case http.StatusMovedPermanently:
		// A renamed repository redirects too, but to its own id.
		if !strings.Contains(resp.Header.Get("Location"), fmt.Sprintf("/repositories/%d/", r.repo.ID)) {
			return timeline.Transferred, nil
		}
	case http.StatusGone:
		// A retired version of the API gets 410 too, for any issue.
		if strings.Contains(restMessage(err), "was deleted") {
			return timeline.Deleted, nil
		}
	case http.StatusNotFound, http.StatusOK:
	default:
		if !errors.Is(err, errRESTSpent) { // else the reason stays unknown
			return "", restError(resp, err)
		}
	}
	pages, err := r.fetch(ctx, []timeline.TargetKey{key}, nested(1, "", ""))
	if err != nil {
		return "", err
	}
	if !pages[0].absent {
		return "", errGap
	}
	return timeline.Missing, nil
}
