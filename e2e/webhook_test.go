package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// labelPayload is the least that an issues.labeled payload holds.
func labelPayload(number int, label string) []byte {
	name, _ := json.Marshal(label)
	return fmt.Appendf(nil, `{"action":"labeled","issue":{"number":%d,"state":"open","updated_at":"2026-01-02T03:04:05Z"},
		"label":{"id":9007199254740993,"name":%s},"repository":{"id":5000000000,"full_name":"Acme/Gadgets"},
		"sender":{"id":6000000000,"login":"ann"}}`, number, name)
}

func labelDelivery(id string, number int) forge.Delivery {
	return signed("issues", id, labelPayload(number, "bug"))
}

const claimsSQL = `SELECT count(*) FROM processed_events`

// TestRecordedGitHubPayloads takes what each payload must give from go-github's own types.
func TestRecordedGitHubPayloads(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testrig.Reference(t, "github", "webhooks"), "*", "*.json"))
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	rows := 0
	for i, file := range files {
		body, err := os.ReadFile(file)
		r.must(err)
		var p struct {
			Action string
			Issue  *gogithub.Issue
			Pull   *gogithub.PullRequest `json:"pull_request"`
			Label  *gogithub.Label
			Sender *gogithub.User
			Repo   *gogithub.Repository `json:"repository"`
		}
		event := filepath.Base(filepath.Dir(file))
		r.expect(r.post(r.server, signed(event, fmt.Sprint("recorded-", i), body)), 202, `"accepted":true`)
		if event == "issues" || event == "pull_request" {
			r.must(json.Unmarshal(body, &p))
		}
		if p.Label != nil && strings.HasSuffix(p.Action, "labeled") {
			rows++
			target, at := fmt.Sprint("issue ", p.Issue.GetNumber()), p.Issue.GetUpdatedAt()
			if p.Pull != nil {
				target, at = fmt.Sprint("pr ", p.Pull.GetNumber()), p.Pull.GetUpdatedAt()
			}
			r.want(fmt.Sprintf("%d %s %s %s %d %s %d provisional", p.Repo.GetID(), target, p.Action, p.Label.GetName(), p.Sender.GetID(), p.Sender.GetLogin(), at.Unix()), `
				SELECT r.provider_id, target_type, target_number, action, seen_name, actor_github_id, actor_login, extract(epoch FROM "timestamp")::bigint, state
				FROM label_events e JOIN lt_repos r ON r.id = e.repo_id ORDER BY e.id DESC LIMIT 1`)
		}
		if got := r.query(countSQL); got != fmt.Sprint(rows) {
			t.Fatalf("after %s there are %s rows, want %d", file, got, rows)
		}
	}
	if len(files) < 63 || rows < 15 {
		t.Errorf("only %d payloads gave only %d rows", len(files), rows)
	}
}

func TestBadDeliveriesStoreNothing(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	good := labelPayload(1, "bug")
	with := func(name, value string) forge.Delivery {
		d := signed("issues", "bad", good)
		d.Header.Set(name, value)
		return d
	}
	edited := func(from, to string) forge.Delivery {
		return signed("issues", "bad", bytes.Replace(good, []byte(from), []byte(to), 1))
	}
	sha1Only := with("X-Hub-Signature-256", "")
	sha1Only.Header.Set("X-Hub-Signature", "sha1="+strings.Repeat("0", 40))
	for _, c := range []struct {
		delivery forge.Delivery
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
		r.expect(r.post(r.server, c.delivery), c.status, c.says)
	}

	// Too large, whether or not it says so beforehand.
	huge := signed("issues", "bad", append(bytes.Repeat([]byte(" "), 25<<20), good...))
	for _, body := range []io.Reader{bytes.NewReader(huge.Body), io.MultiReader(bytes.NewReader(huge.Body))} {
		req, err := http.NewRequest(http.MethodPost, r.server.URL+r.hookPath, body)
		r.must(err)
		maps.Copy(req.Header, huge.Header)
		req.Header.Set("Expect", "100-continue")
		resp, err := http.DefaultClient.Do(req)
		r.must(err)
		if _ = resp.Body.Close(); resp.StatusCode != 413 {
			t.Errorf("a body over 25 MB got %d", resp.StatusCode)
		}
	}
	r.want("0 0 0", `SELECT (`+countSQL+`), (`+claimsSQL+`), (SELECT count(*) FROM lt_repos)`)
	if strings.Contains(r.server.Logs(), hookSecret) {
		t.Error("the secret is in the log")
	}
	r.expect(r.post(r.server, signed("issues", "bad", good)), 202, "true") // no refusal has used the id up
}

func TestOddDeliveriesAreTaken(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	good := labelPayload(1, "bug")
	for i, d := range []forge.Delivery{
		signed("ping", "", []byte(`{"zen":"Hello.","hook_id":1}`)),
		signed("sub_issues", "", []byte(`{"action":"labeled","issue":7}`)),
		signed("issues", "", bytes.Replace(good, []byte(`"labeled"`), []byte(`"pinned"`), 1)),
		signed("issues", "", []byte(`{"action":"unlabeled","issue":{"number":1},"repository":{"id":1,"full_name":"a/b"}}`)),
	} {
		d.ID = fmt.Sprint("no-effect-", i)
		r.expect(r.post(r.server, d), 202, "accepted")
	}
	r.want("0 0", `SELECT (`+countSQL+`), (`+claimsSQL+`)`)

	form := signed("issues", "form", []byte(url.Values{"payload": {string(labelPayload(1, "a+b & 100%"))}}.Encode()))
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.deliver(form)
	r.want("Acme/Gadgets a+b & 100% 6000000000 9007199254740993", `SELECT repo_full_name, label_name, actor_github_id, label_id FROM label_events`)

	r.hookPath = "/webhooks/github-app"
	hostile := bytes.Replace(labelPayload(2, "🐛 '; DROP TABLE \"x\"\x00"), []byte("9007199254740993"), []byte("2"), 1)
	r.expect(r.post(r.server, signed("issues", "text", hostile)), 202, "true")
	r.want("🐛 '; DROP TABLE \"x\"\uFFFD", `SELECT label_name FROM issue_labels_by_actor WHERE issue_number = 2`)

	for n, sender := range map[int]string{3: `"sender":null,"x"`, 4: `"x"`} {
		r.deliver(signed("issues", sender, bytes.Replace(labelPayload(n, "bug"), []byte(`"sender"`), []byte(sender), 1)))
		r.want("<nil> <nil>", `SELECT actor_github_id, actor_login FROM label_events WHERE target_number = $1`, n)
	}
}

func TestDatabaseDownGives503(t *testing.T) {
	t.Parallel()
	cluster := testrig.Cluster(t)
	r := newHubRigOn(t, fakegithub.Options{}, cluster.URL())
	r.serve()
	r.deliver(labelDelivery("before", 1))
	cluster.Stop()
	for _, d := range []forge.Delivery{labelDelivery("during", 2), installDelivery("install", 1), renameDelivery("rename")} {
		r.expect(r.post(r.server, d), 503, "redeliver")
	}
	r.expect(r.call(http.MethodGet, "/api/v1/health", ""), 503, "database")
	cluster.Start()
	testrig.Eventually(t, patience, "a redelivery to succeed", func() bool { return r.post(r.server, labelDelivery("during", 2)).Status == 202 })
	r.db.Reset()
	r.want("2", countSQL)
}

func TestServeRefusesToRunWithoutSecrets(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	for _, name := range []string{"GITHUB_WEBHOOK_SECRET", "API_KEYS"} {
		if _, stderr, code := testrig.Run(t, append(r.env, name+"= "), "serve"); code != 2 || !strings.Contains(stderr, name) {
			t.Errorf("with a blank %s: exit %d, %s", name, code, stderr)
		}
	}
}

func TestOwnersAndRotatedSecrets(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	d := labelDelivery("one", 1)
	r.expect(r.post(r.serve("ALLOWED_OWNERS=others"), d), 403, "ALLOWED_OWNERS")
	r.expect(r.post(r.server, installDelivery("install", 1)), 403, "ALLOWED_OWNERS")
	r.want("0", claimsSQL)

	r.serve("ALLOWED_OWNERS=others, ACME ", "GITHUB_WEBHOOK_SECRET=new", "GITHUB_WEBHOOK_SECRET_PREVIOUS="+hookSecret)
	r.expect(r.post(r.server, d), 202, "true")
	d = labelDelivery("two", 2)
	d.Header.Set("X-Hub-Signature-256", fakegithub.Sign("new", d.Body))
	r.expect(r.post(r.server, d), 202, "true")
	r.expect(r.post(r.serve("GITHUB_WEBHOOK_SECRET=new"), labelDelivery("three", 3)), 401, "signature")
	r.want("2", countSQL)
}

func TestAnotherWritersRowShowsInTheViews(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.run("migrate")
	insert := func(action string, at time.Time) {
		r.query(`INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp")
			VALUES ('Acme/Old', 4, 'pr', 'bug', $1, '7', 'ann', $2)`, action, at)
	}
	r.query(`INSERT INTO maintainers (repo_full_name, github_id, association) VALUES ('acme/old', '7', 'OWNER')`)
	const view = `SELECT repo_full_name, pr_number, label_name, actor_github_id, actor_association FROM pr_labels_by_actor`
	insert("labeled", time.Unix(100, 0))
	r.want("Acme/Old 4 bug 7 OWNER", view)
	insert("unlabeled", time.Unix(200, 0))
	r.want("", view)
}
