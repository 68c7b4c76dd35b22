package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func (v view) cookie() *http.Cookie {
	v.Helper()
	cookie, err := http.ParseSetCookie(v.response.Header().Get("Set-Cookie"))
	v.must(err)
	return cookie
}

func holding(c *http.Cookie) http.Header { return http.Header{"Cookie": {c.Name + "=" + c.Value}} }

func TestSessionsEndOnTheServer(t *testing.T) {
	r := newRig(t)
	signIn := func(header http.Header) http.Header {
		session := holding(r.post(header, "/login", url.Values{"key": {" " + apiKey + "\n"}}).cookie())
		r.getWith(session, "/").status(http.StatusOK)
		return session
	}
	first, second := signIn(http.Header{}), signIn(http.Header{})
	_, token, _ := strings.Cut(first.Get("Cookie"), "=")
	r.visit("/login?ticket=" + token).status(http.StatusUnauthorized)

	if cookie := r.post(first, "/logout", nil).cookie(); cookie.MaxAge >= 0 {
		t.Errorf("signing out leaves %s", cookie)
	}
	r.getWith(first, "/").status(http.StatusUnauthorized)
	r.getWith(second, "/").status(http.StatusOK)

	third := signIn(second)
	r.getWith(second, "/").status(http.StatusUnauthorized)

	r.config.Access.Keys = []string{"other"}
	r.getWith(third, "/").status(http.StatusUnauthorized)
	r.config.Access.Keys = []string{apiKey}
	r.getWith(third, "/").status(http.StatusOK)

	r.exec(`UPDATE lt_sessions SET expires_at = now()`)
	r.getWith(third, "/").status(http.StatusUnauthorized)
}

func TestSignInLink(t *testing.T) {
	r := newRig(t)
	cookie := r.visit(SignInPath(apiKey)).cookie()
	r.getWith(holding(cookie), "/").status(http.StatusOK)
	_, cookie.Value, _ = strings.Cut(SignInPath(apiKey), "=")
	r.getWith(holding(cookie), "/").status(http.StatusUnauthorized)
	r.visit(SignInPath("wrong")).status(http.StatusUnauthorized).seePart(".problem", "That link has expired")
}

func TestSignInForm(t *testing.T) {
	r := newRig(t)
	for next, want := range map[string]string{
		"/repos/a/b?since=1d": "/repos/a/b?since=1d", "//example.invalid": "/", `/\example.invalid`: "/", `/repos/../\example.invalid`: "/", "https://example.invalid": "/",
	} {
		v := r.post(http.Header{"X-Forwarded-Proto": {"https"}}, "/login", url.Values{"key": {apiKey}, "next": {next}})
		if v.leadsTo(want); !v.cookie().HttpOnly || !v.cookie().Secure || strings.Contains(v.cookie().Value, apiKey) {
			t.Errorf("the cookie is %s", v.cookie())
		}
	}
	r.post(http.Header{}, "/login", url.Values{"key": {"wrong"}}).status(http.StatusUnauthorized)
	r.post(http.Header{"Sec-Fetch-Site": {"cross-site"}}, "/login", url.Values{"key": {apiKey}}).status(http.StatusForbidden)
}

// Taken for a visitor, someone who is signed in would take the public answer for the whole.
func TestSessionThatCannotBeLookedUp(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	session := holding(r.visit(SignInPath(apiKey)).cookie())
	r.exec(`DROP TABLE lt_sessions`)
	r.getWith(session, "/").status(http.StatusInternalServerError)
	r.getWith(session, apiPrefix+"/labels").status(http.StatusInternalServerError)
	r.visit("/").status(http.StatusOK)
}
