package fakegithub

import (
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

// Fault is a way to fail one request. A REST call gets the nearest thing that
// REST has: 403 for a limit in a 200, and 502 for a damaged GraphQL reply.
type Fault string

// The faults.
const (
	NoFault Fault = ""

	RateLimited        Fault = "rate limited"         // 200, type RATE_LIMITED, remaining 0
	RateLimit          Fault = "rate limit"           // 200, type RATE_LIMIT, no data key
	RateLimitRemaining Fault = "rate limit, 4 remain" // the same, with remaining above 0

	Secondary200   Fault = "secondary 200"            // with Retry-After
	Secondary403   Fault = "secondary 403"            // with Retry-After
	Secondary429   Fault = "secondary 429"            // with Retry-After
	SecondaryReset Fault = "secondary, until reset"   // 403, remaining 0, no Retry-After
	SecondaryBlind Fault = "secondary, no time named" // 403; expects Options.BlindWait

	Timeout502 Fault = "timeout 502" // could not respond in time; costs extra points
	Timeout504 Fault = "timeout 504"
	HTML502    Fault = "HTML 502"
	Broken500  Fault = "broken 500" // null data and an untyped error
	Broken502  Fault = "broken 502"

	ValidationTimeout Fault = "validation timeout" // 200, an untyped error and no data
	Unexplained       Fault = "unexplained"        // the same, in words that no client knows

	// These four null one target or event in an otherwise good reply.
	TooHeavy  Fault = "resource limits exceeded"
	Forbidden Fault = "forbidden"
	NotFound  Fault = "not found"
	NullNode  Fault = "null node" // with no error

	Empty200   Fault = "empty 200"   // {}
	NullData   Fault = "null data"   // {"data":null}
	NoBody     Fault = "no body"     // 200 with no bytes
	LostAccess Fault = "lost access" // no repository resolves
	BadToken   Fault = "bad token"   // 401
)

// AllFaults lists every fault.
func AllFaults() []Fault {
	return []Fault{
		RateLimited, RateLimit, RateLimitRemaining, Secondary200, Secondary403, Secondary429, SecondaryReset, SecondaryBlind,
		Timeout502, Timeout504, HTML502, Broken500, Broken502, ValidationTimeout, Unexplained, TooHeavy, Forbidden, NotFound, NullNode,
		Empty200, NullData, NoBody, LostAccess, BadToken,
	}
}

// Request describes an authenticated request that is about to be answered.
type Request struct {
	N            int    // counts from 1
	Credential   string // the personal token, "installation N" or "app"
	Token        string // as sent; empty for the App's own requests
	Method, Path string
	GraphQL      bool
	Query        string
	Variables    map[string]any
}

// usualFaults leaves out the one that takes a minute.
func usualFaults() []Fault {
	return slices.DeleteFunc(AllFaults(), func(f Fault) bool { return f == SecondaryBlind })
}

// fail answers a call with a fault that it has brought on itself.
func (s *Server) fail(c *call, f Fault) {
	s.CountFault(f)
	c.fault = f
	s.commitFault(c)
}

// commitFault answers the call if its fault replaces the whole reply.
func (s *Server) commitFault(c *call) bool {
	switch c.fault {
	case NoFault, LostAccess:
		return false
	case RateLimited, RateLimit, RateLimitRemaining:
		s.tellReset(c)
		s.primaryLimit(c, c.fault)
	case Secondary200, Secondary403, Secondary429, SecondaryReset, SecondaryBlind:
		s.secondaryLimit(c)
	case Timeout502:
		s.timeout(c, http.StatusBadGateway)
	case Timeout504:
		s.timeout(c, http.StatusGatewayTimeout)
	case Broken500:
		broken(c, http.StatusInternalServerError)
	case Broken502:
		broken(c, http.StatusBadGateway)
	case BadToken:
		refuse(c.w, http.StatusUnauthorized, "Bad credentials")
	case ValidationTimeout, Unexplained:
		if !c.request.GraphQL {
			broken(c, http.StatusBadGateway)
		} else if c.fault == Unexplained {
			replyErrors(c.w, gqlError{Message: "The request could not be completed."})
		} else {
			replyErrors(c.w, gqlError{Message: "Timeout on validation of query"})
		}
	default:
		if c.fault != HTML502 && c.request.GraphQL {
			body, whole := map[Fault]string{Empty200: `{}`, NullData: `{"data":null}`, NoBody: ``}[c.fault]
			_, _ = io.WriteString(c.w, body)
			return whole
		}
		c.w.Header().Set("Content-Type", "text/html")
		c.w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(c.w, "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1><hr>nginx</body></html>\r\n")
	}
	return true
}

func (s *Server) tellWait(c *call, d time.Duration) forge.Deadline {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.budget.wait = s.world.Clock.Deadline(d)
	return c.budget.wait
}

func (s *Server) tellReset(c *call) {
	h := c.w.Header()
	h.Set("X-Ratelimit-Reset", strconv.FormatInt(s.resetTime(s.tellWait(c, s.opts.Wait)).Unix(), 10))
	h.Set("X-Ratelimit-Remaining", "0")
	h.Set("X-Ratelimit-Used", h.Get("X-Ratelimit-Limit"))
}

func (s *Server) primaryLimit(c *call, shape Fault) {
	switch {
	case !c.request.GraphQL:
		refuse(c.w, http.StatusForbidden, "API rate limit exceeded for user ID 1.")
	case shape == RateLimited:
		replyErrors(c.w, gqlError{Type: "RATE_LIMITED", Message: "API rate limit exceeded for user ID 1."})
	default:
		if shape == RateLimitRemaining {
			c.w.Header().Set("X-Ratelimit-Remaining", "4")
		}
		replyErrors(c.w, gqlError{Type: "RATE_LIMIT", Code: "graphql_rate_limit", Message: "API rate limit already exceeded for user ID 1."})
	}
}

func (s *Server) secondaryLimit(c *call) {
	const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
	switch c.fault {
	case SecondaryReset:
		s.tellReset(c)
	case SecondaryBlind:
		s.tellWait(c, s.opts.BlindWait)
	default:
		s.tellWait(c, s.opts.Wait)
		c.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(s.opts.Wait.Seconds()))))
	}
	status := http.StatusForbidden
	if c.fault == Secondary429 {
		status = http.StatusTooManyRequests
	}
	if c.fault == Secondary200 && c.request.GraphQL {
		replyErrors(c.w, gqlError{Message: message})
		return
	}
	reply(c.w, status, map[string]string{
		"message":           message,
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	})
}

// timeoutPenalty is a guess: GitHub says only that a timeout costs extra.
const timeoutPenalty = 5

func (s *Server) timeout(c *call, status int) {
	s.mu.Lock()
	penalty := timeoutPenalty
	if s.opts.Points > 0 {
		penalty = min(penalty, s.opts.Points-c.budget.used)
	}
	s.mu.Unlock()
	s.charge(c, penalty)
	reply(c.w, status, map[string]string{"message": "We couldn't respond to your request in time. Sorry about that. Please try resubmitting your request."})
}

func broken(c *call, status int) {
	c.w.WriteHeader(status)
	_, _ = io.WriteString(c.w, `{"data":null,"errors":[{"message":"Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug."}]}`)
}

// damage is the error that goes with a fault that nulls one object.
func (f Fault) damage() (e gqlError, ok bool) {
	switch f {
	case TooHeavy:
		return gqlError{Type: "RESOURCE_LIMITS_EXCEEDED", Message: "Resource limits for this query exceeded."}, true
	case Forbidden:
		return gqlError{Type: "FORBIDDEN", Message: "Resource not accessible by integration"}, true
	case NotFound:
		return gqlError{Type: "NOT_FOUND", Message: "Could not resolve to a node."}, true
	}
	return gqlError{}, f == NullNode
}
