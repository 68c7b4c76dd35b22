package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"labeltrail/internal/doctor"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// everythingSQL changes whenever a row of any table does, or the tables themselves.
const everythingSQL = `
	SELECT md5(string_agg(query_to_xml(format('SELECT xmin, ctid FROM %s', oid::regclass), false, false, '')::text || oid, '' ORDER BY oid))
	FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')`

// loopbackRig has GitLab's address lead to the fake as well, so that nothing can leave the machine.
func loopbackRig(t *testing.T, o fakegithub.Options) hubRig {
	t.Parallel()
	r := newHubRig(t, o)
	r.seed()
	api, err := url.Parse(strings.TrimPrefix(r.env[0], "GITHUB_API_URL="))
	r.must(err)
	r.env = append(r.env, "GITLAB_URL=http://"+api.Host)
	return r
}

func TestDoctorChangesNothing(t *testing.T) {
	r := loopbackRig(t, fakegithub.Options{AppID: 7})
	r.hub.Install(r.Owner)
	issue := r.Open(forge.Issue)
	r.run("doctor", "https://github.com/Acme/widgets")
	r.Want("<nil>", everythingSQL)

	r.backfill()
	r.World.AddLabel(issue, r.Bug, r.Ann)
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if req.Method != http.MethodGet && !req.GraphQL && !strings.HasSuffix(req.Path, "/access_tokens") {
			t.Errorf("the doctor sent %s %s", req.Method, req.Path)
		}
		return fakegithub.NoFault
	})
	before, points := r.Query(everythingSQL), r.hub.Stats().Points
	if out := r.run("doctor"); !strings.Contains(out, "acme/widgets\n") || !strings.Contains(out, "1 read, with 1 label events") {
		t.Errorf("the tracked repository was not tried:\n%s", out)
	}
	r.Want(before, everythingSQL)
	if spent := r.hub.Stats().Points - points; spent > 6 {
		t.Errorf("it spent %d points", spent)
	}
}

func TestDoctorExitsOneWhenSomethingIsBroken(t *testing.T) {
	r := loopbackRig(t, fakegithub.Options{})
	r.hub.Revoke(fakegithub.Token)
	stdout, _, code := r.try("doctor", "--json")
	var report doctor.Report
	if r.must(json.Unmarshal([]byte(stdout), &report)); code != 1 || report.OK || !strings.Contains(stdout, "Bad credentials") {
		t.Errorf("exit %d: %s", code, stdout)
	}
	if _, stderr, code := testrig.Run(t, r.env, "doctor", "no name"); code != 2 {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestServerTellsOfARevokedTokenAndOfRefusedWebhooks(t *testing.T) {
	r := loopbackRig(t, fakegithub.Options{})
	r.hub.Revoke(fakegithub.Token)
	server := r.serve(append(r.credentials, "GITHUB_WEBHOOK_SECRET=another", "PUBLIC_READ=true", "PUBLIC_URL=https://tools.example/trail")...)
	testrig.Eventually(t, testrig.Patience, "the failed check in the log", func() bool { return strings.Contains(server.Logs(), "Bad credentials") })
	home := r.call(http.MethodGet, "/trail/", "")
	r.expect(home, http.StatusOK, "Broken: github.com, credential.")
	r.expect(home, http.StatusOK, "webhook_url=https%3A%2F%2Ftools.example%2Ftrail%2Fwebhooks%2Fgithub")
	if visitor := send(http.MethodGet, server.URL, nil, nil); visitor.Status != http.StatusOK || strings.Contains(visitor.Body, "credential") {
		t.Errorf("a visitor got %d %s", visitor.Status, visitor.Body)
	}

	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.expect(r.post(server, r.Courier.Take()[0]), http.StatusUnauthorized, "")
	server.Terminate()
	if stdout, _, code := testrig.Run(t, r.env, "doctor"); code != 1 || !strings.Contains(stdout, "1 refused for a missing or wrong signature") {
		t.Errorf("exit %d: %s", code, stdout)
	}
}
