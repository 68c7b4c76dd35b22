package main

import (
	"context"
	"fmt"
	"net/url"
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
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// question is what a command asks of the store.
type question struct {
	answers *query.Answers
	hosts   provider.Hosts
	scope   query.Scope
	filter  query.Filter
	output
	noted *noted
}

func (q question) layout() layout.Layout { return layout.Layout{Scope: q.scope, Filter: q.filter} }

// noted is what has been said on stderr about the parts of an answer.
type noted struct {
	query.Notes
	readThrough bool
}

// note prints those of an answer's notes that are new. JSON has read_through in a field.
func (q question) note(answer query.Answer) {
	notes := answer.Noted()
	if notes.ReadThrough != nil && q.format != export.JSON && !q.noted.readThrough {
		q.noted.readThrough = true
		fmt.Fprintln(os.Stderr, "read through", notes.ReadThrough.In(q.filter.Zone()).Format(time.RFC3339))
	}
	for _, warning := range notes.Warnings {
		if !slices.Contains(q.noted.Warnings, warning) {
			q.noted.Warn(warning)
			fmt.Fprintln(os.Stderr, "warning:", console.Text(warning))
		}
	}
}

// doubt is the error, for exit code 3, of an answer that people pay on and that had a warning.
func (q question) doubt() error {
	if len(q.noted.Warnings) == 0 {
		return nil
	}
	return timeline.Errorf(query.ErrWarned, "the answer may be incomplete, or not the one meant: see the warnings above")
}

// asks is what a command's question can be.
type asks struct {
	parse   func(provider.Hosts, string) (timeline.Ref, error)
	filters []string        // of query.TypedFilter
	formats []export.Format // none if it has only its own
}

// filterFlag gathers a flag's values as a URL's parameters, so that both are read by one rule.
type filterFlag struct {
	name   string
	params url.Values
	kind   string // "bool" or "string", for the help
}

func (f filterFlag) Set(value string) error { f.params.Add(f.name, value); return nil }
func (f filterFlag) String() string         { return f.params.Get(f.name) }
func (f filterFlag) Type() string           { return f.kind }

// asking completes a command that answers a question about its argument, or about the whole
// store if it has none.
func (a *app) asking(cmd *cobra.Command, can asks, answer func(context.Context, question) error) *cobra.Command {
	params := url.Values{}
	for _, p := range new(query.TypedFilter).Params(can.filters) {
		if name := strings.ReplaceAll(p.Name, "_", "-"); p.Switch {
			cmd.Flags().VarPF(filterFlag{p.Name, params, "bool"}, name, "", p.Help).NoOptDefVal = "true"
		} else {
			cmd.Flags().Var(filterFlag{p.Name, params, "string"}, name, p.Help)
		}
	}
	readOutput := func() (output, error) { return output{}, nil }
	if can.formats != nil {
		readOutput = outputFlags(cmd, can.formats)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		output, err := readOutput()
		if err != nil {
			return err
		}
		q, err := a.newQuestion(cmd.Context(), can, params, args)
		if err != nil {
			return err
		}
		q.output = output
		return answer(cmd.Context(), q)
	}
	return cmd
}

// newQuestion reads a question's filter, and finds its scope if args has one.
func (a *app) newQuestion(ctx context.Context, can asks, params url.Values, args []string) (q question, err error) {
	var ref timeline.Ref
	q.noted, q.hosts = &noted{}, a.settings.Hosts()
	if q.filter, err = query.ReadFilter(params, can.filters).Parse(time.Now().In(a.settings.Zone)); err == nil && len(args) > 0 {
		ref, err = can.parse(q.hosts, args[0])
	}
	if err != nil {
		return q, err
	}
	db, err := a.open(ctx)
	if err != nil {
		return q, err
	}
	if q.answers = a.answers(db); len(args) > 0 {
		q.scope, err = q.answers.Subject(ctx, ref, false)
	}
	return q, err
}

func (a *app) answers(db *store.Store) *query.Answers {
	answers := query.New(db)
	answers.ReadInterval = a.settings.Interval
	return answers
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
