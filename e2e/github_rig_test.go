package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// hubRig is a rig whose provider is GitHub.
type hubRig struct {
	*rig
	hub *fakegithub.Server
}

// github is the platform with the given options; with an AppID, it is signed in to as an App.
func github(o fakegithub.Options, started func(*fakegithub.Server)) platform {
	return platform{"github", func(r *rig) host {
		o := o
		o.Courier, o.Secret = r.Courier, hookSecret
		credentials := []string{"GITHUB_TOKEN=" + fakegithub.Token}
		if o.AppID != 0 {
			public, private := fakegithub.AppKey()
			path := filepath.Join(r.TempDir(), "app.pem")
			r.must(os.WriteFile(path, []byte(private), 0o600))
			o.AppKey, credentials = public, []string{"GITHUB_APP_ID=" + strconv.FormatInt(o.AppID, 10), "GITHUB_PRIVATE_KEY_PATH=" + path}
		}
		hub, err := fakegithub.New(r.World, o)
		r.must(err)
		server := httptest.NewServer(hub)
		r.Cleanup(server.Close)
		started(hub)
		r.Truth = func() forge.Truth { return hub.Truth() }
		return host{
			hookPath: "/webhooks/github", env: []string{"GITHUB_API_URL=" + server.URL + "/api/v3"}, credentials: credentials,
			drawFlaws: func(seed uint64) { hub.SetBehaviour(hub.Behaviour().WithRandomFlaws(seed)) },
		}
	}}
}

func newHubRig(t *testing.T, o fakegithub.Options) hubRig {
	return newHubRigOn(t, o, testrig.Database(t))
}

func newHubRigOn(t *testing.T, o fakegithub.Options, dbURL string) (r hubRig) {
	r.rig = newRigOn(t, github(o, func(hub *fakegithub.Server) { r.hub = hub }), dbURL)
	return r
}

// seeded is the usual start of a test: GitHub, with rig.seed's repository.
func seeded(t *testing.T, b fakegithub.Behaviour) hubRig {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{Behaviour: b})
	r.seed()
	return r
}

// signed makes a delivery of any body.
func signed(event, id string, body []byte) forge.Delivery {
	return forge.Delivery{ID: id, IDHeader: "X-GitHub-Delivery", Body: body, Header: http.Header{
		"Content-Type": {"application/json"}, "X-Github-Event": {event}, "X-Hub-Signature-256": {fakegithub.Sign(hookSecret, body)},
	}}
}
