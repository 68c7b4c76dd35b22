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

	// RoleUnknown is a listed account's, if the provider does not say whether it may label.
	RoleUnknown Role = "unknown"
	// RoleUnlisted stands for RoleNone where the list may lack people.
	RoleUnlisted Role = "unlisted"
)

// Roles is every role that an answer gives, the lowest first.
var Roles = []Role{RoleNone, RoleRead, RoleTriage, RoleWrite, RoleMaintain, RoleAdmin}

// ranks puts what may allow labelling above what does not.
var ranks = []Role{RoleNone, RoleRead, RoleUnlisted, RoleUnknown, RoleTriage, RoleWrite, RoleMaintain, RoleAdmin}

// Higher returns whichever of two roles allows more.
func (r Role) Higher(o Role) Role {
	if slices.Index(ranks, o) > slices.Index(ranks, r) {
		return o
	}
	return r
}

// Grant is one account's role, as a listing of a repository's people shows it.
type Grant struct {
	Actor
	Role Role
}
