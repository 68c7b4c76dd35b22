package web

import (
	"testing"
	"time"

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
	r.get(issuePath+"?at=yesterday").click(".fixed").see("[name=at]", date(time.Now().Add(-day))+"T23:59:59.999999Z").see(".fixed", "")
	r.get(issuePath+"?at=2025-03-04").see(".fixed", "")
}
