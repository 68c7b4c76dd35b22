// Package web is the pages. They are rendered on the server, charts included, and use no
// script and nothing from another origin, which their content security policy enforces.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/api"
	"labeltrail/internal/httperr"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets/style.css
	styleSheet []byte
	//go:embed assets/icon.svg
	icon []byte

	templates = template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "templates/*.html"))
	// assetVersion changes the assets' addresses when they change, so they can be cached for good.
	assetVersion = fmt.Sprintf("%.6x", sha256.Sum256(append(styleSheet[:len(styleSheet):len(styleSheet)], icon...)))
)

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config sets up the pages.
type Config struct {
	Answers      *query.Answers
	Access       access.Policy
	GitHubHost   string
	ReadInterval time.Duration // between incremental reads
	Version      string
	Log          *slog.Logger
}

type site struct{ Config }

// visit is a request for a page.
type visit struct {
	*http.Request
	level access.Level
}

func (v visit) publicOnly() bool { return v.level < access.Reader }

// page is what a handler wants shown.
type page struct {
	template, title string
	body            any
	status          int    // zero for 200
	redirect        string // in place of all the above
}

// New returns the handler for every path that is not the API's or a webhook's.
func New(c Config) http.Handler {
	s, mux := &site{c}, http.NewServeMux()
	mux.Handle("GET /{$}", s.guarded(s.home))
	mux.Handle("GET /find", s.guarded(s.find))
	mux.Handle("GET /repos/{owner}/{repo}", s.guarded(s.repo))
	mux.Handle("GET /issues/{owner}/{repo}/{number}", s.guarded(s.target(timeline.Issue)))
	mux.Handle("GET /pulls/{owner}/{repo}/{number}", s.guarded(s.target(timeline.PR)))
	mux.HandleFunc("GET /login", s.loginForm)
	mux.HandleFunc("POST /login", s.login)
	mux.HandleFunc("POST /logout", s.logout)
	mux.Handle("GET /assets/style.css", asset("text/css; charset=utf-8", styleSheet))
	mux.Handle("GET /assets/icon.svg", asset("image/svg+xml", icon))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			httperr.Write(w, http.StatusNotFound, "there is no such route: webhooks go to /webhooks/github or /webhooks/gitlab")
			return
		}
		s.fail(w, s.visit(r), timeline.Errorf(timeline.ErrNotFound, "there is no page at this address"))
	})
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}

func asset(contentType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		_, _ = w.Write(content) // the client has gone
	}
}

func (s *site) visit(r *http.Request) visit { return visit{r, s.Access.Level(r)} }

// guarded serves a page to those who may read, and the sign-in form to the rest.
func (s *site) guarded(handle func(visit) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := s.visit(r)
		if v.level == access.None {
			s.render(w, v, loginPage(r.URL.RequestURI(), "", http.StatusUnauthorized))
			return
		}
		switch p, err := handle(v); {
		case err != nil:
			s.fail(w, v, err)
		case p.redirect != "":
			http.Redirect(w, r, p.redirect, http.StatusSeeOther)
		default:
			s.render(w, v, p)
		}
	}
}

func (s *site) fail(w http.ResponseWriter, v visit, err error) {
	p := api.Problem(v.Context(), err, s.Log)
	s.render(w, v, page{template: "error", title: p.Reason, status: p.StatusCode, body: struct {
		*httperr.Problem
		MaySignIn bool
	}{p, p.StatusCode == http.StatusNotFound && v.level == access.Public}})
}

// frame is what surrounds every page.
type frame struct {
	Title, Version, Assets, Here, Query string
	SignedIn, MayRead                   bool
	Body                                template.HTML
}

func (s *site) render(w http.ResponseWriter, v visit, p page) {
	var body, whole bytes.Buffer
	err := templates.ExecuteTemplate(&body, p.template, p.body)
	if err == nil {
		err = templates.ExecuteTemplate(&whole, "frame", frame{
			Title: p.title, Version: s.Version, Assets: assetVersion, Here: v.URL.RequestURI(), Query: v.URL.Query().Get("q"),
			SignedIn: v.level >= access.Reader, MayRead: v.level > access.None && p.template != "login",
			Body: template.HTML(body.String()), // escaped as it was made
		})
	}
	if err != nil {
		s.Log.Error("a page failed", "page", p.template, "error", err)
		http.Error(w, "the page failed: see the server's log", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if p.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(max(p.status, http.StatusOK))
	_, _ = whole.WriteTo(w) // the client has gone
}
