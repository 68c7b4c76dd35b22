package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// People takes the roles from the list of collaborators, and derives the associations,
// which no one call gives.
func (r *reader) People(ctx context.Context, last provider.Rosters) (provider.People, error) {
	owner, _, _ := strings.Cut(r.repo.FullName, "/")
	access, err := r.roster(ctx, last.Access, "repos/"+r.repo.FullName+"/collaborators?affiliation=all&")
	if err != nil {
		return provider.People{}, fmt.Errorf("list collaborators: %w", err)
	}
	p := provider.People{Grants: access.Grants(), Rosters: provider.Rosters{Access: access}}
	if slices.ContainsFunc(p.Grants, func(g timeline.Grant) bool { return g.Role == timeline.RoleNone }) {
		return provider.People{}, errors.New("list collaborators: GitHub names one without permissions")
	}
	add := func(association string, grants ...timeline.Grant) {
		for _, g := range grants {
			p.Maintainers = append(p.Maintainers, timeline.Maintainer{Actor: g.Actor, Association: association})
		}
	}
	add(timeline.Collaborator, p.Grants...)
	if i := slices.IndexFunc(p.Grants, func(g timeline.Grant) bool { return strings.EqualFold(g.Login, owner) }); i >= 0 {
		add(timeline.Owner, p.Grants[i])
		return p, nil
	}

	p.Rosters.Members = last.Members
	if p.AskedForMembers = !last.MembersAreFresh || membersMayDiffer(last, access); p.AskedForMembers {
		p.Rosters.Members, err = r.roster(ctx, last.Members, "orgs/"+owner+"/members?")
		if err != nil && !errors.Is(err, provider.ErrForbidden) && !errors.Is(err, timeline.ErrNotFound) {
			return provider.People{}, fmt.Errorf("list members: %w", err)
		}
	}
	add(timeline.Member, p.Rosters.Members.Grants()...)
	members := accountsOf(p.Rosters.Members)
	others := slices.DeleteFunc(access.Grants(), func(g timeline.Grant) bool { return members[g.ID] })
	if len(others) > 0 {
		// Without the permission, GitHub lists the public members alone. Whoever has access and is no outsider is a member too.
		if p.Rosters.Outsiders, err = r.roster(ctx, last.Outsiders, "repos/"+r.repo.FullName+"/collaborators?affiliation=outside&"); err != nil {
			return provider.People{}, fmt.Errorf("list outside collaborators: %w", err)
		}
		outsiders := accountsOf(p.Rosters.Outsiders)
		others = slices.DeleteFunc(others, func(g timeline.Grant) bool { return outsiders[g.ID] })
		add(timeline.Member, others...)
	}
	if len(others) > 0 && !p.AskedForMembers && p.Rosters.Members != nil {
		last.MembersAreFresh = false // one may have joined since they were listed
		return r.People(ctx, last)
	}
	if len(others) > 0 || r.lacksMembersPermission(ctx) {
		p.Gap = "the credential does not see the private members of " + owner + ": give it read access to the organisation's Members, or use a member's token"
	}
	return p, nil
}

// lacksMembersPermission reports whether an App is known to lack it. Whether GitHub then lists
// every collaborator is not documented.
func (r *reader) lacksMembersPermission(ctx context.Context) bool {
	held, _ := r.source.tokens(r.repo.CredentialKey).token(ctx) // it has just been used
	t, ok := held.(*installationToken)
	return ok && t != nil && !t.readsMembers
}

// membersMayDiffer reports whether a member has lost access since the last listing, or a
// stranger has gained it: the owner's members may then have changed with no webhook.
func membersMayDiffer(last provider.Rosters, access provider.Roster) bool {
	had, has, members := accountsOf(last.Access), accountsOf(access), accountsOf(last.Members)
	return last.Access != nil && slices.ContainsFunc(slices.Concat(last.Access, access).Grants(), func(g timeline.Grant) bool {
		return had[g.ID] != has[g.ID] && members[g.ID] != has[g.ID]
	})
}

func accountsOf(r provider.Roster) map[int64]bool {
	ids := map[int64]bool{}
	for _, g := range r.Grants() {
		ids[g.ID] = true
	}
	return ids
}

// person is an entry of a list of collaborators or members.
type person struct {
	hookUser
	RoleName    timeline.Role   `json:"role_name"`
	Permissions map[string]bool `json:"permissions"`
}

var permissionRoles = map[string]timeline.Role{
	"pull": timeline.RoleRead, "triage": timeline.RoleTriage, "push": timeline.RoleWrite,
	"maintain": timeline.RoleMaintain, "admin": timeline.RoleAdmin,
}

// role goes by the permissions too, since a custom role's name tells nothing.
func (p person) role() timeline.Role {
	role := timeline.RoleNone
	if slices.Contains(timeline.Roles, p.RoleName) {
		role = p.RoleName
	}
	for permission, has := range p.Permissions {
		if has {
			role = role.Higher(permissionRoles[permission])
		}
	}
	// A custom role can add labelling to Read, and only an administrator may ask whether it does.
	if role == timeline.RoleRead && p.RoleName != "" && p.RoleName != timeline.RoleRead {
		return timeline.RoleUnknown
	}
	return role
}

const peoplePerPage = 100

// roster refreshes the list at a path, which ends in ? or &.
func (r *reader) roster(ctx context.Context, last provider.Roster, path string) (provider.Roster, error) {
	client := r.source.restClient(r.http)
	return last.Refresh(func(number int, last provider.RosterPage) (page provider.RosterPage, err error) {
		req, err := client.NewRequest(http.MethodGet, fmt.Sprintf("%sper_page=%d&page=%d", path, peoplePerPage, number), nil)
		if err != nil {
			return page, err
		}
		if last.ETag != "" {
			req.Header.Set("If-None-Match", last.ETag)
		}
		var people []person
		switch resp, err := client.Do(ctx, req, &people); {
		case statusOf(resp) == http.StatusNotModified && last.ETag != "":
			return last, nil
		case statusOf(resp) == http.StatusNotFound:
			return page, timeline.Errorf(timeline.ErrNotFound, "GitHub answered 404: the token or App may not list them")
		case err != nil:
			return page, restError(resp, err)
		case people == nil || slices.ContainsFunc(people, func(p person) bool { return p.ID <= 0 }):
			return page, errors.New("GitHub's reply has a gap in it")
		case resp.Rate.Remaining*2 < resp.Rate.Limit:
			// Running out would leave the token's other users none.
			return page, fmt.Errorf("only %d of the credential's %d REST requests are left, and half are kept in reserve", resp.Rate.Remaining, resp.Rate.Limit)
		default:
			// A full page keeps its ETag when someone is added after it.
			page.ETag, page.More = resp.Header.Get("ETag"), resp.NextPage != 0 || len(people) >= peoplePerPage
		}
		for _, p := range people {
			page.Grants = append(page.Grants, timeline.Grant{Actor: p.actor(), Role: p.role()})
		}
		return page, nil
	})
}
