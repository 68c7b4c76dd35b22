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
