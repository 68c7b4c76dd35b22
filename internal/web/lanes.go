package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// lanes is a target's history drawn along time, one lane a label.
type lanes struct {
	Lanes     []*lane
	Ticks     []tick
	End, AsOf *marker // the close or merge, and the moment asked about
}

type lane struct {
	chip
	id      int64 // zero for a label known only by name
	Deleted bool
	Bars    []bar
	Dots    []dot
}

// bar is an interval.
type bar struct {
	X, Width    percent
	Class, Ink  string
	Actor, Text string
	RowID       *int64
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
}

// Flipped reports whether the marker's text fits only on its left.
func (m marker) Flipped() bool { return m.X > 70 }

// newLanes returns nil if there is nothing to draw.
func newLanes(p *targetPage, rows []query.HistoryRow, intervals []query.Interval, now time.Time) *lanes {
	if len(rows)+len(intervals) == 0 {
		return nil
	}
	x := lifetime(p, rows, intervals, now)
	l := &lanes{Ticks: x.ticks()}
	for _, anchor := range p.Anchors {
		l.End = &marker{x.at(*p.Info.Moment(anchor)), string(anchor), string(anchor)}
	}
	if p.AsOf != nil && p.At().Anchor == "" {
		l.AsOf = &marker{x.at(*p.AsOf), "as-of", "as of"}
	}
	for _, r := range rows {
		lane := l.lane(r.LabelID, r.LabelName, r.Color)
		lane.Deleted = r.LabelDeleted
		text := fmt.Sprintf("%s by %s, %s (%s)", r.Action, who(r.ActorLogin), stamp(r.Timestamp), r.State)
		lane.Dots = append(lane.Dots, dot{x.at(r.Timestamp), string(r.Action) + " " + string(r.State), text, r.ID})
	}
	for _, i := range intervals {
		lane, end, until := l.lane(i.LabelID, i.LabelName, i.Color), percent(100), "now"
		if i.EndedAt != nil {
			end, until = x.at(*i.EndedAt), stamp(*i.EndedAt)
		}
		b := bar{X: x.at(i.StartedAt), Class: string(i.State), Ink: inkOn(lane.Color), Actor: console.Text(console.Cell(i.StartedByLogin)), RowID: i.StartRowID}
		b.Width = max(end-b.X, .3)
		b.Text = strings.TrimSuffix(fmt.Sprintf("%s, applied by %s: %s to %s, %s; %s",
			console.Text(i.LabelName), who(i.StartedByLogin), stamp(i.StartedAt), until, when.Length(i.Seconds), i.Note()), "; ")
		if i.State != timeline.Confirmed {
			b.Ink = "ink-page"
		}
		lane.Bars = append(lane.Bars, b)
	}
	return l
}

// lane returns a label's lane, adding it if need be.
func (l *lanes) lane(id *int64, name, color string) *lane {
	want := &lane{chip: chip{name, colorOf(name, color)}}
	if id != nil {
		want.id = *id
	}
	i := slices.IndexFunc(l.Lanes, func(o *lane) bool { return o.Name == name && (o.id == want.id || o.id == 0 || want.id == 0) })
	if i < 0 {
		i, l.Lanes = len(l.Lanes), append(l.Lanes, want)
	}
	return l.Lanes[i]
}

// lifetime is the stretch in which things happened to a target, with a margin.
func lifetime(p *targetPage, rows []query.HistoryRow, intervals []query.Interval, now time.Time) axis {
	times := []*time.Time{p.Info.CreatedAt, p.Info.Moment(when.Closed)}
	for _, r := range rows {
		times = append(times, &r.Timestamp)
	}
	for _, i := range intervals {
		times = append(times, &i.StartedAt, i.EndedAt)
	}
	times = slices.DeleteFunc(times, func(t *time.Time) bool { return t == nil })
	slices.SortFunc(times, func(a, b *time.Time) int { return a.Compare(*b) })
	from, to := *times[0], *times[len(times)-1]
	if p.Omitted > 0 {
		from = rows[0].Timestamp
	}
	length := to.Sub(from)
	if len(p.Anchors) == 0 && p.Info.Gone == nil && now.After(to) {
		// Up to now, unless the quiet since would squeeze all that happened into a corner.
		length += min(now.Sub(to), max(length, 7*day))
	}
	length = max(length, time.Minute)
	return axis{from.Add(-length / 50), from.Add(length).Add(length / 9)}
}

// inkOn names the class of text that can be read on a colour, given as #rrggbb.
func inkOn(color string) string {
	rgb, _ := strconv.ParseUint(color[1:], 16, 32) // colorOf has checked it
	if 299*(rgb>>16)+587*(rgb>>8&0xff)+114*(rgb&0xff) > 140_000 {
		return "ink-dark"
	}
	return "ink-light"
}
