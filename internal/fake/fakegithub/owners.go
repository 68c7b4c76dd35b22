package fakegithub

import (
	"cmp"
	"net/http"
	"slices"

	"labeltrail/internal/fake/forge"
)

// getAccount serves a user or an organisation, by login or by id.
func (s *Server) getAccount(c *call) {
	s.world.Read(func(v forge.View) {
		a := cmp.Or(v.AccountNamed(c.r.PathValue("user")), v.Account(c.pathNumber("id")))
		if a == nil || a.Deleted {
			refuse(c.w, http.StatusNotFound, "Not Found")
			return
		}
		s.write(c, http.StatusOK, func(d *doc) { d.account("", a.Copy()) })
	})
}

// orAnonymously also serves a public repository to a request with no credential.
func (s *Server) orAnonymously(signedIn http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || s.Behaviour().PrivateMode {
			signedIn(w, r)
			return
		}
		s.withRepo(&call{w: w, r: r}, func(c *call, repo *forge.Repo) {
			if repo.Private {
				refuse(w, http.StatusNotFound, "Not Found")
			} else {
				s.getRepo(c, repo)
			}
		})
	}
}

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
		d.account("owner", r.Owner.Copy())
		d.text("default_branch", r.Branch())
		d.flag("fork", v.Listing(r).Fork)
		d.flag("archived", v.Listing(r).Archived)
	})
}
