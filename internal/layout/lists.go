package layout

import (
	"cmp"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// Targets has a line for each target.
func (l Layout) Targets() Columns[query.LabelledTarget] {
	return Columns[query.LabelledTarget]{
		Headings: l.TargetHeadings("STATUS", "OPENED", "AUTHOR", "LABELS", "TITLE"),
		Row: func(t query.LabelledTarget) []string {
			return l.TargetCells(t.On, Notes(console.Cell(t.Status), NoteIf(t.Draft, "draft")), ExactTime(t.CreatedAt), console.Cell(t.AuthorLogin),
				t.Labels.String(), console.Cell(t.Title))
		},
	}
}

// Labels has a line for each label on a target.
func (l Layout) Labels() Columns[query.PresentLabel] {
	return Columns[query.PresentLabel]{
		Headings: l.TargetHeadings("LABEL", "APPLIED BY", "ASSOCIATION", "AT", "STATE", "ROLE", "AUTHOR", "NOTE", "TITLE"),
		Row: func(p query.PresentLabel) []string {
			name := cmp.Or(p.NameAsOf, p.Name)
			note := Notes(NoteIf(p.Estimated, "estimated"), NoteIf(p.NameBasis == "changing", "its name was changing"), NoteIf(p.Name != name, `now named "`+p.Name+`"`),
				NoteIf(p.NameThen != "" && p.NameThen != name, `applied as "`+p.NameThen+`"`), NoteIf(p.WithOpening, "with the opening"))
			return l.TargetCells(p.On, name, console.Cell(p.ActorLogin), console.Cell(p.Association), ExactTime(p.AppliedAt), string(p.State),
				p.RoleText(), console.Cell(p.AuthorLogin), note, console.Cell(p.Title))
		},
	}
}

// Times has a line for each label.
func (l Layout) Times() Columns[query.LabelTime] {
	return Columns[query.LabelTime]{
		Headings: l.withPeriod(new("PERIOD"), "LABEL", "INTERVALS", "RUNNING", "ESTIMATED", "MEDIAN", "90TH PERCENTILE", "FINISHED", "THEIR MEDIAN", "THEIR 90TH"),
		Row: func(t query.LabelTime) []string {
			return l.withPeriod(t.Period, t.LabelName, console.Count(t.Intervals), console.Count(t.Running), console.Count(t.Estimated), l.length(t.Median), l.length(t.P90),
				console.Count(t.Finished), l.length(t.FinishedMedian), l.length(t.FinishedP90))
		},
	}
}

// Waiting has a line for each label on an open target.
func (l Layout) Waiting() Columns[query.Wait] {
	return Columns[query.Wait]{
		Headings: l.TargetHeadings("LABEL", "SINCE", "THIS TIME", "IN ALL", "STRETCHES", "AUTHOR", "NOTE", "TITLE"),
		Row: func(w query.Wait) []string {
			note := Notes(NoteIf(w.Draft, "draft"), NoteIf(w.State != timeline.Confirmed, string(w.State)))
			return l.TargetCells(w.On, w.LabelName, ExactTime(&w.Since), l.lengthOrGuess(w.Seconds, w.Estimated), l.lengthOrGuess(w.TotalSeconds, w.TotalEstimated),
				console.Count(w.Stretches), console.Cell(w.AuthorLogin), note, console.Cell(w.Title))
		},
	}
}

// Flow has one line, or one for each period.
func (l Layout) Flow() Columns[query.Flow] {
	count := func(n *int64) string { return console.Count(*cmp.Or(n, new(int64))) }
	return Columns[query.Flow]{
		Headings: l.withPromise(l.withPeriod(new("PERIOD"), "COUNT", "ESTIMATED", "MEDIAN", "90TH PERCENTILE", "WAITING", "ABANDONED", "REVERSED"), "MET", "MISSED", "OVERDUE"),
		Row: func(f query.Flow) []string {
			return l.withPromise(l.withPeriod(f.Period, console.Count(f.Count), console.Count(f.Estimated), l.length(f.Median), l.length(f.P90),
				console.Count(f.Waiting), console.Count(f.Abandoned), console.Count(f.Reversed)), count(f.Met), count(f.Missed), count(f.Overdue))
		},
	}
}

// FlowTargets has a line for each target in a flow.
func (l Layout) FlowTargets() Columns[query.FlowTarget] {
	return Columns[query.FlowTarget]{
		Headings: append(l.withPromise(l.TargetHeadings("FROM", "TO", "OUTCOME", "LENGTH"), "PROMISE"), "TITLE"),
		Row: func(t query.FlowTarget) []string {
			cells := l.TargetCells(t.On, ExactTime(&t.StartedAt), ExactTime(t.EndedAt), t.Outcome, l.length(t.Seconds)+NoteIf(t.Estimated, "estimated"))
			return append(l.withPromise(cells, console.Cell(t.Promise)), console.Cell(t.Title))
		},
	}
}

// Intervals has a line for each time that a label was on.
func (l Layout) Intervals() Columns[query.Interval] {
	bound := func(words string, t *time.Time) string { return NoteIf(t != nil, words+ExactTime(t)) }
	return Columns[query.Interval]{
		Headings: l.TargetHeadings("LABEL", "FROM", "BY", "UNTIL", "BY", "LENGTH", "STATE", "NOTE"),
		Row: func(i query.Interval) []string {
			return l.TargetCells(i.On, i.LabelName, ExactTime(&i.StartedAt), console.Cell(i.StartedByLogin),
				ExactTime(i.EndedAt), console.Cell(i.EndedByLogin), l.lengthOrGuess(i.Seconds, i.Estimated), string(i.State),
				Notes(i.Note(), bound("may have begun from ", i.EarliestStart), bound("may have ended from ", i.EarliestEnd)))
		},
	}
}

// Days has a line for each day and label.
func (Layout) Days() Columns[query.LabelDay] {
	return Columns[query.LabelDay]{
		Headings: []string{"DAY", "LABEL", "OPEN TARGETS", "ESTIMATED"},
		Row: func(d query.LabelDay) []string {
			return []string{d.Day, d.LabelName, console.Count(d.OpenTargets), console.Count(d.Estimated)}
		},
	}
}

// Signs has a line for each sign.
func (l Layout) Signs() Columns[query.Sign] {
	return Columns[query.Sign]{
		Caption:  query.SignsCaveat,
		Headings: append([]string{"TIME", "SIGN"}, l.TargetHeadings("LABEL", "ACTOR", "ROLE", "EVENTS")...),
		Row: func(s query.Sign) []string {
			events := s.Events.String() + NoteIf(s.WithOpening, ", with the opening")
			if s.Rename != nil {
				events += `, renamed from "` + s.Rename.OldName + `"`
			}
			return append([]string{ExactTime(&s.Timestamp), string(s.Kind)}, l.TargetCells(s.On, s.LabelName, console.Cell(s.ActorLogin), s.RoleText(), events)...)
		},
	}
}
