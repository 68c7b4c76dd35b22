package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/layout"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
)

func (a *app) historyCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "history TARGET", Short: "Show an issue's or pull request's label actions, closes and moves", Args: cobra.ExactArgs(1),
		Example: "  labeltrail history acme/widgets#7\n  labeltrail history https://github.com/acme/widgets/pull/7",
	}, asks{provider.Hosts.ParseTarget, query.HistoryFilters, anyFormat}, printHistory)
}

type targetHistory struct {
	Repo         string              `json:"repo_full_name"`
	Target       query.TargetInfo    `json:"target"`
	Items        []query.HistoryRow  `json:"items"`
	LabelChanges []query.LabelChange `json:"label_changes"`
	TargetEvents []query.TargetEvent `json:"target_events"`
	query.Notes
}

func printHistory(ctx context.Context, q question) (err error) {
	if slices.Contains(fileFormats, q.format) {
		return printList(ctx, q, q.answers.StreamHistory, table[query.Notes, query.HistoryRow]{})
	}
	h := targetHistory{Repo: q.scope.Repo.FullName}
	if h.Target, err = q.answers.Target(ctx, q.scope); err != nil {
		return err
	}
	all, err := q.answers.History(ctx, q.scope, q.filter, query.All)
	if err != nil {
		return err
	}
	q.note(all)
	if h.Items, h.LabelChanges, h.TargetEvents, h.Notes = all.Items, all.LabelChanges, all.TargetEvents, all.Notes; q.format == export.JSON {
		return console.JSON(os.Stdout, h)
	}
	if h.Target.Gone != nil {
		fmt.Fprintln(os.Stderr, console.Text(strings.TrimSpace("This target is gone: "+*h.Target.Gone+" "+console.Cell(h.Target.MovedTo))))
	}
	return h.printTable()
}

func (h targetHistory) printTable() error {
	type line struct {
		at    time.Time
		seq   int64
		cells []string
	}
	var lines []line
	for _, r := range h.Items {
		note := layout.Notes(layout.NoteIf(r.LabelNameThen != r.LabelName, `then named "`+r.LabelNameThen+`"`), layout.NoteIf(r.LabelDeleted, "label since deleted"))
		lines = append(lines, line{r.Timestamp, r.Seq, []string{string(r.Action), r.LabelName, console.Cell(r.ActorLogin), string(r.State), r.RoleText(), note}})
	}
	for _, c := range h.LabelChanges {
		note := ""
		if c.NewName != nil {
			note = `to "` + *c.NewName + `"`
		}
		lines = append(lines, line{c.NoticedAt, query.AfterRows, []string{"label " + c.Kind, c.OldName, console.Cell(c.ActorLogin), "", "", note}})
	}
	for _, e := range h.TargetEvents {
		note := layout.Notes(layout.NoteIf(e.MovedTo != nil, "to "+console.Cell(e.MovedTo)), layout.NoteIf(e.Event == console.Cell(h.Target.Gone), "noticed at this time"),
			layout.NoteIf(e.Estimated, "estimated: between "+layout.ExactTime(e.Earliest)+" and "+layout.ExactTime(e.Latest)))
		lines = append(lines, line{e.Timestamp, e.Seq, []string{e.Event, "", console.Cell(e.ActorLogin), console.Cell(e.State), "", note}})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.seq, b.seq)) })
	table := console.NewTable(os.Stdout, "TIME", "ACTION", "LABEL", "ACTOR", "STATE", "ROLE", "NOTE")
	for _, l := range lines {
		table.Row(append([]string{layout.ExactTime(&l.at)}, l.cells...)...)
	}
	return table.Flush()
}
