package gitlab

import (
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

const testHost = "gitlab.example.org"

// hookOf is an issue hook by user 5, on an issue that user opened at noon. Members that
// are given again replace the first ones.
func hookOf(attributes, rest string) []byte {
	return fmt.Appendf(nil, `{"object_kind":"issue","user":{"id":5,"username":"ann"},
		"project":{"id":9,"path_with_namespace":"acme/tools/widgets","visibility_level":20},
		"object_attributes":{"iid":7,"author_id":5,"state":"opened","created_at":"2026-03-01 12:00:00 UTC",
		"updated_at":"2026-03-01 12:00:00 UTC",%s},"labels":[{"id":1,"title":"bug"}]%s}`, attributes, rest)
}

func summary(d timeline.Delivery) string {
	if !d.HasEffect() {
		return "nothing"
	}
	parts := []string{d.Target.String()}
	for _, s := range d.Target.Sightings {
		parts = append(parts, fmt.Sprintf("%s %s by %s at %s", s.Action, s.Label.Name, s.Actor.Login, s.At.Format(time.TimeOnly)))
	}
	for _, s := range d.Target.States {
		parts = append(parts, fmt.Sprintf("%s by %s at %s", s.Action, s.Actor.Login, s.At.Format(time.TimeOnly)))
	}
	for i, on := range []bool{len(d.Target.Sightings) > 0 && d.Target.Sightings[0].Initial, d.Target.Reread, d.Target.Confidential, d.Repo.Private, d.Target.Gone != ""} {
		if on {
			parts = append(parts, []string{"initial", "reread", "confidential", "private", "gone"}[i])
		}
	}
	return strings.Join(parts, ", ")
}

const mergeRequest = `,"object_kind":"merge_request"`

const addBug = `,"changes":{"labels":{"previous":[],"current":[{"id":1,"title":"bug"}]}}`

var payloadCases = map[string]struct {
	body []byte
	want string
}{
	"several changes, by id": {
		hookOf(`"action":"update"`, `,"changes":{"updated_at":{"previous":null,"current":"2026-03-01 14:05:00 +0200"},"labels":{
			"previous":[{"id":1,"title":"old name"},{"id":2,"title":"p::1"},{"id":3,"title":"twin"}],
			"current":[{"id":4,"title":"p::2"},{"id":1,"title":"new name"},{"id":5,"title":"twin"},{"id":4,"title":"p::2"},null]}}`),
		"issue 7, labeled p::2 by ann at 12:05:00, labeled twin by ann at 12:05:00, unlabeled p::1 by ann at 12:05:00, unlabeled twin by ann at 12:05:00",
	},
	"updated_at stood still":    {hookOf(`"action":"update"`, addBug), "issue 7, labeled bug by ann at 12:00:00"},
	"only a title":              {hookOf(`"action":"update"`, `,"changes":{"title":{"previous":"a","current":"b"}}`), "issue 7"},
	"labels in an unknown form": {hookOf(`"action":"update"`, `,"changes":{"labels":[[],[{"id":1,"title":"bug"}]]}`), "issue 7, reread"},
	"no previous labels":        {hookOf(`"action":"update"`, `,"changes":{"labels":{"current":[{"id":1,"title":"bug"}]}}`), "issue 7, reread"},
	"false add on close":        {hookOf(`"action":"close"`, addBug), "issue 7, closed by ann at 12:00:00, reread"},
	"false add on reopen":       {hookOf(`"action":"reopen"`, addBug), "issue 7, reopened by ann at 12:00:00, reread"},
	"opened":                    {hookOf(`"action":"open"`, addBug), "issue 7, labeled bug by ann at 12:00:00, initial, reread"},
	"opened, in an old version": {hookOf(`"action":"open"`, `,"changes":{}`), "issue 7, labeled bug by ann at 12:00:00, initial, reread"},
	"test of an old issue":      {hookOf(`"action":"open","updated_at":"2026-03-01T12:00:06Z"`, ``), "issue 7, reread"},
	"test by another":           {hookOf(`"action":"open","author_id":6`, `,"changes":{}`), "issue 7, reread"},
	"test of an edited issue":   {hookOf(`"action":"open","updated_by_id":6`, `,"changes":{}`), "issue 7, reread"},
	"moved":                     {hookOf(`"action":"close","moved_to_id":88`, ``), "issue 7, closed by ann at 12:00:00, reread, gone"},
	"closed at its own time":    {hookOf(`"action":"close","state":"closed","closed_at":"2026-03-01T11:59:59Z"`, ``), "issue 7, closed by ann at 11:59:59"},
	"closed when it fired":      {hookOf(`"action":"close","state":"closed","actioned_at":"2026-03-01T12:00:30Z"`, mergeRequest), "pr 7, closed by ann at 12:00:30"},
	"labeled when it fired":     {hookOf(`"action":"update","actioned_at":"2026-03-01T12:00:30Z"`, mergeRequest+addBug), "pr 7, labeled bug by ann at 12:00:30"},
	"made a draft":              {hookOf(`"action":"update"`, mergeRequest+`,"changes":{"draft":{"previous":false,"current":true}}`), "pr 7, drafted by ann at 12:00:00"},
	"made ready":                {hookOf(`"action":"update"`, mergeRequest+`,"changes":{"draft":{"previous":true,"current":false}}`), "pr 7, ready by ann at 12:00:00"},
	"the Ghost's namesake":      {hookOf(`"action":"update"`, `,"user":{"id":6,"username":"ghost_x","name":"Ghost"}`+addBug), "issue 7, labeled bug by ghost_x at 12:00:00"},
	"confidential task": {
		hookOf(`"action":"update"`, `,"object_kind":"work_item","event_type":"confidential_work_item"`+addBug),
		"issue 7, labeled bug by ann at 12:00:00, confidential",
	},
	"internal project":   {hookOf(`"action":"merge"`, `,"object_kind":"merge_request","project":{"id":9,"path_with_namespace":"a/b","visibility_level":10}`), "pr 7, merged by ann at 12:00:00, private"},
	"number too large":   {hookOf(`"action":"update","iid":2147483648`, addBug), "nothing"},
	"a note":             {hookOf(`"action":"update"`, `,"object_kind":"note"`+addBug), "nothing"},
	"an epic":            {[]byte(`{"object_kind":"work_item","project":null,"object_attributes":{"iid":1,"project_id":null}}`), "nothing"},
	"another kind's own": {[]byte(`{"object_kind":"push","changes":[{"ref":"main"}],"user":"ann"}`), "nothing"},
}

func TestPayloads(t *testing.T) {
	for name, c := range payloadCases {
		if d, err := parsePayload(testHost, "", c.body); err != nil || summary(d) != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", name, summary(d), err, c.want)
		}
	}
	d, _ := parsePayload(testHost, "", hookOf(`"action":"update"`, `,"changes":{"labels":{"previous":[],"current":[{"id":1,"title":"a\u0000","color":"#F0A"}]}}`))
	if d.Owner != "acme" || d.Repo.FullName != testHost+"/acme/tools/widgets" || d.Repo.ID != 9 ||
		d.Target.Sightings[0].Label != (timeline.Label{ID: 1, Name: "a\uFFFD", Color: "ff00aa"}) {
		t.Errorf("got %+v with %+v", d, d.Target)
	}
	if d, _ = parsePayload(testHost, "", hookOf(`"action":"close","state":"closed"`, mergeRequest)); d.Target.ClosedAt.IsZero() || !d.Target.ClosedAt.Equal(d.Target.UpdatedAt) {
		t.Errorf("a close hook without closed_at gives %+v", d.Target)
	}
	for _, body := range []string{"", `{"object_kind":"issue"`, `{"x":` + strings.Repeat("[", 20<<20)} {
		if _, err := parsePayload(testHost, "", []byte(body)); !errors.Is(err, timeline.ErrInvalid) {
			t.Errorf("%.30q: got %v, want it called invalid", body, err)
		}
	}
}

var spellings = []string{
	"2026-03-01 12:00:00 UTC", "2026-03-01T12:00:00Z", "2026-03-01T12:00:00.000Z", "2026-03-01 14:00:00 +0200", "2026-03-01 06:30:00 -05:30",
}

func TestTimes(t *testing.T) {
	for _, text := range spellings {
		if got := parseTime(text); !got.Equal(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)) {
			t.Errorf("%q is read as %v", text, got)
		}
	}
	if got := parseTime("2026-03-01 14:00:00 CEST"); !got.IsZero() {
		t.Errorf("a zone's name is read as %v", got)
	}
}

func TestRecordedHooks(t *testing.T) {
	want := map[string]string{
		"client-go/group_merge_request.json":                     "nothing",
		"client-go/issue.json":                                   "issue 23, labeled API by root at 17:15:43, initial, reread",
		"client-go/merge_request.json":                           "pr 1, labeled API by user1 at 17:23:34, initial, reread",
		"client-go/note_issue.json":                              "nothing",
		"gitlab4j/workitem-event.json":                           "nothing",
		"go-playground-webhooks/confidential-issue-event.json":   "issue 23, confidential",
		"go-playground-webhooks/issue-event.json":                "issue 23",
		"go-playground-webhooks/merge-request-event.json":        "pr 1, labeled API by root at 17:23:34, initial, reread",
		"go-playground-webhooks/system-merge-request-event.json": "pr 1, private",
		"go-scm/issue_closed.json":                               "issue 1, closed by sytses at 16:41:28, reread, private",
		"go-scm/issue_create.json":                               "issue 1, private",
		"go-scm/issue_edited.json":                               "issue 1, private",
		"go-scm/issue_labeled.json":                              "issue 1, labeled critical by sytses at 16:38:25, private",
		"go-scm/issue_reopen.json":                               "issue 1, reopened by sytses at 16:41:55, reread, private",
		"go-scm/pull_request_close.json":                         "pr 1, closed by sytses at 17:02:46, private",
		"go-scm/pull_request_create.json":                        "pr 1, private",
		"go-scm/pull_request_edited.json":                        "pr 1, labeled Platform by sytses at 17:01:11, unlabeled API by sytses at 17:01:11, private",
		"go-scm/pull_request_merge.json":                         "pr 1, merged by sytses at 17:08:07, private",
	}
	dir := testrig.Reference(t, "gitlab")
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, _ := filepath.Rel(dir, file)
		if !strings.Contains(string(body), `"object_kind"`) {
			continue // a reply of the API
		}
		event := ""
		if strings.Contains(name, "confidential") {
			event = "Confidential Issue Hook"
		}
		if d, err := parsePayload(testHost, event, body); err != nil || summary(d) != want[name] {
			t.Errorf("%s:\n got %s, %v\nwant %s", name, summary(d), err, want[name])
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("not found: %v", want)
	}
}

func FuzzPayload(f *testing.F) {
	for _, c := range payloadCases {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		d, err := parsePayload(testHost, "", body)
		if err != nil && !errors.Is(err, timeline.ErrInvalid) {
			t.Fatalf("an error of the wrong kind: %v", err)
		}
		if !d.HasEffect() {
			return
		}
		if d.Repo.ID <= 0 || d.Target.Number <= 0 || d.Target.Number > timeline.MaxNumber || !strings.HasPrefix(d.Repo.FullName, testHost+"/") {
			t.Fatalf("no identity: %+v, %+v", d.Repo, d.Target)
		}
		texts, seen := []string{d.Repo.FullName, d.Target.Title, d.Sender.Login}, map[timeline.LabelID]bool{}
		for _, s := range d.Target.Sightings {
			if s.Label.ID <= 0 || seen[s.Label.ID] {
				t.Fatalf("label %d is unknown or changed twice", s.Label.ID)
			}
			texts, seen[s.Label.ID] = append(texts, s.Label.Name), true
		}
		for _, text := range texts {
			if text != timeline.Text(text) {
				t.Fatalf("%q cannot be stored", text)
			}
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, text := range append(spellings, "9999-12-31 23:59:59 -0700") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at := parseTime(text); !parseTime(at.Format(time.RFC3339Nano)).Equal(at) {
			t.Fatalf("%q is read as %v, which cannot be read back", text, at)
		}
	})
}
