package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"os"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

// apiKey guards nothing but made-up data.
const apiKey = "demo"

// stage is the fake providers and the history that happens on them.
type stage struct {
	seed     uint64
	settings map[string]string

	world   *forge.World
	courier *forge.Courier
	github  *fakegithub.Server
	servers []*httptest.Server
}

func newStage(seed uint64) (*stage, error) {
	s := &stage{seed: seed, world: forge.New()}
	s.courier = forge.NewCourier(forge.Policy{Seed: seed, Lose: .15, Repeat: .1, Duplicate: .05, Delay: .2, Shuffle: true, Workers: 16})
	secret := rand.Text()
	var err error
	s.github, err = fakegithub.New(s.world, fakegithub.Options{Courier: s.courier, Secret: secret, Behaviour: fakegithub.Behaviour{SkewMax: 2 * time.Second}})
	if err != nil {
		return nil, err
	}
	s.servers = append(s.servers, httptest.NewServer(s.github))
	s.settings = map[string]string{
		"API_KEYS": apiKey, "PUBLIC_READ": "true",
		"GITHUB_API_URL": s.servers[0].URL, "GITHUB_TOKEN": fakegithub.Token, "GITHUB_WEBHOOK_SECRET": secret,
	}
	return s, nil
}

func (s *stage) close() {
	s.courier.Close()
	for _, server := range s.servers {
		server.Close()
	}
}

func (s *stage) connect(url string) { s.courier.SetURLs(url + "/webhooks/github") }

func (s *stage) flush(ctx context.Context) error { return s.courier.Flush(ctx) }

func (s *stage) load(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return timeline.Errorf(timeline.ErrInvalid, "--timelines: %w", err)
	}
	defer f.Close()
	if _, err := s.world.LoadTimelines(f, true); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// perform makes up a month of work.
func (s *stage) perform(ctx context.Context) error {
	s.world.Clock.Set(time.Now().Add(-40 * 24 * time.Hour))
	driver := forge.NewDriver(s.world, forge.DriverOptions{Seed: s.seed, Targets: 60, Pace: time.Hour})
	for range 16 {
		driver.Steps(50)
		if err := s.courier.Send(ctx); err != nil {
			return err
		}
	}
	s.world.Clock.UseRealTime()
	return s.flush(ctx)
}

func (s *stage) repos() (repos []*forge.Repo) {
	s.world.Read(func(v forge.View) { repos = v.Repos() })
	return repos
}

func (s *stage) truths() []forge.Truth { return []forge.Truth{s.github.Truth()} }
