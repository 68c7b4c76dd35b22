package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

// shownToAnyone returns all that some routes and pages give a caller with no key.
func (r *rig) shownToAnyone(paths ...string) string {
	var all strings.Builder
	for _, path := range append(paths, "/", "/api/v1/labels?limit=1000", "/api/v1/labels?at=merged&force=true&limit=1000", "/api/v1/label-events?limit=1000", "/api/v1/label-intervals?limit=1000") {
		all.WriteString(send(http.MethodGet, r.server.URL+path, http.Header{}, nil).Body)
	}
	return all.String()
}

// wantHiddenAfter checks that a target is public until something has happened, and then shown only for a key.
func (r *rig) wantHiddenAfter(t *forge.Target, happen func()) {
	r.Helper()
	paths := []string{targetPath(t) + "/labels", targetPath(t) + "/label-events", "/api/v1/repos/" + repoPath(t.Repo) + "/label-intervals"}
	r.Pass(time.Hour)
	r.backfill("--full")
	if !strings.Contains(r.shownToAnyone(paths...), t.Title) {
		r.Errorf("%q is not shown at first", t.Title)
	}
	if happen(); strings.Contains(r.shownToAnyone(paths...), t.Title) {
		r.Errorf("%q is still shown", t.Title)
	}
	r.expect(r.call("GET", paths[1], ""), http.StatusOK, `"bug"`)
	r.expect(send(http.MethodGet, r.server.URL+paths[1], http.Header{}, nil), http.StatusNotFound, "")
}

func TestWhatGitHubNoLongerShowsIsNotPublic(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve("PUBLIC_READ=true")
	open := func(kind forge.TargetType, title string) *forge.Target {
		return r.World.Open(r.Repo, kind, r.Bob, title, r.Bug)
	}

	deleted := open(forge.Issue, "Deleted by webhook")
	r.wantHiddenAfter(deleted, func() { r.World.Delete(deleted, r.Ann); r.Flush() })
	unheard := open(forge.Issue, "Deleted in silence")
	r.wantHiddenAfter(unheard, func() { r.World.Delete(unheard, r.Ann); r.Courier.Take(); r.backfill("--full") })
	archived := open(forge.PR, "Archived")
	r.wantHiddenAfter(archived, func() {
		r.World.Close(archived, r.Ann)
		r.World.Archive(archived, r.Ann)
		r.backfill()
		r.Flush() // its webhooks come late, and say nothing of it
	})
	r.wantHiddenAfter(open(forge.Issue, "Turned off"), func() { r.World.SetIssuesOff(r.Repo, true); r.backfill("--full") })
	r.wantHiddenAfter(open(forge.PR, "Untracked"), func() { r.run("untrack", r.Repo.FullName()) })
}

func TestAGitLabIssueTurnedConfidentialIsNotPublic(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{Guest: true})
	r.serve("PUBLIC_READ=true")
	issue := r.World.Open(r.Repo, forge.Issue, r.Bob, "A weakness", r.Bug)
	r.wantHiddenAfter(issue, func() {
		r.World.SetConfidential(issue, true, r.Ann)
		r.try("backfill", "--full", r.Repo.FullName()) // a guest cannot tell it from a deleted one, and says so
	})
}
