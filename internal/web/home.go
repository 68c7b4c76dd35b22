package web

import (
	"cmp"
	"slices"

	"labeltrail/internal/doctor"
	"labeltrail/internal/github"
	"labeltrail/internal/query"
)

// maxRepos is how many repositories a page lists. The rest are found by name.
const maxRepos = 300

type homePage struct {
	Repos      []health
	Unlisted   int
	Accounts   []query.AccountStatus
	PublicOnly bool
	BaseURL    string
	NewAppURL  string
	Failed     []doctor.Check
}

func (s *site) home(v visit) (page, error) {
	status, err := s.Answers.Status(v.Context(), 0)
	if err != nil {
		return page{}, err
	}
	home := homePage{PublicOnly: v.publicOnly(), BaseURL: s.origin(v.Request) + s.link("")}
	for _, r := range status.Repos {
		if !r.Private || !home.PublicOnly {
			home.Repos = append(home.Repos, s.healthOf(v, r))
		}
	}
	if home.Unlisted = max(len(home.Repos)-maxRepos, 0); home.Unlisted > 0 {
		// Those that need a look are the last to be left out.
		slices.SortStableFunc(home.Repos, func(a, b health) int { return cmp.Compare(slices.Index(tones, a.Tone), slices.Index(tones, b.Tone)) })
		home.Repos = home.Repos[:maxRepos]
	}
	if !home.PublicOnly {
		home.Accounts, home.NewAppURL = status.Accounts, github.NewAppURL(s.GitHubHost, home.BaseURL)
		if s.FailedChecks != nil {
			home.Failed = s.FailedChecks(v.Context())
		}
	}
	return page{template: "home", title: "Repositories", body: home}, nil
}
