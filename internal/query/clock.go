package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Clock is the part of a Filter that says which time counts in a length.
type Clock struct {
	Hours      *when.Hours // nil for all
	SkipDrafts bool
	Within     time.Duration // that a flow is promised to take; zero for no promise
}

// TypedClock is a Clock as a person wrote it.
type TypedClock struct{ WorkingHours, SkipDrafts, Within string }

func (t TypedClock) parseClock() (c Clock, err error) {
	var errs [3]error
	var skip *bool
	c.Hours, errs[0] = when.ParseHours(t.WorkingHours)
	skip, errs[1] = chooseBool(t.SkipDrafts, "skip_drafts")
	c.SkipDrafts = skip != nil && *skip
	if t.Within != "" {
		if c.Within, err = when.ParseLength(t.Within, c.Hours != nil); err != nil {
			errs[2] = invalid("within: %w", err)
		}
	}
	return c, errors.Join(errs[:]...)
}

// Length writes some of the clock's seconds.
func (c Clock) Length(seconds float64) string {
	if c.Hours != nil {
		return when.WorkingLength(seconds)
	}
	return when.Length(seconds)
}

// ClockNote says what the lengths count, unless that is all of the time.
func (f Filter) ClockNote() string {
	switch {
	case f.Hours != nil && f.SkipDrafts:
		return "Lengths count only " + f.Hours.String() + " in " + f.Zone().String() + ", and not the time as a draft."
	case f.Hours != nil:
		return "Lengths count only " + f.Hours.String() + " in " + f.Zone().String() + "."
	case f.SkipDrafts:
		return "Lengths leave out the time as a draft."
	}
	return ""
}

// calendar is the arguments of the function lt_worked.
type calendar struct {
	starts []time.Time
	sums   []float64
}

// prepareClock lays the working hours out over the scope's whole history.
func (q *question) prepareClock(ctx context.Context) error {
	needsPastDrafts := q.SkipDrafts || (q.Draft != nil && !q.At.IsPresent())
	if needsPastDrafts && slices.ContainsFunc(q.repos, func(r store.Repo) bool { return r.Platform == timeline.GitLab }) {
		q.Warn("GitLab keeps no events for drafts, so a merge request's past as one is known only as far as webhooks told of it")
	}
	if q.Hours == nil {
		return nil
	}
	firsts, lasts := q.targetRanges()
	if q.scope.IsTarget() {
		firsts = []store.TargetID{store.TargetIDOf(q.scope.Repo.ID, q.scope.Target)}
		lasts = firsts
	}
	earliest, err := pg.One[time.Time](ctx, q.tx, `
		SELECT greatest('epoch', least(now(), min(least(
			(SELECT min(started_at) FROM lt_intervals WHERE repo_id = r.id),
			(SELECT min(least(created_at, derived_closed_at)) FROM lt_targets WHERE id BETWEEN r.first AND r.last)))))
		FROM unnest($1::integer[], $2::bigint[], $3::bigint[]) r (id, first, last)`, idsOf(q.repos), firsts, lasts)
	if err != nil {
		return err
	}
	q.calendar = calendar{[]time.Time{}, []float64{0}}
	// A day more allows for the database's clock, and the provider's.
	for start, length := range q.Hours.Between(earliest.Truncate(time.Minute), time.Now().AddDate(0, 0, 1), q.Zone()) {
		c := &q.calendar
		c.starts, c.sums = append(c.starts, start), append(c.sums, c.sums[len(c.sums)-1]+length.Seconds())
	}
	return nil
}

// stretch is the SQL for some time in the life of a row's target.
type stretch struct {
	row         string // has target_type and target_id
	closed      string // the periods that do not count
	start, stop string
}

// seconds returns the length of a stretch by the question's clock.
func (q *question) seconds(w *where, s stretch) string {
	paused := s.closed
	if q.SkipDrafts {
		paused = `nullif(coalesce(` + paused + `, '{}') + ` + draftPeriods(s.row+`.target_type`, s.row+`.target_id`) + `, '{}')`
	}
	if q.Hours == nil {
		return `lt_open_seconds(` + paused + `, ` + s.start + `, ` + s.stop + `)`
	}
	w.args["work_starts"], w.args["work_sums"] = q.calendar.starts, q.calendar.sums
	return `lt_working_seconds(` + paused + `, ` + s.start + `, ` + s.stop + `, @work_starts::timestamptz[], @work_sums::float8[])`
}

// reclocked returns a view's own length, unless the question has a clock that gives another.
func (q *question) reclocked(own, other string) string {
	if q.Hours == nil && !q.SkipDrafts {
		return own
	}
	return other
}

func draftPeriods(targetType, id string) string {
	return `CASE WHEN ` + targetType + ` = 'pr' THEN lt_draft_periods(` + id + `) ELSE '{}' END`
}
