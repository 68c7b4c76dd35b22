package web

import (
	"net/http"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

func TestTargetsPage(t *testing.T) {
	r := newRig(t)
	r.Open(r.repo, forge.PR, r.bob, "Bare")
	r.Open(r.repo, forge.PR, r.bob, "Both", r.bug, r.docs)
	r.OpenDraft(r.repo, r.bob, "Early")
	r.NewLabel(r.repo, "unused", r.ann)
	r.read()
	r.get("/repos/acme/widgets").click(".tabs a:contains(Targets)").see(".total b", "3").see(".item .chip", "bug; docs").see("#labels option", "bug; docs; unused").
		submit(".filters", "without", "d*", "draft", "no").see(".item .target", "#1 Bare").seeColumn("#list", "title", "Bare")
}

func TestATrendHasEveryWeekAndLeadsToItsLists(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 4, r.bob, r.ann, "bug")
	for _, day := range []int{18, 19} {
		r.on(day, 9)
		issue := r.Open(r.repo, forge.Issue, r.bob, "Slow")
		r.on(2*day-15, 12)
		r.AddLabel(issue, r.bug, r.ann)
		r.on(day, 9)
	}
	r.on(40, 0)
	r.read()
	const path = "/repos/acme/widgets/flow?to=b*&by=week&since=2025-03-04&until=2025-03-23&within=1h&working_hours=Mon-Sun+9-17"
	flow := r.get(path).see("tbody th", "2025-03-17; 2025-03-10; 2025-03-03 part").see("[data-name=Met]", "0; 0; 1").
		seePart(".trend-note", "Recent weeks look faster").seePart(".clock", "only Mon-Sun 9-17 in UTC")
	if bars, parts := flow.Find(".lengths g").Length(), flow.Find(".lengths .part").Length(); bars != 3 || parts != 1 {
		t.Errorf("the chart has %d bars, %d of them for part of a week", bars, parts)
	}
	missed := flow.click("[data-name=Missed] a").see(".total b", "2").see(".item > span > b", "35h; 27h").see(".tabs [aria-current]", "Flow")
	if back := missed.click(".kinds a").see(".item > span > b", "27h; 35h").link(".back"); back != path {
		t.Errorf("the way back is %s", back)
	}
	r.get("/all/flow-targets?to=bug&back=//elsewhere.example").click(".back").see("#list h2", "From opened to bug")
	r.get("/all/label-times?by=week").see(".trend h3", "bug").see("tbody th", "2025-03-17 bug; 2025-03-03 bug")
}

func TestTabsKeepTheFilters(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "bug")
	r.read()
	from := r.get("/repos/acme/widgets/labels?at=merged&period=2025-03&label=bug&not_author=ann&status=merged&only=pending")
	for _, tab := range from.Find(".tabs a").EachIter() {
		if to := r.get(from.address(tab.AttrOr("href", ""))).status(http.StatusOK); tab.Text() != "Audit" && tab.Text() != "Payout" {
			to.see("[name=not_author]", "ann")
		}
	}
	from.click(".tabs a:contains(Times)").seePart("[name=label]", "bug").see("[name=period], [name=since]", "; 2025-03")
}

func TestNoFilterOrCountMisleads(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "docs")
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	r.get("/repos/acme/widgets/signs?sign=Put-Back&label=docs").see(".kinds [aria-current]", "Put back 0")
	r.get("/repos/acme/widgets").see(".legend .count", "1").submit(".filters", "status", "open").see(".legend li", "bug 1").see(".legend .count", "")
}

func TestWhatNeedsALookComesFirst(t *testing.T) {
	r := newRig(t)
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault")
	r.read(r.NewRepo(r.acme, "gadgets"))
	r.get("/").seePart("#webhook pre", "/webhooks/github")
	r.AddLabel(issue, r.bug, r.ann)
	r.deliver()
	r.exec(`UPDATE lt_targets SET read_began_at = NULL, read_due_at = now(), read_failures = 3, read_error = 'the timeline timed out'`)
	r.get("/").see("#webhook", "").see(".repos .repo", "widgets; gadgets").seePart(".notice", "the timeline timed out")
	r.get("/owners/acme").see("#repos > .repos .repo", "widgets").see("#repos + #chart h2", "Labels over time")
	r.get(issuePath).seePart(".warning", "The last read of acme/widgets issue 1 failed").seePart(".notice.bad", "The timeline timed out").see(".warning code", "labeltrail status")
}

func TestProse(t *testing.T) {
	const message = "at (2026-11-30T23:59:59.999999Z) is not \"`<b>` 2026-11-30T23:59:59Z\": run `a <b>`"
	const want = "at (1 Dec 2026, 00:59:59) is not &#34;`&lt;b&gt;` 2026-11-30T23:59:59Z&#34;: run <code>a &lt;b&gt;</code>"
	if got := prose(message, time.FixedZone("", 3600)); got != want {
		t.Errorf("got %s", got)
	}
}
