package github

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func (r *reader) List(ctx context.Context, l provider.Listing) (provider.Page, error) {
	if l.Since.IsZero() {
		return r.walkWithLinks(ctx, l)
	}
	return r.changed(ctx, l)
}

// listReply is the reply to any list. Each kind has the repository under an alias of its
// own, since an error in a list nulls all that is beside it.
type listReply struct {
	common
	Issues, Pulls *struct{ Page *connection[targetNode] }
}

type stubNode struct {
	Number    int
	UpdatedAt time.Time
}

func stub(kind timeline.TargetType, number int, updatedAt time.Time) timeline.Target {
	return timeline.Target{TargetKey: timeline.TargetKey{Type: kind, Number: number}, UpdatedAt: updatedAt}
}

var (
	listAliases = map[timeline.TargetType]string{timeline.Issue: "issues", timeline.PR: "pulls"}
	kindNames   = map[timeline.TargetType]string{timeline.Issue: "issue", timeline.PR: "pull request"}
)

// entryStep is where an entry's index stands in an error's path: issues.page.nodes.7.
const entryStep = 3

// listOf returns one kind's list from a reply. It returns none if the kind is turned off,
// or if it is refused, which it then adds to the page's gaps.
func (r *reader) listOf(ctx context.Context, kind timeline.TargetType, q *listReply, errs []queryError, page *provider.Page) (*connection[targetNode], error) {
	list := q.Pulls
	if kind == timeline.Issue {
		if list = q.Issues; !q.Identity.HasIssuesEnabled {
			return nil, nil
		}
	}
	i := slices.IndexFunc(errs, func(e queryError) bool {
		return len(e.Path) <= entryStep && !e.hidesEvent() && (len(e.Path) == 0 || e.step(0) == listAliases[kind])
	})
	if i < 0 && list != nil && list.Page != nil && list.Page.Nodes != nil {
		return list.Page, nil
	}
	if i < 0 {
		return nil, errGap
	}
	if !errs[i].tooHeavy() {
		if off, err := r.turnedOff(ctx, kind); off || err != nil {
			return nil, err
		}
	}
	if !errs[i].forbidden() {
		return nil, errs[i].asError()
	}
	page.Gaps = append(page.Gaps, fmt.Sprintf("every %s: %v", kindNames[kind], errs[i].asError()))
	return nil, nil
}

// A walk goes by creation time, which nothing changes: first issues, then pull requests.
type (
	issuePage[T any] struct {
		common
		Issues struct {
			Page *connection[T] `graphql:"page: issues(first: $size, after: $after, orderBy: {field: CREATED_AT, direction: ASC})"`
		} `graphql:"issues: repository(owner: $owner, name: $name)"`
	}
	pullPage[T any] struct {
		common
		Pulls struct {
			Page *connection[T] `graphql:"page: pullRequests(first: $size, after: $after, orderBy: {field: CREATED_AT, direction: ASC})"`
		} `graphql:"pulls: repository(owner: $owner, name: $name)"`
	}
)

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

	var q listReply
	errs, err := r.query(ctx, shape, &q, vars)
	if err != nil {
		return provider.Page{}, err
	}
	if i := slices.IndexFunc(errs, queryError.overLimit); i >= 0 && whole {
		return provider.Page{}, errs[i].asError()
	}
	var page provider.Page
	if !atPulls {
		page.Next = pullsPrefix
	}
	now := r.now
	list, err := r.listOf(ctx, kind, &q, errs, &page)
	if list == nil {
		return page, err
	}

	excused := countHidden(errs)
	for i, n := range list.Nodes {
		if n == nil {
			continue
		}
		spoiled := slices.ContainsFunc(errs, func(e queryError) bool { return e.step(entryStep) == strconv.Itoa(i) && !e.harmless() })
		if whole && !spoiled && n.intact() && !n.unfinished() && n.nullItems() <= excused {
			excused -= n.nullItems()
			if snap, err := n.snapshot(kind, now); err == nil {
				page.Snapshots = append(page.Snapshots, snap)
				continue
			}
		}
		if n.Number <= 0 {
			return provider.Page{}, errGap
		}
		// It needs requests of its own, which may fail without failing the walk.
		page.Stubs = append(page.Stubs, stub(kind, n.Number, n.UpdatedAt))
	}
	if err := r.nameNulls(ctx, kind, list.Nodes, cursor == "", &page); err != nil {
		return provider.Page{}, err
	}
	next, more, err := list.PageInfo.next(cursor)
	if more && atPulls {
		page.Next = pullsPrefix + next
	} else if more {
		page.Next = next
	}
	return page, err
}

// maxGuesses is how many numbers are tried for a run of null entries.
const maxGuesses = 30

// nameNulls finds the numbers of a walk's null entries, which GitHub can serve for days.
// Numbers rise with creation, so a null between #10 and #14 is whichever of #11 to #13 is
// of its kind. Those found become stubs, and the rest gaps.
func (r *reader) nameNulls(ctx context.Context, kind timeline.TargetType, nodes []*targetNode, firstPage bool, page *provider.Page) error {
	for i := 0; i < len(nodes); i++ {
		if nodes[i] != nil {
			continue
		}
		start := i
		for i < len(nodes) && nodes[i] == nil {
			i++
		}
		var from, to int // the neighbours' numbers; zero if there is none
		if start > 0 {
			from = nodes[start-1].Number
		}
		if i < len(nodes) {
			to = nodes[i].Number
		}
		step, where := 1, fmt.Sprintf(" after #%d", from)
		if from == 0 && to > 0 {
			from, to, step, where = to, 0, -1, fmt.Sprintf(" before #%d", to)
		} else if from == 0 {
			where = ""
		}
		var guesses []timeline.TargetKey
		for n := from + step; n != to && (from > 0 || firstPage) && len(guesses) < maxGuesses; n += step {
			guesses = append(guesses, timeline.TargetKey{Type: kind, Number: n})
		}
		found, err := r.existing(ctx, guesses, i-start)
		if err != nil {
			return err
		}
		for _, key := range found {
			page.Stubs = append(page.Stubs, timeline.Target{TargetKey: key})
		}
		if len(found) < i-start {
			page.Gaps = append(page.Gaps, nullEntry(kind, where))
		}
	}
	return nil
}

// existing returns the first so many of the targets that GitHub does not deny having.
func (r *reader) existing(ctx context.Context, keys []timeline.TargetKey, want int) (found []timeline.TargetKey, err error) {
	for chunk := range slices.Chunk(keys, max(want, 5)) {
		pages, err := r.fetch(ctx, chunk, nested(1, "", ""))
		if err != nil {
			return nil, err
		}
		for i, p := range pages {
			if !p.absent {
				found = append(found, chunk[i])
			}
		}
		if len(found) >= want {
			return found[:want], nil
		}
	}
	return found, nil
}

func nullEntry(kind timeline.TargetType, where string) string {
	return fmt.Sprintf("the %s listed%s: GitHub gives null in its place", kindNames[kind], where)
}

// changedQuery lists both kinds at once, most recently updated first, for one point. It
// does without filterBy, which GitHub can serve from an index that is days old.
type changedQuery struct {
	common
	Issues struct {
		Page *connection[stubNode] `graphql:"page: issues(first: $size, after: $issuesAfter, orderBy: {field: UPDATED_AT, direction: DESC})"`
	} `graphql:"issues: repository(owner: $owner, name: $name)"`
	Pulls struct {
		Page *connection[stubNode] `graphql:"page: pullRequests(first: $size, after: $pullsAfter, orderBy: {field: UPDATED_AT, direction: DESC})"`
	} `graphql:"pulls: repository(owner: $owner, name: $name)"`
}

// enoughOld is how many unchanged entries in a row, at a page's end, finish a list. One is
// not enough, since the order has exceptions.
const enoughOld = 10

// place is how far a list of changes has come.
type place struct {
	cursor string
	old    int // unchanged entries in a row, just before the cursor
}

func parsePlace(text string) place {
	cursor, old, _ := strings.Cut(text, ",")
	if cursor == "." { // a finished list, as format 1 spelt it
		return place{old: enoughOld}
	}
	n, _ := strconv.Atoi(old) // zero if it has none
	return place{cursor, n}
}

func (p place) String() string { return fmt.Sprint(p.cursor, ",", p.old) }
func (p place) finished() bool { return p.old >= enoughOld }

func (r *reader) changed(ctx context.Context, l provider.Listing) (provider.Page, error) {
	issuesText, pullsText, _ := strings.Cut(l.Cursor, " ")
	issues, pulls := parsePlace(issuesText), parsePlace(pullsText)
	size := 100
	if l.Size < pageSize {
		size = max(l.Size, 1)
	}
	var q listReply
	errs, err := r.query(ctx, &changedQuery{}, &q, variables{"size": githubv4.Int(size), "issuesAfter": after(issues.cursor), "pullsAfter": after(pulls.cursor)})
	if err != nil {
		return provider.Page{}, err
	}
	if i := slices.IndexFunc(errs, queryError.overLimit); i >= 0 && size > 1 {
		return provider.Page{}, errs[i].asError()
	}

	var page provider.Page
	take := func(kind timeline.TargetType, at *place) error {
		if at.finished() {
			return nil
		}
		list, err := r.listOf(ctx, kind, &q, errs, &page)
		if list == nil {
			*at = place{old: enoughOld}
			return err
		}
		return at.take(kind, list, l.Since.Truncate(time.Second), &page)
	}
	if err := take(timeline.Issue, &issues); err != nil {
		return provider.Page{}, err
	}
	if err := take(timeline.PR, &pulls); err != nil {
		return provider.Page{}, err
	}
	if !issues.finished() || !pulls.finished() {
		page.Next = issues.String() + " " + pulls.String()
	}
	return page, nil
}

// take adds a list's changed entries to a page, and moves on past them.
func (p *place) take(kind timeline.TargetType, list *connection[targetNode], since time.Time, page *provider.Page) error {
	var passed []string // nulls after an unchanged entry, which count only if a changed one follows
	where := " among those last updated"
	for _, n := range list.Nodes {
		switch {
		case n == nil && p.old > 0:
			passed = append(passed, nullEntry(kind, where))
			continue
		case n == nil:
			page.Gaps = append(page.Gaps, nullEntry(kind, where))
			continue
		case n.Number <= 0:
			return errGap
		case n.UpdatedAt.Before(since):
			p.old++
		default:
			p.old, page.Gaps, passed = 0, append(page.Gaps, passed...), nil
			page.Stubs = append(page.Stubs, stub(kind, n.Number, n.UpdatedAt))
		}
		where = fmt.Sprintf(" after #%d among those last updated", n.Number)
	}
	next, more, err := list.PageInfo.next(p.cursor)
	if p.cursor = next; !more || p.finished() {
		*p = place{old: enoughOld}
	}
	return err
}
