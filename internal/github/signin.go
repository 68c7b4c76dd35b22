package github

import (
	"context"
	"net/http"
	"sync"
	"time"

	"labeltrail/internal/timeline"
)

// dotCom is the one GitHub whose public repositories are known to be open to anyone. Those of
// an Enterprise Server in private mode need a sign-in.
const dotCom = "github.com"

// signInCheck remembers for a while whether a host's public repositories need a sign-in.
type signInCheck struct {
	mu     sync.Mutex
	needed bool
	until  time.Time
}

const signInCheckLasts = 10 * time.Minute

// needsSignIn asks for a public repository with no credential. Only a reply that shows it proves that anyone may see it.
func (s *Source) needsSignIn(ctx context.Context, repo timeline.Repo) bool {
	if repo.Host == dotCom {
		return false
	}
	c := &s.signIn
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.until) {
		return c.needed
	}
	anonymous := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, Transport: buffered(s.transport)}
	found, resp, err := s.restClient(anonymous).Repositories.GetByID(ctx, repo.ID)
	c.needed = err != nil || found.GetID() != repo.ID
	if status := statusOf(resp); status != 0 && status != http.StatusNotFound { // either says nothing of the other repositories
		c.until = time.Now().Add(signInCheckLasts)
	}
	return c.needed
}
