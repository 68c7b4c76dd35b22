package gitlab

import (
	"slices"
	"testing"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

func TestBranchesHeadsAndClosersAreRead(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	gadgets := b.NewRepoWith(b.repo.Owner, "gadgets", b.repo.RepoSettings)
	solved, duplicate, pull := b.issue(b.bug), b.issue(b.bug), b.Open(gadgets, forge.PR, b.ann, "x")
	b.Link(b.Open(b.repo, forge.PR, b.bob, "only mentions it"), solved)
	b.SetBase(pull, "next")
	b.Push(pull, b.ann)
	b.MergeClosing(pull, b.bob, solved)
	b.CloseAs(duplicate, forge.Duplicate, b.bob)

	ann, bob := timeline.Actor{ID: b.ann.ID, Login: "ann"}, timeline.Actor{ID: b.bob.ID, Login: "bob"}
	if s := b.snapshot(pull); s.BaseBranch != "next" || s.Head != pull.Head() || s.MergedBy != bob {
		t.Errorf("the merge request is %+v", s.Target)
	}
	s := b.snapshot(solved)
	want := []timeline.Closer{{
		CloseID: s.States[0].ID, PullKey: timeline.PullKey{RepoID: gadgets.ID, Number: 1}, RepoName: gadgets.FullName(),
		Author: ann, MergedBy: bob, BaseBranch: "next", MergedAt: pull.MergedAt,
	}}
	if !slices.Equal(s.Closers, want) {
		t.Errorf("the closers are %+v, want %+v", s.Closers, want)
	}
	if s := b.snapshot(duplicate); s.States[0].Reason != timeline.Duplicate || len(s.Closers) > 0 {
		t.Errorf("the duplicate is %+v", s)
	}

	b.fake.SetBehaviour(fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{RelatedRefused: true}})
	if s := b.snapshot(solved); len(s.Closers) > 0 || len(s.States) != 1 || len(s.Events) != 1 {
		t.Errorf("with its merge requests refused, the issue is %+v", s)
	}
}
