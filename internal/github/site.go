package github

import (
	"fmt"
	"slices"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Site returns the URL forms of the GitHub at a host. Names with no host are its, as are
// those on github.com.
func Site(host string) provider.Site {
	return provider.Site{
		Platform: timeline.GitHub, Name: "GitHub", PullRequest: "pull request", PullMark: "#",
		Settings: "GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_PRIVATE_KEY_PATH",
		Owns: func(a provider.Address) bool {
			return slices.Contains([]string{"", "github.com", "ssh.github.com", host}, strings.TrimPrefix(provider.WithoutPort(a.Host), "www."))
		},
		Parse: func(a provider.Address) (timeline.Ref, bool) {
			ref, ok := parseAddress(a)
			ref.Host = host
			return ref, ok
		},
		TargetPath: func(t timeline.TargetKey) string {
			if t.Type == timeline.PR {
				return fmt.Sprint("/pull/", t.Number)
			}
			return fmt.Sprint("/issues/", t.Number)
		},
	}
}

// ownerPages begin the URLs of an account's own pages. No account has these names.
var ownerPages = []string{"orgs", "organizations", "users"}

func parseAddress(a provider.Address) (ref timeline.Ref, ok bool) {
	path := a.Path
	if a.Host != "" && len(path) >= 2 && slices.Contains(ownerPages, path[0]) {
		path = path[1:2]
	}
	if len(path) < 2 {
		ref.Owner, ok = provider.JoinName(path)
		return ref, ok && a.Suffix == ""
	}
	if ref.FullName, ok = provider.JoinName(path[:2]); !ok {
		return ref, false
	}
	ref.Target, ok = a.Target(path[2:], "")
	// With no host, a/b/c is more likely a GitLab's path than a page of a/b.
	return ref, ok && (a.Host != "" || len(path) == 2 || ref.Target.Number != 0)
}
