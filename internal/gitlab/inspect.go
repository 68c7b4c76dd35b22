package gitlab

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func (*source) PullsCursor() string { return start(timeline.PR).String() }

const scopeFix = "make a token with the read_api scope, and set GITLAB_TOKEN to it"

func (s *source) Inspect(ctx context.Context, _ timeline.Owners) (provider.Inspection, error) {
	r := &reader{source: s, project: "none"}
	self, rep, err := get[struct {
		Username string `json:"username"`
	}](ctx, r, "/user", nil)
	found := provider.Inspection{Identity: self.Username, Now: rep.date}
	switch {
	case errors.Is(err, provider.ErrForbidden):
		return found, timeline.Errorf(provider.ErrForbidden, "%s forbids GITLAB_TOKEN its API: %s", s.host, scopeFix)
	case errors.Is(err, timeline.ErrNotFound):
		return found, timeline.Errorf(timeline.ErrNotFound, "%s has no GitLab API: check GITLAB_URL", s.host)
	case err != nil:
		return found, err
	}

	token, _, err := get[struct {
		Scopes    []string `json:"scopes"`
		ExpiresAt string   `json:"expires_at"`
	}](ctx, r, "/personal_access_tokens/self", nil)
	scopes := provider.Finding{Check: "permissions", Status: provider.OK, Detail: strings.Join(token.Scopes, ", ")}
	switch {
	case err != nil || len(token.Scopes) == 0: // an old GitLab, or not an access token
		scopes.Status, scopes.Detail = provider.Skipped, "GitLab did not list the token's scopes; the queries try them"
	case !slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api"):
		scopes.Status, scopes.Detail, scopes.Fix = provider.Broken, "the token lacks the read_api scope", scopeFix
	}
	found.Findings = []provider.Finding{scopes}
	found.Expires, _ = time.Parse(time.DateOnly, token.ExpiresAt) // zero if it has no end
	if usage := r.Usage(); usage.Limit > 0 {
		found.Budgets = map[string]provider.Usage{"requests": usage}
	}
	return found, nil
}

// InspectAccess implements provider.RepoInspector: GitLab lists no confidential issue to a guest.
func (r *reader) InspectAccess(ctx context.Context) (provider.Finding, error) {
	sees, err := r.seesConfidential(ctx)
	if sees || err != nil {
		return provider.Finding{Status: provider.OK, Detail: "the token sees confidential issues"}, err
	}
	return provider.Finding{
		Status: provider.Warning, Detail: "the token's role is below Reporter, so confidential issues are left out, and deleted ones cannot be told from them",
		Fix: "give its user the Reporter role in the project",
	}, nil
}

func (r *reader) seesConfidential(ctx context.Context) (bool, error) {
	self, _, err := get[struct {
		ID    int64 `json:"id"`
		Admin bool  `json:"is_admin"`
	}](ctx, r, "/user", nil)
	if err != nil || self.Admin {
		return self.Admin, err
	}
	m, _, err := get[member](ctx, r, r.path("/members/all/"+strconv.FormatInt(self.ID, 10)), nil)
	if errors.Is(err, timeline.ErrNotFound) {
		return false, nil
	}
	return m.Level >= reporter, err
}
