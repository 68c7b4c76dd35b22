package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

func TestAPeriodIsAnsweredAsThingsStoodAtItsEnd(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, name := r.World, r.Repo.FullName()
		again, undone, reopened := r.Open(forge.Issue), r.Open(forge.Issue), r.Open(forge.Issue)
		for _, issue := range []*forge.Target{again, undone, reopened} {
			r.march(2)
			w.AddLabel(issue, r.Bug, r.Ann)
			r.march(3)
			w.Close(issue, r.Ann)
		}
		r.march(4)
		w.Reopen(undone, r.Ann)
		want := func(period, labels string) {
			r.Helper()
			wantAnswer(r, labels, describeLabels, "/api/v1/labels?at=closed&status=closed&period="+period, "labels", name, "--at=closed", "--status=closed", "--period", period)
		}
		r.march(33)
		r.settle()
		want("2025-03", "1 bug ann; 3 bug ann")
		w.Reopen(again, r.Bob)
		w.Reopen(reopened, r.Bob)
		w.AddLabel(again, r.Docs, r.Bob)
		r.march(35)
		w.Close(again, r.Bob)
		r.settle()
		want("2025-03", "1 bug ann; 3 bug ann")
		want("2025-04", "1 bug ann; 1 docs bob")
		if out := r.run("labels", name+"#3", "--at", "closed", "--period", "2025-03"); !strings.Contains(out, "bug") {
			r.Errorf("an issue that is open again:\n%s", out)
		}
		r.Want("1 bug; 1 docs", `SELECT target_number, label_name FROM labels_at_close ORDER BY 1, 2`)
	})
}

func TestWhatFollowsAMergeInItsSecondIsAfterIt(t *testing.T) {
	r := answersRig(t)
	w, pr := r.World, r.Open(forge.PR)
	approved, released := w.NewLabel(r.Repo, "approved", r.Ann), w.NewLabel(r.Repo, "released", r.Ann)
	r.answerAt(2, 0)
	w.AddLabel(pr, approved, r.Ann)
	w.Merge(pr, r.Ann)
	w.RemoveLabel(pr, approved, r.Bob)
	w.AddLabel(pr, released, r.Bob)
	r.Flush()
	r.backfill()
	for at, want := range map[string]string{"merged": "1 approved ann", "closed": "1 approved ann", "2025-03-02T00:00:00Z": "1 released bob"} {
		wantAnswer(r.rig, want, describeLabels, targetPath(pr)+"/labels?at="+at, "labels", "acme/widgets#1", "--at", at)
	}
	r.Want("approved; released", `SELECT label_name FROM label_signs() WHERE sign = 'after_merge' ORDER BY 1`)
	page := r.call("GET", "/pulls/acme/widgets/1", "").Body
	for order, text := range map[string]string{
		`(?s) labeled +approved.* merged .*unlabeled +approved.* labeled +released`: r.run("history", "acme/widgets#1"),
		`(?s)added.*status merged.*removed.*added`:                                  page[strings.Index(page, `id="history"`):],
	} {
		if !regexp.MustCompile(order).MatchString(text) {
			t.Errorf("not in the order %s:\n%s", order, text)
		}
	}
}

func TestAReopeningThatOnlyALaterPayloadProvesIsAGuess(t *testing.T) {
	r := answersRig(t)
	issue := r.Open(forge.Issue)
	r.World.AddLabel(issue, r.Bug, r.Ann)
	r.answerAt(2, 0)
	r.World.Close(issue, r.Ann)
	r.answerAt(20, 0)
	r.World.Reopen(issue, r.Ann, forge.NoHook)
	r.answerAt(33, 0)
	r.World.AddLabel(issue, r.Docs, r.Ann)
	r.Flush()
	r.expect(r.call("GET", targetPath(issue)+"/label-events", ""), http.StatusOK, `"estimated":true,"earliest_at":"2025-03-02T00:00:00Z","latest_at":"2025-04-02T00:00:00Z"`)
	r.expect(r.call("GET", "/issues/acme/widgets/1", ""), http.StatusOK, "with no event, between")
	if out := r.run("history", "acme/widgets#1"); !strings.Contains(out, "estimated: between 2025-03-02T00:00:00Z and 2025-04-02T00:00:00Z") {
		t.Errorf("the history:\n%s", out)
	}
	const march = widgetsAPI + "/labels?at=closed&period=2025-03"
	r.expect(r.call("GET", march, ""), http.StatusOK, `"estimated":1}`)
	r.backfill()
	r.expect(r.call("GET", march, ""), http.StatusOK, `"labels":0`)
}

func TestAnOwnersAnswersCountAMovedIssueOnce(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		other, issue, style := r.World.NewRepoWith(r.Owner, "other", r.repoSettings), r.Open(forge.Issue), forge.TransferStyle{}
		if r.repoSettings.Host != "" {
			style = fakegitlab.Move()
		}
		r.World.NewLabel(other, "bug", r.Ann)
		r.march(2)
		r.World.AddLabel(issue, r.Bug, r.Ann)
		r.settle()
		r.march(4)
		r.World.Transfer(issue, other, r.Bob, style)
		r.settle()
		got := answerLines(fetch[query.LabelPage](r, "/api/v1/labels?at=2025-03-03").Items, func(l query.PresentLabel) string { return l.Repo })
		if times := fetch[query.LabelTimes](r, "/api/v1/label-times"); got != other.FullName() || times.Items[0].Intervals != 1 {
			r.Errorf("the label is on %s, with the times %+v", got, times.Items)
		}
		r.wantRefusal("was transferred", "labels", r.Repo.FullName()+"#1", "--at", "closed")
	})
}

func TestAMoveWithAGroupsLabelsAnnouncesNothingAgain(t *testing.T) {
	r := pastRig(t, bothPlatforms()[1])
	var posts atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	t.Cleanup(receiver.Close)
	r.server.Terminate()
	r.serve("NOTIFY_URL=" + receiver.URL)
	other := r.World.NewRepoWith(r.Owner, "other", r.repoSettings)
	bounty := r.World.NewGroupLabel(r.Owner, "bounty")
	wantPosts := func(want int32) {
		t.Helper()
		r.settle()
		testrig.Eventually(t, testrig.Patience, "every alert to be sent", func() bool {
			return r.Query(`SELECT NOT EXISTS (SELECT FROM lt_row_alerts WHERE due_at IS NOT NULL) AND NOT EXISTS (SELECT FROM lt_alert_messages)`) == "true"
		})
		if posts.Load() != want {
			t.Errorf("%d alerts, want %d", posts.Load(), want)
		}
	}
	wantPosts(0)
	r.march(2)
	issue := r.Open(forge.Issue)
	r.World.AddLabel(issue, bounty, r.Bob)
	wantPosts(1)
	r.march(4)
	r.World.Transfer(issue, other, r.Ann, fakegitlab.Move())
	wantPosts(1)
	r.Want("true", `SELECT moved_in_at IS NULL FROM label_targets WHERE repo_full_name = $1`, other.FullName())
	got := answerLines(fetch[query.SignPage](r, "/api/v1/signs?sign=own_target,unconfirmed").Items, func(s query.Sign) string { return fmt.Sprint(s.Repo, " ", s.Kind) })
	if want := other.FullName() + " own_target"; got != want {
		t.Errorf("the signs are %s, want %s", got, want)
	}
}
