package e2e

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

// labRig is a rig whose provider is GitLab.
type labRig struct {
	*rig
	lab *fakegitlab.Server
}

// gitlab is the platform with the given options. Hooks carry the secret token, and are
// signed as well if there is a SigningToken.
func gitlab(o fakegitlab.Options, started func(*fakegitlab.Server)) platform {
	return platform{"gitlab", func(r *rig) host {
		o, server := o, httptest.NewUnstartedServer(nil)
		o.Host, o.Courier, o.Secret = server.Listener.Addr().String(), r.Courier, hookSecret
		lab, err := fakegitlab.New(r.World, o)
		r.must(err)
		server.Config.Handler = lab
		server.Start()
		r.Cleanup(server.Close)
		started(lab)
		r.Truth = func() forge.Truth { return lab.Truth() }
		return host{
			hookPath:     "/webhooks/gitlab",
			env:          []string{"GITLAB_URL=" + server.URL, "GITLAB_WEBHOOK_SECRET=" + hookSecret, "GITLAB_SIGNING_TOKEN=" + o.SigningToken},
			credentials:  []string{"GITLAB_TOKEN=" + fakegitlab.Token},
			repoSettings: fakegitlab.Settings(o.Host),
			drawFlaws:    func(seed uint64) { lab.SetBehaviour(lab.Behaviour().WithRandomFlaws(seed)) },
		}
	}}
}

func newLabRig(t *testing.T, o fakegitlab.Options) (r labRig) {
	t.Parallel()
	r.rig = newRig(t, gitlab(o, func(lab *fakegitlab.Server) { r.lab = lab }))
	r.World.Clock.Advance(123 * time.Millisecond)
	return r
}

// seededLab is the usual start of a test: GitLab, with rig.seed's project.
func seededLab(t *testing.T, b fakegitlab.Behaviour) labRig {
	r := newLabRig(t, fakegitlab.Options{Behaviour: b})
	r.seed()
	return r
}

func TestContractOnGitLab(t *testing.T) {
	runContract(t, gitlab(fakegitlab.Options{}, func(*fakegitlab.Server) {}))
}

func TestGitLabRandomLifecycle(t *testing.T) {
	for seed, b := range []fakegitlab.Behaviour{
		{GroupHook: true, MaxPerPage: 7},
		{FalseAdds: true, NoUserID: true, IDHeaders: fakegitlab.NoID, HardDelete: true},
		{WorkItems: true, IDHeaders: fakegitlab.IdempotencyKey},
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, seed := newLabRig(t, fakegitlab.Options{Behaviour: b, Points: -1}), uint64(seed)
			randomHistory(r.rig,
				forge.DriverOptions{Seed: seed, Repos: 2, Targets: 10, Repo: r.repoSettings, Lifecycle: true, Transfer: new(fakegitlab.Move())},
				forge.Policy{Seed: seed, Lose: .2, Repeat: .1, Duplicate: .1, Delay: .3, Shuffle: true, Workers: 4})
			// No hook tells of a deletion, and a 404 is believed only a minute after the last hook.
			r.Query(`UPDATE lt_targets SET marked_at = marked_at - interval '2 minutes'`)
			r.backfill("--full")
			for _, d := range r.Report().Differences {
				// Nothing can merge two hooks for one action on an issue that can no longer be read.
				if unreadable := d.Gone == forge.Deleted || d.Gone == forge.Converted; !unreadable || d.Kind != forge.Extra {
					t.Error(d)
				}
			}
		})
	}
}
