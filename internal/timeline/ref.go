package timeline

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Ref is what a person named: an owner, or a repository and perhaps one of its targets. A
// GitLab path may be a group or a project, which only the store or the provider can tell:
// it then has both names, and the repository is to be tried first.
type Ref struct {
	Platform Platform
	Host     string
	Owner    string // spelt as it begins its repositories' full names: acme, gitlab.com/acme/tools
	FullName string
	// Target has Number 0 if none was named, and no Type for GitHub's "#7",
	// which may be an issue or a pull request.
	Target TargetKey
}

// Repo returns the repository, as far as its name tells.
func (r Ref) Repo() Repo {
	return Repo{RepoKey: RepoKey{Host: r.Host}, Platform: r.Platform, FullName: r.FullName}
}

// maxRef bounds a typed reference, tracking parameters included.
const maxRef = 2048

// ParseRef reads owner/name, owner/name#7, host/group/project!7, or a web or clone
// URL. Names on github.com or githubHost are GitHub's; any other host is a GitLab.
func ParseRef(input, githubHost string) (Ref, error) {
	text := strings.Trim(strings.TrimSpace(input), `<>"'`)
	ref, ok := Ref{}, len(text) <= maxRef
	if ok {
		ref, ok = parseRef(text, githubHost)
	}
	if !ok {
		return Ref{}, Errorf(ErrInvalid, "%.80q names no repository: write owner/name, owner/name#7, gitlab.com/group/project or a URL", input)
	}
	return ref, nil
}

// ParseTarget is ParseRef for input that must name an issue or pull request.
func ParseTarget(input, githubHost string) (Ref, error) {
	ref, err := ParseRef(input, githubHost)
	if err == nil && ref.Target.Number == 0 {
		err = Errorf(ErrInvalid, "%q names no issue or pull request: write %s#7, or paste its URL", input, ref.FullName)
	}
	return ref, err
}

func parseRef(text, githubHost string) (Ref, bool) {
	host, path, suffix := splitRef(text)
	path, err := url.PathUnescape(path)
	if err != nil {
		return Ref{}, false
	}
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	ref, name, rest := Ref{Platform: GitHub}, parts, []string(nil)
	switch bare := strings.TrimPrefix(host, "www."); {
	case host == "" || bare == "github.com" || bare == githubHost:
		if len(parts) > 2 {
			name, rest = parts[:2], parts[2:]
		}
	default:
		ref.Platform = GitLab
		name, rest = splitProject(parts)
	}
	if len(name) < 2 || slices.ContainsFunc(name, badSegment) {
		return Ref{}, false
	}
	ref.FullName = strings.TrimSuffix(strings.Join(name, "/"), ".git")
	if ref.Platform == GitLab {
		ref.FullName = host + "/" + ref.FullName
	}

	var number string
	switch {
	case len(rest) >= 2 && pathTypes[strings.ToLower(rest[0])] != "":
		ref.Target.Type, number = pathTypes[strings.ToLower(rest[0])], rest[1]
	case len(rest) > 0 && host == "":
		return Ref{}, false // a/b/c may be a GitLab path without its host
	case suffix == "" || len(rest) > 0:
		return ref, len(ref.FullName) <= MaxText && !strings.HasSuffix(ref.FullName, "/")
	default:
		number = strings.TrimSpace(suffix[1:])
		if suffix[0] == '!' {
			ref.Target.Type = PR
		} else if ref.Platform == GitLab {
			ref.Target.Type = Issue
		}
	}
	n, err := strconv.ParseUint(number, 10, 31)
	ref.Target.Number = int(n)
	return ref, err == nil && n > 0 && len(ref.FullName) <= MaxText && !strings.HasSuffix(ref.FullName, "/")
}

var pathTypes = map[string]TargetType{
	"issues": Issue, "work_items": Issue, "pull": PR, "pulls": PR, "merge_requests": PR,
}

// splitRef separates the host, the path and a trailing "#7" or "!7".
func splitRef(text string) (host, path, suffix string) {
	_, path, isURL := strings.Cut(text, "://")
	if !isURL {
		path = text
	}
	if i := strings.IndexAny(path, "#!"); i >= 0 {
		path, suffix = strings.TrimSpace(path[:i]), path[i:]
		if isURL && strings.ContainsFunc(suffix[1:], unicode.IsLetter) {
			suffix = "" // an anchor in the page
		}
	}
	path, _, _ = strings.Cut(path, "?")
	if user, after, ok := strings.Cut(path, "@"); ok && !strings.Contains(user, "/") {
		path = after
		if !isURL {
			path = strings.Replace(after, ":", "/", 1) // git@host:owner/name
		}
	}
	first, after, _ := strings.Cut(path, "/")
	if isURL || strings.ContainsAny(first, ".:") {
		host, path = strings.ToLower(first), after
	}
	if badSegment(strings.NewReplacer(":", "", "[", "", "]", "").Replace(host)) {
		return "", "", ""
	}
	return host, path, suffix
}

// splitProject separates a GitLab project's path from the page within it.
func splitProject(parts []string) (name, rest []string) {
	if i := slices.Index(parts, "-"); i >= 0 {
		return parts[:i], parts[i+1:]
	}
	if n := len(parts); n >= 4 && pathTypes[parts[n-2]] != "" && strings.Trim(parts[n-1], "0123456789") == "" {
		return parts[:n-2], parts[n-2:] // URLs from before the "/-/" separator
	}
	return parts, nil
}

func badSegment(s string) bool {
	return s == "." || s == ".." || strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.~+", r))
	})
}
