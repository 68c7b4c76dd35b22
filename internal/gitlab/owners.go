package gitlab

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type listedProject struct {
	project
	Archived   bool      `json:"archived"`
	ForkedFrom *struct{} `json:"forked_from_project"`
}

// OwnerRepos implements provider.Directory. A group's projects include its subgroups', and not those shared with it.
func (s *source) OwnerRepos(ctx context.Context, owner string, extent provider.Extent) ([]provider.ListedRepo, error) {
	r := &reader{source: s, name: owner}
	_, path, _ := strings.Cut(strings.ToLower(owner), strings.ToLower(s.host)+"/")
	byID := url.Values{"order_by": {"id"}, "sort": {"asc"}, "include_subgroups": {"true"}, "with_shared": {"false"}}
	r.project = url.PathEscape(path)
	list := func(kind string) (found []listedProject, err error) {
		if path := kind + r.project + "/projects"; extent == provider.FirstPage {
			found, _, err = getPage[listedProject](ctx, r, path, byID, 1, perPage)
		} else {
			found, _, err = getAll[listedProject](ctx, r, path, byID, true)
		}
		return found, err
	}
	found, err := list("/groups/")
	if errors.Is(err, timeline.ErrNotFound) {
		found, err = list("/users/")
	}
	if errors.Is(err, timeline.ErrNotFound) {
		return nil, timeline.Errorf(timeline.ErrNotFound, "%s is no group or user that GITLAB_TOKEN can see: check the name", owner)
	}
	var listed []provider.ListedRepo
	for _, p := range found {
		if repo, ok := repoOf(s.host, p.ID, p.Path, p.public()); ok {
			listed = append(listed, provider.ListedRepo{Repo: repo, Fork: p.ForkedFrom != nil, Archived: p.Archived})
		}
	}
	return listed, err
}
