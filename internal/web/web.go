// Package web is the pages. They are rendered on the server, charts included, and use no
// script and nothing from another origin, which their content security policy enforces.
package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/api"
	"labeltrail/internal/doctor"
	"labeltrail/internal/httperr"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets/style.css
	styleSheet []byte
	//go:embed assets/icon.svg
	icon []byte

	// assetVersion changes the assets' addresses when they change, so they can be cached for good.
	assetVersion = fmt.Sprintf("%.6x", sha256.Sum256(append(styleSheet[:len(styleSheet):len(styleSheet)], icon...)))
)

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// maxForm bounds a request's body. The largest is the sign-in form's.
const maxForm = 16 << 10

// Config sets up the pages.
type Config struct {
	Answers    *query.Answers
	Access     access.Guard
	Hosts      provider.Hosts
	GitHubHost string         // for the link to a new App
	PublicURL  url.URL        // where browsers reach us, perhaps under a path; zero to go by each request
	Zone       *time.Location // of a page that names none; nil for UTC
	// CanRead returns why this server has no credential for a repository, or nil if it has one.
	CanRead func(timeline.Repo) error
	// FailedChecks returns what the doctor finds wrong with this server. Nil for no checks.
	FailedChecks func(context.Context) []doctor.Check
	Version      string
	Log          *slog.Logger
}

type site struct {
	Config
	// A template cannot be cloned once it has run, so parsed never does.
	parsed, templates *template.Template
	lists             map[string]list // by route
}

// link turns one of our paths into the address that a browser must ask for. Paths are
// kept without the proxy's prefix everywhere else.
func (s *site) link(path string) string {
	return s.PublicURL.Path + path
}

// origin is the scheme and host at which a browser reached us, perhaps through a proxy.
func (s *site) origin(r *http.Request) string {
	switch {
	case s.PublicURL.Host != "":
		return s.PublicURL.Scheme + "://" + s.PublicURL.Host
	case r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"):
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// visit is a request for a page.
type visit struct {
	*http.Request
	level access.Level
	now   time.Time // in the page's zone
}

func (v visit) publicOnly() bool { return v.level < access.Reader }

// page is what a handler wants shown.
type page struct {
	template, title string
	body            any
	question        *question // shown above the body, or with no template alone
	repo            string    // the repository that it is about, where the search box looks for "#7"
	status          int       // zero for 200
	redirect        string    // a path, in place of all the above
	cookie          *http.Cookie
}

type handler func(visit) (page, error)

// New returns the handler for every path that is not the API's or a webhook's.
func New(c Config) http.Handler {
	s, mux := &site{Config: c, lists: newLists()}, http.NewServeMux()
	s.Zone = cmp.Or(s.Zone, time.UTC)
	s.parsed = template.Must(template.New("").Funcs(functions).Funcs(inZone(s.Zone)).Funcs(byClock(query.Clock{})).Funcs(template.FuncMap{"link": s.link}).ParseFS(templateFiles, "templates/*.html"))
	s.templates = template.Must(s.parsed.Clone())
	for pattern, handle := range map[string]handler{
		"GET /{$}":                            guarded(s.home),
		"GET /find":                           guarded(s.find),
		"GET /issues/{owner}/{repo}/{number}": guarded(s.target),
		"GET /pulls/{owner}/{repo}/{number}":  guarded(s.target),
		"GET /login":                          s.loginForm,
		"POST /login":                         s.login,
		"POST /logout":                        s.logout,
	} {
		mux.Handle(pattern, s.serve(handle))
	}
	for _, l := range s.lists {
		scopes := []string{wholeStorePath, "/owners/{owner}", "/repos/{owner}/{repo}"}
		if l.route != "" { // a target has an overview of its own
			scopes = append(scopes, "/issues/{owner}/{repo}/{number}", "/pulls/{owner}/{repo}/{number}")
		}
		for _, scope := range scopes {
			mux.Handle("GET "+path.Join(scope, l.route), s.serve(guarded(s.answering(l))))
		}
	}
	mux.Handle("GET /assets/style.css", asset("text/css; charset=utf-8", styleSheet))
	mux.Handle("GET /assets/icon.svg", asset("image/svg+xml", icon))
	noPage := s.serve(func(v visit) (page, error) {
		address, params, _ := strings.Cut(v.URL.RequestURI(), "?")
		if bare := strings.TrimRight(address, "/"); bare != address && ownPage(bare) == bare {
			return page{redirect: strings.TrimSuffix(bare+"?"+params, "?")}, nil
		}
		return page{}, timeline.Errorf(timeline.ErrNotFound, "there is no page at this address")
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			httperr.Write(w, http.StatusNotFound, "there is no such route: webhooks go to /webhooks/github or /webhooks/gitlab")
			return
		}
		noPage(w, r)
	})
	protection := http.NewCrossOriginProtection()
	if c.PublicURL.Host != "" { // a proxy may rewrite Host
		_ = protection.AddTrustedOrigin(c.PublicURL.Scheme + "://" + c.PublicURL.Host) // the settings have checked it
	}
	return protection.Handler(http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}), maxForm))
}

func asset(contentType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		_, _ = w.Write(content) // the client has gone
	}
}

// guarded shows a page to those who may read, and the sign-in form to the rest.
func guarded(handle handler) handler {
	return func(v visit) (page, error) {
		if v.level == access.None {
			return loginPage(v.URL.RequestURI(), "", http.StatusUnauthorized), nil
		}
		return handle(v)
	}
}

func (s *site) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var p page
		level, err := s.Access.Level(r)
		v := visit{r, level, time.Now().In(s.zoneOf(r))}
		if err == nil {
			p, err = handle(v)
		}
		if err != nil {
			p = s.errorPage(v, err)
		}
		if p.cookie != nil {
			http.SetCookie(w, p.cookie)
		}
		if p.redirect != "" {
			http.Redirect(w, r, s.link(p.redirect), http.StatusSeeOther)
			return
		}
		s.render(w, v, p)
	}
}

// zoneOf returns the zone that a request names, or else the server's. A bad one is refused with the filter.
func (s *site) zoneOf(r *http.Request) *time.Location {
	name := strings.TrimSpace(r.URL.Query().Get("tz"))
	if zone, err := when.ParseZone(name); err == nil && name != "" {
		return zone
	}
	return s.Zone
}

func (s *site) errorPage(v visit, err error) page {
	p := api.Problem(v.Context(), err, s.Log)
	return page{template: "error", title: p.Reason, status: p.StatusCode, repo: v.URL.Query().Get("in"), body: struct {
		*httperr.Problem
		MaySignIn bool
	}{p, p.StatusCode == http.StatusNotFound && v.level == access.Public}}
}

// frame is what surrounds every page.
type frame struct {
	Title, Version, Assets, Here, Query, Repo string
	SignedIn, MayRead                         bool
	Question                                  *question
	Body                                      template.HTML
}

func (s *site) render(w http.ResponseWriter, v visit, p page) {
	var body, whole bytes.Buffer
	var err error
	templates := s.templates
	var clock query.Clock
	if p.question != nil {
		clock = p.question.filter.Clock
	}
	if zone := v.now.Location(); zone != s.Zone || clock.Hours != nil {
		templates = template.Must(s.parsed.Clone()).Funcs(inZone(zone)).Funcs(byClock(clock))
	}
	if p.template != "" {
		err = templates.ExecuteTemplate(&body, p.template, p.body)
	}
	if err == nil {
		err = templates.ExecuteTemplate(&whole, "frame", frame{
			Title: p.title, Version: s.Version, Assets: assetVersion, Here: v.URL.RequestURI(), Query: v.URL.Query().Get("q"), Repo: p.repo,
			SignedIn: v.level >= access.Reader, MayRead: v.level > access.None && p.template != "login",
			Question: p.question, Body: template.HTML(body.String()), // escaped as it was made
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
