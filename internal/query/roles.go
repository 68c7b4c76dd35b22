package query

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// Standing is what an actor was allowed to do at the time of an action.
type Standing struct {
	Role      *string `json:"actor_role" doc:"At the time: admin, maintain, write, triage, read or none. Null if the actor is unknown, or roles have never been listed."`
	RoleBasis *string `json:"actor_role_basis" doc:"observed, changing (between listings that differ), assumed (before the first listing) or pending (after the last)."`
}

// standingColumns fill a Standing.
const standingColumns = `h.actor_role, h.actor_role_basis`

// IsPending reports whether the next listing of roles may change this one.
func (s Standing) IsPending() bool { return s.RoleBasis != nil && *s.RoleBasis == "pending" }

// RoleText gives the role, and its basis unless it was observed.
func (s Standing) RoleText() string {
	switch {
	case s.Role == nil:
		return ""
	case s.RoleBasis == nil || *s.RoleBasis == "observed":
		return *s.Role
	}
	return *s.Role + " (" + *s.RoleBasis + ")"
}

// narrowRoles keeps what was done with at least the filter's role, or by a trusted account.
func (q *question) narrowRoles(w *where) {
	if q.MinRole == "" {
		return
	}
	enough := timeline.Roles[slices.Index(timeline.Roles, q.MinRole):]
	term := `h.actor_role = ANY (` + w.arg(enough) + `::text[])`
	if len(q.Trusted) > 0 {
		term += ` OR ` + q.trusted.includeActor(w)
	}
	w.add(`(`+term+`)`, nil)
}

// unlisted is a repository whose roles have never been listed.
type unlisted struct {
	Name           string
	HasMaintainers bool
}

func (q *question) unlistedRepos(ctx context.Context) ([]unlisted, error) {
	return pg.List(ctx, q.tx, pgx.RowToStructByPos[unlisted], `
		SELECT s.name, EXISTS (SELECT FROM maintainers WHERE repo_full_name = lower(s.name))
		FROM unnest($1::integer[], $2::text[]) s (id, name) LEFT JOIN lt_repos r USING (id)
		WHERE r.roles_first_listed_at IS NULL ORDER BY s.name COLLATE "C"`, idsOf(q.repos), namesOf(q.repos))
}

func (q *question) warnUnlisted(repos []unlisted, consequence string) {
	if len(repos) == 0 {
		return
	}
	names := someOf(slicex.Map(repos, func(r *unlisted) string { return r.Name }))
	q.warnf("roles are unknown in %s, so %s. A backfill lists them, if its credential may; see `labeltrail status`", names, consequence)
}

// warnOfUnknownRoles is for a filter by role, where the lists of the question's period left some unknown.
func (q *question) warnOfUnknownRoles(ctx context.Context) error {
	names, err := pg.List(ctx, q.tx, pgx.RowTo[string], `
		SELECT full_name FROM lt_repos r, tstzrange($2, $3, '[]') period
		WHERE id = ANY ($1::integer[]) AND (roles_partial_during && period OR EXISTS (
			SELECT FROM lt_roles p WHERE p.repo_id = r.id AND p.role = 'unknown' AND tstzrange(p.valid_from, p.valid_until) && period))
		ORDER BY full_name COLLATE "C"`, idsOf(q.repos), pg.OrNull(q.Since), pg.OrNull(q.Until))
	if len(names) > 0 {
		q.warnf("some roles are unknown in %s, so what those accounts did is left out; see `labeltrail status`", someOf(names))
	}
	return err
}
