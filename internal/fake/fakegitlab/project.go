package fakegitlab

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"labeltrail/internal/fake/forge"
)

// object is a JSON object on its way out.
type object = map[string]any

// Access levels.
const (
	Guest      = 10
	Planner    = 15
	Reporter   = 20
	Developer  = 30
	Maintainer = 40
	Owner      = 50
)

const tokenUserID = 2

var (
	ghost     = object{"id": 1, "username": "ghost", "name": "Ghost User", "state": "active"}
	tokenUser = object{"id": tokenUserID, "username": "reader", "name": "Reader", "state": "active"}
)

func pathOf(r forge.RepoState) string { return r.Owner.Login + "/" + r.Name }

// inProject finds the project by number or encoded path, and holds the world still.
func (s *Server) inProject(handle func(*call, *forge.Repo)) func(*call) {
	return func(c *call) {
		s.world.Read(func(v forge.View) {
			name := c.r.PathValue("project")
			id, err := strconv.ParseInt(name, 10, 64)
			r := v.Repo(id)
			if err != nil {
				r = v.RepoNamed(cmp.Or(s.opts.Host, c.r.Host) + "/" + name)
			}
			switch {
			case r == nil || !s.hosts(r.RepoSettings) || r.AccessLost:
				c.refuse(http.StatusNotFound, "Project Not Found")
			case err != nil && !strings.EqualFold(name, pathOf(r.Copy())):
				moved := *c.r.URL
				moved.Path, moved.RawPath = fmt.Sprintf("%s/projects/%d%s", c.root, r.ID, strings.TrimPrefix(moved.Path, c.root+"/projects/"+name)), ""
				c.header.Set("Location", "http://"+c.r.Host+moved.RequestURI())
				c.status = http.StatusMovedPermanently
			default:
				handle(c, r)
			}
		})
	}
}

func (s *Server) hosts(r forge.RepoSettings) bool {
	return r.Host != "" && (s.opts.Host == "" || r.Host == s.opts.Host)
}

func getProject(c *call, r *forge.Repo) {
	visibility := "public"
	if r.Private {
		visibility = "private"
	}
	issuesFor := "enabled"
	if r.IssuesOff {
		issuesFor = "disabled"
	} else if c.behaviour.MembersOnly {
		issuesFor = "private"
	}
	c.reply(object{
		"id": r.ID, "name": r.Name, "path": r.Name, "path_with_namespace": pathOf(r.Copy()), "visibility": visibility,
		"web_url": "http://" + r.FullName(), "issues_enabled": !r.IssuesOff, "merge_requests_enabled": true,
		"issues_access_level": issuesFor, "merge_requests_access_level": "enabled",
	})
}

func apiLabel(l *forge.Label) object {
	return object{"id": l.ID, "name": l.Name, "color": "#" + strings.ToUpper(l.Color), "description": nil}
}

func listLabels(c *call, r *forge.Repo) {
	labels := slices.DeleteFunc(slices.Clone(r.Labels), func(l *forge.Label) bool {
		return l.Group && c.query.Get("include_ancestor_groups") == "false"
	})
	slices.SortStableFunc(labels, func(a, b *forge.Label) int { return cmp.Compare(a.Name, b.Name) })
	out := []object{}
	for _, l := range pageOf(c, labels) {
		label := apiLabel(l)
		label["is_project_label"] = !l.Group
		out = append(out, label)
	}
	c.reply(out)
}

func (c *call) user(a *forge.Account) object {
	switch {
	case a == nil || a.Deleted && c.behaviour.HardDelete:
		return nil
	case a.Deleted:
		return ghost
	}
	return object{"id": a.ID, "username": a.Login, "name": strings.ToUpper(a.Login), "state": "active"}
}

// SetAccess gives an account a level in a project; zero takes it away. Without it, a
// user who owns the project is Owner, the group's members are Maintainers, and
// collaborators are Reporters.
func (s *Server) SetAccess(r *forge.Repo, a *forge.Account, level int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.levels[r.ID] == nil {
		s.levels[r.ID] = map[*forge.Account]int{}
	}
	s.levels[r.ID][a] = level
}

func (s *Server) members(c *call, r *forge.Repo) []object {
	levels := map[*forge.Account]int{}
	for _, a := range r.Collaborators {
		levels[a] = Reporter
	}
	for _, a := range r.Owner.Members {
		levels[a] = Maintainer
	}
	if r.Owner.Kind != forge.Org {
		levels[r.Owner] = Owner
	}
	s.mu.Lock()
	maps.Copy(levels, s.levels[r.ID])
	s.mu.Unlock()
	out := []object{}
	for _, a := range slices.SortedFunc(maps.Keys(levels), func(a, b *forge.Account) int { return cmp.Compare(a.ID, b.ID) }) {
		if !a.Deleted && levels[a] > 0 {
			member := c.user(a)
			member["access_level"] = levels[a]
			out = append(out, member)
		}
	}
	return out
}

func (s *Server) listMembers(c *call, r *forge.Repo) {
	if c.behaviour.DenyMembers {
		c.refuse(http.StatusForbidden, "Forbidden")
		return
	}
	c.reply(pageOf(c, s.members(c, r)))
}

// getMember also knows the token's own user, which is no account of the world's and so is not listed.
func (s *Server) getMember(c *call, r *forge.Repo) {
	self := maps.Clone(tokenUser)
	if self["access_level"] = Reporter; c.behaviour.Guest {
		self["access_level"] = Guest
	}
	for _, member := range append(s.members(c, r), self) {
		if fmt.Sprint(member["id"]) == c.r.PathValue("user") {
			c.reply(member)
			return
		}
	}
	c.refuse(http.StatusNotFound, "Not found")
}
