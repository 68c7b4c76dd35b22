package web

import (
	"context"
	"errors"
	"fmt"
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
	Health  health
	Form    form
	Problem string // with the filter
	Period  period
	Export  string // a path that lacks only the format

	Chart  *chart
	Times  []timeBar
	Signs  query.SignPage
	Kinds  []query.SignKind
	Latest []query.HistoryRow
	titles map[timeline.TargetKey]string
}

// timeBar is a label's times, with their share of the longest on a log scale.
type timeBar struct {
	query.LabelTime
	MedianWidth, P90Width percent
}

// Link leads to one of the repository's targets.
func (p repoPage) Link(key timeline.TargetKey) targetLink {
	return linkTo(p.Repo.Repo, key, p.titles[key])
}

// RowLink leads to a row's target.
func (p repoPage) RowLink(r query.HistoryRow) targetLink { return p.Link(keyOf(r)) }

// Trusting returns the trusted accounts with one more.
func (p repoPage) Trusting(login string) string {
	return strings.TrimPrefix(strings.Join(p.Query.All("trust"), ", ")+", "+login, ", ")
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
	ctx, now := v.Context(), time.Now()
	scope, err := s.subject(v, refOf(v))
	if err != nil {
		return page{}, err
	}
	p := &repoPage{Repo: scope.Repo, Query: paramsOf(v), Kinds: query.SignKinds}
	if p.Health, err = s.repoHealth(v, scope.Repo); err != nil {
		return page{}, err
	}
	presets, err := s.choosePeriod(ctx, scope, p.Query, now)
	if err != nil {
		return page{}, err
	}
	q := p.Query
	p.Form = newForm(q, sinceField, untilField, labelField, trustField)
	p.Form.Presets = presets
	result := page{template: "repo", title: scope.Repo.FullName, repo: scope.Repo.FullName, body: p}
	f, err := query.TypedFilter{Labels: q.All("label"), Trusted: q.All("trust"), Signs: q.All("sign"), Since: q.Get("since"), Until: q.Get("until")}.Parse(now)
	if err == nil {
		p.Period = newPeriod(f.Period, q, now)
		export := url.Values{"label": f.Labels, "since": {when.Format(f.Since)}}
		if !f.Until.IsZero() {
			export.Set("until", when.Format(f.Until))
		}
		p.Export = apiPrefix + scopePath(scope) + "/export?" + export.Encode() + "&format="
		err = s.fillRepo(ctx, scope, f, p, now)
	}
	if errors.Is(err, timeline.ErrInvalid) {
		p.Problem, result.status, err = err.Error(), http.StatusBadRequest, nil
	}
	return result, err
}

// choosePeriod gives q a start if it has none, so that the boxes hold the period that is
// shown: 90 days, up to now or to the last action of a repository that has long been quiet.
func (s *site) choosePeriod(ctx context.Context, scope query.Scope, q params, now time.Time) ([]preset, error) {
	oldest, err := s.Answers.History(ctx, scope, query.Filter{}, query.Page{Limit: 1})
	if err != nil {
		return nil, err
	}
	newest, err := s.Answers.Latest(ctx, scope, query.Filter{}, 1)
	if err != nil {
		return nil, err
	}
	if q.Get("since") == "" {
		if q.Get("until") == "" && len(newest) > 0 && newest[0].Timestamp.Before(now.AddDate(0, 0, -query.DefaultDays)) {
			q.values.Set("until", date(newest[0].Timestamp))
		}
		if until, err := when.Parse(q.Get("until"), now); err == nil {
			q.values.Set("since", date(until.Last.AddDate(0, 0, 1-query.DefaultDays)))
		} else {
			q.values.Set("since", fmt.Sprint(query.DefaultDays, "d"))
		}
	}
	presets := []preset{q.preset("30 days", "30d", ""), q.preset("90 days", "90d", ""), q.preset("A year", "1y", "")}
	if len(oldest.Items) > 0 {
		presets = append(presets, q.preset("All", date(oldest.Items[0].Timestamp), ""))
	}
	return presets, nil
}

func (s *site) fillRepo(ctx context.Context, scope query.Scope, f query.Filter, p *repoPage, now time.Time) error {
	g, asking := errgroup.WithContext(ctx)
	g.Go(func() error {
		charted := f
		if charted.Until.IsZero() || charted.Until.After(now) {
			charted.Until = now
		}
		if limit := charted.Until.AddDate(0, 0, 1-query.MaxDays); charted.Since.Before(limit) {
			charted.Since = limit
		}
		days, err := s.Answers.Days(asking, scope, charted, now)
		p.Chart = newChart(days)
		return err
	})
	g.Go(func() error {
		times, err := s.Answers.Times(asking, scope, f)
		p.Times = timeBars(times.Items)
		for _, t := range times.Items {
			p.Form.Labels = append(p.Form.Labels, t.LabelName)
		}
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
