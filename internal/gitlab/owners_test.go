package gitlab

import (
	"errors"
	"fmt"
	"testing"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func TestAPathOfDigitsIsNoID(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	directory, digits := b.source.(provider.Directory), fmt.Sprint(b.repo.Owner.ID)
	named := timeline.Account{Name: b.repo.Host + "/" + digits}
	if found, err := directory.FindOwner(t.Context(), named); !errors.Is(err, timeline.ErrNotFound) {
		t.Fatalf("found %+v, %v", found, err)
	}
	own := b.NewRepoWith(b.NewAccount(digits, forge.Org), "own", b.repo.RepoSettings)
	if listed := must(directory.OwnerRepos(t.Context(), must(directory.FindOwner(t.Context(), named)), provider.WholeList)); len(listed) != 1 || listed[0].ID != own.ID {
		t.Errorf("listed %+v", listed)
	}
}

func TestAnOwnerIsFoundByTheIDThatItsProjectsGive(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	for _, repo := range []*forge.Repo{b.repo, b.NewRepoWith(b.ann, "dotfiles", b.repo.RepoSettings)} {
		seen := must(b.reader(repo).Catalogue(t.Context())).Repo
		b.RenameAccount(repo.Owner, "new-"+repo.Name, b.ann)
		want := timeline.Account{ID: seen.OwnerID, Name: repo.Host + "/new-" + repo.Name}
		if got := must(b.source.(provider.Directory).FindOwner(t.Context(), timeline.Account{ID: seen.OwnerID})); got != want || seen.DefaultBranch != "main" {
			t.Errorf("got %+v for %+v", got, seen)
		}
	}
}
