package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

const trackedSQL = `SELECT string_agg(regexp_replace(full_name, '^.*/', ''), ' ' ORDER BY id) FROM lt_repos WHERE tracking = 'tracked'`

// newRepo makes a repository with one labelled issue, whose webhooks are lost.
func (r *rig) newRepo(owner *forge.Account, name string) *forge.Repo {
	repo := r.World.NewRepoWith(owner, name, r.repoSettings)
	r.World.Open(repo, forge.Issue, r.Bob, "A title", r.World.NewLabel(repo, "bug", r.Ann))
	r.Courier.Take()
	return repo
}

// organisation gives acme so many repositories in all, none changed for an hour.
func (r *rig) organisation(size int) (repos []*forge.Repo) {
	for i := range size - 1 {
		repos = append(repos, r.newRepo(r.Owner, fmt.Sprint("repo-", i)))
	}
	r.Pass(time.Hour)
	return repos
}

func TestWholeOrganisationInOneCommand(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	repos := r.organisation(300)
	stdout, stderr, code := r.try("backfill", "https://github.com/ACME")
	if code != 0 || strings.Count(stdout, "\n") != 300 || strings.Count(stderr, "\n") > 301 || !strings.Contains(stderr, "left") {
		t.Fatalf("exit %d\n%.500s\n%s", code, stdout, stderr)
	}
	r.WantTruth()

	wantCheap := func(what string, round func()) {
		r.Pass(time.Hour)
		before := r.hub.Stats()
		round()
		after := r.hub.Stats()
		points, requests := after.Points-before.Points, after.Charged-before.Charged
		if t.Logf("%s: %d points, %d charged REST requests", what, points, requests); points == 0 || points > 12 || requests > 30 {
			t.Error("an idle round may cost 12 and 30")
		}
	}
	wantCheap("--all", func() { r.run("backfill", "--all") })
	wantCheap("each named", func() {
		command := []string{"backfill", r.Repo.FullName()}
		for _, repo := range repos {
			command = append(command, repo.FullName())
		}
		r.run(command...)
	})
	wantCheap("serve", func() {
		r.Query(`UPDATE lt_syncs SET next_read_at = now(), last_read_at = NULL`)
		r.serve(r.credentials...)
		r.Await("300", `SELECT count(last_read_at) FROM lt_syncs`)
		r.server.Terminate()
	})

	// The shared request misses nothing that a repository's own would find.
	r.World.RemoveLabel(repos[7].Target(forge.Issue, 1), repos[7].Labels[0], r.Ann)
	r.World.RenameLabel(repos[70].Labels[0], "defect", r.Ann)
	r.World.RenameRepo(repos[170], "renamed", r.Ann)
	for range 25 {
		r.World.Open(repos[270], forge.PR, r.Bob, "One of many", repos[270].Labels[0])
	}
	r.newRepo(r.Owner, "made-later")
	r.Pass(time.Hour)
	r.run("backfill", "--all")
	r.WantTruth()
}

func TestFollowingAnOwner(t *testing.T) {
	t.Parallel()
	for _, p := range []platform{
		github(fakegithub.Options{}, func(*fakegithub.Server) {}), gitlab(fakegitlab.Options{Points: -1}, func(*fakegitlab.Server) {}),
	} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p).seed()
			owner := strings.TrimSuffix(r.Repo.FullName(), "/widgets")
			old, dropped, broken := r.newRepo(r.Owner, "old"), r.newRepo(r.Owner, "dropped"), r.newRepo(r.Owner, "broken")
			r.World.SetListing(old, forge.Listing{Archived: true})
			r.World.SetListing(r.newRepo(r.Owner, "fork"), forge.Listing{Fork: true})
			r.newRepo(r.Bob, "elsewhere")
			r.Pass(time.Hour)
			r.run("backfill", owner)
			r.Want("widgets old dropped broken", trackedSQL)
			r.Want("3", countSQL)
			if out := r.run("verify", owner); strings.Count(out, "0 found") != 4 {
				t.Errorf("verify:\n%s", out)
			}

			r.run("untrack", dropped.FullName())
			r.World.SetAccessLost(broken, true)
			r.Query(`UPDATE lt_syncs SET last_full_at = now() - interval '2 days' WHERE NOT archived`)
			stdout, stderr, code := r.try("backfill", "--all")
			if code != 1 || !strings.Contains(stderr, broken.FullName()) || !strings.Contains(stdout, r.Repo.FullName()) {
				t.Errorf("with one repository failing: exit %d\n%s%s", code, stdout, stderr)
			}
			r.Want("true", `SELECT last_full_at > now() - interval '1 hour' FROM lt_syncs JOIN lt_repos ON id = repo_id WHERE full_name = $1`, r.Repo.FullName())
			r.World.SetAccessLost(broken, false)
			if out := r.run("backfill", owner); strings.Contains(out, "/old") || strings.Contains(out, "/dropped") {
				t.Errorf("an archived or untracked repository was read again:\n%s", out)
			}

			r.run("backfill", strings.TrimSuffix(owner, "acme")+"bob") // a user
			if out := r.run("status", owner); !strings.Contains(out, "/dropped") || strings.Contains(out, "elsewhere") {
				t.Errorf("status:\n%s", out)
			}
			r.run("untrack", owner)
			r.newRepo(r.Owner, "unwanted")
			r.run("backfill", "--all")
			r.Want("elsewhere", trackedSQL)

			r.serve(append(r.credentials, "BACKFILL_INTERVAL=1s")...)
			r.expect(r.call("POST", "/api/v1/admin/repos/register", `{"repoFullName": "`+owner+`"}`), http.StatusCreated, `"jobIds":[`)
			r.expect(r.call("POST", "/api/v1/admin/repos/register", `{"repoFullName": "`+owner+`-nope"}`), http.StatusNotFound, "check the name")
			r.newRepo(r.Owner, "later")
			r.Await("widgets old dropped broken elsewhere unwanted later", trackedSQL)
			r.Await("6", countSQL)
		})
	}
}

func TestGitLabGroupIncludesItsSubgroups(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	tools := r.World.NewAccount("acme/tools", forge.Org)
	lint := r.newRepo(tools, "lint")
	r.run("backfill", "http://"+strings.TrimSuffix(lint.FullName(), "/lint")) // the path could be a project's
	r.Want("lint", trackedSQL)
	r.newRepo(tools, "format")
	r.run("backfill", strings.TrimSuffix(r.Repo.FullName(), "/widgets"))
	r.Want("lint widgets format", trackedSQL)
}

func TestAppFindsItsInstallations(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{AppID: 7})
	r.seed()
	r.World.SetListing(r.newRepo(r.Owner, "fork"), forge.Listing{Fork: true})
	labs, stranger := r.World.NewAccount("labs", forge.Org), r.World.NewAccount("stranger", forge.Org)
	chosen := r.newRepo(labs, "chosen")
	r.World.SetListing(chosen, forge.Listing{Fork: true})
	r.newRepo(labs, "not-chosen")
	r.newRepo(stranger, "not-allowed")
	r.hub.Install(r.Owner)
	r.hub.Install(labs, chosen)
	r.hub.Install(stranger)
	r.Courier.Take()
	r.Pass(30 * 24 * time.Hour) // too long ago for their webhooks to be asked for again
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=1s", "ALLOWED_OWNERS=acme,labs")...)
	r.Await("widgets chosen", trackedSQL)
	r.newRepo(r.Owner, "later")
	r.Await("widgets chosen later", trackedSQL)
	r.Await("2", countSQL)
}

func TestTheManualsCronLine(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	if _, err := exec.LookPath("flock"); err != nil {
		t.Skip("the line needs flock")
	}
	r.run("backfill", "acme")
	r.newRepo(r.Owner, "made-later")

	// The settings have an & and a space, which a shell that sourced them would act on.
	settings := filepath.Join(t.TempDir(), "labeltrail.env")
	lines := slices.Concat([]string{"# A comment", ""}, r.env, r.credentials, []string{"DATABASE_URL=" + r.DBURL + "&connect_timeout=60"})
	r.must(os.WriteFile(settings, []byte(strings.Join(lines, "\n")), 0o600))
	manual, err := os.ReadFile("../docs/owners.md")
	r.must(err)
	line := regexp.MustCompile(`(?m)^\*/15 \* \* \* \* +(.*)$`).FindSubmatch(manual)[1]
	cron := testrig.Command(t, nil)
	cron.Path, cron.Args = "/bin/sh", []string{"sh", "-c", strings.NewReplacer("/etc/labeltrail/labeltrail.env", settings, "/usr/local/bin/labeltrail", testrig.Binary(t)).Replace(string(line))}
	if out, err := cron.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r.Want("widgets made-later", trackedSQL)
	r.WantTruth()
}
