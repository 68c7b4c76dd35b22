package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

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
	testrig.Eventually(t, testrig.Patience, "a redelivery to succeed", func() bool { return r.post(r.server, labelDelivery("during", 2)).Status == 202 })
	r.Pool.Reset()
	r.Want("2", countSQL)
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
	r.hookPath = "/webhooks/github-app" // the route's other name
	r.expect(r.post(r.serve("ALLOWED_OWNERS=others"), d), 403, "ALLOWED_OWNERS")
	r.expect(r.post(r.server, installDelivery("install", 1)), 403, "ALLOWED_OWNERS")
	r.Want("0", claimsSQL)

	r.serve("ALLOWED_OWNERS=others, ACME ", "GITHUB_WEBHOOK_SECRET=new", "GITHUB_WEBHOOK_SECRET_PREVIOUS="+hookSecret)
	r.expect(r.post(r.server, d), 202, "true")
	d = labelDelivery("two", 2)
	d.Header.Set("X-Hub-Signature-256", fakegithub.Sign("new", d.Body))
	r.expect(r.post(r.server, d), 202, "true")
	r.expect(r.post(r.serve("GITHUB_WEBHOOK_SECRET=new"), labelDelivery("three", 3)), 401, "signature")
	r.Want("2", countSQL)
}

func TestAnotherWritersRowShowsInTheViews(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.run("migrate")
	insert := func(action string, at time.Time) {
		r.Query(`INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp")
			VALUES ('Acme/Old', 4, 'pr', 'bug', $1, '7', 'ann', $2)`, action, at)
	}
	r.Query(`INSERT INTO maintainers (repo_full_name, github_id, association) VALUES ('acme/old', '7', 'OWNER')`)
	const view = `SELECT repo_full_name, pr_number, label_name, actor_github_id, actor_association FROM pr_labels_by_actor`
	insert("labeled", time.Unix(100, 0))
	r.Want("Acme/Old 4 bug 7 OWNER", view)
	insert("unlabeled", time.Unix(200, 0))
	r.Want("", view)
}
