package e2e

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

var pastSeed = flag.Uint64("past-seed", 0, "draw other histories for the tests of the past")

// pastAnswers is what is said of the targets $2 about the moment $1, but for the names of today.
const pastAnswers = `
	SELECT concat_ws(' ', 'label', target_id, label_name_as_of, actor_github_id, actor_role, actor_role_basis, applied_at, state, estimated, with_opening)
	FROM labels_at($1) WHERE target_id = ANY($2)
	UNION ALL
	SELECT concat_ws(' ', 'merge', target_id, label_name_as_of, actor_github_id, actor_role, actor_role_basis, estimated)
	FROM labels_at_merge WHERE target_id = ANY($2) AND as_of <= $1
	UNION ALL
	SELECT concat_ws(' ', 'sign', target_id, sign, row_ids, actor_github_id, actor_role, "timestamp")
	FROM label_signs() WHERE target_id = ANY($2) AND "timestamp" <= $1
	UNION ALL
	SELECT concat_ws(' ', 'state', target_id, event, actor_github_id, "timestamp", state)
	FROM label_target_events WHERE target_id = ANY($2) AND "timestamp" <= $1
	UNION ALL
	SELECT concat_ws(' ', 'clock', target_id, start_row_id, started_at, lt_open_seconds(target_closed_during, started_at, least(ended_at, $1)))
	FROM label_intervals WHERE target_id = ANY($2) AND started_at <= $1`

// Once a read has followed it, nothing that happens changes an answer about a moment: not
// closes, reopenings, changes of role, renames, deletions, moves, or labels that leave silently.
func TestSettledPastNeverChanges(t *testing.T) {
	t.Parallel()
	for seed, p := range bothPlatforms() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r, seed := newRig(t, p), uint64(seed)+*pastSeed
			r.shareClock()
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: seed, Lose: .2, Duplicate: .1, Shuffle: true, Workers: 2})
			options := forge.DriverOptions{Seed: seed, Repos: 2, Targets: 10, Repo: r.repoSettings, Lifecycle: true, Pace: time.Minute}
			if p.name == "gitlab" {
				options.Transfer = new(fakegitlab.Move())
			}
			driver := forge.NewDriver(r.World, options)
			type settled struct {
				moment  time.Time
				targets []int64
				answers []string
			}
			var past []settled
			var listings []time.Time
			for range 7 {
				driver.Steps(25)
				moments := []time.Time{r.World.Clock.Now()}
				driver.Steps(25)
				moments = append(moments, r.World.Clock.Now())
				r.settle()
				listings = append(listings, r.World.Clock.Now())
				for _, s := range past {
					r.wantLines(s.answers, pastAnswers, s.moment, s.targets)
				}
				targets := collectColumn[int64](r, `SELECT target_id FROM label_targets`)
				for _, moment := range moments {
					past = append(past, settled{moment, targets, collectColumn[string](r, pastAnswers, moment, targets)})
				}
			}
			r.wantRolesOfTheTime(listings)
			r.Want("true", `SELECT count(*) > 0 FROM label_target_events WHERE event = 'reopened'`)
			r.Want("true", `SELECT count(*) > 0 FROM label_actor_roles WHERE NOT current`)
		})
	}
}

func collectColumn[T any](r *rig, sql string, args ...any) []T {
	r.Helper()
	rows, err := r.Pool.Query(r.Context(), sql, args...)
	r.must(err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	r.must(err)
	return values
}

// wantRolesOfTheTime checks each row after its repository's first listing: it has the higher
// of the true roles at the listings on either side.
func (r *rig) wantRolesOfTheTime(listings []time.Time) {
	r.Helper()
	var repo, role string
	var actor int64
	var at time.Time
	truth, checked := r.Truth(), 0
	rows, err := r.Pool.Query(r.Context(), `
		SELECT repo_full_name, actor_github_id::bigint, actor_role, "timestamp" FROM label_history WHERE actor_role_basis IN ('observed', 'changing')`)
	r.must(err)
	_, err = pgx.ForEachRow(rows, []any{&repo, &actor, &role, &at}, func() error {
		for i, next := range listings[1:] {
			if !at.Before(listings[i]) && at.Before(next) {
				before, after := truth.RoleAt(repo, actor, listings[i].Add(-time.Minute)), truth.RoleAt(repo, actor, next.Add(-time.Minute))
				if checked++; timeline.Role(role) != timeline.Role(before).Higher(timeline.Role(after)) {
					return fmt.Errorf("account %d in %s at %s has the role %s, between %s and %s", actor, repo, at, role, before, after)
				}
			}
		}
		return nil
	})
	if r.must(err); checked == 0 {
		r.Error("no role was checked")
	}
}
