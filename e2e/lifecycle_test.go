package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

// unsettled has every answer to what GitHub leaves unsaid.
var unsettled = []fakegithub.Behaviour{
	{},
	{OldLabelNames: true, DeletedLabels: fakegithub.LabelNull, ListConverted: true},
	{DeletedLabels: fakegithub.EventNull, NewNodeIDs: true, SinceExclusive: true},
	{OldLabelNames: true, DeletedLabels: fakegithub.EventsMissing},
}

// lifecycle is one run of a case: a repository with bug on issue 1 by bob, already read.
type lifecycle struct {
	hubRig
	issue   *forge.Target
	arrival string
	variant int
}

// settle lets the webhooks of what just happened arrive, come late or be lost around a read.
func (l lifecycle) settle(flags ...string) {
	l.Helper()
	hooks := l.Courier.Take()
	if l.arrival == "arrives" {
		l.deliver(hooks...)
	}
	l.Pass(time.Hour)
	l.backfill(flags...)
	if l.arrival == "late" {
		for i := range hooks {
			l.deliver(hooks[len(hooks)-1-i])
		}
		l.Pass(time.Hour)
		l.backfill()
	}
	l.WantTruth()
}

func (l lifecycle) history(path string) query.HistoryPage {
	l.Helper()
	return fetch[query.HistoryPage](l.rig, path+"/label-events")
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	cases := map[string]func(lifecycle){
		"labels renamed": labelsRenamed, "label deleted": labelDeleted, "repository moved": repositoryMoved,
		"issues gone": issuesGone, "users change": usersChange, "ids change": idsChange,
	}
	for name, test := range cases {
		for _, arrival := range []string{"arrives", "late", "lost"} {
			for variant, b := range unsettled {
				t.Run(fmt.Sprint(name, "/", arrival, "/", variant), func(t *testing.T) {
					r := seeded(t, b)
					r.serve()
					l := lifecycle{r, r.Open(forge.Issue), arrival, variant}
					r.World.AddLabel(l.issue, r.Bug, r.Bob)
					r.Flush()
					r.Pass(time.Hour)
					r.backfill()
					test(l)
				})
			}
		}
	}
}

func labelsRenamed(l lifecycle) {
	l.World.AddLabel(l.issue, l.Docs, l.Ann)
	stale := l.Courier.Take()
	l.World.RenameLabel(l.Bug, "Bug", l.Ann)
	l.settle()
	l.Want("Bug bob; docs ann", presentSQL)
	page := l.history(targetPath(l.issue))
	if c := page.LabelChanges; len(c) != 1 || c[0].OldName != "bug" || (c[0].ActorLogin == nil) != (l.arrival == "lost") || page.Items[0].LabelNameThen != "bug" {
		l.Errorf("history is %+v, want the rename, its actor if a webhook told, and the former name", page)
	}

	l.World.SwapLabels(l.Bug, l.Docs, l.Bob)
	l.settle()
	l.deliver(stale...)
	l.Want("Bug ann; docs bob", presentSQL)
	l.Want("labeled docs bob confirmed; labeled Bug ann confirmed", rowsSQL)
	if out := l.run("history", "acme/widgets#1"); !strings.Contains(out, "renamed") {
		l.Errorf("history does not show the renames:\n%s", out)
	}
}

func labelDeleted(l lifecycle) {
	l.World.DeleteLabel(l.Bug, l.Ann)
	again := l.World.NewLabel(l.Repo, "bug", l.Ann)
	l.settle()
	l.Want("", presentSQL)
	l.World.AddLabel(l.issue, again, l.Ann)
	l.settle("--full")
	l.Want("labeled bug bob confirmed; labeled bug ann confirmed", rowsSQL)
	l.Want("bug ann", presentSQL)
	l.Want("2", `SELECT count(DISTINCT label_id) FROM label_events`)
}

func repositoryMoved(l lifecycle) {
	names := []string{l.Repo.FullName()}
	for _, move := range []func(){
		func() { l.World.RenameRepo(l.Repo, "gizmos", l.Ann) },
		func() { l.World.RenameAccount(l.Owner, "apex", l.Ann) },
		func() { l.World.TransferRepo(l.Repo, l.Bob, l.Ann) },
	} {
		move()
		l.settle()
		names = append(names, l.Repo.FullName())
		for _, name := range names {
			l.expect(l.call(http.MethodGet, "/api/v1/issues/"+name+"/1/label-events", ""), 200, `"actor_login":"bob"`)
		}
		l.Want(l.Repo.FullName(), `SELECT DISTINCT repo_full_name FROM maintainers`)
	}

	// The name is taken by another before we learn that it is free.
	l.World.RenameRepo(l.Repo, "old", l.Bob)
	usurper := l.World.NewRepo(l.Bob, "gizmos")
	l.World.Open(usurper, forge.Issue, l.Ann, "A title", l.World.NewLabel(usurper, "bounty", l.Ann))
	l.Pass(time.Hour)
	l.run("backfill", "bob/gizmos")
	l.settle()
	l.Want("bob/gizmos bounty; bob/old bug", `SELECT repo_full_name, label_name FROM issue_labels_by_actor ORDER BY 1`)
	if rows := l.history("/api/v1/issues/bob/gizmos/1").Items; len(rows) != 1 || rows[0].LabelName != "bounty" {
		l.Errorf("the name gives %+v, want only its new holder's row", rows)
	}
}

func issuesGone(l lifecycle) {
	other := l.World.NewRepo(l.Owner, "other")
	l.World.NewLabel(other, "bug", l.Ann)
	deleted := l.World.Open(l.Repo, forge.Issue, l.Bob, "A title", l.Bug)
	converted := l.World.Open(l.Repo, forge.Issue, l.Bob, "A title", l.Bug)
	l.World.AddLabel(l.issue, l.Docs, l.Ann)
	l.settle()

	// Neither lost access nor issues turned off is a deletion.
	l.World.SetAccessLost(l.Repo, true)
	if _, _, code := l.try("backfill", "--full", "acme/widgets"); code != 1 {
		l.Errorf("with access lost, backfill exits %d", code)
	}
	l.World.SetAccessLost(l.Repo, false)
	l.World.SetIssuesOff(l.Repo, true)
	l.backfill("--full")
	l.Want("4", `SELECT count(*) FROM present_labels`)
	l.World.SetIssuesOff(l.Repo, false)

	style := forge.TransferStyle{KeepEventIDs: l.variant&1 != 0, KeepLabelIDs: l.variant == 3, FireLabeled: l.variant&2 != 0}
	l.World.Transfer(l.issue, other, l.Ann, style)
	l.World.Delete(deleted, l.Ann)
	l.World.Convert(converted, l.Ann)
	l.settle("--full")
	l.Want("acme/other bug bob", `SELECT repo_full_name, label_name, actor_login FROM present_labels`)
	l.Want("acme/other 2 0; acme/widgets 4 4", `SELECT repo_full_name, count(*), count(target_gone) FROM label_history GROUP BY 1 ORDER BY 1`)
	l.Want("transferred; deleted", `SELECT gone FROM lt_targets WHERE gone IS NOT NULL AND number < 3 ORDER BY number`)

	l.World.SwapLabels(other.LabelNamed("bug"), l.World.NewLabel(other, "docs", l.Ann), l.Ann)
	l.settle("--full")
	l.Want("docs bob", presentSQL)
}

func usersChange(l lifecycle) {
	bot, first := l.World.NewAccount("triage", forge.Bot), l.Bob.ID
	l.World.AddLabel(l.issue, l.Docs, bot)
	l.World.RenameAccount(l.Bob, "robert", l.Bob)
	impostor := l.World.NewAccount("bob", forge.User)
	l.World.Open(l.Repo, forge.PR, impostor, "A title", l.Bug)
	l.settle("--full")
	l.World.DeleteAccount(l.Bob)
	l.settle("--full")
	l.Want(fmt.Sprintf("%d robert; %d triage[bot]; %d bob", first, bot.ID, impostor.ID),
		`SELECT actor_github_id, actor_login FROM present_labels ORDER BY target_number, label_name`)
}

func idsChange(l lifecycle) {
	const sql = `SELECT id, github_node_id, state FROM label_events WHERE label_name = 'bug'`
	before, b := l.Query(sql), l.hub.Behaviour()
	b.NewNodeIDs = !b.NewNodeIDs
	l.hub.SetBehaviour(b)
	l.World.AddLabel(l.issue, l.Docs, l.Ann)
	for _, hidden := range []bool{false, true, false} {
		l.World.SetHidden(l.issue.Events[0], hidden)
		l.settle("--full")
		l.Want(before, sql)
		l.Want("bug bob; docs ann", presentSQL)
	}
}

func TestRandomLifecycle(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newHubRig(t, fakegithub.Options{Behaviour: unsettled[seed%4]})
			randomHistory(r.rig, forge.DriverOptions{Seed: seed, Repos: 3, Targets: 12, Lifecycle: true, Vanish: true, Phantoms: true},
				forge.Policy{Seed: seed, Lose: .2, Repeat: .1, Delay: .3, Shuffle: true, Workers: 4})
			r.WantTruth()
			r.World.Read(func(v forge.View) { r.Repo = v.Repos()[0] })
			if found := r.verify(); found != "" {
				t.Errorf("verify finds %s", found)
			}
		})
	}
}

// TestRenameAnswersBeforeItsRowsFollow shows that the reply does not depend on how many rows
// carry the label: here they cannot be written at all for a while.
func TestRenameAnswersBeforeItsRowsFollow(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(1600)
	r.backfill()
	r.serve()
	tx, err := r.Pool.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `SELECT FROM label_events WHERE target_number = 1600 FOR UPDATE`)
	r.must(err)

	r.World.RenameLabel(r.Bug, "bounty", r.Ann)
	r.World.AddLabel(targets[0], r.Docs, r.Ann)
	r.Flush()
	r.Want("bounty 1600; docs 1", `SELECT label_name, count(*) FROM present_labels GROUP BY 1 ORDER BY 1`)
	r.must(tx.Rollback(t.Context()))
	r.Await("0", countSQL+` WHERE label_name = 'bug'`)
}
