package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Groups and users are numbered apart. As an owner's id, a user's number is negated.

type group struct {
	ID   int64  `json:"id"`
	Path string `json:"full_path"`
}

// FindOwner implements provider.Directory.
func (s *source) FindOwner(ctx context.Context, known timeline.Account) (timeline.Account, error) {
	r := &reader{source: s, name: known.Name, project: "none"}
	_, path, onHost := strings.Cut(strings.ToLower(known.Name), strings.ToLower(s.host)+"/")
	var found group
	var err error
	switch {
	case known.ID > 0:
		found, _, err = get[group](ctx, r, fmt.Sprint("/groups/", known.ID), url.Values{"with_projects": {"false"}})
	case known.ID < 0:
		var u user
		u, _, err = get[user](ctx, r, fmt.Sprint("/users/", -known.ID), nil)
		found = group{-u.ID, u.Username}
	case onHost:
		found, err = r.ownerNamed(ctx, path)
	}
	if errors.Is(err, timeline.ErrNotFound) || (err == nil && (found.ID == 0 || found.Path == "")) {
		err = timeline.Errorf(timeline.ErrNotFound, "%s is no group or user that GITLAB_TOKEN can see: check the name", known.Name)
	}
	return timeline.Account{ID: found.ID, Name: timeline.Text(s.host + "/" + found.Path)}, err
}

// ownerNamed returns the zero group if no group or user has the path.
func (r *reader) ownerNamed(ctx context.Context, path string) (group, error) {
	var groups []group
	var err error
	if strings.Trim(path, "0123456789") == "" { // GitLab would take it for another group's id
		groups, _, err = getAll[group](ctx, r, "/groups", url.Values{"search": {path}, "all_available": {"true"}, "top_level_only": {"true"}}, true)
		groups = slices.DeleteFunc(groups, func(g group) bool { return g.Path != path })
	} else {
		groups = make([]group, 1)
		groups[0], _, err = get[group](ctx, r, "/groups/"+url.PathEscape(path), url.Values{"with_projects": {"false"}})
	}
	switch {
	case err == nil && len(groups) > 0:
		return groups[0], nil
	case err != nil && !errors.Is(err, timeline.ErrNotFound):
		return group{}, err
	}
	users, _, err := get[[]user](ctx, r, "/users", url.Values{"username": {path}})
	if len(users) == 0 {
		return group{}, err
	}
	return group{-users[0].ID, users[0].Username}, err
}

type listedProject struct {
	project
	Archived   bool      `json:"archived"`
	ForkedFrom *struct{} `json:"forked_from_project"`
}

// OwnerRepos implements provider.Directory. A group's projects include its subgroups', and not those shared with it.
func (s *source) OwnerRepos(ctx context.Context, owner timeline.Account, extent provider.Extent) (listed []provider.ListedRepo, err error) {
	r := &reader{source: s, name: owner.Name, project: "none"}
	byID := url.Values{"order_by": {"id"}, "sort": {"asc"}, "include_subgroups": {"true"}, "with_shared": {"false"}}
	path := fmt.Sprintf("/groups/%d/projects", owner.ID)
	if owner.ID < 0 {
		path = fmt.Sprintf("/users/%d/projects", -owner.ID)
	}
	var found []listedProject
	if extent == provider.FirstPage {
		found, _, err = getPage[listedProject](ctx, r, path, byID, 1, perPage)
	} else {
		found, _, err = getAll[listedProject](ctx, r, path, byID, true)
	}
	for _, p := range found {
		if repo, ok := p.repo(s.host); ok {
			listed = append(listed, provider.ListedRepo{Repo: repo, Fork: p.ForkedFrom != nil, Archived: p.Archived})
		}
	}
	return listed, err
}
