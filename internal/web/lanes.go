package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// lanes is a target's history drawn along time, one lane a label.
type lanes struct {
	Lanes    []*lane
	Ticks    []tick
	Closed   []stretch // while the target was not open
	Markers  []marker  // its own events, and the moment asked about
	Rails    int       // the lines of text above the lanes, for the markers' names
	HasGuess bool
}

type lane struct {
	chip
	id       int64 // zero for a label known only by name
	Deleted  bool
	Bars     []bar
	Possible []stretch // where the label may have been on
	Dots     []dot
}

type stretch struct{ X, Width percent }

// bar is the certain part of an interval.
type bar struct {
	stretch
	Class, Ink, Actor string
	RowID             *int64
}

// dot is a row.
type dot struct {
	X           percent
	Class, Text string
	RowID       int64
}

type marker struct {
	X           percent
	Class, Text string
	Rail        int // maxRails if its name fits on none; the history still has it
}

// Flipped reports whether the marker's name fits only on its left.
func (m marker) Flipped() bool { return m.X > 100-m.width() }

// width is the most that the marker's name takes, which it does on a phone.
func (m marker) width() percent { return 3 + 2.5*percent(len(m.Text)) }

func (m marker) name() stretch {
	if m.Flipped() {
		return stretch{m.X - m.width(), m.width()}
	}
	return stretch{m.X, m.width()}
}

func (s stretch) overlaps(o stretch) bool { return s.X < o.X+o.Width && o.X < s.X+s.Width }

const maxRails = 3

// newLanes returns nil if there is nothing to draw. asOf is zero unless a time was asked about.
func newLanes(h history, opened *time.Time, asOf, now time.Time) *lanes {
	if len(h.rows)+len(h.Intervals) == 0 {
		return nil
	}
	x := lifetime(h, opened, now)
	l := &lanes{Ticks: x.ticks(now.Location())}
	if !asOf.Before(x.from) && !asOf.After(x.to) { // at the edge, it would stand under another date
		l.mark(x.at(asOf), "as-of", "as of")
	}
	for _, e := range slices.Backward(h.events) { // the newest are the first to get a rail
		l.mark(x.at(e.Timestamp), eventClass(e.Event), eventName(e.Event))
	}
	for _, closed := range closedPeriods(h.events) {
		l.Closed = append(l.Closed, x.between(closed.from, closed.to))
	}
	for _, r := range h.rows {
		lane := l.lane(r.LabelID, r.LabelName, r.Color)
		lane.Deleted = r.LabelDeleted
		text := fmt.Sprintf("%s by %s, %s (%s)", r.Action, who(r.ActorLogin), stamp(r.Timestamp, now.Location()), r.State)
		lane.Dots = append(lane.Dots, dot{x.at(r.Timestamp), string(r.Action) + " " + string(r.State), text, r.ID})
	}
	for _, i := range h.Intervals {
		l.lane(i.LabelID, i.LabelName, i.Color).add(i, x)
		l.HasGuess = l.HasGuess || i.Estimated
	}
	return l
}

// mark adds a marker, with its name on the highest rail that has room.
func (l *lanes) mark(x percent, class, text string) {
	m := marker{X: x, Class: class, Text: text}
	for m.Rail < maxRails && slices.ContainsFunc(l.Markers, func(o marker) bool { return o.Rail == m.Rail && o.name().overlaps(m.name()) }) {
		m.Rail++
	}
	l.Markers, l.Rails = append(l.Markers, m), min(max(l.Rails, m.Rail+1), maxRails)
}

// lane returns a label's lane, adding it if need be.
func (l *lanes) lane(id *int64, name, color string) *lane {
	want := &lane{chip: newChip(name, color)}
	if id != nil {
		want.id = *id
	}
	i := slices.IndexFunc(l.Lanes, func(o *lane) bool { return o.Name == name && (o.id == want.id || o.id == 0 || want.id == 0) })
	if i < 0 {
		i, l.Lanes = len(l.Lanes), append(l.Lanes, want)
	}
	return l.Lanes[i]
}

func (l *lane) add(i query.Interval, x axis) {
	b := bar{x.between(i.StartedAt, cmp.Or(i.EarliestEnd, i.EndedAt)), string(i.State), inkOn(l.Color), console.Text(console.Cell(i.StartedByLogin)), i.StartRowID}
	if i.State != timeline.Confirmed {
		b.Ink = "ink-page"
	}
	l.Bars = append(l.Bars, b)
	if i.EarliestStart != nil {
		l.Possible = append(l.Possible, x.between(*i.EarliestStart, &i.StartedAt))
	}
	if i.EarliestEnd != nil {
		l.Possible = append(l.Possible, x.between(*i.EarliestEnd, i.EndedAt))
	}
}

// between is wide enough to see. With no end, it runs to the edge.
func (a axis) between(from time.Time, to *time.Time) stretch {
	end := percent(100)
	if to != nil {
		end = a.at(*to)
	}
	return stretch{a.at(from), max(end-a.at(from), .3)}
}

// closedPeriod has no end if the target is still not open.
type closedPeriod struct {
	from time.Time
	to   *time.Time
}

func closedPeriods(events []query.TargetEvent) (periods []closedPeriod) {
	open := true
	for _, e := range events {
		switch action := timeline.Action(e.Event); {
		case console.Cell(e.State) == string(timeline.Unconfirmed):
		case open && (action == timeline.Close || action == timeline.Merge || hasLeft(e.Event)):
			open, periods = false, append(periods, closedPeriod{from: e.Timestamp})
		case !open && action == timeline.Reopen:
			open, periods[len(periods)-1].to = true, &e.Timestamp
		}
	}
	return periods
}

// lifetime is the stretch in which things happened to a target, with a margin. The later bound
// of a guess is left out: it is when a read noticed, which may be years on.
func lifetime(h history, opened *time.Time, now time.Time) axis {
	times := []*time.Time{opened}
	for _, r := range h.rows {
		times = append(times, &r.Timestamp)
	}
	for _, e := range h.events {
		times = append(times, &e.Timestamp)
	}
	for _, i := range h.Intervals {
		times = append(times, cmp.Or(i.EarliestStart, &i.StartedAt), cmp.Or(i.EarliestEnd, i.EndedAt))
	}
	times = slices.DeleteFunc(times, func(t *time.Time) bool { return t == nil })
	slices.SortFunc(times, func(a, b *time.Time) int { return a.Compare(*b) })
	from, to := *times[0], *times[len(times)-1]
	if h.Omitted > 0 {
		from = h.rows[0].Timestamp
	}
	length := to.Sub(from)
	if closed := closedPeriods(h.events); (closed == nil || closed[len(closed)-1].to != nil) && now.After(to) {
		// Up to now, unless the quiet since would squeeze all that happened into a corner.
		length += min(now.Sub(to), max(length, 7*day))
	}
	length = max(length, time.Minute)
	return axis{from.Add(-length / 50), from.Add(length).Add(length / 9)}
}

// inkOn names the class of text that can be read on a colour, given as #rrggbb.
func inkOn(color string) string {
	rgb, _ := strconv.ParseUint(color[1:], 16, 32) // newChip has checked it
	if 299*(rgb>>16)+587*(rgb>>8&0xff)+114*(rgb&0xff) > 140_000 {
		return "ink-dark"
	}
	return "ink-light"
}
