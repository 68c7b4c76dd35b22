package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Maintainers derives the associations, which no one call gives. Someone may be listed
// under more than one.
func (r *reader) Maintainers(ctx context.Context) ([]timeline.Maintainer, error) {
	owner, name, _ := strings.Cut(r.repo.FullName, "/")
	client := r.source.restClient(r.http)
	collaborators := func(affiliation string) ([]timeline.Actor, error) {
		return people(func(page gogithub.ListOptions) ([]*gogithub.User, *gogithub.Response, error) {
			return client.Repositories.ListCollaborators(ctx, owner, name, &gogithub.ListCollaboratorsOptions{Affiliation: affiliation, ListOptions: page})
		})
	}
	all, err := collaborators("all")
	if err != nil {
		return nil, fmt.Errorf("list collaborators: %w", err)
	}
	var maintainers []timeline.Maintainer
	add := func(association string, actors ...timeline.Actor) {
		for _, a := range actors {
			maintainers = append(maintainers, timeline.Maintainer{Actor: a, Association: association})
		}
	}
	add(timeline.Collaborator, all...)
	if i := slices.IndexFunc(all, func(a timeline.Actor) bool { return strings.EqualFold(a.Login, owner) }); i >= 0 {
		add(timeline.Owner, all[i])
		return maintainers, nil
	}

	members, err := people(func(page gogithub.ListOptions) ([]*gogithub.User, *gogithub.Response, error) {
		return client.Organizations.ListMembers(ctx, owner, &gogithub.ListMembersOptions{ListOptions: page})
	})
	if errors.Is(err, timeline.ErrNotFound) {
		return maintainers, nil // the owner is no organisation
	}
	if errors.Is(err, provider.ErrForbidden) {
		// Whoever has access and is no outsider is a member.
		var outside []timeline.Actor
		outside, err = collaborators("outside")
		members = slices.DeleteFunc(all, func(a timeline.Actor) bool { return slices.Contains(outside, a) })
	}
	if err != nil {
		return nil, fmt.Errorf("list members: %w", err)
	}
	add(timeline.Member, members...)
	return maintainers, nil
}

// maxPeoplePages bounds a list of people at 100,000.
const maxPeoplePages = 1000

func people(list func(gogithub.ListOptions) ([]*gogithub.User, *gogithub.Response, error)) ([]timeline.Actor, error) {
	var actors []timeline.Actor
	page := gogithub.ListOptions{PerPage: 100}
	for range maxPeoplePages {
		users, resp, err := list(page)
		if statusOf(resp) == http.StatusNotFound {
			return nil, timeline.Errorf(timeline.ErrNotFound, "GitHub answered 404: the token or App may not list them")
		}
		if err != nil {
			return nil, restError(resp, err)
		}
		// Running out would stop the reading of timelines too, and leave the token's other users none.
		if rate := resp.Rate; rate.Remaining*2 < rate.Limit {
			return nil, fmt.Errorf("only %d of the credential's %d REST requests are left, and half are kept in reserve", rate.Remaining, rate.Limit)
		}
		for _, u := range users {
			actors = append(actors, hookUser{u.GetID(), u.GetLogin()}.actor())
		}
		if page.Page = resp.NextPage; page.Page == 0 {
			return actors, nil
		}
	}
	return nil, fmt.Errorf("there are more than %d", maxPeoplePages*page.PerPage)
}
