package forge

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Role is what an account may do in a repository. A provider that lacks a role serves
// its Common one.
type Role string

// The roles. The first six are spelled as in the public views.
const (
	RoleNone     Role = "none"
	RoleRead     Role = "read"
	RoleTriage   Role = "triage"
	RoleWrite    Role = "write"
	RoleMaintain Role = "maintain"
	RoleAdmin    Role = "admin"

	RoleMinimal  Role = "minimal access"   // GitLab's
	RolePlanner  Role = "planner"          // GitLab's
	RoleSecurity Role = "security manager" // GitLab's
	RoleCustom   Role = "release manager"  // an organisation's own, based on write

	// RoleCustomRead is an organisation's own, based on read. It is not among AllRoles.
	RoleCustomRead Role = "labeller"
)

// AllRoles lists every role.
func AllRoles() []Role {
	return []Role{RoleNone, RoleMinimal, RoleRead, RolePlanner, RoleTriage, RoleSecurity, RoleWrite, RoleCustom, RoleMaintain, RoleAdmin}
}

// Common returns the one of the first six roles that allows the same.
func (r Role) Common() Role {
	switch r {
	case RoleMinimal:
		return RoleNone
	case RolePlanner, RoleSecurity:
		return RoleTriage
	case RoleCustomRead:
		return RoleRead
	case RoleCustom:
		return RoleWrite
	}
	return r
}

// Grant is an account's role in a repository.
type Grant struct {
	*Account
	Role   Role
	Direct bool // it does not come from membership of the organisation
}

// Grants returns the living accounts that have a role, by id. A user who owns the
// repository is its admin. Anyone else has the first there is of: a role from SetRole,
// and for the owner's members, one from SetMemberRole, one from SetTeamRole, and write.
func (r *Repo) Grants() []Grant {
	grants := map[*Account]Grant{}
	for _, a := range r.Owner.Members {
		grants[a] = Grant{a, cmp.Or(r.Owner.memberRoles[a], r.teamRole, RoleWrite), false}
	}
	for a, role := range r.directRoles {
		grants[a] = Grant{a, role, true}
	}
	grants[r.Owner] = Grant{r.Owner, RoleAdmin, true}
	maps.DeleteFunc(grants, func(a *Account, g Grant) bool { return a.Deleted || a.Kind == Org || g.Role == RoleNone })
	return slices.SortedFunc(maps.Values(grants), func(a, b Grant) int { return cmp.Compare(a.ID, b.ID) })
}

// TrueRole is the role that an account had from a time, until its next TrueRole there.
type TrueRole struct {
	Repo    string // the present full name
	ActorID int64
	Role    Role // a Common one
	From    time.Time
}

// RoleAt returns the Common role that an account had in a repository at a time.
func (t Truth) RoleAt(repo string, actorID int64, at time.Time) Role {
	for _, r := range slices.Backward(t.Roles) {
		if r.Repo == repo && r.ActorID == actorID && !r.From.After(at) {
			return r.Role
		}
	}
	return RoleNone
}

// noteRoles adds to the repositories' histories the roles that have changed.
func (w *World) noteRoles(repos ...*Repo) {
	for _, r := range repos {
		was, is := map[int64]Role{}, map[int64]Role{}
		for _, past := range r.roleHistory {
			was[past.ActorID], is[past.ActorID] = past.Role, RoleNone
		}
		for _, g := range r.Grants() {
			if g.Blocked == "" {
				is[g.ID] = g.Role.Common()
			}
		}
		for _, id := range slices.Sorted(maps.Keys(is)) {
			if is[id] != cmp.Or(was[id], RoleNone) {
				r.roleHistory = append(r.roleHistory, TrueRole{ActorID: id, Role: is[id], From: w.Clock.Now()})
			}
		}
	}
}

// SetMembers replaces the members of an organisation, and announces nothing.
func (w *World) SetMembers(org *Account, members ...*Account) {
	defer w.lock()()
	org.Members = slices.Clone(members)
	w.noteRoles(w.under(org)...)
}

// SetCollaborators replaces the roles given in a repository itself by triage for each
// of those invited, and announces nothing.
func (w *World) SetCollaborators(r *Repo, invited ...*Account) {
	defer w.lock()()
	clear(r.directRoles)
	for _, a := range invited {
		r.directRoles[a] = RoleTriage
	}
	w.noteRoles(r)
}

// SetRole gives an account exactly that role in one repository, member or not.
func (w *World) SetRole(r *Repo, a *Account, role Role, by *Account) {
	defer w.lock()()
	from := cmp.Or(r.directRoles[a], RoleNone)
	r.directRoles[a] = role
	w.noteRoles(r)
	w.announce(Change{Kind: RoleSet, Member: a.Copy(), Role: role, From: string(from)}, by, r, nil, nil)
}

// SetTeamRole sets the role that the team of all members has in a repository.
func (w *World) SetTeamRole(r *Repo, role Role, by *Account) {
	defer w.lock()()
	r.teamRole = role
	w.noteRoles(r)
	w.announce(Change{Kind: TeamRoleSet, Role: role}, by, r, nil, nil)
}

// SetMemberRole moves a member to a team with that role in all of the organisation's repositories.
func (w *World) SetMemberRole(org, member *Account, role Role, by *Account) {
	defer w.lock()()
	if org.memberRoles == nil {
		org.memberRoles = map[*Account]Role{}
	}
	org.memberRoles[member] = role
	w.changeMember(MemberRoleSet, org, member, by)
}

// Join adds a member to an organisation.
func (w *World) Join(org, member, by *Account) {
	defer w.lock()()
	if !slices.Contains(org.Members, member) {
		org.Members = append(org.Members, member)
		w.changeMember(MemberJoined, org, member, by)
	}
}

// Leave takes a member from an organisation, with every role in its repositories.
func (w *World) Leave(org, member, by *Account) {
	defer w.lock()()
	if i := slices.Index(org.Members, member); i >= 0 {
		org.Members = slices.Delete(org.Members, i, i+1)
		delete(org.memberRoles, member)
		for _, r := range w.under(org) {
			delete(r.directRoles, member)
		}
		w.changeMember(MemberLeft, org, member, by)
	}
}

func (w *World) changeMember(kind ChangeKind, org, member, by *Account) {
	w.noteRoles(w.under(org)...)
	w.announce(Change{Kind: kind, Account: org.Copy(), Member: member.Copy()}, by, nil, nil, nil)
}

// Block keeps an account from signing in, and so from using its roles. why is the
// host's word for it; empty lifts the block.
func (w *World) Block(a *Account, why string) {
	defer w.lock()()
	a.Blocked = why
	w.noteRoles(w.repos...)
}
