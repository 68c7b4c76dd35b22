package timeline

import (
	"errors"
	"testing"
)

func TestRepoOrOwner(t *testing.T) {
	noRepo, noOwner, refused := Errorf(ErrNotFound, "no repository"), Errorf(ErrNotFound, "no owner"), errors.New("refused")
	either := Ref{FullName: "gitlab.com/a/b", Owner: "gitlab.com/a/b"}
	target := either
	target.Target.Number = 7
	for name, c := range map[string]struct {
		ref               Ref
		repoErr, ownerErr error
		want              string
	}{
		"an owner":                     {Ref{Owner: "a"}, nil, nil, "owner"},
		"an unknown owner":             {Ref{Owner: "a"}, nil, noOwner, "no owner"},
		"an unknown repository":        {Ref{FullName: "a/b"}, noRepo, nil, "no repository"},
		"a project before a group":     {either, nil, nil, "repository"},
		"a group":                      {either, noRepo, nil, "owner"},
		"neither":                      {either, noRepo, noOwner, "no repository"},
		"a project that is refused":    {either, refused, nil, "refused"},
		"a group that is refused":      {either, noRepo, refused, "refused"},
		"a target, which no group has": {target, noRepo, nil, "no repository"},
	} {
		got, err := RepoOrOwner(c.ref, func() (string, error) { return "repository", c.repoErr }, func() (string, error) { return "owner", c.ownerErr })
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
