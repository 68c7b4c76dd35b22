package soak

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
)

type faultKind struct {
	name        string
	perTenKills int
	strike      func(s *sim, pick int)
}

var faultKinds = []*faultKind{
	{"kill -9", 10, func(s *sim, pick int) {
		i := direct + pick%(replicas-direct)
		s.kill(i)
		s.start(i)
	}},
	{"database restart", 1, func(s *sim, _ int) { s.postgres.Restart() }},
	{"database crash", 1, func(s *sim, _ int) {
		s.postgres.Crash()
		s.postgres.Start()
	}},
	{"cut connections", 3, func(s *sim, pick int) {
		s.proxy.CutAll()
		s.hosts[pick%len(s.hosts)].server.CloseClientConnections()
	}},
	{"ended sessions", 2, func(s *sim, _ int) { s.endSessions() }},
	{"Valkey frozen or thawed", 4, func(s *sim, _ int) {
		if s.frozen {
			s.mendValkey()
			return
		}
		s.valkey.Freeze()
		s.frozen = true
	}},
	{"Valkey restart", 1, func(s *sim, _ int) {
		s.valkey.Stop()
		s.valkey.Start()
		s.frozen = false
	}},
	{"storm of provider faults", 2, func(s *sim, pick int) { s.hosts[pick%len(s.hosts)].storm() }},
	{"full read", 2, func(s *sim, pick int) {
		h := s.hosts[pick%len(s.hosts)]
		s.requestRead(h.driver.Repos[0].FullName(), true)
	}},
	{"suspended replica", 2, func(s *sim, pick int) {
		longest := pg.StallTime + 10*time.Second // some outlast every lock and lease
		if s.short {
			longest = 8 * time.Second
		}
		s.suspend(direct+pick%(replicas-direct), longest*time.Duration(1+pick/replicas%8)/8)
	}},
	{"bot loop", 2, func(s *sim, pick int) { s.hosts[pick%len(s.hosts)].startBotLoop() }},
	{"read-only database", 1, func(s *sim, _ int) {
		// Each session keeps the default that it began with, this one too.
		conn, done := s.connect()
		defer done()
		_, err := conn.Exec(s.Context(), `ALTER DATABASE labeltrail SET default_transaction_read_only = on`)
		must(s.T, err)
		s.endSessions()
		time.Sleep(time.Second)
		_, err = conn.Exec(s.Context(), `ALTER DATABASE labeltrail RESET default_transaction_read_only`)
		must(s.T, err)
	}},
}

func (f *fleet) endSessions() {
	query(f, pgx.RowTo[bool], `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'labeltrail%'`)
}

// fault strikes while a round's webhooks are being sent.
type fault struct {
	kind  *faultKind
	delay time.Duration
	pick  int // chooses its victim
}

// planFaults returns each round's faults.
func planFaults(sc scenario, r *rand.Rand) [][]fault {
	plan := make([][]fault, sc.rounds())
	for _, kind := range faultKinds {
		for range (sc.kills*kind.perTenKills + 9) / 10 {
			round := r.IntN(len(plan))
			delay := time.Duration(r.IntN(sc.roundSize())) * time.Millisecond / 4
			plan[round] = append(plan[round], fault{kind, delay, r.IntN(1 << 16)})
		}
	}
	return plan
}

func (s *sim) sayWhatHappened(plan [][]fault) {
	struck := map[string]int{}
	for _, faults := range plan {
		for _, f := range faults {
			struck[f.kind.name]++
		}
	}
	s.say("faults: %v", struck)
	for _, h := range s.hosts {
		requests, failed := h.requests()
		stats := h.courier.Stats()
		s.say("%s: %d label actions in %d repositories; %d API requests, %d made to fail; webhooks %+v",
			h.name, h.made, len(h.repos(func(*forge.Repo) bool { return true })), requests, failed, stats)
		for status, n := range stats.Statuses {
			switch status {
			case 0, http.StatusAccepted, http.StatusConflict, http.StatusServiceUnavailable:
			default:
				s.Errorf("%d of %s's webhooks were answered %d", n, h.name, status)
			}
		}
		if stats.Statuses[http.StatusAccepted] < stats.Sent/2 {
			s.Errorf("fewer than half of %s's webhooks were taken", h.name)
		}
	}
}
