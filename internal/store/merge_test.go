package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// closedIssue has something for every table that a merge writes.
func closedIssue(number int, more ...timeline.Event) timeline.Snapshot {
	id := int64(number) * 100
	s := issue(number, append([]timeline.Event{added(id+1, bug, ann, day(2)), removed(id+2, bug, bob, day(3)), added(id+3, bug, ann, day(4))}, more...)...)
	s.Status, s.ClosedAt = timeline.Closed, day(9)
	s.States = []timeline.StateReport{{ID: id + 99, Order: id + 99, Action: timeline.Close, Actor: bob, At: day(9)}}
	s.UpdatedAt = day(9)
	return s
}

func TestARerunRewritesNoRow(t *testing.T) {
	b := newBed(t)
	hook, began := b.hook(1, added(101, bug, ann, day(2))), b.now()
	lapsed := closedIssue(2)
	lapsed.Labels = []timeline.Label{docs} // no event explains it, so the read's observations are kept
	grants := []timeline.Grant{{Actor: ann, Role: timeline.RoleWrite}}
	steps := []struct {
		name string
		run  func()
	}{
		{"a delivery", func() { b.deliver(hook) }},
		{"a list of labels", func() { b.list(began, widgets, bug, docs) }},
		{"a read", func() { b.read(began, closedIssue(1), lapsed) }},
		{"a list of roles", func() { b.must(b.store.SetRoles(t.Context(), b.repo, began, grants)) }},
	}
	for _, step := range steps {
		if b.writesOf(step.run) == "" {
			t.Errorf("%s wrote nothing", step.name)
		}
	}
	for _, step := range steps {
		b.equal(step.name+", again", b.writesOf(step.run), "")
	}
	keys := []timeline.TargetKey{issue(1).TargetKey, lapsed.TargetKey}
	b.equal("deriving again", b.writesOf(func() { b.must(b.store.Rederive(t.Context(), b.repo, keys)) }), "")
}

func TestAReadWritesOnlyTheDifference(t *testing.T) {
	b := newBed(t)
	b.equal("the first read", b.writesOf(func() { b.read(b.now(), closedIssue(1)) }),
		"label_events:3 lt_events:3 lt_intervals:2 lt_signs:3 lt_state_changes:1 lt_state_reports:1 lt_targets:1")
	// The target's row says when it was last read.
	b.equal("a later read with no news", b.writesOf(func() { b.read(b.now(), closedIssue(1)) }), "lt_targets:1")

	var counts store.Counts
	afterClose := removed(200, bug, bob, b.now())
	b.equal("one more event", b.writesOf(func() { counts = b.read(b.now(), closedIssue(1, afterClose)) }),
		"label_events:1 lt_events:1 lt_intervals:1 lt_signs:1 lt_targets:1")
	b.equal("its counts", counts, store.Counts{Targets: 1, New: 1, Unchanged: 3})
}

func TestARowKeepsItsIDWhenItIsConfirmed(t *testing.T) {
	b := newBed(t)
	b.deliver(b.hook(1, added(0, bug, bob, day(3).Add(time.Second))))
	id := b.Query(`SELECT id FROM label_events WHERE state = 'provisional'`)

	counts := b.read(b.now(), issue(1, added(1, docs, ann, day(2)), added(2, bug, bob, day(3))))
	b.equal("counts", counts, store.Counts{Targets: 1, New: 1, Confirmed: 1})
	b.Want(id+" confirmed E2 true", `SELECT id, state, github_node_id, "timestamp" = $1 FROM label_events WHERE label_name = 'bug'`, day(3))
	b.Want(id, `SELECT row_id FROM lt_intervals WHERE label_id = $1`, bug.ID)
}

func TestALateDeliveryAddsNoRow(t *testing.T) {
	b := newBed(t)
	event := added(1, bug, bob, day(3))
	b.read(b.now(), issue(1, event))
	const rows = `SELECT id, state, github_node_id FROM label_events`
	before := b.Query(rows)
	b.equal("outcome", b.deliver(b.hook(1, event)), "[stored]")
	b.Want(before, rows)
}

func TestARemovedRowNamesTheOneThatStandsForIt(t *testing.T) {
	b := newBed(t)
	event := added(1, bug, bob, day(3))
	b.deliver(b.hook(1, event))
	b.deliver(b.hook(1, added(0, bug, bob, day(3).Add(time.Second))))
	var kept, gone int
	_, err := fmt.Sscanf(b.Query(`SELECT id FROM label_events ORDER BY id`), "%d; %d", &kept, &gone)
	b.must(err)

	b.equal("counts", b.read(b.now(), issue(1, event)), store.Counts{Targets: 1, Confirmed: 1, Merged: 1})
	b.Want(fmt.Sprint(kept), `SELECT id FROM label_events`)
	b.Want(fmt.Sprint(gone, kept), `SELECT id, merged_into FROM lt_removed_rows`)
}

func TestARefusedCheckpointStoresNothing(t *testing.T) {
	b := newBed(t)
	refusal := errors.New("another reader has moved on")
	reads := store.Reads{Repo: b.repo, BeganAt: b.now(), Snapshots: []timeline.Snapshot{closedIssue(1)}}
	var err error
	b.equal("writes", b.writesOf(func() {
		_, err = b.store.ApplyReads(t.Context(), reads, func(*pgx.Batch, store.Counts) func() error { return func() error { return refusal } })
	}), "")
	if !errors.Is(err, refusal) {
		t.Errorf("got %v, want the checkpoint's error", err)
	}
}
