package query_test

import (
	"errors"
	"strings"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

func TestALabelTypedAsGitHubShowsItGetsASuggestion(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Add(":sparkles: feature", ann, 2).Add("needs review ⚠️", ann, 2).Add("feat", ann, 2)
	repo.Read()
	b.wantLabels(repo.Scope(), labelLine, map[string]string{
		"label=✨ feature":              `! no label is named "✨ feature"; did you mean ":sparkles: feature"?`,
		"label=Needs review :warning:": `! no label is named "Needs review :warning:"; did you mean "needs review ⚠️"?`,
	})
}

func TestCopilotIsKnownByTheNameThatGitHubShows(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Add("bug", timeline.Actor{ID: 198982749, Login: "copilot-swe-agent[bot]"}, 2).Add("docs", bob, 2)
	repo.ListRoles(1, map[timeline.Actor]timeline.Role{ann: timeline.RoleWrite})
	repo.Read()
	b.wantLabels(repo.Scope(), labelLine, map[string]string{
		"min_role=write":               "",
		"min_role=write&trust=Copilot": "1 bug copilot-swe-agent[bot]",
	})
}

func TestTooManyLabelsTimesDaysAreRefused(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	target := repo.Open(issue, bob, 1)
	for i := range 550 {
		target.Add(strings.Repeat("a", 1+i/26)+string(rune('a'+i%26)), ann, 2)
	}
	repo.Read()
	now := querytest.Day(query.MaxDays)
	if days, err := b.Answers.Days(t.Context(), repo.Scope(), b.filter(""), now); err != nil || len(days.Items) != 550 {
		t.Errorf("90 days: %d labels, %v", len(days.Items), err)
	}
	if _, err := b.Answers.Days(t.Context(), repo.Scope(), b.filter("since=2025-03-01"), now); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), "over 546 labels") {
		t.Errorf("ten years: %v", err)
	}
}
