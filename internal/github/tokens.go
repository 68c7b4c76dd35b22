package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// tokenSource is an oauth2.TokenSource that is told how its token fared.
type tokenSource interface {
	oauth2.TokenSource
	accepted()
	// refused is told of a 401, or of a 403 that is no rate limit. It says whether another
	// token may do better at once, or returns an error that stands in for the reply.
	refused(resp *http.Response, message string) (again bool, err error)
}

type fixedToken struct{ oauth2.TokenSource }

func (fixedToken) accepted()                                    {}
func (fixedToken) refused(*http.Response, string) (bool, error) { return false, nil }

// appTokens signs the App's own short-lived tokens, by GitHub's clock once that is known to differ.
type appTokens struct{ *App }

func (a appTokens) Token() (*oauth2.Token, error) {
	now := time.Now().Add(a.clockOffset())
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: a.issuer, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(8 * time.Minute)),
	}).SignedString(a.key)
	return &oauth2.Token{AccessToken: signed}, err
}

func (a *App) clockOffset() time.Duration { return time.Duration(a.offset.Load()) }

func (appTokens) accepted() {}

func (a appTokens) refused(resp *http.Response, message string) (bool, error) {
	if !strings.Contains(message, "('iat')") && !strings.Contains(message, "('exp')") {
		return false, nil
	}
	a.offset.Store(int64(time.Until(clockOf(resp.Header))))
	return true, nil
}

const (
	// tokenWarmUp is how long GitHub may refuse a token that it has just made.
	tokenWarmUp = 15 * time.Second
	warmUpWait  = 2 * time.Second
)

type installationToken struct {
	*oauth2.Token
	madeAt   time.Time
	accepted bool
}

// installationTokens keeps one installation's token, and renews it before it runs out.
type installationTokens struct {
	app *App
	id  int64
}

func (t installationTokens) Token() (*oauth2.Token, error) {
	t.app.mu.Lock()
	defer t.app.mu.Unlock()
	if token := t.app.installations[t.id].Token; token.Valid() {
		return token, nil
	}
	made, resp, err := t.app.apps().CreateInstallationToken(context.Background(), t.id, nil)
	if statusOf(resp) == http.StatusNotFound {
		return nil, timeline.Errorf(timeline.ErrNotFound, "the App has no installation %d: install it on the repository again", t.id)
	}
	if err != nil {
		return nil, fmt.Errorf("get a token for installation %d: %w", t.id, restError(resp, err))
	}
	token := &oauth2.Token{AccessToken: made.GetToken(), Expiry: made.GetExpiresAt().Add(-t.app.clockOffset())}
	t.app.installations[t.id] = installationToken{Token: token, madeAt: time.Now()}
	return token, nil
}

func (t installationTokens) accepted() {
	t.app.mu.Lock()
	defer t.app.mu.Unlock()
	token := t.app.installations[t.id]
	token.accepted = true
	t.app.installations[t.id] = token
}

func (t installationTokens) refused(resp *http.Response, message string) (bool, error) {
	t.app.mu.Lock()
	defer t.app.mu.Unlock()
	token := t.app.installations[t.id]
	if !token.accepted && time.Since(token.madeAt) < tokenWarmUp && specificRefusal(message) == "" {
		// A newer token would be refused just the same.
		return false, &provider.RateLimitError{Wait: warmUpWait, Reason: "GitHub does not accept the installation's new token yet"}
	}
	if resp.StatusCode != http.StatusUnauthorized {
		return false, nil
	}
	delete(t.app.installations, t.id)
	return token.accepted, nil
}
