package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// maxRows is how much of a target's history its page lists: the newest rows.
const maxRows = 1000

type targetPage struct {
	*question
	Info      query.TargetInfo
	Number    string
	Kind      string
	Provider  string
	Source    string // its address there
	FixedLink string
	AsOf      *time.Time // nil for the present
	Anchors   []when.Anchor
	Labels    []query.PresentLabel
	Lanes     *lanes
	Entries   []entry
	Read      *query.ReadEvidence
	Omitted   int // older rows
	Intervals []query.Interval
}

// entry is a line of the history: a row, a change to a label, the close or merge, the
// target's leaving, or else the moment asked about.
type entry struct {
	At       time.Time
	Row      *query.HistoryRow
	Evidence query.RowEvidence
	HoldsOn  bool // the row is unconfirmed, and yet is credited with a label that a read showed
	Signs    []query.Sign
	Change   *query.LabelChange
	Anchor   when.Anchor
	Gone     bool
}

func (s *site) target(v visit) (page, error) {
	q, err := s.newQuestion(v, list{filters: []string{"at"}})
	if err != nil {
		return page{}, err
	}
	scope := q.Scope
	if strings.HasPrefix(v.URL.Path, "/pulls/") != (scope.Target.Type == timeline.PR) {
		return page{redirect: listPath(scope, "", v.URL.Query())}, nil
	}
	provider := s.Hosts.Site(scope.Repo.Platform)
	p := &targetPage{
		question: q, Number: q.number(scope.Repo, scope.Target), Kind: "Issue",
		Provider: provider.Name, Source: s.Hosts.TargetURL(scope.Repo.Repo, scope.Target),
	}
	if scope.Target.Type == timeline.PR {
		p.Kind = capital(provider.PullRequest)
	}
	if p.Info, err = s.Answers.Target(v.Context(), scope); err != nil {
		return page{}, err
	}
	result := page{template: "target", title: q.Name(), repo: scope.Repo.FullName, body: p}
	if err := s.fillAsOf(v, scope, p); errors.Is(err, timeline.ErrInvalid) {
		p.Problem, result.status = err.Error(), http.StatusBadRequest
	} else if err != nil {
		return page{}, err
	}
	return result, s.fillHistory(v, scope, p)
}

func (s *site) fillAsOf(v visit, scope query.Scope, p *targetPage) error {
	for _, anchor := range []when.Anchor{when.Merged, when.Closed} {
		if p.Info.Moment(anchor) != nil && len(p.Anchors) == 0 {
			p.Anchors = append(p.Anchors, anchor)
		}
	}
	p.FixedLink = fixedLink(p.Query, p.now)
	f, err := query.TypedFilter{At: p.Query.Get("at")}.Parse(p.now)
	if err != nil {
		return err
	}
	labels, err := s.Answers.Labels(v.Context(), scope, f, query.All)
	if err != nil {
		return err
	}
	if p.filter, p.Labels = f, labels.Items; f.At.Anchor != "" {
		p.AsOf = p.Info.Moment(f.At.Anchor)
	} else if !f.At.IsPresent() {
		p.AsOf = &f.At.Time
	}
	return nil
}

func (s *site) fillHistory(v visit, scope query.Scope, p *targetPage) error {
	ctx := v.Context()
	history, err := s.Answers.History(ctx, scope, query.Filter{}, query.All)
	if err != nil {
		return err
	}
	intervals, err := s.Answers.Intervals(ctx, scope, query.Filter{}, query.All)
	if err != nil {
		return err
	}
	signs, err := s.Answers.Signs(ctx, scope, query.Filter{}, query.All)
	if err != nil {
		return err
	}
	evidence, err := s.Answers.Explain(ctx, scope)
	if err != nil {
		return err
	}
	p.Read, p.Omitted, p.Intervals = evidence.Read, max(len(history.Items)-maxRows, 0), intervals.Items
	rows := history.Items[p.Omitted:]
	if p.Omitted > 0 {
		p.Intervals = slices.DeleteFunc(p.Intervals, func(i query.Interval) bool { return i.EndedAt != nil && i.EndedAt.Before(rows[0].Timestamp) })
	}

	evidenceOf, signsOf := map[int64]query.RowEvidence{}, map[int64][]query.Sign{}
	for _, e := range evidence.Items {
		evidenceOf[e.RowID] = e
	}
	for _, sign := range slices.Backward(signs.Items) {
		id := sign.Events[len(sign.Events)-1].ID
		signsOf[id] = append(signsOf[id], sign)
	}
	for _, row := range rows {
		p.Entries = append(p.Entries, entry{At: row.Timestamp, Row: &row, Evidence: evidenceOf[row.ID], HoldsOn: holdsOn(row, p.Intervals), Signs: signsOf[row.ID]})
	}
	for _, change := range history.LabelChanges {
		p.Entries = append(p.Entries, entry{At: change.NoticedAt, Change: &change})
	}
	for _, anchor := range p.Anchors {
		p.Entries = append(p.Entries, entry{At: *p.Info.Moment(anchor), Anchor: anchor})
	}
	if !p.At().Time.IsZero() {
		p.Entries = append(p.Entries, entry{At: p.At().Time})
	}
	slices.SortStableFunc(p.Entries, func(a, b entry) int { return a.At.Compare(b.At) })
	p.Lanes = newLanes(p, rows, p.Intervals, time.Now())
	return nil
}

// holdsOn reports whether an unconfirmed add is all that accounts for a label being on.
func holdsOn(row query.HistoryRow, intervals []query.Interval) bool {
	return row.State == timeline.Unconfirmed && row.Action == timeline.Labeled && slices.ContainsFunc(intervals, func(i query.Interval) bool {
		return i.LabelName == row.LabelName && i.StartedAt.Equal(row.Timestamp) && i.State != timeline.Confirmed
	})
}
