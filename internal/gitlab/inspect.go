package gitlab

import (
	"cmp"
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

// accessToken is what GitLab says of the token that asks.
type accessToken struct {
	UserID    int64    `json:"user_id"`
	Scopes    []string `json:"scopes"`
	ExpiresAt string   `json:"expires_at"`
}

func (r *reader) ownToken(ctx context.Context) (accessToken, error) {
	token, _, err := get[accessToken](ctx, r, "/personal_access_tokens/self", nil)
	return token, err
}

func (s *source) Inspect(ctx context.Context, _ timeline.Owners) (provider.Inspection, error) {
	r := &reader{source: s, project: "none"}
	self, rep, err := get[struct {
		Username string `json:"username"`
	}](ctx, r, "/user", nil)
	found := provider.Inspection{Identity: cmp.Or(self.Username, "a fine-grained token"), Now: rep.date}
	userForbidden := errors.Is(err, provider.ErrForbidden)
	switch {
	case errors.Is(err, timeline.ErrNotFound):
		return found, timeline.Errorf(timeline.ErrNotFound, "%s has no GitLab API: check GITLAB_URL", s.host)
	case err != nil && !userForbidden:
		return found, err
	}

	token, err := r.ownToken(ctx)
	scopes := provider.Finding{Check: "permissions", Status: provider.OK, Detail: strings.Join(token.Scopes, ", ")}
	switch {
	case slices.Contains(token.Scopes, "granular") || errors.Is(err, provider.ErrForbidden): // any scope may ask after itself
		scopes.Status, scopes.Detail = provider.Skipped, "a fine-grained token has no scopes; the queries try its permissions"
	case userForbidden:
		return found, timeline.Errorf(provider.ErrForbidden, "%s forbids GITLAB_TOKEN its API: %s", s.host, scopeFix)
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
	if errors.Is(err, provider.ErrForbidden) {
		return provider.Finding{
			Status: provider.Warning, Detail: "the token may not read its own role, so a deleted issue cannot be told from a confidential one",
			Fix: "let it read its user and the project's members",
		}, nil
	}
	if sees || err != nil {
		return provider.Finding{Status: provider.OK, Detail: "the token sees confidential issues"}, err
	}
	return provider.Finding{
		Status: provider.Warning, Detail: "the token's role is below Reporter, so confidential issues are left out, and deleted ones cannot be told from them",
		Fix: "give its user the Reporter role in the project",
	}, nil
}

// tokenUser is the account whose token it is.
type tokenUser struct {
	ID    int64 `json:"id"`
	Admin bool  `json:"is_admin"`
}

func (r *reader) self(ctx context.Context) (tokenUser, error) {
	self, _, err := get[tokenUser](ctx, r, "/user", nil)
	if errors.Is(err, provider.ErrForbidden) { // as a fine-grained token may be
		var token accessToken
		token, err = r.ownToken(ctx)
		self.ID = token.UserID
	}
	return self, err
}

func (r *reader) seesConfidential(ctx context.Context) (bool, error) {
	self, err := r.self(ctx)
	if err != nil || self.Admin {
		return self.Admin, err
	}
	m, _, err := get[member](ctx, r, r.path("/members/all/"+strconv.FormatInt(self.ID, 10)), nil)
	if errors.Is(err, timeline.ErrNotFound) {
		return false, nil
	}
	return m.Level >= reporter, err
}
