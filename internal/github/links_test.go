package github

import (
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// walkAll returns every target by number, with the links that followed it.
func (f *fakeRepo) walkAll(t *testing.T) map[int]*timeline.Snapshot {
	t.Helper()
	found := map[int]*timeline.Snapshot{}
	for l := (provider.Listing{Size: pageSize}); ; {
		page, err := f.reader.List(t.Context(), l)
		if err != nil || len(page.Stubs)+len(page.Gaps) > 0 {
			t.Fatalf("stubs %v, gaps %v, error %v", page.Stubs, page.Gaps, err)
		}
		for _, s := range page.Snapshots {
			found[s.Number] = &s
		}
		for _, links := range page.Links {
			s := found[links.Issue.Number]
			s.Closers, s.LinksFollow = append(s.Closers, links.Closers...), false
		}
		if l.Cursor = page.Next; l.Cursor == "" {
			return found
		}
	}
}

func spellEnding(s *timeline.Snapshot) string {
	text := fmt.Sprint(s.BaseBranch, "/", s.MergedBy.Login, "/", len(s.ForcedPushes))
	if s.Type == timeline.Issue {
		text = string(s.States[0].Reason)
	}
	for _, c := range s.Closers {
		text += fmt.Sprintf(" %s#%d by %s, %s into %s, named %t", c.RepoName, c.Number, c.Author.Login, c.MergedBy.Login, c.BaseBranch, c.CloseID == s.States[0].ID)
	}
	return text
}

func TestBranchesPushesAndClosersAreRead(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile(testrig.Reference(t, "github", "schema.graphql"))
	if err != nil {
		t.Fatal(err)
	}
	const named, linked = "completed acme/gadgets#1 by ann, bob into main, named true", "completed acme/widgets#6 by ann, bob into next, named false"
	for refused, want := range map[string][]string{
		"":                               {named, linked, "completed", "not_planned", "completed", "next/bob/1"},
		"closer":                         {"completed acme/gadgets#1 by ann, bob into main, named false", linked, "completed", "not_planned", "completed", "next/bob/1"},
		"closedByPullRequestsReferences": {named, "completed", "completed", "not_planned", "completed", "next/bob/1"},
		"mergedBy": {
			"completed acme/gadgets#1 by ann,  into main, named true", "completed acme/widgets#6 by ann,  into next, named false",
			"completed", "not_planned", "completed", "next//1",
		},
	} {
		f := newFakeRepo(t, fakegithub.Options{Schema: string(schema), Behaviour: fakegithub.Behaviour{Flaws: fakegithub.Flaws{Refused: []string{refused}}}})
		bounty := f.NewLabel(f.repo, "bounty", f.bob)
		issue := func() *forge.Target { return f.Open(f.repo, forge.Issue, f.bob, "x", bounty) }
		byMerge, byHand, claimedLater, notPlanned, byCommit := issue(), issue(), issue(), issue(), issue()
		pull := f.Open(f.repo, forge.PR, f.ann, "y")
		f.SetBase(pull, "next")
		f.Push(pull, f.ann)
		f.ForcePush(pull, f.ann)
		f.Link(pull, byHand)
		f.Link(pull, notPlanned)
		f.Merge(pull, f.bob)
		gadgets := f.NewRepo(f.repo.Owner, "gadgets")
		f.MergeClosing(f.Open(gadgets, forge.PR, f.ann, "z"), f.bob, byMerge)
		old := f.Open(gadgets, forge.PR, f.ann, "z")
		f.Merge(old, f.bob)
		f.Clock.Advance(time.Hour)
		f.Link(old, claimedLater)
		f.Close(byHand, f.bob)
		f.Close(claimedLater, f.bob)
		f.CloseAs(notPlanned, forge.NotPlanned, f.bob)
		f.CloseByCommit(byCommit, f.bob)

		walked := f.walkAll(t)
		for i, want := range want {
			s := walked[i+1]
			if got := spellEnding(s); got != want || s.LinksFollow {
				t.Errorf("with %q refused, #%d is %q, want %q", refused, s.Number, got, want)
			}
			if read, err := f.reader.Read(t.Context(), []timeline.TargetKey{s.TargetKey}); err != nil || !reflect.DeepEqual(read[0].Snapshot, s) {
				t.Errorf("with %q refused, a read gives %+v (%v), and the walk %+v", refused, read, err, s)
			}
		}
		if head := walked[pull.Number].Head; head != pull.Head() {
			t.Errorf("the head is %q, want %q", head, pull.Head())
		}
	}
}

func TestLinksOfManyPagesShareARequest(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	bounty, pull := f.NewLabel(f.repo, "bounty", f.bob), f.Open(f.repo, forge.PR, f.ann, "y")
	const pages = 12
	var byHand []*forge.Target
	for i := range pages * pageSize {
		if issue := f.Open(f.repo, forge.Issue, f.bob, "x", bounty); i%4 == 0 {
			f.Link(pull, issue)
			f.Close(issue, f.bob)
			byHand = append(byHand, issue)
		}
	}
	f.Merge(pull, f.bob)
	walked := f.walkAll(t)
	for _, issue := range byHand {
		if s := walked[issue.Number]; len(s.Closers) != 1 {
			t.Fatalf("#%d has the closers %+v", s.Number, s.Closers)
		}
	}
	// One page of pull requests, and two requests for 222 issues' links.
	if points := f.fake.Stats().Points; points != pages+3 {
		t.Errorf("the walk cost %d points, want %d", points, pages+3)
	}
}

func TestLinksThatAreTooHeavyDoNotStopAWalk(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{Behaviour: fakegithub.Behaviour{HeavyPage: 3}})
	bounty := f.NewLabel(f.repo, "bounty", f.bob)
	for range 4 {
		f.Close(f.Open(f.repo, forge.Issue, f.bob, "x", bounty), f.bob)
	}
	first, err := f.reader.List(t.Context(), provider.Listing{Size: 2})
	if err != nil {
		t.Fatal(err)
	}
	second, err := f.reader.List(t.Context(), provider.Listing{Size: 2, Cursor: first.Next})
	if err != nil || len(second.Snapshots) != 2 || len(second.Stubs) != 4 || second.Next != pullsPrefix {
		t.Errorf("got %d snapshots, the stubs %v and the cursor %q (%v)", len(second.Snapshots), second.Stubs, second.Next, err)
	}
}
