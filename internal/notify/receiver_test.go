package notify_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/doctor"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
)

func answer(status int, retryAfter string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

// queue has bob add the label to so many issues while alerts are on and no server runs.
func (r *rig) queue(label *forge.Label, issues int) {
	r.read()
	r.serve("GITHUB_TOKEN=")()
	for range issues {
		r.World.AddLabel(r.target(forge.Issue, r.Ann), label, r.Bob)
	}
	r.read()
}

// letReplicasLook waits until each replica has had the chance to post twice.
func (r *rig) letReplicasLook() (attempts int) {
	r.await("every sign to have its message", allSettled)
	time.Sleep(2500 * time.Millisecond)
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.attempts)
}

func TestABurstOfOneKindIsOneMessage(t *testing.T) {
	r := newRig(t)
	r.queue(r.bounty, 100)
	r.World.AddLabel(r.target(forge.Issue, r.Ann), r.bounty, r.Ann)
	r.read()
	r.serve()
	p := r.want("#1 bob not_maintainer", "#101 ann own_target")[0]
	if p.Total != 100 || len(p.Items) != 100 || !strings.HasPrefix(p.Text, "100 label actions in acme/widgets") ||
		!strings.HasSuffix(p.Text, "bob added the label “bounty” to #10\nand 90 more\nhttps://github.com/acme/widgets") {
		t.Errorf("%d of %d signs: %s", len(p.Items), p.Total, p.Text)
	}
}

func TestRetryAfterPausesEveryReplica(t *testing.T) {
	for name, reply := range map[string]func(http.ResponseWriter){
		"429":             answer(http.StatusTooManyRequests, "3000"),
		"503 with a date": answer(http.StatusServiceUnavailable, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)),
		"200":             answer(http.StatusOK, "3000"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.replies = append(r.replies, reply)
			r.queue(r.bounty, 3)
			r.serve()
			r.serve()
			r.await("the pause", `EXISTS (SELECT FROM lt_alert_receivers WHERE next_post_at > now() + interval '40 minutes')`)
			if posts := r.letReplicasLook(); posts != 1 {
				t.Fatalf("%d posts", posts)
			}
			r.Query(`WITH m AS (UPDATE lt_alert_messages SET due_at = now()) UPDATE lt_alert_receivers SET next_post_at = now()`)
			r.await("every alert to be sent", noMessages)
		})
	}
}

func TestA410StopsAlertsUntilTheAddressChanges(t *testing.T) {
	r := newRig(t)
	r.replies = append(r.replies, answer(http.StatusGone, ""))
	r.queue(r.bounty, 2)
	stop := r.serve()
	r.await("the 410", `EXISTS (SELECT FROM lt_alert_receivers WHERE gone)`)
	stop()
	stop = r.serve()
	if posts := r.letReplicasLook(); posts != 1 {
		t.Errorf("%d posts", posts)
	}
	stop()
	report := doctor.Run(t.Context(), doctor.Options{Settings: r.settings("GITHUB_TOKEN="), Connect: func(context.Context) (*store.Store, error) { return r.store, nil }})
	if !slices.ContainsFunc(report.Checks, func(c doctor.Check) bool { return c.Broken() && strings.Contains(c.Detail, "410 Gone; 2 waiting") }) {
		t.Errorf("the doctor says %+v", report)
	}
	r.serve("NOTIFY_URL=" + r.env["NOTIFY_URL"] + "#2")
	r.want("#1 bob not_maintainer", "#2 bob not_maintainer")
}

func TestEachFormatHasItsOwnFieldsAndMentionsNobody(t *testing.T) {
	for format, fields := range map[string]string{
		"slack": "items mrkdwn repo_full_name text total unfurl_links", "discord": "allowed_mentions content flags", "google-chat": "text",
	} {
		t.Run(format, func(t *testing.T) {
			r := newRig(t)
			r.queue(r.World.NewLabel(r.Repo, "@channel <users/all> <!here> <@1> [pay](x) "+strings.Repeat("é", 150), r.Ann), 12)
			r.serve("NOTIFY_FORMAT=" + format)
			var body map[string]json.RawMessage
			testrig.Eventually(t, testrig.Patience, "the message", func() bool {
				r.mu.Lock()
				defer r.mu.Unlock()
				return len(r.taken) > 0 && json.Unmarshal(r.taken[0].body, &body) == nil
			})
			if got := strings.Join(slices.Sorted(maps.Keys(body)), " "); got != fields {
				t.Errorf("the fields are %s", got)
			}
			var text string
			r.must(json.Unmarshal(append(body["text"], body["content"]...), &text))
			if format == "discord" && string(body["allowed_mentions"]) != `{"parse":[]}` {
				t.Errorf("allowed_mentions is %s", body["allowed_mentions"])
			}
			for _, live := range []string{"@channel", " <users/all>", " <!here>", "<@1>", "]("} {
				if strings.Contains(text, live) {
					t.Errorf("%q is in %s", live, text)
				}
			}
			if len(text) > 2000 || !strings.Contains(text, "channel") || !strings.HasSuffix(text, "…\nhttps://github.com/acme/widgets") {
				t.Errorf("%d bytes: %s", len(text), text)
			}
		})
	}
}
