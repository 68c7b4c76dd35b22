package reconcile

import (
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

const day = 24 * 60 * 60

func TestMisdatedSightings(t *testing.T) {
	for _, c := range []struct {
		name, events, sightings string
		arrivals                []int
		readAt                  int
		on                      bool
		want                    string
	}{
		{"a day ahead, with no read", "", "+86400A -500B", []int{1, 500}, -1, false, "+1A:p -500B:p"},
		{"a day ahead", "+0A -500B", "+86400A -500B", []int{1, 500}, 510, false, "+0A:c -500B:c"},
		{"a day ahead, twice, and late", "+0A -500B", "+86400A +86400A", []int{900, 901}, 1000, false, "+0A:c -500B:c"},
		{"a day ahead, once that day is past", "+0? -500B", "+86400A", []int{1}, 2 * day, false, "+0A:c -500B:c"},
		{"a day ahead, beside another's later add", "+0A -500B +86400C", "+86400A", []int{1}, 2 * day, true, "+0A:c -500B:c +86400C:c on:C"},
		{"a clock 30 s ahead", "+30A", "+30A -40A", []int{0, 10}, 5, true, "+30A:c -40A:p"},
		{"our clock ten minutes slow", "+600A", "+600A", []int{0}, 700, true, "+600A:c on:A"},
		{"the last of three is 5 minutes early", "+400A -404A +408A", "+400A -404A +108A", []int{400, 404, 408}, 410, true, "+400A:c -404A:c +408A:c on:A"},
		{"the same, twice", "+400A -404A +408A", "+400A -404A +108A +108A", []int{400, 404, 408, 409}, 500, true, "+400A:c -404A:c +408A:c on:A"},
		{"the same, with the removal's lost", "+400A -404A +408A", "+400A +108A", []int{400, 408}, 500, true, "+400A:c -404A:c +408A:c on:A"},
		{"the same, on a clock days behind", "+400A -404A +408A", "+400A -404A +108A", []int{2 * day, 2 * day, 2 * day}, 3 * day, true, "+400A:c -404A:c +408A:c on:A"},
		{"early, by another", "+400A -404A +408A", "+400A -404A +108B", []int{400, 404, 408}, 500, true, "+108B:u +400A:c -404A:c +408A:c on:A"},
		{"on time, with no event", "+400A -404A +408A", "+400A -404A +108A", []int{400, 404, 108}, 500, true, "+108A:u +400A:c -404A:c +408A:c on:A"},
	} {
		ev := evidence(c.events, c.sightings, c.readAt, c.on)
		for i, at := range c.arrivals {
			ev.Sightings[i].ReceivedAt = sec(at)
		}
		stated := ev.Sightings[0].At
		if got := describe(Target(ev, window)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
		if !ev.Sightings[0].At.Equal(stated) {
			t.Errorf("%s: the evidence was changed", c.name)
		}
	}
}

func targetAt(status timeline.Status, updated int) timeline.Target {
	t := timeline.Target{Status: status, CreatedAt: epoch, UpdatedAt: sec(updated)}
	if status != timeline.Open {
		t.ClosedAt = t.UpdatedAt
	}
	if status == timeline.Merged {
		t.MergedAt = t.UpdatedAt
	}
	return t
}

func TestATargetDatedAheadDoesNotOutrankWhatFollows(t *testing.T) {
	type step func(*Record)
	hook := func(target timeline.Target, at int) step {
		return func(r *Record) { r.AddDelivery(sec(at).String(), &timeline.TargetChange{Target: target}, sec(at)) }
	}
	read := func(target timeline.Target, at int) step {
		return func(r *Record) { r.AddRead(&timeline.Snapshot{Target: target}, sec(at), sec(at)) }
	}
	stored := func(target timeline.Target, marked int) step {
		return func(r *Record) { r.Target, r.MarkedAt = target, sec(marked) }
	}
	openAhead, closedAhead, merged := targetAt(timeline.Open, day), targetAt(timeline.Closed, day), targetAt(timeline.Merged, 50)
	for name, c := range map[string]struct {
		steps []step
		want  timeline.Target
	}{
		"then a webhook":               {[]step{hook(openAhead, 10), hook(merged, 50)}, merged},
		"then a read":                  {[]step{hook(openAhead, 10), read(merged, 55)}, merged},
		"after the merge":              {[]step{hook(merged, 50), hook(targetAt(timeline.Merged, day), 60)}, merged},
		"a close":                      {[]step{hook(closedAhead, 50), read(targetAt(timeline.Closed, 50), 55)}, targetAt(timeline.Closed, 50)},
		"a close, and a reopening":     {[]step{hook(closedAhead, 50), read(targetAt(timeline.Open, 52), 55)}, targetAt(timeline.Open, 52)},
		"already stored":               {[]step{stored(openAhead, 10), read(merged, 55)}, merged},
		"stored, then a webhook":       {[]step{stored(openAhead, 10), hook(merged, 50)}, merged},
		"stored, and its day is past":  {[]step{stored(openAhead, 10), read(merged, 2*day)}, merged},
		"a stored close":               {[]step{stored(closedAhead, 10), read(targetAt(timeline.Open, 52), 2*day)}, targetAt(timeline.Open, 52)},
		"a lagging read still loses":   {[]step{hook(targetAt(timeline.Closed, 500), 500), read(targetAt(timeline.Open, 0), 502)}, targetAt(timeline.Closed, 500)},
		"also on a clock days behind":  {[]step{stored(targetAt(timeline.Closed, 500), day), read(targetAt(timeline.Open, 0), day+2)}, targetAt(timeline.Closed, 500)},
		"a clock 30 s ahead is obeyed": {[]step{hook(targetAt(timeline.Closed, 530), 500), hook(targetAt(timeline.Open, 520), 501)}, targetAt(timeline.Closed, 530)},
	} {
		var r Record
		for _, step := range c.steps {
			step(&r)
		}
		res := r.Derive(window)
		if life := res.Life; life.Status != c.want.Status || !life.ClosedAt.Equal(c.want.ClosedAt) || !life.MergedAt.Equal(c.want.MergedAt) {
			t.Errorf("%s: got %+v, want %+v", name, life, c.want)
		}
		for _, change := range res.States {
			if change.At.After(epoch.Add(time.Hour)) {
				t.Errorf("%s: got %+v, dated ahead", name, change)
			}
		}
	}
}
