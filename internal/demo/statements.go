package demo

import (
	"time"

	"labeltrail/internal/fake/forge"
)

// claims plans a month's work for the payout and the audit to judge: a bounty on an issue that
// goes to its solver, and some that must be held or fail.
func (s *script) claims() {
	heron, otter, lynx := s.maintainers[0], s.maintainers[1], s.maintainers[2]
	magpie, marten, newt, vole := s.outsiders[0], s.outsiders[1], s.outsiders[2], s.outsiders[4]
	approved := func(ago time.Duration, author *forge.Account, title string) *story {
		return s.open(ago, forge.PR, author, title).add(day, heron, "approved")
	}

	issue := s.open(25*day, forge.Issue, marten, "Imports drop the last row").add(day, otter, "bounty $250")
	fix := approved(20*day, vole, "Keep the last row of an import")
	fix.then(day, func() { s.world.MergeClosing(fix.target, heron, issue.target) })

	s.open(18*day, forge.Issue, magpie, "Make everything faster").add(day, otter, "bounty $250").close(2*day, magpie)
	approved(14*day, lynx, "Cache the search index").add(time.Hour, otter, "bounty $250").merge(day, lynx)
	scratch := approved(11*day, magpie, "Try a new parser").add(time.Hour, otter, "bounty $50")
	scratch.then(time.Hour, func() { s.world.SetBase(scratch.target, "scratch") }).merge(time.Hour, lynx)

	pushed := approved(7*day, newt, "Update the release script")
	pushed.then(3*time.Hour, func() { s.world.ForcePush(pushed.target, newt) }).merge(time.Hour, otter)
	approved(5*day, marten, "Drop the old config format").add(time.Hour, otter, "blocked").merge(day, lynx)
}
