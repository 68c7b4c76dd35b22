package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// maxListPages bounds a list of repositories or installations at 100,000.
const maxListPages = 1000

// fetchList fetches so much of a REST list.
func fetchList[T any](extent provider.Extent, fetch func(gogithub.ListOptions) ([]T, *gogithub.Response, error)) (all []T, _ *gogithub.Response, _ error) {
	for page := 1; page <= maxListPages; page++ {
		items, resp, err := fetch(gogithub.ListOptions{Page: page, PerPage: 100})
		if all = append(all, items...); err != nil || resp.NextPage == 0 || extent == provider.FirstPage {
			return all, resp, err
		}
	}
	return nil, nil, fmt.Errorf("the list is longer than the limit of %d entries", 100*maxListPages)
}

// allRepos fetches a list of repositories, and keeps of each page only what we use of the owner's.
func (s *Source) allRepos(owner string, extent provider.Extent, key timeline.CredentialKey, fetch func(gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error)) ([]provider.ListedRepo, *gogithub.Response, error) {
	return fetchList(extent, func(o gogithub.ListOptions) (listed []provider.ListedRepo, _ *gogithub.Response, _ error) {
		found, resp, err := fetch(o)
		for _, r := range found {
			repo := timeline.Repo{
				RepoKey: timeline.RepoKey{Host: s.Host(), ID: r.GetID()}, Platform: timeline.GitHub,
				FullName: timeline.Text(r.GetFullName()), Private: r.GetPrivate(), PublicUnproven: s.Host() != dotCom, CredentialKey: key,
				OwnerID: r.GetOwner().GetID(), DefaultBranch: timeline.Text(r.GetDefaultBranch()),
			}
			if repo.ID > 0 && strings.EqualFold(repo.Owner(), owner) {
				listed = append(listed, provider.ListedRepo{Repo: repo, Fork: r.GetFork(), Archived: r.GetArchived()})
			}
		}
		return listed, resp, err
	})
}

// FindOwner implements provider.Directory. An organisation is a user too, here.
func (s *Source) FindOwner(ctx context.Context, known timeline.Account) (timeline.Account, error) {
	users := s.restClient(s.client(s.tokens(0))).Users
	find := func() (*gogithub.User, *gogithub.Response, error) { return users.Get(ctx, known.Name) }
	if known.ID != 0 {
		find = func() (*gogithub.User, *gogithub.Response, error) { return users.GetByID(ctx, known.ID) }
	}
	found, resp, err := find()
	if statusOf(resp) == http.StatusNotFound {
		return known, s.noSuchOwner(known.Name)
	} else if err != nil {
		return known, fmt.Errorf("find %s: %w", known.Name, restError(resp, err))
	}
	return accountOf(found), nil
}

func accountOf(u *gogithub.User) timeline.Account {
	return timeline.Account{ID: u.GetID(), Name: timeline.Text(u.GetLogin())}
}

func (s *Source) noSuchOwner(name string) error {
	return timeline.Errorf(timeline.ErrNotFound, "%s has no organisation or user %s: check the name, or write owner/name for one repository", s.Host(), name)
}

// OwnerRepos implements provider.Directory.
func (s *Source) OwnerRepos(ctx context.Context, account timeline.Account, extent provider.Extent) ([]provider.ListedRepo, error) {
	owner, repos := account.Name, s.restClient(s.client(s.tokens(0))).Repositories
	found, resp, err := s.allRepos(owner, extent, 0, func(o gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error) {
		return repos.ListByOrg(ctx, owner, &gogithub.RepositoryListByOrgOptions{Sort: "full_name", ListOptions: o})
	})
	if statusOf(resp) == http.StatusNotFound {
		found, resp, err = s.userRepos(ctx, repos, owner, extent)
	}
	if statusOf(resp) == http.StatusNotFound {
		return nil, s.noSuchOwner(owner)
	} else if err != nil {
		return nil, fmt.Errorf("list the repositories of %s: %w", owner, restError(resp, err))
	}
	return found, nil
}

// userRepos takes two lists, since a user's own has only the public repositories.
func (s *Source) userRepos(ctx context.Context, repos *gogithub.RepositoriesService, user string, extent provider.Extent) ([]provider.ListedRepo, *gogithub.Response, error) {
	public, resp, err := s.allRepos(user, extent, 0, func(o gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error) {
		return repos.ListByUser(ctx, user, &gogithub.RepositoryListByUserOptions{ListOptions: o})
	})
	if err != nil {
		return nil, resp, err
	}
	private, resp, err := s.allRepos(user, extent, 0, func(o gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error) {
		return repos.ListByAuthenticatedUser(ctx, &gogithub.RepositoryListByAuthenticatedUserOptions{Visibility: "private", Affiliation: "owner,collaborator", ListOptions: o})
	})
	if statusOf(resp) == http.StatusForbidden { // the token is no user's, as in a workflow
		return public, nil, nil
	}
	return slices.Concat(public, private), resp, err
}

// onEnterprise reports whether an installation is an enterprise's own, which has a slug for a login and reaches no repository.
func onEnterprise(in *gogithub.Installation) bool { return in.GetAccount().GetLogin() == "" }

// activeInstallations leaves out those that are suspended.
func (a *App) activeInstallations(ctx context.Context) ([]*gogithub.Installation, error) {
	all, resp, err := fetchList(provider.WholeList, func(o gogithub.ListOptions) ([]*gogithub.Installation, *gogithub.Response, error) {
		return a.apps().ListInstallations(ctx, &o)
	})
	if err != nil {
		return nil, fmt.Errorf("list the App's installations: %w", restError(resp, err))
	}
	all = slices.DeleteFunc(all, func(in *gogithub.Installation) bool { return in.SuspendedAt != nil || onEnterprise(in) })
	for _, in := range all {
		a.byOwner.Store(in.GetAccount().GetID(), in)
	}
	return all, nil
}

// Grantors implements provider.Grantee.
func (a *App) Grantors(ctx context.Context) (owners []timeline.Account, err error) {
	all, err := a.activeInstallations(ctx)
	for _, in := range all {
		owners = append(owners, accountOf(in.GetAccount()))
	}
	return owners, err
}

// FindOwner implements provider.Directory.
func (a *App) FindOwner(ctx context.Context, known timeline.Account) (timeline.Account, error) {
	owners, err := a.Grantors(ctx)
	for _, owner := range owners {
		if owner.ID == known.ID || (known.ID == 0 && strings.EqualFold(owner.Name, known.Name)) {
			return owner, nil
		}
	}
	return known, cmp.Or(err, notInstalled(known.Name))
}

func notInstalled(owner string) error {
	return timeline.Errorf(provider.ErrOutOfReach, "the App is not installed on %s, or there is no such owner: check the name, and install the App there", owner)
}

// OwnerRepos implements provider.Directory.
func (a *App) OwnerRepos(ctx context.Context, account timeline.Account, extent provider.Extent) ([]provider.ListedRepo, error) {
	owner := account.Name
	known, _ := a.byOwner.Load(account.ID)
	in, ok := known.(*gogithub.Installation)
	if !ok {
		return nil, notInstalled(owner)
	}
	key := timeline.CredentialKey(in.GetID())
	apps := a.restClient(a.client(a.tokens(key))).Apps
	listed, resp, err := a.allRepos(owner, extent, key, func(o gogithub.ListOptions) ([]*gogithub.Repository, *gogithub.Response, error) {
		page, resp, err := apps.ListRepos(ctx, &o)
		if err != nil {
			return nil, resp, err
		}
		return page.Repositories, resp, nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the repositories of %s: %w", owner, restError(resp, err))
	}
	for i := range listed {
		listed[i].Fork = listed[i].Fork && in.GetRepositorySelection() == "all"
	}
	return listed, nil
}
