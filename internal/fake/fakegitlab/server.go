// Package fakegitlab serves a forge.World as GitLab does: the REST calls that a
// label store needs, and webhooks under either token scheme. It follows GitLab's
// documented behaviour, with a switch wherever versions differ.
//
// A project is a forge.Repo made with Settings, and a subgroup is an account whose
// login has a slash. The world's lock is always taken before the server's.
package fakegitlab

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"labeltrail/internal/fake/forge"
)

// Token is an access token that every server accepts.
const Token = "glpat-fake"

// Settings returns the settings of a project on a host, written host[:port][/subpath].
func Settings(host string) forge.RepoSettings {
	return forge.RepoSettings{Host: host, SeparateNumbers: true, Throttle: time.Minute}
}

// Move returns the style in which GitLab moves an issue.
func Move() forge.TransferStyle { return forge.TransferStyle{KeepLabelIDs: true, Swap: true} }

// Options set a server up. The zero value serves the API to Token, and sends no webhooks.
type Options struct {
	Host   string   // the projects' host; by default, the one that a request names
	Tokens []string // further tokens, each with its own budget

	Courier      *forge.Courier // carries webhooks
	Secret       string         // sent as X-Gitlab-Token
	SigningToken string         // "whsec_" and base64; signs each attempt

	Points int           // a token's requests in each window; default 2,000, negative for no limit
	Window time.Duration // default 1 min
	// Wait is what an injected rate limit asks for; default 1 s. BlindWait is what a
	// limit that names no time expects; default 60 s. Every wait and window is over
	// once either the world's clock or real time has passed it.
	Wait, BlindWait time.Duration

	Behaviour Behaviour
}

// IDHeaders says which headers name a delivery.
type IDHeaders int

// The generations of headers.
const (
	WebhookID      IDHeaders = iota // since 19.0: webhook-id and Idempotency-Key
	IdempotencyKey                  // since 17.4
	NoID                            // before: nothing stays the same on a resend
)

// Behaviour settles what differs between versions, tiers and tokens.
type Behaviour struct {
	Times      Spelling
	IDHeaders  IDHeaders
	GroupHook  bool // a group hook fires beside the project's, under an id of its own
	FalseAdds  bool // close and reopen list every label as newly added
	NoUserID   bool // hooks name their user by username alone
	WorkItems  bool // issues arrive as work items
	ActionedAt bool // merge request hooks say when they fired, and when it was merged
	NoClosedAt bool // issue hooks have no closed_at, as merge request hooks never do

	HardDelete bool // a deleted user's events have no user, instead of the Ghost
	NewGhost   bool // the Ghost is named as on an instance made lately
	// Lag keeps new events, and their effect on present labels, unreadable for this
	// long on the world's clock.
	Lag         time.Duration
	Guest       bool // the token's role is Guest, so it sees no confidential issue
	MembersOnly bool // a public project keeps its issues to its members
	DenyMembers bool // listing members gets 403
	// Invited are members through a private group. They are not listed to a project's own token,
	// whose user is in no group, nor before version 17.
	Invited      []*forge.Account
	ProjectToken bool
	Before17     bool
	Flaws
	MaxPerPage int // default 100

	Token TokenInfo
}

// Server is a fake GitLab.
type Server struct {
	*forge.Faults[Fault, Request]

	world      *forge.World
	opts       Options
	signingKey []byte
	mux        *http.ServeMux
	cache      sync.Map // see Cache
	behaviour  atomic.Pointer[Behaviour]

	mu      sync.Mutex
	budgets map[string]*budget // by token
	stats   Stats
	told    map[int64]told // by target
	edit    []forge.Change // the label changes of an edit that is not over
	hooks   int
}

// New returns a server over the world. It sends webhooks for later changes only. It
// fails only if Options.SigningToken is malformed.
func New(w *forge.World, o Options) (*Server, error) {
	o.Points, o.Window = cmp.Or(o.Points, 2000), cmp.Or(o.Window, time.Minute)
	o.Wait, o.BlindWait = cmp.Or(o.Wait, time.Second), cmp.Or(o.BlindWait, time.Minute)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(o.SigningToken, "whsec_"))
	if err != nil {
		return nil, fmt.Errorf("decode the signing token: %w", err)
	}
	s := &Server{
		world: w, opts: o, signingKey: key, mux: http.NewServeMux(), budgets: map[string]*budget{Token: {}},
		told: map[int64]told{}, Faults: forge.NewFaults[Fault, Request](usualFaults()),
	}
	s.SetBehaviour(o.Behaviour)
	for _, t := range o.Tokens {
		s.budgets[t] = &budget{}
	}
	s.routes()
	if o.Courier != nil {
		w.Observe(s.announce)
	}
	return s, nil
}

// Behaviour returns the present behaviour.
func (s *Server) Behaviour() Behaviour { return *s.behaviour.Load() }

// SetBehaviour changes the behaviour from the next request or hook on.
func (s *Server) SetBehaviour(b Behaviour) { s.behaviour.Store(&b) }

// Truth is the world's truth as GitLab tells it: times are in milliseconds, a
// deleted label's events need have no name, a draft change has no event, and an objective
// cannot be read.
func (s *Server) Truth(repos ...*forge.Repo) forge.Truth {
	truth := s.world.Truth(repos...)
	s.world.Read(func(v forge.View) {
		for i, t := range truth.Targets {
			truth.Targets[i].Unreadable = t.Objective
			for i := range t.Events {
				e := &t.Events[i]
				event := v.Event(e.ID)
				e.At, e.Hidden = event.At.Truncate(time.Millisecond), e.Hidden || !listed(event)
				if e.LabelDeleted {
					e.OtherNames = append(e.OtherNames, "(deleted label)")
				}
			}
			for i := range t.States {
				e := &t.States[i]
				e.At, e.Hidden = v.Event(e.ID).At.Truncate(time.Millisecond), e.Hidden || stateNames[e.Action] == ""
			}
		}
	})
	return truth
}

// ServeHTTP answers the REST API, under the subpath of Options.Host if it has one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Date", s.world.Clock.Now().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json")
	s.mux.ServeHTTP(w, r)
}

func (s *Server) routes() {
	root := "/api/v4"
	if _, subpath, ok := strings.Cut(s.opts.Host, "/"); ok {
		root = "/" + subpath + root
	}
	project := func(path string, h func(*call, *forge.Repo)) {
		s.mux.HandleFunc("GET "+root+"/projects/{project}"+path, s.serve(root, s.inProject(h)))
	}
	project("", getProject)
	project("/labels", listLabels)
	project("/issues/{iid}/related_merge_requests", items(forge.Issue).related)
	project("/members/all", listMembers)
	project("/members/all/{user}", getMember)
	for name, typ := range map[string]forge.TargetType{"/issues": forge.Issue, "/merge_requests": forge.PR} {
		project(name, items(typ).list)
		project(name+"/{iid}", items(typ).get)
		project(name+"/{iid}/resource_label_events", items(typ).events)
		project(name+"/{iid}/resource_state_events", items(typ).stateEvents)
	}
	for path, handle := range map[string]func(*call){
		"/groups": s.findOwners("search", forge.Org), "/groups/{group}": s.getOwner, "/groups/{group}/members/all/{user}": getGroupMember,
		"/users": s.findOwners("username", forge.User), "/users/{user}": s.getOwner, "/version": getVersion,
	} {
		s.mux.HandleFunc("GET "+root+path, s.serve(root, handle))
	}
	s.mux.HandleFunc("GET "+root+"/groups/{group}/projects", s.serve(root, s.listProjects))
	s.mux.HandleFunc("GET "+root+"/users/{user}/projects", s.serve(root, s.listProjects))
	s.mux.HandleFunc("GET "+root+"/user", s.serve(root, getUser))
	s.mux.HandleFunc("GET "+root+"/personal_access_tokens/self", s.serve(root, getToken))
	s.mux.HandleFunc("GET "+strings.TrimSuffix(root, "/v4")+"/graphql", s.serve(root, s.graphQL))
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"error":"404 Not Found"}`)
	})
}
