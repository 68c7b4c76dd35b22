package api

import (
	"context"

	"labeltrail/internal/query"
)

// AsOf chooses the moment of an answer.
type AsOf struct {
	ByLabel
	At string `query:"at" doc:"A time, a date (the end of that day), merged or closed. UTC unless it has a zone. A change at that very moment counts. By default, the present."`
}

func (a AsOf) filter() query.TypedFilter { return query.TypedFilter{Labels: a.Labels, At: a.At} }

func (s *server) routeHistory() {
	type repoHistory struct {
		RepoPath
		ByAction
		Paging
	}
	aboutRepo(s, "label-events", "A repository's label actions, oldest first",
		func(ctx context.Context, scope query.Scope, f query.Filter, in repoHistory) (query.HistoryPage, error) {
			return s.Answers.History(ctx, scope, f, query.Page(in.Paging))
		})
	type targetHistory struct {
		TargetPath
		ByAction
		Paging
	}
	aboutTarget(s, "label-events", "A target's label actions, oldest first",
		func(ctx context.Context, scope query.Scope, f query.Filter, in targetHistory) (query.HistoryPage, error) {
			return s.Answers.History(ctx, scope, f, query.Page(in.Paging))
		})

	type repoLabels struct {
		RepoPath
		AsOf
		Paging
	}
	aboutRepo(s, "labels", "The labels on a repository's targets, now or as of a moment",
		func(ctx context.Context, scope query.Scope, f query.Filter, in repoLabels) (query.LabelPage, error) {
			return s.Answers.Labels(ctx, scope, f, query.Page(in.Paging))
		})
	type targetLabels struct {
		TargetPath
		AsOf
	}
	aboutTarget(s, "labels", "A target's labels and who applied them, now or as of a moment",
		func(ctx context.Context, scope query.Scope, f query.Filter, _ targetLabels) (query.LabelPage, error) {
			return s.Answers.Labels(ctx, scope, f, query.All)
		})

	type target struct {
		TargetPath
		Unfiltered
	}
	aboutTarget(s, "evidence", "The webhooks, events and read behind each of a target's rows",
		func(ctx context.Context, scope query.Scope, _ query.Filter, _ target) (query.TargetEvidence, error) {
			return s.Answers.Explain(ctx, scope)
		})
	for _, t := range targetRoutes {
		answer(s, t.word, t.route, "A target's author, state, and times of close and merge", t.kind,
			func(ctx context.Context, scope query.Scope, _ query.Filter, _ target) (query.TargetInfo, error) {
				return s.Answers.Target(ctx, scope)
			})
	}
}
