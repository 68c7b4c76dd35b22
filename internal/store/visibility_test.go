package store_test

import (
	"testing"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const privateSQL = `SELECT private FROM lt_repos ORDER BY id`

func hidden(repo timeline.Repo) timeline.Repo {
	repo.Private = true
	return repo
}

func TestAnUntrackedRepositoryIsNotPublic(t *testing.T) {
	b := newBed(t)
	b.Want("false", privateSQL)
	b.must(b.store.SetTracking(t.Context(), b.repo, store.Dropped))
	b.Want("true", privateSQL)

	// Nor is it once it is tracked again, until it has been seen.
	b.must(b.store.SetTracking(t.Context(), b.repo, store.Tracked))
	b.Want("true", privateSQL)
	b.listBugAs("bug")
	b.Want("false", privateSQL)

	b.must(b.store.SetTracking(t.Context(), b.repo, store.Dropped))
	b.listBugAs("bug") // as verify does
	b.Want("true", privateSQL)
}

func TestAStaleReadDoesNotMakeARepositoryPublicAgain(t *testing.T) {
	for name, hide := range map[string]func(*bed){
		"its own webhook": func(b *bed) {
			d := b.delivery(hidden(widgets), ann)
			d.RepoChange = &timeline.RepoChange{}
			b.change(d)
		},
		"any other webhook": func(b *bed) {
			d := b.hook(1, added(0, bug, ann, day(2)))
			d.Repo.Private = true
			b.deliver(d)
		},
		"its owner's list": func(b *bed) { b.must(b.store.ObserveListed(b.Context(), b.now(), []timeline.Repo{hidden(widgets)})) },
		"a refusal":        func(b *bed) { b.must(b.store.NoteUnseen(b.Context(), b.repo, false)) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t)
			began := b.now()
			hide(b)
			b.list(began, widgets, bug, docs)
			b.deliver(b.hook(2, added(0, bug, ann, day(2))))
			b.must(b.store.ObserveListed(t.Context(), b.now(), []timeline.Repo{widgets}))
			b.Want("true", privateSQL)
			b.listBugAs("bug")
			b.Want("false", privateSQL)
		})
	}
}

func TestAWebhookFromAHostThatMayNeedASignInNeitherShowsNorHides(t *testing.T) {
	b := newBed(t)
	for _, repo := range []timeline.Repo{widgets, githubRepo(101, "acme/new")} {
		d := b.hook(1, added(0, bug, ann, day(2)))
		d.Repo, d.Repo.PublicUnproven = repo, true
		b.deliver(d)
	}
	b.Want("false; true", privateSQL)
}

func TestTheDefaultBranchHasPeriods(t *testing.T) {
	b := newBed(t)
	on := func(branch string) timeline.Repo {
		repo := widgets
		repo.DefaultBranch = branch
		return repo
	}
	b.list(b.now(), on("master"), bug)
	b.list(b.now(), on("master"), bug)
	d := b.delivery(on("main"), ann)
	d.RepoChange = &timeline.RepoChange{FormerBranch: "master"}
	b.change(d)
	b.list(b.now(), on(""), bug) // it was refused
	b.list(b.now(), on("trunk"), bug)
	b.Want("master assumed; master observed; main changing; trunk observed", `SELECT value, basis FROM lt_periods WHERE fact = 'default_branch' ORDER BY valid_from`)
}
