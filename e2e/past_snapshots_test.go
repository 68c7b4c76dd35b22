package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/testrig"
)

// snapshotTarget is a recorded target, with what GitHub showed of it at past moments.
type snapshotTarget struct {
	Number   int
	ClosedAt time.Time `json:"closed_at"`
	Events   []struct {
		Action  string
		LabelID int64     `json:"label_id"`
		At      time.Time `json:"created_at"`
	}
	States []struct {
		Action string
		At     time.Time `json:"created_at"`
	}
	Seen []struct {
		At     time.Time
		Labels []int64
	}
}

// openFor replays the target's closes naively, to find how long it was open between two times.
func (t snapshotTarget) openFor(from, to time.Time) (open time.Duration) {
	isOpen, since := true, from
	pass := func(at time.Time, opens bool) {
		if at.After(to) {
			at = to
		}
		if at.After(since) {
			if isOpen {
				open += at.Sub(since)
			}
			since = at
		}
		isOpen = opens
	}
	for _, s := range t.States {
		if s.Action == "closed" || s.Action == "merged" || s.Action == "reopened" {
			pass(s.At, s.Action == "reopened")
		}
	}
	if !t.ClosedAt.IsZero() {
		pass(t.ClosedAt, false)
	}
	pass(to, false)
	return open
}

func TestAnswersAgreeWithWhatGitHubShowed(t *testing.T) {
	t.Parallel()
	recording, err := os.ReadFile(testrig.Reference(t, "snapshots", "bitcoin-core-gui.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	r := newHubRig(t, fakegithub.Options{})
	_, err = r.World.LoadTimelines(bytes.NewReader(recording), false)
	r.must(err)
	r.backfill()
	r.Query(`ANALYZE`)
	// Its timeline has the merge, and then that label's removal, in one second.
	r.Want("CI failed; UX", `SELECT label_name FROM labels_at_merge WHERE target_number = 696 ORDER BY 1`)
	var now time.Time
	r.must(r.Pool.QueryRow(t.Context(), `SELECT now()`).Scan(&now))

	var numbers []int
	var moments []time.Time
	var shown [][]int64
	var clocks []string
	for line := range bytes.Lines(recording) {
		var target snapshotTarget
		r.must(json.Unmarshal(line, &target))
		for _, seen := range target.Seen {
			// An event can be dated a little after the update that it caused.
			numbers, moments, shown = append(numbers, target.Number), append(moments, seen.At.Add(15*time.Second)), append(shown, seen.Labels)
		}
		began := map[int64]time.Time{}
		clock := func(label int64, end time.Time) {
			clocks = append(clocks, fmt.Sprint(target.Number, " ", label, " ", began[label].Unix(), " ", int64(target.openFor(began[label], end).Seconds())))
			delete(began, label)
		}
		for _, e := range target.Events {
			if _, on := began[e.LabelID]; !on && e.Action == "labeled" {
				began[e.LabelID] = e.At
			} else if on && e.Action == "unlabeled" {
				clock(e.LabelID, e.At)
			}
		}
		for label := range began {
			clock(label, now)
		}
	}

	rows, err := r.Pool.Query(t.Context(), `
		SELECT a.sure, a.guessed FROM unnest($1::integer[], $2::timestamptz[]) WITH ORDINALITY q (number, moment, n), LATERAL (
			SELECT array_agg(label_id) FILTER (WHERE NOT estimated), array_agg(label_id) FILTER (WHERE estimated)
			FROM labels_at(q.moment) WHERE repo_full_name = 'bitcoin-core/gui' AND target_number = q.number) a (sure, guessed)
		ORDER BY q.n`, numbers, moments)
	r.must(err)
	answers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Sure, Guessed []int64 }])
	r.must(err)
	guesses := 0
	for i, a := range answers {
		if slices.ContainsFunc(shown[i], func(l int64) bool { return !slices.Contains(a.Sure, l) && !slices.Contains(a.Guessed, l) }) ||
			slices.ContainsFunc(a.Sure, func(l int64) bool { return !slices.Contains(shown[i], l) }) {
			t.Errorf("#%d at %s: got %+v, and GitHub showed %v", numbers[i], moments[i], a, shown[i])
		}
		guesses += min(len(a.Guessed), 1)
	}
	if t.Logf("%d of %d answers hold a guess; %d clocks", guesses, len(answers), len(clocks)); guesses*20 >= len(answers) {
		t.Error("that is 5% or more")
	}
	r.wantLines(clocks, `
		SELECT concat_ws(' ', target_number, label_id, date_part('epoch', started_at)::bigint,
		                 floor(CASE WHEN running THEN seconds - date_part('epoch', now() - $1) + 0.000001 ELSE seconds END)::bigint)
		FROM label_intervals WHERE start_row_id IS NOT NULL`, now)
}
