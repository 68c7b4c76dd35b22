package query_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

func (b bed) wantRefused(err error, want string) {
	b.Helper()
	if !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
		b.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func TestAQuestionRefusesWhatItCannotObey(t *testing.T) {
	b := newBed(t)
	scope := b.Repo("acme/widgets").Scope()
	for params, want := range map[string]string{
		"since=2025": "set at to merged or closed", "at=2025-03-04&until=2025": "set at to merged or closed", "only=estimated": "no present label", "only=done": "no part",
	} {
		_, err := b.Answers.Labels(t.Context(), scope, b.filter(params), query.All)
		b.wantRefused(err, want)
		b.wantRefused(b.Answers.StreamLabels(t.Context(), scope, b.filter(params), func(query.LabelPage, []query.PresentLabel) error {
			t.Errorf("%s: the stream began", params)
			return nil
		}), want)
	}
	_, err := b.Answers.Times(t.Context(), scope, b.filter("at=merged"))
	b.wantRefused(err, "give a time")
	_, err = b.Answers.Waiting(t.Context(), scope, b.filter("status=closed"), query.All)
	b.wantRefused(err, "only open targets wait")
}

func TestDaysWeeksAndMonthsBeginInTheZone(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 31.1).Add("bug", ann, 32.1) // Monday 31 March and 1 April, at 02:24 UTC
	repo.Read()
	for zone, want := range map[string]string{
		"UTC":                 "2025-03-30 [0 0 1]; month 2025-04; week 2025-03-31",
		"America/Los_Angeles": "2025-03-30 [0 1 1]; month 2025-03; week 2025-03-24",
	} {
		days, err := b.Answers.Days(t.Context(), repo.Scope(), b.filter("since=2025-03-30&until=2025-04-01&tz="+zone), time.Now())
		b.Must(err)
		times, err := b.Answers.Times(t.Context(), repo.Scope(), b.filter("by=month&tz="+zone))
		b.Must(err)
		flows, err := b.Answers.Flow(t.Context(), repo.Scope(), b.filter("by=week&tz="+zone))
		b.Must(err)
		b.want(zone, fmt.Sprint(days.Days[0], " ", days.Items[0].OpenTargets, "; month ", *times.Items[0].Period, "; week ", *flows.Items[0].Period), want)
	}
}

func TestOnlyAPullRequestIsOnItsWayToAMerge(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Do(timeline.Close, ann, 2)
	repo.Open(issue, bob, 1)
	repo.Open(pr, bob, 1).Do(timeline.Close, ann, 2)
	repo.Open(pr, bob, 1).Do(timeline.Merge, ann, 2)
	repo.Read()
	b.want("outcomes", lines(collect(b, b.Answers.StreamFlowTargets, repo.Scope(), b.filter("to=merged")), func(t query.FlowTarget) string {
		return fmt.Sprint(t.TargetNumber, " ", t.Outcome)
	}), "3 abandoned; 4 done")
}

func TestAnIssueThatMovedWithinTheScopeCountsOnce(t *testing.T) {
	b := newBed(t)
	from, to, acme := b.Repo("acme/from"), b.Repo("acme/to"), query.Scope{Owner: "acme"}
	old := from.Open(issue, bob, 1).Add("bug", bob, 2)
	from.Open(issue, bob, 1).Add("docs", ann, 2) // opened in the same second, and it stayed
	from.Read()
	b.Exec(`UPDATE lt_targets SET read_began_at = $1`, querytest.Day(3))
	to.Open(issue, bob, 1).Add("bug", bob, 2).MovedInAt = querytest.Day(4)
	to.Read()
	once := func() {
		t.Helper()
		b.wantLabels(acme, repoLabelLine, map[string]string{"at=2025-03-03": "acme/from 2 docs ann; acme/to 1 bug bob"})
		days, err := b.Answers.Days(t.Context(), acme, b.filter("period=2025-03-03&label=bug"), time.Now())
		b.Must(err)
		times, err := b.Answers.Times(t.Context(), acme, b.filter("label=bug"))
		b.Must(err)
		flows, err := b.Answers.Flow(t.Context(), acme, b.filter("to=bug"))
		b.Must(err)
		b.want("counts", fmt.Sprint(days.Items[0].OpenTargets[0], times.Items[0].Intervals, flows.Items[0].Count, b.signs(acme, "sign=own_target", query.All).Total()), "1 1 1 1")
		b.wantLabels(from.Scope(), labelLine, map[string]string{"at=2025-03-03": "1 bug bob; 2 docs ann"})
	}
	once() // before anything has told that it left
	old.Gone = timeline.Transferred
	from.Read()
	once()
}

func TestATargetThatIsGoneSaysSoAtItsClose(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	for gone, want := range map[timeline.Gone]string{timeline.Deleted: "was deleted", timeline.Transferred: "was transferred", timeline.Missing: "was deleted or transferred"} {
		target := repo.Open(issue, bob, 1).Add("bug", ann, 2)
		target.Gone = gone
		repo.Read()
		_, err := b.Answers.Labels(t.Context(), target.Scope(), b.filter("at=closed"), query.All)
		b.wantRefused(err, want)
	}
}
