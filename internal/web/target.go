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

type targetPage struct {
	*question
	history
	Info     query.TargetInfo
	Number   string
	Kind     string
	Provider string
	Source   string      // its address there
	Anchor   when.Anchor // how it ended, if it has

	AsOf            *time.Time           // nil for the present
	Labels, Opening []query.PresentLabel // the latter came with its opening
	Lanes           *lanes
}

func (s *site) target(v visit) (page, error) {
	q, err := s.newQuestion(v, list{filters: []string{"at", "tz"}})
	if err != nil {
		return page{}, err
	}
	scope := q.Scope
	if strings.HasPrefix(v.URL.Path, "/pulls/") != (scope.Target.Type == timeline.PR) {
		return page{redirect: listPath(scope, "", v.URL.Query())}, nil
	}
	info, err := s.Answers.Target(v.Context(), scope)
	if err != nil {
		return page{}, err
	}
	provider := s.Hosts.Site(scope.Repo.Platform)
	p := &targetPage{
		question: q, Info: info, Number: q.number(scope.Repo, scope.Target), Kind: "Issue", Anchor: lastAnchor(info),
		Provider: provider.Name, Source: s.Hosts.TargetURL(scope.Repo.Repo, scope.Target),
	}
	if scope.Target.Type == timeline.PR {
		p.Kind = capital(provider.PullRequest)
	}
	result := page{template: "target", title: q.Name(), repo: scope.Repo.FullName, body: p}
	if err := p.findLabels(); errors.Is(err, timeline.ErrInvalid) {
		p.Problem, result.status = err.Error(), http.StatusBadRequest
	} else if err != nil {
		return page{}, err
	}
	if p.history, err = newHistory(q, info); err != nil {
		return page{}, err
	}
	p.Lanes = newLanes(p.history, info.CreatedAt, q.filter.At.Time, q.now)
	return result, nil
}

// LastClose returns the history's line for the close that stands, or nil.
func (p *targetPage) LastClose() *entry {
	for _, e := range slices.Backward(p.Entries) {
		if p.Anchor == when.Closed && e.Event != nil && e.Event.Event == string(timeline.Close) {
			return &e
		}
	}
	return nil
}

// lastAnchor returns how a target ended, or "" if it is open.
func lastAnchor(info query.TargetInfo) when.Anchor {
	for _, anchor := range []when.Anchor{when.Merged, when.Closed} {
		if info.Moment(anchor) != nil {
			return anchor
		}
	}
	return ""
}

func (p *targetPage) findLabels() error {
	if err := p.readFilter(); err != nil {
		return err
	}
	f := p.filter
	labels, err := p.site.Answers.Labels(p.Context(), p.Scope, f, query.All)
	if err != nil {
		return err
	}
	p.note(labels)
	for _, label := range labels.Items {
		if label.WithOpening {
			p.Opening = append(p.Opening, label)
		} else {
			p.Labels = append(p.Labels, label)
		}
	}
	if f.At.Anchor != "" {
		p.AsOf = p.Info.Moment(f.At.Anchor)
	} else if !f.At.IsPresent() {
		p.AsOf = &f.At.Time
	}
	return nil
}
