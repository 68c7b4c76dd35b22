package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/testrig"
)

// labelPayload adds a label of any name, with ids too large for 32 bits or a float.
func labelPayload(number int, label string) []byte {
	name, _ := json.Marshal(label)
	return []byte(strings.NewReplacer(`"label 9007199254740993"`, string(name), `"id":7,`, `"id":6000000000,`, "acme/repo-5000000000", "Acme/Gadgets").
		Replace(string(labeled(5000000000, number, 9007199254740993))))
}

// TestRecordedGitHubPayloads takes what each payload must give from go-github's own types.
func TestRecordedGitHubPayloads(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testrig.Reference(t, "github", "webhooks"), "*", "*.json"))
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	rows := 0
	for i, file := range files {
		body, err := os.ReadFile(file)
		b.must(err)
		var p struct {
			Action string
			Issue  *gogithub.Issue
			Pull   *gogithub.PullRequest `json:"pull_request"`
			Label  *gogithub.Label
			Sender *gogithub.User
			Repo   *gogithub.Repository `json:"repository"`
		}
		event := filepath.Base(filepath.Dir(file))
		b.expect(b.post(event, fmt.Sprint("recorded-", i), body), 202, `"accepted":true`)
		if event == "issues" || event == "pull_request" {
			b.must(json.Unmarshal(body, &p))
		}
		if p.Label != nil && strings.HasSuffix(p.Action, "labeled") {
			rows++
			target, at := fmt.Sprint("issue ", p.Issue.GetNumber()), p.Issue.GetUpdatedAt()
			if p.Pull != nil {
				target, at = fmt.Sprint("pr ", p.Pull.GetNumber()), p.Pull.GetUpdatedAt()
			}
			b.want(fmt.Sprintf("%d %s %s %s %d %s %d provisional", p.Repo.GetID(), target, p.Action, p.Label.GetName(), p.Sender.GetID(), p.Sender.GetLogin(), at.Unix()), `
				SELECT concat_ws(' ', r.provider_id, target_type, target_number, action, seen_name, actor_github_id, actor_login, extract(epoch FROM "timestamp")::bigint, state)
				FROM label_events e JOIN lt_repos r ON r.id = e.repo_id ORDER BY e.id DESC LIMIT 1`)
		}
		if got := b.ask(countRows); got != fmt.Sprint(rows) {
			t.Fatalf("after %s there are %s rows, want %d", file, got, rows)
		}
	}
	if len(files) < 63 || rows < 15 {
		t.Errorf("only %d payloads gave only %d rows", len(files), rows)
	}
}

func TestBadDeliveriesStoreNothing(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	var log bytes.Buffer
	b.Config.Log = slog.New(slog.NewTextHandler(&log, nil))
	good := labelPayload(1, "bug")
	with := func(name, value string) *http.Request {
		d := signed("issues", "bad", good)
		d.Header.Set(name, value)
		return d
	}
	edited := func(from, to string) *http.Request {
		return signed("issues", "bad", bytes.Replace(good, []byte(from), []byte(to), 1))
	}
	sha1Only := with("X-Hub-Signature-256", "")
	sha1Only.Header.Set("X-Hub-Signature", "sha1="+strings.Repeat("0", 40))
	for _, c := range []struct {
		delivery *http.Request
		status   int
		says     string
	}{
		{sha1Only, 401, "X-Hub-Signature-256 is missing"},
		{with("X-Hub-Signature-256", "sha1="+strings.Repeat("0", 40)), 401, "sha256="},
		{with("X-Hub-Signature-256", fakegithub.Sign("another", good)), 401, "GITHUB_WEBHOOK_SECRET"},
		{with("X-Hub-Signature-256", fakegithub.Sign("", good)), 401, "does not match"},
		{with("X-Github-Event", ""), 400, "X-Github-Event is missing"},
		{signed("issues", "", good), 400, "X-Github-Delivery is missing"},
		{signed("issues", strings.Repeat("x", 201), good), 400, "at most 200"},
		{signed("issues", "bad", good[:len(good)-9]), 400, "not the JSON"},
		{signed("issues", "bad", []byte("null")), 400, "JSON object"},
		{signed("issues", "bad", nil), 400, "JSON object"},
		{signed("issues", "bad", []byte(`{"action":"labeled","x":`+strings.Repeat("[", 20<<20))), 400, "10,000 deep"},
		{edited(`"number":1`, `"number":2147483648`), 400, "from 1 to 2147483647"},
		{edited(`"number":1`, `"number":"one"`), 400, "not the JSON"},
		{edited(`Acme/Gadgets`, `Gadgets`), 400, "owner/name"},
	} {
		b.expect(b.serve(c.delivery), c.status, c.says)
	}

	// Too large, whether or not it says so beforehand.
	for _, length := range []int64{25<<20 + 1, -1} {
		huge := signed("issues", "bad", padded(good, 25<<20+1))
		huge.ContentLength = length
		b.expect(b.serve(huge), 413, "25")
	}
	b.want("0", countRows)
	b.want("0", countClaims)
	b.want("0", `SELECT count(*) FROM lt_repos`)
	if strings.Contains(log.String(), hookSecret) {
		t.Error("the secret is in the log")
	}
	b.expect(b.post("issues", "bad", good), 202, "true") // no refusal has used the id up
}

func TestOddDeliveriesAreTaken(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	good := labelPayload(1, "bug")
	for i, d := range []struct{ event, body string }{
		{"ping", `{"zen":"Hello.","hook_id":1}`},
		{"sub_issues", `{"action":"labeled","issue":7}`},
		{"issues", strings.Replace(string(good), `"labeled"`, `"pinned"`, 1)},
		{"issues", `{"action":"unlabeled","issue":{"number":1},"repository":{"id":1,"full_name":"a/b"}}`},
	} {
		b.expect(b.post(d.event, fmt.Sprint("no-effect-", i), []byte(d.body)), 202, "accepted")
	}
	b.want("0", countRows)
	b.want("0", countClaims)

	form := signed("issues", "form", []byte(url.Values{"payload": {string(labelPayload(1, "a+b & 100%"))}}.Encode()))
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	b.expect(b.serve(form), 202, "true")
	b.want("Acme/Gadgets a+b & 100% 6000000000 9007199254740993", `SELECT concat_ws(' ', repo_full_name, label_name, actor_github_id, label_id) FROM label_events`)

	hostile := bytes.Replace(labelPayload(2, "🐛 '; DROP TABLE \"x\"\x00"), []byte("9007199254740993"), []byte("2"), 1)
	b.expect(b.post("issues", "text", hostile), 202, "true")
	b.want("🐛 '; DROP TABLE \"x\"\uFFFD", `SELECT label_name FROM issue_labels_by_actor WHERE issue_number = 2`)

	for n, sender := range map[int]string{3: `"sender":null,"x"`, 4: `"x"`} {
		b.expect(b.post("issues", sender, bytes.Replace(labelPayload(n, "bug"), []byte(`"sender"`), []byte(sender), 1)), 202, "true")
		b.want("2", `SELECT num_nulls(actor_github_id, actor_login) FROM label_events WHERE target_number = $1`, n)
	}
}
