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
	"labeltrail/internal/timeline"
)

// Milestone is a point in a target's life: an event, or else the first add of a label.
type Milestone struct{ Event, Label string }

// labelPrefix marks a label's name where it could be taken for an event.
const labelPrefix = "label:"

func parseMilestone(typed string) Milestone {
	name := timeline.Text(strings.TrimSpace(typed))
	if event := strings.ToLower(name); event == "opened" || event == "merged" || event == "closed" {
		return Milestone{Event: event}
	}
	return Milestone{Label: strings.TrimSpace(strings.TrimPrefix(name, labelPrefix))}
}

// or returns m, or an event if none was named.
func (m Milestone) or(event string) Milestone { return cmp.Or(m, Milestone{Event: event}) }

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
}

// FlowTargetPage is some of the targets behind a Flow.
type FlowTargetPage struct{ List[FlowTarget] }

// milestones returns what a milestone is to label_flow, in each repository.
func (q *question) milestones(m Milestone) func(repo string) []string {
	if m.Label == "" {
		return func(string) []string { return []string{m.Event} }
	}
	found := q.labelsNamed(m.Label)
	return func(repo string) []string {
		return slicex.Map(found.in(repo), func(name *string) string { return labelPrefix + *name })
	}
}

// flowFrom returns label_flow as a relation called h, and its conditions. It makes one call for
// each meaning of the milestones, since a label's former name has one in some repositories only.
func (q *question) flowFrom() (string, *where) {
	from, to := q.milestones(q.From.or("opened")), q.milestones(q.To.or("closed"))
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

// Flow tells how long a scope's targets take from f.From to f.To: by default, from opened to closed.
func (a *Answers) Flow(ctx context.Context, scope Scope, f Filter) (flows Flows, err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		from, w := q.flowFrom()
		trend := ``
		if q.By != "" {
			trend = `GROUP BY 1 ORDER BY 1`
		}
		flows.Notes = q.Notes
		flows.Items, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[Flow], `
			SELECT `+q.startPeriod(w)+`, count(*) FILTER (WHERE outcome = 'done'), `+percentiles(`outcome = 'done'`)+`,
			       count(*) FILTER (WHERE outcome = 'done' AND estimated), count(*) FILTER (WHERE outcome = 'waiting'),
			       count(*) FILTER (WHERE outcome = 'abandoned'), count(*) FILTER (WHERE outcome = 'reversed')
			FROM `+from+w.String()+trend, w.args)
		return err
	})
	return flows, err
}

var flowParts = map[string]string{
	"done": `h.outcome = 'done'`, "waiting": `h.outcome = 'waiting'`, "abandoned": `h.outcome = 'abandoned'`, "reversed": `h.outcome = 'reversed'`,
	"estimated": `h.outcome = 'done' AND h.estimated`,
}

func (q *question) flowTargets() statement[FlowTarget] {
	from, w := q.flowFrom()
	q.narrowToPart(w, flowParts)
	return statement[FlowTarget]{`
		SELECT h.started_at, h.ended_at, h.outcome, h.seconds, h.estimated, ` + onColumns + `, ` + subjectColumns + `
		FROM ` + from + joinSubject, w, targetOrder}
}

// FlowTargets returns the targets that Flow counts, by number.
func (a *Answers) FlowTargets(ctx context.Context, scope Scope, f Filter, page Page) (result FlowTargetPage, err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		result.Items, result.NextCursor, err = pageByTarget(ctx, q, q.flowTargets(), nil, page)
		result.Notes = q.Notes
		return err
	})
	return result, err
}

// StreamFlowTargets is FlowTargets for all pages.
func (a *Answers) StreamFlowTargets(ctx context.Context, scope Scope, f Filter, emit Emit[FlowTargetPage, FlowTarget]) error {
	return a.askToStream(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) error {
		return q.flowTargets().stream(ctx, q, func(items []FlowTarget) error { return emit(FlowTargetPage{List[FlowTarget]{Notes: q.Notes}}, items) })
	})
}
