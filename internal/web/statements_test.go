package web

import (
	"net/http"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
)

func TestPayoutTabIsTheStatement(t *testing.T) {
	r := newRig(t)
	gadgets := r.NewRepo(r.acme, "gadgets")
	r.merged(r.repo, 2, r.bob, r.ann, "bounty-50")
	r.merged(gadgets, 3, r.bob, r.ann, "bounty-500")
	r.merged(gadgets, 4, r.ann, r.ann, "$7")
	r.merged(r.repo, 6, r.bob, r.ann, "bug")
	r.on(40, 0)
	r.read(gadgets)

	choose := r.get("/owners/acme").click(".tabs a:contains(Payout)").status(http.StatusOK).
		see("#choose .chip", "$7; bounty-50; bounty-500").see("#choose a", "Go by all of these; Go by $*; Go by bounty*").see(".line", "")
	lastMonth := choose.click("#choose a").click(".filters .choice a:contains('Last month')").see("[name=label_glob]", "$*; bounty*; ")
	march := lastMonth.submit(".filters", "period", "2025-03").
		see(".owed tbody tr", "ann – $7; bob 550 –").see("#paid .payee", "bob; bob").see("#paid .amount", "500; 50").see("#held .payee", "ann").
		seePart("#held .reasons", "The pull request's author merged it. self_merged").seeColumn("#totals", "verdict", "pay; pay; hold")
	march.click("#paid .target").see("h1", "Day 3 #1")
	march.submit(".filters", "allow", "self_merged, self_applied").see("#held", "").seePart("#paid .allowed", "Allowed: ")

	if name := march.click(".download").response.Header().Get("Content-Disposition"); !strings.Contains(name, "acme-payout-2025-03.csv") {
		t.Errorf("the file is saved as %s", name)
	}
	if saved := march.click(".saved[download='acme-payout-2025-03.json']").response.Body.String(); !strings.Contains(saved, `"statement":"payout"`) {
		t.Errorf("the JSON is %.300s", saved)
	}
}

func TestAuditPage(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "approved")
	r.merged(r.repo, 3, r.bob, r.ann, "bug")
	r.on(40, 0)
	r.read()
	r.get("/repos/acme/widgets").click(".tabs a:contains(Audit)").status(http.StatusOK).see("#choose h2", "What does a merge need?").
		submit(".filters", "period", "2025-03", "require", "approved").
		see("#failed .target", "#2 Day 3").seePart("#failed .line", "no approved").see("#passed .target", "#1 Day 2").seeColumn("#failed", "missing", "approved; ")
}

func TestTargetPageTellsHowItEnded(t *testing.T) {
	r := newRig(t)
	issue, pull := r.Open(r.repo, forge.Issue, r.ann, "Broken", r.docs), r.Open(r.repo, forge.PR, r.bob, "Mend it")
	r.on(2, 0)
	r.AddLabel(pull, r.bug, r.ann)
	r.read()
	r.on(3, 0)
	r.RenameLabel(r.bug, "approved", r.ann)
	r.ForcePush(pull, r.bob)
	r.on(4, 0)
	r.MergeClosing(pull, r.ann, issue)
	r.read()

	page := r.get("/issues/acme/widgets/1").see(".ending", "closed by ann through #2").click(".ending a")
	page.see(".ending", "merged into main by ann").seePart(".facts", "1 forced push").see("#history .force_pushed", "force-pushed").
		seePart(".present", "as bug; the code has changed since")
	for at, want := range map[string]string{"2025-03-03": "as of", "2020-01-01": "", "2026-01-01": ""} {
		r.get("/pulls/acme/widgets/2?at="+at).see("text.as-of", want)
	}
}
