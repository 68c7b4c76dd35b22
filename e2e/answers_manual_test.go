package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

// The manual's commands run, and its queries find something.
func TestAnswersInTheManual(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.Clock.Set(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))
	var pr *forge.Target
	for range 7 {
		pr = r.Open(forge.PR)
	}
	r.World.AddLabel(pr, r.World.NewLabel(r.Repo, "bounty", r.Ann), r.Ann)
	r.World.AddLabel(pr, r.Bug, r.Bob)
	r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Ann)
	r.Pass(96 * time.Hour)
	r.World.Merge(pr, r.Ann)
	r.Pass(30 * 24 * time.Hour) // so that all of March is read
	r.backfill()
	r.Await("true", `SELECT bool_and(settled) FROM label_feed`)

	var manual string
	for _, name := range []string{"questions.md", "database.md"} {
		text, err := os.ReadFile("../docs/" + name)
		r.must(err)
		manual += strings.ReplaceAll(string(text), "'740'", "'0'")
	}
	queries := regexp.MustCompile(`(?ms)^SELECT .*?;$`).FindAllString(manual, -1)
	for _, sql := range queries {
		if r.Query(sql) == "" {
			t.Errorf("no rows from: %s", sql)
		}
	}
	commands := regexp.MustCompile(`(?m)^labeltrail ((?:labels|report|export) [^>|\n]*)`).FindAllStringSubmatch(manual, -1)
	for _, command := range commands {
		r.run(strings.Fields(strings.ReplaceAll(command[1], "'", ""))...)
	}
	if len(queries) < 5 || len(commands) < 5 {
		t.Errorf("found only %d queries and %d commands", len(queries), len(commands))
	}
}
