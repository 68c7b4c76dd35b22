package web

import (
	"cmp"

	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// pageSize is how many items a list's page holds.
const pageSize = 100

// list is an answer that has a page for every scope.
type list struct {
	route    string // ends its page's path, and its API route; empty for the overview
	title    string
	parent   string // the route of the summary whose counts lead here, if there is one
	snapshot bool   // it is about one moment, and takes no period from another page
	filters  []string
	boxes    []string              // the filters that are not folded away
	parts    []string              // what the filter "only" takes
	prepare  func(*question) error // fills in defaults and presets; may be nil
	answer   func(*question) (any, error)
	strict   func(query.Filter) bool // as for the route: whether a warning refuses the file; may be nil
}

func (l list) template() string { return cmp.Or(l.route, "overview") }

func newLists() map[string]list {
	byRoute := map[string]list{}
	for _, l := range []list{
		{
			title: "Overview", filters: overviewFilters, boxes: []string{"since", "until", "label", "trust"},
			prepare: choosePeriod, answer: answerOverview,
		}, {
			route: "payout", title: "Payout", filters: query.PayoutFilters, boxes: []string{"period", "label_glob", "amount"},
			prepare: offerStatementPeriods, answer: answerPayout, strict: always,
		}, {
			route: "audit", title: "Audit", filters: query.AuditFilters, boxes: []string{"period", "require", "forbid"},
			prepare: offerStatementPeriods, answer: answerAudit, strict: always,
		}, {
			route: "targets", title: "Targets", snapshot: true, filters: query.TargetFilters, boxes: []string{"at", "with", "without", "status", "type", "draft"},
			answer: answerTargets,
		}, {
			route: "labels", title: "Labels", snapshot: true, filters: query.LabelFilters, boxes: []string{"at", "period", "label_glob", "author", "min_role"},
			parts: []string{"provisional", "unconfirmed", "pending", "estimated"}, prepare: offerMonths, answer: answerLabels, strict: query.Filter.IsAsOf,
		}, {
			route: "waiting", title: "Queue", snapshot: true, filters: query.WaitingFilters, boxes: []string{"label", "without", "type"}, answer: answerWaiting,
		}, {
			route: "label-times", title: "Time in label", filters: query.TimeFilters, boxes: []string{"at", "since", "until", "label", "by"}, answer: answerTimes,
		}, {
			route: "label-intervals", title: "Intervals", parent: "label-times", filters: query.IntervalFilters, boxes: []string{"since", "until", "label", "only"},
			parts: []string{"counted", "running", "finished", "estimated"}, answer: answerIntervals,
		}, {
			route: "flow", title: "Flow", filters: query.FlowFilters, boxes: []string{"from", "to", "since", "until", "within", "by"}, answer: answerFlow,
		}, {
			route: "flow-targets", title: "Flow by target", parent: "flow", filters: query.FlowTargetFilters, boxes: []string{"from", "to", "since", "until", "type", "only"},
			parts: []string{"done", "waiting", "abandoned", "reversed", "estimated", "met", "missed", "overdue"}, answer: answerFlowTargets,
		}, {
			route: "signs", title: "Signs", filters: query.SignFilters, boxes: []string{"since", "until", "label", "actor", "trust"},
			prepare: foldOpening, answer: answerSigns,
		}, {
			route: "label-events", title: "History", filters: query.HistoryFilters, boxes: []string{"since", "until", "label", "actor"},
			parts: []string{"provisional", "unconfirmed"}, answer: answerHistory,
		}, {
			route: "unread", title: "Targets to read", answer: answerUnread,
		},
	} {
		byRoute[l.route] = l
	}
	return byRoute
}

func offerMonths(q *question) error {
	if at, _ := when.ParseMoment(q.Query.Get("at"), q.now); at.Anchor != "" { // a bad one is refused later
		q.Form.Presets = []preset{q.Query.periodPreset("this month"), q.Query.periodPreset("last month"), q.Query.preset("All", "", "")}
	}
	return nil
}

// card is an answer, with the question that makes its links.
type card[A any] struct {
	*question
	Answer A
}

func newCard[A query.Answer](q *question, answer A) card[A] {
	q.note(answer)
	return card[A]{q, answer}
}

// At is the moment asked about.
func (q *question) At() when.Moment { return q.filter.At }

// By is a trend's step.
func (q *question) By() query.Step { return q.filter.By }

// Longest reports whether a list is in order of length.
func (q *question) Longest() bool { return q.filter.Longest }

// ClockNote says what the page's lengths count, unless that is all of the time.
func (q *question) ClockNote() string { return q.filter.ClockNote() }

func answerTargets(q *question) (any, error) {
	targets, err := q.site.Answers.Targets(q.Context(), q.Scope, q.filter, q.page(pageSize))
	return newCard(q, targets), err
}

func answerLabels(q *question) (any, error) {
	labels, err := q.site.Answers.Labels(q.Context(), q.Scope, q.filter, q.page(pageSize))
	return newCard(q, labels), err
}

func answerWaiting(q *question) (any, error) {
	queue, err := q.site.Answers.Waiting(q.Context(), q.Scope, q.filter, q.page(pageSize))
	for _, wait := range queue.Items {
		q.Form.suggest(wait.LabelName)
	}
	return newCard(q, queue), err
}

// Stretches is the path of the intervals that a wait sums up, by the same clock.
func (q *question) Stretches(w query.Wait) string {
	p := q.Query.keeping([]string{"working_hours", "skip_drafts", "tz"}).changed("label", w.LabelName, backParam, q.URL.RequestURI())
	return TargetPath(w.Repo, w.Key()) + "/label-intervals?" + p.values.Encode()
}

// maxUnread is how many of the targets to read are listed.
const maxUnread = 500

func answerUnread(q *question) (any, error) {
	notes, err := q.site.Answers.Notes(q.Context(), q.Scope)
	if err != nil {
		return nil, err
	}
	q.note(notes)
	targets, err := q.site.Answers.Unread(q.Context(), q.Scope, maxUnread)
	return struct {
		*question
		Targets []query.UnreadTarget
		More    bool
	}{q, targets, len(targets) == maxUnread}, err
}

func answerIntervals(q *question) (any, error) {
	intervals, err := q.site.Answers.Intervals(q.Context(), q.Scope, q.filter, q.page(pageSize))
	if err != nil {
		return nil, err
	}
	return newCard(q, intervals), q.findTitles(slicex.Map(intervals.Items, func(i *query.Interval) query.On { return i.On }))
}

func answerHistory(q *question) (any, error) {
	history, err := q.site.Answers.History(q.Context(), q.Scope, q.filter, q.page(pageSize))
	if err != nil {
		return nil, err
	}
	return newCard(q, history), q.findTitles(targetsOf(history.Items))
}

func targetsOf(rows []query.HistoryRow) []query.On {
	return slicex.Map(rows, func(r *query.HistoryRow) query.On { return targetOf(*r) })
}

// targetOf has no number for another writer's row that names no target.
func targetOf(r query.HistoryRow) query.On {
	on := query.On{TargetType: timeline.TargetType(r.TargetType), Repo: r.Repo}
	if r.TargetNumber != nil {
		on.TargetNumber = *r.TargetNumber
	}
	return on
}

// row is an action in a list of several targets'.
type row struct {
	query.HistoryRow
	Target targetLink
}

// Row gives an action its target.
func (q *question) Row(r query.HistoryRow) row { return row{r, q.Target(targetOf(r))} }
