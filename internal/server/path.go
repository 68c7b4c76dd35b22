package server

import (
	"net/http"
	"strings"
)

// underPath serves routes behind a proxy that puts them under prefix. Proxies differ: one
// passes /prefix/find on, one makes it /find, and one //find. next sees /find from all.
func underPath(prefix string, next http.Handler) http.Handler {
	if prefix == "" {
		return next
	}
	strip := func(path string) string {
		if rest, ok := strings.CutPrefix(path+"/", prefix+"/"); ok {
			path = strings.TrimSuffix(rest, "/")
		}
		return "/" + strings.TrimLeft(path, "/")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inner, u := *r, *r.URL
		if u.Path = strip(u.Path); u.RawPath != "" {
			u.RawPath = strip(u.RawPath)
		}
		inner.URL = &u
		next.ServeHTTP(w, &inner)
	})
}
