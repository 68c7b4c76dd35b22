package timeline

import (
	"slices"
	"strings"
)

// Platform is a kind of provider.
type Platform string

// The supported platforms.
const (
	GitHub Platform = "github"
	GitLab Platform = "gitlab"
)

// RepoKey is a repository's identity, which outlasts its names.
type RepoKey struct {
	Host string
	ID   int64 // the provider's number; zero while only a name is known
}

// CredentialKey tells apart the credentials of a source that has several, such as a GitHub
// App's installations. Only its adapter knows what the number means. Zero is unknown.
type CredentialKey int64

// Repo is a repository or project.
type Repo struct {
	RepoKey
	Platform      Platform
	FullName      string // owner/name; a GitLab project's begins with its host
	Private       bool
	CredentialKey CredentialKey // of the credential that reaches it, if known

	// PublicUnproven says that although it is not Private, it may not be open to anyone.
	PublicUnproven bool
	OwnerID        int64  // of the Account that holds it directly; zero if that is not told
	DefaultBranch  string // empty if that is not told
}

// Owner returns the account or top-level group that holds the repository.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Path(), "/")
	return owner
}

// Path returns the repository's name on its host.
func (r Repo) Path() string {
	if r.Platform == GitHub {
		return r.FullName
	}
	return strings.TrimPrefix(r.FullName, r.Host+"/")
}

// Account is an owner of repositories: an organisation, a user, or a GitLab group.
type Account struct {
	ID   int64  // as its adapter numbers it; zero while only a name is known
	Name string // spelt as it begins its repositories' full names
}

// Is reports whether a and b are one account: by id, or if either lacks that, by name.
func (a Account) Is(b Account) bool {
	if a.ID != 0 && b.ID != 0 {
		return a.ID == b.ID
	}
	return strings.EqualFold(a.Name, b.Name)
}

// Maintainer is an account with a role in a repository.
type Maintainer struct {
	Actor
	Association string // Owner, Member or Collaborator
}

// The associations, highest first.
const (
	Owner        = "OWNER"
	Member       = "MEMBER"
	Collaborator = "COLLABORATOR"
)

// Owners is an allowlist of accounts, in any letter case. An empty one allows all.
type Owners []string

// Allow reports whether any of the logins is allowed.
func (o Owners) Allow(logins ...string) bool {
	return len(o) == 0 || slices.ContainsFunc(o, func(owner string) bool {
		return slices.ContainsFunc(logins, func(login string) bool { return strings.EqualFold(owner, login) })
	})
}
