package web

import (
	"strconv"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
)

func TestFinishedFiguresAndAClockThatStops(t *testing.T) {
	r := newRig(t)
	done, running := r.Open(r.repo, forge.Issue, r.bob, "Done"), r.Open(r.repo, forge.Issue, r.bob, "Running")
	r.on(2, 0)
	r.AddLabel(done, r.bug, r.ann)
	r.AddLabel(running, r.bug, r.ann)
	r.on(4, 0)
	r.RemoveLabel(done, r.bug, r.ann)
	r.read()
	r.get("/owners/acme/label-times").submit(".filters", "at", "2025-03-12 00:00").see("#times tbody tr", "bug 2 6d 9d 4h 1 2d 2d 1 0").
		submit(".filters", "at", "2025-03-03 00:00").see("#times tbody tr", "bug 2 1d 1d 0 – – 2 0").seeColumn("#times", "running", "2")
}

func TestQueue(t *testing.T) {
	r := newRig(t)
	again, blocked, draft := r.Open(r.repo, forge.PR, r.bob, "Again"), r.Open(r.repo, forge.PR, r.bob, "Blocked"), r.OpenDraft(r.repo, r.bob, "Early")
	for day, step := range []func(){
		func() {
			r.AddLabel(again, r.bug, r.ann)
			r.EditLabels(blocked, r.ann, []*forge.Label{r.bug, r.docs}, nil)
		},
		func() { r.RemoveLabel(again, r.bug, r.ann); r.AddLabel(draft, r.bug, r.ann) },
		func() { r.AddLabel(again, r.bug, r.ann) },
	} {
		r.on(day+2, 0)
		step()
	}
	r.read()
	r.get("/repos/acme/widgets").click(".tabs a:contains(Queue)").submit(".filters", "label", "bug", "without", "docs").
		see(".item .target", "#3 Early; #1 Again").see(".item:has(.tag:contains(draft)) .target", "#3 Early").see(".wait .count", "2 stretches").
		seeColumn("#list", "title", "Early; Again")
}

func TestFlow(t *testing.T) {
	r := newRig(t)
	r.merged(r.repo, 2, r.bob, r.ann, "bug")
	r.merged(r.repo, 33, r.bob, r.ann, "docs")
	r.Open(r.repo, forge.Issue, r.bob, "Untouched")
	r.read()
	r.get("/all/flow").submit(".filters", "to", "bug", "by", "month").see("tbody tr", "2025-04 0 – – 0 1 1 0; 2025-03 1 1h 1h 0 0 0 0").
		seeColumn("#list", "waiting", "0; 1").click("[data-name=Waiting] a").see(".item .target", "acme/widgets#3 Untouched")
}

// On a random history, each count that is a link leads to a list of just that length.
func TestEachCountLeadsToItsList(t *testing.T) {
	r := newRig(t)
	driver := forge.NewDriver(r.World, forge.DriverOptions{Seed: 1, Owner: "busy", Repos: 2, Phantoms: true})
	for day := range 12 {
		r.on(day+2, 0)
		driver.Steps(12)
	}
	r.deliver()
	var repos []*forge.Repo
	r.Read(func(v forge.View) { repos = v.Repos() })
	r.read(repos...)
	r.on(20, 0)
	r.Open(r.repo, forge.Issue, r.bob, "Not yet read", r.bug, r.docs)
	r.deliver()

	for _, path := range []string{"/", "/all", "/all/label-times?by=week&since=2025-03-04&type=issue", "/all/flow?by=week&until=2025-03-11&within=3h&working_hours=Mon-Fri", "/all/labels", "/all/waiting"} {
		v := r.get(path)
		counts := v.Find("a.count")
		if counts.Length() == 0 {
			t.Errorf("%s has no count", path)
		}
		for _, count := range counts.EachIter() {
			want, _, _ := strings.Cut(count.Text(), " ")
			list := r.get(v.address(count.AttrOr("href", ""))).see(".warning:not(:contains(oles), :contains(reaches))", "")
			if got := strconv.Itoa(list.Find("#list .rows > li:not(.empty)").Length()); got != want {
				t.Errorf("%s counts %s, and %s has %s", path, want, list.request.URL, got)
			}
		}
	}
}
