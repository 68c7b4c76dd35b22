package github

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func (r *reader) List(ctx context.Context, l provider.Listing) (provider.Page, error) {
	if l.Since.IsZero() {
		return r.walk(ctx, l)
	}
	return r.changed(ctx, l)
}

// A walk goes by creation time, which nothing changes: first issues, then pull requests.
type (
	issuePage[T any] struct {
		common
		Repository *struct {
			Page *connection[T] `graphql:"issues(first: $size, after: $after, orderBy: {field: CREATED_AT, direction: ASC})" json:"issues"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	pullPage[T any] struct {
		common
		Repository *struct {
			Page *connection[T] `graphql:"pullRequests(first: $size, after: $after, orderBy: {field: CREATED_AT, direction: ASC})"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	// walkReply is the reply to either.
	walkReply struct {
		common
		Repository *struct{ Issues, PullRequests *connection[pullNode] }
	}
)

type stubNode struct {
	Number    int
	UpdatedAt time.Time
}

func stub(kind timeline.TargetType, number int, updatedAt time.Time) timeline.Target {
	return timeline.Target{TargetKey: timeline.TargetKey{Type: kind, Number: number}, UpdatedAt: updatedAt}
}

// pullsPrefix begins the cursor of a walk that has come to the pull requests.
const pullsPrefix = "pulls "

func (r *reader) walk(ctx context.Context, l provider.Listing) (provider.Page, error) {
	cursor, atPulls := strings.CutPrefix(l.Cursor, pullsPrefix)
	kind, whole := timeline.Issue, l.Size > 0
	vars := variables{"size": githubv4.Int(max(l.Size, 1)), "after": after(cursor)}
	if whole {
		maps.Copy(vars, nested(eventsPage, "", ""))
	}
	var shape any
	switch {
	case atPulls && whole:
		kind, shape = timeline.PR, &pullPage[pullNode]{}
	case atPulls:
		kind, shape = timeline.PR, &pullPage[stubNode]{}
	case whole:
		shape = &issuePage[issueNode]{}
	default:
		shape = &issuePage[stubNode]{}
	}

	var q walkReply
	errs, err := r.query(ctx, shape, &q, vars)
	if err == nil {
		err = firstError(errs, &q.common)
	}
	if err != nil {
		return provider.Page{}, err
	}
	if !atPulls && !q.Identity.HasIssuesEnabled {
		return provider.Page{Next: pullsPrefix}, nil
	}
	if q.Repository == nil {
		return provider.Page{}, errGap
	}
	list := cmp.Or(q.Repository.Issues, q.Repository.PullRequests)
	if list == nil || hasNull(list.Nodes) {
		return provider.Page{}, errGap
	}

	var page provider.Page
	excused, now := countHidden(errs), r.now
	for _, n := range list.Nodes {
		switch {
		case whole && !n.intact():
			return provider.Page{}, errGap
		case whole && !n.TimelineItems.PageInfo.HasNextPage && !n.Labels.PageInfo.HasNextPage && n.nullItems() <= excused:
			excused -= n.nullItems()
			snap, err := n.snapshot(kind, now)
			if err != nil {
				return provider.Page{}, err
			}
			page.Snapshots = append(page.Snapshots, snap)
		default: // it needs requests of its own, which may fail without failing the walk
			page.Stubs = append(page.Stubs, stub(kind, n.Number, n.UpdatedAt))
		}
	}
	next, more, err := list.PageInfo.next(cursor)
	switch {
	case more && atPulls:
		page.Next = pullsPrefix + next
	case more:
		page.Next = next
	case !atPulls:
		page.Next = pullsPrefix
	}
	return page, err
}

// changedQuery lists both kinds at once, most recently updated first, for one point.
type changedQuery struct {
	common
	Repository *struct {
		Issues       *connection[stubNode] `graphql:"issues(first: $size, after: $issuesAfter, orderBy: {field: UPDATED_AT, direction: DESC}, filterBy: {since: $since})"`
		PullRequests *connection[stubNode] `graphql:"pullRequests(first: $size, after: $pullsAfter, orderBy: {field: UPDATED_AT, direction: DESC})"`
	} `graphql:"repository(owner: $owner, name: $name)"`
}

// finished stands in a cursor for a list that has reached its end.
const finished = "."

func (r *reader) changed(ctx context.Context, l provider.Listing) (provider.Page, error) {
	issuesAt, pullsAt, _ := strings.Cut(l.Cursor, " ")
	since, size := l.Since.UTC().Truncate(time.Second), 100
	if l.Size < pageSize {
		size = max(l.Size, 1)
	}
	var q changedQuery
	errs, err := r.query(ctx, &q, &q, variables{
		"size": githubv4.Int(size), "since": githubv4.DateTime{Time: since},
		"issuesAfter": after(strings.TrimPrefix(issuesAt, finished)), "pullsAfter": after(strings.TrimPrefix(pullsAt, finished)),
	})
	if err == nil {
		err = firstError(errs, &q.common)
	}
	if err == nil && q.Repository == nil {
		err = errGap
	}
	if err != nil {
		return provider.Page{}, err
	}
	if !q.Identity.HasIssuesEnabled {
		issuesAt = finished
	}

	var page provider.Page
	take := func(kind timeline.TargetType, list *connection[stubNode], at string) (string, error) {
		if at == finished {
			return at, nil
		}
		if list == nil || hasNull(list.Nodes) {
			return "", errGap
		}
		for _, n := range list.Nodes {
			if n.UpdatedAt.Before(since) {
				return finished, nil
			}
			page.Stubs = append(page.Stubs, stub(kind, n.Number, n.UpdatedAt))
		}
		next, more, err := list.PageInfo.next(at)
		if !more {
			next = finished
		}
		return next, err
	}
	if issuesAt, err = take(timeline.Issue, q.Repository.Issues, issuesAt); err != nil {
		return provider.Page{}, err
	}
	if pullsAt, err = take(timeline.PR, q.Repository.PullRequests, pullsAt); err != nil {
		return provider.Page{}, err
	}
	if issuesAt != finished || pullsAt != finished {
		page.Next = issuesAt + " " + pullsAt
	}
	return page, nil
}
