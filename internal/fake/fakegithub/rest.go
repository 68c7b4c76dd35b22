package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"labeltrail/internal/fake/forge"
)

func (c *call) pathNumber(name string) int64 {
	n, _ := strconv.ParseInt(c.r.PathValue(name), 10, 64)
	return n
}

// base is the API's address as the client spelled it.
func (c *call) base() string {
	scheme := "http://"
	if c.r.TLS != nil {
		scheme = "https://"
	}
	return scheme + c.r.Host + strings.TrimSuffix(c.r.URL.Path, c.request.Path)
}

func (c *call) moved(path string) {
	to := c.base() + path
	if c.r.URL.RawQuery != "" {
		to += "?" + c.r.URL.RawQuery
	}
	c.w.Header().Set("Location", to)
	reply(c.w, http.StatusMovedPermanently, map[string]string{"message": "Moved Permanently", "url": to})
}

// link is a Link header's entry for this request with one parameter changed.
func (c *call) link(rel, name string, value int64) string {
	q := c.r.URL.Query()
	q.Set(name, strconv.FormatInt(value, 10))
	return fmt.Sprintf(`<%s%s?%s>; rel="%s"`, c.base(), c.request.Path, q.Encode(), rel)
}

func (c *call) perPage() int {
	n, _ := strconv.Atoi(c.r.URL.Query().Get("per_page"))
	return min(100, cmp.Or(max(0, n), 30))
}

func restPage[T any](c *call, items []T) []T {
	size := c.perPage()
	last := (len(items) + size - 1) / size
	n, _ := strconv.Atoi(c.r.URL.Query().Get("page"))
	if n = max(1, n); n > last {
		return nil
	}
	if n < last {
		c.w.Header().Set("Link", c.link("next", "page", int64(n+1))+", "+c.link("last", "page", int64(last)))
	}
	return items[(n-1)*size : min(len(items), n*size)]
}

func writePage[T any](s *Server, c *call, items []T, write func(*doc, T)) {
	items = restPage(c, items)
	s.write(c, http.StatusOK, func(d *doc) {
		d.array("", func() {
			for _, item := range items {
				write(d, item)
			}
		})
	})
}

func (s *Server) write(c *call, status int, body func(*doc)) {
	d := s.newDoc()
	body(d)
	c.w.WriteHeader(status)
	_, _ = c.w.Write(d.buf)
}

func (s *Server) serveRepo(handle func(*call, *forge.Repo)) http.HandlerFunc {
	return s.serve(core, func(c *call) { s.withRepo(c, handle) })
}

// withRepo finds the path's repository, and redirects a former name to its id.
func (s *Server) withRepo(c *call, handle func(*call, *forge.Repo)) {
	s.world.Read(func(v forge.View) {
		r, name := v.Repo(c.pathNumber("id")), c.r.PathValue("owner")+"/"+c.r.PathValue("repo")
		byName := name != "/"
		if byName {
			r = v.RepoNamed(name)
		}
		switch {
		case !c.sees(r):
			refuse(c.w, http.StatusNotFound, "Not Found")
		case byName && !strings.EqualFold(name, r.FullName()):
			c.moved(fmt.Sprintf("/repositories/%d%s", r.ID, strings.TrimPrefix(c.request.Path, "/repos/"+name)))
		default:
			handle(c, r)
		}
	})
}

func (s *Server) getRepo(c *call, r *forge.Repo) {
	s.write(c, http.StatusOK, func(d *doc) { d.repo("", r.Copy()) })
}

func (s *Server) getIssue(c *call, r *forge.Repo) {
	number := int(c.pathNumber("number"))
	t := cmp.Or(r.Target(forge.Issue, number), r.Target(forge.PR, number))
	switch {
	case t == nil || (t.Type == forge.PR && c.behaviour.Pulls != PullsOn):
		refuse(c.w, http.StatusNotFound, "Not Found")
	case c.readable(t):
		state := t.Copy()
		if t.Type == forge.PR {
			state.ID, state.NodeID = issueID(t.TargetFacts), s.newDoc().ids.node(t)
		}
		s.write(c, http.StatusOK, func(d *doc) {
			d.object("", func() {
				d.targetMembers(r.Copy(), state)
				if t.Type == forge.PR {
					d.object("pull_request", func() { d.time("merged_at", t.MergedAt) })
				}
			})
		})
	case r.IssuesOff:
		refuse(c.w, http.StatusGone, "Issues are disabled for this repo")
	case t.Gone != forge.Transferred:
		refuse(c.w, http.StatusGone, "This issue was deleted")
	case c.sees(t.MovedTo.Repo):
		c.moved(fmt.Sprintf("/repos/%s/issues/%d", t.MovedTo.Repo.FullName(), t.MovedTo.Number))
	default:
		refuse(c.w, http.StatusNotFound, "Not Found")
	}
}
