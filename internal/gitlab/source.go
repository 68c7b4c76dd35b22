package gitlab

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	inFlight       = 8  // requests at once with the token, over all projects
	batchSize      = 50 // targets in one Read; each costs a request
	requestTimeout = time.Minute
	maxRedirects   = 5
)

type source struct {
	base   *url.URL
	host   string
	token  string
	client *http.Client
	slots  chan struct{}

	listGaps sync.Map // a keptGap for each project
}

// NewSource returns the API of the instance at baseURL, read with an access token.
func NewSource(baseURL, token string) (provider.Source, error) {
	base, err := parseBase(baseURL)
	if err != nil {
		return nil, err
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITLAB_TOKEN must be one access token with the read_api scope: GitLab shows no label events without one")
	}
	s := &source{base: base, host: hostOf(base), token: token, slots: make(chan struct{}, inFlight)}
	s.client = &http.Client{
		Timeout: requestTimeout, CheckRedirect: s.checkRedirect,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: inFlight, IdleConnTimeout: 30 * time.Second},
	}
	return s, nil
}

// checkRedirect follows a moved project, and keeps the token from going anywhere else.
func (s *source) checkRedirect(req *http.Request, via []*http.Request) error {
	if req.URL.Scheme != s.base.Scheme || bareHost(req.URL) != s.base.Host {
		return errors.New("redirected away from GITLAB_URL, where the token is not sent: set it to the instance's own address")
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func (*source) Platform() timeline.Platform { return timeline.GitLab }
func (s *source) Host() string              { return s.host }
func (*source) PageSize() int               { return batchSize }

func (s *source) Account(timeline.CredentialKey) provider.Account {
	return provider.Account{Host: s.host, CredentialKey: provider.AnyKey, Fingerprint: provider.Fingerprint(s.token)}
}

func (s *source) Open(repo timeline.Repo) provider.Reader {
	r := &reader{source: s, name: repo.FullName}
	switch prefix := s.host + "/"; {
	case repo.ID != 0 && repo.Host == s.host:
		r.project = strconv.FormatInt(repo.ID, 10)
	case len(repo.FullName) > len(prefix) && strings.EqualFold(repo.FullName[:len(prefix)], prefix):
		r.project = url.PathEscape(repo.FullName[len(prefix):])
	}
	return r
}

// reader reads one project.
type reader struct {
	*source
	name    string
	project string // its number, or else its encoded path; empty if it is on another host
	quota   quota
}

func (r *reader) Usage() provider.Usage { return r.quota.usage() }
