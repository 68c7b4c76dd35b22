// Package github turns GitHub's webhook payloads and API replies into timeline types.
package github

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"labeltrail/internal/timeline"
)

// Endpoints locates a GitHub.
type Endpoints struct {
	Host    string // as in its web URLs; part of each repository's identity
	rest    *url.URL
	graphQL string
}

// NewEndpoints reads GITHUB_API_URL and GITHUB_GRAPHQL_URL, either of which may be empty.
func NewEndpoints(apiURL, graphQLURL string) (Endpoints, error) {
	rest, err := parseURL("GITHUB_API_URL", cmp.Or(apiURL, "https://api.github.com"))
	if err != nil {
		return Endpoints{}, err
	}
	host := strings.ToLower(rest.Hostname())
	// A loopback address is a proxy, a tunnel or a fake, and its port names no host.
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	switch {
	case host == "github.com" || host == "www.github.com":
		rest.Host, rest.Path = "api.github.com", ""
	case rest.Path == "" && !local && !strings.HasPrefix(host, "api."):
		rest.Path = "/api/v3" // an Enterprise Server's bare address
	}
	e := Endpoints{Host: strings.TrimPrefix(strings.TrimPrefix(host, "api."), "www."), rest: rest}
	if local {
		e.Host = "github.com"
	}
	e.graphQL = strings.TrimSuffix(rest.String(), "/v3") + "/graphql"
	rest.Path += "/"
	if graphQLURL != "" {
		u, err := parseURL("GITHUB_GRAPHQL_URL", graphQLURL)
		if err != nil {
			return Endpoints{}, err
		}
		e.graphQL = u.String()
	}
	return e, nil
}

func parseURL(setting, text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Host == "" || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, timeline.Errorf(timeline.ErrInvalid, "%s must be an http or https URL with no user or password, such as https://github.example.com/api/v3", setting)
	}
	return u, nil
}
