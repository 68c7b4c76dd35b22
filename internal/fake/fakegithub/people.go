package fakegithub

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"labeltrail/internal/fake/forge"
)

// permissionNames gives each role's own permission. A role has those before it too.
var permissionNames = []struct {
	role forge.Role
	name string
}{{forge.RoleRead, "pull"}, {forge.RoleTriage, "triage"}, {forge.RoleWrite, "push"}, {forge.RoleMaintain, "maintain"}, {forge.RoleAdmin, "admin"}}

func (d *doc) rolePermissions(role forge.Role) {
	d.object("permissions", func() {
		has := role.Common() != forge.RoleNone
		for _, p := range permissionNames {
			d.flag(p.name, has)
			has = has && p.role != role.Common()
		}
	})
}

func roleName(role forge.Role) string {
	if role == forge.RoleCustom || role == forge.RoleCustomRead {
		return string(role)
	}
	return string(role.Common())
}

func (s *Server) listCollaborators(c *call, r *forge.Repo) {
	if c.behaviour.DenyCollaborators {
		refuse(c.w, http.StatusForbidden, "Must have push access to view repository collaborators.")
		return
	}
	affiliation := c.r.URL.Query().Get("affiliation")
	grants := slices.DeleteFunc(r.Grants(), func(g forge.Grant) bool {
		return g.Role.Common() == forge.RoleNone || g.Blocked != "" ||
			c.behaviour.HideTheirAccess && slices.Contains(r.Owner.Members, g.Account) && c.hidesMember(g.Account) || affiliation == "direct" && !g.Direct ||
			affiliation == "outside" && (g.Account == r.Owner || slices.Contains(r.Owner.Members, g.Account))
	})
	writeTaggedPage(s, c, grants, func(d *doc, g forge.Grant) {
		d.object("", func() {
			d.accountMembers(g.Copy())
			d.rolePermissions(g.Role)
			d.text("role_name", roleName(g.Role))
		})
	})
}

func (c *call) hidesMember(a *forge.Account) bool {
	return c.behaviour.PublicMembers != nil && !slices.Contains(c.behaviour.PublicMembers, a)
}

func (s *Server) listMembers(c *call) {
	s.world.Read(func(v forge.View) {
		switch org := v.AccountNamed(c.r.PathValue("org")); {
		case org == nil || org.Kind != forge.Org || c.fault == LostAccess:
			refuse(c.w, http.StatusNotFound, "Not Found")
		case c.behaviour.DenyMembers || c.install != nil && c.install.owner != org:
			refuse(c.w, http.StatusForbidden, "Resource not accessible by integration")
		default:
			members := slices.DeleteFunc(slices.Clone(org.Members), func(a *forge.Account) bool { return a.Deleted || c.hidesMember(a) })
			slices.SortFunc(members, func(a, b *forge.Account) int { return cmp.Compare(a.ID, b.ID) })
			writeTaggedPage(s, c, members, func(d *doc, a *forge.Account) { d.account("", a.Copy()) })
		}
	})
}

// writeTaggedPage is writePage with an ETag, which depends on the token and on that page
// alone. A 304 costs nothing, and does not say whether there is a further page.
func writeTaggedPage[T any](s *Server, c *call, items []T, write func(*doc, T)) {
	d := s.newDoc()
	d.array("", func() {
		for _, item := range restPage(c, items) {
			write(d, item)
		}
	})
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(c.r.Header.Get("Authorization")), d.buf...)))
	c.w.Header().Set("ETag", tag)
	if c.r.Header.Get("If-None-Match") != tag {
		_, _ = c.w.Write(d.buf)
		return
	}
	s.charge(c, -1)
	c.w.Header().Del("Link")
	c.w.WriteHeader(http.StatusNotModified)
}

func memberAction(c forge.Change) string {
	switch {
	case c.Role.Common() == forge.RoleNone:
		return "removed"
	case forge.Role(c.From).Common() == forge.RoleNone:
		return "added"
	}
	return "edited"
}

// roleChange writes what the member, membership, organization and team events have of their own.
func (d *doc) roleChange(c forge.Change) {
	team := func() {
		d.object("team", func() {
			d.number("id", 1)
			d.text("slug", "everyone")
		})
	}
	switch c.Kind {
	case forge.RoleSet:
		d.account("member", c.Member)
	case forge.TeamRoleSet:
		team()
		d.raw("changes", `{"repository":{"permissions":{"from":{"admin":false,"pull":true,"push":true}}}}`)
	case forge.MemberRoleSet:
		d.text("scope", "team")
		d.account("member", c.Member)
		team()
	case forge.MemberJoined, forge.MemberLeft:
		d.object("membership", func() {
			d.text("role", "member")
			d.account("user", c.Member)
		})
	}
}
