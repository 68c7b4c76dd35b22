package demo

import (
	"fmt"
	"io"
	"os"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/forge"
)

func printReport(w io.Writer, stage *stage, r forge.Report) {
	n, sent := console.Count[int], stage.courier.Stats()
	fmt.Fprintf(w, "\nWebhooks   %s made: %s lost, %s repeated, %s sent again under a new id, %s delayed\n",
		n(sent.Posted), n(sent.Lost), n(sent.Repeated), n(sent.Duplicated), n(sent.Delayed))
	fmt.Fprintf(w, "Truth      %s label actions on %s targets, %s labels present\n", n(r.Events), n(r.Targets), n(r.Labels))
	fmt.Fprintf(w, "Store      %s rows, %s labels present\n", n(r.Rows), n(r.PresentRows))
	fmt.Fprintf(w, "Compared   %s lost, %s extra, %s misattributed, %s wrong present labels\n",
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

func printTour(w io.Writer, stage *stage, url, dir string) {
	repo := console.Text(stage.repos()[0].FullName())
	fmt.Fprintf(w, "\nServing at %s until you press Ctrl-C. In another terminal, try:\n\n", url)
	fmt.Fprintf(w, "  curl -H 'x-api-key: %s' '%s/api/v1/repos/%s/label-events?limit=3'\n", apiKey, url, repo)
	fmt.Fprintf(w, "  %s labels %s --data-dir %s\n", os.Args[0], repo, dir)
}
