package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

func (a *app) labelsCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "labels [SCOPE]", Short: "Show the labels now or at any moment, and who applied them", Args: cobra.MaximumNArgs(1),
		Long: "Shows the labels now or at any moment, and who applied them.\nWith --at, it exits 3 if the answer has a warning.",
		Example: "  labeltrail labels acme/widgets#7 --at merged\n  labeltrail labels acme/widgets --at 2026-03-04 --label bug\n" +
			"  labeltrail labels acme --at merged --period 2026-03 --author ann --label-glob 'bounty*' --min-role triage",
	}, asks{parseScope, query.LabelFilters, anyFormat}, printLabels)
}

func printLabels(ctx context.Context, q question) error {
	err := printList(ctx, q, q.answers.StreamLabels, table[query.LabelPage, query.PresentLabel]{
		before: func(query.LabelPage) {
			if at := q.filter.At.Time; !at.IsZero() {
				fmt.Fprintln(os.Stderr, "as of", when.Format(at))
			}
		},
		headings: q.targetHeadings("LABEL", "APPLIED BY", "ASSOCIATION", "AT", "STATE", "ROLE", "AUTHOR", "NOTE", "TITLE"),
		row: func(l query.PresentLabel) []string {
			name := cmp.Or(l.NameAsOf, l.Name)
			note := notes(noteIf(l.Estimated, "estimated"), noteIf(l.NameBasis == "changing", "its name was changing"), noteIf(l.Name != name, `now named "`+l.Name+`"`),
				noteIf(l.NameThen != "" && l.NameThen != name, `applied as "`+l.NameThen+`"`), noteIf(l.WithOpening, "with the opening"))
			return q.targetCells(l.On, name, console.Cell(l.ActorLogin), console.Cell(l.Association), exactTime(l.AppliedAt), string(l.State),
				l.RoleText(), console.Cell(l.AuthorLogin), note, console.Cell(l.Title))
		},
		after: func(page query.LabelPage) {
			t := page.Total
			fmt.Fprintf(os.Stderr, "total: %s (%s provisional, %s unconfirmed, %s pending, %s estimated)\n",
				console.Count(t.Labels), console.Count(t.Provisional), console.Count(t.Unconfirmed), console.Count(t.Pending), console.Count(t.Estimated))
		},
	})
	if err == nil && q.filter.IsAsOf() {
		return q.doubt()
	}
	return err
}
