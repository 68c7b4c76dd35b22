package soak

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

const (
	hookSecret = "a secret for the soak"
	// An owner is busy for this many actions, and then another takes over.
	ownerActions = 10_000
	pace         = 200 * time.Millisecond
	apiLag       = 3 * time.Second
	// stormFailures is the share of a provider's requests that fail in a storm.
	stormFailures = .3
)

// host is a fake provider, its people, and its webhooks on their way.
type host struct {
	scenario
	name    string
	share   float64 // of all actions
	world   *forge.World
	courier *forge.Courier
	server  *httptest.Server
	options forge.DriverOptions
	env     []string

	truth       func() forge.Truth
	drawFlaws   func(seed uint64) // turns on some of the provider's known flaws
	failAtRate  func(seed uint64, rate float64)
	requests    func() (all, failed int)
	labelAction func(forge.Delivery) bool

	driver       *forge.Driver
	owners, made int
	round        int
	stormEnds    int
	loop         botLoop

	mu       sync.Mutex
	accepted map[string]bool // the ids of label webhooks that were answered 202
	heardOf  map[int64]bool  // their repositories
	failed   []forge.Delivery
}

func newHost(t *testing.T, sc scenario, name string, share float64) *host {
	h := &host{
		scenario: sc, name: name, share: share, world: forge.New(), server: httptest.NewUnstartedServer(nil),
		accepted: map[string]bool{}, heardOf: map[int64]bool{},
		courier: forge.NewCourier(forge.Policy{Seed: sc.seed, Lose: .05, Repeat: .05, Duplicate: .02, Delay: .1, MaxDelay: 20, Shuffle: true, Workers: 24}),
		options: forge.DriverOptions{Repos: 2, Targets: min(sc.actions/50, 400), Pace: pace, Lifecycle: true, Calm: min(sc.actions/2500, 40)},
	}
	t.Cleanup(h.courier.Close)
	t.Cleanup(h.server.Close)
	h.world.Clock.Set(time.Now().Add(-time.Hour - 2*pace*time.Duration(sc.actions)))
	h.world.Observe(func(c forge.Change) {
		if c.Kind == forge.LabelAdded || c.Kind == forge.LabelRemoved {
			h.made++
		}
	})
	h.courier.OnResult(h.note)
	return h
}

// usualFailures is the share that fail at other times: more in a run that makes few.
func (h *host) usualFailures() float64 { return max(.003, 50/float64(h.actions)) }

func (h *host) start(api http.Handler) *host {
	h.server.Config.Handler = api
	h.server.Start()
	h.failAtRate(h.seed, h.usualFailures())
	return h
}

func newGitHub(t *testing.T, sc scenario) *host {
	h := newHost(t, sc, "github", .7)
	hub, err := fakegithub.New(h.world, fakegithub.Options{
		Courier: h.courier, Secret: hookSecret, Points: 200, Window: 10 * time.Second,
		Behaviour: fakegithub.Behaviour{Lag: apiLag, SkewMin: -time.Second, SkewMax: 3 * time.Second},
	})
	must(t, err)
	h.options.NullActors, h.options.OddCloses = true, true
	h.env = []string{"GITHUB_API_URL=http://" + h.server.Listener.Addr().String() + "/api/v3", "GITHUB_TOKEN=" + fakegithub.Token, "GITHUB_WEBHOOK_SECRET=" + hookSecret}
	h.truth = func() forge.Truth { return hub.Truth() }
	usual := hub.Behaviour()
	h.drawFlaws = func(seed uint64) { hub.SetBehaviour(usual.WithRandomFlaws(seed)) }
	h.failAtRate = func(seed uint64, rate float64) { hub.FailAtRate(seed, rate) }
	h.requests = func() (int, int) { return hub.Stats().Requests, total(hub.Stats().Faults) }
	h.labelAction = func(d forge.Delivery) bool {
		return (d.Action == "labeled" || d.Action == "unlabeled") && bytes.Contains(d.Body, []byte(`"label":{`))
	}
	return h.start(hub)
}

func newGitLab(t *testing.T, sc scenario) *host {
	h := newHost(t, sc, "gitlab", .3)
	address, signing := h.server.Listener.Addr().String(), "whsec_"+base64.StdEncoding.EncodeToString([]byte(hookSecret))
	lab, err := fakegitlab.New(h.world, fakegitlab.Options{
		Host: address, Courier: h.courier, Secret: hookSecret, SigningToken: signing, Points: 3000, Window: 10 * time.Second,
		Behaviour: fakegitlab.Behaviour{Lag: apiLag},
	})
	must(t, err)
	h.options.Repo, h.options.Transfer, h.options.Groups = fakegitlab.Settings(address), new(fakegitlab.Move()), true
	h.env = []string{"GITLAB_URL=http://" + address, "GITLAB_TOKEN=" + fakegitlab.Token, "GITLAB_WEBHOOK_SECRET=" + hookSecret, "GITLAB_SIGNING_TOKEN=" + signing}
	h.truth = func() forge.Truth { return lab.Truth() }
	usual := lab.Behaviour()
	h.drawFlaws = func(seed uint64) { lab.SetBehaviour(usual.WithRandomFlaws(seed)) }
	h.failAtRate = func(seed uint64, rate float64) { lab.FailAtRate(seed, rate) }
	h.requests = func() (int, int) { return lab.Stats().Requests, total(lab.Stats().Faults) }
	h.labelAction = func(d forge.Delivery) bool { return bytes.Contains(d.Body, []byte(`"labels":{`)) }
	return h.start(lab)
}

// onGitLab goes by the host with which a project's name begins.
func onGitLab(repo string) bool { return strings.HasPrefix(repo, "127.0.0.1:") }

func total[K comparable](counts map[K]int) (n int) {
	for _, count := range counts {
		n += count
	}
	return n
}

// act makes a round's label actions, and whatever else people do in between.
func (h *host) act(round int) {
	if h.round = round; round == h.stormEnds {
		h.failAtRate(h.seed+uint64(round), h.usualFailures())
	}
	h.drawFlaws(h.seed + uint64(round/3))
	// The clock races through the past. For the last tenth it runs beside the database's,
	// drifting from further behind than the API may lag to half a minute ahead.
	if first := h.rounds() * 9 / 10; !h.short && round >= first {
		h.world.Clock.Follow(-90*time.Second + 2*time.Minute*time.Duration(round-first)/time.Duration(h.rounds()-first))
	}
	for float64(h.made) < h.share*float64((round+1)*h.roundSize()) {
		if h.made >= h.owners*ownerActions {
			h.owners++
			h.options.Owner, h.options.Seed = fmt.Sprintf("%s-owner%d", h.name, h.owners), h.seed<<20+uint64(h.owners)<<8+uint64(100*h.share)
			h.driver = forge.NewDriver(h.world, h.options)
		}
		h.driver.Step()
		if round < h.loop.ends {
			h.stepBotLoop()
		}
	}
}

// send delivers what is due. Half of what failed in the round before is redelivered, as
// by an operator, and the rest is lost.
func (h *host) send(ctx context.Context) {
	h.mu.Lock()
	again := h.failed[:len(h.failed)/2]
	h.failed = nil
	h.mu.Unlock()
	_ = h.courier.Deliver(ctx, again...) // note sees each failure
	_ = h.courier.Send(ctx)
}

func (h *host) note(r forge.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case r.Lost:
	case r.Status != http.StatusAccepted:
		h.failed = append(h.failed, r.Delivery)
	case h.labelAction(r.Delivery):
		h.accepted[r.Delivery.ID], h.heardOf[r.Delivery.RepoID] = true, true
	}
}

func (h *host) storm() {
	h.failAtRate(h.seed+uint64(h.round), stormFailures)
	h.stormEnds = h.round + 3
}

func (h *host) calmDown(ctx context.Context) {
	h.failAtRate(h.seed, 0)
	if h.short {
		h.world.Clock.Advance(timeline.Lag)
	}
	for h.courier.Pending() > 0 {
		h.send(ctx)
	}
}

func (h *host) repos(keep func(*forge.Repo) bool) (names []string) {
	h.world.Read(func(v forge.View) {
		for _, r := range v.Repos() {
			if keep(r) {
				names = append(names, r.FullName())
			}
		}
	})
	return names
}

func (h *host) unheardOf() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.repos(func(r *forge.Repo) bool {
		return !h.heardOf[r.ID] && (r.Target(forge.Issue, 1) != nil || r.Target(forge.PR, 1) != nil)
	})
}
