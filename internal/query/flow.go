package query

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
)

// Milestone is a point in a target's life: an event, or else the first add of a label.
type Milestone struct{ Event, Label string }

// labelPrefix marks a label's name where it could be taken for an event.
const labelPrefix = "label:"

func parseMilestones(typed []string) (all []Milestone) {
	for _, name := range names(typed) {
		m := Milestone{Label: cmp.Or(strings.TrimSpace(strings.TrimPrefix(name, labelPrefix)), name)}
		if event := strings.ToLower(name); event == "opened" || event == "merged" || event == "closed" {
			m = Milestone{Event: event}
		}
		if !slices.Contains(all, m) {
			all = append(all, m)
		}
	}
	return all
}

func (f Filter) starts() []Milestone { return orEvent(f.From, "opened") }
func (f Filter) ends() []Milestone   { return orEvent(f.To, "closed") }

func orEvent(named []Milestone, event string) []Milestone {
	if len(named) == 0 {
		return []Milestone{{Event: event}}
	}
	return named
}

func labelsOf(milestones []Milestone) (labels []string) {
	for _, m := range milestones {
		if m.Label != "" {
			labels = append(labels, m.Label)
		}
	}
	return labels
}

func (m Milestone) is(other Milestone) bool {
	return m.Event == other.Event && fold(m.Label) == fold(other.Label)
}

// Flow sums up the rows of the function label_flow.
type Flow struct {
	Period    *string  `json:"period,omitempty" doc:"With by: the month, or the Monday of the week, in which the targets started."`
	Count     int64    `json:"count" doc:"The targets that went all the way."`
	Median    *float64 `json:"median_seconds" doc:"Of those. Null if there are none, or all are estimated."`
	P90       *float64 `json:"p90_seconds"`
	Estimated int64    `json:"estimated" doc:"Of those, the ones with a label that went on with no event. The percentiles leave them out."`
	Waiting   int64    `json:"waiting" doc:"Started, still open, and not yet at the end."`
	Abandoned int64    `json:"abandoned" doc:"Closed or gone on the way."`
	Reversed  int64    `json:"reversed" doc:"At the end before they started."`
	Met       *int64   `json:"met,omitempty" doc:"With within: done in that time."`
	Missed    *int64   `json:"missed,omitempty" doc:"With within: done, but later."`
	Overdue   *int64   `json:"overdue,omitempty" doc:"With within: waiting, and already for longer."`
}

// Flows is one Flow, or with a trend, one for each period that has any.
type Flows struct {
	Items []Flow `json:"items"`
	Notes
}

// Rows returns the answer as a table's rows.
func (f Flows) Rows() iter.Seq[Flow] { return slices.Values(f.Items) }

// FlowTarget is a row of the function label_flow.
type FlowTarget struct {
	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	Outcome   string     `json:"outcome" enum:"done,waiting,abandoned,reversed"`
	Seconds   *float64   `json:"seconds" doc:"That it took, or has waited. Null for the other outcomes, and if it is estimated."`
	Estimated bool       `json:"estimated" doc:"A label went on with no event, so one of the times is a guess."`
	On
	Subject
	Promise *string `json:"promise,omitempty" enum:"met,missed,overdue" doc:"With within. Left out if it is not yet due, or has no seconds."`
	Rank
}

// FlowTargetPage is some of the targets behind a Flow.
type FlowTargetPage Counted[FlowTarget]

// milestonesIn returns what some milestones, whose labels have been found, are to label_flow in a repository.
func milestonesIn(repo string, milestones []Milestone, labels labelSet) []string {
	all := slicex.Map(labels.today.in(repo), func(name *string) string { return labelPrefix + *name })
	for _, m := range milestones {
		if m.Event != "" {
			all = append(all, m.Event)
		}
	}
	return all
}

// flowFrom returns label_flow as a relation called h, and its conditions. It makes one call for
// each meaning of the milestones, since a label's former name has one in some repositories only.
func (q *question) flowFrom() (string, *where) {
	from := func(repo string) []string { return milestonesIn(repo, q.starts(), q.from) }
	to := func(repo string) []string { return milestonesIn(repo, q.ends(), q.to) }
	reposBy := map[string][]string{}
	for _, repo := range namesOf(q.repos) {
		meaning := strings.Join(from(repo), "\x00") + "\x00\x00" + strings.Join(to(repo), "\x00")
		reposBy[meaning] = append(reposBy[meaning], repo)
	}
	w := q.whereTargets().period(`h.started_at`, q.Period)
	calls := []string{`SELECT * FROM label_flow('{}', '{}') WHERE false`} // for a scope with no repository
	for repos := range maps.Values(reposBy) {
		calls = append(calls, `SELECT * FROM label_flow(`+w.arg(from(repos[0]))+`, `+w.arg(to(repos[0]))+`) WHERE repo_full_name = ANY (`+w.arg(repos)+`::text[])`)
	}
	return `(` + strings.Join(calls, ` UNION ALL `) + `) h`, w
}

// flowUntil is the length of a row of label_flow that waits until a moment. Its clock runs on a closed target too.
func (q *question) flowUntil(w *where, moment string) string {
	return `CASE WHEN h.seconds IS NOT NULL THEN ` + q.seconds(w, stretch{`h`, `NULL::tstzmultirange`, `h.started_at`, `coalesce(h.ended_at, ` + moment + `)`}) + ` END`
}

func (q *question) flowSeconds(w *where) string {
	return q.reclocked(`h.seconds`, q.flowUntil(w, `now()`))
}

// promise tells how a row of label_flow with some seconds stands to q.Within.
func (q *question) promise(w *where, seconds string) string {
	if q.Within == 0 {
		return `NULL::text`
	}
	return `CASE ` + seconds + ` > ` + w.arg(q.Within.Seconds()) + `
		WHEN true THEN CASE h.outcome WHEN 'done' THEN 'missed' ELSE 'overdue' END WHEN false THEN CASE h.outcome WHEN 'done' THEN 'met' END END`
}

var promises = []string{"met", "missed", "overdue"}

// Flow tells how long a scope's targets take from f.From to f.To: by default, from opened to closed.
func (a *Answers) Flow(ctx context.Context, scope Scope, f Filter) (flows Flows, err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		from, w := q.flowFrom()
		trend, kept := ``, ``
		if q.By != "" {
			trend = `GROUP BY 1 ORDER BY 1`
		}
		for _, promise := range promises {
			kept += `, CASE WHEN ` + w.arg(q.Within > 0) + ` THEN count(*) FILTER (WHERE ` + q.promise(w, `seconds`) + ` = '` + promise + `') END`
		}
		flows.Notes = q.Notes
		// With OFFSET 0, each length is worked out once.
		flows.Items, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[Flow], `
			SELECT `+q.startPeriod(w)+`, count(*) FILTER (WHERE outcome = 'done'), `+percentiles(`outcome = 'done'`)+`,
			       count(*) FILTER (WHERE outcome = 'done' AND estimated), count(*) FILTER (WHERE outcome = 'waiting'),
			       count(*) FILTER (WHERE outcome = 'abandoned'), count(*) FILTER (WHERE outcome = 'reversed')`+kept+`
			FROM (SELECT h.started_at, h.outcome, h.estimated, `+q.flowSeconds(w)+` AS seconds FROM `+from+w.String()+`OFFSET 0) h `+trend, w.args)
		return err
	})
	return flows, err
}

func (q *question) flowTargets() statement[FlowTarget] {
	from, w := q.flowFrom()
	promise := q.promise(w, q.flowSeconds(w))
	parts := map[string]string{"estimated": `h.outcome = 'done' AND h.estimated`}
	for _, outcome := range []string{"done", "waiting", "abandoned", "reversed"} {
		parts[outcome] = `h.outcome = '` + outcome + `'`
	}
	for _, name := range promises {
		parts[name] = promise + ` = '` + name + `'`
	}
	if q.Within == 0 && slices.Contains(promises, q.Only) {
		q.refuse("only: nothing is %s without a promise: give within, such as 16h", q.Only)
	}
	q.narrowToPart(w, parts)
	rank, order := q.ranking(q.flowUntil(w, rankedAt), `''`, targetOrder)
	return statement[FlowTarget]{`
		SELECT h.started_at, h.ended_at, h.outcome, ` + q.flowSeconds(w) + `, h.estimated, ` + onColumns + `, ` + subjectColumns + `, ` + promise + `, ` + rank + `
		FROM ` + from + joinSubject, w, order}
}

var flowListing = listing[FlowTarget]{statement: (*question).flowTargets}

// FlowTargets returns the targets that Flow counts.
func (a *Answers) FlowTargets(ctx context.Context, scope Scope, f Filter, page Page) (FlowTargetPage, error) {
	result, err := flowListing.page(ctx, a, scope, f, page)
	return FlowTargetPage(result), err
}

// StreamFlowTargets is FlowTargets for all pages.
func (a *Answers) StreamFlowTargets(ctx context.Context, scope Scope, f Filter, emit Emit[FlowTargetPage, FlowTarget]) error {
	return flowListing.stream(ctx, a, scope, f, func(c Counted[FlowTarget], items []FlowTarget) error { return emit(FlowTargetPage(c), items) })
}
