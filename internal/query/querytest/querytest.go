// Package querytest fills a real database through the store, for tests of what reads it.
package querytest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// Accounts that tests share.
var (
	Ann   = timeline.Actor{ID: 1, Login: "ann"}
	Bob   = timeline.Actor{ID: 2, Login: "bob"}
	Cy    = timeline.Actor{ID: 3, Login: "cy"}
	Robot = timeline.Actor{ID: 4, Login: "robot[bot]"}
)

// Day returns a time in March 2025, or after it: 2.5 is noon on the 2nd.
func Day(day float64) time.Time {
	return time.Date(2025, 3, 0, 0, 0, 0, 0, time.UTC).Add(time.Duration(day * 24 * float64(time.Hour))).Round(time.Millisecond)
}

// Bed is a migrated database and its answers.
type Bed struct {
	testing.TB
	Store   *store.Store
	Answers *query.Answers
	lastID  int64
}

// New returns an empty Bed.
func New(t testing.TB) *Bed { return On(t, testrig.Database(t)) }

// On returns a Bed on a database of the test's making.
func On(t testing.TB, databaseURL string) *Bed {
	b := &Bed{TB: t}
	db, err := pg.Open(t.Context(), databaseURL)
	b.Must(err)
	t.Cleanup(db.Close)
	b.Store = store.New(db, 2*time.Minute)
	b.Must(b.Store.Migrate(t.Context()))
	b.Answers = query.New(b.Store)
	return b
}

// Must ends the test if there is an error.
func (b *Bed) Must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// Exec runs a statement.
func (b *Bed) Exec(sql string, args ...any) {
	b.Helper()
	_, err := b.Store.DB.Exec(b.Context(), sql, args...)
	b.Must(err)
}

// Write adds a row to an issue, as another program would.
func (b *Bed) Write(repo string, number int, label string, action timeline.Action, login string, day float64) {
	b.Helper()
	b.Exec(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, actor_login, "timestamp") VALUES ($1, $2, $3, $4, nullif($5, ''), $6)`,
		repo, number, label, action, login, Day(day))
}

func (b *Bed) nextID() int64 {
	b.lastID++
	return b.lastID
}

func (b *Bed) now() time.Time {
	now, err := b.Store.DB.Now(b.Context())
	b.Must(err)
	return now
}

// Repo is a repository as its provider has it. The store learns of its targets with Read.
type Repo struct {
	bed     *Bed
	Stored  store.Repo
	labels  []*timeline.Label
	targets []*Target // that Read reads
	opened  int
}

// Repo makes a public repository. One whose name begins with a host is on GitLab.
func (b *Bed) Repo(name string) *Repo { return b.repo(name, false) }

// PrivateRepo is Repo for one that is not public.
func (b *Bed) PrivateRepo(name string) *Repo { return b.repo(name, true) }

func (b *Bed) repo(name string, private bool) *Repo {
	r := &Repo{bed: b}
	r.Stored.Repo = timeline.Repo{RepoKey: timeline.RepoKey{Host: "github.com", ID: b.nextID()}, Platform: timeline.GitHub, FullName: name, Private: private}
	if host, _, _ := strings.Cut(name, "/"); strings.Contains(host, ".") {
		r.Stored.Host, r.Stored.Platform = host, timeline.GitLab
	}
	r.listLabels()
	return r
}

// Scope returns the repository as a scope.
func (r *Repo) Scope() query.Scope { return query.Scope{Repo: r.Stored} }

func (r *Repo) listLabels() {
	var err error
	labels := slicex.Map(r.labels, func(l **timeline.Label) timeline.Label { return **l })
	r.Stored, err = r.bed.Store.ApplyCatalogue(r.bed.Context(), r.bed.now(), r.Stored.FullName, provider.Catalogue{Repo: r.Stored.Repo, Labels: labels})
	r.bed.Must(err)
}

// label finds a label by its name now, or makes it.
func (r *Repo) label(name string) *timeline.Label {
	i := slices.IndexFunc(r.labels, func(l *timeline.Label) bool { return l.Name == name })
	if i < 0 {
		i, r.labels = len(r.labels), append(r.labels, &timeline.Label{ID: timeline.LabelID(r.bed.nextID()), Name: name, Color: "cc0000"})
	}
	return r.labels[i]
}

// Rename renames a label that has been read, as if the store had heard of it on a day.
func (r *Repo) Rename(from, to string, day float64) {
	r.label(from).Name = to
	r.listLabels()
	// The old name was seen until that very moment, and the new one from it.
	r.bed.Exec(`
		UPDATE lt_observations SET at = CASE WHEN until IS NULL THEN $3::timestamptz WHEN at > $3 THEN $4 ELSE at END, until = CASE WHEN until > $3 THEN $3 ELSE until END
		WHERE (repo_id, fact, subject) = ($1, 'label_name', $2)`, r.Stored.ID, r.label(to).ID, Day(day), Day(0))
	r.bed.Must(r.bed.Store.RederiveFacts(r.bed.Context(), r.Stored.ID))
}

// ListRoles stores a listing of the repository's people that was made on a day.
func (r *Repo) ListRoles(day float64, roles map[timeline.Actor]timeline.Role) {
	var grants []timeline.Grant
	for actor, role := range roles {
		grants = append(grants, timeline.Grant{Actor: actor, Role: role})
	}
	r.bed.Must(r.bed.Store.SetRoles(r.bed.Context(), r.Stored.ID, Day(day), grants))
}

// Read stores the repository's labels, and a read of each of its targets.
func (r *Repo) Read() {
	r.bed.Helper()
	r.listLabels()
	for targets := range slices.Chunk(r.targets, 200) {
		reads := store.Reads{Repo: r.Stored.ID, BeganAt: r.bed.now(), Snapshots: slicex.Map(targets, func(t **Target) timeline.Snapshot { return (*t).Snapshot })}
		_, err := r.bed.Store.ApplyReads(r.bed.Context(), reads, nil)
		r.bed.Must(err)
	}
	r.bed.Exec(`UPDATE lt_syncs SET watermark = now(), last_read_at = now(), last_full_at = now() WHERE repo_id = $1`, r.Stored.ID)
}

// ForgetTargets keeps later reads from the targets so far.
func (r *Repo) ForgetTargets() { r.targets = nil }

// Target is an issue or pull request as its provider has it.
type Target struct {
	repo *Repo
	timeline.Snapshot
}

// Open makes the repository's next target.
func (r *Repo) Open(kind timeline.TargetType, author timeline.Actor, day float64) *Target {
	t := &Target{repo: r}
	r.opened++
	t.Target = timeline.Target{
		TargetKey: timeline.TargetKey{Type: kind, Number: r.opened}, Title: fmt.Sprint("Title ", r.opened),
		Author: author, Status: timeline.Open, CreatedAt: Day(day), UpdatedAt: Day(day),
	}
	t.StateHistory = timeline.AllStates
	r.targets = append(r.targets, t)
	return t
}

// Scope returns the target as a scope.
func (t *Target) Scope() query.Scope { return query.Scope{Repo: t.repo.Stored, Target: t.TargetKey} }

// Add puts a label on.
func (t *Target) Add(label string, by timeline.Actor, day float64) *Target {
	return t.event(timeline.Labeled, label, by, day).Show(label)
}

// Remove takes a label off.
func (t *Target) Remove(label string, by timeline.Actor, day float64) *Target {
	return t.event(timeline.Unlabeled, label, by, day).Drop(label)
}

// Show puts a label on with no event.
func (t *Target) Show(label string) *Target {
	t.Labels = append(t.Drop(label).Labels, *t.repo.label(label))
	return t
}

// Drop takes a label off with no event.
func (t *Target) Drop(label string) *Target {
	t.Labels = slices.DeleteFunc(t.Labels, func(l timeline.Label) bool { return l.ID == t.repo.label(label).ID })
	return t
}

func (t *Target) event(action timeline.Action, label string, by timeline.Actor, day float64) *Target {
	id := t.repo.bed.nextID()
	t.Events = append(t.Events, timeline.Event{ID: id, NodeID: fmt.Sprint("E", id), Order: id, Label: *t.repo.label(label), Action: action, Actor: by, At: Day(day)})
	t.Through, t.UpdatedAt = id, Day(day)
	return t
}

// Do closes, reopens or merges the target, or changes whether it is a draft.
func (t *Target) Do(action timeline.Action, by timeline.Actor, day float64) *Target {
	id := t.repo.bed.nextID()
	t.States, t.UpdatedAt = append(t.States, timeline.StateReport{ID: id, Order: id, Action: action, Actor: by, At: Day(day)}), Day(day)
	switch action {
	case timeline.Close:
		t.Status, t.ClosedAt = timeline.Closed, Day(day)
	case timeline.Merge:
		t.Status, t.ClosedAt, t.MergedAt = timeline.Merged, Day(day), Day(day)
	case timeline.Reopen:
		t.Status, t.ClosedAt = timeline.Open, time.Time{}
	case timeline.Draft, timeline.Ready:
		t.Draft = action == timeline.Draft
	}
	return t
}

// Hook delivers a webhook that says that a label was put on. No timeline shows it unless Add is called too.
func (t *Target) Hook(label string, by timeline.Actor, day float64) *Target {
	b, repo := t.repo.bed, t.repo.Stored.Repo
	_, err := b.Store.DeliverTargets(b.Context(), []timeline.Delivery{{
		ID: fmt.Sprint("delivery-", b.nextID()), Platform: repo.Platform, Owner: repo.Owner(), Repo: repo, Sender: by,
		Target: &timeline.TargetChange{Target: t.Target, Sightings: []timeline.Sighting{{Label: *t.repo.label(label), Action: timeline.Labeled, Actor: by, At: Day(day)}}},
	}})
	b.Must(err)
	return t
}
