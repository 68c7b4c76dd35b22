package web

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// How much of each list a repository's page shows.
const (
	shownSigns = 12
	shownRows  = 12
)

type repoPage struct {
	Repo    store.Repo
	Query   params
	Problem string // with the filter
	Period  when.Period
	Presets []preset
	Export  string // an address that lacks only the format

	Chart  *chart
	Times  []timeBar
	Signs  query.SignPage
	Kinds  []query.SignKind
	Latest []query.HistoryRow
	titles map[timeline.TargetKey]string
}

// preset is a period one click away.
type preset struct {
	Name, URL string
	Chosen    bool
}

// timeBar is a label's times, with their share of the longest on a log scale.
type timeBar struct {
	query.LabelTime
	MedianWidth, P90Width percent
}

// Link leads to one of the repository's targets.
func (p repoPage) Link(key timeline.TargetKey) targetLink { return linkTo(p.Repo, key, p.titles[key]) }

// RowLink leads to a row's target.
func (p repoPage) RowLink(r query.HistoryRow) targetLink { return p.Link(keyOf(r)) }

// Trusting returns the trusted accounts with one more.
func (p repoPage) Trusting(login string) string {
	return strings.TrimPrefix(p.Query.Get("trust")+", "+login, ", ")
}

func keyOf(r query.HistoryRow) timeline.TargetKey {
	key := timeline.TargetKey{Type: timeline.TargetType(r.TargetType)}
	if r.TargetNumber != nil {
		key.Number = *r.TargetNumber
	}
	return key
}

func refOf(v visit) timeline.Ref {
	return timeline.Ref{FullName: v.PathValue("owner") + "/" + v.PathValue("repo")}
}

func (s *site) repo(v visit) (page, error) {
	ctx, q, now := v.Context(), paramsOf(v), time.Now()
	scope, err := s.Answers.Subject(ctx, refOf(v), v.publicOnly())
	if err != nil {
		return page{}, err
	}
	p := &repoPage{Repo: scope.Repo, Query: q, Kinds: query.SignKinds}
	result := page{template: "repo", title: scope.Repo.FullName, body: p}
	f, err := query.TypedFilter{Labels: q.All("label"), Trusted: q.All("trust"), Signs: q.All("sign"), Since: q.Get("since"), Until: q.Get("until")}.Parse(now)
	if errors.Is(err, timeline.ErrInvalid) {
		p.Problem, result.status = err.Error(), http.StatusBadRequest
		return result, nil
	}
	if err == nil {
		err = s.choosePeriod(ctx, scope, &f, p, now)
	}
	if err != nil {
		return page{}, err
	}
	export := url.Values{"label": f.Labels, "since": {when.Format(f.Since)}}
	if !f.Until.IsZero() {
		export.Set("until", when.Format(f.Until))
	}
	p.Export = "/api/v1" + repoName(scope.Repo.FullName).URL() + "/export?" + export.Encode() + "&format="
	return result, s.fillRepo(ctx, scope, f, p, now)
}

// choosePeriod gives f the period that the page shows. By default it is the last 90 days,
// or for a repository that has long been quiet, its last 90 busy ones.
func (s *site) choosePeriod(ctx context.Context, scope query.Scope, f *query.Filter, p *repoPage, now time.Time) error {
	oldest, err := s.Answers.History(ctx, scope, query.Filter{}, query.Page{Limit: 1})
	if err != nil {
		return err
	}
	newest, err := s.Answers.Latest(ctx, scope, query.Filter{}, 1)
	if err != nil {
		return err
	}
	since := p.Query.Get("since")
	if f.Since.IsZero() && f.Until.IsZero() {
		since = "90d"
		if len(newest) > 0 && newest[0].Timestamp.Before(now.AddDate(0, 0, -query.DefaultDays)) {
			since, f.Until = "", newest[0].Timestamp
		}
	}
	if p.Period = f.Period; p.Period.Until.IsZero() {
		p.Period.Until = now
	}
	if f.Since.IsZero() {
		f.Since = p.Period.Until.AddDate(0, 0, -query.DefaultDays)
	}
	p.Period.Since = f.Since

	choices := [][2]string{{"30 days", "30d"}, {"90 days", "90d"}, {"A year", "1y"}}
	if len(oldest.Items) > 0 {
		choices = append(choices, [2]string{"All", oldest.Items[0].Timestamp.UTC().Format(time.DateOnly)})
	}
	for _, c := range choices {
		p.Presets = append(p.Presets, preset{c[0], p.Query.With("since", c[1], "until", ""), since == c[1] && f.Until.IsZero()})
	}
	return nil
}

func (s *site) fillRepo(ctx context.Context, scope query.Scope, f query.Filter, p *repoPage, now time.Time) error {
	g, asking := errgroup.WithContext(ctx)
	g.Go(func() error {
		charted := f
		if limit := p.Period.Until.AddDate(0, 0, 1-query.MaxDays); charted.Since.Before(limit) {
			charted.Since = limit
		}
		days, err := s.Answers.Days(asking, scope, charted, now)
		p.Chart = newChart(days)
		return err
	})
	g.Go(func() error {
		times, err := s.Answers.Times(asking, scope, f)
		p.Times = timeBars(times.Items)
		return err
	})
	g.Go(func() (err error) {
		if p.Signs, err = s.Answers.Signs(asking, scope, f, query.Page{Cursor: p.Query.Get("cursor"), Limit: shownSigns}); err == nil {
			p.Latest, err = s.Answers.Latest(asking, scope, f, shownRows)
		}
		return err
	})
	err := g.Wait()
	if err != nil {
		return err
	}
	var targets []timeline.TargetKey
	for _, sign := range p.Signs.Items {
		targets = append(targets, sign.Key())
	}
	for _, row := range p.Latest {
		targets = append(targets, keyOf(row))
	}
	p.titles, err = s.Answers.Titles(ctx, scope, targets)
	return err
}

func timeBars(times []query.LabelTime) []timeBar {
	scale := func(seconds float64) float64 { return math.Log1p(seconds / 3600) }
	longest := scale(3600)
	for _, t := range times {
		longest = max(longest, scale(t.P90))
	}
	bars := make([]timeBar, len(times))
	for i, t := range times {
		bars[i] = timeBar{t, percent(max(100*scale(t.Median)/longest, 2)), percent(max(100*scale(t.P90)/longest, 2))}
	}
	return bars
}
