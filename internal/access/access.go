// Package access decides who may read what.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"labeltrail/internal/pg"
)

// Level is how much a request may do.
type Level int

// The levels, least first.
const (
	None   Level = iota
	Public       // read public repositories, without their confidential issues
	Reader       // read every repository
	Admin        // also the admin routes and metrics
)

// Policy is the API keys, and whether public repositories can be read without one.
type Policy struct {
	Keys       []string
	PublicRead bool
}

// Valid reports whether key is one of the keys, in time that tells nothing of them.
func (p Policy) Valid(key string) bool {
	given, match := sha256.Sum256([]byte(strings.TrimSpace(key))), 0
	for _, k := range p.Keys {
		want := sha256.Sum256([]byte(k))
		match |= subtle.ConstantTimeCompare(given[:], want[:])
	}
	return match == 1 && key != ""
}

// Guard applies a policy to requests, and keeps the browsers' sessions.
type Guard struct {
	Policy
	DB *pg.DB
}

// Level judges a request. A wrong key is refused even where none is needed, since the
// public answer could be taken for the whole one. For the same reason, a session that
// cannot be looked up is an error.
func (g Guard) Level(r *http.Request) (Level, error) {
	if key := keyOf(r.Header); key != "" {
		if g.Valid(key) {
			return Admin, nil
		}
		return None, nil
	}
	switch signedIn, err := g.signedIn(r); {
	case err != nil:
		return None, err
	case signedIn:
		return Reader, nil
	case g.PublicRead:
		return Public, nil
	}
	return None, nil
}

// keyOf returns the key that a request's headers offer, or "".
func keyOf(header http.Header) string {
	if key := header.Get("X-Api-Key"); key != "" {
		return key
	}
	if scheme, token, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "bearer") {
		return token
	}
	return ""
}
