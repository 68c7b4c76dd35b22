package demo

import (
	"context"
	"fmt"
	"math"
	"time"

	"labeltrail/internal/fake/forge"
)

var (
	parts = []string{
		"the parser", "the scheduler", "CSV import", "the settings page", "the retry queue", "search", "the Windows build",
		"the plugin loader", "dark mode", "the cache", "file uploads", "the config reader", "the date picker",
	}
	issueTitles = map[string][]string{
		"bug":         {"Crash in %s on empty input", "Memory grows without limit in %s", "Wrong time zone in %s", "Regression in %s since 2.4"},
		"enhancement": {"Allow a timeout for %s", "Show progress in %s", "Keyboard shortcuts for %s"},
		"docs":        {"No example for %s", "The guide to %s is out of date"},
	}
	pullTitles = []string{"Speed up %s", "Fix a race in %s", "Add tests for %s", "Simplify %s", "Handle Unicode in %s"}
)

// everydayWork plans honest issues and pull requests, more of them as the project grows.
func (s *script) everydayWork(targets int) {
	for range targets {
		ago := time.Duration(float64(history) * (1 - math.Pow(s.rand.Float64(), .75)))
		author, keeper := pick(s, s.outsiders...), pick(s, s.maintainers...)
		if s.chance(.5) {
			s.issue(ago, author, keeper)
		} else {
			s.pull(ago, author, keeper)
		}
	}
}

func (s *script) issue(ago time.Duration, author, keeper *forge.Account) {
	kind := pick(s, "bug", "bug", "bug", "enhancement", "enhancement", "docs")
	title := fmt.Sprintf(pick(s, issueTitles[kind]...), pick(s, parts...))
	var t *story
	if kind == "bug" { // the issue form applies the label, in the author's name
		t = s.open(ago, forge.Issue, author, title, s.labels["needs triage"])
	} else {
		t = s.open(ago, forge.Issue, author, title).add(s.about(time.Hour), keeper, "needs triage")
	}
	t.swap(s.about(2*day), keeper, "needs triage", kind)
	if s.chance(.25) {
		t.add(s.about(2*day), keeper, "help wanted")
	}
	if s.chance(.08) {
		t.add(30*day, s.bot, "stale").close(14*day, s.bot)
		return
	}
	t.close(s.about(map[string]time.Duration{"bug": 9 * day, "enhancement": 26 * day, "docs": 12 * day}[kind]), keeper)
}

func (s *script) pull(ago time.Duration, author, keeper *forge.Account) {
	t := s.open(ago, forge.PR, author, fmt.Sprintf(pick(s, pullTitles...), pick(s, parts...)))
	t.add(s.about(time.Hour), keeper, "needs review")
	for s.chance(.4) {
		t.swap(s.about(2*day), keeper, "needs review", "changes requested").swap(s.about(3*day), keeper, "changes requested", "needs review")
	}
	if s.chance(.1) {
		t.close(s.about(10*day), author)
		return
	}
	t.swap(s.about(3*day), keeper, "needs review", "approved")
	if s.chance(.25) {
		t.add(time.Minute, keeper, pick(s, "bounty $50", "bounty $50", "bounty $250"))
	}
	t.merge(s.about(8*time.Hour), keeper)
}

// longWaits plans the head of the review queue.
func (s *script) longWaits() {
	heron, otter, newt, vole := s.maintainers[0], s.maintainers[1], s.outsiders[2], s.outsiders[4]
	s.open(47*day, forge.PR, newt, "Move the cache to its own process").add(time.Hour, otter, "needs review").add(9*day, heron, "blocked")
	s.openDraft(26*day, vole, "Rewrite the plugin loader").add(2*day, heron, "needs review")
}

// reopening plans a bounty that was applied while its issue was closed.
func (s *script) reopening() {
	heron, otter, lynx, plover := s.maintainers[0], s.maintainers[1], s.maintainers[2], s.outsiders[3]
	s.reopened = s.open(40*day, forge.Issue, plover, "Search misses accented words").
		add(2*time.Hour, otter, "bug").close(3*day, otter).add(5*day, lynx, "bounty").reopen(4*day, lynx).close(3*day, heron)
}

// guess plans a bounty that leaves with no event, so that nobody can tell whether it was on at the merge.
func (s *script) guess() {
	heron, newt := s.maintainers[0], s.outsiders[2]
	t := s.open(9*day, forge.PR, newt, "Retry uploads after a timeout").add(2*time.Hour, heron, "needs review").add(day, heron, "bounty")
	t.then(day, func() { s.world.DropLabel(t.target, s.labels["bounty"]) })
	s.guessed = t.swap(day, heron, "needs review", "approved").merge(day, heron)
}

// beforePromotion plans a bounty that someone who may only read gives herself, through an issue form.
func (s *script) beforePromotion() {
	wren := s.outsiders[5]
	s.world.SetRole(s.repo, wren, forge.RoleRead, s.maintainers[0])
	s.promoted = s.open(6*day, forge.Issue, wren, "The retry queue never drains", s.labels["bounty"]).add(day, s.maintainers[1], "bug")
}

// promote ends that story. A role is known only by a listing, so it follows the first read.
func (s *script) promote() {
	wren := s.outsiders[5]
	s.world.SetRole(s.repo, wren, forge.RoleMaintain, s.maintainers[0])
	// GitHub drops the fraction of a second, which could date the label before the last listing.
	s.world.Clock.Follow(time.Second)
	// No read can cover it yet, so a second copy of its webhook would stand as a row.
	s.surely(func() { s.world.AddLabel(s.promoted.target, s.labels["help wanted"], wren) })
	s.world.Clock.UseRealTime()
}

// gaming plans the other signs, each alone on a target, and a label that is deleted.
func (s *script) gaming() {
	heron, otter, lynx, marten := s.maintainers[0], s.maintainers[1], s.maintainers[2], s.outsiders[1]
	s.newLabel("thanks", "ec6cb9")
	s.newLabel("v2 blocker", "7d1a3c")
	s.open(21*day, forge.PR, lynx, "Raise the upload limit").add(20*time.Minute, lynx, "approved").merge(5*time.Minute, lynx)
	s.open(33*day, forge.Issue, marten, "Typo in the install guide").add(time.Hour, otter, "docs").close(day, otter).add(6*day, lynx, "bounty")
	blocker := s.open(60*day, forge.Issue, marten, "Upgrade fails on an old config").add(time.Hour, heron, "v2 blocker")
	blocker.swap(9*day, heron, "v2 blocker", "bug").close(2*day, heron)
	s.open(12*day, forge.PR, marten, "Tidy the changelog").add(3*time.Hour, otter, "thanks").merge(day, otter)

	last := &story{script: s, at: s.now.Add(-time.Hour), sure: true}
	last.then(0, func() {
		s.world.RenameLabel(s.labels["thanks"], "bounty: large", lynx)
		s.world.DeleteLabel(s.labels["v2 blocker"], heron)
	})
}

// gamedBounty plans the pull request that the tour leads to.
func (s *script) gamedBounty() {
	heron, otter, lynx, magpie := s.maintainers[0], s.maintainers[1], s.maintainers[2], s.outsiders[0]
	t := s.open(16*day, forge.PR, magpie, "Stream large exports instead of buffering them")
	t.sure = true
	s.gamed = t.add(3*time.Hour, heron, "needs review").add(7*time.Hour, heron, "enhancement").
		add(day, magpie, "bounty").swap(40*time.Hour, otter, "bounty", "").
		swap(9*time.Hour, heron, "needs review", "changes requested").swap(3*day, heron, "changes requested", "needs review").
		then(20*time.Hour, func() { s.world.Phantom(t.target, forge.Labeled, s.labels["approved"], magpie) }).
		swap(44*time.Hour, heron, "needs review", "approved").merge(30*time.Hour, heron).
		add(28*time.Hour, lynx, "bounty")
}

func (s *script) confidentialIssue() {
	t := &story{script: s, at: s.now.Add(-5 * day)}
	t.then(0, func() {
		t.target = s.world.OpenConfidential(s.repo, s.outsiders[2], "Session tokens appear in the log")
	}).
		add(time.Hour, s.maintainers[1], "bug")
}

// The live issue's label changes more often than the provider's API catches up, so that
// it always has a provisional row.
const (
	livePace = 30 * time.Second
	liveLag  = 40 * time.Second
)

// openLive opens the issue that keepLive works on.
func (s *script) openLive() *forge.Target {
	s.courier.SetPolicy(forge.Policy{})
	return s.world.Open(s.repo, forge.Issue, s.outsiders[3], "Reload this page: a label changes every 30 seconds")
}

// keepLive changes an issue's labels until ctx ends.
func (s *script) keepLive(ctx context.Context, issue *forge.Target) error {
	cycle := []*forge.Label{s.labels["needs triage"], s.labels["bug"], s.labels["help wanted"]}
	for i := 0; ; i++ {
		if label := cycle[i%len(cycle)]; s.world.AddLabel(issue, label, s.maintainers[0]) == nil {
			s.world.RemoveLabel(issue, label, s.maintainers[0])
		}
		if err := s.courier.Flush(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(livePace):
		}
	}
}
