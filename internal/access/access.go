// Package access decides who may read what.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"labeltrail/internal/pg"
)

// Level is how much a request may do.
type Level int

// The levels, least first.
const (
	None   Level = iota
	Public       // read public repositories, without their confidential issues
	Reader       // read every repository, and the metrics
	Admin        // also the admin routes
)

// Policy is the API keys, and whether public repositories can be read without one.
type Policy struct {
	Keys       []string
	ReadKeys   []string // they make a Reader, and no Admin
	PublicRead bool
}

func (p Policy) allKeys() []string { return slices.Concat(p.Keys, p.ReadKeys) }

// Valid reports whether key is one of the keys, of either kind.
func (p Policy) Valid(key string) bool { return isAmong(key, p.allKeys()) }

// isAmong takes a time that tells nothing of the keys.
func isAmong(key string, keys []string) bool {
	given, match := sha256.Sum256([]byte(strings.TrimSpace(key))), 0
	for _, k := range keys {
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

// caller is who sent a request.
type caller struct {
	level Level
	key   string // the one that it sent, or signed in with; empty below Reader
	err   error  // why its session could not be looked up
}

type callerKey struct{}

// Level judges a request. A wrong key is refused even where none is needed, since the
// public answer could be taken for the whole one. For the same reason, a session that
// cannot be looked up is an error.
func (g Guard) Level(r *http.Request) (Level, error) {
	c, admitted := r.Context().Value(callerKey{}).(caller)
	if !admitted {
		c = g.identify(r)
	}
	return c.level, c.err
}

func (g Guard) identify(r *http.Request) caller {
	switch key := keyOf(r.Header); {
	case isAmong(key, g.Keys):
		return caller{level: Admin, key: strings.TrimSpace(key)}
	case isAmong(key, g.ReadKeys):
		return caller{level: Reader, key: strings.TrimSpace(key)}
	case key != "":
		return caller{}
	}
	switch key, err := g.keyOfSession(r); {
	case err != nil:
		return caller{err: err}
	case key != "":
		return caller{level: Reader, key: key}
	case g.PublicRead:
		return caller{level: Public}
	}
	return caller{}
}

// OffersKey reports whether a request has a key in its headers, right or wrong.
func OffersKey(r *http.Request) bool { return keyOf(r.Header) != "" }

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
