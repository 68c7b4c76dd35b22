package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

// replayed is what a naive replay of the true events says, as lines to compare.
type replayed struct {
	repos, types []string // these four are the moments asked about
	numbers      []int
	moments      []time.Time
	labels       []string
	intervals    []string
}

// replayTruth asks about the moment of each event, and the instant before it.
func replayTruth(truth forge.Truth) (r replayed) {
	for _, t := range truth.Targets {
		name := fmt.Sprint(t.Repo, " ", t.Type, " ", t.Number)
		var moments []time.Time
		for _, e := range t.Events {
			moments = append(moments, e.At.Add(-time.Microsecond), e.At)
		}
		slices.SortFunc(moments, time.Time.Compare)
		for _, moment := range slices.CompactFunc(moments, time.Time.Equal) {
			r.repos, r.types, r.numbers, r.moments = append(r.repos, t.Repo), append(r.types, string(t.Type)), append(r.numbers, t.Number), append(r.moments, moment)
			newest := map[int64]forge.TrueEvent{}
			for _, e := range t.Events {
				if !e.At.After(moment) {
					newest[e.LabelID] = e
				}
			}
			for _, e := range newest {
				if e.Action == forge.Labeled {
					r.labels = append(r.labels, fmt.Sprint(name, " ", moment.UnixMicro(), " ", e.LabelName, " ", e.ActorID, " ", e.At.UnixMicro()))
				}
			}
		}

		began := map[int64]string{}
		for _, e := range t.Events {
			end := fmt.Sprint(" ", e.At.UnixMicro(), " ", e.ActorID)
			if start, on := began[e.LabelID]; !on && e.Action == forge.Labeled {
				began[e.LabelID] = name + " " + e.LabelName + end
			} else if on && e.Action == forge.Unlabeled {
				r.intervals = append(r.intervals, start+end)
				delete(began, e.LabelID)
			}
		}
		for _, start := range began {
			r.intervals = append(r.intervals, start)
		}
	}
	return r
}

func replayMicros(column string) string {
	return `(extract(epoch FROM ` + column + `) * 1000000)::bigint`
}

func (r *rig) wantLines(want []string, sql string, args ...any) {
	r.Helper()
	rows, err := r.Pool.Query(r.Context(), sql, args...)
	r.must(err)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	r.must(err)
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	shown := 0
	for line, n := range surplus {
		if n != 0 && shown < 10 {
			shown++
			r.Errorf("%+d of: %s", n, line)
		}
	}
	if len(want) == 0 {
		r.Error("nothing was compared")
	}
}

// wantReplay compares the answers with a replay. What was noticed only by the test's own
// reads is dated after every event, so it shows in an answer about the past only as a guess with no add.
func (r *rig) wantReplay() {
	r.Helper()
	r.Query(`ANALYZE`)
	want := replayTruth(r.Truth())
	r.wantLines(want.labels, `
		SELECT concat_ws(' ', q.repo, q.type, q.number, `+replayMicros("q.moment")+`, l.label_name, coalesce(l.actor_github_id, '0'), `+replayMicros("l.applied_at")+`)
		FROM unnest($1::text[], $2::text[], $3::int[], $4::timestamptz[]) q(repo, type, number, moment),
		LATERAL (SELECT * FROM labels_at(q.moment) WHERE repo_full_name = q.repo AND target_type = q.type AND target_number = q.number OFFSET 0) l
		WHERE l.applied_at IS NOT NULL`,
		want.repos, want.types, want.numbers, want.moments)
	r.wantLines(want.intervals, `
		SELECT concat_ws(' ', repo_full_name, target_type, target_number, label_name, `+replayMicros("started_at")+`, coalesce(started_by_github_id, '0'),
		                 CASE WHEN end_reason = 'unlabeled' THEN `+replayMicros("ended_at")+` || ' ' || coalesce(ended_by_github_id, '0') END)
		FROM label_intervals WHERE start_row_id IS NOT NULL`)
	r.wantAnswersAgree()
	r.Logf("%d labels at %d moments, and %d intervals", len(want.labels), len(want.moments), len(want.intervals))
}

// wantAnswersAgree checks what must hold between the answers, whatever is stored.
func (r *rig) wantAnswersAgree() {
	r.Helper()
	const columns = `repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association, state, actor_login, applied_at`
	differences := func(a, b string) string {
		return `(SELECT 'only first', * FROM (` + a + ` EXCEPT ALL ` + b + `) d) UNION ALL (SELECT 'only second', * FROM (` + b + ` EXCEPT ALL ` + a + `) d) LIMIT 5`
	}
	r.Want("", differences(`SELECT `+columns+` FROM labels_at(now())`, `SELECT `+columns+` FROM present_labels`))
	const label = `SELECT repo_full_name, target_type, target_number, label_name FROM `
	r.Want("", differences(label+`label_intervals WHERE ended_at IS NULL`, label+`present_labels`))
	r.Want("", label+`label_intervals WHERE seconds < 0 OR ended_at < started_at OR stopped_at < started_at`)
}

func TestAnswersAgreeWithReplay(t *testing.T) {
	t.Parallel()
	for seed, p := range []platform{
		github(fakegithub.Options{}, func(*fakegithub.Server) {}),
		gitlab(fakegitlab.Options{Points: -1}, func(*fakegitlab.Server) {}),
	} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p)
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: uint64(seed), Lose: .2, Duplicate: .1, Shuffle: true, Workers: 4})
			forge.NewDriver(r.World, forge.DriverOptions{Seed: uint64(seed), Repos: 2, Targets: 8, Repo: r.repoSettings, Phantoms: p.name == "github"}).Steps(400)
			r.Flush()
			r.backfill("--full")
			r.wantReplay()
			r.Want("true", `SELECT count(*) > 0 FROM labels_at_merge`)
			r.Want("", `
				SELECT t.number FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id, LATERAL (SELECT
					ARRAY(SELECT label_name FROM labels_at_merge WHERE (repo_full_name, target_type, target_number) = (r.full_name, t.type, t.number) ORDER BY 1),
					ARRAY(SELECT label_name FROM labels_at(t.merged_at) WHERE (repo_full_name, target_type, target_number) = (r.full_name, t.type, t.number) ORDER BY 1)) l (a, b)
				WHERE a <> b AND NOT EXISTS (SELECT FROM label_events WHERE target_id = t.id AND "timestamp" = t.merged_at)`)
		})
	}
}

func TestAnswersOnRecordedTimelines(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"mathlib4.jsonl", "bitcoin-core-gui.jsonl"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, err := os.Open(testrig.Reference(t, "timelines", name))
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			r := newHubRig(t, fakegithub.Options{})
			_, err = r.World.LoadTimelines(file, false)
			r.must(err)
			r.backfill()
			r.wantReplay()
		})
	}
}

// Labels that are renamed, deleted or dropped, targets that go, events that vanish,
// provisional rows: the present is the same however it is asked. Then the newest row wins over it, if it waits.
func TestAsOfNowEqualsTheViews(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newHubRig(t, fakegithub.Options{})
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: seed, Lose: .3, Duplicate: .1, Delay: .2, Shuffle: true, Workers: 4})
			driver := forge.NewDriver(r.World, forge.DriverOptions{Seed: seed, Repos: 2, Targets: 8, Lifecycle: true, Vanish: true, Phantoms: true, NullActors: true})
			random := rand.New(rand.NewPCG(seed, 8))
			for range 3 {
				driver.Steps(120)
				r.must(r.Courier.Send(r.Context()))
				r.wantAnswersAgree()
				r.backfill("--full")
				r.wantAnswersAgree()
			}
			r.Await("0", `SELECT count(*) FROM lt_repos WHERE relabel_from IS NOT NULL`)
			// Around and at the times of our rows, on our targets and on others.
			r.Query(`
				INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, "timestamp")
				SELECT repo_full_name, target_number + 100 * (n / 6 % 5 / 4), target_type, CASE WHEN n / 30 % 6 = 0 THEN 'theirs' ELSE label_name END,
				       CASE n % 2 WHEN 0 THEN 'labeled' ELSE 'unlabeled' END, '77', "timestamp" + (n / 2 % 3 - 1) * interval '1 second'
				FROM (SELECT *, row_number() OVER (ORDER BY "timestamp", seq) AS i FROM label_events e
				      WHERE (SELECT count(*) FROM lt_labels l WHERE l.repo_id = e.repo_id AND l.name = e.label_name) = 1) e
				JOIN unnest($1::int[]) WITH ORDINALITY d (n, i) USING (i) WHERE n % 7 < 2
				ON CONFLICT DO NOTHING`, random.Perm(1000))
			r.Want("true true", `SELECT bool_or(actor_github_id = '77'), bool_or(actor_github_id <> '77') FROM present_labels`)
			r.wantLines(strings.Split(r.Query(`
				WITH newest AS (
					SELECT DISTINCT ON (repo_full_name, target_type, target_number, label_name) * FROM label_events
					ORDER BY repo_full_name, target_type, target_number, label_name, "timestamp" DESC, target_id IS NULL, id DESC)
				SELECT concat_ws(' ', repo_full_name, target_type, target_number, label_name, coalesce(n.actor_github_id, l.actor_github_id))
				FROM (SELECT * FROM newest WHERE target_id IS NULL) n
				FULL JOIN labels_at(now()) l USING (repo_full_name, target_type, target_number, label_name)
				WHERE n.action IS DISTINCT FROM 'unlabeled'`), "; "),
				`SELECT concat_ws(' ', repo_full_name, target_type, target_number, label_name, actor_github_id) FROM present_labels`)
		})
	}
}

func TestAnswersAndFeedThroughDedup(t *testing.T) {
	r := newMirrorRig(t, mirror.Schema)
	r.generate(mirror.Options{Seed: 1, Targets: 12, Steps: 120, Faults: .04, Backfills: 2, LabelChanges: 2})
	r.run("migrate")
	r.serve()
	c := r.newFeedCopy("/api/v1", 50)
	r.catchUp(c)
	for _, step := range []func(){func() { r.dedup() }, func() { r.backfill() }} {
		step()
		r.Await("0", `SELECT count(*) FROM lt_repos WHERE relabel_from IS NOT NULL`)
		r.wantAnswersAgree()
		r.catchUp(c)
		r.wantExactCopy(c, `true`)
	}
	path := r.Query(`
		SELECT format('/%s/%s/%s', CASE target_type WHEN 'pr' THEN 'pulls' ELSE 'issues' END, repo_full_name, target_number)
		FROM label_events_archive WHERE fate = 'merged' LIMIT 1`)
	r.expect(r.call("GET", "/api/v1"+path+"/evidence", ""), http.StatusOK, `"imports":[{`)
	r.expect(r.call("GET", path, ""), http.StatusOK, "Mirror's rows")
}
