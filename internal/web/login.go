package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"labeltrail/internal/access"
)

// maxLoginForm bounds the sign-in form's body.
const maxLoginForm = 16 << 10

// SignInPath returns a path that signs a browser in for reading, without showing the key.
func SignInPath(key string) string { return "/login?ticket=" + access.Ticket(key, time.Now()) }

func loginPage(next, problem string, status int) page {
	return page{template: "login", title: "Sign in", status: status, body: struct{ Next, Problem string }{next, problem}}
}

func (s *site) loginForm(w http.ResponseWriter, r *http.Request) {
	ticket, next := r.URL.Query().Get("ticket"), r.URL.Query().Get("next")
	switch {
	case ticket == "":
		s.render(w, s.visit(r), loginPage(next, "", http.StatusOK))
	case s.Access.ValidTicket(ticket, time.Now()):
		keepTicket(w, r, ticket, access.TicketLife, next)
	default:
		s.render(w, s.visit(r), loginPage(next, "That link has expired, or is from another server.", http.StatusUnauthorized))
	}
}

func (s *site) login(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginForm)
	key, next := r.PostFormValue("key"), r.PostFormValue("next")
	if !s.Access.Valid(key) {
		s.render(w, s.visit(r), loginPage(next, "That is not one of this server's keys.", http.StatusUnauthorized))
		return
	}
	keepTicket(w, r, access.Ticket(key, time.Now()), access.TicketLife, next)
}

func (*site) logout(w http.ResponseWriter, r *http.Request) { keepTicket(w, r, "", -time.Second, "/") }

func keepTicket(w http.ResponseWriter, r *http.Request, ticket string, life time.Duration, next string) {
	http.SetCookie(w, &http.Cookie{
		Name: access.CookieName, Value: ticket, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: scheme(r) == "https",
	})
	http.Redirect(w, r, ownPage(next), http.StatusSeeOther)
}

// scheme is how the browser reached us, perhaps through a proxy.
func scheme(r *http.Request) string {
	if r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") {
		return "https"
	}
	return "http"
}

// ownPage returns next if it is one of our pages, so that signing in leads nowhere else.
func ownPage(next string) string {
	u, err := url.Parse(next)
	if err != nil || strings.Contains(u.Path, "/..") {
		return "/"
	}
	for _, prefix := range []string{"/repos/", "/issues/", "/pulls/", "/find?"} {
		if strings.HasPrefix(next, prefix) {
			return next
		}
	}
	return "/"
}
