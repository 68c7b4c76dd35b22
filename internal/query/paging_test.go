package query_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

// busyOwner fills three repositories with actions that often share an instant, a rename, and
// another writer's rows. The label "rare" is on the last target of each alone.
func (b bed) busyOwner() (first *querytest.Repo) {
	random := rand.New(rand.NewPCG(1, 2))
	actors := []timeline.Actor{ann, bob, cy}
	for _, name := range []string{"acme/widgets", "acme/Zeta", "acme/a"} {
		repo := b.Repo(name)
		first = cmp.Or(first, repo)
		for range 30 {
			target, day := repo.Open([]timeline.TargetType{issue, pr}[random.IntN(2)], actors[random.IntN(3)], 1), 2.0
			for range random.IntN(3) {
				label := []string{"bug", "docs"}[random.IntN(2)]
				target.Drop(label).Add(label, actors[random.IntN(3)], day)
				if day += float64(random.IntN(4)); random.IntN(2) == 0 {
					target.Remove(label, actors[random.IntN(3)], day)
				}
			}
			if target.Type == pr {
				target.Do(timeline.Merge, ann, day)
			}
		}
		repo.Open(pr, bob, 1).Add("rare", bob, 30).Do(timeline.Merge, ann, 31)
		repo.Read()
		repo.ListRoles(1, map[timeline.Actor]timeline.Role{ann: timeline.RoleAdmin})
		repo.Rename("docs", "manual", 5)
	}
	for number := 2; number < 30; number += 9 {
		b.Write("acme/widgets", number, "theirs", timeline.Labeled, "cy", 4)
		b.Write("acme/mirrored", number, "bug", timeline.Labeled, "cy", 2)
	}
	return first
}

// wantPagesAsStream checks that the pages of a list hold what its stream does.
func wantPagesAsStream[A query.Answer, P, T any](b bed, scope query.Scope, params string, stream query.Stream[A, T],
	get func(context.Context, query.Scope, query.Filter, query.Page) (P, error), list func(P) query.List[T], line func(T) string,
) {
	b.Helper()
	f, name := b.filter(params), fmt.Sprintf("%s of %s with %q", reflect.TypeFor[T]().Name(), scope, params)
	want := collect(b, stream, scope, f)
	if len(want) == 0 {
		b.Fatal(name, "is empty")
	}
	page := query.Page{Limit: 1 + len(want)/4, SkipCounts: true}
	var got []T
	for more := true; more && len(got) <= len(want); {
		answer, err := get(b.Context(), scope, f, page)
		b.Must(err)
		l := list(answer)
		if got, more = append(got, l.Items...), l.NextCursor != nil; more {
			page.Cursor = *l.NextCursor
		}
		if len(l.Items) == 0 || (more && len(l.Items) < page.Limit) || len(l.Items) > page.Limit+3 {
			b.Errorf("%s: a page of %d has %d items", name, page.Limit, len(l.Items))
		}
	}
	b.want(name, lines(got, line), lines(want, line))
}

func signLine(s query.Sign) string {
	return fmt.Sprint(s.Repo, s.TargetNumber, s.Kind, s.LabelName, s.Timestamp.Day(), s.Events)
}

func TestPagesHoldWhatTheStreamDoes(t *testing.T) {
	b := newBed(t)
	a, repo := b.Answers, b.busyOwner()
	for _, scope := range []query.Scope{repo.Scope(), {Owner: "acme"}} {
		for _, params := range []string{"", "label=rare", "since=2025-03-03&until=2025-03-05"} {
			wantPagesAsStream(b, scope, params, a.StreamHistory, a.History, func(p query.HistoryPage) query.List[query.HistoryRow] { return p.List },
				func(r query.HistoryRow) string { return fmt.Sprint(r.ID) })
			wantPagesAsStream(b, scope, params, a.StreamSigns, a.Signs, func(p query.SignPage) query.List[query.Sign] { return p.List }, signLine)
			wantPagesAsStream(b, scope, params, a.StreamIntervals, a.Intervals, func(p query.IntervalPage) query.List[query.Interval] { return p.List },
				func(i query.Interval) string { return fmt.Sprint(i.On, i.LabelName, i.StartedAt.Day()) })
			wantPagesAsStream(b, scope, strings.Replace(params, "rare", "bug", 1), a.StreamWaiting, a.Waiting, func(p query.WaitingPage) query.List[query.Wait] { return p.List },
				func(w query.Wait) string { return fmt.Sprint(w.On, w.LabelName) })
			wantPagesAsStream(b, scope, "from=bug&"+params, a.StreamFlowTargets, a.FlowTargets, func(p query.FlowTargetPage) query.List[query.FlowTarget] { return p.List },
				func(t query.FlowTarget) string { return fmt.Sprint(t.On, t.Outcome) })
			wantPagesAsStream(b, scope, "sort=longest&working_hours=Mon-Fri&"+params, a.StreamIntervals, a.Intervals, func(p query.IntervalPage) query.List[query.Interval] { return p.List },
				func(i query.Interval) string { return fmt.Sprint(i.On, i.LabelName, i.StartedAt.Day()) })
			moments := []string{"&at=merged", "&at=closed"}
			if !strings.Contains(params, "since") {
				moments = append(moments, "", "&at=2025-04")
			}
			if params == "" {
				wantPagesAsStream(b, scope, "without=ra*", a.StreamTargets, a.Targets, func(p query.TargetPage) query.List[query.LabelledTarget] { return p.List }, targetLine)
			}
			for _, at := range moments {
				wantPagesAsStream(b, scope, params+at, a.StreamLabels, a.Labels, func(p query.LabelPage) query.List[query.PresentLabel] { return p.List }, repoLabelLine)
			}
		}
	}
}

func TestSignsPageBothWays(t *testing.T) {
	b := newBed(t)
	scope := b.busyOwner().Scope()
	total := len(collect(b, b.Answers.StreamSigns, scope, query.Filter{}))
	pages := []query.SignPage{b.signs(scope, "", query.Page{Limit: 6})}
	for next := pages[0].NextCursor; next != nil; next = pages[len(pages)-1].NextCursor {
		pages = append(pages, b.signs(scope, "", query.Page{Limit: 6, Cursor: *next}))
	}
	if len(pages) < 3 || pages[0].PrevCursor != nil {
		t.Fatalf("%d pages, of which the first leads back to %v", len(pages), pages[0].PrevCursor)
	}
	for i, page := range pages[1:] {
		if back := b.signs(scope, "", query.Page{Limit: 6, Cursor: *page.PrevCursor}); !reflect.DeepEqual(back, pages[i]) || back.Total() != total {
			t.Errorf("back to page %d of %d signs:\n got: %+v\nwant: %+v", i, total, back, pages[i])
		}
	}
	if page := b.signs(scope, "", query.Page{Limit: 6, SkipCounts: true}); page.Counts != nil || !reflect.DeepEqual(page.Items, pages[0].Items) {
		t.Errorf("without counts: %+v", page)
	}
}

func TestAStreamIsOneSnapshotInBatches(t *testing.T) {
	b := newBed(t)
	const rows = 4500
	b.Exec(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") SELECT 'old/mirror', i, 'bug', 'labeled', now() FROM generate_series(1, $1) i`, rows)
	var sizes []int
	var total int
	b.Must(b.Answers.StreamLabels(t.Context(), query.Scope{}, query.Filter{}, func(page query.LabelPage, items []query.PresentLabel) error {
		b.Exec(`DELETE FROM label_events`)
		sizes, total = append(sizes, len(items)), page.Total.Labels
		return nil
	}))
	if total != rows || !slices.Equal(sizes, []int{2000, 2000, 500}) {
		t.Errorf("got %d labels, in batches of %v", total, sizes)
	}
}

func TestScopes(t *testing.T) {
	b := newBed(t)
	for _, repo := range []*querytest.Repo{b.Repo("Acme/widgets"), b.PrivateRepo("Acme/vault"), b.Repo("acme-labs/x"), b.Repo("gitlab.com/acme/sub/gears"), b.PrivateRepo("spy/x")} {
		repo.Open(issue, bob, 1).Add("bug", ann, 2)
		repo.Read()
	}
	b.Write("acme/mirrored", 1, "bug", timeline.Labeled, "", 2)

	for _, c := range []struct {
		owner  string
		public bool
		want   string
	}{
		{"ACME", false, "Acme: Acme/vault; Acme/widgets; acme/mirrored"},
		{"acme", true, "Acme: Acme/widgets"},
		{"gitlab.com/acme/", true, "gitlab.com/acme: gitlab.com/acme/sub/gears"},
		{"spy", true, ""}, {"ac", false, ""}, {"%", false, ""}, {"/", false, ""},
	} {
		scope, err := b.Answers.Owner(t.Context(), c.owner, c.public)
		if errors.Is(err, timeline.ErrNotFound) {
			b.want(c.owner, "", c.want)
			continue
		}
		b.Must(err)
		b.want(c.owner, scope.Name()+": "+lines(b.labels(scope, "").Items, func(l query.PresentLabel) string { return l.Repo }), c.want)
	}

	group, err := b.Answers.Subject(t.Context(), timeline.Ref{FullName: "gitlab.com/acme/sub", Owner: "gitlab.com/acme/sub"}, false)
	b.want("a subgroup", fmt.Sprint(group.Owner, " ", err), "gitlab.com/acme/sub <nil>")
}
