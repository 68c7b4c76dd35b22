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
	hooks := l.courier.Take()
	if l.arrival == "arrives" {
		l.deliver(hooks...)
	}
	l.pass(time.Hour)
	l.backfill(flags...)
	if l.arrival == "late" {
		for i := range hooks {
			l.deliver(hooks[len(hooks)-1-i])
		}
		l.pass(time.Hour)
		l.backfill()
	}
	l.wantTruth()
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
					l := lifecycle{r, r.open(forge.Issue), arrival, variant}
					r.world.AddLabel(l.issue, r.bug, r.bob)
					r.flush()
					r.pass(time.Hour)
					r.backfill()
					test(l)
				})
			}
		}
	}
}

func labelsRenamed(l lifecycle) {
	l.world.AddLabel(l.issue, l.docs, l.ann)
	stale := l.courier.Take()
	l.world.RenameLabel(l.bug, "Bug", l.ann)
	l.settle()
	l.want("Bug bob; docs ann", presentSQL)
	page := l.history(targetPath(l.issue))
	if c := page.LabelChanges; len(c) != 1 || c[0].OldName != "bug" || (c[0].ActorLogin == nil) != (l.arrival == "lost") || page.Items[0].LabelNameThen != "bug" {
		l.Errorf("history is %+v, want the rename, its actor if a webhook told, and the former name", page)
	}

	l.world.SwapLabels(l.bug, l.docs, l.bob)
	l.settle()
	l.deliver(stale...)
	l.want("Bug ann; docs bob", presentSQL)
	l.want("labeled docs bob confirmed; labeled Bug ann confirmed", rowsSQL)
	if out := l.run("history", "acme/widgets#1"); !strings.Contains(out, "renamed") {
		l.Errorf("history does not show the renames:\n%s", out)
	}
}

func labelDeleted(l lifecycle) {
	l.world.DeleteLabel(l.bug, l.ann)
	again := l.world.NewLabel(l.repo, "bug", l.ann)
	l.settle()
	l.want("", presentSQL)
	l.world.AddLabel(l.issue, again, l.ann)
	l.settle("--full")
	l.want("labeled bug bob confirmed; labeled bug ann confirmed", rowsSQL)
	l.want("bug ann", presentSQL)
	l.want("2", `SELECT count(DISTINCT label_id) FROM label_events`)
}

func repositoryMoved(l lifecycle) {
	names := []string{l.repo.FullName()}
	for _, move := range []func(){
		func() { l.world.RenameRepo(l.repo, "gizmos", l.ann) },
		func() { l.world.RenameAccount(l.owner, "apex", l.ann) },
		func() { l.world.TransferRepo(l.repo, l.bob, l.ann) },
	} {
		move()
		l.settle()
		names = append(names, l.repo.FullName())
		for _, name := range names {
			l.expect(l.call(http.MethodGet, "/api/v1/issues/"+name+"/1/label-events", ""), 200, `"actor_login":"bob"`)
		}
		l.want(l.repo.FullName(), `SELECT DISTINCT repo_full_name FROM maintainers`)
	}

	// The name is taken by another before we learn that it is free.
	l.world.RenameRepo(l.repo, "old", l.bob)
	usurper := l.world.NewRepo(l.bob, "gizmos")
	l.world.Open(usurper, forge.Issue, l.ann, "A title", l.world.NewLabel(usurper, "bounty", l.ann))
	l.pass(time.Hour)
	l.run("backfill", "bob/gizmos")
	l.settle()
	l.want("bob/gizmos bounty; bob/old bug", `SELECT repo_full_name, label_name FROM issue_labels_by_actor ORDER BY 1`)
	if rows := l.history("/api/v1/issues/bob/gizmos/1").Items; len(rows) != 1 || rows[0].LabelName != "bounty" {
		l.Errorf("the name gives %+v, want only its new holder's row", rows)
	}
}

func issuesGone(l lifecycle) {
	other := l.world.NewRepo(l.owner, "other")
	l.world.NewLabel(other, "bug", l.ann)
	deleted := l.world.Open(l.repo, forge.Issue, l.bob, "A title", l.bug)
	converted := l.world.Open(l.repo, forge.Issue, l.bob, "A title", l.bug)
	l.world.AddLabel(l.issue, l.docs, l.ann)
	l.settle()

	// Neither lost access nor issues turned off is a deletion.
	l.world.SetAccessLost(l.repo, true)
	if _, _, code := l.try("backfill", "--full", "acme/widgets"); code != 1 {
		l.Errorf("with access lost, backfill exits %d", code)
	}
	l.world.SetAccessLost(l.repo, false)
	l.world.SetIssuesOff(l.repo, true)
	l.backfill("--full")
	l.want("4", `SELECT count(*) FROM present_labels`)
	l.world.SetIssuesOff(l.repo, false)

	style := forge.TransferStyle{KeepEventIDs: l.variant&1 != 0, KeepLabelIDs: l.variant == 3, FireLabeled: l.variant&2 != 0}
	l.world.Transfer(l.issue, other, l.ann, style)
	l.world.Delete(deleted, l.ann)
	l.world.Convert(converted, l.ann)
	l.settle("--full")
	l.want("acme/other bug bob", `SELECT repo_full_name, label_name, actor_login FROM present_labels`)
	l.want("acme/other 2 0; acme/widgets 4 4", `SELECT repo_full_name, count(*), count(target_gone) FROM label_history GROUP BY 1 ORDER BY 1`)
	l.want("transferred; deleted", `SELECT gone FROM lt_targets WHERE gone IS NOT NULL AND number < 3 ORDER BY number`)

	l.world.SwapLabels(other.LabelNamed("bug"), l.world.NewLabel(other, "docs", l.ann), l.ann)
	l.settle("--full")
	l.want("docs bob", presentSQL)
}

func usersChange(l lifecycle) {
	bot, first := l.world.NewAccount("triage", forge.Bot), l.bob.ID
	l.world.AddLabel(l.issue, l.docs, bot)
	l.world.RenameAccount(l.bob, "robert", l.bob)
	impostor := l.world.NewAccount("bob", forge.User)
	l.world.Open(l.repo, forge.PR, impostor, "A title", l.bug)
	l.settle("--full")
	l.world.DeleteAccount(l.bob)
	l.settle("--full")
	l.want(fmt.Sprintf("%d robert; %d triage[bot]; %d bob", first, bot.ID, impostor.ID),
		`SELECT actor_github_id, actor_login FROM present_labels ORDER BY target_number, label_name`)
}

func idsChange(l lifecycle) {
	const sql = `SELECT id, github_node_id, state FROM label_events WHERE label_name = 'bug'`
	before, b := l.query(sql), l.hub.Behaviour()
	b.NewNodeIDs = !b.NewNodeIDs
	l.hub.SetBehaviour(b)
	l.world.AddLabel(l.issue, l.docs, l.ann)
	for _, hidden := range []bool{false, true, false} {
		l.world.SetHidden(l.issue.Events[0], hidden)
		l.settle("--full")
		l.want(before, sql)
		l.want("bug bob; docs ann", presentSQL)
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
			r.wantTruth()
			r.world.Read(func(v forge.View) { r.repo = v.Repos()[0] })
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
	targets := r.fill(1600)
	r.backfill()
	r.serve()
	tx, err := r.db.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `SELECT FROM label_events WHERE target_number = 1600 FOR UPDATE`)
	r.must(err)

	r.world.RenameLabel(r.bug, "bounty", r.ann)
	r.world.AddLabel(targets[0], r.docs, r.ann)
	r.flush()
	r.want("bounty 1600; docs 1", `SELECT label_name, count(*) FROM present_labels GROUP BY 1 ORDER BY 1`)
	r.must(tx.Rollback(t.Context()))
	r.await("0", countSQL+` WHERE label_name = 'bug'`)
}
