package api

import (
	"context"
	"time"

	"labeltrail/internal/query"
)

// BySign filters signs of gaming.
type BySign struct {
	ByAction
	Signs   []string `query:"sign,explode" doc:"Only these kinds: not_maintainer, own_target, after_merge, after_close, put_back, renamed, unconfirmed."`
	Trusted []string `query:"trust,explode" doc:"Bots or people whose actions are no sign, spelt as for actor."`
}

func (b BySign) filter() query.TypedFilter {
	f := b.ByAction.filter()
	f.Signs, f.Trusted = b.Signs, b.Trusted
	return f
}

func (s *server) routeReports() {
	type repoIntervals struct {
		RepoPath
		ByPeriod
		Paging
	}
	aboutRepo(s, "label-intervals", "Each stretch for which a label was on one of a repository's targets",
		func(ctx context.Context, scope query.Scope, f query.Filter, in repoIntervals) (query.IntervalPage, error) {
			return s.Answers.Intervals(ctx, scope, f, query.Page(in.Paging))
		})
	type targetIntervals struct {
		TargetPath
		ByPeriod
	}
	aboutTarget(s, "label-intervals", "Each stretch for which a label was on a target",
		func(ctx context.Context, scope query.Scope, f query.Filter, _ targetIntervals) (query.IntervalPage, error) {
			return s.Answers.Intervals(ctx, scope, f, query.All)
		})

	type repoPeriod struct {
		RepoPath
		ByPeriod
	}
	aboutRepo(s, "label-times", "Count, median and 90th percentile of the time in each label",
		func(ctx context.Context, scope query.Scope, f query.Filter, _ repoPeriod) (query.LabelTimes, error) {
			return s.Answers.Times(ctx, scope, f)
		})
	aboutRepo(s, "label-days", "Open targets with each label, by day; the last 90 days by default",
		func(ctx context.Context, scope query.Scope, f query.Filter, _ repoPeriod) (query.LabelDays, error) {
			return s.Answers.Days(ctx, scope, f, time.Now())
		})

	type repoSigns struct {
		RepoPath
		BySign
		Paging
	}
	aboutRepo(s, "signs", "Leads that a repository's labels may have been gamed, newest first",
		func(ctx context.Context, scope query.Scope, f query.Filter, in repoSigns) (query.SignPage, error) {
			return s.Answers.Signs(ctx, scope, f, query.Page(in.Paging))
		})
	type targetSigns struct {
		TargetPath
		BySign
		Paging
	}
	aboutTarget(s, "signs", "Leads that a target's labels may have been gamed, newest first",
		func(ctx context.Context, scope query.Scope, f query.Filter, in targetSigns) (query.SignPage, error) {
			return s.Answers.Signs(ctx, scope, f, query.Page(in.Paging))
		})
}
