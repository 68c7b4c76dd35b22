package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
)

// crawl visits the pages that links lead to from start: one for each path and set of parameters.
func (r *rig) crawl(start view, check func(view)) (paths map[string]bool) {
	paths, seen := map[string]bool{}, map[string]bool{}
	for queue := []view{start}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		check(v)
		paths[v.request.URL.Path] = true
		links := v.Find("a[href]:not([rel=noreferrer])")
		if v.request.URL.RawQuery != "" {
			links = links.Not(".tabs a") // each would carry this page's filters to every other
		}
		for _, a := range links.EachIter() {
			u, err := url.Parse(v.address(a.AttrOr("href", "")))
			r.must(err)
			shape := url.Values{}
			for name := range u.Query() {
				shape.Set(name, "")
			}
			shape.Del(backParam)
			shape.Del("sort")
			key := u.Path + "?" + shape.Encode()
			if !seen[key] && len(shape) <= 3 && !strings.Contains(u.Path, apiPrefix) && !strings.HasSuffix(u.Path, ".json") {
				seen[key], queue = true, append(queue, r.getWith(v.request.Header, u.String()))
			}
		}
	}
	return paths
}

func TestEveryLinkWorksUnderAProxysPath(t *testing.T) {
	r := newRig(t)
	pr := r.Open(r.repo, forge.PR, r.bob, "A change")
	r.on(2, 0)
	r.AddLabel(pr, r.bug, r.bob)
	r.on(3, 0)
	r.Merge(pr, r.ann)
	r.AddLabel(r.Open(r.repo, forge.Issue, r.bob, "A fault"), r.bug, r.ann)
	r.config.PublicURL = url.URL{Scheme: "https", Host: "tools.example", Path: "/trail"}
	r.get("/trail/").seePart("pre", "https://tools.example/trail/webhooks/github")
	r.read()

	form := r.visit("/trail/repos/acme/widgets")
	signedIn := r.post(http.Header{"Origin": {"https://tools.example"}}, form.Find("main form").AttrOr("action", ""), url.Values{"key": {apiKey}, "next": {form.texts("[name=next]")}})
	signedIn.leadsTo("/trail/repos/acme/widgets")
	if cookie := signedIn.cookie(); cookie.Path != "/trail/" || !cookie.Secure {
		t.Errorf("the cookie is %s", cookie)
	}
	home := r.getWith(holding(signedIn.cookie()), "/trail/")
	paths := r.crawl(home, func(v view) {
		v.status(http.StatusOK).see("[title], abbr", "") // nothing is told by hover alone
		for _, attribute := range []string{"href", "src", "action"} {
			for _, e := range v.Find("[" + attribute + "]:not([rel=noreferrer])").EachIter() {
				if address := v.address(e.AttrOr(attribute, "")); !strings.HasPrefix(address, "/trail/") {
					t.Errorf("%s leads to %s", v.request.URL, address)
				}
			}
		}
	})
	for _, path := range []string{"pulls/acme/widgets/1", "owners/acme/signs", "all/labels", "repos/acme/widgets/label-events"} {
		if !paths["/trail/"+path] {
			t.Errorf("no link leads to %s", path)
		}
	}
	home.submit(".find", "q", "https://tools.example/trail/pulls/acme/widgets/1?at=merged").leadsTo("/trail/pulls/acme/widgets/1?at=merged")
	r.post(home.request.Header, "/trail/logout", nil).leadsTo("/trail/")
}
