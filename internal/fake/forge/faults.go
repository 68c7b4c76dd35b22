package forge

import (
	"maps"
	"math/rand/v2"
	"sync"
)

// Faults decides which of a fake provider's requests, of type R, fail, and with which
// fault. The zero fault lets a request by.
type Faults[F comparable, R any] struct {
	usual []F

	mu     sync.Mutex
	before func(R) F
	script []F
	rate   float64
	kinds  []F
	random *rand.Rand
	counts map[F]int
}

// NewFaults returns Faults that fail nothing yet. usual are those that FailAtRate falls back on.
func NewFaults[F comparable, R any](usual []F) *Faults[F, R] {
	return &Faults[F, R]{usual: usual, counts: map[F]int{}}
}

// FailNext fails the next requests that the provider calls scripted, one for each fault.
func (s *Faults[F, R]) FailNext(faults ...F) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, faults...)
}

// FailAtRate fails that share of all requests with one of the faults, or with none given, of the usual ones.
func (s *Faults[F, R]) FailAtRate(seed uint64, rate float64, faults ...F) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(faults) == 0 {
		faults = s.usual
	}
	s.random, s.rate, s.kinds = rand.New(rand.NewPCG(seed, 3)), rate, faults
}

// Before has f called ahead of each request, with nothing locked and perhaps from several
// goroutines. It may change the world, block, or return a fault. Nil removes it.
func (s *Faults[F, R]) Before(f func(R) F) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = f
}

// NextFault returns a request's fault, and counts it.
func (s *Faults[F, R]) NextFault(r R, scripted bool) (fault F) {
	var none F
	s.mu.Lock()
	before := s.before
	s.mu.Unlock()
	if before != nil {
		fault = before(r)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case fault != none:
	case scripted && len(s.script) > 0:
		fault, s.script = s.script[0], s.script[1:]
	case s.rate > 0 && s.random.Float64() < s.rate:
		fault = s.kinds[s.random.IntN(len(s.kinds))]
	}
	if fault != none {
		s.counts[fault]++
	}
	return fault
}

// CountFault counts a fault that a request has brought on itself.
func (s *Faults[F, R]) CountFault(fault F) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[fault]++
}

// FaultCounts returns how often each fault has struck.
func (s *Faults[F, R]) FaultCounts() map[F]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}
