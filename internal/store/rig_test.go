package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

var (
	ann, bob, cy = timeline.Actor{ID: 1, Login: "ann"}, timeline.Actor{ID: 2, Login: "bob"}, timeline.Actor{ID: 3, Login: "cy"}
	bug, docs    = timeline.Label{ID: 11, Name: "bug"}, timeline.Label{ID: 12, Name: "docs"}
	widgets      = githubRepo(100, "acme/widgets")
)

func githubRepo(id int64, name string) timeline.Repo {
	return timeline.Repo{RepoKey: timeline.RepoKey{Host: "github.com", ID: id}, Platform: timeline.GitHub, FullName: name}
}

// day returns the start of a day of March 2025.
func day(n int) time.Time { return time.Date(2025, 3, n, 0, 0, 0, 0, time.UTC) }

// bed is a migrated database that has read the labels of widgets: bug and docs.
type bed struct {
	testrig.SQL
	store      *store.Store
	repo       store.RepoID
	deliveries int
}

func newBed(t *testing.T) *bed {
	t.Parallel()
	db, err := pg.Open(t.Context(), testrig.Database(t))
	b := &bed{SQL: testrig.SQL{TB: t, DB: db}, store: store.New(db, 2*time.Minute)}
	b.must(err)
	t.Cleanup(db.Close)
	b.must(b.store.Migrate(t.Context()))
	b.repo = b.list(b.now(), widgets, bug, docs).ID
	return b
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bed) now() time.Time {
	now, err := b.store.DB.Now(b.Context())
	b.must(err)
	return now
}

// list stores a read of a repository and its labels.
func (b *bed) list(began time.Time, repo timeline.Repo, labels ...timeline.Label) store.Repo {
	b.Helper()
	stored, err := b.store.ApplyCatalogue(b.Context(), began, repo.FullName, provider.Catalogue{Repo: repo, Labels: labels})
	b.must(err)
	return stored
}

// read stores a read of some targets of widgets.
func (b *bed) read(began time.Time, snapshots ...timeline.Snapshot) store.Counts {
	b.Helper()
	counts, err := b.store.ApplyReads(b.Context(), store.Reads{Repo: b.repo, BeganAt: began, Snapshots: snapshots}, nil)
	b.must(err)
	return counts
}

func added(id int64, label timeline.Label, by timeline.Actor, at time.Time) timeline.Event {
	return timeline.Event{ID: id, NodeID: fmt.Sprint("E", id), Order: id, Label: label, Action: timeline.Labeled, Actor: by, At: at}
}

func removed(id int64, label timeline.Label, by timeline.Actor, at time.Time) timeline.Event {
	e := added(id, label, by, at)
	e.Action = timeline.Unlabeled
	return e
}

// issue returns an open issue that ann made on day 1, as some events leave it.
func issue(number int, events ...timeline.Event) timeline.Snapshot {
	var s timeline.Snapshot
	s.Target = timeline.Target{
		TargetKey: timeline.TargetKey{Type: timeline.Issue, Number: number}, Author: ann, Status: timeline.Open, CreatedAt: day(1), UpdatedAt: day(1),
	}
	s.Events, s.StateHistory = events, timeline.AllStates
	for _, e := range events {
		s.Through, s.UpdatedAt = e.Order, e.At
		if s.Labels = slices.DeleteFunc(s.Labels, func(l timeline.Label) bool { return l.ID == e.Label.ID }); e.Action == timeline.Labeled {
			s.Labels = append(s.Labels, e.Label)
		}
	}
	return s
}

// delivery returns a delivery with a new id, and no effect yet.
func (b *bed) delivery(repo timeline.Repo, by timeline.Actor) timeline.Delivery {
	b.deliveries++
	return timeline.Delivery{ID: fmt.Sprint("delivery-", b.deliveries), Platform: repo.Platform, Owner: repo.Owner(), Repo: repo, Sender: by}
}

// hook returns the delivery of an event on an issue of widgets.
func (b *bed) hook(number int, e timeline.Event) timeline.Delivery {
	d := b.delivery(widgets, e.Actor)
	d.Target = &timeline.TargetChange{Target: issue(number, e).Target, Sightings: []timeline.Sighting{{Label: e.Label, Action: e.Action, Actor: e.Actor, At: e.At}}}
	return d
}

// deliver stores deliveries about targets as one batch, and returns their outcomes as "[stored repeat]".
func (b *bed) deliver(deliveries ...timeline.Delivery) string {
	b.Helper()
	outcomes, err := b.store.DeliverTargets(b.Context(), deliveries)
	b.must(err)
	return fmt.Sprint(outcomes)
}

// change stores a delivery about a label or a repository.
func (b *bed) change(d timeline.Delivery) store.Outcome {
	b.Helper()
	outcome, err := b.store.DeliverChange(b.Context(), d)
	b.must(err)
	return outcome
}

func (b *bed) equal(what string, got, want any) {
	b.Helper()
	if got != want {
		b.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// rowVersions returns the table of every version of a row, by its place and its writer.
func (b *bed) rowVersions() map[string]string {
	versions := map[string]string{}
	all := b.Query(`
		SELECT string_agg(format('SELECT %L, ctid::text, xmin::text FROM %1$I', tablename), ' UNION ALL ')
		FROM pg_tables WHERE schemaname = current_schema()`)
	for version := range strings.SplitSeq(b.Query(all), "; ") {
		versions[version], _, _ = strings.Cut(version, " ")
	}
	return versions
}

// writesOf returns how many rows fn inserts or updates in each table, as "lt_events:2 lt_targets:1".
// A table that only loses rows has 0.
func (b *bed) writesOf(fn func()) string {
	before := b.rowVersions()
	fn()
	written := map[string]int{}
	for version, table := range b.rowVersions() {
		if before[version] == "" {
			written[table]++
		}
		delete(before, version)
	}
	for _, table := range before {
		written[table] += 0
	}
	tables := slices.Sorted(maps.Keys(written))
	return strings.Join(slicex.Map(tables, func(table *string) string { return fmt.Sprint(*table, ":", written[*table]) }), " ")
}
