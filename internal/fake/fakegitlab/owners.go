package fakegitlab

import (
	"net/http"
	"slices"

	"labeltrail/internal/fake/forge"
)

// listProjects serves the projects of a group, or of a user.
func (s *Server) listProjects(c *call) {
	s.world.Read(func(v forge.View) {
		group := c.r.PathValue("group")
		owner := v.AccountNamed(group + c.r.PathValue("user"))
		if owner == nil || (group != "") != (owner.Kind == forge.Org) {
			c.refuse(http.StatusNotFound, "Not Found")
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
			projects = append(projects, p)
		}
		c.reply(projects)
	})
}
