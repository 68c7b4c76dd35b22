package query_test

import (
	"fmt"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func TestAtAMomentALabelGoesByItsNameThen(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1).Add("bounty", ann, 2).Do(timeline.Merge, ann, 3)
	repo.Open(pr, bob, 1).Add("chore", ann, 2).Do(timeline.Merge, ann, 3)
	repo.Read()
	repo.Rename("bounty", "swap", 4)
	repo.Rename("chore", "bounty", 4.1)
	repo.Rename("swap", "chore", 4.2)

	b.wantLabels(repo.Scope(), func(l query.PresentLabel) string {
		return fmt.Sprint(l.TargetNumber, " ", l.Name, " ", l.NameAsOf, " ", l.NameBasis)
	}, map[string]string{
		"at=merged&label=Bounty":       "1 chore bounty observed",
		"at=merged&label_glob=bounty*": "1 chore bounty observed",
		"at=2025-03-03&label=bounty":   "1 chore bounty observed",
		"at=2025-03-09&label=bounty":   "2 bounty bounty observed",
		"label=bounty":                 "2 bounty",
	})
}

func TestARenameMatchesByEitherName(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1).Add("bounty-700", ann, 2)
	repo.Read()
	repo.Rename("bounty-700", "misc", 3)
	repo.Rename("misc", "done", 4)
	repo.Open(pr, bob, 5).Add("bounty-700", ann, 6) // so that the name is another label's now
	repo.Read()

	for params, want := range map[string]string{
		"label_glob=bounty*": "misc", "label=bounty-700": "misc", "label_glob=mis?": "done; misc", "label=done": "done; misc", "label=other": "",
	} {
		signs := b.signs(repo.Scope(), "sign=renamed&"+params, query.All).Items
		b.want(params, lines(signs, func(s query.Sign) string { return *s.Rename.NewName }), want)
	}
}
