package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) historyCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "history TARGET", Short: "Show an issue's or pull request's label actions", Args: cobra.ExactArgs(1),
		Example: "  labeltrail history acme/widgets#7\n  labeltrail history https://github.com/acme/widgets/pull/7",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.history(cmd.Context(), args[0]) },
	})
}

type targetHistory struct {
	Repo         string              `json:"repo_full_name"`
	Target       store.TargetInfo    `json:"target"`
	Items        []store.HistoryRow  `json:"items"`
	LabelChanges []store.LabelChange `json:"label_changes"`
}

func (a *app) history(ctx context.Context, arg string) error {
	db, scope, err := a.scope(ctx, timeline.ParseTarget, arg)
	if err != nil {
		return err
	}
	h := targetHistory{Repo: scope.Repo.FullName}
	if h.Target, err = db.Target(ctx, scope); err != nil {
		return err
	}
	all, err := db.History(ctx, scope, "", math.MaxInt32)
	if err != nil {
		return err
	}
	if h.Items, h.LabelChanges = all.Items, all.LabelChanges; a.json {
		return console.JSON(os.Stdout, h)
	}
	if h.Target.Gone != nil {
		fmt.Fprintln(os.Stderr, console.Text(strings.TrimSpace("This target is gone: "+*h.Target.Gone+" "+console.Cell(h.Target.MovedTo))))
	}

	var lines [][]string
	for _, r := range h.Items {
		var notes []string
		if r.LabelNameThen != r.LabelName {
			notes = append(notes, `then named "`+r.LabelNameThen+`"`)
		}
		if r.LabelDeleted {
			notes = append(notes, "label since deleted")
		}
		lines = append(lines, []string{console.Time(&r.Timestamp), string(r.Action), r.LabelName, console.Cell(r.ActorLogin), string(r.State), strings.Join(notes, "; ")})
	}
	for _, c := range h.LabelChanges {
		note := ""
		if c.NewName != nil {
			note = `to "` + *c.NewName + `"`
		}
		lines = append(lines, []string{console.Time(&c.NoticedAt), "label " + c.Kind, c.OldName, console.Cell(c.ActorLogin), "", note})
	}
	slices.SortStableFunc(lines, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	table := console.NewTable(os.Stdout, "TIME", "ACTION", "LABEL", "ACTOR", "STATE", "NOTE")
	for _, line := range lines {
		table.Row(line...)
	}
	return table.Flush()
}
