// Package soak runs several replicas of the built binary against both fake providers, beside
// a mirror and while things break, and then compares the store with the truth.
//
// The seed fixes what people do, what becomes of each webhook, and which fault strikes in
// which round. It cannot fix where within a round a fault lands.
package soak

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func TestShortSoak(t *testing.T) {
	run(t, scenario{seed: 1, actions: 1500, kills: 3, short: true})
}

type scenario struct {
	seed           uint64
	actions, kills int
	// short keeps the providers' clocks in the past, and skips the minute that the store
	// waits before it believes an absence.
	short bool
}

func (s scenario) replay() string {
	if s.short {
		return "make test PACKAGES=./soak"
	}
	return fmt.Sprintf("make soak SEED=%d ACTIONS=%d KILLS=%d", s.seed, s.actions, s.kills)
}

// roundSize is how many actions are made before their webhooks are sent.
func (s scenario) roundSize() int { return min(max(s.actions/100, 30), 400) }

func (s scenario) rounds() int { return (s.actions + s.roundSize() - 1) / s.roundSize() }

// sim is a scenario under way.
type sim struct {
	*testing.T
	scenario
	began time.Time
	hosts []*host
	*fleet
	mirror *mirrorWriter
	memory []sample
	shown  map[string]bool // the targets whose evidence has been printed
}

func run(t *testing.T, sc scenario) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d failed; replay its scenario with: %s", sc.seed, sc.replay())
		}
	})
	s := &sim{T: t, scenario: sc, began: time.Now(), shown: map[string]bool{}}
	s.say("%s", sc.replay())
	s.hosts = []*host{newGitHub(t, sc), newGitLab(t, sc)}
	s.mirror, s.fleet = newMirror(s.hosts[0]), newFleet(t, sc, s.hosts)

	faults := planFaults(sc, rand.New(rand.NewPCG(sc.seed, 7)))
	var halfway []confirmedRow
	for round := range sc.rounds() {
		s.playRound(round, faults[round])
		if round%max(sc.rounds()/60, 1) == 0 {
			s.sampleMemory()
		}
		if round == sc.rounds()/2 {
			halfway = s.confirmedRows()
		}
		if (round+1)%max(sc.rounds()/20, 10) == 0 {
			s.say("%d%% of the actions; %s", 100*(round+1)/sc.rounds(), s.memory[len(s.memory)-1])
		}
	}
	s.calmDown()
	s.sayWhatHappened(faults)

	// Without help, the history must be whole. Only a full read can notice a label or an
	// issue that left silently, so present labels are judged after the daily one.
	quiet := time.Now()
	if !sc.short {
		time.Sleep(apiLag)
	}
	s.awaitReads("incremental", time.Now())
	s.judge("after incremental reads", false)
	s.passLag(quiet)
	s.readInFull()
	s.judge("after a full read", true)
	s.checkAcceptedAreStored()
	s.checkNothingForgotten(halfway)
	s.checkMemory()
	s.stopReplicas()
}

func (s *sim) playRound(round int, faults []fault) {
	// Reads begin seconds after their webhooks, and must meet the faults too.
	least := time.After(300 * time.Millisecond)
	defer func() { <-least }()
	var sending sync.WaitGroup
	defer sending.Wait()
	s.route()
	for _, h := range s.hosts {
		h.act(round)
		sending.Go(func() { h.send(s.Context()) })
	}
	m, names := s.mirror, s.mirror.Names()
	m.queue = append(m.queue, m.Take(m.host.world.Clock.Now())...)
	if round%(s.rounds()/4) == s.rounds()/8 {
		m.queue = append(m.queue, m.Backfill()...)
	}
	sending.Go(func() { s.writeAsMirror(names) })
	for _, f := range faults {
		time.Sleep(f.delay)
		f.kind.strike(s, f.pick)
	}
}

// calmDown ends the faults, and delivers the webhooks that are still on their way.
func (s *sim) calmDown() {
	s.mendValkey()
	for _, p := range s.replicas {
		p.Resume()
	}
	for _, h := range s.hosts {
		h.calmDown(s.Context())
		// Nothing can tell the service of a repository none of whose webhooks arrived.
		for _, name := range h.unheardOf() {
			s.say("no webhook of %s arrived, so it is registered by hand", name)
			s.requestRead(name, false)
		}
	}
	s.finishMirror()
}

func (s *sim) say(format string, args ...any) {
	s.Helper()
	s.Logf("%6s  %s", time.Since(s.began).Round(time.Second), fmt.Sprintf(format, args...))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
