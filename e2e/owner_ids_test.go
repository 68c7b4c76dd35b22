package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

// ownerName spells an owner as it begins its repositories' names.
func (r *rig) ownerName(login string) string {
	return strings.TrimPrefix(r.repoSettings.Host+"/"+login, "/")
}

// mergedOf returns what an owner's list of labels at the merge has, as "widgets 1 bug".
func (r *rig) mergedOf(login, more string) string {
	r.Helper()
	var lines []string
	for _, l := range fetch[query.LabelPage](r, "/api/v1/owners/"+url.PathEscape(r.ownerName(login))+"/labels?at=merged&force=true&limit=1000"+more).Items {
		lines = append(lines, fmt.Sprint(l.Repo[strings.LastIndex(l.Repo, "/")+1:], " ", l.TargetNumber, " ", l.NameAsOf))
	}
	return strings.Join(lines, "; ")
}

func TestAnOwnerIsFollowedThroughARename(t *testing.T) {
	for _, hook := range []bool{true, false} {
		t.Run(fmt.Sprint("webhook ", hook), func(t *testing.T) {
			onBothPlatforms(t, func(r *rig) {
				r.run("backfill", r.ownerName("acme"))
				if r.World.RenameAccount(r.Owner, "acme-labs", r.Ann); hook {
					r.Flush()
				}
				r.newRepo(r.Owner, "later")
				r.run("backfill", "--all")
				r.Want("widgets later", trackedSQL)

				r.newRepo(r.World.NewAccount("acme", forge.Org), "strangers")
				r.run("backfill", "--all")
				r.Want("widgets later", trackedSQL)

				if out := r.run("untrack", r.ownerName("acme")); !strings.Contains(out, "acme-labs is untracked") {
					r.Errorf("untrack: %s", out)
				}
				r.newRepo(r.Owner, "unwanted")
				r.try("backfill", "--all") // which finds nothing followed
				r.Want("<nil>", trackedSQL)
			})
		})
	}
}

func TestAnAppLeavesAnUntrackedOwnerAloneUnderItsNewName(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{AppID: 7})
	r.seed()
	r.hub.Install(r.Owner)
	r.run("backfill", "--all")
	r.run("untrack", "acme")
	r.World.RenameAccount(r.Owner, "acme-labs", r.Ann)
	r.newRepo(r.Owner, "unwanted")
	r.try("backfill", "--all") // which finds nothing followed
	r.Want("<nil>", trackedSQL)
}

func TestAnOwnerKeepsThePastOfARepositoryThatLeft(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w := r.World
		merge := func() string {
			pull := r.Open(forge.PR)
			w.AddLabel(pull, r.Bug, r.Ann)
			w.Merge(pull, r.Ann)
			r.settle()
			return fmt.Sprint("widgets ", pull.Number, " bug")
		}
		w.AddLabel(r.Open(forge.Issue), r.Docs, r.Ann)
		first := merge()
		r.march(10)
		w.TransferRepo(r.Repo, w.NewAccount("other", forge.Org), r.Ann)
		r.settle()
		second := merge()
		for _, c := range [][3]string{
			{"acme", "", first}, {"acme", "&until=2025-03-05", first}, {"acme", "&since=2025-03-11", ""},
			{"other", "", second}, {"other", "&until=2025-03-05", ""},
		} {
			if got := r.mergedOf(c[0], c[1]); got != c[2] {
				r.Errorf("%s%s: got %q, want %q", c[0], c[1], got, c[2])
			}
		}
		owner := "/api/v1/owners/" + url.PathEscape(r.ownerName("acme"))
		r.expect(r.call("GET", owner+"/labels", ""), http.StatusOK, `"items":[]`)
		r.expect(r.call("GET", owner+"/labels?at=2025-03-05", ""), http.StatusOK, `"target_number":1`)
		for login, want := range map[string]string{"acme": "[1 1 0 0]", "other": "[0 0 1 1]"} {
			days := fetch[query.LabelDays](r, "/api/v1/owners/"+url.PathEscape(r.ownerName(login))+"/label-days?label=docs&since=2025-03-08&until=2025-03-11")
			if len(days.Items) != 1 || fmt.Sprint(days.Items[0].OpenTargets) != want {
				r.Errorf("the days of %s: got %+v, want %s", login, days.Items, want)
			}
		}
		if rows := fetch[query.HistoryPage](r, owner+"/label-events?label=bug").Items; len(rows) != 1 {
			r.Errorf("the history has %+v", rows)
		}
	})
}

func TestAnIdleRoundWritesNothingForEachMemberOrLabel(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	var members []*forge.Account
	for i := range 150 {
		members = append(members, r.World.NewAccount(fmt.Sprint("member", i), forge.User))
		r.World.NewLabel(r.Repo, fmt.Sprint("label-", i), r.Ann)
	}
	r.World.SetMembers(r.Owner, members...)
	r.organisation(3)
	r.run("backfill", "acme")
	r.run("backfill", "--all")
	before := r.Query(`SELECT pg_current_xact_id()`)
	r.run("backfill", "--all")
	touched := r.Query(`
		SELECT string_agg(format('SELECT FROM %I WHERE greatest(xmin::text::bigint, xmax::text::bigint) > ` + before + `', tablename), ' UNION ALL ')
		FROM pg_tables WHERE schemaname = current_schema()`)
	r.Want("true", `SELECT count(*) BETWEEN 3 AND 3 * 10 FROM (`+touched+`) written_or_locked`)
}

func TestRepositoriesNamedTogetherAreThoseThatHaveTheNamesToday(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	repos := r.organisation(4)
	r.run("backfill", "acme")
	r.World.RemoveLabel(repos[1].Target(forge.Issue, 1), repos[1].Labels[0], r.Ann)
	r.World.RenameRepo(repos[0], "renamed", r.Ann)
	r.newRepo(r.Owner, "repo-0")
	r.Pass(time.Hour)
	r.run("backfill", "acme/repo-0", "acme/repo-1", "acme/repo-2")
	r.WantTruth()
}
