package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// maxRows is how much of a target's history its page lists.
const maxRows = 1000

type targetPage struct {
	Repo     store.Repo
	Info     query.TargetInfo
	Link     targetLink
	Kind     string
	Source   string // its address at the provider
	Query    params
	Problem  string // with "as of"
	At       when.Moment
	AsOf     *time.Time // nil for the present
	Anchors  []when.Anchor
	Labels   []query.PresentLabel
	Lanes    *lanes
	Entries  []entry
	Read     *query.ReadEvidence
	CutShort bool
}

// entry is a line of the history: a row, a change to a label, the close or merge, or
// else the moment asked about.
type entry struct {
	At       time.Time
	Row      *query.HistoryRow
	Evidence query.RowEvidence
	Signs    []query.Sign
	Change   *query.LabelChange
	Anchor   when.Anchor
}

func (s *site) target(kind timeline.TargetType) func(visit) (page, error) {
	return func(v visit) (page, error) {
		ctx, ref := v.Context(), refOf(v)
		number, err := strconv.ParseUint(v.PathValue("number"), 10, 31)
		if ref.Target = (timeline.TargetKey{Type: kind, Number: int(number)}); err != nil || number == 0 {
			return page{}, timeline.Errorf(timeline.ErrNotFound, "%.40q is not the number of an issue or pull request", v.PathValue("number"))
		}
		scope, err := s.Answers.Subject(ctx, ref, v.publicOnly())
		if err != nil {
			return page{}, err
		}
		p := &targetPage{Repo: scope.Repo, Query: paramsOf(v), Link: linkTo(scope.Repo, scope.Target, "")}
		p.Kind, p.Source = describeTarget(scope)
		if p.Info, err = s.Answers.Target(ctx, scope); err != nil {
			return page{}, err
		}
		result := page{template: "target", title: scope.Repo.FullName + p.Link.Name, body: p}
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
	f, err := query.TypedFilter{At: p.Query.Get("at")}.Parse(time.Now())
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
	history, err := s.Answers.History(ctx, scope, query.Filter{}, query.Page{Limit: maxRows})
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
	p.Read, p.CutShort = evidence.Read, history.NextCursor != nil

	evidenceOf, signsOf := map[int64]query.RowEvidence{}, map[int64][]query.Sign{}
	for _, e := range evidence.Items {
		evidenceOf[e.RowID] = e
	}
	for _, sign := range slices.Backward(signs.Items) {
		id := sign.Events[len(sign.Events)-1].ID
		signsOf[id] = append(signsOf[id], sign)
	}
	for _, row := range history.Items {
		p.Entries = append(p.Entries, entry{At: row.Timestamp, Row: &row, Evidence: evidenceOf[row.ID], Signs: signsOf[row.ID]})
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
	p.Lanes = newLanes(p, history.Items, intervals.Items[:min(len(intervals.Items), maxRows)], time.Now())
	return nil
}
