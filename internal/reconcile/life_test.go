package reconcile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"labeltrail/internal/timeline"
)

// step is a delivery or a read, to be given to a record in any order.
type step func(*Record)

func described(status timeline.Status, updated, closed int) timeline.Target {
	t := timeline.Target{Status: status, CreatedAt: sec(1), UpdatedAt: sec(updated), Author: timeline.Actor{ID: 'Z', Login: "Z"}}
	if closed != 0 {
		t.ClosedAt = sec(closed)
	}
	if status == timeline.Merged {
		t.MergedAt = t.ClosedAt
	}
	return t
}

func stateReport(id int, a timeline.Action, at int) timeline.StateReport {
	return timeline.StateReport{ID: int64(id), Order: int64(id), Action: a, At: sec(at), Actor: timeline.Actor{ID: 'A', Login: "A"}}
}

func stateHook(id string, a timeline.Action, at int, as timeline.Target) step {
	return func(r *Record) {
		r.AddDelivery(id, &timeline.TargetChange{Target: as, States: []timeline.StateReport{stateReport(0, a, at)}}, sec(5000))
	}
}

func labelHook(word string, as timeline.Target) step {
	a, at, actor := action(word)
	return func(r *Record) {
		r.AddDelivery(word, &timeline.TargetChange{Target: as, Sightings: []timeline.Sighting{{Label: bug, Action: a, Actor: actor, At: at}}}, sec(5000))
	}
}

func stateRead(history timeline.StateHistory, as timeline.Target, events ...timeline.StateReport) step {
	return func(r *Record) {
		r.AddRead(&timeline.Snapshot{Target: as, States: events, StateHistory: history}, sec(9000), sec(9000))
	}
}

func describeLife(res Result) string {
	words := []string{string(res.Life.Status)}
	if res.Life.Draft {
		words = append(words, "draft")
	}
	if !res.Life.ClosedAt.IsZero() {
		words = append(words, fmt.Sprint("at ", second(res.Life.ClosedAt)))
	}
	for _, p := range res.Life.Closed {
		until := ""
		if !p.Until.IsZero() {
			until = fmt.Sprint(second(p.Until))
		}
		words = append(words, fmt.Sprintf("[%d,%s)", second(p.From), until))
	}
	for _, c := range res.States {
		words = append(words, fmt.Sprintf("%s:%d%s:%c", c.Action, second(c.At), who(c.Actor), c.State[0]))
		if !c.Latest.IsZero() {
			words = append(words, fmt.Sprintf("(%d~%d)", second(c.Earliest), second(c.Latest)))
		}
	}
	for _, s := range res.Derived().Signs {
		words = append(words, fmt.Sprintf("%s@%d", s.Kind, second(s.At)))
	}
	return strings.Join(words, " ")
}

func TestLifeInAnyOrder(t *testing.T) {
	const open, closed, merged = timeline.Open, timeline.Closed, timeline.Merged
	const all, closes = timeline.AllStates, timeline.ClosesOnly
	close1, reopen, close2 := stateHook("a", timeline.Close, 300, described(closed, 300, 300)),
		stateHook("b", timeline.Reopen, 900, described(open, 900, 0)), stateHook("c", timeline.Close, 1200, described(closed, 1200, 1200))
	whileClosed := labelHook("+600B", described(closed, 600, 300))
	hiddenReopening := stateReport(2, timeline.Reopen, 800)
	hiddenReopening.Actor = timeline.Actor{}
	draft := described(open, 300, 0)
	draft.Draft = true
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"close, add, reopen, close": {[]step{close1, whileClosed, reopen, close2},
			"closed at 1200 [300,900) [1200,) closed:300A:p reopened:900A:p closed:1200A:p after_close@600"},
		"the first close's webhook is lost": {[]step{whileClosed, reopen, close2},
			"closed at 1200 [300,900) [1200,) closed:300?:p reopened:900A:p closed:1200A:p after_close@600"},
		"the reopening's webhook is lost": {[]step{close1, labelHook("+950B", described(open, 950, 0))},
			"open [300,950) closed:300A:p reopened:950?:p (300~950)"},
		"close, reopen, close in one second": {[]step{close1, stateHook("b", timeline.Reopen, 300, described(open, 300, 0)), stateHook("c", timeline.Close, 300, described(closed, 300, 300))},
			"closed at 300 [300,) closed:300A:p reopened:300A:p closed:300A:p"},
		"a close with no closed_at": {[]step{stateHook("a", timeline.Close, 300, described(closed, 300, 0)), labelHook("+600B", described(closed, 600, 0))},
			"closed at 300 [300,) closed:300A:p after_close@600"},
		"webhooks, one of them twice, and the timeline": {[]step{close1, stateHook("again", timeline.Close, 300, described(closed, 300, 300)), reopen,
			stateRead(all, described(open, 900, 0), stateReport(1, timeline.Close, 301), stateReport(2, timeline.Reopen, 900))},
			"open [301,900) closed:301A:c reopened:900A:c"},
		"a close that the timeline lacks": {[]step{close1, stateRead(all, described(closed, 700, 300))}, "closed at 300 [300,) closed:300A:c"},
		"a close that never was":          {[]step{stateHook("a", timeline.Close, 300, described(open, 300, 0)), stateRead(all, described(open, 700, 0))}, "open closed:300A:u"},
		"a reopening that it lacks":       {[]step{stateRead(all, described(open, 700, 0), stateReport(1, timeline.Close, 300))}, "open closed:300A:c reopened:300?:c (300~700)"},
		"a reopening that only a webhook tells of": {[]step{reopen, stateRead(all, described(open, 950, 0), stateReport(1, timeline.Close, 300))},
			"open [300,900) closed:300A:c reopened:900A:c"},
		"the same, soon after one whose actor is hidden": {[]step{reopen,
			stateRead(all, described(open, 950, 0), stateReport(1, timeline.Close, 300), hiddenReopening, stateReport(3, timeline.Close, 850))},
			"open [300,800) [850,900) closed:300A:c reopened:800?:c closed:850A:c reopened:900A:c"},
		"a close that the timeline lacks, undone in its second": {[]step{close1, stateRead(all, described(open, 700, 0), stateReport(1, timeline.Reopen, 300))},
			"open closed:300A:c reopened:300A:c"},
		"a merge and its own close": {[]step{stateHook("m", timeline.Merge, 300, described(merged, 300, 300)), labelHook("-600B", described(merged, 600, 300)),
			stateRead(all, described(merged, 600, 300), stateReport(1, timeline.Merge, 301), stateReport(2, timeline.Close, 301))},
			"merged at 300 [301,) merged:301A:c unconfirmed@600"},
		"closed, labelled, reopened, merged": {[]step{close1, whileClosed, reopen, stateHook("m", timeline.Merge, 1200, described(merged, 1200, 1200)), labelHook("-1300Z", described(merged, 1300, 1200))},
			"merged at 1200 [300,900) [1200,) closed:300A:p reopened:900A:p merged:1200A:p after_close@600 after_merge@1300"},
		"a draft that no timeline lists": {[]step{stateHook("d", timeline.Draft, 300, draft), stateRead(closes, draft)}, "open draft drafted:300A:p"},
		"that draft's webhook twice": {[]step{stateHook("d", timeline.Draft, 300, draft), stateHook("again", timeline.Draft, 300, draft), stateRead(closes, draft)},
			"open draft drafted:300A:p"},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 40 {
				var r Record
				var res Result
				for _, step := range c.steps {
					step(&r)
					res = r.Derive(window)
				}
				if got := describeLife(res); got != c.want {
					t.Fatalf("got  %s\nwant %s", got, c.want)
				}
				random.Shuffle(len(c.steps), reflect.Swapper(c.steps))
			}
		})
	}
}

func TestACoveringReadOutranksADescriptionDatedALittleLater(t *testing.T) {
	var r Record
	labelHook("+890B", described(timeline.Closed, 910, 300))(&r)
	stateRead(timeline.AllStates, described(timeline.Open, 900, 0), stateReport(1, timeline.Close, 300), stateReport(2, timeline.Reopen, 900))(&r)
	if got, want := describeLife(r.Derive(window)), "open [300,900) closed:300A:c reopened:900A:c"; !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
