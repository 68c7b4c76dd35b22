package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/judge"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
)

func (a *app) auditCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "audit [SCOPE]", Short: "Check that each merged pull request had the labels that it needed", Args: cobra.MaximumNArgs(1),
		Long: "Gives each merged pull request a verdict, failures first. An open one that is named is judged as it is now.\n" +
			"It exits 1 unless all pass, and otherwise 3 if the statement has a warning.",
		Example: "  labeltrail audit acme --period 2026-Q1 --require approved --forbid do-not-merge\n" +
			"  labeltrail audit 'acme/widgets#7' --require approved",
	}, asks{parseScope, query.AuditFilters, anyFormat}, func(ctx context.Context, q question) error {
		audit, err := printStatement(ctx, q, q.answers.Statements(q.hosts).Audit, q.drawAudit)
		if isFailure(err) {
			return err
		}
		if failed := len(audit.Items) - audit.Counts.Pass; failed > 0 {
			return fmt.Errorf("%s of %s did not pass", console.Count(failed), console.Count(len(audit.Items)))
		}
		return q.doubt()
	})
}

func (q question) drawAudit(a query.Audit) error {
	fmt.Printf("%s: %s failed, %s unknown, %s passed.\n", q.heading(a.Question), console.Count(a.Counts.Fail), console.Count(a.Counts.Unknown), console.Count(a.Counts.Pass))
	printAssumptions(a.Counts.Assumptions())
	return errors.Join(
		printSection("Pull requests", a.Items, q.layout().TargetHeadings("VERDICT", "REASONS", "LABELS", "AUTHOR", "MERGED BY", "TITLE"), func(l judge.AuditLine) []string {
			labels := slicex.Map(l.Labels, func(l *judge.AuditLabel) string {
				return strings.TrimSuffix(l.Name+" by "+console.Cell(l.ActorLogin), " by ")
			})
			labels = append(labels, slicex.Map(l.Missing, func(name *string) string { return "no " + *name })...)
			return q.statementCells(l.Target, string(l.Verdict), reasonsCell(l.Finding), layout.Notes(labels...),
				console.Cell(l.AuthorLogin), console.Cell(l.MergedByLogin), console.Cell(l.Title))
		}),
		printReasons(judge.AuditReasons, slicex.Map(a.Items, func(l *judge.AuditLine) judge.Finding { return l.Finding })))
}
