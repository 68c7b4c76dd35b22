package e2e

import (
	"slices"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

func TestDedupBesideAServer(t *testing.T) {
	r := seededMirror(t)
	r.sql(`INSERT INTO repos VALUES ('acme/widgets', NULL, true), ('acme/quiet', 7, true), ('acme/other', NULL, false)`)
	issue := r.Open(forge.Issue)
	r.both(r.World.AddLabel(issue, r.Bug, r.Ann))
	processed := r.Courier.Take()[0]
	r.both(r.World.AddLabel(issue, r.Docs, r.Bob))
	crashed := r.Courier.Take()[0]
	r.sql(`INSERT INTO webhook_deliveries VALUES ($1, now(), now()), ($2, now(), NULL)`, processed.ID, crashed.ID)
	r.refused(1, "serve", "labeltrail dedup", "labeltrail migrate")
	r.refused(1, "backfill acme/widgets", "labeltrail dedup", "labeltrail migrate")
	shown := r.shown()
	r.run("migrate")
	r.wantShown("after adoption", shown, r.shown())

	// Both programs get a delivery.
	server := r.serve()
	r.both(r.World.RemoveLabel(issue, r.Bug, r.Bob))
	r.Flush()
	r.Want("7", countSQL)
	if out := r.convert(); out.Deliveries != 1 || out.Total.After != 3 {
		t.Errorf("got %+v and %d delivery ids, want 3 rows and 1", out.Total, out.Deliveries)
	}
	r.Want("acme/quiet tracked 7; acme/widgets tracked 0", `SELECT full_name, tracking, installation FROM lt_repos ORDER BY 1`)
	r.expect(r.post(server, processed), 202, `"accepted":false`)
	r.expect(r.post(server, crashed), 202, `"accepted":true`)
	r.Want("labeled bug ann provisional; labeled docs bob provisional; unlabeled bug bob provisional", rowsSQL)

	// Deliveries do not stand in the way of an undo: they get their own rows back.
	r.run("dedup", "--undo")
	r.Want("6 2", `SELECT count(*) - count(target_id), count(target_id) FROM label_events`)
	r.convert()

	server.Terminate()
	r.serve(r.credentials...)
	r.AwaitTruth()
	r.Want("2; 4; 6", `SELECT id FROM label_events ORDER BY id`)
}

func TestDedupFollowsLabelsBeforeAnyRead(t *testing.T) {
	r := seededMirror(t)
	pr := r.Open(forge.PR)
	r.both(r.World.AddLabel(pr, r.Bug, r.Ann))
	r.both(r.World.AddLabel(pr, r.Docs, r.Bob))
	r.Courier.Take()
	r.convert()
	r.serve()
	r.World.RenameLabel(r.Bug, "defect", r.Bob)
	r.World.DeleteLabel(r.Docs, r.Bob)
	r.Flush()
	r.Want("defect ann", presentSQL)
	r.World.RemoveLabel(pr, r.Bug, r.Bob)
	r.Flush()
	r.Want("", presentSQL)
	r.backfill()
	r.WantTruth()
	r.Want("2; 4", `SELECT id FROM label_events WHERE action = 'labeled' ORDER BY id`)
}

// The first read shows that two rows which were merged are two actions.
func TestDedupTakesAWrongMergeBack(t *testing.T) {
	r := seededMirror(t)
	pr := r.Open(forge.PR)
	copied, _ := rowsOf(r.World.AddLabel(pr, r.Bug, r.Ann))
	r.Pass(10 * time.Second)
	r.World.RemoveLabel(pr, r.Bug, r.Ann)
	r.Pass(10 * time.Second)
	again, hook := rowsOf(r.World.AddLabel(pr, r.Bug, r.Ann))
	r.write(copied)
	r.write(hook)
	r.convert()
	r.Want("2 merged 1", `SELECT id, fate, merged_into FROM label_events_archive`)

	r.backfill()
	r.write(again)
	r.Want("2 altered 2", `SELECT id, fate, merged_into FROM label_events_archive`)
	r.convert()
	r.WantTruth()
	r.Want("1; 2", `SELECT id FROM label_events WHERE action = 'labeled' ORDER BY id`)
	r.wantKeysKept([]mirror.Row{copied, again})
}

func TestDedupJoinsARepositorysNames(t *testing.T) {
	t.Parallel()
	for name, learn := range map[string]func(r mirrorRig, rename []forge.Delivery){
		"old name read first": func(r mirrorRig, _ []forge.Delivery) { r.run("backfill", "acme/widgets") },
		"new name read first": func(r mirrorRig, _ []forge.Delivery) { r.run("backfill", "acme/gadgets", "acme/widgets") },
		"rename delivered": func(r mirrorRig, rename []forge.Delivery) {
			r.serve()
			r.deliver(rename...)
			r.Await("acme/gadgets 2", `SELECT repo_full_name, count(*) FROM label_events GROUP BY 1`)
			r.backfill()
		},
		"a server reads both": func(r mirrorRig, _ []forge.Delivery) { r.serve(r.credentials...) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newMirrorRig(t, mirror.Tables+mirror.NaturalKey+mirror.Views)
			r.seed()
			pr := r.Open(forge.PR)
			first := r.World.AddLabel(pr, r.Bug, r.Ann)
			r.both(first)
			shouted, _ := rowsOf(first)
			shouted.Repo = "ACME/Widgets"
			r.write(shouted)
			r.Courier.Take()
			r.World.RenameRepo(r.Repo, "gadgets", r.Ann)
			rename := r.Courier.Take()
			r.both(r.World.AddLabel(pr, r.Docs, r.Bob))
			again, _ := rowsOf(first)
			r.write(again)

			out := r.convert()
			if len(out.Changes) != 1 || out.Changes[0].Repo != "ACME/Widgets" || out.Changes[0].Change != dedup.TurnedOff {
				t.Errorf("got the changes %+v, want the other spelling's label to go", out.Changes)
			}
			r.Want("acme/gadgets 2; acme/widgets 1", `SELECT repo_full_name, count(*) FROM label_events GROUP BY 1 ORDER BY 1`)
			learn(r, rename)
			r.AwaitTruth()
			r.Await("acme/gadgets", `SELECT full_name FROM lt_repos`)
			r.wantWholeArchive()
			r.wantKeysKept([]mirror.Row{again})
			r.wantNothingToDo()
		})
	}
}

// Whichever of the mirror, dedup and a backfill reaches a target first, the end is the same.
func TestDedupRacesTheMirrorAndABackfill(t *testing.T) {
	r := newMirrorRig(t, mirror.Schema)
	h := r.generate(mirror.Options{Seed: 9, Targets: 150, Steps: 700, Faults: .03, Backfills: 3, LabelChanges: 2})
	half := len(h.Rows) / 2
	r.sql(`DELETE FROM label_events WHERE id > $1`, half)
	r.run("migrate")

	var writer sync.WaitGroup
	writer.Go(func() {
		for _, row := range h.Rows[half:] {
			if _, err := r.Pool.Exec(t.Context(), mirror.Insert, row.Values()...); err != nil {
				t.Error(err)
			}
		}
	})
	defer writer.Wait()
	backfill := testrig.Start(t, slices.Concat(r.env, r.credentials), "backfill", "acme/widgets")
	for range 3 {
		r.dedup()
	}
	if code := backfill.Wait(); code != 0 {
		t.Fatalf("exit %d: %s", code, backfill.Logs())
	}
	writer.Wait()
	r.convert()
	r.WantTruth()
	r.run("verify", "acme/widgets")
}
