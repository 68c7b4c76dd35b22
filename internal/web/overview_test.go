package web

import (
	"net/http"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestApplyKeepsEveryFilter(t *testing.T) {
	r := newRig(t)
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault")
	r.on(2, 0)
	r.EditLabels(issue, r.bob, []*forge.Label{r.bug, r.docs, r.NewLabel(r.repo, "a, b", r.ann)}, nil)
	r.read()
	v := r.get("/repos/acme/widgets?label=bug&label=a,+b&sign=own_target&trust=x&trust=y").submit(".filters", "since", "2025-03-01")
	v.see("#times tbody th", "a, b; bug").see(".sign .tag", "By its author; By its author").see("[name=trust]", "x, y")
}

func TestThePeriodShownIsTheOneInTheBoxes(t *testing.T) {
	r := newRig(t)
	r.on(10, 12)
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	const path, boxes = "/repos/acme/widgets", "[name=since], [name=until]"
	r.get(path).see(boxes, "2024-12-11; 2025-03-10").see(".period", "From 11 Dec 2024, 00:00:00 to 10 Mar 2025, 23:59:59.").seePart("#chart p", "2024-12-11 to 2025-03-10")
	r.get(path+"?until=2025-03").see(boxes, "2025-01-01; 2025-03").see(".figures tbody tr:first-child", "2025-03-31 1")
	r.get(path+"?since=2999").see(".period", "From 1 Jan 2999, 00:00:00 on.").seePart(".warning", "begins in the future")
	r.get(path+"?since=2025-03-02&until=2025-03-01").status(http.StatusBadRequest).seePart(".problem", "swap since and until")
	r.get(path+"?since=1970&until=9999").seePart("#chart p", "to "+utcDate(time.Now())).see(".legend li", "bug 1")
	r.get(path+"?since=30d").see(".filters [aria-current]", "30 days").click(".fixed").see(".fixed", "").seePart("[name=until]", utcDate(time.Now()))
	for _, period := range []string{"since=today&until=today", "until=1971", "since=2d"} {
		r.get(path + "?" + period).status(http.StatusOK)
	}
}

func TestAPageTakesOneReportSlotAtATime(t *testing.T) {
	r := newRig(t)
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	tx, err := r.store.DB.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `LOCK TABLE lt_intervals, lt_signs`) // which only the reports read
	r.must(err)
	page := make(chan view)
	go func() { page <- r.get("/repos/acme/widgets") }()
	// Long enough for the others to have begun, if they were asked beside it.
	var waiting int
	testrig.Eventually(t, time.Minute, "a report to wait", func() bool {
		waiting, err = pg.One[int](t.Context(), r.store.DB, `
			SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
			HAVING min(query_start) < now() - interval '500 ms'`)
		return err == nil
	})
	r.must(tx.Rollback(t.Context()))
	if (<-page).status(http.StatusOK); waiting != 1 {
		t.Errorf("the page asked for %d reports at once", waiting)
	}
}

func utcDate(t time.Time) string { return t.UTC().Format(time.DateOnly) }
