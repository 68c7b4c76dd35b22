package gitlab

import (
	"errors"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func TestEventsPastEmptyPagesWithNullsAndGhosts(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{MaxPerPage: 2}})
	issue, doomed := b.issue(), b.NewLabel(b.repo, "doomed", b.ann)
	b.SetHidden(b.AddLabel(issue, b.bug, b.ann), true)
	b.SetHidden(b.RemoveLabel(issue, b.bug, b.ann), true)
	b.AddLabel(issue, doomed, b.ann)
	b.AddLabel(issue, b.bug, b.bob)
	b.RemoveLabel(issue, b.bug, b.ann, forge.NullActor)
	last := b.AddLabel(issue, b.bug, b.NewAccount("ghost7", forge.User))
	b.DeleteLabel(doomed, b.ann)
	b.DeleteAccount(b.bob)

	snap := b.snapshot(issue)
	b.wantEvents(snap, "labeled /ann, labeled bug/, unlabeled bug/, labeled bug/ghost7")
	e := snap.Events[3]
	if e.ID != last.ID || e.Order != last.ID || snap.Through != last.ID || !strings.Contains(e.NodeID, b.repo.Host) ||
		!e.At.Equal(last.At.Truncate(time.Millisecond)) || snap.Events[0].Label != (timeline.Label{}) || snap.Events[1].Actor.Known() {
		t.Errorf("snapshot %+v", snap)
	}
}

func TestThroughStopsAtAnEditMadeDuringTheRead(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	issue := b.issue(b.bug)
	b.fake.Before(func(r fakegitlab.Request) fakegitlab.Fault {
		if r.Events {
			b.RemoveLabel(issue, b.bug, b.bob)
		}
		return fakegitlab.NoFault
	})
	if snap := b.snapshot(issue); len(snap.Events) != 2 || len(snap.Labels) != 1 || snap.Through != snap.Events[0].ID {
		t.Errorf("snapshot %+v, want the labels to reflect the add alone", snap)
	}
}

func TestAMoveIsNoLabelAction(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	other := b.NewRepoWith(b.repo.Owner, "other", b.repo.RepoSettings)
	twin := b.NewLabel(other, "bug", b.ann)
	old := b.issue(b.bug, b.NewLabel(b.repo, "local", b.ann))
	b.Clock.Advance(10 * time.Second)
	moved := b.Transfer(old, other, b.bob, fakegitlab.Move())

	left, snap := b.snapshot(old), b.snapshot(moved)
	b.wantEvents(left, "labeled bug/ann, labeled local/ann")
	b.wantEvents(snap, "labeled bug/ann, labeled local/ann, unlabeled local/bob")
	if left.Gone != timeline.Transferred || snap.Gone != "" || !snap.MovedInAt.Equal(b.Clock.Now().Truncate(time.Millisecond)) || snap.Through != snap.Events[2].ID {
		t.Errorf("old %+v\nnew %+v", left, snap)
	}

	// Nor is the move back.
	b.Clock.Advance(10 * time.Second)
	b.wantEvents(b.snapshot(b.Transfer(moved, b.repo, b.bob, fakegitlab.Move())), "labeled bug/ann, labeled local/ann, unlabeled local/bob")

	// To exchange a project's label for its group's namesake is a real edit.
	issue := b.Open(other, forge.Issue, b.ann, "x", twin)
	b.EditLabels(issue, b.bob, []*forge.Label{b.NewGroupLabel(other.Owner, "bug")}, []*forge.Label{twin})
	b.wantEvents(b.snapshot(issue), "labeled bug/ann, labeled bug/bob, unlabeled bug/bob")
}

func TestA404IsDeletionOnlyIfNothingCanBeHidden(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	deleted, secret := b.issue(), b.OpenConfidential(b.repo, b.ann, "x")
	b.Delete(deleted, b.ann)
	if o := b.outcome(deleted); o.Gone != timeline.Missing || !b.snapshot(secret).Confidential {
		t.Errorf("as Reporter: %+v", o)
	}
	b.fake.SetBehaviour(fakegitlab.Behaviour{Guest: true})
	if o := b.outcome(secret); o.Gone != "" || !errors.Is(o.Err, provider.ErrForbidden) {
		t.Errorf("as Guest: %+v", o)
	}
	b.fake.FailNext(fakegitlab.NoFault, fakegitlab.LostAccess, fakegitlab.LostAccess)
	if o := b.outcome(secret); o.Gone != "" || o.Err == nil {
		t.Errorf("with access lost on the way: %+v", o)
	}
}
