package fakegitlab

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"labeltrail/internal/fake/forge"
)

// owner finds the path's group or user. Digits alone are an id.
func (c *call) owner(v forge.View) *forge.Account {
	group := c.r.PathValue("group")
	name := cmp.Or(group, c.r.PathValue("user"))
	owner := v.AccountNamed(name)
	if id, err := strconv.ParseInt(name, 10, 64); err == nil {
		owner = v.Account(id)
	}
	if owner == nil || (group != "") != (owner.Kind == forge.Org) {
		c.refuse(http.StatusNotFound, "Not Found")
		return nil
	}
	return owner
}

func (c *call) describeOwner(a *forge.Account) object {
	if a.Kind == forge.Org {
		return object{"id": a.ID, "full_path": a.Login}
	}
	return c.user(a)
}

func (s *Server) getOwner(c *call) {
	s.world.Read(func(v forge.View) {
		if owner := c.owner(v); owner != nil {
			c.reply(c.describeOwner(owner))
		}
	})
}

// findOwners serves a search of groups or users, though only by the whole name.
func (s *Server) findOwners(parameter string, kind forge.AccountKind) func(*call) {
	return func(c *call) {
		s.world.Read(func(v forge.View) {
			found := []object{}
			if a := v.AccountNamed(c.query.Get(parameter)); a != nil && a.Kind == kind {
				found = append(found, c.describeOwner(a))
			}
			c.reply(pageOf(c, found))
		})
	}
}

// withOwner adds what a project says of its namespace. A user's has an id of its own.
func (c *call) withOwner(r *forge.Repo, project object) object {
	project["default_branch"], project["namespace"] = r.Branch(), object{"id": r.Owner.ID, "kind": "group"}
	if r.Owner.Kind != forge.Org {
		project["namespace"], project["owner"] = object{"id": 2 * r.Owner.ID, "kind": "user"}, c.user(r.Owner)
	}
	return project
}

// listProjects serves the projects of a group, or of a user.
func (s *Server) listProjects(c *call) {
	s.world.Read(func(v forge.View) {
		owner := c.owner(v)
		if owner == nil {
			return
		}
		projects := []object{}
		for _, r := range pageOf(c, slices.DeleteFunc(v.Under(owner), func(r *forge.Repo) bool {
			return !s.hosts(r.RepoSettings) || r.AccessLost || (r.Owner != owner && c.query.Get("include_subgroups") != "true")
		})) {
			p := object{"id": r.ID, "path_with_namespace": pathOf(r.Copy()), "visibility": "public", "archived": v.Listing(r).Archived}
			if r.Private {
				p["visibility"] = "private"
			}
			if v.Listing(r).Fork {
				p["forked_from_project"] = object{"id": 1}
			}
			projects = append(projects, c.withOwner(r, p))
		}
		c.reply(projects)
	})
}
