package query_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/slicex"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

var ann, bob, cy, robot = querytest.Ann, querytest.Bob, querytest.Cy, querytest.Robot

const issue, pr = timeline.Issue, timeline.PR

type bed struct{ *querytest.Bed }

func newBed(t *testing.T) bed {
	t.Parallel()
	return bed{querytest.New(t)}
}

// filter reads parameters as a route does, but that spaces need no escape.
func (b bed) filter(params string) query.Filter {
	b.Helper()
	values, err := url.ParseQuery(params)
	b.Must(err)
	f, err := query.ReadFilter(values, slices.Concat(query.LabelFilters, query.SignFilters, query.WaitingFilters, query.FlowFilters, query.FlowTargetFilters)).Parse(time.Now().UTC())
	b.Must(err)
	return f
}

func (b bed) labels(scope query.Scope, params string) query.LabelPage {
	b.Helper()
	page, err := b.Answers.Labels(b.Context(), scope, b.filter(params), query.All)
	b.Must(err)
	return page
}

func (b bed) signs(scope query.Scope, params string, page query.Page) query.SignPage {
	b.Helper()
	signs, err := b.Answers.Signs(b.Context(), scope, b.filter(params), page)
	b.Must(err)
	return signs
}

// collect returns all the items of a stream.
func collect[A query.Answer, T any](b bed, stream query.Stream[A, T], scope query.Scope, f query.Filter) (all []T) {
	b.Helper()
	b.Must(stream(context.Background(), scope, f, func(_ A, items []T) error { all = append(all, items...); return nil }))
	return all
}

func lines[T any](items []T, line func(T) string) string {
	return strings.Join(each(items, line), "; ")
}

func each[T any](items []T, line func(T) string) []string {
	return slicex.Map(items, func(item *T) string { return line(*item) })
}

func labelLine(l query.PresentLabel) string {
	return strings.TrimSpace(fmt.Sprint(l.TargetNumber, " ", l.Name, " ", console.Cell(l.ActorLogin)))
}

func repoLabelLine(l query.PresentLabel) string { return l.Repo + " " + labelLine(l) }

func (b bed) want(what, got, want string) {
	b.Helper()
	if got != want {
		b.Errorf("%s\n got: %.1500s\nwant: %.1500s", what, got, want)
	}
}

// wantLabels checks the answer to each filter, with any warnings after " ! ".
func (b bed) wantLabels(scope query.Scope, line func(query.PresentLabel) string, answers map[string]string) {
	b.Helper()
	for params, want := range answers {
		page := b.labels(scope, params)
		b.want(params, strings.TrimSpace(strings.Join(append([]string{lines(page.Items, line)}, page.Warnings...), " ! ")), want)
	}
}
