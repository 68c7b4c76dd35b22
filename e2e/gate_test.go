package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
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
	testrig.Eventually(r.T, testrig.Patience, "the gate to be "+state, func() bool {
		resp := r.call(http.MethodGet, "/api/v1/health", "")
		return resp.Status == 200 && strings.Contains(resp.Body, `"valkey":"`+state+`"`)
	})
}

// internal/live tests the gate itself.
func TestGateShowsInHealthAndMetrics(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	gate := testrig.Valkey(t)
	r.serveGated("VALKEY_URL=" + gate.URL())
	d := labelDelivery("the-id", 1)
	r.deliver(d)
	testrig.Eventually(t, testrig.Patience, "the gate to answer", func() bool {
		r.expect(r.post(r.server, d), 202, "false")
		return strings.Contains(r.call(http.MethodGet, "/metrics", "").Body, `outcome="repeat_at_gate"`)
	})
	gate.Stop()
	r.awaitGate("down")
	r.expect(r.call(http.MethodGet, "/metrics", ""), 200, "labeltrail_valkey_up 0")
}
