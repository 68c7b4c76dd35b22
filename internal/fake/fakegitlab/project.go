package fakegitlab

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"labeltrail/internal/fake/forge"
)

// object is a JSON object on its way out.
type object = map[string]any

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
	c.reply(c.withOwner(r, object{
		"id": r.ID, "name": r.Name, "path": r.Name, "path_with_namespace": pathOf(r.Copy()), "visibility": visibility,
		"web_url": "http://" + r.FullName(), "issues_enabled": !r.IssuesOff, "merge_requests_enabled": !c.behaviour.MergeRequestsOff,
		"issues_access_level": issuesFor, "merge_requests_access_level": "enabled",
	}))
}

func apiLabel(l *forge.Label) object {
	return object{"id": l.ID, "name": l.Name, "color": "#" + strings.ToUpper(l.Color), "description": nil}
}

func listLabels(c *call, r *forge.Repo) {
	labels := slices.DeleteFunc(slices.Clone(r.Labels), func(l *forge.Label) bool {
		return l.Group && c.query.Get("include_ancestor_groups") == "false" || !strings.Contains(l.Name, c.query.Get("search")) ||
			r.IssuesOff && c.behaviour.MergeRequestsOff // nobody may then read labels
	})
	c.sortLabels(labels)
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
	case a.Deleted && c.behaviour.NewGhost:
		return object{"id": 1, "username": "ghost_default", "name": "Ghost", "state": "active"}
	case a.Deleted:
		return object{"id": 1, "username": "ghost", "name": "Ghost User", "state": "active"}
	}
	return object{"id": a.ID, "username": a.Login, "name": strings.ToUpper(a.Login), "state": cmp.Or(a.Blocked, "active")}
}
