package fakegitlab

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"labeltrail/internal/fake/forge"
)

// levels gives each role's access level. A custom role has that of the role it is based on.
var levels = map[forge.Role]int{
	forge.RoleMinimal: 5, forge.RoleRead: 10, forge.RolePlanner: 15, forge.RoleTriage: 20, forge.RoleSecurity: 25,
	forge.RoleWrite: 30, forge.RoleCustom: 30, forge.RoleMaintain: 40, forge.RoleAdmin: 50,
}

var tokenUser = object{"id": 2, "username": "reader", "name": "Reader", "state": "active"}

func (c *call) members(r *forge.Repo) []object {
	out := []object{}
	for _, g := range r.Grants() {
		if b := c.behaviour; (b.ProjectToken || b.Before17) && slices.Contains(b.Invited, g.Account) {
			continue
		}
		member := c.user(g.Account)
		member["access_level"] = levels[g.Role]
		out = append(out, member)
	}
	return out
}

// listMembers honours If-None-Match, though a 304 counts against the limit like any reply.
func listMembers(c *call, r *forge.Repo) {
	if c.behaviour.DenyMembers {
		c.refuse(http.StatusForbidden, "Forbidden")
		return
	}
	c.reply(pageOf(c, c.members(r)))
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(c.body.Bytes()))
	if c.header.Set("ETag", tag); c.r.Header.Get("If-None-Match") == tag {
		c.status = http.StatusNotModified
		c.body.Reset()
	}
}

// getMember also knows the token's own user, which is no account of the world's and so is not listed.
func getMember(c *call, r *forge.Repo) {
	self := maps.Clone(tokenUser)
	if self["access_level"] = levels[forge.RoleTriage]; c.behaviour.Guest {
		self["access_level"] = levels[forge.RoleRead]
	}
	for _, member := range append(c.members(r), self) {
		if fmt.Sprint(member["id"]) == c.r.PathValue("user") {
			c.reply(member)
			return
		}
	}
	c.refuse(http.StatusNotFound, "Not found")
}

// getGroupMember knows only the token's own user.
func getGroupMember(c *call) {
	if c.behaviour.ProjectToken || c.r.PathValue("user") != fmt.Sprint(tokenUser["id"]) {
		c.refuse(http.StatusNotFound, "Not found")
		return
	}
	c.reply(tokenUser)
}

func getVersion(c *call) {
	c.reply(object{"version": map[bool]string{true: "16.11.4-ee", false: "18.4.0-ee"}[c.behaviour.Before17]})
}
