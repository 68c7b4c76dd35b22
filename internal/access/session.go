package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"labeltrail/internal/pg"
)

// CookieName is the cookie that holds a session's token.
const CookieName = "labeltrail_session"

// SessionLife is how long a browser stays signed in.
const SessionLife = 7 * 24 * time.Hour

// SignIn begins a session under a key, and returns the token that the browser keeps. It
// allows reading only, and ends at SignOut, after SessionLife, or when the key is withdrawn.
func (g Guard) SignIn(ctx context.Context, key string) (token string, err error) {
	token = rand.Text()
	_, err = g.DB.Exec(ctx, `
		WITH swept AS (DELETE FROM lt_sessions WHERE expires_at <= now())
		INSERT INTO lt_sessions (id, expires_at) VALUES ($1, now() + $2::interval)`, sessionID(key, token), SessionLife)
	if err != nil {
		return "", fmt.Errorf("sign in: %w", err)
	}
	return token, nil
}

// SignOut ends a request's session, if it has one, on every replica.
func (g Guard) SignOut(r *http.Request) error {
	ids := g.sessionIDs(r)
	if len(ids) == 0 {
		return nil
	}
	if _, err := g.DB.Exec(r.Context(), `DELETE FROM lt_sessions WHERE id = ANY($1)`, ids); err != nil {
		return fmt.Errorf("sign out: %w", err)
	}
	return nil
}

// keyOfSession returns the key under which a request has signed in, or "".
func (g Guard) keyOfSession(r *http.Request) (string, error) {
	ids, keys := g.sessionIDs(r), g.allKeys()
	if len(ids) == 0 {
		return "", nil
	}
	place, err := pg.One[*int](r.Context(), g.DB, `SELECT min(array_position($1, id)) FROM lt_sessions WHERE id = ANY($1) AND expires_at > now()`, ids)
	if err != nil {
		return "", fmt.Errorf("find the session: %w", err)
	} else if place == nil {
		return "", nil
	}
	return keys[(*place-1)%len(keys)], nil
}

// maxCookies bounds the work that a caller with no key can ask for.
const maxCookies = 8

// sessionIDs returns the ids that a request's cookies would have under each of the keys.
// A browser sends several when servers under different paths of one host have set them.
func (p Policy) sessionIDs(r *http.Request) (ids []string) {
	cookies := r.CookiesNamed(CookieName)
	for _, cookie := range cookies[:min(len(cookies), maxCookies)] {
		for _, key := range p.allKeys() {
			ids = append(ids, sessionID(key, cookie.Value))
		}
	}
	return ids
}

func sessionID(key, token string) string { return mac(key, "labeltrail session "+token) }

func mac(key, message string) string {
	h := hmac.New(sha256.New, []byte(strings.TrimSpace(key)))
	h.Write([]byte(message))
	return base64.RawURLEncoding.EncodeToString(h.Sum(nil))
}
