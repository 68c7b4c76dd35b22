package github

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// An issue that is closed by hand, after its pull request was merged, names no closer. Its
// links do, but they are a connection, which costs points. So they have a query of their
// own, for the few issues that need it.

// closerNode is a pull request of any repository.
type closerNode struct {
	Number      int64
	MergedAt    time.Time
	BaseRefName string
	Author      *actorNode
	MergedBy    *actorNode
	Repository  struct {
		DatabaseID    int64
		NameWithOwner string
	}
}

func (n *closerNode) merged() bool {
	return n.Number > 0 && n.Number <= timeline.MaxNumber && !n.MergedAt.IsZero() && n.Repository.DatabaseID > 0
}

func (n *closerNode) closer(closeID int64) timeline.Closer {
	return timeline.Closer{
		CloseID: closeID, PullKey: timeline.PullKey{RepoID: n.Repository.DatabaseID, Number: n.Number}, RepoName: timeline.Text(n.Repository.NameWithOwner),
		Author: n.Author.actor(), MergedBy: n.MergedBy.actor(), BaseBranch: timeline.Text(n.BaseRefName), MergedAt: n.MergedAt,
	}
}

func closeReason(text string) timeline.CloseReason {
	switch reason := timeline.CloseReason(strings.ToLower(text)); reason {
	case timeline.Completed, timeline.NotPlanned, timeline.Duplicate:
		return reason
	}
	return ""
}

type linksNode struct {
	Links *connection[struct {
		closerNode
		LastEditedAt time.Time
	}] `graphql:"links: closedByPullRequestsReferences(first: 20, includeClosedPrs: true)"`
}

var linksSelection = sync.OnceValue(selectionOf[linksNode])

// closers leaves out a pull request whose description was edited after its merge: its author
// may have added the link then, to claim an issue that it did not solve.
func (n *linksNode) closers() (closers []timeline.Closer) {
	if n == nil || n.Links == nil || n.Links.PageInfo.HasNextPage { // among so many, none is the solver
		return nil
	}
	for _, pull := range n.Links.Nodes {
		if pull != nil && pull.merged() && !pull.LastEditedAt.After(pull.MergedAt) {
			closers = append(closers, pull.closer(0))
		}
	}
	return closers
}

// needsLinks reports whether s is a labelled issue that was completed with no closer.
func needsLinks(s *timeline.Snapshot) bool {
	return s != nil && s.Type == timeline.Issue && len(s.Labels)+len(s.Events) > 0 && slices.ContainsFunc(s.States, func(e timeline.StateReport) bool {
		return e.Reason == timeline.Completed && !slices.ContainsFunc(s.Closers, func(c timeline.Closer) bool { return c.CloseID == e.ID })
	})
}

// links fetches the issues' links in one request. Those that GitHub withholds, or that an old
// Enterprise Server has no field for, count as none.
func (r *reader) links(ctx context.Context, issues []timeline.TargetKey) ([]timeline.Links, error) {
	vars := variables{}
	shape, aliases := newBatchQuery(issues, linksSelection(), vars)
	var q struct {
		common
		Repository map[string]*linksNode
	}
	errs, err := r.query(ctx, shape, &q, vars)
	if i := slices.IndexFunc(errs, func(e queryError) bool { return !e.withheld() }); i >= 0 {
		err = errs[i].asError()
	}
	if err != nil && !errors.Is(err, errNoSuchField) {
		return nil, err
	}
	links := make([]timeline.Links, len(issues))
	for i, issue := range issues {
		node := q.Repository[aliases[i]]
		if node == nil && err == nil && !slices.ContainsFunc(errs, func(e queryError) bool { return e.step(1) == aliases[i] }) {
			return nil, errGap
		}
		links[i] = timeline.Links{Issue: issue, Closers: node.closers()}
	}
	return links, nil
}

// addLinks completes the outcomes that need links. They fail with the request, or with
// limited if a rate limit has been met already.
func (r *reader) addLinks(ctx context.Context, outcomes []provider.Outcome, limited error) {
	var waiting []*provider.Outcome
	var issues []timeline.TargetKey
	for i := range outcomes {
		if o := &outcomes[i]; needsLinks(o.Snapshot) {
			waiting, issues = append(waiting, o), append(issues, o.Snapshot.TargetKey)
		}
	}
	var links []timeline.Links
	err := limited
	if err == nil && len(issues) > 0 {
		links, err = r.links(ctx, issues)
	}
	for i, o := range waiting {
		if err != nil {
			*o = provider.Outcome{Err: err}
		} else {
			o.Snapshot.Closers = append(o.Snapshot.Closers, links[i].Closers...)
		}
	}
}

// linksPrefix begins the cursor of a walk in which issues wait for their links: "links 3,7 CURSOR".
const linksPrefix = "links "

// walkWithLinks is walk. A request for links on each page would double its cost, so the
// issues wait in the cursor until they fill a request, which holds twice as many as a page.
func (r *reader) walkWithLinks(ctx context.Context, l provider.Listing) (provider.Page, error) {
	var waiting []timeline.TargetKey
	if rest, ok := strings.CutPrefix(l.Cursor, linksPrefix); ok {
		var numbers string
		numbers, l.Cursor, _ = strings.Cut(rest, " ")
		for text := range strings.SplitSeq(numbers, ",") {
			number, err := strconv.Atoi(text)
			if err != nil {
				return provider.Page{}, provider.ErrCursor
			}
			waiting = append(waiting, timeline.TargetKey{Type: timeline.Issue, Number: number})
		}
	}
	page, err := r.walk(ctx, l)
	if err != nil {
		return provider.Page{}, err
	}
	for i := range page.Snapshots {
		if s := &page.Snapshots[i]; needsLinks(s) {
			s.LinksFollow, waiting = true, append(waiting, s.TargetKey)
		}
	}
	full, lastOfIssues := 2*max(l.Size, 1), page.Next == pullsPrefix
	for len(waiting) >= full || (len(waiting) > 0 && lastOfIssues) {
		issues := waiting[:min(len(waiting), full)]
		waiting = waiting[len(issues):]
		links, err := r.links(ctx, issues)
		if errors.Is(err, provider.ErrTooHeavy) { // each then gets a read that can fail by itself
			for _, issue := range issues {
				page.Stubs = append(page.Stubs, timeline.Target{TargetKey: issue})
			}
		} else if err != nil {
			return provider.Page{}, err
		}
		page.Links = append(page.Links, links...)
	}
	if len(waiting) > 0 {
		numbers := make([]string, len(waiting))
		for i, issue := range waiting {
			numbers[i] = strconv.Itoa(issue.Number)
		}
		page.Next = linksPrefix + strings.Join(numbers, ",") + " " + page.Next
	}
	return page, nil
}
