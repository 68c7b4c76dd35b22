package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

const (
	widgets = `"repository":{"id":9,"full_name":"acme/widgets"},"sender":{"id":5,"login":"ann"}`
	issue7  = `"issue":{"number":7,"state":"open","updated_at":"2026-01-02T03:04:05Z","closed_at":null}`
	bug     = `"label":{"id":3,"name":"bug","color":"D73A4A"}`
	labeled = `{"action":"labeled",` + issue7 + `,` + bug + `,` + widgets + `}`
)

// meaning spells what a delivery says.
func meaning(d timeline.Delivery) string {
	switch {
	case d.Target != nil:
		t := d.Target
		words := []string{fmt.Sprint(d.Repo.FullName, " ", t.Type, " ", t.Number), string(t.Status), string(t.Gone), t.MovedTo, t.BaseBranch, t.Head, t.MergedBy.Login}
		for _, s := range t.Sightings {
			words = append(words, fmt.Sprintf("%s %d=%s by %d=%s at %s", s.Action, s.Label.ID, s.Label.Name, s.Actor.ID, s.Actor.Login, s.At.UTC().Format(time.TimeOnly)), s.Head)
		}
		for _, s := range t.States {
			words = append(words, fmt.Sprintf("(%s by %s at %s)", s.Action, s.Actor.Login, s.At.UTC().Format(time.TimeOnly)), string(s.Reason))
		}
		if t.Draft {
			words = append(words, "draft")
		}
		if t.Reread {
			words = append(words, "reread")
		}
		return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
	case d.Label != nil:
		return fmt.Sprintf("label %s #%s from %q deleted=%t", d.Label.Label.Name, d.Label.Label.Color, d.Label.RenamedFrom, d.Label.Label.Deleted)
	case d.RepoChange != nil:
		return fmt.Sprintf("%s from %q deleted=%t", d.Repo.FullName, d.RepoChange.RenamedFrom, d.RepoChange.Deleted)
	case d.Account != nil && d.Account.People != nil:
		return fmt.Sprintf("people of %s %+v", d.Owner, *d.Account.People)
	case d.Account != nil:
		a := d.Account
		return fmt.Sprintf("%s from %q +%d -%d all=%t", d.Owner, a.RenamedFrom, len(a.Track), len(a.Release), a.ReleaseAll)
	}
	return "nothing"
}

const installed = `"installation":{"id":4,"account":{"login":"acme"}}`

var payloads = []struct{ name, event, body, want string }{
	{"an add", "issues", labeled, "acme/widgets issue 7 open labeled 3=bug by 5=ann at 03:04:05"},
	{"a pull request as an issue", "issues", strings.Replace(labeled, `"number"`, `"pull_request":{},"number"`, 1), "acme/widgets pr 7 open labeled 3=bug by 5=ann at 03:04:05"},
	{"the ghost", "issues", strings.Replace(labeled, `5,"login":"ann"`, `10137,"login":"ghost"`, 1), "acme/widgets issue 7 open labeled 3=bug by 0= at 03:04:05"},
	{"a NUL in a name", "issues", strings.Replace(labeled, "bug", `b\u0000g`, 1), "acme/widgets issue 7 open labeled 3=b\uFFFDg by 5=ann at 03:04:05"},
	{"a deleted label leaving", "issues", `{"action":"unlabeled",` + issue7 + `,` + widgets + `}`, "nothing"},
	{"labels at opening", "issues", `{"action":"opened","issue":{"number":7,"labels":[{"id":3,"name":"bug"}]},` + widgets + `}`, "acme/widgets issue 7"},
	{"a merge", "pull_request", `{"action":"closed","pull_request":{"number":7,"state":"closed","merged_at":"2026-01-02T03:04:05Z"},` + widgets + `}`, "acme/widgets pr 7 merged (merged by ann at 03:04:05)"},
	{"a close", "issues", `{"action":"closed","issue":{"number":7,"state":"closed","closed_at":"2026-01-02T03:04:04Z","updated_at":"2026-01-02T03:04:05Z"},` + widgets + `}`, "acme/widgets issue 7 closed (closed by ann at 03:04:04)"},
	{"a close with its reason", "issues", `{"action":"closed","issue":{"number":7,"state_reason":"not_planned","closed_at":"2026-01-02T03:04:04Z"},` + widgets + `}`, "acme/widgets issue 7 (closed by ann at 03:04:04) not_planned"},
	{"a push", "pull_request", `{"action":"synchronize","pull_request":{"number":7,"base":{"ref":"next"},"head":{"sha":"abc"}},` + widgets + `}`, "acme/widgets pr 7 next abc"},
	{"an add to a merged one", "pull_request", `{"action":"labeled","pull_request":{"number":7,"head":{"sha":"abc"},"merged_by":{"id":6,"login":"bob"}},` + bug + `,` + widgets + `}`, "acme/widgets pr 7 abc bob labeled 3=bug by 5=ann at 00:00:00 abc"},
	{"a reopening", "issues", `{"action":"reopened",` + issue7 + `,` + widgets + `}`, "acme/widgets issue 7 open (reopened by ann at 03:04:05)"},
	{"made a draft", "pull_request", `{"action":"converted_to_draft","pull_request":{"number":7,"draft":true,"updated_at":"2026-01-02T03:04:05Z"},` + widgets + `}`, "acme/widgets pr 7 (drafted by ann at 03:04:05) draft"},
	{"made ready", "pull_request", `{"action":"ready_for_review","pull_request":{"number":7,"updated_at":"2026-01-02T03:04:05Z"},` + widgets + `}`, "acme/widgets pr 7 (ready by ann at 03:04:05)"},
	{"moved in", "issues", `{"action":"opened","changes":{"old_issue":{}},` + issue7 + `,` + widgets + `}`, "acme/widgets issue 7 open reread"},
	{"moved out", "issues", `{"action":"transferred","changes":{"new_issue":{"number":2},"new_repository":{"full_name":"acme/b"}},` + issue7 + `,` + widgets + `}`, "acme/widgets issue 7 open transferred acme/b#2"},
	{"a label renamed", "label", `{"action":"edited","changes":{"name":{"from":"defect"}},` + bug + `,` + widgets + `}`, `label bug #d73a4a from "defect" deleted=false`},
	{"a label recoloured", "label", `{"action":"edited","changes":{"color":{"from":"000000"}},` + bug + `,` + widgets + `}`, `label bug #d73a4a from "" deleted=false`},
	{"a label deleted", "label", `{"action":"deleted",` + bug + `,` + widgets + `}`, `label bug #d73a4a from "" deleted=true`},
	{"a repository renamed", "repository", `{"action":"renamed","changes":{"repository":{"name":{"from":"old"}}},` + widgets + `}`, `acme/widgets from "acme/old" deleted=false`},
	{"a repository handed on", "repository", `{"action":"transferred","changes":{"owner":{"from":{"user":{"login":"ann"}}}},` + widgets + `}`, `acme/widgets from "ann/widgets" deleted=false`},
	{"installed", "installation", `{"action":"created",` + installed + `,"repositories":[{"id":9,"full_name":"acme/widgets"}]}`, `acme from "" +1 -0 all=false`},
	{"uninstalled", "installation", `{"action":"deleted",` + installed + `}`, `acme from "" +0 -0 all=true`},
	{"an owner renamed", "organization", `{"action":"renamed","organization":{"login":"acme"},"changes":{"login":{"from":"old"}}}`, `acme from "old" +0 -0 all=false`},
	{"a collaborator promoted", "member", `{"action":"edited","changes":{"permission":{"from":null,"to":"write"}},` + widgets + `}`, "people of acme {RepoID:9 Members:false}"},
	{"a team given a repository", "team_add", `{` + widgets + `}`, "people of acme {RepoID:9 Members:false}"},
	{"a team deleted", "team", `{"action":"deleted","organization":{"login":"acme"}}`, "people of acme {RepoID:0 Members:false}"},
	{"someone left a team", "membership", `{"action":"removed","sender":null,"organization":{"login":"acme"}}`, "people of acme {RepoID:0 Members:false}"},
	{"a member left", "organization", `{"action":"member_removed","organization":{"login":"acme"}}`, "people of acme {RepoID:0 Members:true}"},
	{"an unused action of any shape", "issues", `{"action":"pinned","issue":[]}`, "nothing"},
	{"an unused event", "push", `{"repository":{"id":"x"}}`, "nothing"},

	{"cut short", "issues", labeled[:len(labeled)-1], "refused: not the JSON"},
	{"a time that is none", "issues", strings.Replace(labeled, "2026-01-02T03:04:05Z", "soon", 1), "refused: not the JSON"},
	{"no repository", "issues", `{"action":"labeled",` + issue7 + `}`, "refused: no repository"},
	{"no target", "pull_request", labeled, "refused: no issue or pull_request"},
	{"a number past 31 bits", "issues", strings.Replace(labeled, ":7,", ":2147483648,", 1), "refused: from 1 to 2147483647"},
	{"no label", "label", `{"action":"created",` + widgets + `}`, "refused: no label.name"},
	{"no installation", "installation", `{"action":"created"}`, "refused: no installation.id"},
}

func TestPayloads(t *testing.T) {
	for _, c := range payloads {
		d, err := decode("github.com", c.event, []byte(c.body))
		if reason, refused := strings.CutPrefix(c.want, "refused: "); refused {
			if !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), reason) {
				t.Errorf("%s: got %v, want it %s", c.name, err, c.want)
			}
		} else if got := meaning(d); err != nil || got != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.name, got, err, c.want)
		}
	}
}

// The standard library's decoder is the second opinion on what each payload names.
func TestRecordedPayloads(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testrig.Reference(t, "github", "webhooks"), "*", "*.json"))
	sightings := 0
	for _, file := range files {
		body, err := os.ReadFile(file)
		var plain struct {
			Action        string
			Label, Sender struct {
				ID   int64
				Name string
			}
		}
		if err := errors.Join(err, json.Unmarshal(body, &plain)); err != nil {
			t.Fatal(err)
		}
		d, err := decode("github.com", filepath.Base(filepath.Dir(file)), body)
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if !strings.HasSuffix(plain.Action, "labeled") || plain.Label.Name == "" {
			if d.Target != nil && len(d.Target.Sightings) > 0 {
				t.Errorf("%s is no label action, but means %s", file, meaning(d))
			}
			continue
		}
		sightings++
		if got := meaning(d); !strings.Contains(got, " "+plain.Action+" ") || !strings.Contains(got, fmt.Sprintf("=%s by %d=", plain.Label.Name, plain.Sender.ID)) {
			t.Errorf("%s means %s, but has %+v", file, got, plain)
		}
	}
	if sightings == 0 {
		t.Error("no recorded payload has a label action")
	}
}

// Whatever is not refused must fit the database, or it would fail there as a 500.
func FuzzPayload(f *testing.F) {
	for _, c := range payloads {
		f.Add(c.event, []byte(c.body))
	}
	f.Fuzz(func(t *testing.T, event string, body []byte) {
		d, err := decode("github.com", event, body)
		if err != nil {
			if !errors.Is(err, timeline.ErrInvalid) {
				t.Errorf("%v is not a refusal", err)
			}
			return
		}
		texts := []string{d.Owner, d.Repo.FullName, d.Sender.Login}
		if d.HasEffect() && d.Account == nil && d.Repo.ID <= 0 {
			t.Errorf("%s has no repository", meaning(d))
		}
		if c := d.Target; c != nil {
			if texts = append(texts, c.Title, c.Author.Login); c.Number < 1 || c.Number > timeline.MaxNumber || len(c.Sightings) > 1 {
				t.Errorf("accepted %s", meaning(d))
			}
			for _, s := range c.Sightings {
				if texts = append(texts, s.Label.Name, s.Actor.Login); s.Label.ID == 0 || (s.Action != timeline.Labeled && s.Action != timeline.Unlabeled) {
					t.Errorf("accepted %s", meaning(d))
				}
			}
		}
		if d.Label != nil {
			texts = append(texts, d.Label.Label.Name, d.Label.Label.Color, d.Label.RenamedFrom)
		}
		if d.RepoChange != nil {
			texts = append(texts, d.RepoChange.RenamedFrom)
		}
		if d.Account != nil {
			texts = append(texts, d.Account.RenamedFrom)
			for _, r := range append(d.Account.Track, d.Account.Release...) {
				texts = append(texts, r.FullName)
			}
		}
		for _, text := range texts {
			if timeline.Text(text) != text {
				t.Errorf("%q cannot be stored", text)
			}
		}
	})
}
