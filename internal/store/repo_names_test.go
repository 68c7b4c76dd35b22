package store_test

import (
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

const presentRepoSQL = `SELECT repo_full_name FROM present_labels`

func (b *bed) renameWidgets(from, to string) {
	d := b.delivery(githubRepo(widgets.ID, to), ann)
	d.RepoChange = &timeline.RepoChange{RenamedFrom: from}
	b.change(d)
}

// wantRepo fails unless each name finds the repository that has the provider's id.
func (b *bed) wantRepo(id int64, names ...string) {
	b.Helper()
	for _, name := range names {
		repo, err := b.store.Repo(b.Context(), name)
		b.must(err)
		b.equal(name, repo.RepoKey.ID, id)
	}
}

func TestRepoRenamesInOrder(t *testing.T) {
	b := newBedWithBug(t)
	b.renameWidgets("acme/widgets", "acme/gadgets")
	b.renameWidgets("acme/gadgets", "acme/gizmos")
	b.Want("acme/gizmos", presentRepoSQL)
	b.wantRepo(widgets.ID, "acme/widgets", "ACME/Gadgets", "acme/gizmos")
	b.must(b.store.RelabelAll(t.Context(), time.Minute))
	b.Want("acme/gizmos", `SELECT repo_full_name FROM label_events`)
}

func TestAReadSettlesRepoRenamesThatArriveReversed(t *testing.T) {
	b := newBedWithBug(t)
	b.renameWidgets("acme/gadgets", "acme/gizmos")
	b.Want("acme/widgets", presentRepoSQL)
	b.Exec(`DELETE FROM lt_requests`)
	b.renameWidgets("acme/widgets", "acme/gadgets")
	b.Want("acme/gadgets", presentRepoSQL)
	b.Want("names", `SELECT kind FROM lt_requests`)

	b.list(b.now(), githubRepo(widgets.ID, "acme/gizmos"), bug, docs)
	b.Want("acme/gizmos", presentRepoSQL)
	b.wantRepo(widgets.ID, "acme/widgets", "acme/gadgets", "acme/gizmos")
}

func TestOlderNewsDoesNotUndoARepoRename(t *testing.T) {
	b := newBedWithBug(t)
	began := b.now()
	b.renameWidgets("acme/widgets", "acme/gadgets")
	b.list(began, widgets, bug, docs)
	b.deliver(b.hook(1, added(0, docs, ann, day(3)))) // under the old name
	b.Want("acme/gadgets; acme/gadgets", presentRepoSQL)
}

func TestANamePassesToAnotherRepo(t *testing.T) {
	b := newBedWithBug(t)
	newcomer := b.list(b.now(), githubRepo(101, "acme/widgets"), docs)
	b.wantRepo(newcomer.RepoKey.ID, "acme/widgets")
	b.Want("", presentRepoSQL+` WHERE repo_full_name = 'acme/widgets'`)

	b.renameWidgets("acme/widgets", "acme/old-widgets") // comes late
	b.list(b.now(), githubRepo(widgets.ID, "acme/old-widgets"), bug, docs)
	b.Want("acme/old-widgets", presentRepoSQL)
	b.wantRepo(newcomer.RepoKey.ID, "acme/widgets")
}
