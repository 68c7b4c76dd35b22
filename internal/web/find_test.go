package web

import (
	"net/http"
	"net/url"
	"testing"

	"labeltrail/internal/fake/forge"
)

func TestFind(t *testing.T) {
	r := newRig(t)
	r.Open(r.repo, forge.PR, r.bob, "A change", r.bug)
	site, theirs, secret := r.NewRepo(r.acme, "widgets-site"), r.NewRepo(r.bob, "widgets-site"), r.NewRepo(r.acme, "vault")
	r.Open(theirs, forge.Issue, r.bob, "A fault")
	r.SetPrivate(secret, true)
	r.read(site, theirs, secret, r.NewRepo(r.acme, "gadgets"))
	r.exec(`UPDATE lt_repos SET platform = 'gitlab', host = 'gitlab.com', full_name = 'gitlab.com/acme/tools/gadgets' WHERE full_name = 'acme/gadgets'`)
	r.exec(`UPDATE lt_repo_names SET name = 'gitlab.com/acme/tools/gadgets' WHERE name = 'acme/gadgets'`)

	const widgets, pull, gadgets = "/repos/acme/widgets", "/pulls/acme/widgets/1", "/repos/gitlab.com/acme%2Ftools%2Fgadgets"
	home := r.get("/")
	for typed, want := range map[string]string{
		" Widgets ": widgets, "acme/widgets": widgets, "widgets#1": pull, "widgets 1": pull, "acme/widgets # 1": pull,
		"https://github.com/acme/widgets/issues/1": pull, "https://github.com/Acme/widgets/pull/1/files#diff-1": pull,
		"acme/tools/gadgets": gadgets, "tools/gadgets": gadgets, "vault": "/repos/acme/vault",
		"Acme": "/owners/acme", "https://github.com/bob": "/owners/bob", "gitlab.com/acme/tools": "/owners/gitlab.com%2Facme%2Ftools",
		"http://localhost:8080" + pull + "?at=merged": pull + "?at=merged", "127.0.0.1:8080" + gadgets: gadgets, pull: pull,
		"http://localhost:8080/api/v1" + pull: pull, "https://github.com/acme/widgets/pull/1.diff": pull, "https://github.com/acme/widgets/pull/1.": pull,
		"http://localhost:8080" + pull + ".": pull, "widgets#1.": pull,
	} {
		home.submit(".find", "q", typed).leadsTo(want)
	}
	for _, from := range []string{widgets, pull} {
		r.get(from).submit(".find", "q", "#1").leadsTo(pull)
		r.get(from).submit(".find", "q", "1").leadsTo(pull)
	}
	r.get(widgets).submit(".find", "q", "#2").status(http.StatusNotFound).seePart("main", "acme/widgets has no issue or pull request 2").submit(".find", "q", "#1").leadsTo(pull)
	r.get(pull + "/?at=1d").leadsTo(pull + "?at=1d")
	r.get(gadgets + "/").leadsTo(gadgets)
	r.get(pull+".").see("h1", "A change #1")
	r.get("/nowhere/").status(http.StatusNotFound)
	r.get("/issues/acme/widgets/1?at=1d").leadsTo(pull + "?at=1d")

	home.submit(".find", "q", "widgets-site#1").see(".matches li", "acme/widgets-site#1; bob/widgets-site#1").
		click(".matches li:last-child a").leadsTo("/issues/bob/widgets-site/1")
	home.submit(".find", "q", "acme/tools/gadget").see(".matches li", "gitlab.com/acme/tools/gadgets") // it may be another repository
	home.submit(".find", "q", "https://github.com/allied/x").status(http.StatusNotFound).seePart("main", `"allied/x" is not known here`)
	home.submit(".find", "q", "%").status(http.StatusNotFound).seePart("main", `No owner or repository here has "%" in its name`)
	home.submit(".find", "q", "zzz").seePart("main", "No owner or repository")

	r.config.Access.PublicRead = true
	for _, typed := range []string{"vault", "acme/vault", "vau"} {
		r.visit("/find?q=" + url.QueryEscape(typed)).status(http.StatusNotFound)
	}
}
