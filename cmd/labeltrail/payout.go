package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/judge"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
)

func (a *app) payoutCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "payout [SCOPE]", Short: "Say who is owed how much, by the labels at each merge or close", Args: cobra.MaximumNArgs(1),
		Long: "Says who is owed how much. The payee is a pull request's author, or for an issue, the author of the merged\n" +
			"pull request that closed it. The amount is the number in the label's name. Whatever is doubtful is held,\n" +
			"with its reasons, and is in no total. It exits 3 if the statement has a warning.",
		Example: "  labeltrail payout acme --period 2026-03 --tz Europe/Berlin --label-glob 'bounty*' --amount 'bounty: easy=50'\n" +
			"  labeltrail payout acme/widgets --period 'last month' --label-glob '$*' --allow self_merged --json > payout.json",
	}, asks{parseScope, query.PayoutFilters, anyFormat}, func(ctx context.Context, q question) error {
		if _, err := printStatement(ctx, q, q.answers.Statements(q.hosts).Payout, q.drawPayout); isFailure(err) {
			return err
		}
		return q.doubt()
	})
}

func (q question) drawPayout(p query.Payout) error {
	fmt.Printf("%s: %s to pay, %s held.\n", q.heading(p.Question), console.Count(p.Counts.Pay), console.Count(p.Counts.Hold))
	printAssumptions(p.Counts.Assumptions())
	total := func(t judge.Total) []string {
		return []string{console.Cell(t.PayeeLogin), judge.Money(t.Amount, t.Unit), layout.NoteIf(t.Held != "0", judge.Money(t.Held, t.Unit))}
	}
	totals := p.Totals
	if sums := p.Sums(); len(sums) < len(totals) {
		totals = append(totals, slicex.Map(sums, func(t *judge.Total) judge.Total { t.PayeeLogin = new("(everyone)"); return *t })...)
	}
	headings := q.layout().TargetHeadings("PAYEE", "AMOUNT", "LABEL", "APPLIED BY", "REASONS", "TITLE")
	line := func(l judge.PayoutLine) []string {
		return q.statementCells(l.Target, console.Cell(l.PayeeLogin), l.Money(), l.Name, console.Cell(l.ActorLogin), reasonsCell(l.Finding), console.Cell(l.Title))
	}
	return errors.Join(
		printSection("Totals", totals, []string{"PAYEE", "OWED", "HELD"}, total),
		printSection("To pay", p.Paid(), headings, line),
		printSection("Held", p.Held(), headings, line),
		printReasons(judge.PayoutReasons, slicex.Map(p.Items, func(l *judge.PayoutLine) judge.Finding { return l.Finding })))
}
