package query_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// recorded is a line of a recording, and what a naive replay makes of it.
type recorded struct {
	Number   int
	Author   timeline.Actor
	Created  time.Time `json:"created_at"`
	Closed   time.Time `json:"closed_at"`
	Merged   time.Time `json:"merged_at"`
	Labels   []timeline.Label
	Events   []recordedEvent
	replayed []stretch
}

type recordedEvent struct {
	ID      int64
	Action  timeline.Action
	Label   string
	LabelID timeline.LabelID `json:"label_id"`
	At      time.Time        `json:"created_at"`
}

// stretch has no end while the label is on.
type stretch struct {
	label      string
	start, end time.Time
}

func (r *recorded) replay() {
	on := map[timeline.LabelID]int{}
	for _, e := range r.Events {
		if i, isOn := on[e.LabelID]; e.Action == timeline.Labeled && !isOn {
			on[e.LabelID], r.replayed = len(r.replayed), append(r.replayed, stretch{label: e.Label, start: e.At})
		} else if e.Action == timeline.Unlabeled && isOn {
			r.replayed[i].end = e.At
			delete(on, e.LabelID)
		}
	}
}

func (s stretch) holds(t time.Time) bool {
	return !s.start.After(t) && (s.end.IsZero() || s.end.After(t))
}

// seconds is how long the label had been on by a moment, before its target closed.
func (r *recorded) seconds(s stretch, moment time.Time) float64 {
	return max(slices.MinFunc([]time.Time{moment, cmp.Or(s.end, moment), cmp.Or(r.Closed, moment)}, time.Time.Compare).Sub(s.start).Seconds(), 0)
}

func (r *recorded) milestone(name string) time.Time {
	if i := slices.IndexFunc(r.replayed, func(s stretch) bool { return s.label == name }); i >= 0 {
		return r.replayed[i].start
	}
	return map[string]time.Time{"opened": r.Created, "closed": r.Closed}[name]
}

// loadMathlib stores mathlib4's pull requests, each label as one that still exists.
func (b bed) loadMathlib() (scope query.Scope, all []*recorded) {
	file, err := os.Open(testrig.Reference(b.TB, "timelines", "mathlib4.jsonl"))
	b.Must(err)
	defer file.Close()
	repo := b.Repo("leanprover-community/mathlib4").Stored
	reads := store.Reads{Repo: repo.ID, BeganAt: time.Now()}
	for lines := json.NewDecoder(file); lines.More(); {
		r := &recorded{}
		b.Must(lines.Decode(r))
		r.replay()
		s := timeline.Snapshot{Labels: r.Labels, Target: timeline.Target{
			TargetKey: timeline.TargetKey{Type: pr, Number: r.Number}, Author: r.Author, Status: timeline.Open, CreatedAt: r.Created, UpdatedAt: r.Created, ClosedAt: r.Closed, MergedAt: r.Merged,
		}}
		if !r.Merged.IsZero() {
			s.Status = timeline.Merged
		} else if !r.Closed.IsZero() {
			s.Status = timeline.Closed
		}
		for _, e := range r.Events {
			s.Events, s.Through = append(s.Events, timeline.Event{
				ID: e.ID, NodeID: fmt.Sprint(e.ID), Order: e.ID, Label: timeline.Label{ID: e.LabelID, Name: e.Label}, Action: e.Action, At: e.At,
			}), e.ID
		}
		all, reads.Snapshots = append(all, r), append(reads.Snapshots, s)
	}
	_, err = b.Store.ApplyReads(b.Context(), reads, nil)
	b.Must(err)
	b.Exec(`ANALYZE`)
	slices.SortFunc(all, func(a, b *recorded) int { return a.Number - b.Number })
	return query.Scope{Repo: repo}, all
}

// spread gives the count, median and 90th percentile of some lengths.
func spread(seconds []float64) string {
	slices.Sort(seconds)
	at := func(share float64) *float64 {
		if len(seconds) == 0 {
			return nil
		}
		whole, part := math.Modf(share * float64(len(seconds)-1))
		return new(seconds[int(whole)]*(1-part) + seconds[min(int(whole)+1, len(seconds)-1)]*part)
	}
	return figures(int64(len(seconds)), at(0.5), at(0.9))
}

func figures(count int64, median, p90 *float64) string {
	if median == nil {
		return fmt.Sprint(count)
	}
	return fmt.Sprintf("%d %.1f %.1f", count, *median, *p90)
}

// wantLines compares two lists, which must not be short, and shows where they first differ.
func (b bed) wantLines(what string, got, want []string) {
	b.Helper()
	if len(want) < 3 {
		b.Fatalf("%s: the naive answer is only %q", what, want)
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	b.want(what, strings.Join(got[same:], "; "), strings.Join(want[same:], "; "))
}

func TestListsAgreeWithANaiveReplayOfMathlib(t *testing.T) {
	b := newBed(t)
	scope, all := b.loadMathlib()
	b.checkPayout(all)
	b.checkQueue(scope, all)
	b.checkFlow(scope, all, "opened", "ready-to-merge")
	b.checkFlow(query.Scope{}, all, "awaiting-author", "closed")
	b.checkTimes(scope, all)
	b.checkTargets(scope, all)
	b.checkWorkingHours(scope, all)
}

// Its pull requests are closed by a bot, and not merged.
func (b bed) checkPayout(all []*recorded) {
	byAuthor := map[string][]string{}
	for _, r := range all {
		var found []string
		for _, s := range r.replayed {
			if r.Closed.Format("2006-01") == "2024-10" && s.holds(r.Closed) && strings.HasPrefix(s.label, "t-") {
				found = append(found, fmt.Sprint(r.Number, " ", s.label))
			}
		}
		slices.Sort(found)
		byAuthor[r.Author.Login], byAuthor[""] = append(byAuthor[r.Author.Login], found...), append(byAuthor[""], found...)
	}
	authors := slices.SortedFunc(maps.Keys(byAuthor), func(x, y string) int { return cmp.Or(len(byAuthor[y])-len(byAuthor[x]), cmp.Compare(x, y)) })
	for _, author := range authors[:3] {
		params := strings.TrimSuffix("at=closed&period=2024-10&label_glob=T-*&author="+author, "&author=")
		got := collect(b, b.Answers.StreamLabels, query.Scope{Owner: "leanprover-community"}, b.filter(params))
		b.wantLines("the payout of "+author, each(got, labelLine), byAuthor[author])
	}
}

func (b bed) checkQueue(scope query.Scope, all []*recorded) {
	type wait struct {
		since time.Time
		line  string
	}
	var want []wait
	now := time.Now()
	for _, r := range all {
		var running *stretch
		before, count, blocked := 0.0, 0, false
		for _, s := range r.replayed {
			switch {
			case s.label == "merge-conflict":
				blocked = blocked || s.end.IsZero()
			case s.label != "awaiting-author":
			case s.end.IsZero():
				running = &s
			default:
				before, count = before+r.seconds(s, now), count+1
			}
		}
		if running != nil && !blocked && r.Closed.IsZero() {
			want = append(want, wait{running.start, fmt.Sprintf("%d %d %.0f %d", r.Number, running.start.Unix(), before, count+1)})
		}
	}
	slices.SortStableFunc(want, func(x, y wait) int { return x.since.Compare(y.since) })
	got := collect(b, b.Answers.StreamWaiting, scope, b.filter("label=awaiting-author&without=merge-conflict"))
	b.wantLines("the queue", each(got, func(w query.Wait) string {
		if math.Abs(w.Seconds-now.Sub(w.Since).Seconds()) > 600 {
			b.Errorf("%d has waited %.0f s since %s", w.TargetNumber, w.Seconds, w.Since)
		}
		return fmt.Sprintf("%d %d %.0f %d", w.TargetNumber, w.Since.Unix(), w.TotalSeconds-w.Seconds, w.Stretches)
	}), each(want, func(w wait) string { return w.line }))
}

func (b bed) checkFlow(scope query.Scope, all []*recorded, from, to string) {
	done, waiting, months := map[string][]float64{}, map[string]int{}, map[string]bool{}
	for _, r := range all {
		start, end := r.milestone(from), r.milestone(to)
		if start.IsZero() {
			continue
		}
		month := start.Format("2006-01")
		if months[month] = true; !end.Before(start) {
			done[month] = append(done[month], end.Sub(start).Seconds())
		} else if end.IsZero() && r.Closed.IsZero() {
			waiting[month]++
		}
	}
	flows, err := b.Answers.Flow(b.Context(), scope, b.filter("by=month&from="+from+"&to="+to))
	b.Must(err)
	b.wantLines("the flow from "+from, each(flows.Items, func(f query.Flow) string {
		return fmt.Sprintln(*f.Period, figures(f.Count, f.Median, f.P90), f.Waiting)
	}),
		each(slices.Sorted(maps.Keys(months)), func(month string) string { return fmt.Sprintln(month, spread(done[month]), waiting[month]) }))
}

// checkTimes also holds the SQL function to the same figures.
func (b bed) checkTimes(scope query.Scope, all []*recorded) {
	f := b.filter("since=2024-09&until=2024-09&at=2024-10-15")
	lengths, finished := map[string][]float64{}, map[string][]float64{}
	for _, r := range all {
		closed := cmp.Or(r.Closed, time.Now())
		for _, s := range r.replayed {
			if s.start.Format("2006-01") != "2024-09" || s.start.After(closed) {
				continue
			}
			if lengths[s.label] = append(lengths[s.label], r.seconds(s, f.At.Last)); !s.holds(f.At.Last) || closed.Before(f.At.Last) {
				finished[s.label] = append(finished[s.label], r.seconds(s, f.At.Last))
			}
		}
	}
	want := each(slices.Sorted(maps.Keys(lengths)), func(name string) string { return fmt.Sprintln(name, spread(lengths[name]), spread(finished[name])) })
	times, err := b.Answers.Times(b.Context(), scope, f)
	b.Must(err)
	inSQL, err := pg.List(b.Context(), b.Store.DB, pgx.RowToStructByPos[query.LabelTime], `SELECT NULL::text, * FROM label_times_at($1, $2, $3, $4)`, scope.Name(), f.At.Last, f.Since, f.Until)
	b.Must(err)
	for what, items := range map[string][]query.LabelTime{"times": times.Items, "label_times_at": inSQL} {
		slices.SortFunc(items, func(x, y query.LabelTime) int { return cmp.Compare(x.LabelName, y.LabelName) })
		b.wantLines(what, each(items, func(t query.LabelTime) string {
			return fmt.Sprintln(t.LabelName, figures(t.Intervals, t.Median, t.P90), figures(t.Finished, t.FinishedMedian, t.FinishedP90))
		}), want)
	}
}
