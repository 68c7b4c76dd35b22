// Package scene is the start of a test that has both a fake provider and a database.
package scene

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// Scene is a world, its webhooks, and a database seen as another program would see it. The
// world's clock stands two days in the past, so any read covers the deliveries before it.
type Scene struct {
	testrig.SQL
	World   *forge.World
	Courier *forge.Courier
	DBURL   string
	Pool    *pgxpool.Pool
	// Truth is set by whoever starts a provider over the world.
	Truth func() forge.Truth

	// These are made by Seed.
	Owner, Ann, Bob *forge.Account
	Repo            *forge.Repo
	Bug, Docs       *forge.Label
}

// New returns an empty world, beside a database.
func New(t testing.TB, dbURL string) *Scene {
	pool, err := pgxpool.New(t.Context(), dbURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	s := &Scene{SQL: testrig.SQL{TB: t, DB: pool}, World: forge.New(), Courier: forge.NewCourier(forge.Policy{}), DBURL: dbURL, Pool: pool}
	t.Cleanup(s.Courier.Close)
	s.World.Clock.Set(time.Now().Add(-48 * time.Hour).Truncate(time.Second))
	return s
}

// Seed makes acme/widgets with two labels, a member (ann) and an outsider (bob).
func (s *Scene) Seed(settings forge.RepoSettings) {
	w := s.World
	s.Owner, s.Ann, s.Bob = w.NewAccount("acme", forge.Org), w.NewAccount("ann", forge.User), w.NewAccount("bob", forge.User)
	w.SetMembers(s.Owner, s.Ann)
	s.Repo = w.NewRepoWith(s.Owner, "widgets", settings)
	s.Bug, s.Docs = w.NewLabel(s.Repo, "bug", s.Ann), w.NewLabel(s.Repo, "docs", s.Ann)
	s.Courier.Take()
}

// Pass moves the world's clock on.
func (s *Scene) Pass(d time.Duration) { s.World.Clock.Advance(d) }

// Open makes a target, whose own webhook is lost.
func (s *Scene) Open(typ forge.TargetType) *forge.Target {
	earlier := s.Courier.Take()
	t := s.World.Open(s.Repo, typ, s.Bob, "A title")
	s.Courier.Take()
	for _, d := range earlier {
		s.Courier.Post(d)
	}
	s.Pass(10 * time.Minute)
	return t
}

// Fill opens so many targets with a label each, half of them pull requests, an hour ago.
func (s *Scene) Fill(n int) (targets []*forge.Target) {
	for i := range n {
		targets = append(targets, s.World.Open(s.Repo, []forge.TargetType{forge.Issue, forge.PR}[i%2], s.Bob, "A title", s.Bug))
		s.Pass(time.Second)
	}
	s.Courier.Take()
	s.Pass(time.Hour)
	return targets
}

// Deepen gives a target more events, and more labels, than one page holds.
func (s *Scene) Deepen(t *forge.Target) {
	for i := range 130 {
		label := s.World.NewLabel(s.Repo, fmt.Sprintf("l%d-%d", t.Number, i), s.Ann)
		s.World.AddLabel(t, label, s.Ann)
		s.World.RemoveLabel(t, label, s.Bob)
		s.World.AddLabel(t, label, s.Bob)
	}
	s.Courier.Take()
	s.Pass(time.Hour)
}

// Flush delivers the webhooks that are waiting.
func (s *Scene) Flush() {
	s.Helper()
	if err := s.Courier.Flush(s.Context()); err != nil {
		s.Fatal(err)
	}
}

// Report compares the store with the truth.
func (s *Scene) Report() forge.Report {
	s.Helper()
	report, err := audit.Compare(s.Context(), s.Pool, s.Truth())
	if err != nil {
		s.Fatal(err)
	}
	return report
}

// WantTruth ends the test unless the store equals the truth.
func (s *Scene) WantTruth() {
	s.Helper()
	if report := s.Report(); !report.OK() {
		s.Fatal(report)
	}
}

// AwaitTruth waits for a server to make the store equal the truth by itself.
func (s *Scene) AwaitTruth() {
	s.Helper()
	for deadline := time.Now().Add(testrig.Patience); !s.Report().OK() && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	s.WantTruth()
}
