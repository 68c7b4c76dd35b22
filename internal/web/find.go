package web

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// maxMatches is how many repositories a search offers.
const maxMatches = 50

// numbered splits "widgets#7", "widgets 7", "!7" or "7" into a name, a mark and a number.
var numbered = regexp.MustCompile(`^(?:(.*?)\s*([#!])\s*|(.*?)\s+|)(\d+)$`)

type findPage struct {
	Suffix  string
	Matches []repoName
	More    bool
}

// find leads from what was typed or pasted to its page, or to the choice between several.
func (s *site) find(v visit) (page, error) {
	typed := provider.Unquote(v.URL.Query().Get("q"))
	name, suffix := typed, ""
	if m := numbered.FindStringSubmatch(typed); m != nil {
		if name, suffix = m[1]+m[3], cmp.Or(m[2], "#")+m[4]; name == "" {
			name = v.URL.Query().Get("in") // with no name at all, every repository is a match
		}
	}
	found, err := s.findExactly(v, name+suffix)
	if !errors.Is(err, timeline.ErrInvalid) && !errors.Is(err, timeline.ErrNotFound) {
		return found, err
	}
	if path := s.ownPath(typed); path != "" {
		return page{redirect: path}, nil
	}
	names, listErr := s.Answers.ReposLike(v.Context(), name, v.publicOnly(), maxMatches+1)
	switch {
	case listErr != nil:
		return page{}, listErr
	case len(names) == 1 && strings.HasSuffix(strings.ToLower("/"+names[0]), strings.ToLower("/"+name)):
		return s.findExactly(v, names[0]+suffix)
	case len(names) == 0 && name != "" && !strings.ContainsAny(name, "/:#!"):
		return page{}, timeline.Errorf(timeline.ErrNotFound, "no owner or repository here has %.80q in its name", name)
	case len(names) == 0:
		return page{}, err
	}
	p := findPage{Suffix: suffix, More: len(names) > maxMatches}
	for _, name := range names[:min(len(names), maxMatches)] {
		p.Matches = append(p.Matches, repoName(name))
	}
	return page{template: "find", title: "Which repository?", body: p}, nil
}

func (s *site) findExactly(v visit, text string) (page, error) {
	ref, err := s.Hosts.ParseScope(text)
	if err != nil {
		return page{}, err
	}
	scope, err := s.subject(v, ref)
	return page{redirect: scopePath(scope)}, err
}

// subject finds what a reference names. GitHub numbers issues and pull requests together,
// and serves each under the other's address too, so there the number alone decides.
func (s *site) subject(v visit, ref timeline.Ref) (query.Scope, error) {
	scope, err := s.Answers.Subject(v.Context(), ref, v.publicOnly())
	if errors.Is(err, timeline.ErrNotFound) && ref.Target.Type != "" {
		ref.Target.Type = ""
		if other, err := s.Answers.Subject(v.Context(), ref, v.publicOnly()); err == nil && other.Repo.Platform == timeline.GitHub {
			return other, nil
		}
	}
	return scope, err
}

// ownPath returns the path of the page that a URL of our pages or API names, or "". The
// host is ignored, since a server goes by several.
func (s *site) ownPath(text string) string {
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text = rest
	}
	_, path, found := strings.Cut(text, "/")
	path = "/" + path
	if strings.HasPrefix(path, s.link("/")) {
		path = strings.TrimPrefix(path, s.link(""))
	}
	if path = strings.TrimPrefix(path, apiPrefix); !found || path != ownPage(path) {
		return ""
	}
	return path
}
