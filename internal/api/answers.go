package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/export"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
)

func (s *server) routeAnswers() {
	a := s.Answers
	routeList(s, list{
		operation: operation{name: "targets", summary: "Issues and pull requests with their labels, now or as of a moment", filters: query.TargetFilters},
		byTarget:  true, counts: new(false),
	}, a.Targets, a.StreamTargets, layout.Layout.Targets)
	routeList(s, list{
		operation: operation{
			name: "labels", summary: "Labels and who applied them, now or as of a moment",
			filters: query.LabelFilters, strict: query.Filter.IsAsOf,
		},
		byTarget: true, counts: new(false),
	}, a.Labels, a.StreamLabels, layout.Layout.Labels)
	routeList(s, list{
		operation: operation{
			name: "label-events", summary: "Label actions, oldest first",
			filters: query.HistoryFilters,
		},
	}, a.History, a.StreamHistory, nil)
	routeList(s, list{
		operation: operation{
			name: "label-intervals", summary: "Each stretch for which a label was on",
			filters: query.IntervalFilters,
		},
		byTarget: true, counts: new(false),
	}, a.Intervals, a.StreamIntervals, layout.Layout.Intervals)
	routeList(s, list{
		operation: operation{
			name: "signs", summary: "Leads that labels may have been gamed, newest first",
			filters: query.SignFilters,
		},
		counts: new(true),
	}, a.Signs, a.StreamSigns, layout.Layout.Signs)
	routeList(s, list{
		operation: operation{name: "waiting", summary: "Open targets that have a label, the longest in it first", filters: query.WaitingFilters},
		counts:    new(false),
	}, a.Waiting, a.StreamWaiting, layout.Layout.Waiting)
	routeList(s, list{
		operation: operation{name: "flow-targets", summary: "Each target's time from one milestone to another", filters: query.FlowTargetFilters},
		byTarget:  true, counts: new(false),
	}, a.FlowTargets, a.StreamFlowTargets, layout.Layout.FlowTargets)

	statements, always := a.Statements(s.Hosts), func(query.Filter) bool { return true }
	routeSummary(s, operation{name: "payout", summary: "Who is owed how much, and what is held", filters: query.PayoutFilters, strict: always}, statements.Payout, nil)
	routeSummaryIn(s, []scopeKind{wholeStore, ownerScope, repoScope, pullScope},
		operation{name: "audit", summary: "A verdict on each merged pull request, failures first", filters: query.AuditFilters, strict: always}, statements.Audit, nil)
	routeSummary(s, operation{name: "flow", summary: "Count, median and 90th percentile of the time from one milestone to another", filters: query.FlowFilters}, a.Flow, layout.Layout.Flow)
	routeSummary(s, operation{
		name: "label-times", summary: "Count, median and 90th percentile of the time in each label",
		filters: query.TimeFilters,
	}, a.Times, layout.Layout.Times)
	routeSummary(s, operation{
		name: "label-days", summary: "Open targets with each label, by day; the last 90 days by default",
		filters: query.DayFilters,
	},
		func(ctx context.Context, scope query.Scope, f query.Filter) (query.LabelDays, error) {
			return a.Days(ctx, scope, f, time.Now())
		}, layout.Layout.Days)

	routeTarget(s, operation{summary: "A target's author, state, and times of close and merge"}, a.Target)
	routeTarget(s, operation{name: "evidence", summary: "The webhooks, events and read behind each of a target's rows"}, a.Explain)
	s.routeExport()
}

// list is a question whose answer comes in pages.
type list struct {
	operation
	byTarget bool  // a page never splits a target, so one target's answer has no pages
	counts   *bool // whether it counts over all pages by default; nil if it never does
}

// table gives a list's columns in Markdown. It is nil for a list that has no such form.
type table[T any] = func(layout.Layout) layout.Columns[T]

func routeList[A any, S query.Answer, T any](
	s *server, l list, getPage func(context.Context, query.Scope, query.Filter, query.Page) (A, error), stream query.Stream[S, T], t table[T],
) {
	for _, kind := range everyScope {
		op, paged := l.withFiles(t != nil), !l.byTarget || kind.target == ""
		op.params = append(op.params, cursorParam.describe(), limitParam.describe())
		if l.counts != nil {
			counts := countsParam.describe()
			counts.Schema.Default = *l.counts
			op.params = append(op.params, counts)
		}
		register[A](s, op, kind, orDownload(s, op, stream, t, func(w http.ResponseWriter, r *request) error {
			page, err := l.readPage(r)
			if err != nil {
				return err
			}
			if !paged {
				page = query.All
			}
			answer, err := getPage(r.Context(), r.scope, r.filter, page)
			return s.writeJSON(w, answer, err)
		}))
	}
}

func (l list) readPage(r *request) (query.Page, error) {
	limit, limitErr := limitParam.read(r.params)
	counts, countsErr := countsParam.readBool(r.params, l.counts != nil && *l.counts)
	return query.Page{Cursor: r.params.Get(cursorParam.name), Limit: limit, SkipCounts: !counts}, cmp.Or(limitErr, countsErr)
}

func routeSummary[A query.Summary[T], T any](s *server, op operation, get func(context.Context, query.Scope, query.Filter) (A, error), t table[T]) {
	routeSummaryIn(s, everyScope, op, get, t)
}

func routeSummaryIn[A query.Summary[T], T any](
	s *server, kinds []scopeKind, op operation, get func(context.Context, query.Scope, query.Filter) (A, error), t table[T],
) {
	op = op.withFiles(t != nil)
	for _, kind := range kinds {
		register[A](s, op, kind, orDownload(s, op, query.StreamOf(get), t, func(w http.ResponseWriter, r *request) error {
			answer, err := get(r.Context(), r.scope, r.filter)
			return s.writeJSON(w, answer, err)
		}))
	}
}

func (op operation) withFiles(markdown bool) operation {
	format := formatParam.describe()
	if op.files = fileFormats; markdown {
		op.files = append(slices.Clip(op.files), export.Markdown)
		format.Description += " markdown gives its first rows as a table to post."
	}
	op.params = slices.Concat(op.params, []*huma.Param{format, bomParam.describe()})
	if op.strict != nil {
		op.params = append(op.params, forceParam.describe())
	}
	return op
}

// orDownload answers in JSON, unless a file is asked for.
func orDownload[A query.Answer, T any](s *server, op operation, stream query.Stream[A, T], t table[T], inJSON handler) handler {
	return func(w http.ResponseWriter, r *request) error {
		format, err := export.ParseFormat(r.params.Get(formatParam.name), append([]export.Format{export.JSON}, op.files...)...)
		if err != nil {
			return err
		}
		f, err := readFile(r, op, format)
		if err != nil {
			return err
		}
		switch format {
		case export.JSON:
			return inJSON(w, r)
		case export.Markdown:
			return downloadMarkdown(s, w, r, f, stream, t(layout.Layout{Scope: r.scope, Filter: r.filter}))
		}
		return download(s, w, r, f, stream)
	}
}

func routeTarget[A any](s *server, op operation, get func(context.Context, query.Scope) (A, error)) {
	for _, kind := range targetScopes {
		register[A](s, op, kind, func(w http.ResponseWriter, r *request) error {
			answer, err := get(r.Context(), r.scope)
			return s.writeJSON(w, answer, err)
		})
	}
}

func (s *server) routeExport() {
	op := operation{
		name: "export", summary: "The rows of label_events, oldest first, as CSV or JSON Lines", filters: query.HistoryFilters, files: fileFormats,
		params: []*huma.Param{param{formatParam.name, huma.TypeString, "csv, the default, or jsonl."}.describe(), bomParam.describe()},
	}
	for _, kind := range everyScope {
		register[noJSON](s, op, kind, func(w http.ResponseWriter, r *request) error {
			format, err := export.ParseFormat(r.params.Get(formatParam.name), op.files...)
			if err != nil {
				return err
			}
			f, err := readFile(r, operation{name: "label-events"}, format)
			if err != nil {
				return err
			}
			return download(s, w, r, f, s.Answers.Export)
		})
	}
}
