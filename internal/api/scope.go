package api

import (
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// scopeKind is how the routes about one kind of scope begin.
type scopeKind struct {
	id, path string
	params   []*huma.Param
	target   timeline.TargetType // empty for a wider scope
}

func inPath(name, kind, help string) *huma.Param {
	return &huma.Param{Name: name, In: "path", Required: true, Description: help, Schema: &huma.Schema{Type: kind}}
}

var (
	inOwner  = inPath("owner", huma.TypeString, "The owner; for GitLab, the host.")
	inRepo   = inPath("repo", huma.TypeString, "The name; for GitLab, the project's path with / written as %2F.")
	inNumber = inPath("number", huma.TypeInteger, "")

	wholeStore = scopeKind{path: "/api/v1"}
	ownerScope = scopeKind{id: "owner", path: "/api/v1/owners/{owner}", params: []*huma.Param{
		inPath("owner", huma.TypeString, "An account; for GitLab, the host and the group with / written as %2F."),
	}}
	repoScope  = scopeKind{id: "repo", path: "/api/v1/repos/{owner}/{repo}", params: []*huma.Param{inOwner, inRepo}}
	issueScope = scopeKind{"issue", "/api/v1/issues/{owner}/{repo}/{number}", []*huma.Param{inOwner, inRepo, inNumber}, timeline.Issue}
	pullScope  = scopeKind{"pull", "/api/v1/pulls/{owner}/{repo}/{number}", issueScope.params, timeline.PR}

	targetScopes = []scopeKind{issueScope, pullScope}
	everyScope   = []scopeKind{wholeStore, ownerScope, repoScope, issueScope, pullScope}
)

// findScope finds what a request's path names, as its caller may see it.
func (s *server) findScope(r *http.Request, kind scopeKind) (query.Scope, error) {
	ctx, owner, repo := r.Context(), r.PathValue("owner"), r.PathValue("repo")
	switch {
	case owner == "":
		return query.Scope{PublicOnly: anonymous(ctx)}, nil
	case repo == "":
		return s.Answers.Owner(ctx, owner, anonymous(ctx))
	}
	ref := timeline.Ref{FullName: owner + "/" + repo}
	if kind.target != "" {
		number, err := strconv.ParseInt(r.PathValue("number"), 10, 32)
		if err != nil || number < 1 {
			return query.Scope{}, timeline.Errorf(timeline.ErrInvalid, "%.40q is not the number of an issue or pull request", r.PathValue("number"))
		}
		ref.Target = timeline.TargetKey{Type: kind.target, Number: int(number)}
	}
	return s.Answers.Subject(ctx, ref, anonymous(ctx))
}
