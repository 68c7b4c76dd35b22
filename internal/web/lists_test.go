package web

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
)

// seeColumn follows a download, which must open rightly in Excel, and checks one of its columns.
func (v view) seeColumn(selector, column, want string) view {
	v.Helper()
	file := v.click(selector + " .download").status(http.StatusOK)
	text, marked := strings.CutPrefix(file.response.Body.String(), "\ufeff")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	v.must(err)
	var cells []string
	for _, record := range records[1:] {
		cells = append(cells, record[slices.Index(records[0], column)])
	}
	if got := strings.Join(cells, "; "); got != want || !marked {
		v.Errorf("%s, with a BOM: %t\n got: %s\nwant: %s", file.request.URL, marked, got, want)
	}
	return v
}

// merged makes a pull request that has a label at its merge, on a day.
func (r *rig) merged(repo *forge.Repo, day int, author, by *forge.Account, label string) *forge.Target {
	r.on(day, 1)
	var l *forge.Label
	if r.Read(func(forge.View) { l = repo.LabelNamed(label) }); l == nil {
		l = r.NewLabel(repo, label, r.ann)
	}
	pr := r.Open(repo, forge.PR, author, fmt.Sprint("Day ", day))
	r.on(day, 2)
	r.AddLabel(pr, l, by)
	r.on(day, 3)
	r.Merge(pr, r.ann)
	return pr
}

func TestLabelsAtTheMergesOfAnOwner(t *testing.T) {
	r := newRig(t)
	gadgets, elsewhere := r.NewRepo(r.acme, "gadgets"), r.NewRepo(r.bob, "tools")
	r.merged(r.repo, 2, r.bob, r.ann, "bounty-50")
	r.merged(gadgets, 3, r.bob, r.ann, "bounty-500")
	r.merged(gadgets, 4, r.ann, r.ann, "bounty-500")
	r.merged(elsewhere, 5, r.bob, r.bob, "bounty-5")
	r.merged(r.repo, 6, r.bob, r.ann, "bug")
	r.merged(r.repo, 7, r.bob, r.bob, "bounty-50") // with no right to
	r.merged(r.repo, 32, r.bob, r.ann, "bounty-50")
	r.read(gadgets, elsewhere)

	owner := r.get("/").click(".repos .muted").see("h1", "acme").see(".repos .repo", "gadgets; widgets")
	payout := owner.click(".tabs a:contains(Labels)").
		submit(".filters", "at", "merged", "min_role", "triage", "period", "2025-03", "label_glob", "bounty*", "author", "Bob")
	payout.see(".item .target", "gadgets#1 Day 3; widgets#1 Day 2").see(".total b", "2").seeColumn("#list", "name", "bounty-500; bounty-50")
	payout.click(".item .target").see("h1", "Day 3 #1")
	r.get("/all/labels?at=merged&label=bounty-5").see(".item .target", "bob/tools#1 Day 5").seeColumn("#list", "repo_full_name", "bob/tools")
	r.get("/pulls/acme/gadgets/2/labels?at=merged").see("h1", "acme/gadgets#2").see(".item .chip", "bounty-500")
	r.get("/pulls/acme/gadgets/2/labels?at=soon").status(http.StatusBadRequest).see("[name=at]", "soon")
}

func TestFilterThatNamesNothingIsNotTakenForNone(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "awaiting-review")
	r.read()
	for route, l := range newLists() {
		path := strings.TrimSuffix("/repos/acme/widgets/"+route, "/")
		for _, name := range []string{"label", "without", "to"} {
			if slices.Contains(l.filters, name) {
				page := r.get(path+"?"+name+"=awaiting-revew").status(http.StatusOK).see(".card, .empty", "").
					seePart(".warning", `No label is named "awaiting-revew". Did you mean awaiting-review?`)
				if fixed := page.click(".warning a").seePart("[name="+name+"]", "awaiting-review"); fixed.Find(".warning a").Length() > 0 || fixed.Find(".card").Length() == 0 {
					t.Errorf("%s does not answer", fixed.request.URL)
				}
			}
		}
		r.get(path+"?lable=bug").status(http.StatusBadRequest).seePart(".problem", `no parameter "lable"`).see(".card", "")
	}
	r.get("/repos/acme/widgets/waiting?author=bbo").see(".card", "").seePart(".warning", `No account named "bbo"`)
	r.get("/repos/acme/widgets/labels?label=awaiting-review&label=typo").see(".item .chip", "awaiting-review").seePart(".warning", `"typo"`)
}

func TestSignsPageBothWaysAndDownloadAsFiltered(t *testing.T) {
	r := newRig(t)
	for day := range overviewSize + 1 {
		r.merged(r.repo, day+2, r.bob, r.bob, "bounty")
	}
	r.merged(r.repo, 20, r.ann, r.ann, "bounty")
	r.read()
	first := r.get("/repos/acme/widgets?sign=own_target&trust=ann").see("[rel=prev]", "").seePart(".sign .target", "#13 Day 14; #12")
	last := first.click("[rel=next]").see(".sign .target", "#1 Day 2").see("[rel=next]", "")
	last.click("[rel=prev]").see(".sign .target", first.texts(".sign .target"))
	last.seeColumn("#signs", "target_number", "13; 12; 11; 10; 9; 8; 7; 6; 5; 4; 3; 2; 1")
}

func TestVisitorSeesNothingPrivateInAnyScope(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	vault := r.NewRepo(r.acme, "hush")
	r.SetPrivate(vault, true)
	r.merged(vault, 2, r.bob, r.bob, "hush")
	r.merged(r.repo, 2, r.bob, r.bob, "bug")
	r.AddLabel(r.Open(vault, forge.Issue, r.bob, "hush"), r.NewLabel(vault, "hush too", r.ann), r.bob)
	r.read(vault)
	for _, scope := range []string{wholeStorePath, "/owners/acme"} {
		for route := range newLists() {
			path := strings.TrimSuffix(scope+"/"+route, "/")
			if body := r.visit(path).status(http.StatusOK).response.Body.String(); strings.Contains(body, "hush") {
				t.Errorf("%s shows what is not public:\n%s", path, body)
			}
		}
		r.get(scope).seePart("main", "hush")
	}
}
