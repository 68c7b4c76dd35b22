package fakegitlab

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Fault is a way to fail one request.
type Fault string

// The faults.
const (
	NoFault Fault = ""

	RateLimited    Fault = "429"                   // with Retry-After, and no quota left
	RetryAfterOnly Fault = "429, Retry-After only" // with no RateLimit headers
	QuotaRemains   Fault = "429, quota remains"    // with Retry-After
	BlindLimit     Fault = "429, no time named"    // expects Options.BlindWait

	Broken500  Fault = "broken 500"
	HTML502    Fault = "HTML 502"
	HTML200    Fault = "HTML 200" // a proxy's sign-in page
	NoBody     Fault = "no body"
	NullBody   Fault = "null body"
	CutShort   Fault = "cut short" // half of a good reply
	Forbidden  Fault = "forbidden"
	LostAccess Fault = "lost access" // 404 for the project
	BadToken   Fault = "bad token"
)

// AllFaults lists every fault.
func AllFaults() []Fault {
	return []Fault{
		RateLimited, RetryAfterOnly, QuotaRemains, BlindLimit,
		Broken500, HTML502, HTML200, NoBody, NullBody, CutShort, Forbidden, LostAccess, BadToken,
	}
}

// Request describes an authenticated request that is about to be answered.
type Request struct {
	N          int // counts from 1
	Credential string
	Path       string // after /api/v4
	Query      url.Values
	Events     bool // it asks for label events
}

// usualFaults leaves out the one that takes a minute.
func usualFaults() []Fault {
	return slices.DeleteFunc(AllFaults(), func(f Fault) bool { return f == BlindLimit })
}

// commitFault answers the call if its fault replaces the whole reply.
func (s *Server) commitFault(c *call) bool {
	switch c.fault {
	case NoFault, CutShort:
		return false
	case RateLimited, RetryAfterOnly, QuotaRemains, BlindLimit:
		s.limit(c)
	case Broken500:
		c.refuse(http.StatusInternalServerError, "Internal Server Error")
	case HTML502, HTML200:
		if c.fault == HTML502 {
			c.status = http.StatusBadGateway
		}
		c.header.Set("Content-Type", "text/html")
		c.body.WriteString("<!DOCTYPE html><html><body><h1>One moment, please</h1></body></html>\n")
	case NullBody:
		c.reply(nil)
	case Forbidden:
		c.refuse(http.StatusForbidden, "Forbidden")
	case LostAccess:
		c.refuse(http.StatusNotFound, "Project Not Found")
	case BadToken:
		c.refuse(http.StatusUnauthorized, "Unauthorized")
	}
	return true
}

func (s *Server) limit(c *call) {
	wait, told := s.opts.Wait, s.opts.Wait
	if c.fault == BlindLimit {
		wait, told = s.opts.BlindWait, 0
	}
	switch c.fault {
	case RateLimited:
		c.tellQuota(max(s.opts.Points, 1), 0, wait)
	case RetryAfterOnly, BlindLimit:
		for name := range c.header {
			if strings.HasPrefix(name, "Ratelimit-") {
				delete(c.header, name)
			}
		}
	}
	c.throttle(told)
	s.mu.Lock()
	defer s.mu.Unlock()
	c.budget.wait = s.world.Clock.Deadline(wait)
}
