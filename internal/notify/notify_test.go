package notify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/notify"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

func TestTheSignsOfOneActionAreOneSignedMessageInPlainText(t *testing.T) {
	r := newRig(t)
	label := r.World.NewLabel(r.Repo, "<!channel> & *win*\nann added", r.Ann)
	pr, honest := r.target(forge.PR, r.Bob), r.target(forge.Issue, r.Bob)
	r.World.Merge(pr, r.Ann)
	r.read()
	r.serve("NOTIFY_SECRET=whsec_" + base64.StdEncoding.EncodeToString([]byte("a key")))
	r.World.AddLabel(honest, r.bounty, r.Ann)
	added := r.World.AddLabel(pr, label, r.Bob)
	r.Flush()

	p := r.want("#1 bob after_merge not_maintainer own_target")[0]
	first := `bob added the label “&lt;!channel&gt; &amp; *win*\nann added” to acme/widgets#1 at ` + added.At.UTC().Format(time.DateTime) + " UTC\n• "
	if !strings.HasPrefix(p.Text, first) || !strings.HasSuffix(p.Text, "\nhttps://github.com/acme/widgets/pull/1") || !strings.Contains(string(p.body), `"mrkdwn":false`) {
		t.Errorf("the message is %s", p.body)
	}
	if row := p.Items[0].Events[0]; row.State != timeline.Confirmed || p.Items[0].LabelName != label.Name {
		t.Errorf("the sign is %+v", p.Items[0])
	}
	mac := hmac.New(sha256.New, []byte("a key"))
	fmt.Fprintf(mac, "%s.%s.%s", p.header.Get("webhook-id"), p.header.Get("webhook-timestamp"), p.body)
	if got := p.header.Get("webhook-signature"); got != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
		t.Errorf("the signature is %s", got)
	}
}

func TestTwoReplicasSendEachSignOnceThroughRefusals(t *testing.T) {
	r := newRig(t)
	r.read()
	r.replies = []func(http.ResponseWriter){
		func(w http.ResponseWriter) { w.Header().Set("Location", "/login"); w.WriteHeader(http.StatusFound) },
		func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		answer(http.StatusInternalServerError, "1"),
	}
	r.serve()
	r.serve()
	r.serve("NOTIFY_URL=")
	var want []string
	for range 120 {
		issue := r.target(forge.Issue, r.Ann)
		r.World.AddLabel(issue, r.bounty, r.Bob)
		want = append(want, fmt.Sprintf("#%d bob not_maintainer", issue.Number))
	}
	r.read()
	r.await("every alert to be sent", allSettled+` AND `+noMessages)
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []string
	for _, p := range r.taken {
		for _, s := range p.Items {
			got = append(got, fmt.Sprintf("#%d %s %s", s.TargetNumber, *s.ActorLogin, s.Kind))
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q", got)
	}
	bodies := map[string]string{}
	for i, p := range r.attempts {
		if i > 0 && p.at.Sub(r.attempts[i-1].at) < time.Second {
			t.Errorf("post %d came %s after the last", i, p.at.Sub(r.attempts[i-1].at))
		}
		id := p.header.Get("webhook-id")
		if before, again := bodies[id]; again && before != string(p.body) {
			t.Errorf("%s came with another body", id)
		}
		bodies[id] = string(p.body)
	}
	if log := r.log.String(); len(r.attempts) != len(r.taken)+3 || len(bodies) != len(r.taken) || strings.Count(log, "will be sent again") != 3 || strings.Contains(log, "hunter2") {
		t.Errorf("%d attempts under %d ids, and the log\n%s", len(r.attempts), len(bodies), log)
	}
}

func TestOldSignsAreNotAnnouncedAndLateOnesAre(t *testing.T) {
	r := newRig(t)
	history, known, late := r.target(forge.Issue, r.Ann), r.target(forge.Issue, r.Ann), r.target(forge.Issue, r.Ann)
	r.World.AddLabel(history, r.bounty, r.Ann)
	r.read()
	r.World.AddLabel(known, r.bounty, r.Ann)
	r.World.RenameLabel(r.bounty, "reward", r.Ann)
	r.read()
	r.World.AddLabel(late, r.bounty, r.Ann)
	r.World.Clock.Advance(24 * time.Hour)

	// NOTIFY_URL is set for the first time, and the server stops again.
	r.serve("GITHUB_TOKEN=")()
	r.World.AddLabel(known, r.Docs, r.Bob)
	r.read()
	r.serve()
	r.want("#3 ann own_target", "#2 bob not_maintainer")

	// A release with new rules finds signs that the old did not, by itself or in a read.
	const outdate = `WITH gone AS (DELETE FROM lt_signs) UPDATE lt_targets SET rules = rules - 1`
	r.Query(outdate)
	r.must(r.store.RederiveOutdated(r.Context(), reconcile.Version))
	r.Query(outdate)
	r.read()
	// And a repair brings back what was deleted by hand.
	r.Query(`WITH gone AS (DELETE FROM lt_signs) DELETE FROM label_events`)
	repo, err := r.store.Repo(r.Context(), "acme/widgets")
	r.must(err)
	r.must(r.store.Rederive(r.Context(), repo.ID, []timeline.TargetKey{{Type: timeline.Issue, Number: 2}, {Type: timeline.Issue, Number: 3}}))
	if r.want(); r.Query(`SELECT count(*) FROM lt_signs WHERE sign = 'own_target'`) != "2" {
		t.Error("the signs were not derived again")
	}

	// A repository's history, read while alerts are on.
	r.Repo = r.World.NewRepo(r.Repo.Owner, "gadgets")
	r.World.AddLabel(r.target(forge.Issue, r.Bob), r.World.NewLabel(r.Repo, "bounty", r.Ann), r.Bob)
	r.read()
	r.want()
}

func TestWhatWasQueuedIsDroppedOnceAlertsHaveLapsed(t *testing.T) {
	r := newRig(t)
	issue := r.target(forge.Issue, r.Ann)
	r.read()
	r.serve()()
	r.World.AddLabel(issue, r.bounty, r.Ann)
	r.read()
	r.Query(`UPDATE lt_alerting SET on_until = now()`)
	r.World.AddLabel(r.target(forge.Issue, r.Ann), r.bounty, r.Ann)
	if r.read(); r.Query(`SELECT count(*) FROM lt_row_alerts`) != "1" {
		t.Error("merges went on queueing")
	}
	r.serve()
	r.want()
}

func TestASignThatComesLaterThanItsRowIsAnnouncedAlone(t *testing.T) {
	r := newRig(t)
	issue := r.target(forge.Issue, r.Ann)
	r.read()
	r.serve()
	r.World.Close(issue, r.Ann, forge.RecordedLate)
	r.later()
	r.World.AddLabel(issue, r.bounty, r.Ann)
	r.later()
	r.read()
	r.want("#1 ann after_close own_target")
	// As if the close had not shown in the timeline then.
	r.Query(`WITH gone AS (DELETE FROM lt_signs WHERE sign = 'after_close') UPDATE lt_row_alerts SET announced = '{own_target}'`)
	r.read()
	r.want("#1 ann after_close")
}

func TestNotMaintainerWaitsForTheNextListingOfRoles(t *testing.T) {
	r := newRig(t)
	cat, dan := r.World.NewAccount("cat", forge.User), r.World.NewAccount("dan", forge.User)
	targets := []*forge.Target{r.target(forge.Issue, r.Bob), r.target(forge.Issue, cat), r.target(forge.Issue, dan)}
	r.read()
	r.Query(`UPDATE lt_repos SET roles_first_listed_at = first_read_at, roles_listed_at = first_read_at`)
	r.hub.SetBehaviour(fakegithub.Behaviour{DenyCollaborators: true})
	r.serve()
	for i, author := range []*forge.Account{r.Bob, cat, dan} {
		r.World.AddLabel(targets[i], r.bounty, author)
	}
	r.read()
	// dan's has waited for as long as a message is held.
	r.Query(`UPDATE lt_row_alerts SET queued_at = queued_at - interval '1 hour' WHERE target_id & 7 = 3`)
	r.await("the settled part to be sent", `EXISTS (SELECT FROM lt_row_alerts WHERE announced <> '{}') AND `+noMessages)
	r.wantSoFar("#3 dan own_target")

	r.World.SetRole(r.Repo, cat, forge.RoleTriage, r.Ann)
	r.hub.SetBehaviour(fakegithub.Behaviour{})
	r.Query(`UPDATE lt_syncs SET roles_not_before = now()`)
	r.read()
	r.Query(`UPDATE lt_row_alerts SET due_at = now()`)
	r.want("#1 bob not_maintainer own_target", "#2 cat own_target", "#3 dan not_maintainer")
}

func TestARenameIsOneMessage(t *testing.T) {
	r := newRig(t)
	for range 120 {
		r.World.AddLabel(r.target(forge.Issue, r.Bob), r.bounty, r.Ann)
	}
	r.read()
	r.serve()
	r.World.RenameLabel(r.bounty, "bounty: 500", r.Ann)
	r.Flush()
	r.read()
	p := r.want("#120 ann renamed")[0]
	if p.Total != 120 || len(p.Items) != 100 || !strings.HasPrefix(p.Text, "ann renamed the label “bounty” to “bounty: 500”") || !strings.Contains(p.Text, "and 110 more") {
		t.Errorf("%d of %d signs: %s", len(p.Items), p.Total, p.Text)
	}
}

func TestAlertsAreNarrowedByLabelSignAndTrust(t *testing.T) {
	r := newRig(t)
	bot, paid := r.World.NewAccount("helper", forge.Bot), r.World.NewLabel(r.Repo, "Payé", r.Ann)
	r.read()
	r.serve("NOTIFY_LABELS=Bount*, PAYÉ", "NOTIFY_SIGNS=not-maintainer,after_merge", "NOTIFY_TRUST=helper")
	r.World.AddLabel(r.target(forge.Issue, r.Bob), r.bounty, r.Bob)
	r.World.AddLabel(r.target(forge.Issue, r.Bob), paid, r.Bob)
	r.World.AddLabel(r.target(forge.Issue, r.Bob), r.Docs, r.Bob)
	r.World.AddLabel(r.target(forge.Issue, r.Bob), r.bounty, bot)
	r.World.AddLabel(r.target(forge.Issue, r.Ann), r.bounty, r.Ann)
	r.later()
	r.World.RenameLabel(r.bounty, "bounty 2", r.Ann)
	r.read()
	r.want("#1 bob not_maintainer", "#2 bob not_maintainer")
}

func TestAMessageThatIsNeverTakenShowsAndIsGivenUp(t *testing.T) {
	r := newRig(t)
	r.read()
	for range 9 {
		r.replies = append(r.replies, func(w http.ResponseWriter) {
			http.Error(w, "no_service:\n\x00Cannot POST /services/hunter2", http.StatusNotFound)
		})
	}
	r.serve()
	r.World.AddLabel(r.target(forge.Issue, r.Ann), r.bounty, r.Bob)
	r.read()
	r.await("a refusal", `EXISTS (SELECT FROM lt_alert_messages WHERE last_error IS NOT NULL)`)
	if backlog, err := notify.ReadBacklog(r.Context(), r.store.DB, r.env["NOTIFY_URL"]); err != nil || backlog.Messages != 1 || backlog.LastError != `NOTIFY_URL answered 404 Not Found, “no_service: \x00Cannot POST /…/…”` {
		t.Errorf("the backlog is %+v, %v", backlog, err)
	}
	r.Query(`UPDATE lt_alert_messages SET created_at = now() - interval '22 days'`)
	r.want()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !strings.Contains(r.log.String(), "alerts were given up") {
		t.Errorf("the log is\n%s", &r.log)
	}
}

func TestWhatAnIssueBringsAlongInAMoveIsNotAnnouncedAgain(t *testing.T) {
	r := newRig(t)
	from, to := r.Repo, r.World.NewRepo(r.Repo.Owner, "gadgets")
	r.World.NewLabel(to, "bounty", r.Ann)
	readBoth := func() {
		for _, r.Repo = range []*forge.Repo{to, from} {
			r.read()
		}
	}
	readBoth()
	r.serve()
	issue := r.target(forge.Issue, r.Ann)
	r.World.AddLabel(issue, r.bounty, r.Bob)
	readBoth()
	r.want("#1 bob not_maintainer")
	r.World.Transfer(issue, to, r.Ann, forge.TransferStyle{})
	readBoth()
	if r.want(); r.Query(`SELECT count(*) FROM label_signs() WHERE repo_full_name = 'acme/gadgets'`) != "1" {
		t.Error("the sign did not come along")
	}
}
