package provider

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"labeltrail/internal/timeline"
)

// Address is a name or URL as a person typed it, taken apart but not yet understood.
type Address struct {
	Host   string   // in lower case, with any port but SSH's; empty if none was typed
	SSH    bool     // so the site's own port and path are not in it
	Path   []string // unescaped
	Suffix string   // "#7" or "!7", if it ends so
}

// maxAddress bounds typed input, tracking parameters included.
const maxAddress = 2048

// userInfo may be a token, as in a CI job's clone URL.
var userInfo = regexp.MustCompile(`://[^/]*@`)

var closingMarks = regexp.MustCompile(`([^./])[.,;)>"']+$`)

// Unquote drops the marks that the sentence around a pasted name or URL leaves on it.
func Unquote(input string) string {
	return closingMarks.ReplaceAllString(strings.Trim(strings.TrimSpace(input), `(<>)"'`), "$1")
}

func parseAddress(input string) (a Address, ok bool) {
	text := Unquote(input)
	if len(text) > maxAddress {
		return a, false
	}
	scheme, path, isURL := strings.Cut(strings.TrimPrefix(text, "@"), "://")
	if !isURL {
		scheme, path = "", scheme
	}
	a.SSH = strings.Contains(strings.ToLower(scheme), "ssh")
	if i := strings.IndexAny(path, "#!"); i >= 0 {
		path, a.Suffix = strings.TrimSpace(path[:i]), path[i:]
		if isURL && strings.ContainsFunc(a.Suffix[1:], unicode.IsLetter) {
			a.Suffix = "" // an anchor in the page
		}
	}
	path, _, _ = strings.Cut(path, "?")
	if user, after, ok := strings.Cut(path, "@"); ok && !strings.Contains(user, "/") {
		if path = after; !isURL { // git@host:owner/name
			a.SSH, path = true, strings.Replace(after, ":", "/", 1)
		}
	}
	if first, after, _ := strings.Cut(path, "/"); isURL || strings.ContainsAny(first, ".:") {
		a.Host, path = strings.ToLower(first), after
	}
	if a.SSH || (strings.EqualFold(scheme, "https") && strings.HasSuffix(a.Host, ":443")) {
		a.Host = WithoutPort(a.Host)
	}
	path, err := url.PathUnescape(path)
	a.Path = strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	return a, err == nil && !badSegment(strings.NewReplacer(":", "", "[", "", "]", "").Replace(a.Host))
}

var port = regexp.MustCompile(`:\d+$`)

// WithoutPort returns a host's name alone.
func WithoutPort(host string) string { return port.ReplaceAllString(host, "") }

// JoinName returns the name that a path's segments spell, without a clone URL's ".git". It
// reports whether that can be an owner's or a repository's.
func JoinName(segments []string) (string, bool) {
	name := strings.TrimSuffix(strings.Join(segments, "/"), ".git")
	return name, name != "" && !strings.HasSuffix(name, "/") && !slices.ContainsFunc(segments, badSegment)
}

func badSegment(s string) bool {
	return s == "." || s == ".." || strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.~+", r))
	})
}

// PageTypes are the words that sites put before a target's number in a URL. Each site takes
// them all, since people type them from memory.
var PageTypes = map[string]timeline.TargetType{
	"issues": timeline.Issue, "work_items": timeline.Issue, "pull": timeline.PR, "pulls": timeline.PR, "merge_requests": timeline.PR,
}

// Target returns the target that a page of a repository shows, or with no page the one
// that the suffix names; zero if there is none. hash is the type of a "#7", if that has one.
func (a Address) Target(page []string, hash timeline.TargetType) (key timeline.TargetKey, ok bool) {
	var number string
	switch {
	case len(page) >= 2 && PageTypes[strings.ToLower(page[0])] != "":
		key.Type, number = PageTypes[strings.ToLower(page[0])], strings.TrimSuffix(strings.TrimSuffix(page[1], ".diff"), ".patch")
	case len(page) > 0 || a.Suffix == "":
		return key, true
	case a.Suffix[0] == '!':
		key.Type, number = timeline.PR, strings.TrimSpace(a.Suffix[1:])
	default:
		key.Type, number = hash, strings.TrimSpace(a.Suffix[1:])
	}
	n, err := strconv.ParseUint(number, 10, 31)
	key.Number = int(n)
	return key, err == nil && n > 0
}
