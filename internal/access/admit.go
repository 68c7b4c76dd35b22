package access

import (
	"context"
	"net/http"

	"golang.org/x/sync/semaphore"

	"labeltrail/internal/httperr"
	"labeltrail/internal/share"
)

// Admit returns a wrapper for a server's handlers, which finds out who sent each request and
// serves it within that caller's share. free says which need no turn, since they ask nothing.
func (g Guard) Admit(free func(*http.Request) bool) func(http.Handler) http.Handler {
	shares := share.New(g.allKeys())
	// Anyone can send a cookie, and whose share it is shows only once it has been looked up.
	cookieLookups := semaphore.NewWeighted(1)
	identify := func(r *http.Request) caller {
		if !OffersKey(r) && len(r.CookiesNamed(CookieName)) > 0 {
			if err := cookieLookups.Acquire(r.Context(), 1); err != nil {
				return caller{err: err}
			}
			defer cookieLookups.Release(1)
		}
		return g.identify(r)
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c := identify(r)
			ctx, w := context.WithValue(r.Context(), callerKey{}, c), share.UnlessStalled(w)
			if c.level > None && !free(r) {
				inTurn, end, err := shares.Begin(ctx, c.key)
				if err != nil {
					httperr.Write(w, http.StatusServiceUnavailable, err.Error())
					return
				}
				defer end()
				ctx = inTurn
			}
			next.ServeHTTP(w, r.WithContext(ctx))
		})
	}
}
