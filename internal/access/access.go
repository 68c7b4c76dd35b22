// Package access decides who may read what.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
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
