package web

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"labeltrail/internal/access"
)

// SignInPath returns a path that signs a browser in for reading, without showing the key.
func SignInPath(key string) string { return "/login?ticket=" + access.Ticket(key, time.Now()) }

// AsksNothing reports whether a request is for an asset or for signing in, which must work however busy the public is.
func AsksNothing(r *http.Request) bool {
	return r.URL.Path == "/login" || strings.HasPrefix(r.URL.Path, "/assets/")
}

func loginPage(next, problem string, status int) page {
	return page{template: "login", title: "Sign in", status: status, body: struct{ Next, Problem string }{next, problem}}
}

func (s *site) loginForm(v visit) (page, error) {
	ticket, next := v.URL.Query().Get("ticket"), v.URL.Query().Get("next")
	if ticket == "" {
		return loginPage(next, "", http.StatusOK), nil
	}
	key := s.Access.KeyOfTicket(ticket, time.Now())
	if key == "" {
		return loginPage(next, "That link has expired, or is from another server.", http.StatusUnauthorized), nil
	}
	return s.signIn(v, key, next)
}

func (s *site) login(v visit) (page, error) {
	key, next := v.PostFormValue("key"), v.PostFormValue("next")
	if !s.Access.Valid(key) {
		return loginPage(next, "That is not one of this server's keys.", http.StatusUnauthorized), nil
	}
	return s.signIn(v, key, next)
}

// signIn ends any earlier session first: once its cookie is replaced, nobody could.
func (s *site) signIn(v visit, key, next string) (page, error) {
	if err := s.Access.SignOut(v.Request); err != nil {
		return page{}, err
	}
	token, err := s.Access.SignIn(v.Context(), key)
	return page{redirect: ownPage(next), cookie: s.sessionCookie(v, token, access.SessionLife)}, err
}

func (s *site) logout(v visit) (page, error) {
	return page{redirect: "/", cookie: s.sessionCookie(v, "", -time.Second)}, s.Access.SignOut(v.Request)
}

func (s *site) sessionCookie(v visit, token string, life time.Duration) *http.Cookie {
	return &http.Cookie{
		Name: access.CookieName, Value: token, Path: s.link("/"), MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.origin(v.Request), "https:"),
	}
}

// readingPath matches the pages that show answers.
var readingPath = regexp.MustCompile(`^/(all|find|owners|repos|issues|pulls)([/?]|$)`)

// ownPage returns next if it is one of our pages, and else the first page, so that a
// redirect leads nowhere else.
func ownPage(next string) string {
	if u, err := url.Parse(next); err != nil || strings.Contains(u.Path, "/..") || !readingPath.MatchString(next) {
		return "/"
	}
	return next
}
