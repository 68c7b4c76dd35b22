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
			randomHistory(r, forge.DriverOptions{Seed: seed, Repos: 2, Targets: 10, Repo: r.host.repo, Groups: onGitLab, OddCloses: !onGitLab},
				forge.Policy{Seed: seed, Lose: .2, Repeat: .1, Duplicate: .1, Delay: .3, Shuffle: true, Workers: 4})
			r.wantTruth()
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
	r.courier.SetPolicy(policy)
	driver := forge.NewDriver(r.world, o)
	var before []forge.Row
	for range 4 {
		driver.Steps(80)
		var wg sync.WaitGroup
		wg.Go(func() {
			if err := r.courier.Send(r.Context()); err != nil {
				r.Error(err)
			}
		})
		r.backfill()
		wg.Wait()
		after, err := audit.Rows(r.Context(), r.db)
		r.must(err)
		if lost := forge.Forgotten(before, after); len(lost) > 0 {
			r.Fatalf("confirmed rows were lost: %v", lost)
		}
		before = after
	}
	r.flush()
	r.pass(time.Hour)
	r.backfill("--full")
	versions := r.query(versionsSQL)
	if counts := r.backfill("--full"); counts.New+counts.Confirmed+counts.Updated+counts.Merged > 0 || counts.Unchanged == 0 {
		r.Errorf("another backfill reports %+v", counts)
	}
	r.want(versions, versionsSQL)
	r.wantTrueStates()
}

func oneRowInEitherOrder(r *rig) {
	r.serve()
	first, second := r.open(forge.PR), r.open(forge.Issue)
	r.world.AddLabel(first, r.bug, r.ann)
	r.flush()
	r.want("labeled bug ann provisional", rowsSQL)
	r.want("bug provisional", `SELECT label_name, state FROM pr_labels_by_actor`)
	id := r.query(`SELECT id FROM label_events`)

	r.pass(time.Minute)
	r.world.AddLabel(second, r.docs, r.bob)
	r.pass(time.Hour)
	if c := r.backfill(); c.New != 1 || c.Confirmed != 1 || c.Unchanged != 0 || c.Points == 0 {
		r.Errorf("counts are %+v, want one new row and one confirmed", c)
	}
	r.flush()
	r.want("labeled bug ann confirmed; labeled docs bob confirmed", rowsSQL)
	r.want(id, `SELECT id FROM label_events WHERE label_name = 'bug' AND github_node_id IS NOT NULL`)
	r.want(fmt.Sprintf("%s %d bug %d MEMBER confirmed", r.repo.FullName(), first.Number, r.ann.ID),
		`SELECT repo_full_name, pr_number, label_name, actor_github_id, actor_association, state FROM pr_labels_by_actor`)
	r.want(fmt.Sprintf("docs %d <nil>", r.bob.ID), `SELECT label_name, actor_github_id, actor_association FROM issue_labels_by_actor`)
	if c := r.backfill("--full"); c.New+c.Confirmed != 0 || c.Unchanged != 2 {
		r.Errorf("a further backfill counts %+v, want two unchanged rows", c)
	}
	r.wantTruth()
}

// addRemoveAdd gives each order of three webhooks and a read a target of its own.
func addRemoveAdd(r *rig) {
	r.serve()
	orders := [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	var targets []*forge.Target
	var afterRead []forge.Delivery
	for _, order := range orders {
		for beforeRead := range 4 {
			t := r.open(forge.PR)
			targets = append(targets, t)
			r.world.AddLabel(t, r.bug, r.bob)
			r.pass(31 * time.Second)
			r.world.RemoveLabel(t, r.bug, r.ann)
			r.pass(31 * time.Second)
			r.world.AddLabel(t, r.bug, r.bob)
			hooks := r.courier.Take()
			for i, n := range order {
				if i < beforeRead {
					r.deliver(hooks[n])
				} else {
					afterRead = append(afterRead, hooks[n])
				}
			}
			if beforeRead == 3 {
				r.want("bug provisional", `SELECT label_name, state FROM pr_labels_by_actor WHERE pr_number = $1`, t.Number)
			}
		}
	}
	r.pass(time.Hour)
	r.backfill()
	r.deliver(afterRead...)
	r.wantTruth()
	for _, t := range targets {
		var got []string
		for _, row := range fetch[query.HistoryPage](r, targetPath(t)+"/label-events").Items {
			got = append(got, string(row.Action)+" "+*row.ActorLogin)
		}
		if want := []string{"labeled bob", "unlabeled ann", "labeled bob"}; !slices.Equal(got, want) {
			r.Errorf("history of %d is %v, want %v", t.Number, got, want)
		}
		r.expect(r.call(http.MethodGet, targetPath(t)+"/labels", ""), 200, `[{"name":"bug","actor_github_id":"`+strconv.FormatInt(r.bob.ID, 10))
	}
}

func repeatAddsNothing(r *rig) {
	r.serve()
	r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
	d := r.courier.Take()[0]
	r.expect(r.post(r.server, d), 202, `{"accepted":true}`)
	r.expect(r.post(r.server, d), 202, `{"accepted":false}`)
	r.want("1", countSQL)

	// Under a new id it may be a new action, until a read shows that it is not.
	d.ID = "another-id"
	r.deliver(d)
	r.want("2", countSQL)
	r.pass(time.Hour)
	r.backfill()
	r.want("labeled bug ann confirmed", rowsSQL)
}

func sightingWithNoEvent(r *rig) {
	r.serve()
	r.world.Phantom(r.open(forge.Issue), forge.Labeled, r.bug, r.bob)
	d := r.courier.Take()[0]
	r.deliver(d)
	d.ID = "another-id"
	r.deliver(d)
	r.want("bug bob", presentSQL)
	r.pass(time.Hour)
	r.backfill()
	r.want("labeled bug bob unconfirmed", rowsSQL)
	r.want("", presentSQL)
}

func serverConfirms(r *rig) {
	r.world.AddLabel(r.open(forge.Issue), r.docs, r.bob)
	r.courier.Take()
	r.serve(r.credentials...)
	t := r.open(forge.PR)
	r.world.AddLabel(t, r.bug, r.ann)
	r.flush()
	r.awaitTruth() // first sight starts a full read
	r.await("MEMBER", `SELECT actor_association FROM pr_labels_by_actor`)
	r.pass(10 * time.Minute)
	r.world.RemoveLabel(t, r.bug, r.ann)
	r.flush()
	r.awaitTruth() // long before the next scheduled read
	r.await("1", `SELECT count(*) FROM lt_runs WHERE phase = 'done'`)
}

func renamedLabel(r *rig) {
	r.serve()
	t := r.open(forge.PR)
	r.world.AddLabel(t, r.bug, r.bob)
	late := r.courier.Take()
	r.pass(time.Hour)
	r.backfill()
	r.world.RenameLabel(r.bug, "bounty", r.ann)
	r.courier.Take()
	r.backfill()
	r.deliver(late...)
	r.want("labeled bounty bob confirmed", rowsSQL)
	r.want("bounty bob", presentSQL)
	page := fetch[query.HistoryPage](r, targetPath(t)+"/label-events")
	if page.Items[0].LabelNameThen != "bug" || len(page.LabelChanges) != 1 || page.LabelChanges[0].OldName != "bug" {
		r.Errorf("history is %+v, want the former name and the rename", page)
	}
}

func deletedLabel(r *rig) {
	t := r.open(forge.Issue)
	r.world.AddLabel(t, r.bug, r.bob)
	r.pass(time.Hour)
	r.backfill()
	r.world.DeleteLabel(r.bug, r.ann)
	again := r.world.NewLabel(r.repo, "bug", r.ann)
	r.backfill()
	r.want("", presentSQL)
	r.world.AddLabel(t, again, r.ann)
	r.pass(time.Hour)
	r.backfill("--full")
	r.want("labeled bug bob confirmed; labeled bug ann confirmed", rowsSQL)
	r.want("bug ann", presentSQL)
	if out := r.run("history", fmt.Sprintf("%s#%d", strings.ToUpper(r.repo.FullName()), t.Number)); strings.Count(out, "label since deleted") != 1 {
		r.Errorf("history does not mark just the first row's label as deleted:\n%s", out)
	}
}

func targetState(r *rig) {
	r.serve()
	byHook, byRead := r.open(forge.PR), r.open(forge.PR)
	r.world.Merge(byHook, r.ann)
	r.flush()
	const sql = `SELECT author_id = $1, status, merged_at IS NOT NULL FROM lt_targets ORDER BY number`
	r.want("true merged true", sql, r.bob.ID)
	r.world.Close(byRead, r.ann)
	r.backfill()
	r.want("true merged true; true closed false", sql, r.bob.ID)
}
