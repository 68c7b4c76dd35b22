package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/localpg"
)

var writeFormat = flag.String("write-format", "", "store a database as testdata/format-VERSION.sql, for a release with a new migration")

// formatScenario leaves something in every kind of table. wantScenario says what.
func formatScenario(r hubRig) {
	r.serve("GITLAB_WEBHOOK_SECRET=" + hookSecret)
	pull, issue := r.Open(forge.PR), r.Open(forge.Issue)
	gone := r.World.NewLabel(r.Repo, "gone", r.Ann)
	for _, act := range []func(){
		func() { r.World.AddLabel(pull, r.Bug, r.Ann) },
		func() { r.World.AddLabel(pull, gone, r.Bob) },
		func() { r.World.Merge(pull, r.Ann) },
		func() { r.World.Phantom(pull, forge.Labeled, r.Docs, r.Bob) },
		func() { r.World.AddLabel(issue, r.Docs, r.Bob) },
	} {
		act()
		r.Pass(time.Hour)
	}
	r.Flush()
	r.backfill()
	r.World.RenameLabel(r.Bug, "bounty", r.Bob)
	r.World.DeleteLabel(gone, r.Ann)
	r.World.RenameRepo(r.Repo, "gizmos", r.Ann)
	r.World.Delete(issue, r.Ann)
	r.Flush()
	r.deliver(labelDelivery("the-id", 1))
	r.hookPath = "/webhooks/gitlab"
	r.expect(r.post(r.server, forge.Delivery{ID: "the-id", IDHeader: "Idempotency-Key",
		Header: map[string][]string{"X-Gitlab-Token": {hookSecret}, "X-Gitlab-Event": {"Issue Hook"}},
		Body: []byte(`{"object_kind":"issue","user":{"id":5,"username":"cy"},"project":{"id":3,"path_with_namespace":"acme/tools/lint"},
			"object_attributes":{"iid":2,"action":"update","state":"opened","updated_at":"2026-01-03T00:00:00Z"},
			"changes":{"labels":{"previous":[],"current":[{"id":8,"title":"p::high"}]}}}`)}), 202, "true")
	r.Query(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, actor_github_id, actor_login, "timestamp") VALUES
		('acme/old', 1, 'bug', 'labeled', NULL, 'sorter', '2025-01-01 00:00:00Z'), ('acme/old', 1, 'bug', 'labeled', '9', 'sorter[bot]', '2025-01-01 00:00:01.5Z')`)
	r.run("dedup")
	r.server.Terminate()
}

func wantScenario(r hubRig) {
	r.Want("acme/gizmos 1 bounty ann confirmed; acme/gizmos 1 gone bob confirmed; acme/gizmos 1 docs bob unconfirmed; acme/gizmos 2 docs bob confirmed; "+
		"Acme/Gadgets 1 bug ann provisional; gitlab.com/acme/tools/lint 2 p::high cy provisional; acme/old 1 bug sorter[bot] provisional",
		`SELECT repo_full_name, target_number, label_name, actor_login, state FROM label_events ORDER BY id`)
	r.Want("acme/gizmos bounty MEMBER", `SELECT repo_full_name, label_name, actor_association FROM pr_labels_by_actor`)
	r.Want("Acme/Gadgets; acme/old; gitlab.com/acme/tools/lint", `SELECT repo_full_name FROM issue_labels_by_actor ORDER BY lower(repo_full_name)`)
	r.Want("bounty bug; gone gone", `SELECT label_name, label_name_then FROM labels_at_merge ORDER BY 1`)
	r.Want("renamed bob; deleted ann", `SELECT kind, actor_login FROM label_changes ORDER BY id`)
	r.Want("altered; merged", `SELECT fate FROM label_events_archive ORDER BY id`)
	for _, repo := range []string{"acme/widgets", "acme/gadgets", "acme/old", "gitlab.com/acme/tools/lint"} {
		r.run("verify", "--offline", repo)
	}
	r.serve()
	r.expect(r.post(r.server, labelDelivery("the-id", 1)), 202, "false")
	r.expect(r.post(r.server, labelDelivery("a-new-id", 2)), 202, "true")
}

// schemaSQL describes our tables, so that a released migration cannot be edited unnoticed.
const schemaSQL = `
	SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, column_default) FROM information_schema.columns WHERE table_schema = 'public' AND table_name NOT LIKE 'river%'
	UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename NOT LIKE 'river%'
	UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
	ORDER BY 1`

func TestEveryReleasedFormatOpens(t *testing.T) {
	if *writeFormat != "" {
		t.Run("write", storeFormat)
	}
	dumps, _ := filepath.Glob("testdata/format-*.sql")
	if len(dumps) == 0 {
		t.Fatal("there is no stored format")
	}
	for _, file := range dumps {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r, fresh := restoredRig(t, file), newHubRig(t, fakegithub.Options{})
			const stored = `SELECT id, repo_full_name, target_type, target_number, label_name, action, actor_github_id, actor_login, "timestamp",
				github_node_id, state, platform FROM label_events ORDER BY id`
			before := r.Query(stored)
			r.run("migrate")
			r.Want(before, stored)
			wantScenario(r)
			fresh.run("migrate")
			r.Want(fresh.Query(schemaSQL), schemaSQL)
		})
	}
}

func storeFormat(t *testing.T) {
	r := newHubRig(t, fakegithub.Options{})
	r.seed()
	formatScenario(r)
	dir, err := localpg.FindBinDir()
	r.must(err)
	dump, err := exec.Command(filepath.Join(dir, "pg_dump"), "--no-owner", "--no-privileges", "--rows-per-insert=100", r.DBURL).Output()
	r.must(err)
	// The headings between statements, and psql's own commands, go.
	text := regexp.MustCompile(`(?m)^(--$|-- (Name|Data for|Dumped|PostgreSQL).*|\\.*|)\n`).ReplaceAllString(string(dump), "")
	text = "-- A database as format " + *writeFormat + " stores it. Never edit it.\n" + strings.TrimSpace(text) + "\n"
	r.must(os.MkdirAll("testdata", 0o755))
	r.must(os.WriteFile("testdata/format-"+*writeFormat+".sql", []byte(text), 0o644))
}
