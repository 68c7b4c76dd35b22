package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
)

const waitingRowsSQL = countSQL + ` WHERE target_id IS NULL`

// label puts n new labels on a target. The mirror gets their webhooks, and writes under the
// name acme/widgets. It returns the rows of the mirror's backfill.
func (r mirrorRig) label(target *forge.Target, n int) (copies []mirror.Row) {
	for range n {
		label := r.World.NewLabel(r.Repo, fmt.Sprint("label ", len(r.Repo.Labels)), r.Ann)
		copied, hook := rowsOf(r.World.AddLabel(target, label, r.Ann))
		copied.Repo, hook.Repo = "acme/widgets", "acme/widgets"
		r.write(hook)
		r.Pass(20 * time.Second)
		copies = append(copies, copied)
	}
	return copies
}

func (r mirrorRig) writeAll(rows []mirror.Row) {
	for _, row := range rows {
		r.write(row)
	}
}

// wantMirrorFinds asks as the mirror's API does.
func (r mirrorRig) wantMirrorFinds(want string) {
	r.Helper()
	r.Await(want, `
		SELECT repo_full_name, (SELECT count(*) FROM pr_labels_by_actor l WHERE l.repo_full_name = r.repo_full_name AND pr_number = 1)
		FROM repos r ORDER BY 1`)
}

func TestExactlyOnceBesideARunningMirror(t *testing.T) {
	t.Parallel()
	for _, ours := range []string{"a server with webhooks", "a server without", "backfills"} {
		t.Run(ours, func(t *testing.T) {
			r := seededMirror(t)
			r.World.RenameRepo(r.Repo, "Widgets", r.Ann)
			r.sql(`INSERT INTO repos VALUES ('acme/widgets', NULL, true)`)
			pr := r.Open(forge.PR)
			copies := r.label(pr, 1)
			r.convert()
			if ours != "backfills" {
				r.serve(r.credentials...)
			}
			settle := func() {
				t.Helper()
				if strings.HasSuffix(ours, "webhooks") {
					r.Flush()
				} else if ours == "backfills" {
					r.backfill()
				}
				r.Await("0", waitingRowsSQL)
				r.AwaitTruth()
			}
			settle()

			copies = append(copies, r.label(pr, 9)...)
			r.wantMirrorFinds("acme/widgets 10")
			settle()
			const ids = `SELECT id FROM label_events ORDER BY id`
			before := r.Query(ids)
			r.writeAll(copies)
			settle()
			r.Want(before, ids)
			r.wantMirrorFinds("acme/widgets 10")

			const sizes = `SELECT (SELECT count(*) FROM label_events), (SELECT count(*) FROM lt_imports)`
			r.Want("10 20", sizes)
			r.writeAll(copies)
			r.Want("10 20", sizes)

			r.World.RenameRepo(r.Repo, "gadgets", r.Ann)
			r.backfill()
			r.label(pr, 1)
			settle()
			r.wantMirrorFinds("acme/widgets 11")
			r.sql(`INSERT INTO repos VALUES ('ACME/gadgets', NULL, true)`)
			settle()
			r.Await("2", `SELECT count(*) FROM repos r WHERE (SELECT count(*) FROM pr_labels_by_actor l WHERE l.repo_full_name = r.repo_full_name) = 11`)
			r.Want("acme/gadgets 11", `SELECT repo_full_name, count(*) FROM present_labels GROUP BY 1`)
			r.run("verify", "acme/gadgets")
		})
	}
}

func TestALabelRenamedSoonAfterItsAddStaysOn(t *testing.T) {
	t.Parallel()
	for _, webhooks := range []bool{true, false} {
		for _, renamer := range []string{"ann", "bob"} {
			t.Run(fmt.Sprint("webhooks ", webhooks, " by ", renamer), func(t *testing.T) {
				r := seededMirror(t)
				r.run("migrate")
				pr, by := r.Open(forge.PR), map[string]*forge.Account{"ann": r.Ann, "bob": r.Bob}[renamer]
				_, hook := rowsOf(r.World.AddLabel(pr, r.Bug, r.Ann))
				r.Pass(30 * time.Second)
				r.World.RenameLabel(r.Bug, "bounty", by)
				off, on := hook, hook
				off.Action, off.ActorID, off.Login, on.Label = forge.Unlabeled, by.ID, by.Login, "bounty"
				off.At, on.At = hook.At.Add(30*time.Second), hook.At.Add(30*time.Second)
				r.writeAll([]mirror.Row{hook, off, on})
				if webhooks {
					r.serve()
					r.Flush()
				}
				r.dedup()
				r.Want("bounty ann", presentSQL)
				if webhooks {
					r.Want("labeled bounty ann provisional", rowsSQL)
				}
				r.backfill()
				r.Want("bounty ann", presentSQL)
				r.Want("labeled bounty ann confirmed", rowsSQL)
			})
		}
	}
}
