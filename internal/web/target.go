package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// maxRows is how much of a target's history its page lists: the newest rows.
const maxRows = 1000

type targetPage struct {
	Repo      store.Repo
	Info      query.TargetInfo
	Link      targetLink
	Kind      string
	Source    string // its address at the provider
	Health    health
	Query     params
	FixedLink string
	Problem   string // with "as of"
	At        when.Moment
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

func (s *site) target(kind timeline.TargetType) handler {
	return func(v visit) (page, error) {
		ctx, ref := v.Context(), refOf(v)
		number, err := strconv.ParseUint(v.PathValue("number"), 10, 31)
		if ref.Target = (timeline.TargetKey{Type: kind, Number: int(number)}); err != nil || number == 0 {
			return page{}, timeline.Errorf(timeline.ErrNotFound, "%.40q is not the number of an issue or pull request", v.PathValue("number"))
		}
		scope, err := s.subject(v, ref)
		if err != nil {
			return page{}, err
		}
		if scope.Target.Type != kind {
			return page{redirect: strings.TrimSuffix(scopePath(scope)+"?"+v.URL.RawQuery, "?")}, nil
		}
		p := &targetPage{Repo: scope.Repo, Query: paramsOf(v), Link: linkTo(scope.Repo.Repo, scope.Target, "")}
		p.Kind, p.Source = describeTarget(scope)
		if p.Info, err = s.Answers.Target(ctx, scope); err != nil {
			return page{}, err
		}
		if p.Health, err = s.repoHealth(v, scope.Repo); err != nil {
			return page{}, err
		}
		result := page{template: "target", title: scope.Repo.FullName + p.Link.Name, repo: scope.Repo.FullName, body: p}
		if err := s.fillAsOf(v, scope, p); errors.Is(err, timeline.ErrInvalid) {
			p.Problem, result.status = err.Error(), http.StatusBadRequest
		} else if err != nil {
			return page{}, err
		}
		return result, s.fillHistory(v, scope, p)
	}
}

func describeTarget(scope query.Scope) (kind, source string) {
	repo, pr := scope.Repo, scope.Target.Type == timeline.PR
	kind, path := "Issue", "issues"
	switch {
	case repo.Platform == timeline.GitLab && pr:
		kind, path = "Merge request", "-/merge_requests"
	case repo.Platform == timeline.GitLab:
		path = "-/issues"
	case pr:
		kind, path = "Pull request", "pull"
	}
	if repo.Host != "" {
		source = fmt.Sprintf("https://%s/%s/%s/%d", repo.Host, repo.Path(), path, scope.Target.Number)
	}
	return kind, source
}

func (s *site) fillAsOf(v visit, scope query.Scope, p *targetPage) error {
	for _, anchor := range []when.Anchor{when.Merged, when.Closed} {
		if p.Info.Moment(anchor) != nil && len(p.Anchors) == 0 {
			p.Anchors = append(p.Anchors, anchor)
		}
	}
	now := time.Now()
	p.FixedLink = fixedLink(p.Query, now)
	f, err := query.TypedFilter{At: p.Query.Get("at")}.Parse(now)
	if err != nil {
		return err
	}
	labels, err := s.Answers.Labels(v.Context(), scope, f, query.All)
	if err != nil {
		return err
	}
	if p.At, p.Labels = f.At, labels.Items; f.At.Anchor != "" {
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
	if !p.At.Time.IsZero() {
		p.Entries = append(p.Entries, entry{At: p.At.Time})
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
