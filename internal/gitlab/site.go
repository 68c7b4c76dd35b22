package gitlab

import (
	"fmt"
	"slices"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Site returns GitLab's URL forms, for the instance that Host names. Anyone may run a
// GitLab, so a host that no site owns is taken for one.
func Site(instance string) provider.Site {
	host, _, _ := strings.Cut(instance, "/")
	owns := func(a provider.Address) bool {
		return a.Host == host || (a.SSH && a.Host == provider.WithoutPort(host))
	}
	return provider.Site{
		Platform: timeline.GitLab, Name: "GitLab", PullRequest: "merge request", PullMark: "!",
		Settings: "GITLAB_TOKEN, with GITLAB_URL if it is not gitlab.com (or GITHUB_API_URL, if that host is a GitHub)",
		Owns:     owns, AnyHost: true,
		Parse: func(a provider.Address) (timeline.Ref, bool) {
			subpath := strings.Split(instance, "/")[1:]
			switch n := len(subpath); {
			case a.Host == "www.gitlab.com" || a.Host == "altssh.gitlab.com":
				a.Host = "gitlab.com"
			case owns(a) && a.SSH:
				a.Host = instance
			case owns(a) && len(a.Path) >= n && slices.EqualFunc(a.Path[:n], subpath, strings.EqualFold):
				a.Host, a.Path = instance, a.Path[n:]
			}
			return parseAddress(a)
		},
		TargetPath: func(t timeline.TargetKey) string {
			if t.Type == timeline.PR {
				return fmt.Sprint("/-/merge_requests/", t.Number)
			}
			return fmt.Sprint("/-/issues/", t.Number)
		},
	}
}

func parseAddress(a provider.Address) (ref timeline.Ref, ok bool) {
	path, page := splitPage(a.Path)
	ownerOnly := len(path) < 2
	switch { // no group has these two names
	case len(path) >= 2 && path[0] == "groups":
		path, ownerOnly = path[1:], true
	case len(path) >= 2 && path[0] == "users":
		path, ownerOnly = path[1:2], true
	}
	name, ok := provider.JoinName(path)
	if !ok {
		return ref, false
	}
	ref.Host, name = a.Host, a.Host+"/"+name
	ref.Target, ok = a.Target(page, timeline.Issue)
	if ownerOnly {
		ref.Owner = name
		return ref, ok && ref.Target.Number == 0
	}
	ref.FullName = name
	if len(page) == 0 && a.Suffix == "" && !a.SSH && !strings.HasSuffix(path[len(path)-1], ".git") {
		ref.Owner = name // a subgroup's address looks like a project's
	}
	return ref, ok
}

// splitPage separates a project's or group's path from the page within it.
func splitPage(segments []string) (path, page []string) {
	if i := slices.Index(segments, "-"); i >= 0 {
		return segments[:i], segments[i+1:]
	}
	if n := len(segments); n >= 4 && provider.PageTypes[segments[n-2]] != "" && strings.Trim(segments[n-1], "0123456789") == "" {
		return segments[:n-2], segments[n-2:] // URLs from before the "/-/" separator
	}
	return segments, nil
}
