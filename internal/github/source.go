package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v66/github"
	"golang.org/x/oauth2"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// pageSize is the most targets that one point pays for: the list and two connections
// for each are 149 fetches, and GitHub rounds hundreds of them to the nearest point.
const pageSize = 74

// Source reads a GitHub with one token.
type Source struct {
	Endpoints
	fingerprint string
	transport   http.RoundTripper
	tokens      func(installation timeline.CredentialKey) tokenSource
	signIn      signInCheck
	restResets  sync.Map // by tokenSource, when its spent REST budget is renewed
	version     restVersion
}

// NewSource returns a source that signs in with a token.
func NewSource(e Endpoints, token string) *Source {
	fixed := fixedToken{&oauth2.Token{AccessToken: token}}
	return &Source{Endpoints: e, fingerprint: provider.Fingerprint(token), transport: http.DefaultTransport, tokens: func(timeline.CredentialKey) tokenSource { return fixed }}
}

// Platform implements provider.Source.
func (*Source) Platform() timeline.Platform { return timeline.GitHub }

// Host implements provider.Source.
func (s *Source) Host() string { return s.Endpoints.Host }

// PageSize implements provider.Source.
func (*Source) PageSize() int { return pageSize }

// Account implements provider.Source.
func (s *Source) Account(timeline.CredentialKey) provider.Account {
	return provider.Account{Host: s.Host(), CredentialKey: provider.AnyKey, Fingerprint: s.fingerprint}
}

// Open implements provider.Source.
func (s *Source) Open(repo timeline.Repo) provider.Reader {
	tokens := s.tokens(repo.CredentialKey)
	client := s.client(tokens)
	client.Transport = s.sparingREST(tokens, client.Transport)
	return &reader{source: s, repo: repo, http: client}
}

// errRESTSpent is no RateLimitError, since GraphQL has a budget of its own and may go on.
var errRESTSpent = errors.New("the credential's REST requests are spent")

// sparingREST sends no REST request while that budget is spent. Only REST's are GETs.
func (s *Source) sparingREST(tokens tokenSource, next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Method != http.MethodGet {
			return next.RoundTrip(req)
		}
		reset, known := s.restResets.Load(tokens)
		if !known || time.Now().After(reset.(time.Time)) {
			resp, err := next.RoundTrip(req)
			if err != nil || resp.Header.Get("X-Ratelimit-Remaining") != "0" || !isPrimaryLimit(refusal(resp)) {
				return resp, err
			}
			reset = time.Now().Add(untilReset(resp.Header))
			s.restResets.Store(tokens, reset)
		}
		return nil, fmt.Errorf("%w for another %s", errRESTSpent, time.Until(reset.(time.Time)).Round(time.Second))
	})
}

// refusal returns the text of a 401, 403 or 429.
func refusal(resp *http.Response) string {
	if s := resp.StatusCode; s != http.StatusUnauthorized && s != http.StatusForbidden && s != http.StatusTooManyRequests {
		return ""
	}
	var reply struct{ Message string }
	_ = provider.Decode(bodyOf(resp), &reply) // it may be a proxy's HTML
	return cmp.Or(reply.Message, resp.Status)
}

// client follows no redirect: one could carry the token to another host, and for an
// issue it is the answer.
func (s *Source) client(tokens tokenSource) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     signed(tokens, s.version.negotiate(buffered(s.transport))),
	}
}

// restClient returns a new client each time, since one remembers limits by our clock.
func (s *Source) restClient(client *http.Client) *gogithub.Client {
	c := gogithub.NewClient(client)
	c.BaseURL, c.UserAgent = s.rest, "labeltrail"
	return c
}

// reader implements provider.Reader.
type reader struct {
	source *Source
	repo   timeline.Repo
	http   *http.Client
	usage  provider.Usage
	now    time.Time // GitHub's clock at the last reply

	pullsOff *bool // nil until asked
}

func (r *reader) Usage() provider.Usage { return r.usage }

func (r *reader) notFound() error {
	return timeline.Errorf(timeline.ErrNotFound, "%s has no repository %s that the credentials can see: check the name, and that the token or App has access to it",
		r.source.Host(), r.repo.FullName)
}

// turnedOff reports whether the repository has pull requests turned off. Every reply says
// so of issues; this field is asked for apart, since an Enterprise Server may lack it.
func (r *reader) turnedOff(ctx context.Context, kind timeline.TargetType) (bool, error) {
	if kind != timeline.PR {
		return false, nil
	}
	if r.pullsOff == nil {
		var q struct {
			common
			Repository *struct{ HasPullRequestsEnabled bool } `graphql:"repository(owner: $owner, name: $name)"`
		}
		switch _, err := r.query(ctx, &q, &q, variables{}); {
		case errors.Is(err, errNoSuchField):
			r.pullsOff = new(false)
		case err != nil || q.Repository == nil:
			return false, cmp.Or(err, errGap)
		default:
			r.pullsOff = new(!q.Repository.HasPullRequestsEnabled)
		}
	}
	return *r.pullsOff, nil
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
