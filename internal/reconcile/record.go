package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// debounce is how long a marked target waits, so that a burst of deliveries costs one read.
const debounce = 2 * time.Second

// Record is what is kept of a target: its evidence, and when it is to be read. Its lists of
// evidence only grow, at their ends.
type Record struct {
	timeline.Evidence
	MovedTo string // where a transferred target went

	SettledAt time.Time // there is no need to read it again while its UpdatedAt is this
	MarkedAt  time.Time // a read from before this does not satisfy DueAt
	DueAt     time.Time
	Failures  int64 // reads that have failed in a row

	// DetailsReadAt is when a read first looked for its branch, merger, pushes and closers. Older releases' did not.
	DetailsReadAt time.Time

	// HiddenAt is when a read began that could not show it, until a later one does. Another would settle nothing.
	HiddenAt time.Time

	earlier []*timeline.Read // those beside the last that AddRead has just had

	sightingIDs map[int64]bool // of the first so many sightings; see hasSighting
}

// Derive is Target. It also plans the next read, and keeps the observations that the result
// rests on, so that the same follows when the reads that made them are long replaced.
func (r *Record) Derive(window time.Duration) Result {
	ev := r.Evidence
	for _, read := range r.earlier {
		ev.Observations = slices.Clip(ev.Observations)
		for _, label := range r.labelsInEvidence(read) {
			ev.Observations = append(ev.Observations, observe(read, label, r.Labels.Name(label, "")))
		}
	}
	res := Target(ev, window)
	for _, o := range res.bounds {
		if !slices.ContainsFunc(r.Observations, func(kept timeline.Observation) bool { return kept.Label == o.Label && kept.At.Equal(o.At) }) {
			r.Observations = append(r.Observations, o)
		}
	}
	if r.earlier = nil; r.Gone == "" && r.HiddenAt.IsZero() {
		r.DueAt = soonest(r.DueAt, res.NextRead)
	}
	return res
}

func (r *Record) labelsInEvidence(earlier *timeline.Read) []timeline.LabelID {
	labels := slices.Concat(earlier.Labels, r.Read.Labels)
	for _, e := range r.Events {
		if !slices.Contains(labels, e.Label.ID) {
			labels = append(labels, e.Label.ID)
		}
	}
	return labels
}

// AddDelivery takes in a delivery that arrived now. A repeat adds nothing.
func (r *Record) AddDelivery(id string, change *timeline.TargetChange, now time.Time) {
	// Two changes in one second cannot be ordered by their payloads, and nor can one dated ahead.
	differs := (r.Status != "" && r.Status != change.Status) || (r.Head != "" && change.Head != "" && r.Head != change.Head)
	doubtful := differs && r.UpdatedAt.Equal(change.UpdatedAt)
	doubtful = doubtful || isAhead(change.UpdatedAt, now)
	archived := r.Type == timeline.PR && r.Confidential // which no payload tells
	r.describeByDelivery(change.Target, now)
	r.Confidential = r.Confidential || archived
	for _, s := range change.Sightings {
		s.ID, s.DeliveryID = timeline.SightingID(id, s.Label.ID, s.Action), id
		s.At, s.ReceivedAt = storable(cmp.Or(s.At, now)), now
		if !r.hasSighting(s.ID) {
			r.Sightings = append(r.Sightings, s)
		}
	}
	for _, s := range change.States {
		s.ID = timeline.StandInID(string(s.Action) + " " + id)
		s.At, s.ReceivedAt = storable(cmp.Or(s.At, now)), now
		if !slices.ContainsFunc(r.States, func(o timeline.StateReport) bool { return o.ID == s.ID }) {
			r.States = append(r.States, s)
		}
	}
	if change.Gone != "" {
		r.setGone(change.Gone, now)
		r.Gone, r.MovedTo = change.Gone, cmp.Or(change.MovedTo, r.MovedTo)
	}
	if len(change.Sightings)+len(change.States) > 0 || change.Reread || doubtful {
		r.mark(now)
	}
}

// hasSighting keeps a set of ids, since a busy target takes thousands of deliveries at once.
func (r *Record) hasSighting(id int64) bool {
	if r.sightingIDs == nil {
		r.sightingIDs = make(map[int64]bool, len(r.Sightings))
	}
	for i := len(r.sightingIDs); i < len(r.Sightings); i++ {
		r.sightingIDs[r.Sightings[i].ID] = true
	}
	return r.sightingIDs[id]
}

// AskAboutImports marks the target for a read, unless its last covers its imports.
func (r *Record) AskAboutImports(now time.Time) {
	if r.Gone == "" && slices.ContainsFunc(r.Imports, func(i timeline.Import) bool { return r.Read == nil || !i.Copied() && !r.Read.CoversImport(i) }) {
		r.mark(now)
	}
}

// mark asks for a read that begins after now.
func (r *Record) mark(now time.Time) {
	r.MarkedAt, r.DueAt = later(r.MarkedAt, now), soonest(r.DueAt, now.Add(debounce))
}

// setGone keeps the first time, and the best reason, for a target's going.
func (r *Record) setGone(gone timeline.Gone, now time.Time) {
	if r.Gone == "" {
		r.GoneAt = now
	}
	if r.Gone == "" || r.Gone == timeline.Missing {
		r.Gone = gone
	}
}

// describe takes in another description of the target. An older one only fills gaps, so
// that a late delivery cannot reopen or expose a target.
func (r *Record) describe(by timeline.Target) {
	for _, t := range []*time.Time{&by.CreatedAt, &by.UpdatedAt, &by.ClosedAt, &by.MergedAt, &by.MovedInAt} {
		*t = storable(*t)
	}
	newer, older := by, r.Target
	if by.UpdatedAt.Before(r.UpdatedAt) || (r.Status == timeline.Merged && by.Status != timeline.Merged) {
		newer, older = older, newer
	}
	newer.Title = cmp.Or(newer.Title, older.Title)
	newer.Author = newer.Author.Or(older.Author)
	newer.BaseBranch, newer.Head = cmp.Or(newer.BaseBranch, older.BaseBranch), cmp.Or(newer.Head, older.Head)
	newer.MergedBy = newer.MergedBy.Or(older.MergedBy)
	newer.Status = cmp.Or(newer.Status, older.Status)
	newer.CreatedAt = cmp.Or(newer.CreatedAt, older.CreatedAt)
	newer.MovedInAt = cmp.Or(newer.MovedInAt, older.MovedInAt)
	if newer.Status == older.Status {
		newer.ClosedAt = cmp.Or(newer.ClosedAt, older.ClosedAt)
		newer.MergedAt = cmp.Or(newer.MergedAt, older.MergedAt)
	}
	r.Target = newer
	if older.Status == timeline.Closed && !older.ClosedAt.IsZero() && (newer.Status != timeline.Closed || !older.ClosedAt.Equal(newer.ClosedAt)) {
		if i, found := slices.BinarySearchFunc(r.EarlierCloses, older.ClosedAt, time.Time.Compare); !found {
			r.EarlierCloses = slices.Insert(r.EarlierCloses, i, older.ClosedAt)
		}
	}
}

// storable cuts a time to what PostgreSQL keeps, so that it derives the same once stored.
func storable(t time.Time) time.Time { return t.Truncate(time.Microsecond) }
