package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/erase"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

// tablesNaming searches every column of every table, in any schema, for the logins that begin
// with "zelda", and for an id.
func (r *rig) tablesNaming(id int64) (found []string) {
	r.Helper()
	for table := range strings.SplitSeq(r.Query(`
		SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1`), "; ") {
		if r.Query(`SELECT EXISTS (SELECT FROM `+table+` t WHERE t::text ~* $1)`, fmt.Sprintf(`zelda|\m%d\M`, id)) == "true" {
			found = append(found, table)
		}
	}
	return found
}

func (r *rig) wantErased(id int64) {
	r.Helper()
	if left := r.tablesNaming(id); len(left) > 0 {
		r.Errorf("the account is still in %s", left)
	}
}

func (r *rig) erase(args ...string) (report erase.Report) {
	r.Helper()
	r.must(json.Unmarshal([]byte(r.run(append([]string{"erase", "--json"}, args...)...)), &report))
	return report
}

// doEverything has an account take every part that is stored, with its webhooks delivered.
func (r *rig) doEverything(a *forge.Account) {
	w := r.World
	issue, pr := w.Open(r.Repo, forge.Issue, a, "An issue"), w.Open(r.Repo, forge.PR, a, "A pull request")
	label := w.NewLabel(r.Repo, fmt.Sprint("label ", issue.Number), a)
	for _, step := range []func(){
		func() { w.AddLabel(issue, label, a) },
		func() { w.AddLabel(pr, r.Bug, a) },
		func() { w.RemoveLabel(pr, r.Bug, a) },
		func() { w.AddLabel(pr, r.Bug, r.Bob) },
		func() { w.MergeClosing(pr, a, issue) },
		func() { w.RenameLabel(label, label.Name+" renamed", a) },
		func() { w.SetDefaultBranch(r.Repo, fmt.Sprint("trunk", issue.Number), a) },
	} {
		r.Pass(3 * time.Minute)
		step()
		r.Flush()
	}
	r.Pass(3 * time.Minute)
}

// answersSQL is what must stay as it was, but for the name.
const answersSQL = `
	SELECT format('%s %s %s %s %s', id, action, label_name, state, actor_login) FROM label_events
	UNION ALL SELECT format('%s %s %s', sign, target_number, actor_login) FROM label_signs()
	UNION ALL SELECT format('%s %s %s %s', target_number, label_name, actor_login, actor_role) FROM present_labels
	UNION ALL SELECT format('%s %s %s', actor_login, role, current) FROM label_actor_roles`

func TestEraseLeavesNothingInAnyTableAndHolds(t *testing.T) {
	t.Parallel()
	for _, p := range []platform{github(fakegithub.Options{}, func(*fakegithub.Server) {}), gitlab(fakegitlab.Options{}, func(*fakegitlab.Server) {})} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p).seed()
			receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "3000")
				w.WriteHeader(http.StatusTooManyRequests)
			}))
			t.Cleanup(receiver.Close)
			zelda := r.World.NewAccount("Zelda-then", forge.User)
			r.World.Join(r.Owner, zelda, r.Ann)
			r.World.SetRole(r.Repo, zelda, forge.RoleWrite, r.Ann)
			r.Courier.Take()
			r.backfill()
			r.serve("NOTIFY_URL=" + receiver.URL)
			r.doEverything(zelda)
			r.backfill("--full")
			r.World.RenameAccount(zelda, "zelda", zelda)
			r.doEverything(zelda)
			r.backfill()
			r.Await("true", `SELECT count(*) > 0 FROM lt_alert_messages WHERE body ILIKE '%zelda%'`)
			feed := r.newFeedCopy("/api/v1", 100)
			r.catchUp(feed)

			if named := r.tablesNaming(zelda.ID); len(named) < 12 {
				t.Fatalf("the account is only in %s", named)
			}
			versions := r.Query(versionsSQL)
			if out := r.run("erase", "@ZELDA"); !strings.Contains(out, "(Zelda-then, zelda)") || !strings.Contains(out, "label_events") || !strings.Contains(out, "Nothing was changed") {
				t.Errorf("the dry run says\n%s", out)
			}
			r.Want(versions, versionsSQL)
			r.Want("0", `SELECT count(*) FROM lt_erased`)

			const sorted = `SELECT regexp_replace(line, 'zelda(-then)?', 'erased:1', 'i') COLLATE "C" FROM (` + answersSQL + `) a (line) ORDER BY 1`
			before := r.Query(sorted)
			if report := r.erase("zelda", "--yes"); !report.Erased || report.StandIn != "erased:1" {
				t.Errorf("got %+v", report)
			}
			r.wantErased(zelda.ID)
			r.Want(before, sorted)
			r.Want("true", `SELECT count(*) > 0 FROM lt_alert_messages WHERE body LIKE '%"actor_login":"erased:1"%'`)
			r.catchUp(feed)
			r.wantExactCopy(feed, `true`)

			r.run("verify", r.Repo.FullName())
			r.backfill("--full")
			r.Want(before, sorted)
			r.World.RenameAccount(zelda, "zelda-later", zelda)
			r.doEverything(zelda)
			r.wantErased(zelda.ID)
			r.backfill("--full")
			r.run("verify", r.Repo.FullName(), "--repair")
			r.run("verify", r.Repo.FullName(), "--offline")
			r.wantErased(zelda.ID)
			r.Want("9 9", `SELECT count(*), count(*) FILTER (WHERE state = 'confirmed') FROM label_events WHERE actor_login = 'erased:1'`)
			if out := r.run("erase", "zelda", "--yes"); !strings.Contains(out, "erased already") {
				t.Errorf("a second run says %s", out)
			}

			// Whoever takes the login is someone else.
			r.World.AddLabel(r.Open(forge.Issue), r.Docs, r.World.NewAccount("zelda", forge.User))
			r.Flush()
			r.Want("zelda", `SELECT actor_login FROM label_events WHERE label_name = 'docs'`)
		})
	}
}

func TestEraseBesideWebhooksDoublesAndLeavesNothing(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	zelda := r.World.NewAccount("zelda", forge.User)
	var issues []*forge.Target
	for range 450 {
		issues = append(issues, r.Open(forge.Issue))
		r.World.AddLabel(issues[len(issues)-1], r.Bug, zelda)
	}
	late := r.Courier.Take()
	r.Pass(time.Hour)
	r.backfill()
	r.serve()
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, d := range late {
			r.expect(r.post(r.server, d), http.StatusAccepted, "true")
		}
	})
	r.erase("zelda", "--yes")
	wg.Wait()
	r.wantErased(zelda.ID)
	r.Want("450 450 0", `SELECT count(*), count(*) FILTER (WHERE state = 'confirmed' AND actor_login = 'erased:1'), (SELECT count(*) FROM lt_removed_rows) FROM label_events`)
}

func TestEraseAsksWhichAccountIsMeant(t *testing.T) {
	r := mirrorRig{seeded(t, fakegithub.Behaviour{})}
	first := r.World.NewAccount("zelda", forge.User)
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, first)
	r.backfill()
	r.Pass(time.Hour)
	r.World.RenameAccount(first, "other", first)
	second := r.World.NewAccount("zelda", forge.User)
	r.Courier.Take()
	r.serve()
	r.World.AddLabel(r.Open(forge.Issue), r.Docs, second)
	r.Flush()

	r.refused(2, "erase zelda --yes", "2 accounts", fmt.Sprint("/id:", first.ID), fmt.Sprint("/id:", second.ID))
	r.refused(1, "erase zleda --yes", "nothing that is stored names the account zleda")
	r.refused(2, "erase ann,bob", "not one account")
	if out := r.run("erase", fmt.Sprint("id:", second.ID), "--yes"); !strings.Contains(out, "Another account has had the login zelda") {
		t.Errorf("got %s", out)
	}
	r.Want("labeled bug zelda confirmed; labeled docs erased:1 provisional", rowsSQL)

	// As if that run had been interrupted before it came to this target.
	r.Query(`UPDATE lt_sightings SET actor_id = $1, actor_login = 'zelda'`, second.ID)
	r.erase(fmt.Sprint("id:", second.ID), "--yes")
	r.Want("erased:1 1", `SELECT actor_login, (SELECT max(stand_in) FROM lt_erased) FROM lt_sightings`)
}

func TestEraseCoversAMirrorsRowsAndTheirArchive(t *testing.T) {
	r := seededMirror(t)
	zelda, pr := r.World.NewAccount("zelda", forge.User), r.Open(forge.PR)
	write := func(label *forge.Label) {
		r.Pass(time.Hour)
		copied, hook := rowsOf(r.World.AddLabel(pr, label, zelda))
		r.write(copied)
		r.write(hook)
	}
	write(r.Bug)
	r.dedup()
	r.sql(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, actor_login, "timestamp") VALUES ('zelda/own', NULL, 'x', 'labeled', 'ZELDA', now())`)
	if report := r.erase("https://github.com/zelda/", "--yes"); report.Tables["lt_imports"] != 2 {
		t.Errorf("got %+v", report)
	}
	r.Want("erased:1", `UPDATE label_events SET repo_full_name = 'other/own' WHERE repo_full_name = 'zelda/own' RETURNING actor_login`)
	r.wantErased(zelda.ID)
	write(r.Docs)
	r.Pass(time.Hour)
	r.backfill()
	r.wantErased(zelda.ID)
	r.Want("labeled bug erased:1 confirmed; labeled docs erased:1 confirmed", strings.Replace(rowsSQL, "ORDER", "WHERE target_id IS NOT NULL ORDER", 1))
}
