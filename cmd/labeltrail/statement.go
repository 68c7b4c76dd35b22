package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/judge"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
)

// printStatement prints a statement in the format asked for, and returns it.
func printStatement[A query.Summary[T], T any](ctx context.Context, q question, get func(context.Context, query.Scope, query.Filter) (A, error), draw func(A) error) (A, error) {
	answer, err := get(ctx, q.scope, q.filter)
	if err != nil {
		return answer, err
	}
	if q.format == export.Table {
		q.note(answer)
		return answer, draw(answer)
	}
	return answer, printSummary(ctx, q, func(context.Context, query.Scope, query.Filter) (A, error) { return answer, nil }, table[A, T]{})
}

// printSection prints a titled table, unless it has no rows.
func printSection[T any](title string, items []T, headings []string, row func(T) []string) error {
	if len(items) == 0 {
		return nil
	}
	fmt.Printf("\n%s\n", title)
	out := console.NewTable(os.Stdout, headings...)
	for _, item := range items {
		out.Row(row(item)...)
	}
	return out.Flush()
}

// printReasons explains those of a statement's reasons that some line gives.
func printReasons(all judge.Reasons, findings []judge.Finding) error {
	given := slices.DeleteFunc(slices.Clone(all), func(r judge.Reason) bool {
		return !slices.ContainsFunc(findings, func(f judge.Finding) bool { return slices.Contains(f.Reasons, r) })
	})
	return printSection("Reasons, which --allow waives", given, []string{"REASON", "MEANS"}, func(r judge.Reason) []string { return []string{string(r), r.Meaning()} })
}

func reasonsCell(f judge.Finding) string {
	return layout.Notes(f.Reasons.String(), layout.NoteIf(len(f.Allowed) > 0, "allowed: "+f.Allowed.String()))
}

func (q question) statementCells(t judge.Target, others ...string) []string {
	return q.layout().TargetCells(query.On{TargetType: t.Type, TargetNumber: t.Number, Repo: t.Repo}, others...)
}

// heading says what a statement is about.
func (q question) heading(asked judge.Question) string {
	text := strings.ToUpper(string(asked.Kind[:1])) + string(asked.Kind[1:]) + " of " + console.Text(q.scope.String())
	if asked.Since != nil {
		text += " from " + asked.Since.In(q.filter.Zone()).Format(time.DateTime)
	}
	if asked.Until != nil {
		text += " up to " + asked.Until.In(q.filter.Zone()).Format(time.DateTime) + " " + asked.Zone
	}
	return text
}

func printAssumptions(assumptions []string) {
	for _, text := range assumptions {
		fmt.Println(text + ".")
	}
}

// isFailure is false for a reader that has gone, as `head` does: the verdict must still set the exit code.
func isFailure(err error) bool { return err != nil && !errors.Is(err, syscall.EPIPE) }
