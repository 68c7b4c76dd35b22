// Package gitlab turns GitLab's webhooks and REST replies into timeline types.
//
// Why a walk skips nothing: it goes on from an update time, not from an offset, so items
// that come or go meanwhile shift nothing, and one that is updated moves ahead of it. Only
// among items of one instant does it count pages, and there it checks that the page before
// still ends where it did. Creation time would not do: GitLab 15 sorts by id when asked for it.
//
// Why an unchanged item need not be read: a label edit leaves updated_at alone only
// within a minute of it. A read later than that is settled, and a walk looks back
// by that minute.
package gitlab

import (
	"cmp"
	"net/url"
	"strings"

	"labeltrail/internal/timeline"
)

// Host returns the name under which an instance's projects are stored: its
// host[:port][/subpath] in lower case. An empty baseURL means gitlab.com.
func Host(baseURL string) (string, error) {
	base, err := parseBase(baseURL)
	if err != nil {
		return "", err
	}
	return hostOf(base), nil
}

func hostOf(base *url.URL) string { return strings.ToLower(base.Host + base.Path) }

// parseBase reads an instance's address as people write it. Its errors do not quote
// the address, which may hold a password.
func parseBase(baseURL string) (*url.URL, error) {
	text := cmp.Or(strings.TrimSpace(baseURL), "gitlab.com")
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http") || u.RawQuery != "" || u.Fragment != "":
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITLAB_URL is not the address of a GitLab: write it as https://gitlab.example.com")
	case u.User != nil:
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITLAB_URL holds a user name or password: remove it, and set GITLAB_TOKEN")
	}
	base := &url.URL{Scheme: u.Scheme, Host: bareHost(u), Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/api/v4")}
	if base.Host == "www.gitlab.com" {
		base.Host = "gitlab.com"
	}
	switch {
	case base.Host == "github.com":
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITLAB_URL names github.com: give it a GitLab's address, or unset it")
	case base.Host == "gitlab.com" && base.Path != "":
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITLAB_URL names a page of gitlab.com: write just https://gitlab.com")
	}
	return base, nil
}

// bareHost returns u's host in lower case, without the scheme's usual port.
func bareHost(u *url.URL) string {
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}
