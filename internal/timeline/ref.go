package timeline

import "errors"

// Ref is what a person named: an owner, or a repository and perhaps one of its targets. A
// GitLab path may be a group or a project, which only the store or the provider can tell:
// it then has both names; see RepoOrOwner.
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

// RepoOrOwner returns what asRepo makes of a ref that names a repository, and else what asOwner
// makes of it. Where it may name either and neither is found, the error is the repository's.
func RepoOrOwner[T any](ref Ref, asRepo, asOwner func() (T, error)) (T, error) {
	if ref.FullName == "" {
		return asOwner()
	}
	repo, err := asRepo()
	if ref.Owner != "" && ref.Target.Number == 0 && errors.Is(err, ErrNotFound) {
		if owner, err := asOwner(); !errors.Is(err, ErrNotFound) {
			return owner, err
		}
	}
	return repo, err
}
