package fakegitlab

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"labeltrail/internal/fake/forge"
)

// Stats counts what a server has been asked.
type Stats struct {
	Requests     int // all that were routed
	Events       int // those for label events
	States       int // those for state events
	PeakInFlight int // the most requests at once by any one token
	Early        int // requests made before a wait was over, those already under way included
	Faults       map[Fault]int
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	stats.Faults = s.FaultCounts()
	return stats
}

type budget struct {
	used, inFlight int
	reset, wait    forge.Deadline
}

// call is one request. Its reply is held back until the world is unlocked.
type call struct {
	r         *http.Request
	query     url.Values
	root      string
	now       time.Time
	behaviour Behaviour
	fault     Fault
	budget    *budget
	cache     *sync.Map

	header http.Header
	status int
	body   bytes.Buffer
}

func (c *call) reply(body any) { _ = json.NewEncoder(&c.body).Encode(body) }

func (c *call) refuse(status int, message string) {
	c.status = status
	c.reply(map[string]string{"message": fmt.Sprintf("%d %s", status, message)})
}

func (s *Server) serve(root string, handle func(*call)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{r: r, query: r.URL.Query(), root: root, cache: &s.cache, header: w.Header(), status: http.StatusOK}
		s.admit(c, handle)
		w.WriteHeader(c.status)
		_, _ = w.Write(c.body.Bytes())
	}
}

func (s *Server) admit(c *call, handle func(*call)) {
	token := strings.TrimPrefix(c.r.Header.Get("Authorization"), "Bearer ")
	if !s.Behaviour().OAuth {
		token = cmp.Or(c.r.Header.Get("Private-Token"), token)
	}
	s.mu.Lock()
	s.stats.Requests++
	req := Request{N: s.stats.Requests, Credential: token, Path: strings.TrimPrefix(c.r.URL.Path, c.root), Query: c.query}
	if req.Events = strings.HasSuffix(req.Path, "/resource_label_events"); req.Events {
		s.stats.Events++
	} else if strings.HasSuffix(req.Path, "/resource_state_events") {
		s.stats.States++
	}
	if c.budget = s.budgets[token]; c.budget == nil {
		s.mu.Unlock()
		c.refuse(http.StatusUnauthorized, "Unauthorized")
		return
	}
	c.budget.inFlight++
	s.stats.PeakInFlight = max(s.stats.PeakInFlight, c.budget.inFlight)
	if s.world.Clock.Until(c.budget.wait) > 0 {
		s.stats.Early++
	}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		c.budget.inFlight--
	}()

	c.fault = s.NextFault(req, true)
	c.behaviour, c.now = s.Behaviour(), s.world.Clock.Now()
	c.header.Set("Date", c.now.Format(http.TimeFormat))
	if s.charge(c) && !s.commitFault(c) {
		handle(c)
	}
	if c.fault == CutShort {
		c.body.Truncate(c.body.Len() / 2)
	}
}

// charge counts the request against its token, or answers 429.
func (s *Server) charge(c *call) bool {
	if s.opts.Points < 0 {
		return true // self-managed instances have no limit by default, and no headers
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b := c.budget
	if s.world.Clock.Until(b.reset) == 0 {
		b.used, b.reset = 0, s.world.Clock.Deadline(s.opts.Window)
	}
	b.used++
	c.tellQuota(s.opts.Points, max(0, s.opts.Points-b.used), s.world.Clock.Until(b.reset))
	if b.used <= s.opts.Points {
		return true
	}
	b.wait = b.reset
	c.throttle(s.world.Clock.Until(b.reset))
	return false
}

func (c *call) tellQuota(limit, remaining int, resetIn time.Duration) {
	reset := c.now.Add(resetIn + time.Second - 1).Truncate(time.Second)
	c.header.Set("RateLimit-Limit", strconv.Itoa(limit))
	c.header.Set("RateLimit-Remaining", strconv.Itoa(remaining))
	c.header.Set("RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
	c.header.Set("RateLimit-ResetTime", reset.Format(http.TimeFormat))
}

// throttle answers 429, with Retry-After unless wait is zero.
func (c *call) throttle(wait time.Duration) {
	if wait > 0 {
		c.header.Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	c.header.Set("Content-Type", "text/plain")
	c.status = http.StatusTooManyRequests
	c.body.WriteString("Retry later\n")
}

// window returns the offset and size of the page that was asked for.
func (c *call) window() (offset, size int) {
	page, _ := strconv.Atoi(c.query.Get("page"))
	if size, _ = strconv.Atoi(c.query.Get("per_page")); size <= 0 {
		size = 20
	}
	size = min(size, cmp.Or(c.behaviour.MaxPerPage, 100))
	return (max(page, 1) - 1) * size, size
}

func (c *call) tellPage(more bool) {
	offset, size := c.window()
	page := offset/size + 1
	c.header.Set("X-Page", strconv.Itoa(page))
	c.header.Set("X-Per-Page", strconv.Itoa(size))
	c.header.Set("X-Next-Page", "")
	if more {
		next := maps.Clone(c.query)
		next.Set("page", strconv.Itoa(page+1))
		c.header.Set("X-Next-Page", next.Get("page"))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.r.Host, c.r.URL.EscapedPath(), next.Encode()))
	}
}

// maxCounted is the longest list whose length GitLab tells.
const maxCounted = 10_000

func (c *call) tellTotal(n int) {
	if n <= maxCounted {
		c.header.Set("X-Total", strconv.Itoa(n))
	}
}

// pageOf cuts the page that was asked for from a whole list, and sets its headers.
func pageOf[T any](c *call, all []T) []T {
	offset, size := c.window()
	c.tellPage(offset+size < len(all))
	c.tellTotal(len(all))
	return all[min(offset, len(all)):min(offset+size, len(all))]
}
