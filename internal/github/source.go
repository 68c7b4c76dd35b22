package github

import (
	"context"
	"fmt"
	"net/http"
	"time"

	gogithub "github.com/google/go-github/v66/github"
	"golang.org/x/oauth2"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// pageSize is the most targets that one point pays for: the list and two connections
// for each are 149 fetches, and GitHub rounds hundreds of them to the nearest point.
const pageSize = 74

// requestTimeout is well past the 10 s after which GitHub itself gives up.
const requestTimeout = time.Minute

// Source reads a GitHub with one token.
type Source struct {
	Endpoints
	fingerprint string
	transport   http.RoundTripper
	tokens      func(installation int64) tokenSource
}

// tokenSource is an oauth2.TokenSource that can be told that its token was refused.
type tokenSource interface {
	oauth2.TokenSource
	// discard reports whether asking again may give another token.
	discard() bool
}

type fixedToken struct{ oauth2.TokenSource }

func (fixedToken) discard() bool { return false }

// NewSource returns a source that signs in with a token.
func NewSource(e Endpoints, token string) *Source {
	fixed := fixedToken{oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}
	return &Source{Endpoints: e, fingerprint: provider.Fingerprint(token), transport: http.DefaultTransport, tokens: func(int64) tokenSource { return fixed }}
}

// Platform implements provider.Source.
func (*Source) Platform() timeline.Platform { return timeline.GitHub }

// Host implements provider.Source.
func (s *Source) Host() string { return s.Endpoints.Host }

// PageSize implements provider.Source.
func (*Source) PageSize() int { return pageSize }

// Account implements provider.Source.
func (s *Source) Account(int64) provider.Account {
	return provider.Account{Host: s.Host(), Installation: provider.AnyInstallation, Fingerprint: s.fingerprint}
}

// Open implements provider.Source.
func (s *Source) Open(repo timeline.Repo) provider.Reader {
	return &reader{source: s, repo: repo, http: s.client(s.tokens(repo.Installation))}
}

// client follows no redirect: one could carry the token to another host, and for an
// issue it is the answer.
func (s *Source) client(tokens tokenSource) *http.Client {
	signed := &oauth2.Transport{Source: tokens, Base: s.transport}
	return &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			resp, err := signed.RoundTrip(req)
			if err != nil || resp.StatusCode != http.StatusUnauthorized || !tokens.discard() {
				return resp, err
			}
			_ = resp.Body.Close()
			again := req.Clone(req.Context())
			if req.GetBody != nil {
				if again.Body, err = req.GetBody(); err != nil {
					return nil, err
				}
			}
			return signed.RoundTrip(again)
		}),
	}
}

// rest returns a new client each time, since one remembers limits by our clock.
func (s *Source) restClient(client *http.Client) *gogithub.Client {
	c := gogithub.NewClient(client)
	c.BaseURL, c.UserAgent = s.rest, "labeltrail"
	return c
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// reader implements provider.Reader.
type reader struct {
	source *Source
	repo   timeline.Repo
	http   *http.Client
	usage  provider.Usage
	now    time.Time // GitHub's clock at the last reply
}

func (r *reader) Usage() provider.Usage { return r.usage }

func (r *reader) notFound() error {
	return timeline.Errorf(timeline.ErrNotFound, "%s has no repository %s that the credentials can see: check the name, and that the token or App has access to it",
		r.source.Host(), r.repo.FullName)
}

// relocate finds the repository by its id, after its name has led nowhere or elsewhere.
func (r *reader) relocate(ctx context.Context) error {
	if r.repo.ID == 0 {
		return r.notFound()
	}
	found, resp, err := r.source.restClient(r.http).Repositories.GetByID(ctx, r.repo.ID)
	switch {
	case statusOf(resp) == http.StatusNotFound:
		return r.notFound()
	case err != nil:
		return fmt.Errorf("find %s by its id: %w", r.repo.FullName, restError(resp, err))
	}
	r.repo.FullName = found.GetFullName()
	return nil
}
