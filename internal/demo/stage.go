package demo

import (
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"os"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

// apiKey guards nothing but made-up data.
const apiKey = "demo"

// host is a fake provider, and the world that it serves.
type host struct {
	name, hookPath string
	world          *forge.World
	courier        *forge.Courier
	policy         forge.Policy
	server         *httptest.Server
	truth          func(...*forge.Repo) forge.Truth
}

func newHost(name, hookPath string, seed uint64) *host {
	policy := forge.Policy{Seed: seed, Lose: .15, Repeat: .1, Duplicate: .05, Delay: .2, Shuffle: true, Workers: 16}
	return &host{name: name, hookPath: hookPath, world: forge.New(), courier: forge.NewCourier(policy), policy: policy, server: httptest.NewUnstartedServer(nil)}
}

// surely does something whose webhooks are not lost.
func (h *host) surely(do func()) {
	h.courier.SetPolicy(forge.Policy{Workers: h.policy.Workers})
	do()
	h.courier.SetPolicy(h.policy)
}

func (h *host) repos() (repos []*forge.Repo) {
	h.world.Read(func(v forge.View) { repos = v.Repos() })
	return repos
}

// stage is the fake providers and the history that happens on them.
type stage struct {
	settings map[string]string
	hosts    []*host
	github   *fakegithub.Server
	plays    []*script      // none for recorded timelines
	mirror   *runningMirror // nil for those
}

func newStage(o Options) (s *stage, err error) {
	secret, hub := rand.Text(), newHost("GitHub", "/webhooks/github", o.Seed)
	s = &stage{hosts: []*host{hub}}
	s.github, err = fakegithub.New(hub.world, fakegithub.Options{Courier: hub.courier, Secret: secret, Behaviour: fakegithub.Behaviour{SkewMax: 2 * time.Second}})
	if err != nil {
		return s, err
	}
	hub.server.Config.Handler, hub.truth = s.github, s.github.Truth
	hub.server.Start()
	s.settings = map[string]string{
		"API_KEYS": apiKey, "PUBLIC_READ": "true",
		"GITHUB_API_URL": hub.server.URL, "GITHUB_TOKEN": fakegithub.Token, "GITHUB_WEBHOOK_SECRET": secret,
	}
	if o.Timelines != "" {
		return s, load(hub.world, o.Timelines)
	}

	lab := newHost("GitLab", "/webhooks/gitlab", o.Seed)
	s.hosts = append(s.hosts, lab)
	address := lab.server.Listener.Addr().String()
	gitlab, err := fakegitlab.New(lab.world, fakegitlab.Options{Host: address, Courier: lab.courier, Secret: secret})
	if err != nil {
		return s, err
	}
	lab.server.Config.Handler, lab.truth = gitlab, gitlab.Truth
	lab.server.Start()
	s.settings["GITLAB_URL"], s.settings["GITLAB_TOKEN"], s.settings["GITLAB_WEBHOOK_SECRET"] = lab.server.URL, fakegitlab.Token, secret

	now := time.Now()
	acme := newCast(hub.world, now)
	widgets, website := newScript(hub, acme, "widgets", forge.RepoSettings{}, o.Seed, now), newScript(hub, acme, "website", forge.RepoSettings{}, o.Seed+2, now)
	gadgets := newScript(lab, newCast(lab.world, now), "gadgets", fakegitlab.Settings(address), o.Seed+1, now)
	widgets.everydayWork(300)
	widgets.gaming()
	widgets.gamedBounty()
	widgets.claims()
	widgets.longWaits()
	widgets.reopening()
	widgets.guess()
	widgets.beforePromotion()
	website.everydayWork(40)
	gadgets.everydayWork(90)
	gadgets.gaming()
	gadgets.confidentialIssue()
	s.mirror = newRunningMirror(hub.world, o.Seed, now)
	s.plays = []*script{widgets, website, gadgets}
	return s, nil
}

func (s *stage) close() {
	for _, h := range s.hosts {
		h.courier.Close()
		h.server.Close()
	}
}

func load(world *forge.World, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return timeline.Errorf(timeline.ErrInvalid, "--timelines: %w", err)
	}
	defer f.Close()
	if _, err := world.LoadTimelines(f, true); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
