package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// notByRepo is the tables that hold nothing under a repository. Any other must have a column
// that ties its rows to one, and a purge must empty it of them.
const notByRepo = "lt_accounts lt_alert_receivers lt_alerting lt_erased lt_feed_marks lt_intake lt_mirror_names lt_origin lt_owner_names lt_owner_rosters lt_owners lt_redeliveries lt_schema_version lt_sessions lt_webhook_outcomes processed_events"

// heldOf returns, for each table that the catalogue lists, how many rows belong to a repository.
func (r *rig) heldOf(name string) map[string]string {
	r.Helper()
	held := map[string]string{}
	id := r.Query(`SELECT repo_id FROM lt_repo_names WHERE name = $1`, name)
	for table := range strings.SplitSeq(r.Query(`SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT LIKE 'river%'`), "; ") {
		ties := r.Query(`
			SELECT coalesce(string_agg(format(test, $2::text), ' OR '), '')
			FROM (VALUES ('repo_id', 'repo_id = %s'), ('target_id', 'target_id >> 32 = %s'), ('full_name', 'id = %s'),
			             ('repo_full_name', 'lower(repo_full_name) IN (SELECT name FROM lt_repo_names WHERE repo_id = %s)')) tie (name, test)
			JOIN pg_attribute ON attrelid = $1::regclass AND attname = name`, table, id)
		if ties != "" {
			held[table] = r.Query(`SELECT count(*) FROM ` + table + ` WHERE ` + ties)
		} else if !strings.Contains(" "+notByRepo+" ", " "+table+" ") {
			r.Errorf("nothing ties the table %s to a repository: have purge empty it, or add it to notByRepo", table)
		}
	}
	return held
}

func (r *rig) wantPurged(name string) {
	r.Helper()
	for table, count := range r.heldOf(name) {
		// What keeps it untracked, and tells the feed.
		if count != "0" && !strings.Contains(" lt_repos lt_repo_names lt_syncs lt_removed_rows ", " "+table+" ") {
			r.Errorf("%s still has %s rows of %s", table, count, name)
		}
	}
	r.Want("untracked <nil> <nil>", `SELECT tracking, catalogued_at, watermark FROM lt_repos JOIN lt_syncs ON repo_id = id WHERE full_name = $1`, name)
}

// fillEveryTable gives each table that has no row of a repository a made-up one, so that no
// table passes for having been empty.
func (r *rig) fillEveryTable(name string) {
	r.Helper()
	for table, count := range r.heldOf(name) {
		if count != "0" || table == "lt_removed_rows" {
			continue
		}
		r.Query(r.Query(`
			SELECT format('INSERT INTO %s (%s) VALUES (%s)', $1::regclass, string_agg(quote_ident(attname), ', '), string_agg(quote_literal(CASE
				WHEN attname = 'repo_id' THEN r.id::text WHEN attname = 'target_id' THEN (r.id::bigint << 32 | 1)::text
				WHEN atttypid = 'timestamptz'::regtype THEN 'epoch' WHEN typcategory = 'A' THEN '{}' ELSE '1' END), ', '))
			FROM pg_attribute JOIN pg_type t ON t.oid = atttypid, lt_repos r
			WHERE attrelid = $1::regclass AND r.full_name = $2 AND attnum > 0
			  AND (attname IN ('repo_id', 'target_id') OR attnotnull AND NOT atthasdef AND attidentity = '')`, table, name))
	}
}

func TestPurgeLeavesNothingInAnyTable(t *testing.T) {
	r := loopbackRig(t, fakegithub.Options{})
	w := r.World
	other := w.NewRepo(r.Owner, "gadgets")
	w.Open(other, forge.PR, r.Bob, "Kept", w.NewLabel(other, "bug", r.Ann))
	for i := range 450 {
		w.Open(r.Repo, []forge.TargetType{forge.Issue, forge.PR}[i%2], r.Bob, "One of many", r.Bug)
	}
	r.Courier.Take()
	r.backfill()
	r.serve()
	issue := r.Open(forge.Issue)
	w.AddLabel(issue, r.Docs, r.Bob)
	w.RenameLabel(r.Bug, "defect", r.Ann)
	r.Flush()
	r.Query(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ('Acme/Widgets', 1, 'old', 'labeled', now())`)
	r.fillEveryTable("acme/widgets")
	all, scoped := r.newFeedCopy("/api/v1", 1000), r.newFeedCopy("/api/v1/repos/acme/widgets", 1000)
	r.catchUp(all)
	r.catchUp(scoped)
	widgets, gadgets := fmt.Sprint(r.heldOf("acme/widgets")), fmt.Sprint(r.heldOf("acme/gadgets"))

	if out := r.run("purge", "acme/widgets"); !strings.Contains(out, "would remove issues and pull requests: 451; label actions: 452 (1 by other writers); labels: 2") {
		t.Error(out)
	}
	if _, stderr, code := r.try("purge", "acme/widgets#1", "--yes"); code != 2 || fmt.Sprint(r.heldOf("acme/widgets")) != widgets {
		t.Fatalf("naming one issue gave exit %d, or something was removed: %s", code, stderr)
	}

	r.run("purge", "https://github.com/acme/widgets", "--yes")
	w.RemoveLabel(issue, r.Docs, r.Ann)
	w.NewLabel(r.Repo, "new", r.Ann)
	r.Flush()
	r.wantPurged("acme/widgets")
	if got := fmt.Sprint(r.heldOf("acme/gadgets")); got != gadgets {
		t.Errorf("the other repository had %s\nand has %s", gadgets, got)
	}
	r.catchUp(all)
	r.catchUp(scoped)
	if len(all.rows) != 1 || len(scoped.rows) != 0 || scoped.kinds["removed"] != 451 {
		t.Errorf("the feed's copies have %d and %d rows, after %v", len(all.rows), len(scoped.rows), scoped.kinds)
	}

	r.run("purge", "acme/widgets", "--yes")
	r.backfill()
	r.WantTruth()
}

func TestPurgeWaitsForAReadThatIsUnderWay(t *testing.T) {
	r := loopbackRig(t, fakegithub.Options{})
	issue := r.Open(forge.Issue)
	r.backfill()
	reading, release := make(chan struct{}), make(chan struct{})
	begun := sync.OnceFunc(func() { close(reading) })
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if strings.Contains(req.Query, "issue(number") {
			begun()
			select {
			case <-release:
			case <-time.After(testrig.Patience):
			}
		}
		return fakegithub.NoFault
	})
	server := r.serve(r.credentials...)
	r.World.AddLabel(issue, r.Bug, r.Ann)
	r.Flush()
	<-reading
	purge := testrig.Start(t, r.env, "purge", "acme/widgets", "--yes")
	r.Await("1", `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory' AND query LIKE '%xact_lock%'`)
	close(release)
	if code := purge.Wait(); code != 0 {
		t.Fatal("exit ", code)
	}
	server.Terminate()
	r.wantPurged("acme/widgets")
}
