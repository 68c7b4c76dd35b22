package server

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestRoutesAreTheSameWhateverTheProxyStrips(t *testing.T) {
	for sent, want := range map[string]string{
		"/tools/lt": "/", "/tools/lt/": "/", "/": "/",
		"/tools/lt/find?q=a": "/find?q=a", "/find?q=a": "/find?q=a", "//webhooks/github": "/webhooks/github",
		"/tools/lt/repos/lab/a%2Fb": "/repos/lab/a%2Fb", "/repos/lab/a%2Fb": "/repos/lab/a%2Fb",
		"/tools/lt/repos/a/": "/repos/a/", "/tools/ltx/find": "/tools/ltx/find",
	} {
		var got string
		underPath("/tools/lt", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = r.URL.RequestURI() })).
			ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://host"+sent, nil))
		if got != want {
			t.Errorf("%s was served as %s, want %s", sent, got, want)
		}
	}
}
