// Package api is the REST API.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"labeltrail/internal/access"
	"labeltrail/internal/backfill"
	"labeltrail/internal/httperr"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Config sets up the API.
type Config struct {
	Store     *store.Store
	Answers   *query.Answers
	Hosts     provider.Hosts
	Backfill  *backfill.Service
	Access    access.Guard
	PublicURL string         // empty if unknown
	Zone      *time.Location // of a question that names none; nil for UTC
	Metrics   http.Handler
	GateState func() string
	Open      context.Context // ends when the server begins to stop, and long polls with it
	Version   string
	Log       *slog.Logger
}

type server struct {
	Config
	api huma.API
	mux *http.ServeMux

	waiting, publicWaiting atomic.Int32 // long polls
}

func init() {
	// The mirror's shape of error, and its 400 for input that does not validate.
	huma.NewError = func(status int, message string, details ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		for _, detail := range details {
			if d, ok := errors.AsType[*huma.ErrorDetail](detail); ok {
				message += ": " + d.Location + " " + d.Message
			}
		}
		return httperr.New(status, message)
	}
	huma.DefaultArrayNullable = false
}

// New returns the handler for /api/, /metrics and /openapi.json.
func New(c Config) http.Handler {
	cfg := huma.DefaultConfig("labeltrail", c.Version)
	cfg.Info.Description = "The label history of GitHub and GitLab issues and pull requests, with each action recorded once."
	cfg.DocsPath, cfg.SchemasPath, cfg.CreateHooks = "", "", nil // the docs page loads from a CDN
	if c.PublicURL != "" {
		cfg.Servers = []*huma.Server{{URL: c.PublicURL}}
	}
	cfg.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"apiKey": {Type: "apiKey", In: "header", Name: "x-api-key"},
		"bearer": {Type: "http", Scheme: "bearer"},
	}
	cfg.Security = []map[string][]string{{"apiKey": {}}, {"bearer": {}}}

	mux := http.NewServeMux()
	s := &server{Config: c, api: humago.New(mux, cfg), mux: mux}
	s.routeHealth()
	s.routeAnswers()
	s.routeFeed()
	s.routeAdmin()
	s.describeOthers()
	mux.Handle("GET /metrics", c.Metrics)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		httperr.Write(w, http.StatusNotFound, "there is no such route for "+r.Method+": see /openapi.json")
	})
	return s.guard(mux)
}

// HealthPath is the route that load balancers ask.
const HealthPath = "/api/v1/health"

const adminPrefix = "/api/v1/admin/"

// SignInParam marks a download from a page that was signed in, and names that page. Once the
// session has ended it leads to the sign-in form, since the public rows would pass for all.
const SignInParam = "signed_in_on"

type anonymousKey struct{}

// anonymous reports whether a request came with no key, and so may see only what is public.
func anonymous(ctx context.Context) bool { return ctx.Value(anonymousKey{}) != nil }

// guard lets a request by if it has a key, or needs none.
func (s *server) guard(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Judged by the route that will serve it, which no spelling of the path can disguise.
		_, pattern := mux.Handler(r)
		method, route, _ := strings.Cut(pattern, " ")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		needs := access.Public
		switch {
		case route == HealthPath || route == "/openapi.json":
			mux.ServeHTTP(w, r)
			return
		case route == "/metrics":
			needs = access.Reader
		case (method != http.MethodGet && pattern != "/") || strings.HasPrefix(route, adminPrefix):
			needs = access.Admin
		}
		level, err := s.Access.Level(r)
		if err != nil {
			p := s.problem(r.Context(), err)
			httperr.Write(w, p.StatusCode, p.Message)
			return
		}
		if page := r.URL.Query().Get(SignInParam); page != "" && level < access.Reader {
			w.Header().Set("Refresh", "0; url="+s.PublicURL+"/login?next="+url.QueryEscape(page))
			w.Header().Set("WWW-Authenticate", "Bearer")
			httperr.Write(w, http.StatusUnauthorized, "your session has ended: sign in, and download again")
			return
		}
		if level < access.Reader {
			r = r.WithContext(context.WithValue(r.Context(), anonymousKey{}, true))
		}
		if level < needs && level == access.Reader && access.OffersKey(r) {
			httperr.Write(w, http.StatusForbidden, "this key is one of READ_API_KEYS, which may only read: send one of API_KEYS")
			return
		}
		if level < needs {
			w.Header().Set("WWW-Authenticate", "Bearer")
			httperr.Write(w, http.StatusUnauthorized, "the API key is missing or wrong: send one of API_KEYS as the header x-api-key, or as a bearer token")
			return
		}
		if r.Method == http.MethodPost {
			r.Header.Set("Content-Type", "application/json") // curl calls it a form unless told
		}
		mux.ServeHTTP(w, r)
	})
}

// reply is a JSON response.
type reply[T any] struct{ Body T }

// route registers an operation that answers with JSON.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &reply[Out]{out}, nil
	})
}

func get(id, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}
}

func (s *server) problem(ctx context.Context, err error) *httperr.Problem {
	return Problem(ctx, err, s.Log)
}

// Problem turns an error into a reply. Only the kinds that a caller can act on keep their
// text; the rest go to the log.
func Problem(ctx context.Context, err error, log *slog.Logger) *httperr.Problem {
	if p, ok := errors.AsType[*httperr.Problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, timeline.ErrInvalid):
		return httperr.New(http.StatusBadRequest, err.Error())
	case errors.Is(err, timeline.ErrNotFound):
		return httperr.New(http.StatusNotFound, err.Error())
	case errors.Is(err, query.ErrCursorGone):
		return httperr.New(http.StatusGone, err.Error())
	case errors.Is(err, timeline.ErrUnavailable):
		return httperr.New(http.StatusServiceUnavailable, err.Error())
	case pg.Unavailable(err) || ctx.Err() != nil:
		return httperr.New(http.StatusServiceUnavailable, "the database does not answer: try again later")
	}
	log.Error("request failed", "error", err)
	return httperr.New(http.StatusInternalServerError, "the request failed: see the server's log")
}
