package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/when"
)

func TestAnAsOfFileWithAWarningMustBeForced(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "bounty")
	r.on(40, 0)
	r.read()
	const payout = "/owners/acme/labels?at=merged&period=2025-03"
	sound := r.get(payout).see(".warning", "").see(".read-through", "Read through 8 Apr 2025, 23:59:00.").see(".download", "CSV").seeColumn("#list", "name", "bounty")
	r.exec(`UPDATE lt_syncs SET last_error = 'refused'`)
	sound.click(".download").status(http.StatusConflict)
	r.get(payout).seePart(".warning", "acme/widgets failed").see(".download", "CSV anyway").seeColumn("#list", "name", "bounty")
}

func TestAVisitorIsToldWhatIsLeftOut(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	r.merged(r.repo, 2, r.bob, r.ann, "bounty")
	r.read()
	for _, path := range []string{"/all/signs", "/owners/acme/labels"} {
		r.visit(path).seePart(".warning", "Only public repositories are shown")
		r.get(path).see(".warning", "")
	}
	r.visit("/repos/acme/widgets/labels").see(".warning", "")
}

func TestADownloadAsksForASignInOnceTheSessionHasEnded(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	r.merged(r.repo, 2, r.bob, r.ann, "bounty")
	r.read()
	token, err := r.config.Access.SignIn(t.Context(), apiKey)
	r.must(err)
	const path = "/owners/acme/label-events?label=bounty"
	page := r.getWith(http.Header{"Cookie": {access.CookieName + "=" + token}}, path).seeColumn("#list", "label_name", "bounty")
	r.exec(`DELETE FROM lt_sessions`)
	for _, file := range []view{page.click(".download"), r.visit(page.link(".download"))} { // the browser may have dropped the cookie too
		login := strings.TrimPrefix(file.status(http.StatusUnauthorized).response.Header().Get("Refresh"), "0; url=")
		r.visit(login).see("h1", "Sign in").see("[name=next]", path)
	}
}

func TestPagesKeepTimeInTheirZone(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 32, r.bob, r.ann, "bounty") // on 1 April at 03:00 UTC
	r.read()
	const march = "/repos/acme/widgets/labels?at=merged&period=2025-03"
	r.get(march).see(".item", "").seePart("footer", "All times are UTC")
	r.get(march+"&tz=asia/tokyo").see(".period", "From 1 Mar 2025, 00:00:00 to 31 Mar 2025, 23:59:59.").
		click(".tabs a:contains(Queue)").seePart("footer", "All times are Asia/Tokyo")
	r.get(march+"&tz=Mars/Olympus").status(http.StatusBadRequest).seePart(".problem", "not a time zone")

	var err error
	r.config.Zone, err = when.ParseZone("America/Los_Angeles")
	r.must(err)
	r.get(march).see(".item time", "31 Mar 2025, 20:00:00").seePart("footer", "America/Los_Angeles").seeColumn("#list", "as_of", "2025-03-31 20:00:00")
	r.get("/pulls/acme/widgets/1").seePart(".facts", "opened 31 Mar 2025").seePart("#history time", "31 Mar 2025, 19:00:00")
}

func TestAFixedLinkHasNoRelativeTime(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "bounty")
	r.read()
	for path, pinned := range map[string]string{
		"labels?at=30d": "at", "labels?at=now": "at", "labels?at=merged&period=last+month": "since until", "signs?period=this+year": "since until",
		"label-times?since=90d": "since until at", "label-times?at=yesterday": "at",
	} {
		fixed := r.get("/repos/acme/widgets/"+path).click(".fixed").status(http.StatusOK).see(".fixed", "")
		params, err := url.ParseQuery(fixed.request.URL.RawQuery)
		r.must(err)
		for name := range strings.FieldsSeq(pinned) {
			if _, err := time.Parse(time.RFC3339, params.Get(name)); err != nil {
				t.Errorf("%s: %s is not written out in %s", path, name, fixed.request.URL)
			}
		}
	}
}
