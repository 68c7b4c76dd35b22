package fakegithub

import (
	"net/http"
	"slices"

	"labeltrail/internal/fake/forge"
)

// listOwnerRepos serves an organisation's list, or a user's, which has only public repositories.
func (s *Server) listOwnerRepos(c *call) {
	s.world.Read(func(v forge.View) {
		login, isOrg := c.r.PathValue("org"), true
		if login == "" {
			login, isOrg = c.r.PathValue("user"), false
		}
		owner := v.AccountNamed(login)
		if owner == nil || (isOrg && owner.Kind != forge.Org) {
			refuse(c.w, http.StatusNotFound, "Not Found")
			return
		}
		s.writeRepos(c, v, func(r *forge.Repo) bool { return r.Owner == owner && (isOrg || !r.Private) })
	})
}

// listOwnRepos serves the private repositories of users that the token can reach.
func (s *Server) listOwnRepos(c *call) {
	if c.install != nil {
		refuse(c.w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	s.world.Read(func(v forge.View) {
		s.writeRepos(c, v, func(r *forge.Repo) bool { return r.Private && r.Owner.Kind != forge.Org })
	})
}

func (s *Server) writeRepos(c *call, v forge.View, keep func(*forge.Repo) bool) {
	repos := slices.DeleteFunc(slices.Clone(v.Repos()), func(r *forge.Repo) bool { return !keep(r) || !c.sees(r) })
	writePage(s, c, repos, func(d *doc, r *forge.Repo) { d.listedRepo(v, r) })
}

func (d *doc) listedRepo(v forge.View, r *forge.Repo) {
	d.object("", func() {
		d.repoSummary(r.Copy())
		d.flag("fork", v.Listing(r).Fork)
		d.flag("archived", v.Listing(r).Archived)
	})
}
