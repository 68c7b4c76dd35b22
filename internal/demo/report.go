package demo

import (
	"fmt"
	"io"
	"os"
	"strings"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
	"labeltrail/internal/web"
)

// outcome is how the store compares with the truth.
type outcome struct {
	forge.Report
	unconfirmed int // of its rows
}

func printReport(w io.Writer, stage *stage, r outcome) {
	n := console.Count[int]
	var sent forge.CourierStats
	fmt.Fprintln(w)
	for _, h := range stage.hosts {
		s := h.courier.Stats()
		sent.Posted, sent.Lost, sent.Repeated = sent.Posted+s.Posted, sent.Lost+s.Lost, sent.Repeated+s.Repeated
		sent.Duplicated, sent.Delayed = sent.Duplicated+s.Duplicated, sent.Delayed+s.Delayed
		var names []string
		for _, repo := range h.repos() {
			names = append(names, console.Text(repo.FullName()))
		}
		fmt.Fprintf(w, "%-10s %s, with %s label actions\n", h.name, strings.Join(names, ", "), n(h.truth().Events()))
	}
	fmt.Fprintf(w, "Webhooks   %s made: %s lost, %s repeated, %s sent again under a new id, %s delayed\n",
		n(sent.Posted), n(sent.Lost), n(sent.Repeated), n(sent.Duplicated), n(sent.Delayed))
	if m := stage.mirror; m != nil {
		fmt.Fprintf(w, "Mirror     dedup made its %s rows of %s into %s; it then wrote %s more, which the server took in\n",
			n(m.converted.Before), m.Repo.FullName(), n(m.converted.After), n(m.later))
	}
	fmt.Fprintf(w, "Truth      %s label actions on %s targets, %s labels present\n", n(r.Events), n(r.Targets), n(r.Labels))
	fmt.Fprintf(w, "Store      %s rows, %s labels present", n(r.Rows-r.unconfirmed), n(r.PresentRows))
	if r.unconfirmed > 0 {
		fmt.Fprintf(w, "; set apart as unconfirmed: %s (a webhook or a mirror's row with no action behind it)", n(r.unconfirmed))
	}
	fmt.Fprintf(w, "\nCompared   %s lost, %s extra, %s misattributed, %s wrong present labels\n",
		n(r.Counts[forge.Missing]), n(r.Counts[forge.Extra]), n(r.Counts[forge.Misattributed]), n(r.Counts[forge.WrongPresent]))
	if r.OK() {
		fmt.Fprintln(w, "\nThe store equals the truth: every action is recorded exactly once.")
		return
	}
	fmt.Fprintf(w, "\nThe store differs from the truth in %s ways, among them:\n", n(len(r.Differences)))
	for _, d := range r.Differences[:min(len(r.Differences), 20)] {
		fmt.Fprintln(w, " ", console.Text(d.String()))
	}
}

// printTour says where to look. live is nil for recorded timelines.
func printTour(w io.Writer, stage *stage, live *forge.Target, url, dir string) {
	link := func(name, path string) { fmt.Fprintf(w, "  %-26s %s%s\n", name, url, path) }
	page := func(t *forge.Target) string {
		return web.TargetPath(t.Repo.FullName(), timeline.TargetKey{Type: timeline.TargetType(t.Type), Number: t.Number})
	}
	fmt.Fprintf(w, "\nServing until you press Ctrl-C. The API key is %q.\n\n", apiKey)
	link("Start here, signed in", web.SignInPath(apiKey))
	repos := stage.hosts[0].repos()
	if len(repos) == 0 {
		return
	}
	repo := console.Text(repos[0].FullName())
	link("Charts and signs of gaming", "/repos/"+repo)
	owner, _, _ := strings.Cut(repo, "/")
	link("Its owner", "/owners/"+owner)
	subject := repo
	if live != nil {
		first := stage.plays[0]
		showcase := first.gamed.target
		link("A payout", "/owners/"+owner+"/payout?period=30d&label_glob=bounty*&amount=bounty%3D%24100")
		link("An audit", "/owners/"+owner+"/audit?period=30d&require=approved&forbid=blocked")
		link("The review queue", "/owners/"+owner+"/waiting?label=needs+review&without=blocked")
		link("Time to approval, by month", "/owners/"+owner+"/flow?to=approved&type=pr&by=month")
		link("A gamed bounty", page(showcase)+"?at=merged")
		link("A reopening", page(first.reopened.target))
		link("A promotion", page(first.promoted.target))
		link("A guess", page(first.guessed.target)+"?at=merged")
		link("Provisional rows, live", page(live))
		link("A mirror writes here, live", page(stage.mirror.target()))
		subject = fmt.Sprintf("'%s#%d'", repo, showcase.Number)
	}
	fmt.Fprint(w, "\nIn another terminal, try:\n\n")
	if live != nil {
		fmt.Fprintf(w, "  %s payout %s --period 30d --label-glob 'bounty*' --data-dir %s\n", os.Args[0], owner, dir)
		fmt.Fprintf(w, "  %s audit %s --period 30d --require approved --forbid blocked --data-dir %s\n", os.Args[0], owner, dir)
	}
	fmt.Fprintf(w, "  %s labels %s --at merged --data-dir %s\n", os.Args[0], subject, dir)
	fmt.Fprintf(w, "  %s report %s --data-dir %s\n", os.Args[0], repo, dir)
	fmt.Fprintf(w, "  curl -H 'x-api-key: %s' '%s/api/v1/repos/%s/changes?limit=3'\n", apiKey, url, repo)
}
