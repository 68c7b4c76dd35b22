package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/forge"
)

func pagePath(t *forge.Target) string { return strings.TrimPrefix(targetPath(t), "/api/v1") }

// One browser serves every part, since starting it is most of the cost.
func TestPagesInChromium(t *testing.T) {
	r := answersRig(t)
	b := r.browse()
	pagesSignIn(b)

	w, pr := r.World, r.Open(forge.PR)
	w.RecolorLabel(r.Bug, "d73a4a", r.Ann)
	for day, step := range []func(){
		func() { w.AddLabel(pr, r.Bug, r.Ann) },
		func() { w.RemoveLabel(pr, r.Bug, r.Ann) },
		func() { w.AddLabel(pr, r.Bug, r.Bob) },
		func() { w.Merge(pr, r.Ann) },
		func() { r.Flush(); r.backfill(); w.AddLabel(pr, r.Docs, r.Ann); r.Flush() },
	} {
		r.answerAt(2*day+2, 12)
		step()
	}
	pagesTarget(b)
	pagesRepository(b)
	pagesEndedSession(b)
	pagesHostileText(b)

	b.load(http.StatusUnauthorized, chromedp.Click(chromedp.CSS(".account button")))
	b.see("h1", "Sign in")
}

func pagesSignIn(b browser) {
	b.visit(http.StatusUnauthorized, "/repos/acme/widgets?since=30d")
	b.enter(http.StatusUnauthorized, "[name=key]", "wrong")
	b.see(".problem", "That is not one of this server's keys.")
	b.enter(http.StatusNotFound, "[name=key]", apiKey)
	b.holds(`location.pathname + location.search == "/repos/acme/widgets?since=30d" && document.cookie == ""`)
	b.seePart("main", `"acme/widgets" is not known here`)
	b.visit(http.StatusOK, "/")
	b.see("h1", "Connect your first repository")
	b.seePart("pre", b.server.URL+"/webhooks/github")
}

func pagesTarget(b browser) {
	b.enter(http.StatusNotFound, "[name=q]", "gadgets")
	b.enter(http.StatusOK, "[name=q]", "https://github.com/Acme/widgets/pull/1/files#diff-1")
	b.see("h1", "A title #1")
	b.see(".lane-name", "bug; docs")
	b.see(".present li", "bug by bob none (assumed); docs provisional by ann write (assumed)")
	b.holds(`getComputedStyle(document.querySelector(".bar rect")).fill == "rgb(215, 58, 74)"`)
	b.holds(`[...document.querySelectorAll(".bar rect")].map(e => getComputedStyle(e).strokeDasharray != "none") == "false,false,true"`)
	// The days are 2 to 4, 6 on, the merge on 8, and 10 on.
	b.holds(`(() => {
		const [a, b, c] = [...document.querySelectorAll(".bar rect")].map(e => e.getBBox()), merge = document.querySelector(".lane .merged").getBBox()
		return a.width > 50 && [b.x, merge.x, c.x].every((x, i) => Math.abs(x - a.x - (i + 2) * a.width) < 1)
	})()`)

	b.load(http.StatusOK, chromedp.Click(chromedp.CSS(`.moment a[href$="at=merged"]`)))
	b.see(".present li", "bug by bob none (assumed)")
	b.enter(http.StatusOK, "[name=at]", "3 March 2025")
	b.see(".present li", "bug by ann write (assumed)")
	b.seePart("#as-of", "3 Mar 2025, 23:59:59")
	b.enter(http.StatusBadRequest, "[name=at]", "03/04/2025")
	b.seePart(".problem", "could be 3 April 2025 or 4 March 2025")
	b.see(".lane-name", "bug; docs")

	b.see(".evidence", "")
	b.do(chromedp.Click(chromedp.CSS(".bar.provisional rect")), chromedp.WaitVisible(chromedp.CSS(":target")))
	b.seePart(".evidence", "Provisional: no read has shown it yet")
	b.seePart(".evidence", b.Query(`SELECT delivery_id FROM lt_sightings WHERE label_name = 'docs'`))

	// The same from the keyboard alone.
	b.visit(http.StatusOK, "/pulls/acme/widgets/1")
	b.do(chromedp.KeyEvent("\t"))
	b.see(":focus", "Skip to content")
	b.do(chromedp.KeyEvent("\r"))
	b.tabTo("#history summary")
	b.holds(`getComputedStyle(document.activeElement).outlineStyle == "solid"`)
	b.do(chromedp.KeyEvent("\r"))
	b.seePart(".evidence", b.Query(`SELECT github_node_id FROM label_events ORDER BY "timestamp" LIMIT 1`))
}

func pagesRepository(b browser) {
	b.visit(http.StatusOK, "/")
	b.see(".health", "No token to read with")
	b.load(http.StatusOK, chromedp.Click(chromedp.CSS(".repos .repo")))
	b.seePart("#chart", "to 2025-03-10") // it has been quiet since
	b.holds(`document.querySelector(".band").getBoundingClientRect().height > 100`)
	b.see("#times tbody tr", "bug 2 2d 2d 2 2d 2d 0 0")
	b.see(".kinds a", "All 4; Not a maintainer 1; By its author 1; After the merge 1; Put back 1")
	b.seePart("#signs", "leads, not findings")
	b.load(http.StatusOK, chromedp.Click(chromedp.CSS(`.kinds a[href*=put_back]`)))
	b.do(chromedp.Click(chromedp.CSS("summary.sign")))
	b.see(".events b, .events .chip", "ann; bug; ann; bug; bob; bug")
	b.load(http.StatusOK, chromedp.Click(chromedp.CSS(`.inset a[href*=trust]`)))
	b.see(".kinds a", "All 1; After the merge 1; Put back 0")
	b.enter(http.StatusBadRequest, "[name=since]", "3m")
	b.seePart(".problem", "minutes or months")
	b.enter(http.StatusOK, "[name=since]", "2025-03-05")
	b.see("#times tbody tr", "bug 1 2d 2d 1 2d 2d 0 0")
	export := b.eval(`document.querySelector("#latest .download").href`)
	if got := b.exportedColumn(send("GET", export, http.Header{"X-Api-Key": {apiKey}}, nil).Body, "actor_login"); !slices.Equal(got, []string{"bob", "ann"}) {
		b.Errorf("%s has %v", export, got)
	}
}

func pagesEndedSession(b browser) {
	const page = "/repos/acme/widgets/label-events?label=bug"
	b.visit(http.StatusOK, page)
	b.Query(`DELETE FROM lt_sessions`)
	b.do(chromedp.Click(chromedp.CSS(".download")), chromedp.WaitVisible(chromedp.CSS("[name=key]")))
	b.enter(http.StatusOK, "[name=key]", apiKey)
	b.holds(`location.pathname + location.search == "` + page + `"`)
}

func pagesHostileText(b browser) {
	names := []string{
		`<script>alert(1)</script>`, `"><img src=x onerror=alert(2)>`, `</title></svg><svg onload=alert(3)>`, `{{.}}&amp;'`, `javascript:alert(4)`,
		"evil\u202etxt", "🐛 a,b#c?d=%2F", strings.Repeat("W", 255), "=1+1",
		"area/infrastructure/kubernetes/networking-ingress", "area/infrastructure/kubernetes/networking-egress",
	}
	w := b.World
	w.Clock.Set(time.Now().Add(-72 * time.Hour))
	issue := w.Open(b.Repo, forge.Issue, b.Bob, names[1]+strings.Repeat("W", 200))
	var shown []string
	for _, name := range names {
		label := w.NewLabel(b.Repo, name, b.Ann)
		w.AddLabel(issue, label, b.Bob)
		b.Pass(time.Hour)
		shown = append(shown, console.Text(name))
	}
	b.backfill("--full")
	b.Query(`UPDATE lt_labels SET color = $1 WHERE name = '=1+1'`, `red" onclick="alert(5)`)
	b.Query(`UPDATE label_events SET actor_login = $1 WHERE label_name = '=1+1'`, names[2])
	b.Query(`UPDATE lt_syncs SET last_error = $1, last_error_at = now()`, names[0])

	for _, path := range []string{
		"/", "/owners/acme", "/repos/acme/widgets?label=" + url.QueryEscape(names[1]), "/all/labels", "/all/targets", "/all/label-times?by=week", "/all/waiting", "/all/label-intervals",
		"/all/flow?to=" + url.QueryEscape(names[2]), pagePath(issue),
	} {
		b.visit(http.StatusOK, path)
		b.seePart("main", "alert(")
		b.holds(`!document.querySelector("script, main img, [onerror], [onload], [onclick], [style], [href^=javascript]")`)
		b.holds(`[...document.querySelectorAll("input:not([type=hidden])")].every(e => e.labels.length > 0 || e.ariaLabel)`)
		b.eval(`document.querySelectorAll("details").forEach(e => e.open = true)`)
		for scheme, width := range map[string]int64{"dark": 360, "light": 1280} {
			b.look(width, scheme)
			b.holds(`document.documentElement.scrollWidth <= innerWidth`)
			b.noNameIsCut()
			b.holds(`(parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128) == ` + map[string]string{"dark": "true", "light": "false"}[scheme])
		}
	}
	b.look(1280, "light")
	b.see(".lane-name", strings.Join(shown, "; "))
	b.visit(http.StatusOK, pagePath(issue))
	b.tabTo("#history summary")

	// Each name leads back to its own label.
	b.visit(http.StatusOK, "/repos/acme/widgets")
	for link := range strings.FieldsSeq(b.eval(`[...document.querySelectorAll("#times th a")].map(a => a.href).join(" ")`)) {
		if body := send("GET", link, http.Header{"X-Api-Key": {apiKey}}, nil).Body; strings.Count(body, `scope="row"`) != 1 {
			b.Errorf("%s does not show one label", link)
		}
	}
}

func TestPagesWithPublicRead(t *testing.T) {
	r, open, confidential, private := publicRig(t)
	get := func(path string, header http.Header) response { return send("GET", r.server.URL+path, header, nil) }
	for _, path := range []string{"/", "/repos/" + repoPath(r.Repo), pagePath(open), "/find?q=" + url.QueryEscape("https://"+r.Repo.FullName()+"/-/issues/1")} {
		resp := get(path, http.Header{})
		if r.expect(resp, http.StatusOK, "widgets"); strings.Contains(resp.Body, "hush") {
			t.Errorf("%s shows what is not public:\n%s", path, resp.Body)
		}
		if !strings.HasPrefix(resp.Header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'self';") {
			t.Errorf("%s has the headers %v", path, resp.Header)
		}
	}

	post := func(server, path string, header http.Header, form url.Values) http.Header {
		req, err := http.NewRequest(http.MethodPost, server+path, strings.NewReader(form.Encode()))
		r.must(err)
		req.Header = header.Clone()
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		resp, err := http.DefaultTransport.RoundTrip(req) // which follows no redirect
		r.must(err)
		defer resp.Body.Close()
		return http.Header{"Cookie": {resp.Cookies()[0].Name + "=" + resp.Cookies()[0].Value}}
	}
	signedIn := post(r.server.URL, "/login", http.Header{}, url.Values{"key": {apiKey}})
	for _, path := range []string{pagePath(confidential), pagePath(private), "/repos/" + repoPath(private.Repo), "/find?q=" + url.QueryEscape(r.Repo.FullName()+"#2"), "/api/v1/repos/hush/mirror/export"} {
		r.expect(get(path, http.Header{}), http.StatusNotFound, "known here")
		r.expect(get(path, signedIn), http.StatusOK, "hush")
	}
	r.expect(get("/", signedIn), http.StatusOK, "Last read failed")
	r.expect(get("/issues/hush/mirror/1", signedIn), http.StatusOK, "someone unknown")
	r.expect(get("/metrics", http.Header{}), http.StatusUnauthorized, "API key")
	r.expect(send("POST", r.server.URL+"/api/v1/admin/backfill", signedIn, []byte(`{}`)), http.StatusUnauthorized, "API key")
	r.expect(get("/issues/a/b/x", http.Header{}), http.StatusNotFound, "is not the number")
	r.expect(send("POST", r.server.URL+"/webhook", http.Header{}, nil), http.StatusNotFound, "/webhooks/github")

	// A session that one replica ends is over on the other, for the API too.
	first := r.server.URL
	post(r.serve().URL, "/logout", signedIn, nil)
	for _, path := range []string{pagePath(private), targetPath(private) + "/labels"} {
		r.expect(send("GET", first+path, signedIn, nil), http.StatusNotFound, "known here")
	}
}
