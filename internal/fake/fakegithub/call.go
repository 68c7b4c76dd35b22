package fakegithub

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/fake/forge"
)

// resource is a part of the API with a budget of its own.
type resource int

const (
	graphQL resource = iota
	core
	app // called with a JWT
)

// Stats counts what a server has been asked.
type Stats struct {
	Requests     int // all that were routed
	GraphQL      int // those to GraphQL
	Points       int // GraphQL points charged
	Charged      int // REST requests charged; a 304 is free
	PeakInFlight int // the most requests at once by any one credential
	Early        int // requests made before a wait was over
	Tokens       int // installation tokens made
	Invalid      int // GraphQL queries refused as wrong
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
	used        int
	reset, wait forge.Deadline
}

type credential struct {
	inFlight int
	budgets  [app + 1]budget
}

// call is one authenticated request.
type call struct {
	w         http.ResponseWriter
	r         *http.Request
	resource  resource
	request   Request
	behaviour Behaviour
	fault     Fault
	install   *installation // nil unless it came with an installation's token
	budget    *budget
}

// heldReply keeps a reply back until the request has stopped counting as in
// flight and the world is unlocked.
type heldReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldReply) WriteHeader(status int)      { h.status = status }
func (h *heldReply) Write(p []byte) (int, error) { return h.body.Write(p) }

func (s *Server) serve(res resource, handle func(*call)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if res != graphQL && s.refuseVersion(w, r) {
			return
		}
		held := &heldReply{ResponseWriter: w, status: http.StatusOK}
		s.admit(&call{w: held, r: r, resource: res}, handle)
		w.Header().Set("Content-Length", strconv.Itoa(held.body.Len()))
		w.WriteHeader(held.status)
		_, _ = w.Write(held.body.Bytes())
	}
}

func (s *Server) admit(c *call, handle func(*call)) {
	s.mu.Lock()
	s.stats.Requests++
	c.request = Request{N: s.stats.Requests, Method: c.r.Method, Path: strings.TrimPrefix(c.r.URL.Path, "/api/v3"), GraphQL: c.resource == graphQL}
	if c.request.GraphQL {
		s.stats.GraphQL++
	}
	problem := s.authenticate(c)
	if problem != "" {
		s.mu.Unlock()
		if c.resource == app { // a JWT is judged by the real clock
			c.w.Header().Set("Date", s.authTime().UTC().Format(http.TimeFormat))
		}
		refuse(c.w, http.StatusUnauthorized, problem)
		return
	}
	cred := s.credentials[c.request.Credential]
	if cred == nil {
		cred = &credential{}
		s.credentials[c.request.Credential] = cred
	}
	c.budget = &cred.budgets[c.resource]
	cred.inFlight++
	s.stats.PeakInFlight = max(s.stats.PeakInFlight, cred.inFlight)
	if s.world.Clock.Until(c.budget.wait) > 0 {
		s.stats.Early++
	}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		cred.inFlight--
	}()

	if c.request.GraphQL {
		var body struct {
			Query     string
			Variables map[string]any
		}
		if err := json.NewDecoder(io.LimitReader(c.r.Body, 8<<20)).Decode(&body); err != nil {
			refuse(c.w, http.StatusBadRequest, "Problems parsing JSON")
			return
		}
		c.request.Query, c.request.Variables = body.Query, body.Variables
	}
	c.fault = s.NextFault(c.request, c.request.GraphQL)
	c.behaviour = s.Behaviour()
	c.w.Header().Set("Date", s.world.Clock.Now().Format(http.TimeFormat))
	s.charge(c, 0)
	if s.commitFault(c) {
		return
	}
	if !c.request.GraphQL && c.request.Path != rateLimitPath {
		if _, ok := s.charge(c, 1); !ok {
			s.primaryLimit(c, RateLimited)
			return
		}
	}
	handle(c)
}

// rateLimit is the state of a budget after a charge.
type rateLimit struct {
	cost, nodes, limit, used int64
	resetAt                  time.Time
}

// charge takes the points if they are there, and sets the rate limit headers.
func (s *Server) charge(c *call, points int) (rateLimit, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, limit := c.budget, s.opts.Points
	if s.world.Clock.Until(b.reset) == 0 {
		b.used, b.reset = 0, s.world.Clock.Deadline(s.opts.Window)
	}
	if limit < 0 {
		b.used, limit = 0, 1<<30
	}
	if c.resource == core && c.behaviour.RESTSpent {
		b.used = limit
	}
	ok := b.used+points <= limit
	if ok {
		b.used += points
		if c.resource == graphQL {
			s.stats.Points += points
		} else {
			s.stats.Charged += points
		}
	} else {
		b.wait = b.reset
	}
	rl := rateLimit{cost: int64(points), limit: int64(limit), used: int64(b.used), resetAt: s.resetTime(b.reset)}
	h := c.w.Header()
	h.Set("X-Ratelimit-Limit", strconv.Itoa(limit))
	h.Set("X-Ratelimit-Used", strconv.Itoa(b.used))
	h.Set("X-Ratelimit-Remaining", strconv.Itoa(limit-b.used))
	h.Set("X-Ratelimit-Reset", strconv.FormatInt(rl.resetAt.Unix(), 10))
	h.Set("X-Ratelimit-Resource", [...]string{"graphql", "core", "core"}[c.resource])
	return rl, ok
}

// resetTime is on the world's clock, and rounded up so that it is never early.
func (s *Server) resetTime(d forge.Deadline) time.Time {
	left := s.world.Clock.Until(d)
	return s.world.Clock.Now().Add(left + time.Second - 1).Truncate(time.Second)
}

// sees reports whether the call's credential may read the repository.
func (c *call) sees(r *forge.Repo) bool {
	return r != nil && r.Host == "" && !r.AccessLost && c.fault != LostAccess &&
		(c.install == nil || c.install.covers(r.Owner.ID, r.ID))
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)})
}
