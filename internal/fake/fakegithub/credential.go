package fakegithub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Setup is how the App and the personal tokens were set up on GitHub. The zero value is
// as the manual asks, with fine-grained tokens.
type Setup struct {
	Ungranted    []string // permissions that the App does not ask for
	Unaccepted   []string // those that it asks for, and its installations have not accepted
	Unsubscribed []string // events; they are sent all the same
	HookURL      string   // by default, a labeltrail's
	NoHook       bool
	NoHookSecret bool
	Suspended    bool // every installation
	Versions     Versions

	Scopes       []string  // if not nil, personal tokens are classic ones with these
	TokenExpires time.Time // as personal tokens are told; they work all the same
}

func permissionsWithout(names []string) map[string]string {
	granted := map[string]string{"issues": "read", "members": "read", "metadata": "read", "pull_requests": "read"}
	for _, name := range names {
		delete(granted, name)
	}
	return granted
}

// permissions writes those of an installation.
func (d *doc) permissions(setup Setup) {
	text, _ := json.Marshal(permissionsWithout(slices.Concat(setup.Ungranted, setup.Unaccepted)))
	d.raw("permissions", string(text))
}

func (s *Server) getApp(c *call) {
	setup := c.behaviour.Setup
	events := slices.DeleteFunc([]string{"issues", "label", "pull_request", "repository"}, func(e string) bool { return slices.Contains(setup.Unsubscribed, e) })
	reply(c.w, http.StatusOK, map[string]any{"id": s.opts.AppID, "slug": "label-history", "name": "Label history", "permissions": permissionsWithout(setup.Ungranted), "events": events})
}

func getHookConfig(c *call) {
	setup := c.behaviour.Setup
	if setup.NoHook {
		refuse(c.w, http.StatusNotFound, "Not Found")
		return
	}
	config := map[string]string{"url": cmp.Or(setup.HookURL, "https://labeltrail.example/webhooks/github"), "content_type": "json", "insecure_ssl": "0"}
	if !setup.NoHookSecret {
		config["secret"] = "********"
	}
	reply(c.w, http.StatusOK, config)
}

const rateLimitPath = "/rate_limit"

// getRateLimit costs nothing, and answers even when nothing is left.
func (s *Server) getRateLimit(c *call) {
	if setup := c.behaviour.Setup; c.install == nil {
		if setup.Scopes != nil {
			c.w.Header().Set("X-OAuth-Scopes", strings.Join(setup.Scopes, ", "))
		}
		if !setup.TokenExpires.IsZero() {
			c.w.Header().Set("GitHub-Authentication-Token-Expiration", setup.TokenExpires.UTC().Format("2006-01-02 15:04:05 MST"))
		}
	}
	if s.opts.Points < 0 {
		refuse(c.w, http.StatusNotFound, "Rate limiting is not enabled.")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	resources := map[string]map[string]int64{}
	for name, res := range map[string]resource{"graphql": graphQL, "core": core} {
		b := s.credentials[c.request.Credential].budgets[res]
		if s.world.Clock.Until(b.reset) == 0 {
			b = budget{reset: s.world.Clock.Deadline(s.opts.Window)}
		}
		resources[name] = map[string]int64{
			"limit": int64(s.opts.Points), "used": int64(b.used), "remaining": int64(s.opts.Points - b.used), "reset": s.resetTime(b.reset).Unix(),
		}
	}
	reply(c.w, http.StatusOK, map[string]any{"resources": resources, "rate": resources["core"]})
}
