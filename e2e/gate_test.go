package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/valkey-io/valkey-go"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// serveGated is serve, and waits for the gate if env names one.
func (r *rig) serveGated(env ...string) *testrig.Process {
	r.serve(env...)
	if slices.ContainsFunc(env, func(s string) bool { return strings.HasPrefix(s, "VALKEY_URL=") }) {
		r.awaitGate("up")
	}
	return r.server
}

func (r *rig) awaitGate(state string) {
	r.Helper()
	testrig.Eventually(r.T, patience, "the gate to be "+state, func() bool {
		resp := r.call(http.MethodGet, "/api/v1/health", "")
		return resp.Status == 200 && strings.Contains(resp.Body, `"valkey":"`+state+`"`)
	})
}

// repeatUntilGated repeats a stored delivery until the gate has answered it.
func (r *rig) repeatUntilGated(d forge.Delivery) {
	r.Helper()
	testrig.Eventually(r.T, patience, "the gate to answer", func() bool {
		r.expect(r.post(r.server, d), 202, "false")
		return strings.Contains(r.call(http.MethodGet, "/metrics", "").Body, `outcome="repeat_at_gate"`)
	})
}

func TestGateAnswersOnlyWhatThisDatabaseHolds(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	url := testrig.Valkey(t).URL()
	option := valkey.MustParseURL(url)
	option.DisableCache = true
	client, err := valkey.NewClient(option)
	r.must(err)
	defer client.Close()
	const key = "idemp:webhook:the-id"

	// A key left by a crash, or by another program, turns nothing away.
	r.must(client.Do(t.Context(), client.B().Set().Key(key).Value("pending").Build()).Error())
	r.serveGated("VALKEY_URL=" + url)
	d := labelDelivery("the-id", 1)
	r.expect(r.post(r.server, d), 202, "true")
	r.repeatUntilGated(d)
	if ttl, err := client.Do(t.Context(), client.B().Ttl().Key(key).Build()).AsInt64(); err != nil || ttl < 259000 || ttl > 259200 {
		t.Errorf("the key lives %d s (%v), want three days", ttl, err)
	}

	// A restore from a dump that is older than the delivery.
	r.query(`TRUNCATE processed_events, label_events, lt_sightings, lt_label_states`)
	r.await("true", `SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle' AND query LIKE '%postmaster_start%'
		AND query_start > $1::text::timestamptz + interval '200 ms'`, r.query(`SELECT now()::text`))
	r.expect(r.post(r.server, d), 202, "true")
	r.want("1", countSQL)

	other := newHubRig(t, fakegithub.Options{})
	other.serveGated("VALKEY_URL=" + url)
	other.expect(other.post(other.server, d), 202, "true")
	other.want("1", countSQL)
}

func TestGateForgetsWhenPostgreSQLRestarts(t *testing.T) {
	t.Parallel()
	cluster := testrig.Cluster(t)
	r := newHubRigOn(t, fakegithub.Options{}, cluster.URL())
	r.serveGated("VALKEY_URL=" + testrig.Valkey(t).URL())
	d := labelDelivery("the-id", 1)
	r.deliver(d)
	r.repeatUntilGated(d)
	// A physical restore keeps every file's name, and needs a restart.
	for _, table := range []string{"processed_events", "label_events", "lt_sightings"} {
		r.query(`DELETE FROM ` + table)
	}
	cluster.Restart()
	r.db.Reset()
	r.awaitGate("up")
	var resp response
	testrig.Eventually(t, patience, "an answer", func() bool { resp = r.post(r.server, d); return resp.Status != 503 })
	r.expect(resp, 202, "true")
	r.want("1", countSQL)
}

func TestGateFailsOpenAndRecovers(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	gate := testrig.Valkey(t)
	gate.Stop()
	r.serve("VALKEY_URL=" + gate.URL())
	for n, step := range []struct {
		do    func()
		state string
	}{{func() {}, "down"}, {gate.Start, "up"}, {gate.Freeze, "down"}, {gate.Thaw, "up"}, {gate.Stop, "down"}, {gate.Start, "up"}} {
		step.do()
		d := labelDelivery(strings.Repeat("x", n+1), n+1)
		r.expect(r.post(r.server, d), 202, "true")
		r.expect(r.post(r.server, d), 202, "false")
		r.awaitGate(step.state)
		if step.state == "down" {
			r.expect(r.call(http.MethodGet, "/metrics", ""), 200, "labeltrail_valkey_up 0")
		}
	}
	r.repeatUntilGated(labelDelivery("x", 1))
	r.want("6", countSQL)
}
