package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// question is what a command asks of the store.
type question struct {
	answers *query.Answers
	scope   query.Scope
	filter  query.Filter
	output
	warned map[string]bool
}

// warn prints those of an answer's warnings that are new.
func (q question) warn(answer query.Answer) {
	for _, warning := range answer.Warned() {
		if !q.warned[warning] {
			q.warned[warning] = true
			fmt.Fprintln(os.Stderr, "warning:", console.Text(warning))
		}
	}
}

// asks is what a command's question can be.
type asks struct {
	parse   func(provider.Hosts, string) (timeline.Ref, error)
	filters []string        // of query.TypedFilter
	formats []export.Format // none if it has only its own
}

// asking completes a command that answers a question about its argument, or about the whole
// store if it has none.
func (a *app) asking(cmd *cobra.Command, can asks, answer func(context.Context, question) error) *cobra.Command {
	var typed query.TypedFilter
	for _, p := range typed.Params(can.filters) {
		if name := strings.ReplaceAll(p.Name, "_", "-"); p.Many != nil {
			cmd.Flags().StringArrayVar(p.Many, name, nil, p.Help)
		} else {
			cmd.Flags().StringVar(p.One, name, "", p.Help)
		}
	}
	readOutput := func() (output, error) { return output{}, nil }
	if can.formats != nil {
		readOutput = outputFlags(cmd, can.formats)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		q, ref := question{warned: map[string]bool{}}, timeline.Ref{}
		if q.output, err = readOutput(); err == nil {
			q.filter, err = typed.Parse(time.Now())
		}
		if err == nil && len(args) > 0 {
			ref, err = can.parse(a.settings.Hosts(), args[0])
		}
		if err != nil {
			return err
		}
		db, err := a.open(cmd.Context())
		if err != nil {
			return err
		}
		if q.answers = query.New(db); len(args) > 0 {
			if q.scope, err = q.answers.Subject(cmd.Context(), ref, false); err != nil {
				return err
			}
		}
		return answer(cmd.Context(), q)
	}
	return cmd
}

var parseScope = provider.Hosts.ParseScope

// parseWholeRepo is for a question that neither an owner nor one target can answer.
func parseWholeRepo(hosts provider.Hosts, input string) (timeline.Ref, error) {
	ref, err := hosts.ParseRef(input)
	if err == nil && ref.Target.Number != 0 {
		err = timeline.Errorf(timeline.ErrInvalid, "%q is one target, and this is about a whole repository: write %s", input, ref.FullName)
	}
	return ref, err
}
