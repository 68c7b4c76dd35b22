package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

// loadSample gives the mirror the sample's rows, and the provider its truth.
func (r mirrorRig) loadSample() {
	rows, err := os.Open(testrig.Reference(r.T, "mirror", "sample-label_events.csv"))
	r.must(err)
	defer rows.Close()
	conn, err := r.Pool.Acquire(r.Context())
	r.must(err)
	defer conn.Release()
	_, err = conn.Conn().PgConn().CopyFrom(r.Context(), rows, `COPY label_events FROM STDIN (FORMAT csv, HEADER)`)
	r.must(err)
	r.sql(`SELECT setval('label_events_id_seq', max(id)) FROM label_events`)

	truth, err := os.Open(testrig.Reference(r.T, "mirror", "sample-truth.jsonl"))
	r.must(err)
	defer truth.Close()
	_, err = r.World.LoadTimelines(truth, false)
	r.must(err)
}

// sampleActions counts, for each true action, the rows that can stand for it: it pairs them
// one to one, newest first, under the label's present or former name.
func (r mirrorRig) sampleActions() (found int) {
	rows := slices.Collect(strings.SplitSeq(r.Query(`
		SELECT target_number, action, replace(actor_login, '[bot]', ''), floor(extract(epoch FROM "timestamp"))::bigint,
		       replace(label_name, 'feature', 'bounty: $500')
		FROM label_events`), "; "))
	r.World.Read(func(v forge.View) {
		for _, target := range r.truthOf(v) {
			for _, e := range target.Events {
				i := slices.Index(rows, fmt.Sprint(target.Number, " ", e.Action, " ", e.Actor.Login, " ", e.At.Unix(), " ", e.Label.Name))
				if i >= 0 {
					rows, found = slices.Delete(rows, i, i+1), found+1
				}
			}
		}
	})
	return found
}

func (mirrorRig) truthOf(v forge.View) (targets []*forge.Target) {
	for _, typ := range []forge.TargetType{forge.Issue, forge.PR} {
		for _, t := range v.Repos()[0].List(typ, forge.ByCreated, false, nil) {
			targets = append(targets, t)
		}
	}
	return targets
}

func TestDedupOfTheSample(t *testing.T) {
	r := newMirrorRig(t, mirror.Schema)
	r.loadSample()
	had := r.sampleActions()
	out := r.convert()
	if has := r.sampleActions(); has != had || had != r.Truth().Events() {
		t.Errorf("of %d actions, %d had a row and %d have one", r.Truth().Events(), had, has)
	}
	t.Logf("%+v", out.Total)
	if c := out.Total; c.Before != 507 || c.After > 330 || c.InDoubt < c.After-had {
		t.Errorf("got %+v for %d actions", c, had)
	}
	// The row on the provider's clock stays, with the bot's id from its twin.
	r.Want("329 1003 sorter[bot]", `SELECT id, actor_github_id, actor_login FROM label_events WHERE id IN (329, 110)`)
	r.Want("110 merged 329; 329 altered 329", `SELECT id, fate, merged_into FROM label_events_archive WHERE id IN (329, 110) ORDER BY id`)
	r.wantNothingToDo()

	if counts := r.backfill(); counts.New != 0 || counts.Confirmed != had {
		t.Errorf("the backfill reports %+v, want every row confirmed in place", counts)
	}
	r.WantTruth()
	r.wantWholeArchive()
	r.Want("0", `SELECT count(*) FROM label_events WHERE github_node_id IS NULL`)
	r.Want("359 384 26; 423 440 18", `SELECT min(id), max(id), count(*) FROM label_events_archive WHERE fate = 'made_up' GROUP BY "timestamp" ORDER BY 1`)
	before := r.Query(versionsSQL)
	r.backfill("--full")
	r.Want(before, versionsSQL)
	r.run("verify", "acme/widgets")
}

func TestDedupOfGeneratedMirrors(t *testing.T) {
	t.Parallel()
	for seed, b := range []fakegithub.Behaviour{
		{}, {}, {OldLabelNames: true}, {DeletedLabels: fakegithub.LabelNull}, {DeletedLabels: fakegithub.EventsMissing},
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			schema, noKey := mirror.Schema, seed == 1
			if noKey {
				schema = mirror.Tables + mirror.Views
			}
			r := newMirrorRig(t, schema)
			r.hub.SetBehaviour(b)
			h := r.generate(mirror.Options{Seed: uint64(seed), Targets: 30, Steps: 300, Faults: .04, Backfills: 3, LabelChanges: 4, NoKey: noKey})
			rows, shown := r.Query(mirrorRowsSQL), r.shown()
			r.convert()
			standing := strings.Split(r.Query(`SELECT id FROM label_events`), "; ")
			for _, e := range h.Lost(func(id int64) bool { return slices.Contains(standing, fmt.Sprint(id)) }, 2*time.Minute) {
				t.Errorf("event %d of #%d has lost its row", e.ID, e.Target.Number)
			}
			r.wantNothingToDo()

			converted := r.Query(mirrorRowsSQL)
			r.run("dedup", "--undo", "--dry-run", "--database-url", r.readOnlyURL())
			r.Want(converted, mirrorRowsSQL)
			r.run("dedup", "--undo")
			r.Want(rows, mirrorRowsSQL)
			r.wantShown("after the undo", shown, r.shown())
			r.Want("0 0 0 0", `SELECT (SELECT count(*) FROM lt_imports), (SELECT count(*) FROM lt_targets), (SELECT count(*) FROM lt_repos), count(target_id) FROM label_events`)
			r.wantKeysKept(h.Rows)
			r.convert()
			r.Want(converted, mirrorRowsSQL)

			r.backfill()
			r.wantWholeArchive()
			if b.DeletedLabels == fakegithub.EventsMissing {
				r.wantHiddenEventsKept(h)
				return
			}
			// A late webhook under a label's former name stays, as it may be another label's.
			r.wantTruthBesideUnconfirmed()
			r.Want("true", `SELECT count(*) <= 1 FROM label_events WHERE state = 'unconfirmed'`)
			before := r.Query(versionsSQL)
			r.backfill("--full")
			r.Want(before, versionsSQL)
			r.refused(1, "dedup --undo", "nothing was changed", "a backfill has read it since")
			r.Want(before, versionsSQL)
		})
	}
}

// wantKeysKept fails if the mirror's next backfill could store one of these rows again.
func (r mirrorRig) wantKeysKept(rows []mirror.Row) {
	r.Helper()
	for _, row := range rows {
		if row.Kind == mirror.Copied && r.write(row) {
			r.Fatalf("the mirror could store its row %d again", row.ID)
		}
	}
}

// wantHiddenEventsKept is for a provider that drops a deleted label's events. Nothing can then
// settle the doubts about that label, but no action may lose its row, and all else is exact.
func (r mirrorRig) wantHiddenEventsKept(h mirror.History) {
	r.Helper()
	standing := strings.Split(r.Query(`SELECT id FROM label_events`), "; ")
	for _, e := range h.Lost(func(id int64) bool { return slices.Contains(standing, fmt.Sprint(id)) }, 2*time.Minute) {
		if e.Label.Deleted {
			r.Errorf("event %d of #%d has lost its row", e.ID, e.Target.Number)
		}
	}
	for _, row := range h.Rows {
		if row.Kind == mirror.LabelGone && slices.Contains(standing, fmt.Sprint(row.ID)) {
			r.Errorf("the made-up row %d still stands", row.ID)
		}
	}
	r.wantTruthBesideUnconfirmed()
}

func (r mirrorRig) wantTruthBesideUnconfirmed() {
	r.Helper()
	rows, err := audit.Rows(r.Context(), r.Pool)
	r.must(err)
	present, err := audit.Present(r.Context(), r.Pool)
	r.must(err)
	rows = slices.DeleteFunc(rows, func(row forge.Row) bool { return row.State == "unconfirmed" })
	if report := forge.Compare(r.Truth(), rows, present); !report.OK() {
		r.Error(report)
	}
}

func TestDedupLeavesAloneWhatItCannotUnderstand(t *testing.T) {
	r := seededMirror(t)
	r.both(r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann))
	r.sql(`
		INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, "timestamp") VALUES
			('acme/widgets', NULL, 'issue', 'bug', 'labeled', '1', now()), ('acme/widgets', 0, 'issue', 'bug', 'labeled', '1', now()),
			('acme/widgets', 1, 'issue', 'bug', 'pinned', '1', now()), ('acme/widgets', 1, 'gist', 'bug', 'labeled', '1', now()),
			('acme/widgets', 1, 'issue', 'docs', 'labeled', 'ann', now()), ('acme/widgets', 1, 'issue', '', 'labeled', '1', now()),
			('acme/widgets', 2, 'issue', 'bug', 'labeled', '1', 'infinity'), (e'no name\x1b[2J', 1, 'issue', 'bug', 'labeled', '1', now())`)
	const odd = `SELECT id, xmin::text FROM label_events WHERE id > 2 ORDER BY id`
	if c := r.convert().Total; c.Unreadable != 8 || c.Before != 10 || c.After != 9 {
		t.Errorf("got %+v, want 8 rows not understood and 1 merged", c)
	}
	before := r.Query(odd)
	if out := r.run("dedup"); !strings.Contains(out, "left alone: 8") || strings.Contains(out, "\x1b") {
		t.Errorf("got %q", out)
	}
	r.backfill()
	r.Want(before, odd)
}

func TestDedupOfOneRepository(t *testing.T) {
	r := seededMirror(t)
	r.both(r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann))
	r.sql(`INSERT INTO label_events SELECT id + 2, 'acme/other', target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp" FROM label_events`)
	const each = `SELECT repo_full_name, count(*) FROM label_events GROUP BY 1 ORDER BY 1`
	schema := r.Query(mirror.SchemaDigest)
	r.refused(1, "dedup --repo acme/typo", "no rows of acme/typo")
	r.refused(2, "dedup --repo acme/widgets#1", "whole repository")
	r.refused(2, "dedup --database-url=", "set DATABASE_URL")
	if out := r.run("dedup", "--undo"); !strings.Contains(out, "no import to undo") {
		t.Errorf("got %q", out)
	}
	r.Want(schema, mirror.SchemaDigest)

	r.convert("--repo", "https://github.com/Acme/Widgets/")
	r.Want("acme/other 2; acme/widgets 1", each)
	r.convert()
	r.Want("released; released", `SELECT tracking FROM lt_repos`)

	r.sql(`UPDATE label_events SET actor_github_id = '99' WHERE repo_full_name = 'acme/widgets'`)
	r.refused(1, "dedup --undo", "acme/widgets#1: its rows have been edited", "nothing was changed")
	r.Want("acme/other 1; acme/widgets 1", each)
	r.run("dedup", "--undo", "--repo", "acme/other")
	r.Want("acme/other 2; acme/widgets 1", each)
}

func TestDedupCanBeKilled(t *testing.T) {
	r := newMirrorRig(t, mirror.Schema)
	r.generate(mirror.Options{Targets: 1000, Steps: 3500, Faults: .02, Backfills: 2, LabelChanges: 2})
	plan, rows := r.dedup("--dry-run"), r.Query(mirrorRowsSQL)
	r.run("migrate")

	// The last target is held, so the run cannot end.
	tx, err := r.Pool.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `SELECT FROM label_events WHERE target_number = (SELECT max(target_number) FROM label_events) FOR UPDATE`)
	r.must(err)
	p := testrig.Start(t, r.env, "dedup")
	r.Await("true", `SELECT count(*) > 0 FROM lt_imports`)
	second := testrig.Start(t, r.env, "dedup")
	testrig.Eventually(t, testrig.Patience, "the second run to wait", func() bool { return strings.Contains(second.Logs(), "waiting for another dedup") })
	p.Kill()
	r.Want("true", `SELECT count(*) > 0 FROM label_events WHERE target_id IS NULL`)
	r.must(tx.Rollback(t.Context()))

	if code := second.Wait(); code != 0 {
		t.Fatalf("exit %d: %s", code, second.Logs())
	}
	r.Want(fmt.Sprint(plan.Total.After, " ", plan.Total.After), `SELECT count(*), count(target_id) FROM label_events`)
	r.run("dedup", "--undo")
	if r.Query(mirrorRowsSQL) != rows {
		t.Error("the undo did not restore the rows")
	}
}
