package web

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"labeltrail/internal/fake/forge"
)

const issuePath = "/issues/acme/widgets/1"

func TestUnconfirmedRowSaysWhetherItHoldsALabelOn(t *testing.T) {
	r := newRig(t)
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault")
	r.on(2, 0)
	r.SetHidden(r.AddLabel(issue, r.bug, r.ann), true)
	r.on(3, 0)
	r.Phantom(issue, forge.Labeled, r.docs, r.bob)
	r.deliver()
	r.read()
	r.get(issuePath).see(".present .chip", "bug").
		seePart("details:has(.chip:contains(bug)) .evidence", "this row gets the credit").
		seePart("details:has(.chip:contains(docs)) .evidence", "turns nothing on or off")
}

func TestLongHistoryKeepsItsNewestRows(t *testing.T) {
	r := newRig(t)
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault")
	for range maxRows/2 + 1 {
		r.Clock.Advance(time.Minute)
		r.AddLabel(issue, r.bug, r.ann)
		r.Clock.Advance(time.Minute)
		r.RemoveLabel(issue, r.bug, r.ann)
	}
	r.on(9, 0)
	r.AddLabel(issue, r.docs, r.bob)
	r.read()
	r.get(issuePath).see("#history li:last-child .what .chip", "docs").seePart("#history", "The oldest 3 rows are left out").see(".lane-name", "bug; docs")
}

func TestFixedLinkToARelativeMoment(t *testing.T) {
	r := newRig(t)
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	r.get(issuePath+"?at=yesterday").click(".fixed").see("[name=at]", utcDate(time.Now().Add(-day))+"T23:59:59Z").see(".fixed", "")
	r.get(issuePath+"?at=2025-03-04").see(".fixed", "")
}

func TestGoneTarget(t *testing.T) {
	r := newRig(t)
	other := r.NewRepo(r.acme, "gadgets")
	deleted, moved := r.Open(r.repo, forge.Issue, r.bob, "Spam", r.bug), r.Open(r.repo, forge.Issue, r.bob, "Misfiled", r.bug)
	r.read(other)
	r.on(2, 0)
	r.Delete(deleted, r.ann)
	r.Transfer(moved, other, r.ann, forge.TransferStyle{})
	r.deliver()
	r.get(issuePath).see(".facts .status", "deleted").see(".note .what", "deleted (dated when noticed)").see("text.gone", "deleted")
	r.get("/issues/acme/widgets/2").see(".facts .status", "transferred").seePart(".note .what", "transferred to acme/gadgets#1")
	r.read(other)
	r.get("/issues/acme/gadgets/1").seePart(".note .what", "moved here").see("text.moved_in", "moved here")
}

// spans returns where the matching shapes of the first lane lie, as days of March 2025. The
// lane's first two dots, on the given days, set the scale.
func (v view) spans(selector string, firstDot, secondDot float64) string {
	number := func(e *goquery.Selection, name string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSuffix(e.AttrOr(name, ""), "%"), 64)
		v.must(err)
		return n
	}
	origin := number(v.Find(".lane .dot").Eq(0), "cx")
	perDay := (number(v.Find(".lane .dot").Eq(1), "cx") - origin) / (secondDot - firstDot)
	return strings.Join(v.Find(".lane").First().Find(selector).Map(func(_ int, e *goquery.Selection) string {
		from, end := number(e, "x"), ""
		if to := from + number(e, "width"); to < 99.9 {
			end = fmt.Sprintf("%.0f", firstDot+(to-origin)/perDay)
		}
		return fmt.Sprintf("%.0f-%s", firstDot+(from-origin)/perDay, end)
	}), " ")
}

func TestEveryChangeOfStateIsShown(t *testing.T) {
	r := newRig(t)
	pr := r.OpenDraft(r.repo, r.bob, "A change")
	r.read()
	r.get("/pulls/acme/widgets/1").see(".facts .tag", "draft")
	for day, step := range []func(){
		func() { r.AddLabel(pr, r.bug, r.ann) },
		func() { r.SetDraft(pr, false, r.bob) },
		func() { r.Close(pr, r.ann) },
		func() { r.AddLabel(pr, r.docs, r.ann) },
		func() { r.Reopen(pr, r.bob) },
		func() { r.Merge(pr, r.ann) },
	} {
		r.on(2*day+2, 0)
		step()
	}
	r.read()
	v := r.get("/pulls/acme/widgets/1").see(".facts .tag", "").see(".entry .lead", "After the close").see(".rail:not(.ticks) text", "merged; closed; reopened; ready for review").
		see(".entry .what", "ann write (assumed) added bug; ready for review by bob; closed by ann; ann write (assumed) added docs; reopened by bob; merged by ann")
	if got := v.spans(".after", 2, 8); got != "6-10 12-" {
		t.Errorf("it is drawn as closed on %s", got)
	}
}

func TestGuessIsMarkedWhereverItShows(t *testing.T) {
	r := newRig(t)
	pr := r.Open(r.repo, forge.PR, r.bob, "A change")
	r.on(2, 0)
	r.AddLabel(pr, r.bug, r.ann)
	r.on(4, 0)
	r.AddLabel(pr, r.docs, r.ann)
	r.DropLabel(pr, r.bug)
	r.on(6, 0)
	r.Merge(pr, r.ann)
	r.read()
	v := r.get("/pulls/acme/widgets/1?at=merged").see(".present .chip", "bug; docs").see(".present li:has(.estimated) .chip", "bug").
		see(".interval:has(.estimated) .chip", "bug").seePart(".note:has(.estimated)", "bug came off with no event, between 2 Mar 2025, 00:00:00 and this")
	if certain, possible := v.spans(".bar rect", 2, 4), v.spans(".possible", 2, 4); certain != "2-2" || possible != "2-" {
		t.Errorf("it is drawn as on for %s, and perhaps for %s", certain, possible)
	}
	r.get("/repos/acme/widgets/labels?at=merged").click(".total a:contains('1 estimated')").see(".item:has(.estimated) .chip", "bug").see(".item .chip", "bug")
	r.get("/repos/acme/widgets?since=2025-03-03&until=2025-03-03").see(".figures tbody tr", "2025-03-03 1 (1 estimated)")
}

func TestRolesAndNamesAreThoseOfTheTime(t *testing.T) {
	r := newRig(t)
	r.SetRole(r.repo, r.bob, forge.RoleRead, r.ann)
	pr := r.merged(r.repo, 2, r.ann, r.bob, "bounty-50")
	r.read()
	r.SetRole(r.repo, r.bob, forge.RoleMaintain, r.ann)
	r.RenameLabel(pr.Labels[0], "bounty-5000", r.ann)
	r.read()
	r.Clock.Set(time.Now().Add(time.Second))
	r.AddLabel(pr, r.docs, r.bob)
	r.deliver()
	r.get("/pulls/acme/widgets/1?at=merged").see(".present li", "bounty-50 by bob read (assumed); now named bounty-5000").
		see(".entry .role", "read (assumed); maintain (pending)")
	r.get("/repos/acme/widgets/labels").click(".total a:contains('1 pending')").see(".item .chip", "docs")
}

func TestWhatCameWithTheOpeningIsFoldedAway(t *testing.T) {
	r := newRig(t)
	issue := r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	r.get(issuePath).see("#opening[open] .chip", "bug").see(".present .muted:contains('No labels')", "") // there is nothing else to show
	r.on(2, 0)
	r.AddLabel(issue, r.docs, r.bob)
	r.read()
	r.get(issuePath).see("#opening:not([open]) .chip", "bug").see(".entry .tags", "with the opening; By its author Not a maintainer")
	for _, path := range []string{"/repos/acme/widgets", "/repos/acme/widgets/signs"} {
		r.get(path).see(".sign .chip", "docs; docs").see(".others a", "2 more").click(".others a").see(".sign .chip", "bug; bug").
			submit(".filters").seeColumn("#signs", "label_name", "bug; bug")
	}
}

// GitLab's times have milliseconds, which the page does not print.
func TestTimeTypedAsThePagePrintsIt(t *testing.T) {
	r := newRig(t)
	r.Open(r.repo, forge.Issue, r.bob, "A fault", r.bug)
	r.read()
	r.exec(`UPDATE label_events SET "timestamp" = '2025-03-04 14:05:00.678Z'; UPDATE lt_intervals SET started_at = '2025-03-04 14:05:00.678Z'`)
	v := r.get(issuePath)
	for _, typed := range []string{v.texts("summary.entry time"), "14:05 4 March 2025"} {
		v.submit(".moment", "at", typed).see(".present .chip", "bug").see("#history li:last-child .what", "As of here")
	}
	v.submit(".moment", "at", "4 Mar 2025, 14:04:59").see(".present li", "No labels.")
}
