package timeline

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
