package store

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

type (
	interval    = timeline.Interval
	sign        = timeline.Sign
	stateChange = timeline.StateChange
)

var inRepo = map[string]string{"repo_id": "lt_target_repo(n.target)"}

var intervalsTable = newTable(tableSpec[interval]{
	name: "lt_intervals", target: "target_id", implied: inRepo,
	key: []column[interval]{
		bigint("label_id", func(i *interval) *int64 { return (*int64)(&i.Label) }),
		bigint("seq", func(i *interval) *int64 { return &i.Seq }),
	},
	rest: slices.Concat(
		actorColumns("actor", func(i *interval) *timeline.Actor { return &i.Actor }),
		[]column[interval]{
			boolean("continues", func(i *interval) *bool { return &i.Continues }),
			timestamp("started_at", func(i *interval) *time.Time { return &i.StartedAt }),
			nullBigint("row_id", func(i *interval) *int64 { return &i.RowID }),
			timestamp("applied_at", func(i *interval) *time.Time { return &i.AppliedAt }),
			text("state", func(i *interval) *string { return (*string)(&i.State) }),
			nullText("seen_name", func(i *interval) *string { return &i.SeenName }),
			boolean("by_webhook", func(i *interval) *bool { return &i.ByWebhook }),
			boolean("with_opening", func(i *interval) *bool { return &i.WithOpening }),
			nullText("pushed_since", func(i *interval) *string { return (*string)(&i.PushedSince) }).cast("boolean"),
			timestamp("credit_until", func(i *interval) *time.Time { return &i.CreditUntil }),
			timestamp("ended_at", func(i *interval) *time.Time { return &i.EndedAt }),
			nullText("end_reason", func(i *interval) *string { return (*string)(&i.EndReason) }),
			nullBigint("end_row_id", func(i *interval) *int64 { return &i.EndRowID }),
			nullText("end_state", func(i *interval) *string { return (*string)(&i.EndState) }),
		},
		actorColumns("ended_by", func(i *interval) *timeline.Actor { return &i.EndedBy }),
		[]column[interval]{
			timestamp("earliest_start", func(i *interval) *time.Time { return &i.EarliestStart }),
			timestamp("earliest_end", func(i *interval) *time.Time { return &i.EarliestEnd }),
			boolean("starts_after_close", func(i *interval) *bool { return &i.StartsAfterClose }),
			boolean("ends_after_close", func(i *interval) *bool { return &i.EndsAfterClose }),
		}),
})

var signsTable = newTable(tableSpec[sign]{
	name: "lt_signs", target: "target_id", implied: inRepo,
	key: []column[sign]{
		bigint("row_id", func(s *sign) *int64 { return &s.RowID }),
		text("sign", func(s *sign) *string { return (*string)(&s.Kind) }),
	},
	rest: append(actorColumns("actor", func(s *sign) *timeline.Actor { return &s.Actor }),
		bigint("label_id", func(s *sign) *int64 { return (*int64)(&s.Label) }),
		timestamp("at", func(s *sign) *time.Time { return &s.At }),
		boolean("with_opening", func(s *sign) *bool { return &s.WithOpening }),
		nullBigint("removal_row_id", func(s *sign) *int64 { return &s.RemovalRowID }),
		nullBigint("earlier_row_id", func(s *sign) *int64 { return &s.EarlierRowID })),
})

var stateChangesTable = newTable(tableSpec[stateChange]{
	name: "lt_state_changes", target: "target_id", implied: inRepo,
	key: []column[stateChange]{bigint("seq", func(s *stateChange) *int64 { return &s.Seq })},
	rest: append(actorColumns("actor", func(s *stateChange) *timeline.Actor { return &s.Actor }),
		text("action", func(s *stateChange) *string { return (*string)(&s.Action) }),
		timestamp("at", func(s *stateChange) *time.Time { return &s.At }),
		nullBigint("ord", func(s *stateChange) *int64 { return &s.Order }),
		timestamp("earliest_at", func(s *stateChange) *time.Time { return &s.Earliest }),
		timestamp("latest_at", func(s *stateChange) *time.Time { return &s.Latest }),
		timestamp("closed_at", func(s *stateChange) *time.Time { return &s.ClosedAt }),
		timestamp("closed_until", func(s *stateChange) *time.Time { return &s.ClosedUntil }),
		text("state", func(s *stateChange) *string { return (*string)(&s.State) }),
		nullText("reason", func(s *stateChange) *string { return (*string)(&s.Reason) }),
		nullBigint("closer_repo_number", func(s *stateChange) *int64 { return &s.Closer.RepoID }),
		nullBigint("closer_number", func(s *stateChange) *int64 { return &s.Closer.Number })),
})

// derivedWrites is the difference between what is stored and what the evidence yields,
// beside the rows.
type derivedWrites struct {
	intervals writes[interval]
	signs     writes[sign]
	states    writes[stateChange]
}

func (w *derivedWrites) add(id TargetID, stored, wanted timeline.Derived) {
	type signKey struct {
		row  int64
		kind timeline.SignKind
	}
	diff(intervalsTable, &w.intervals, id, stored.Intervals, wanted.Intervals, func(i *interval) [2]int64 { return [2]int64{int64(i.Label), i.Seq} })
	diff(signsTable, &w.signs, id, stored.Signs, wanted.Signs, func(s *sign) signKey { return signKey{s.RowID, s.Kind} })
	diff(stateChangesTable, &w.states, id, stored.States, wanted.States, func(s *stateChange) int64 { return s.Seq })
}

func (w *derivedWrites) queue(b *pgx.Batch) {
	intervalsTable.queue(b, w.intervals)
	signsTable.queue(b, w.signs)
	stateChangesTable.queue(b, w.states)
}

// queueDeleteTargets deletes those of some targets that match a condition on lt_targets t,
// with all that is derived for them but their rows.
func queueDeleteTargets(b *pgx.Batch, ids []TargetID, where string) {
	b.Queue(`
		WITH gone AS (DELETE FROM lt_targets t WHERE id = ANY($1) AND `+where+` RETURNING id),
		intervals AS (DELETE FROM lt_intervals WHERE target_id = ANY(ARRAY(SELECT id FROM gone))),
		signs AS (DELETE FROM lt_signs WHERE target_id = ANY(ARRAY(SELECT id FROM gone)))
		DELETE FROM lt_state_changes WHERE target_id = ANY(ARRAY(SELECT id FROM gone))`, ids)
}
