package web

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// maxRows is how much of a target's history its page lists: the newest rows.
const maxRows = 1000

// history is all that happened to a target.
type history struct {
	Entries   []entry
	Intervals []query.Interval
	Omitted   int // older rows
	Read      *query.ReadEvidence

	rows   []query.HistoryRow
	events []query.TargetEvent
}

// entry is a line of a history. One with none of Row, Change, Event and Guess is the moment asked about.
type entry struct {
	At     time.Time
	Row    *rowEntry
	Change *query.LabelChange
	Event  *query.TargetEvent
	Closer *targetLink // of an Event that closed an issue
	Guess  *guess
}

func (e entry) seq() int64 {
	switch {
	case e.Row != nil:
		return e.Row.Seq
	case e.Event != nil:
		return e.Event.Seq
	}
	return query.AfterRows
}

// rowEntry is an action, with what stands behind it.
type rowEntry struct {
	query.HistoryRow
	Evidence    query.RowEvidence
	Signs       []query.Sign
	WithOpening bool
	HoldsOn     bool // it is unconfirmed, and yet is credited with a label that a read showed
}

// guess is a label that came or went with no event, at some time after Earliest.
type guess struct {
	chip
	On       bool
	Earliest time.Time
}

func newHistory(q *question, info query.TargetInfo) (h history, err error) {
	ctx, answers := q.Context(), q.site.Answers
	rows, err := answers.History(ctx, q.Scope, query.Filter{}, query.All)
	if err != nil {
		return h, err
	}
	intervals, err := answers.Intervals(ctx, q.Scope, query.Filter{}, query.All)
	if err != nil {
		return h, err
	}
	signs, err := answers.Signs(ctx, q.Scope, query.Filter{}, query.All)
	if err != nil {
		return h, err
	}
	evidence, err := answers.Explain(ctx, q.Scope)
	if err != nil {
		return h, err
	}
	h = history{Read: evidence.Read, Omitted: max(len(rows.Items)-maxRows, 0), Intervals: intervals.Items, events: withForcedPushes(withLastClose(rows.TargetEvents, info), info)}
	if h.rows = rows.Items[h.Omitted:]; h.Omitted > 0 {
		h.Intervals = slices.DeleteFunc(h.Intervals, func(i query.Interval) bool { return i.EndedAt != nil && i.EndedAt.Before(h.rows[0].Timestamp) })
	}

	// Lines of one instant go by the timeline, or else keep this order.
	h.addRows(signs.Items, evidence.Items)
	h.addGuesses()
	for _, change := range rows.LabelChanges {
		h.Entries = append(h.Entries, entry{At: change.NoticedAt, Change: &change})
	}
	for _, event := range h.events {
		h.Entries = append(h.Entries, entry{At: event.Timestamp, Event: &event, Closer: q.closerLink(event.Repo, event.ClosedByRepo, event.ClosedByNumber)})
	}
	if at := q.filter.At; !at.Time.IsZero() {
		h.Entries = append(h.Entries, entry{At: at.Last})
	}
	slices.SortStableFunc(h.Entries, func(a, b entry) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.seq(), b.seq())) })
	return h, nil
}

// withLastClose adds the close or merge of a target whose history of states has not been read.
func withLastClose(events []query.TargetEvent, info query.TargetInfo) []query.TargetEvent {
	anchor := lastAnchor(info)
	if anchor == "" || slices.ContainsFunc(events, func(e query.TargetEvent) bool { return e.Event == string(anchor) }) {
		return events
	}
	events = append(events, query.TargetEvent{Event: string(anchor), Timestamp: *info.Moment(anchor), Seq: query.AfterRows})
	slices.SortStableFunc(events, func(a, b query.TargetEvent) int { return a.Timestamp.Compare(b.Timestamp) })
	return events
}

func withForcedPushes(events []query.TargetEvent, info query.TargetInfo) []query.TargetEvent {
	var pushes []query.TargetEvent
	for _, at := range info.ForcedPushes {
		pushes = append(pushes, query.TargetEvent{Event: "force_pushed", Timestamp: at})
	}
	events = append(pushes, events...) // a push in the second of a merge came before it
	slices.SortStableFunc(events, func(a, b query.TargetEvent) int { return a.Timestamp.Compare(b.Timestamp) })
	return events
}

func (h *history) addRows(signs []query.Sign, evidence []query.RowEvidence) {
	byID := map[int64]*rowEntry{}
	for _, row := range h.rows {
		byID[row.ID] = &rowEntry{HistoryRow: row, HoldsOn: holdsOn(row, h.Intervals)}
		h.Entries = append(h.Entries, entry{At: row.Timestamp, Row: byID[row.ID]})
	}
	for _, e := range evidence {
		if row := byID[e.RowID]; row != nil {
			row.Evidence = e
		}
	}
	for _, sign := range slices.Backward(signs) {
		if row := byID[sign.Events[len(sign.Events)-1].ID]; row != nil {
			row.Signs = append(row.Signs, sign)
		}
	}
	for _, i := range h.Intervals {
		if i.WithOpening && i.StartRowID != nil && byID[*i.StartRowID] != nil {
			byID[*i.StartRowID].WithOpening = true
		}
	}
}

// holdsOn reports whether an unconfirmed add is all that accounts for a label being on.
func holdsOn(row query.HistoryRow, intervals []query.Interval) bool {
	return row.State == timeline.Unconfirmed && row.Action == timeline.Labeled && slices.ContainsFunc(intervals, func(i query.Interval) bool {
		return i.LabelName == row.LabelName && i.StartedAt.Equal(row.Timestamp) && i.State != timeline.Confirmed
	})
}

// addGuesses leaves out the ends that a deletion explains, which has a line of its own.
func (h *history) addGuesses() {
	for _, i := range h.Intervals {
		label := newChip(i.LabelName, i.Color)
		if i.EarliestStart != nil {
			h.Entries = append(h.Entries, entry{At: i.StartedAt, Guess: &guess{label, true, *i.EarliestStart}})
		}
		if i.EarliestEnd != nil && *i.EndReason == "lapsed" {
			h.Entries = append(h.Entries, entry{At: *i.EndedAt, Guess: &guess{label, false, *i.EarliestEnd}})
		}
	}
}

func eventName(event string) string {
	return cmp.Or(map[string]string{"drafted": "made a draft", "ready": "ready for review", "moved_in": "moved here", "force_pushed": "force-pushed"}[event], event)
}

// eventClass names an event's colour in the style sheet.
func eventClass(event string) string {
	if hasLeft(event) {
		return "gone"
	}
	return event
}

// hasLeft reports whether an event is a target's leaving its repository.
func hasLeft(event string) bool {
	return slices.Contains([]timeline.Gone{timeline.Deleted, timeline.Transferred, timeline.Converted, timeline.Missing}, timeline.Gone(event))
}
