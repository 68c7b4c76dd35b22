package web

import (
	"strings"
	"testing"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/forge"
)

func TestHealthIsTheSameOnEveryPageAndForEveryone(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	want := func(summary, caveat, cause string) {
		t.Helper()
		for _, path := range []string{"/", "/repos/acme/widgets/signs", "/repos/acme/widgets/labels"} {
			signedIn, visitor := r.get(path).seePart(".notice:not(.roles)", cause), r.visit(path)
			for _, v := range []view{signedIn, visitor} {
				if v.see(".health", summary).seePart(".notice:not(.roles)", caveat); caveat == "" {
					v.see(".notice:not(.roles)", "")
				}
			}
			if cause != "" && strings.Contains(visitor.texts("main"), cause) {
				t.Errorf("%s tells a visitor %q", path, cause)
			}
		}
	}
	r.deliver()
	sources := r.backfill.Sources
	r.backfill.Sources = nil
	want("Not read yet", "has not been read in full", "GITHUB_TOKEN")
	r.backfill.Sources = sources
	r.read()
	want("In sync", "", "")
	r.on(2, 0)
	r.AddLabel(issue, r.docs, r.ann)
	r.deliver()
	want("Catching up", "", "")
	r.backfill.Sources = nil
	r.get("/").see(".health", "No token to read with").seePart(".notice", "GITHUB_TOKEN")
	r.visit("/repos/acme/widgets/labels").see(".health", "No token to read with").see(".notice", "")
	r.backfill.Sources = sources
	r.exec(`UPDATE lt_syncs SET gaps = '{150 of 250}'`)
	want("Partly read", "Some targets of acme/widgets could not be read", "")
	r.exec(`UPDATE lt_syncs SET gaps = '{}'`)
	r.exec(`UPDATE lt_syncs SET last_read_at = '2025-03-04 05:06:07Z'`)
	want("Read overdue", "A read of acme/widgets is overdue", "")
	r.exec(`UPDATE lt_syncs SET last_error = 'a secret/name was refused'`)
	want("Last read failed", "may be missing", "secret/name was refused")
	r.get(issuePath).seePart(".warning", "The last read of acme/widgets issue 1 failed").seePart(".notice", "secret/name was refused")
}

func TestFailureEndsWhenReadsWorkAgain(t *testing.T) {
	r := newRig(t)
	r.read()
	repo, err := r.store.Repo(t.Context(), "acme/widgets")
	r.must(err)
	step := func(failures int, stepErr, want string) {
		t.Helper()
		r.must(r.backfill.Schedule.SetPace(t.Context(), repo.ID, schedule.Pace{PageSize: -1, Failures: failures}, stepErr))
		r.get("/").see(".health", want)
	}
	step(1, "502 Bad Gateway", "Last read failed")
	step(1, "", "Last read failed") // rate limited
	step(0, "", "In sync")
	r.exec(`UPDATE lt_runs SET phase = 'failed', error = 'the listing was refused'`)
	step(1, "502 Bad Gateway", "Last read failed")
	step(0, "", "Last read failed")
	r.get("/").seePart(".notice:not(.roles, .warning)", "The listing was refused")
}

func TestUnknownRolesAreStated(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	want := func(ofRepo, ofOwner string) {
		t.Helper()
		for _, path := range []string{"/", "/repos/acme/widgets/labels", issuePath} {
			r.visit(path).see(".roles", ofRepo)
		}
		r.visit("/owners/acme/labels").see(".roles", ofOwner)
	}
	want("", "")
	r.exec(`UPDATE lt_syncs SET roles_error = 'the token may not list collaborators'`)
	r.exec(`UPDATE lt_repos SET roles_listed_at = '2025-03-04 05:06:07Z'`)
	want("Roles were last listed on 4 Mar 2025, 05:06:07, and may have changed.", "Roles are unknown or old in 1 of these repositories.")
	r.exec(`UPDATE lt_repos SET roles_listed_at = NULL, roles_first_listed_at = NULL`)
	want(rolesUnknown, "Roles are unknown or old in 1 of these repositories.")
	r.get(issuePath).seePart(".roles", "The token may not list collaborators.").see(".role", "")
}
