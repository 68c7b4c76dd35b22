package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	"golang.org/x/sync/semaphore"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// tokenSource gives the token for the next request.
type tokenSource interface {
	token(context.Context) (token, error)
}

// token signs requests and is told how each fared, even once another has replaced it.
type token interface {
	SetAuthHeader(*http.Request)
	accepted()
	// refused is told of a 401, or of a 403 that is no rate limit. It says whether another
	// token may do better at once, or returns an error that stands in for the reply.
	refused(resp *http.Response, message string) (again bool, err error)
}

// cloneRequest returns a copy that may be changed and sent, even if the request has been.
func cloneRequest(req *http.Request) (_ *http.Request, err error) {
	req = req.Clone(req.Context())
	if req.GetBody != nil {
		req.Body, err = req.GetBody()
	}
	return req, err
}

// signed sends each request with a token, and once more if another may do better.
func signed(tokens tokenSource, next http.RoundTripper) http.RoundTripper {
	send := func(req *http.Request) (resp *http.Response, again bool, err error) {
		sent, err := tokens.token(req.Context())
		if err != nil {
			return nil, false, err
		}
		if req, err = cloneRequest(req); err != nil {
			return nil, false, err
		}
		sent.SetAuthHeader(req)
		if resp, err = next.RoundTrip(req); err != nil {
			return nil, false, err
		}
		if resp.StatusCode < http.StatusBadRequest {
			sent.accepted()
		}
		message := refusal(resp)
		limited := rateLimit(resp.StatusCode, resp.Header, message) != nil
		if message == "" || limited {
			return resp, false, nil //nolint:nilerr // the caller reads the rate limit from the reply
		}
		if again, err = sent.refused(resp, message); err != nil {
			return nil, false, err
		}
		return resp, again, nil
	}
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, again, err := send(req)
		if again {
			resp, _, err = send(req)
		}
		return resp, err
	})
}

// fixedToken is its own source.
type fixedToken struct{ *oauth2.Token }

func (t fixedToken) token(context.Context) (token, error)       { return t, nil }
func (fixedToken) accepted()                                    {}
func (fixedToken) refused(*http.Response, string) (bool, error) { return false, nil }

// appTokens signs the App's own short-lived tokens, by GitHub's clock once that is known to differ.
type appTokens struct{ *App }

func (a appTokens) token(context.Context) (token, error) {
	now := time.Now().Add(a.clockOffset())
	text, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: a.issuer, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(8 * time.Minute)),
	}).SignedString(a.key)
	return appToken{&oauth2.Token{AccessToken: text}, a.App}, err
}

func (a *App) clockOffset() time.Duration { return time.Duration(a.offset.Load()) }

type appToken struct {
	*oauth2.Token
	app *App
}

func (appToken) accepted() {}

func (t appToken) refused(resp *http.Response, message string) (bool, error) {
	if !strings.Contains(message, "('iat')") && !strings.Contains(message, "('exp')") {
		return false, nil
	}
	t.app.offset.Store(int64(time.Until(clockOf(resp.Header))))
	return true, nil
}

const (
	// tokenWarmUp is how long GitHub may refuse a token that it has just made.
	tokenWarmUp = 15 * time.Second
	warmUpWait  = 2 * time.Second
)

// installationTokens keeps one installation's token, and renews it before it runs out.
type installationTokens struct {
	app *App
	id  int64

	turn *semaphore.Weighted // guards held, so that one token is made at a time
	held *installationToken
}

func (t *installationTokens) token(ctx context.Context) (token, error) {
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.turn.Release(1)
	if held := t.held; held != nil && held.Valid() && !held.ended.Load() {
		return held, nil
	}
	made, resp, err := t.app.apps().CreateInstallationToken(ctx, t.id, nil)
	if statusOf(resp) == http.StatusNotFound {
		return nil, timeline.Errorf(timeline.ErrNotFound, "the App has no installation %d: install it on the repository again", t.id)
	}
	if err != nil {
		return nil, fmt.Errorf("get a token for installation %d: %w", t.id, restError(resp, err))
	}
	t.held = &installationToken{
		Token:  &oauth2.Token{AccessToken: made.GetToken(), Expiry: made.GetExpiresAt().Add(-t.app.clockOffset())},
		madeAt: time.Now(), readsMembers: made.GetPermissions().GetMembers() != "",
	}
	return t.held, nil
}

type installationToken struct {
	*oauth2.Token
	madeAt        time.Time
	readsMembers  bool
	worked, ended atomic.Bool
}

func (t *installationToken) accepted() { t.worked.Store(true) }

func (t *installationToken) refused(resp *http.Response, message string) (bool, error) {
	worked := t.worked.Load()
	if !worked && time.Since(t.madeAt) < tokenWarmUp && specificRefusal(message) == "" {
		// A newer token would be refused just the same.
		return false, &provider.RateLimitError{Wait: warmUpWait, Reason: "GitHub does not accept the installation's new token yet"}
	}
	if resp.StatusCode != http.StatusUnauthorized {
		return false, nil
	}
	t.ended.Store(true)
	return worked, nil
}
