package query_test

import (
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func TestAnswersThatLeaveWaitingRowsOutSaySo(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	written, other := repo.Open(issue, bob, 1).Add("bug", ann, 2), repo.Open(issue, bob, 1)
	repo.Read()
	b.Write("ACME/widgets", 1, "bug", timeline.Unlabeled, "cy", 40)

	const warning = "another writer's rows wait to be taken in for ACME/widgets"
	b.wantNotes(repo.Scope(), "at=2026-01-01", "20", warning)
	b.wantNotes(written.Scope(), "at=2026-01-01", "20", warning)
	b.wantNotes(other.Scope(), "at=2026-01-01", "20", "")
	b.wantNotes(repo.Scope(), "at=2025-03-10", "20", "") // before the row
	b.wantNotes(repo.Scope(), "", "20", "")

	status, err := b.Answers.Status(t.Context(), repo.Stored.ID)
	b.Must(err)
	if w := status.WaitingRows; len(w) != 1 || w[0].Rows != 1 || w[0].TakenIn {
		t.Errorf("the status has %+v", w)
	}
	if history, err := b.Answers.History(t.Context(), repo.Scope(), b.filter(""), query.All); err != nil || len(history.Warnings) > 0 {
		t.Errorf("the history has %q, %v", history.Warnings, err)
	}
	b.Must(b.Answers.Export(t.Context(), repo.Scope(), b.filter(""), func(notes query.Notes, _ []query.Record) error { return notes.Doubt() }))
}
