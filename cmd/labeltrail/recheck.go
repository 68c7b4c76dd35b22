package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/judge"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func (a *app) recheckCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "recheck FILE", Short: "Ask a saved payout's or audit's question again, and list what differs", Args: cobra.ExactArgs(1),
		Long: "Asks a saved statement's question again, and lists each line that was added, removed or changed.\n" +
			"It exits 1 if any was, and otherwise 3 if the new statement has a warning. The file may come from\n" +
			"another store: read its repositories with `labeltrail backfill` first. - is standard input.",
		Example: "  labeltrail payout acme --period 2026-03 --label-glob 'bounty*' --json > march.json\n  labeltrail recheck march.json",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.recheck(cmd.Context(), args[0]) },
	})
}

// rechecked is what recheck prints as JSON.
type rechecked struct {
	Question judge.Question     `json:"question"`
	Items    []judge.Difference `json:"items"`
	query.StatementNotes
}

func (a *app) recheck(ctx context.Context, path string) error {
	saved, err := readStatement(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	can, args := asks{parse: parseScope, filters: query.PayoutFilters}, strings.Fields(saved.Question.Scope)
	if saved.Question.Kind == judge.AuditKind {
		can.filters = query.AuditFilters
	}
	if err := query.CheckParams(saved.Question.Params(), can.filters); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	q, err := a.newQuestion(ctx, can, saved.Question.Params(), args)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	result, err := askAgain(ctx, q, q.answers.Statements(q.hosts), saved)
	if err != nil {
		return err
	}
	if a.json {
		q.format = export.JSON
		err = console.JSON(os.Stdout, result)
	} else {
		err = drawRecheck(result)
	}
	switch q.note(result); {
	case isFailure(err):
		return err
	case len(result.Items) > 0:
		return fmt.Errorf("%s differs from what this store gives", path)
	}
	return q.doubt()
}

func readStatement(path string) (judge.Saved, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return judge.Saved{}, timeline.Errorf(timeline.ErrInvalid, "%w", err)
		}
		defer file.Close()
	}
	return judge.Read(file)
}

func askAgain(ctx context.Context, q question, statements query.Statements, saved judge.Saved) (rechecked, error) {
	if saved.Question.Kind == judge.AuditKind {
		audit, err := statements.Audit(ctx, q.scope, q.filter)
		return rechecked{audit.Question, audit.Differences(saved.Audit), audit.StatementNotes}, err
	}
	payout, err := statements.Payout(ctx, q.scope, q.filter)
	return rechecked{payout.Question, payout.Differences(saved.Payout), payout.StatementNotes}, err
}

// drawRecheck begins with the question, since a statement that waives every reason agrees too.
func drawRecheck(r rechecked) error {
	command, params := "labeltrail "+string(r.Question.Kind), r.Question.Params()
	if r.Question.Scope != "" {
		command += " " + console.ShellWord(r.Question.Scope)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[name] {
			command += " --" + strings.ReplaceAll(name, "_", "-") + " " + console.ShellWord(value)
		}
	}
	fmt.Println("Asked again:", console.Text(command))
	if len(r.Items) == 0 {
		fmt.Println("No line was added, removed or changed.")
	}
	return printSection("Differences", r.Items, []string{"CHANGE", "LINE", "SAVED", "NOW"}, func(d judge.Difference) []string {
		return []string{d.Change, d.Line, d.Was, d.Now}
	})
}
