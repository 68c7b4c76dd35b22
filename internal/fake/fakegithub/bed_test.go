package fakegithub

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

// bed is a server over o/r, whose issue 1 has the label "bug".
type bed struct {
	*Server
	tb    testing.TB
	w     *forge.World
	ann   *forge.Account
	repo  *forge.Repo
	bug   *forge.Label
	issue *forge.Target
}

func newBed(tb testing.TB, o Options) *bed {
	w := forge.New()
	w.Clock.Set(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	b := &bed{tb: tb, w: w, ann: w.NewAccount("ann", forge.User)}
	b.repo = w.NewRepo(w.NewAccount("o", forge.Org), "r")
	b.bug = w.NewLabel(b.repo, "bug", b.ann)
	b.issue = w.Open(b.repo, forge.Issue, b.ann, "first", b.bug)
	var err error
	if b.Server, err = New(w, o); err != nil {
		tb.Fatal(err)
	}
	return b
}

func (b *bed) do(token, method, path string, body []byte) *httptest.ResponseRecorder {
	req, rec := httptest.NewRequestWithContext(b.tb.Context(), method, path, bytes.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer "+token)
	b.ServeHTTP(rec, req)
	return rec
}

func (b *bed) ask(query string, vars map[string]any) *httptest.ResponseRecorder {
	body, _ := json.Marshal(map[string]any{"query": query, "variables": vars})
	return b.do(Token, "POST", "/api/graphql", body)
}

func (b *bed) expect(rec *httptest.ResponseRecorder, status int, parts ...string) {
	b.tb.Helper()
	for _, part := range parts {
		if rec.Code != status || !strings.Contains(rec.Body.String(), part) {
			b.tb.Errorf("want %d with %s, got %d %s", status, part, rec.Code, rec.Body)
		}
	}
}

func decode[T any](tb testing.TB, body []byte) (v T) {
	tb.Helper()
	if err := json.Unmarshal(body, &v); err != nil {
		tb.Fatalf("%v in %s", err, body)
	}
	return v
}

func reference(tb testing.TB, path string) []byte {
	dir := os.Getenv("LABELTRAIL_REFERENCE_DIR")
	if dir == "" {
		tb.Skip("set LABELTRAIL_REFERENCE_DIR to check against GitHub's own files")
	}
	data, err := os.ReadFile(filepath.Join(dir, path))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
