package gitlab

import (
	"context"
	"net/url"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Access levels. Others lie between them, so they are compared, never matched.
const (
	guest      = 10
	planner    = 15
	reporter   = 20
	developer  = 30
	maintainer = 40
	owner      = 50
)

type member struct {
	user
	Level      int    `json:"access_level"`
	State      string `json:"state"`
	Membership string `json:"membership_state"`
}

// active reports whether the member can sign in and use the role. GitLab has many words
// for those who cannot, and some versions leave the fields out.
func (m member) active() bool {
	return (m.State == "active" || m.State == "") && (m.Membership == "active" || m.Membership == "")
}

func (m member) role() timeline.Role {
	switch {
	case !m.active() || m.Level < guest:
		return timeline.RoleNone
	case m.Level >= owner:
		return timeline.RoleAdmin
	case m.Level >= maintainer:
		return timeline.RoleMaintain
	case m.Level >= developer:
		return timeline.RoleWrite
	case m.Level >= planner:
		return timeline.RoleTriage
	}
	return timeline.RoleRead
}

// associations has no entry for a guest, who is no maintainer.
var associations = map[timeline.Role]string{
	timeline.RoleAdmin: timeline.Owner, timeline.RoleMaintain: timeline.Member,
	timeline.RoleWrite: timeline.Member, timeline.RoleTriage: timeline.Collaborator,
}

// People needs one list, which has the inherited members too.
func (r *reader) People(ctx context.Context, last provider.Rosters) (provider.People, error) {
	access, err := last.Access.Refresh(func(number int, last provider.RosterPage) (provider.RosterPage, error) {
		return r.membersPage(ctx, number, last)
	})
	p := provider.People{Rosters: provider.Rosters{Access: access}}
	for _, g := range access.Grants() {
		if g.Role != timeline.RoleNone {
			p.Grants = append(p.Grants, g)
		}
		if association := associations[g.Role]; association != "" {
			p.Maintainers = append(p.Maintainers, timeline.Maintainer{Actor: g.Actor, Association: association})
		}
	}
	if err == nil {
		p.Gap, err = r.listGap(ctx)
	}
	return p, err
}

func (r *reader) membersPage(ctx context.Context, number int, last provider.RosterPage) (provider.RosterPage, error) {
	path := r.path("/members/all")
	members, rep, err := getChanged[[]member](ctx, r, path, paged(url.Values{}, number, perPage), last.ETag)
	if err != nil || rep.unchanged {
		last.More = last.More || rep.more
		return last, err
	}
	// A full page keeps its ETag when someone is added after it.
	page := provider.RosterPage{ETag: rep.etag, More: rep.more || len(members) >= perPage}
	for _, m := range members {
		if m.ID <= 0 {
			return page, r.garbled(path)
		}
		page.Grants = append(page.Grants, timeline.Grant{Actor: m.account(), Role: m.role()})
	}
	return page, nil
}
