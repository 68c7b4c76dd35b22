package web

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// apiPrefix begins the API's routes.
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

// Owner is the account or group that holds the repository.
func (n repoName) Owner() string { return path.Dir(string(n)) }

// OwnerPath is the page of Owner.
func (n repoName) OwnerPath() string { return ownerPath(n.Owner()) }

// Parents is the parts of Owner.
func (n repoName) Parents() []string { return strings.Split(n.Owner(), "/") }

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

func ownerPath(owner string) string { return "/owners/" + url.PathEscape(owner) }

// wholeStorePath begins the pages about every repository.
const wholeStorePath = "/all"

func scopePath(scope query.Scope) string {
	switch {
	case scope.IsTarget():
		return TargetPath(scope.Repo.FullName, scope.Target)
	case scope.Repo.FullName != "":
		return repoName(scope.Repo.FullName).Path()
	case scope.Owner != "":
		return ownerPath(scope.Owner)
	}
	return wholeStorePath
}

func listPath(scope query.Scope, route string, values url.Values) string {
	return strings.TrimSuffix(strings.TrimSuffix(scopePath(scope)+"/"+route, "/")+"?"+values.Encode(), "?")
}

// targetLink leads to a target's page.
type targetLink struct{ Path, Name, Title string }
