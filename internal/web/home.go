package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// maxRepos is how many repositories the first page lists. The rest are found by name.
const maxRepos = 300

type homePage struct {
	Repos      []repoHealth
	Unlisted   int
	Accounts   []query.AccountStatus
	PublicOnly bool
	BaseURL    string
}

// repoHealth is a repository's status, summed up.
type repoHealth struct {
	query.RepoStatus
	Tone, Summary string
}

func (s *site) healthOf(r query.RepoStatus) repoHealth {
	switch {
	case r.Tracking != store.Tracked:
		return repoHealth{r, "plain", "Not followed"}
	case r.LastError != nil:
		return repoHealth{r, "bad", "Last read failed"}
	case len(r.Jobs) > 0 && r.Jobs[0].Total > 0:
		return repoHealth{r, "busy", fmt.Sprintf("Reading, %d%%", min(100*r.Jobs[0].Counts.Targets/r.Jobs[0].Total, 99))}
	case r.LastReadAt == nil:
		return repoHealth{r, "warn", "Not read yet"}
	case time.Since(*r.LastReadAt) > 2*s.ReadInterval+time.Minute:
		return repoHealth{r, "warn", "Read overdue"}
	case r.Marked > 0 || r.Provisional > 0 || len(r.Jobs) > 0:
		return repoHealth{r, "busy", "Catching up"}
	}
	return repoHealth{r, "good", "In sync"}
}

func (s *site) home(v visit) (page, error) {
	status, err := s.Answers.Status(v.Context(), 0)
	if err != nil {
		return page{}, err
	}
	home := homePage{PublicOnly: v.publicOnly(), BaseURL: scheme(v.Request) + "://" + v.Host}
	for _, r := range status.Repos {
		if home.PublicOnly {
			if r.Private {
				continue
			}
			// Counts include confidential issues, and an error can name anything.
			shown := query.RepoStatus{FullName: r.FullName, Platform: r.Platform, Tracking: r.Tracking, LastReadAt: r.LastReadAt}
			if r.LastError != nil {
				shown.LastError = new("")
			}
			r = shown
		}
		home.Repos = append(home.Repos, s.healthOf(r))
	}
	rank := func(r repoHealth) int { return slices.Index([]string{"bad", "warn", "busy", "good", "plain"}, r.Tone) }
	if home.Unlisted = max(len(home.Repos)-maxRepos, 0); home.Unlisted > 0 {
		// Those that need a look are the last to be left out.
		slices.SortStableFunc(home.Repos, func(a, b repoHealth) int { return cmp.Compare(rank(a), rank(b)) })
		home.Repos = home.Repos[:maxRepos]
	}
	if !home.PublicOnly {
		home.Accounts = status.Accounts
	}
	return page{template: "home", title: "Repositories", body: home}, nil
}

// find leads from a pasted URL or name to its page.
func (s *site) find(v visit) (page, error) {
	ref, err := timeline.ParseRef(v.URL.Query().Get("q"), s.GitHubHost)
	if err != nil {
		return page{}, err
	}
	scope, err := s.Answers.Subject(v.Context(), ref, v.publicOnly())
	if scope.Target.Number != 0 {
		return page{redirect: TargetPath(scope.Repo.FullName, scope.Target)}, err
	}
	return page{redirect: repoName(scope.Repo.FullName).URL()}, err
}
