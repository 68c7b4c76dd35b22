package web

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// apiPrefix turns a page's path into that of the route with the same answer.
const apiPrefix = "/api/v1"

// repoName is a repository's full name.
type repoName string

// route spells the name as the routes do.
func (n repoName) route() string {
	owner, rest, _ := strings.Cut(string(n), "/")
	return url.PathEscape(owner) + "/" + url.PathEscape(rest)
}

// Path is the repository's page.
func (n repoName) Path() string { return "/repos/" + n.route() }

// Parents is the parts of the name before Base.
func (n repoName) Parents() []string { return strings.Split(path.Dir(string(n)), "/") }

// Base is the last part of the name.
func (n repoName) Base() string { return path.Base(string(n)) }

// TargetPath returns the path of a target's page.
func TargetPath(repo string, key timeline.TargetKey) string {
	word := "issues"
	if key.Type == timeline.PR {
		word = "pulls"
	}
	return fmt.Sprintf("/%s/%s/%d", word, repoName(repo).route(), key.Number)
}

func scopePath(scope query.Scope) string {
	if scope.Target.Number != 0 {
		return TargetPath(scope.Repo.FullName, scope.Target)
	}
	return repoName(scope.Repo.FullName).Path()
}

// targetLink leads to a target's page.
type targetLink struct{ Path, Name, Title string }

func linkTo(repo timeline.Repo, key timeline.TargetKey, title string) targetLink {
	mark := "#"
	if repo.Platform == timeline.GitLab && key.Type == timeline.PR {
		mark = "!"
	}
	return targetLink{TargetPath(repo.FullName, key), fmt.Sprint(mark, key.Number), title}
}
