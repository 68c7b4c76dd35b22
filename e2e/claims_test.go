package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// renameDelivery renames labelDelivery's label.
func renameDelivery(id string) forge.Delivery {
	return signed("label", id, []byte(`{"action":"edited","label":{"id":9007199254740993,"name":"bounty"},"changes":{"name":{"from":"bug"}},
		"repository":{"id":5000000000,"full_name":"Acme/Gadgets"},"sender":{"id":7,"login":"bob"}}`))
}

// handlerKinds has a delivery that takes one transaction and one that takes several,
// each with a query that gives "1" after exactly one effect.
var handlerKinds = map[string]struct {
	delivery forge.Delivery
	effect   string
}{
	"label action": {labelDelivery("the-id", 1), `SELECT count(*) * (SELECT count(*) FROM lt_sightings) FROM label_events`},
	"installation": {installDelivery("the-id", 450), `SELECT count(*) / 450.0::float FROM lt_repos JOIN lt_syncs ON repo_id = id WHERE tracking = 'tracked'`},
}

const claimSQL = `SELECT status, expires_at IS NULL FROM processed_events WHERE event_id = 'the-id'`

// TestKillAtEachStep kills the server as it sends each of a handler's statements, and again
// just after the database has carried that one out.
func TestKillAtEachStep(t *testing.T) {
	t.Parallel()
	const claim, commit = "INSERT INTO processed_events", "commit"
	steps := map[string][][]string{
		"label action": {
			{claim}, {"INSERT INTO lt_repos"}, {"INSERT INTO lt_repos", commit}, {"INSERT INTO lt_targets"},
			{"INSERT INTO label_events"}, {"INSERT INTO label_events", "the-id"}, // its arguments go with the commit
		},
		"installation": {
			{claim}, {claim, commit}, {"INSERT INTO lt_repos"}, {"INSERT INTO lt_repos", commit}, {"acme/r300"},
			{"status = 'done', expires_at"}, {"status = 'done', expires_at", "the-id"},
		},
	}
	for kind, c := range handlerKinds {
		for _, gated := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, Valkey %t", kind, gated), func(t *testing.T) {
				r := seeded(t, fakegithub.Behaviour{})
				env, flush := []string{"CLAIM_TTL=1h"}, func() {}
				if gated {
					valkey := testrig.Valkey(t)
					env, flush = append(env, "VALKEY_URL="+valkey.URL()), valkey.Flush
				}
				survivor := r.serveGated(env...)
				outcomes := map[string]int{}
				for _, patterns := range steps[kind] {
					for _, verdict := range []testrig.Verdict{testrig.Drop, testrig.DropReply} {
						r.Query(`TRUNCATE processed_events, label_events, lt_sightings, lt_targets, lt_intervals, lt_signs, lt_state_reports, lt_state_changes, lt_labels, lt_repos CASCADE`)
						flush()
						r.killAt(patterns, verdict, c.delivery, env)
						r.Query(`UPDATE processed_events SET expires_at = now() WHERE status = 'pending'`) // CLAIM_TTL passes
						resp := r.post(survivor, c.delivery)
						r.expect(resp, 202, "accepted")
						outcomes[resp.Body]++
						r.Want("1", c.effect)
						r.Want("done true", claimSQL)
					}
				}
				if len(outcomes) != 2 {
					t.Errorf("redeliveries got %v: the kills did not fall on both sides of the commit", outcomes)
				}
			})
		}
	}
}

// killAt sends a delivery to a new server, which dies once it has sent the patterns in turn.
func (r hubRig) killAt(patterns []string, verdict testrig.Verdict, d forge.Delivery, env []string) {
	proxy := testrig.Proxy(r.T, r.DBURL)
	victim := r.serveGated(append(env, "DATABASE_URL="+proxy.URL())...)
	var trap func(patterns []string)
	dead := make(chan (<-chan struct{}), 1)
	trap = func(patterns []string) {
		sprung := proxy.OnSend(patterns[0], func() testrig.Verdict {
			if len(patterns) > 1 {
				trap(patterns[1:])
				return testrig.Forward
			}
			victim.Kill()
			return verdict
		})
		if len(patterns) == 1 {
			dead <- sprung
		}
	}
	trap(patterns)
	if resp := r.post(victim, d); resp.Status != 0 {
		r.Fatalf("the server outlived %q, and answered %d", patterns, resp.Status)
	}
	<-<-dead
}

func TestAcceptedDeliveriesSurviveChaos(t *testing.T) {
	t.Parallel()
	cluster, valkey := testrig.Cluster(t), testrig.Valkey(t)
	r := newHubRigOn(t, fakegithub.Options{}, cluster.URL())
	gate := "VALKEY_URL=" + valkey.URL()
	var server atomic.Pointer[testrig.Process]
	server.Store(r.serve(gate))

	// Each number is sent twice, with its own target. Nothing is retried until the end.
	var mu sync.Mutex
	accepted := map[int]bool{}
	var sent, answered atomic.Int64
	var stop atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop.Store(true)
	for range 8 {
		wg.Go(func() {
			for !stop.Load() {
				n := int(sent.Add(1)+1) / 2
				if r.post(server.Load(), labelDelivery(fmt.Sprint(n), n)).Status != 202 {
					time.Sleep(20 * time.Millisecond)
					continue
				}
				answered.Add(1)
				mu.Lock()
				accepted[n] = true
				mu.Unlock()
			}
		})
	}
	restart := func() { server.Load().Kill(); server.Store(r.serve(gate)) }
	crash := func() { cluster.Crash(); cluster.Start() }
	for _, fault := range []func(){func() {}, restart, valkey.Freeze, crash, valkey.Thaw, restart, valkey.Flush, cluster.Restart, valkey.Stop, crash} {
		fault()
		from := answered.Load()
		testrig.Eventually(t, testrig.Patience, "deliveries to be accepted again", func() bool { return answered.Load() > from+100 })
	}
	stop.Store(true)
	wg.Wait()

	r.Pool.Reset()
	var numbers []int
	for n := range accepted {
		numbers = append(numbers, n)
	}
	r.Want("0", `SELECT count(*) FROM unnest($1::integer[]) n WHERE n NOT IN (SELECT target_number FROM label_events)`, numbers)
	total := int(sent.Load()+1) / 2
	for n := 1; n <= total; n++ {
		if !accepted[n] {
			r.deliver(labelDelivery(fmt.Sprint(n), n))
		}
	}
	r.Want(fmt.Sprint(total, total), `SELECT count(*), count(DISTINCT target_number) FROM label_events`)
}
