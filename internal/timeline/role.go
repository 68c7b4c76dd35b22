package timeline

import "slices"

// Role is what an account may do in a repository.
type Role string

// The roles. Triage is the least that may apply a label.
const (
	RoleNone     Role = "none"
	RoleRead     Role = "read"
	RoleTriage   Role = "triage"
	RoleWrite    Role = "write"
	RoleMaintain Role = "maintain"
	RoleAdmin    Role = "admin"
)

// Roles is every role, the lowest first.
var Roles = []Role{RoleNone, RoleRead, RoleTriage, RoleWrite, RoleMaintain, RoleAdmin}

// Higher returns whichever of two roles allows more.
func (r Role) Higher(o Role) Role {
	if slices.Index(Roles, o) > slices.Index(Roles, r) {
		return o
	}
	return r
}

// Grant is one account's role, as a listing of a repository's people shows it.
type Grant struct {
	Actor
	Role Role
}

// RoleChange is an account whose role or login differs between two listings.
type RoleChange struct {
	Actor
	From, To Role
}

// RoleChanges compares two listings. An account that is not listed has no role, and one that
// is listed twice has the higher.
func RoleChanges(before, after []Grant) []RoleChange {
	accounts, logins := map[int64]RoleChange{}, map[int64]string{}
	for _, g := range before {
		accounts[g.ID], logins[g.ID] = RoleChange{g.Actor, g.Role, RoleNone}, g.Login
	}
	for _, g := range after {
		c := accounts[g.ID]
		accounts[g.ID] = RoleChange{g.Or(c.Actor), RoleNone.Higher(c.From), RoleNone.Higher(c.To).Higher(g.Role)}
	}
	var changes []RoleChange
	for id, c := range accounts {
		if c.From != c.To || (c.To != RoleNone && c.Login != logins[id]) {
			changes = append(changes, c)
		}
	}
	return changes
}
