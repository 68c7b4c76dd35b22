package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestTheManualsWeeklyReport(t *testing.T) {
	r := answersRig(t)
	w := r.World
	labels := map[string]*forge.Label{}
	for _, name := range []string{"t-core", "blocked-by-core", "WIP", "awaiting-author", "merge-conflict"} {
		labels[name] = w.NewLabel(r.Repo, name, r.Ann)
	}
	r.answerAt(7, 15) // a Friday, with an hour left in Berlin
	met, missed := w.Open(r.Repo, forge.PR, r.Bob, "Ask @ann | about #2"), r.Open(forge.PR)
	w.Open(r.Repo, forge.PR, r.Bob, "Forgotten", labels["blocked-by-core"])
	w.Open(r.Repo, forge.PR, w.NewAccount("dependabot", forge.Bot), "Bump")
	r.answerAt(10, 10)
	w.AddLabel(met, labels["t-core"], r.Ann)
	r.answerAt(12, 10)
	w.EditLabels(missed, r.Ann, []*forge.Label{labels["t-core"], labels["WIP"]}, nil)
	r.backfill()

	manual, err := os.ReadFile("../docs/triage.md")
	r.must(err)
	script := regexp.MustCompile("(?s)#!/bin/sh\n(.*?)```").FindSubmatch(manual)[1]
	shell := exec.Command("sh", "-c", `labeltrail() { "$BINARY" "$@"; }; `+string(script), "weekly.sh", "acme/widgets", "2025-W10")
	shell.Env = slices.Concat(r.env, []string{"BINARY=" + testrig.Binary(t), "HOME=" + testrig.DataDir(t)})
	out, err := shell.Output()
	r.must(err)
	const queue = "| `pr` | [1](https://redirect.github.com/acme/widgets/pull/1) | `open` | 2025-03-07T15:00:00Z | `bob` | `t-core` | `Ask @ann \\| about #2` |\n\n"
	report := regexp.MustCompile(`https://[^/]+/`).ReplaceAllString(string(out), "https://redirect.github.com/") // the fake has another host
	for _, want := range []string{"| 2 | 0 | 11h | 17h 24min | 1 | 0 | 0 | 1 | 1 | 1 |\n", "| `overdue` | `Forgotten` |\n", "| --- |\n" + queue, "in Europe/Berlin, and not the time as a draft."} {
		if !strings.Contains(report, want) || strings.Contains(report, "Warning") {
			t.Errorf("the report lacks %q, or has a warning:\n%s", want, report)
		}
	}

	route := r.call("GET", widgetsAPI+"/targets?without=wip&format=markdown", "")
	r.expect(route, http.StatusOK, strings.TrimSpace(r.run("targets", "acme/widgets", "--without", "wip", "--format", "md")))
	if csv := r.run("targets", "--with", "wip", "--format", "csv"); !strings.HasPrefix(csv, "repo_full_name,target_type,target_number,status,draft,created_at,labels,title,author_github_id,author_login\n") ||
		!strings.Contains(csv, ",WIP; t-core,") {
		t.Errorf("the CSV is:\n%s", csv)
	}
}
