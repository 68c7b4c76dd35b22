// Package fakegithub serves a forge.World as GitHub does: GraphQL, the REST
// calls that a label store needs, App authentication and signed webhooks. It
// follows GitHub's documented behaviour, with a switch wherever that is unsettled.
//
// The world's lock is always taken before the server's.
package fakegithub

import (
	"cmp"
	"crypto/rsa"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"labeltrail/internal/fake/forge"
)

// Token is a personal token that every server accepts until it is revoked.
const Token = "ghp_fake"

// Options set a server up. The zero value serves the API to Token, and sends
// no webhooks.
type Options struct {
	Tokens []string       // further personal tokens, each with its own budget
	AppID  int64          // with AppKey, the App that may sign in
	AppKey *rsa.PublicKey // checks the App's JWTs

	Courier *forge.Courier // carries webhooks
	Secret  string         // signs them
	Pad     bool           // fills payloads out to the size of real ones, about 10 KB

	// Schema is the text of a GraphQL schema that every query must satisfy.
	Schema string

	Points int           // a credential's budget in each window; default 5,000, negative for no limit
	Window time.Duration // default 1 h
	// Wait is what an injected rate limit asks for; default 1 s. BlindWait is
	// what a limit that names no time expects; default 60 s. Every wait and
	// window is over once either the world's clock or real time has passed it.
	Wait, BlindWait time.Duration

	Behaviour Behaviour
}

// DeletedLabels is what becomes of a deleted label's events.
type DeletedLabels int

// The possibilities.
const (
	EventsKept    DeletedLabels = iota
	LabelNull                   // the event has "label": null, and no error
	EventNull                   // the node is null, with a non-nullable field error
	EventsMissing               // the timeline leaves them out
)

// Behaviour settles what GitHub leaves unsaid. How an issue is transferred is
// in forge.TransferStyle, since it changes the truth.
type Behaviour struct {
	OldLabelNames bool // an event shows its label's name at the time
	DeletedLabels DeletedLabels
	// Lag keeps new events, and their effect on present labels, unreadable for
	// this long on the world's clock. A target's updatedAt does not lag.
	Lag            time.Duration
	ListConverted  bool // an issue made a discussion can still be listed and read
	SinceExclusive bool // timelineItems(since) leaves out that very second
	NewNodeIDs     bool // legacy ids are retired, in replies and in webhooks
	// A label payload's updated_at is off by whole seconds within this range.
	SkewMin, SkewMax time.Duration

	Flaws

	HeavyPage         int   // a query for more targets than this fails; 0 for no limit
	HeavyFault        Fault // how it fails; default Timeout502
	DenyCollaborators bool  // listing collaborators gets 403
	DenyMembers       bool  // listing members gets 403
	// PublicMembers, if not nil, are the only members that are listed, as to a credential without
	// that permission. With HideTheirAccess the rest are no collaborators either.
	PublicMembers   []*forge.Account
	HideTheirAccess bool
	DenyBranch      bool          // defaultBranchRef is FORBIDDEN
	PrivateMode     bool          // an Enterprise Server that shows nothing without a sign-in
	TokenLifetime   time.Duration // of installation tokens, in real time; default 1 h
	UnlistLost      bool          // a lost delivery is not listed, rather than listed as failed

	Setup Setup
}

// Server is a fake GitHub.
type Server struct {
	*forge.Faults[Fault, Request] // FailNext fails only GraphQL requests

	world     *forge.World
	opts      Options
	schema    *ast.Schema
	mux       *http.ServeMux
	behaviour atomic.Pointer[Behaviour]

	mu            sync.Mutex
	tokens        map[string]grant
	credentials   map[string]*credential
	installations []*installation
	queries       map[string]*query
	skewRand      *rand.Rand
	stats         Stats
	deliveries    []attempt
}

// New returns a server over the world. It sends webhooks for later changes
// only. It fails only if Options.Schema does not load.
func New(w *forge.World, o Options) (*Server, error) {
	o.Points, o.Window = cmp.Or(o.Points, 5000), cmp.Or(o.Window, time.Hour)
	o.Wait, o.BlindWait = cmp.Or(o.Wait, time.Second), cmp.Or(o.BlindWait, time.Minute)
	s := &Server{
		world: w, opts: o, mux: http.NewServeMux(),
		tokens: map[string]grant{Token: {}}, credentials: map[string]*credential{}, queries: map[string]*query{},
		skewRand: rand.New(rand.NewPCG(1, 1)), Faults: forge.NewFaults[Fault, Request](usualFaults()),
	}
	s.SetBehaviour(o.Behaviour)
	for _, t := range o.Tokens {
		s.tokens[t] = grant{}
	}
	if o.Schema != "" {
		var err error
		if s.schema, err = loadSchema(o.Schema); err != nil {
			return nil, err
		}
	}
	s.routes()
	if o.Courier != nil {
		w.Observe(s.announce)
		if o.AppKey != nil {
			o.Courier.OnResult(s.logAttempt)
		}
	}
	return s, nil
}

// schemas spares each server the loading of a schema of megabytes.
var schemas sync.Map

func loadSchema(text string) (*ast.Schema, error) {
	load, _ := schemas.LoadOrStore(text, sync.OnceValues(func() (*ast.Schema, error) {
		schema, err := gqlparser.LoadSchema(&ast.Source{Name: "schema", Input: text})
		if err != nil {
			return nil, fmt.Errorf("load the GraphQL schema: %w", err)
		}
		return schema, nil
	}))
	return load.(func() (*ast.Schema, error))()
}

// Behaviour returns the present behaviour.
func (s *Server) Behaviour() Behaviour { return *s.behaviour.Load() }

// SetBehaviour changes the behaviour from the next request on.
func (s *Server) SetBehaviour(b Behaviour) { s.behaviour.Store(&b) }

// Truth is the world's truth, with the events that this server's behaviour
// keeps from a reader marked as hidden.
func (s *Server) Truth(repos ...*forge.Repo) forge.Truth {
	truth := s.world.Truth(repos...)
	if s.Behaviour().DeletedLabels == EventsKept {
		return truth
	}
	for _, t := range truth.Targets {
		for i, e := range t.Events {
			t.Events[i].Hidden = e.Hidden || e.LabelDeleted
			if e.LabelDeleted && s.Behaviour().DeletedLabels == LabelNull {
				// First read after the deletion, the event has no name to give.
				t.Events[i].OtherNames = append(slices.Clip(e.OtherNames), "(deleted label)")
			}
		}
	}
	return truth
}

// ServeHTTP answers github.com's paths and Enterprise Server's.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Date", s.world.Clock.Now().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	s.mux.ServeHTTP(w, r)
}

func (s *Server) routes() {
	s.mux.HandleFunc("POST /graphql", s.serve(graphQL, s.graphQL))
	s.mux.HandleFunc("POST /api/graphql", s.serve(graphQL, s.graphQL))
	for pattern, h := range map[string]http.HandlerFunc{
		"GET /repos/{owner}/{repo}":                    s.serveRepo(s.getRepo),
		"GET /repos/{owner}/{repo}/issues/{number}":    s.serveRepo(s.getIssue),
		"GET /repos/{owner}/{repo}/collaborators":      s.serveRepo(s.listCollaborators),
		"GET /repositories/{id}":                       s.orAnonymously(s.serveRepo(s.getRepo)),
		"GET /repositories/{id}/issues/{number}":       s.serveRepo(s.getIssue),
		"GET /repositories/{id}/collaborators":         s.serveRepo(s.listCollaborators),
		"GET /orgs/{org}/members":                      s.serve(core, s.listMembers),
		"GET /orgs/{org}/repos":                        s.serve(core, s.listOwnerRepos),
		"GET /users/{user}/repos":                      s.serve(core, s.listOwnerRepos),
		"GET /users/{user}":                            s.serve(core, s.getAccount),
		"GET /user/{id}":                               s.serve(core, s.getAccount),
		"GET /user/repos":                              s.serve(core, s.listOwnRepos),
		"GET /installation/repositories":               s.serve(core, s.listInstalledRepos),
		"GET /repos/{owner}/{repo}/installation":       s.serve(app, s.getInstallation),
		"GET /repositories/{id}/installation":          s.serve(app, s.getInstallation),
		"GET " + rateLimitPath:                         s.serve(core, s.getRateLimit),
		"GET /app":                                     s.serve(app, s.getApp),
		"GET /app/hook/config":                         s.serve(app, getHookConfig),
		"GET /app/installations":                       s.serve(app, s.listInstallations),
		"POST /app/installations/{id}/access_tokens":   s.serve(app, s.issueToken),
		"GET /app/hook/deliveries":                     s.serve(app, s.listDeliveries),
		"POST /app/hook/deliveries/{attempt}/attempts": s.serve(app, s.redeliver),
	} {
		method, path, _ := strings.Cut(pattern, " ")
		s.mux.HandleFunc(pattern, h)
		s.mux.HandleFunc(method+" /api/v3"+path, h)
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "Not Found") })
}
