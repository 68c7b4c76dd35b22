package config

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	// plainPath needs no escaping in a link, a redirect or a cookie.
	plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)
	// ownPath matches the paths with which one of our routes may begin. Under one of them,
	// nothing would tell whether the proxy had stripped it.
	ownPath = regexp.MustCompile(`^/(api|webhooks|assets|metrics|openapi\.json|login|logout|find)$|^/(api/v1|webhooks/git(hub|lab)|repos|issues|pulls|owners|all)(/|$)`)
)

// publicURL takes a URL, a host with no scheme for https, or a path alone.
func (r *reader) publicURL(name string) url.URL {
	text := strings.TrimRight(r.text(name), "/")
	pathOnly := text == "" || text[0] == '/'
	if !pathOnly && !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.User != nil || strings.ContainsAny(text, "?#") || pathOnly != (u.Host == "") || (!pathOnly && u.Scheme != "http" && u.Scheme != "https"):
		r.fail("%s must be an http or https URL with no password, query or fragment, such as https://tools.example.com/labeltrail", name)
	case !plainPath.MatchString(u.EscapedPath()):
		r.fail("the path in %s may have only letters, digits and . _ ~ - between its slashes, not %q", name, u.Path)
	case ownPath.MatchString(u.Path):
		r.fail("the path in %s, %s, is one of labeltrail's own routes: give the address of the home page, under a path such as /labeltrail", name, u.Path)
	default:
		return url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: u.Path}
	}
	return url.URL{}
}
