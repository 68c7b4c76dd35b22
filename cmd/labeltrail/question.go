package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// question is what a command asks of the store.
type question struct {
	answers *query.Answers
	scope   query.Scope
	filter  query.Filter
}

// asking completes a command that answers a question about its argument, or about every
// repository if it has none. The named filters become its flags.
func (a *app) asking(cmd *cobra.Command, parse refParser, answer func(context.Context, question) error, filters ...string) *cobra.Command {
	var typed query.TypedFilter
	for _, name := range filters {
		switch flags := cmd.Flags(); name {
		case "label":
			flags.StringArrayVar(&typed.Labels, name, nil, "only the label with this `name`, in any case; repeat it for several")
		case "actor":
			flags.StringArrayVar(&typed.Actors, name, nil, "only what these `accounts` did: logins or id:123, with commas")
		case "trust":
			flags.StringArrayVar(&typed.Trusted, name, nil, "bots and other `accounts` whose actions are no sign, with commas")
		case "sign":
			flags.StringArrayVar(&typed.Signs, name, nil, "only these `kinds`: not_maintainer, own_target, after_merge, after_close, put_back, renamed, unconfirmed")
		case "period":
			flags.StringVar(&typed.Since, "since", "", "from this `time`, age (30d) or start of a date; UTC unless it has a zone")
			flags.StringVar(&typed.Until, "until", "", "up to this `time`, age or end of a date")
		case "at":
			flags.StringVar(&typed.At, name, "", "as of this `moment`: a time, the end of a date, merged or closed; UTC unless it has a zone")
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var q question
		var ref timeline.Ref
		if q.filter, err = typed.Parse(time.Now()); err == nil && len(args) > 0 {
			ref, err = parse(args[0], a.settings.GitHub.Host)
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

// parseWholeRepo is timeline.ParseRef for a question that one target cannot answer.
func parseWholeRepo(input, githubHost string) (timeline.Ref, error) {
	ref, err := timeline.ParseRef(input, githubHost)
	if err == nil && ref.Target.Number != 0 {
		err = timeline.Errorf(timeline.ErrInvalid, "%q is one target, and this is about a whole repository: write %s, or see `labeltrail report intervals`", input, ref.FullName)
	}
	return ref, err
}
