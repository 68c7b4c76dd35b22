package web

import (
	"labeltrail/internal/doctor"
	"labeltrail/internal/github"
	"labeltrail/internal/query"
)

type homePage struct {
	scopeHealth
	Tabs       []link
	Accounts   []query.AccountStatus
	PublicOnly bool
	BaseURL    string
	NewAppURL  string
	HasWebhook bool
	Failed     []doctor.Check
}

func (s *site) home(v visit) (page, error) {
	status, err := s.Answers.Status(v.Context(), 0)
	if err != nil {
		return page{}, err
	}
	everything := query.Scope{PublicOnly: v.publicOnly()}
	repos, err := s.Answers.Repos(v.Context(), everything)
	if err != nil {
		return page{}, err
	}
	home := homePage{
		scopeHealth: s.sumUp(v, status, repos), Tabs: s.tabs(everything, "/", paramsOf(v)),
		PublicOnly: v.publicOnly(), BaseURL: s.origin(v.Request) + s.link(""),
	}
	if !home.PublicOnly {
		home.Accounts, home.NewAppURL = status.Accounts, github.NewAppURL(s.GitHubHost, home.BaseURL)
		if home.HasWebhook, err = s.Answers.HasDeliveries(v.Context()); err != nil {
			return page{}, err
		}
		if s.FailedChecks != nil {
			home.Failed = s.FailedChecks(v.Context())
		}
	}
	return page{template: "home", title: "Repositories", body: home}, nil
}
