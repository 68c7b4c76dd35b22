package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// tone is how much attention something needs. It is also a class in the style sheet.
type tone string

const (
	bad   tone = "bad"
	warn  tone = "warn"
	busy  tone = "busy"
	good  tone = "good"
	plain tone = "plain"
)

// urgency orders repositories. One that is busy does not move, since each often is.
func (t tone) urgency() int { return map[tone]int{bad: 2, warn: 1, plain: -1}[t] }

// health is a repository's sync, summed up. Visitors get the same verdict as those who
// are signed in, without the details.
type health struct {
	Repo       repoName
	Platform   string
	Private    bool
	LastReadAt *time.Time

	Tone    tone
	Summary string
	Caveat  string // what it means for the answers; empty if they can be relied on
	Roles   string // likewise, of its roles

	// Only for those who are signed in: counts include confidential issues, and an error can name anything.
	Details           *query.RepoStatus
	Cause, RolesCause string
}

const rolesUnknown = "Roles are unknown, so nothing shows who had the right to label."

const catchingUp = "Catching up"

// maxCauses is how many of a repository's unread parts a page explains.
const maxCauses = 3

func (s *site) healthOf(v visit, r query.RepoStatus) health {
	h := health{LastReadAt: r.LastReadAt}
	if h.Tone, h.Summary = diagnose(r); r.Trouble != "" {
		h.Caveat = r.Trouble.Warning(r.FullName)
	}
	cannotRead := s.CanRead(timeline.Repo{Platform: r.Platform, FullName: r.FullName})
	if cannotRead != nil && h.Summary == catchingUp {
		h.Tone, h.Summary = warn, "No token to read with"
		h.Caveat = "changes wait to be read, and this server cannot: give it a token, unless another server or `labeltrail backfill` does the reading"
	}
	if !r.RolesKnown {
		h.Roles = rolesUnknown
	} else if r.RolesError != nil {
		h.Roles = "Roles were last listed on " + stamp(*r.RolesListedAt, v.now.Location()) + ", and may have changed."
	}
	if v.publicOnly() {
		return h
	}
	h.Details, h.Cause, h.RolesCause = &r, console.Cell(r.LastError), console.Cell(r.RolesError)
	switch {
	// Another process may hold the credential, so its lack is told only when reads are wanted.
	case h.Tone == warn && cannotRead != nil:
		h.Cause = cannotRead.Error()
	case h.Cause == "" && r.Trouble != "":
		h.Cause = strings.Join(r.Unread[:min(len(r.Unread), maxCauses)], "; ")
	}
	return h
}

func diagnose(r query.RepoStatus) (_ tone, summary string) {
	switch r.Trouble {
	case query.Untracked:
		return plain, "Not followed"
	case query.Failing:
		return bad, "Last read failed"
	case query.NotRead:
		if len(r.Jobs) > 0 && r.Jobs[0].Total > 0 {
			return busy, fmt.Sprintf("Reading, %d%%", min(100*r.Jobs[0].Counts.Targets/r.Jobs[0].Total, 99))
		}
		return warn, "Not read yet"
	case query.PartlyRead:
		return warn, "Partly read"
	case query.Overdue:
		return warn, "Read overdue"
	}
	if r.Marked > 0 || r.Provisional > 0 || len(r.Jobs) > 0 {
		return busy, catchingUp
	}
	return good, "In sync"
}

// scopeHealth is the sync of a scope's repositories.
type scopeHealth struct {
	Repos        []health
	Unlisted     int
	Troubled     int    // the first so many need a look
	ReadFailure  string // of the scope's one target; only for those who are signed in
	WithoutRoles int    // those whose roles are unknown or old
}

// maxRepos is how many repositories a page lists. The rest are found by name.
const maxRepos = 300

func (s *site) scopeHealth(v visit, scope query.Scope, repos []store.Repo) (scopeHealth, error) {
	status, err := s.Answers.Status(v.Context(), scope.Repo.ID)
	sum := s.sumUp(v, status, repos)
	if err != nil || !scope.IsTarget() {
		return sum, err
	}
	unread, err := s.Answers.Unread(v.Context(), scope, 1)
	if len(unread) > 0 {
		sum.ReadFailure = console.Cell(unread[0].Cause)
	}
	return sum, err
}

func (s *site) sumUp(v visit, status query.Status, repos []store.Repo) (sum scopeHealth) {
	byID := map[store.RepoID]query.RepoStatus{}
	for _, r := range status.Repos {
		byID[r.ID] = r
	}
	for _, repo := range repos {
		h := health{Tone: plain, Summary: "Never read", Roles: rolesUnknown, Caveat: "These are another writer's rows, and nothing has checked them against the provider."}
		if r, ok := byID[repo.ID]; ok {
			h = s.healthOf(v, r)
		}
		h.Repo, h.Platform, h.Private = repoName(repo.FullName), s.Hosts.Site(repo.Platform).Name, repo.Private
		if h.Roles != "" {
			sum.WithoutRoles++
		}
		if h.Tone.urgency() > 0 {
			sum.Troubled++
		}
		sum.Repos = append(sum.Repos, h)
	}
	slices.SortStableFunc(sum.Repos, func(a, b health) int { return b.Tone.urgency() - a.Tone.urgency() })
	sum.Repos, sum.Unlisted, sum.Troubled = sum.Repos[:min(len(repos), maxRepos)], max(len(repos)-maxRepos, 0), min(sum.Troubled, maxRepos)
	return sum
}

// Worst is the repositories that need a look.
func (s scopeHealth) Worst() scopeHealth { return scopeHealth{Repos: s.Repos[:s.Troubled]} }

// Rest is the others.
func (s scopeHealth) Rest() scopeHealth {
	return scopeHealth{Repos: s.Repos[s.Troubled:], Unlisted: s.Unlisted}
}
