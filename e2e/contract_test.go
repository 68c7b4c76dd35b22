package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

// contract is what holds for every platform.
var contract = map[string]func(*rig){
	"one row in either order":          oneRowInEitherOrder,
	"add, remove, add in every order":  addRemoveAdd,
	"a repeat adds nothing":            repeatAddsNothing,
	"a sighting with no event":         sightingWithNoEvent,
	"the server confirms by itself":    serverConfirms,
	"a renamed label and a lost hook":  renamedLabel,
	"a deleted label keeps its rows":   deletedLabel,
	"state and author from both paths": targetState,
	"verify finds and mends":           verifyFindsAndMends,
	"a label webhook settles its role": labelWebhookSettlesItsRole,
}

func runContract(t *testing.T, p platform) {
	t.Parallel()
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, p).seed())
		})
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("random history, seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p)
			r.drawFlaws(seed)
			onGitLab := p.name == "gitlab"
			randomHistory(r, forge.DriverOptions{Seed: seed, Repos: 2, Targets: 10, Repo: r.repoSettings, Groups: onGitLab, OddCloses: !onGitLab},
				forge.Policy{Seed: seed, Lose: .2, Repeat: .1, Duplicate: .1, Delay: .3, Shuffle: true, Workers: 4})
			r.WantTruth()
		})
	}
}

func TestContractOnGitHub(t *testing.T) {
	skewed := fakegithub.Behaviour{SkewMin: -2 * time.Second, SkewMax: 28 * time.Second}
	runContract(t, github(fakegithub.Options{Behaviour: skewed}, func(*fakegithub.Server) {}))
}

// randomHistory sends webhooks while backfills run, and ends with a covering read. No
// confirmed row may go on the way, and one more read may write none.
func randomHistory(r *rig, o forge.DriverOptions, policy forge.Policy) {
	r.serve()
	r.Courier.SetPolicy(policy)
	driver := forge.NewDriver(r.World, o)
	var before []forge.Row
	for range 4 {
		driver.Steps(80)
		var wg sync.WaitGroup
		wg.Go(func() {
			if err := r.Courier.Send(r.Context()); err != nil {
				r.Error(err)
			}
		})
		r.backfill()
		wg.Wait()
		after, err := audit.Rows(r.Context(), r.Pool)
		r.must(err)
		if lost := forge.Forgotten(before, after); len(lost) > 0 {
			r.Fatalf("confirmed rows were lost: %v", lost)
		}
		before = after
	}
	r.Flush()
	r.Pass(time.Hour)
	r.backfill("--full")
	versions := r.Query(versionsSQL)
	if counts := r.backfill("--full"); counts.New+counts.Confirmed+counts.Updated+counts.Merged > 0 || counts.Unchanged == 0 {
		r.Errorf("another backfill reports %+v", counts)
	}
	r.Want(versions, versionsSQL)
	r.wantTrueStates()
}

func oneRowInEitherOrder(r *rig) {
	r.serve()
	first, second := r.Open(forge.PR), r.Open(forge.Issue)
	r.World.AddLabel(first, r.Bug, r.Ann)
	r.Flush()
	r.Want("labeled bug ann provisional", rowsSQL)
	r.Want("bug provisional", `SELECT label_name, state FROM pr_labels_by_actor`)
	id := r.Query(`SELECT id FROM label_events`)

	r.Pass(time.Minute)
	r.World.AddLabel(second, r.Docs, r.Bob)
	r.Pass(time.Hour)
	if c := r.backfill(); c.New != 1 || c.Confirmed != 1 || c.Unchanged != 0 || c.Points == 0 {
		r.Errorf("counts are %+v, want one new row and one confirmed", c)
	}
	r.Flush()
	r.Want("labeled bug ann confirmed; labeled docs bob confirmed", rowsSQL)
	r.Want(id, `SELECT id FROM label_events WHERE label_name = 'bug' AND github_node_id IS NOT NULL`)
	r.Want(fmt.Sprintf("%s %d bug %d MEMBER confirmed", r.Repo.FullName(), first.Number, r.Ann.ID),
		`SELECT repo_full_name, pr_number, label_name, actor_github_id, actor_association, state FROM pr_labels_by_actor`)
	r.Want(fmt.Sprintf("docs %d <nil>", r.Bob.ID), `SELECT label_name, actor_github_id, actor_association FROM issue_labels_by_actor`)
	if c := r.backfill("--full"); c.New+c.Confirmed != 0 || c.Unchanged != 2 {
		r.Errorf("a further backfill counts %+v, want two unchanged rows", c)
	}
	r.WantTruth()
}

// addRemoveAdd gives each order of three webhooks and a read a target of its own.
func addRemoveAdd(r *rig) {
	r.serve()
	orders := [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	var targets []*forge.Target
	var afterRead []forge.Delivery
	for _, order := range orders {
		for beforeRead := range 4 {
			t := r.Open(forge.PR)
			targets = append(targets, t)
			r.World.AddLabel(t, r.Bug, r.Bob)
			r.Pass(31 * time.Second)
			r.World.RemoveLabel(t, r.Bug, r.Ann)
			r.Pass(31 * time.Second)
			r.World.AddLabel(t, r.Bug, r.Bob)
			hooks := r.Courier.Take()
			for i, n := range order {
				if i < beforeRead {
					r.deliver(hooks[n])
				} else {
					afterRead = append(afterRead, hooks[n])
				}
			}
			if beforeRead == 3 {
				r.Want("bug provisional", `SELECT label_name, state FROM pr_labels_by_actor WHERE pr_number = $1`, t.Number)
			}
		}
	}
	r.Pass(time.Hour)
	r.backfill()
	r.deliver(afterRead...)
	r.WantTruth()
	for _, t := range targets {
		var got []string
		for _, row := range fetch[query.HistoryPage](r, targetPath(t)+"/label-events").Items {
			got = append(got, string(row.Action)+" "+*row.ActorLogin)
		}
		if want := []string{"labeled bob", "unlabeled ann", "labeled bob"}; !slices.Equal(got, want) {
			r.Errorf("history of %d is %v, want %v", t.Number, got, want)
		}
		r.expect(r.call(http.MethodGet, targetPath(t)+"/labels", ""), 200, `[{"name":"bug","actor_github_id":"`+strconv.FormatInt(r.Bob.ID, 10))
	}
}

func repeatAddsNothing(r *rig) {
	r.serve()
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	d := r.Courier.Take()[0]
	r.expect(r.post(r.server, d), 202, `{"accepted":true}`)
	r.expect(r.post(r.server, d), 202, `{"accepted":false}`)
	r.Want("1", countSQL)

	// Under a new id it may be a new action, until a read shows that it is not.
	d.ID = "another-id"
	r.deliver(d)
	r.Want("2", countSQL)
	r.Pass(time.Hour)
	r.backfill()
	r.Want("labeled bug ann confirmed", rowsSQL)
}

func sightingWithNoEvent(r *rig) {
	r.serve()
	r.World.Phantom(r.Open(forge.Issue), forge.Labeled, r.Bug, r.Bob)
	d := r.Courier.Take()[0]
	r.deliver(d)
	d.ID = "another-id"
	r.deliver(d)
	r.Want("bug bob", presentSQL)
	r.Pass(time.Hour)
	r.backfill()
	r.Want("labeled bug bob unconfirmed", rowsSQL)
	r.Want("", presentSQL)
}

func serverConfirms(r *rig) {
	r.World.AddLabel(r.Open(forge.Issue), r.Docs, r.Bob)
	r.Courier.Take()
	r.serve(r.credentials...)
	t := r.Open(forge.PR)
	r.World.AddLabel(t, r.Bug, r.Ann)
	r.Flush()
	r.AwaitTruth() // first sight starts a full read
	r.Await("MEMBER", `SELECT actor_association FROM pr_labels_by_actor`)
	r.Pass(10 * time.Minute)
	r.World.RemoveLabel(t, r.Bug, r.Ann)
	r.Flush()
	r.AwaitTruth() // long before the next scheduled read
	r.Await("1", `SELECT count(*) FROM lt_runs WHERE phase = 'done'`)
}

func renamedLabel(r *rig) {
	r.serve()
	t := r.Open(forge.PR)
	r.World.AddLabel(t, r.Bug, r.Bob)
	late := r.Courier.Take()
	r.Pass(time.Hour)
	r.backfill()
	r.World.RenameLabel(r.Bug, "bounty", r.Ann)
	r.Courier.Take()
	r.backfill()
	r.deliver(late...)
	r.Want("labeled bounty bob confirmed", rowsSQL)
	r.Want("bounty bob", presentSQL)
	page := fetch[query.HistoryPage](r, targetPath(t)+"/label-events")
	if page.Items[0].LabelNameThen != "bug" || len(page.LabelChanges) != 1 || page.LabelChanges[0].OldName != "bug" {
		r.Errorf("history is %+v, want the former name and the rename", page)
	}
}

func deletedLabel(r *rig) {
	t := r.Open(forge.Issue)
	r.World.AddLabel(t, r.Bug, r.Bob)
	r.Pass(time.Hour)
	r.backfill()
	r.World.DeleteLabel(r.Bug, r.Ann)
	again := r.World.NewLabel(r.Repo, "bug", r.Ann)
	r.backfill()
	r.Want("", presentSQL)
	r.World.AddLabel(t, again, r.Ann)
	r.Pass(time.Hour)
	r.backfill("--full")
	r.Want("labeled bug bob confirmed; labeled bug ann confirmed", rowsSQL)
	r.Want("bug ann", presentSQL)
	if out := r.run("history", fmt.Sprintf("%s#%d", strings.ToUpper(r.Repo.FullName()), t.Number)); strings.Count(out, "label since deleted") != 1 {
		r.Errorf("history does not mark just the first row's label as deleted:\n%s", out)
	}
}

func targetState(r *rig) {
	r.serve()
	byHook, byRead := r.Open(forge.PR), r.Open(forge.PR)
	r.World.Merge(byHook, r.Ann)
	r.Flush()
	const sql = `SELECT author_id = $1, status, merged_at IS NOT NULL FROM lt_targets ORDER BY number`
	r.Want("true merged true", sql, r.Bob.ID)
	r.World.Close(byRead, r.Ann)
	r.backfill()
	r.Want("true merged true; true closed false", sql, r.Bob.ID)
}
