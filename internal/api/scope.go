package api

import (
	"context"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const repoRoute = "/api/v1/repos/{owner}/{repo}"

// targetRoutes are the two kinds of target as the routes spell them.
var targetRoutes = []struct {
	word, route string
	kind        timeline.TargetType
}{
	{"issue", "/api/v1/issues/{owner}/{repo}/{number}", timeline.Issue},
	{"pull", "/api/v1/pulls/{owner}/{repo}/{number}", timeline.PR},
}

// RepoPath names a repository in a route.
type RepoPath struct {
	Owner string `path:"owner" maxLength:"255" doc:"The owner; for GitLab, the host."`
	Repo  string `path:"repo" maxLength:"255" doc:"The name; for GitLab, the project's path with / written as %2F."`
}

// TargetPath names an issue or pull request in a route.
type TargetPath struct {
	RepoPath
	Number int `path:"number" minimum:"1" maximum:"2147483647"`
}

func (s *server) repoScope(ctx context.Context, p RepoPath) (store.Scope, error) {
	return s.targetScope(ctx, TargetPath{RepoPath: p}, "")
}

func (s *server) targetScope(ctx context.Context, p TargetPath, kind timeline.TargetType) (store.Scope, error) {
	ref := timeline.Ref{FullName: p.Owner + "/" + p.Repo, Target: timeline.TargetKey{Type: kind, Number: p.Number}}
	return s.Store.Scope(ctx, ref, anonymous(ctx))
}
