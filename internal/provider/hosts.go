package provider

import (
	"slices"

	"labeltrail/internal/timeline"
)

// Site is what an adapter registers: how its platform spells names, URLs and links.
type Site struct {
	Platform    timeline.Platform
	Name        string // "GitHub"
	PullRequest string // what it calls one, in lower case
	PullMark    string // what stands before one's number
	Settings    string // those that give it credentials, for a message

	// Owns reports whether an address is known to be this site's.
	Owns func(Address) bool
	// AnyHost says that the site may also be on a host that no site owns.
	AnyHost bool
	// Parse returns what an address names.
	Parse func(Address) (timeline.Ref, bool)
	// TargetPath returns the path of a target's page, under its repository's.
	TargetPath func(timeline.TargetKey) string
}

// Hosts is the table of sites. The first that owns an address has it.
type Hosts []Site

// Site returns a platform's site.
func (h Hosts) Site(platform timeline.Platform) Site {
	return h[slices.IndexFunc(h, func(s Site) bool { return s.Platform == platform })]
}

// RepoURL returns a repository's page at its provider, or "" if its host is unknown.
func (h Hosts) RepoURL(repo timeline.Repo) string {
	if repo.Host == "" {
		return ""
	}
	return "https://" + repo.Host + "/" + repo.Path()
}

// TargetURL returns a target's page at its provider, or "" if its host is unknown.
func (h Hosts) TargetURL(repo timeline.Repo, target timeline.TargetKey) string {
	if repo.Host == "" {
		return ""
	}
	return h.RepoURL(repo) + h.Site(repo.Platform).TargetPath(target)
}

// ParseScope reads an owner, a repository or a target, by name or by a web or clone URL.
func (h Hosts) ParseScope(input string) (timeline.Ref, error) {
	ref, ok := h.parse(input)
	if !ok {
		return timeline.Ref{}, invalid(input, "names no repository or owner: write owner, owner/name, owner/name#7, gitlab.com/group/project or a URL")
	}
	return ref, nil
}

// ParseRef is ParseScope for input that must name a repository, or one of its targets.
func (h Hosts) ParseRef(input string) (timeline.Ref, error) {
	ref, ok := h.parse(input)
	if !ok || ref.FullName == "" {
		return timeline.Ref{}, invalid(input, "names no repository: write owner/name, owner/name#7, gitlab.com/group/project or a URL")
	}
	ref.Owner = ""
	return ref, nil
}

// ParseTarget is ParseScope for input that must name an issue or pull request.
func (h Hosts) ParseTarget(input string) (timeline.Ref, error) {
	ref, err := h.ParseRef(input)
	if err == nil && ref.Target.Number == 0 {
		err = invalid(input, "names no issue or pull request: write "+ref.FullName+"#7, or paste its URL")
	}
	return ref, err
}

func (h Hosts) parse(input string) (timeline.Ref, bool) {
	address, ok := parseAddress(input)
	i := slices.IndexFunc(h, func(s Site) bool { return s.Owns(address) })
	if i < 0 {
		i = slices.IndexFunc(h, func(s Site) bool { return s.AnyHost })
	}
	if !ok || i < 0 {
		return timeline.Ref{}, false
	}
	ref, ok := h[i].Parse(address)
	ref.Platform = h[i].Platform
	return ref, ok && max(len(ref.FullName), len(ref.Owner)) <= timeline.MaxText
}

func invalid(input, why string) error {
	return timeline.Errorf(timeline.ErrInvalid, "%.80q %s", userInfo.ReplaceAllString(input, "://"), why)
}
