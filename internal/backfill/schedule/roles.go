package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// rolesDue holds, for lt_repos r and lt_syncs y, until a listing begins after the last request for one.
const rolesDue = `(y.roles_asked_at >= coalesce(r.roles_listed_at, '-infinity') AND y.roles_not_before <= now())`

// rolesBackoff is for a listing of roles, which holds up no other read.
var rolesBackoff = Backoff{10 * time.Second, time.Hour}

// AskForRoles asks for a listing if a webhook has told of a label action on one of the
// targets since the last.
func (s *Schedule) AskForRoles(ctx context.Context, repo store.RepoID, keys []timeline.TargetKey) error {
	_, err := s.db.Exec(ctx, `
		UPDATE lt_syncs y SET roles_asked_at = now() FROM lt_repos r
		WHERE r.id = $1 AND y.repo_id = r.id AND EXISTS (
			SELECT FROM lt_sightings WHERE target_id = ANY($2) AND received_at >= coalesce(r.roles_listed_at, '-infinity'))`,
		repo, store.TargetIDs(repo, keys))
	return err
}

// NextRolesDue returns the account's repository that has waited longest for a listing.
func (s *Schedule) NextRolesDue(ctx context.Context, account provider.Account) (store.Repo, bool, error) {
	var r store.Repo
	err := s.db.QueryRow(ctx, `
		SELECT `+store.RepoColumns+` FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id
		WHERE `+ready+ofAccount+` AND `+rolesDue+` ORDER BY y.roles_not_before LIMIT 1`, account.Host, account.CredentialKey).Scan(r.Fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return store.Repo{}, false, nil
	}
	return r, err == nil, err
}

// Rosters returns a repository's lists as last fetched. Its owner's members are fresh if
// they were listed after membersSince, and no webhook has told of a change since.
func (s *Schedule) Rosters(ctx context.Context, repo store.Repo, membersSince time.Time) (last provider.Rosters, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT own.access, own.outsiders, o.members, coalesce(o.listed_at > greatest(o.changed_at, $4), false)
		FROM (SELECT) one
		LEFT JOIN lt_rosters own ON own.repo_id = $1
		LEFT JOIN lt_owner_rosters o ON o.host = $2 AND o.owner = lower($3)`,
		repo.ID, repo.Host, repo.Owner(), membersSince).Scan(&last.Access, &last.Outsiders, &last.Members, &last.MembersAreFresh)
	return last, err
}

// NoteRolesListed keeps the lists of a listing that went well, and puts the next off by pause.
func (s *Schedule) NoteRolesListed(ctx context.Context, repo store.Repo, began time.Time, people provider.People, pause time.Duration) error {
	return s.db.Transact(ctx, func(tx pgx.Tx) error {
		erased, err := store.ReadErased(ctx, tx)
		if err != nil {
			return err
		}
		isErased := func(g timeline.Grant) bool { return erased.Find(repo.Host, g.Actor) != 0 }
		lists, b := people.Rosters, &pgx.Batch{}
		b.Queue(`
			INSERT INTO lt_rosters AS l (repo_id, access, outsiders) VALUES ($1, $2, $3)
			ON CONFLICT (repo_id) DO UPDATE SET access = $2, outsiders = $3 WHERE (l.access, l.outsiders) IS DISTINCT FROM ($2, $3)`,
			repo.ID, withoutPages(lists.Access, isErased), withoutPages(lists.Outsiders, isErased))
		b.Queue(`UPDATE lt_syncs SET roles_error = NULL, roles_gap = nullif($3, ''), roles_failures = 0, roles_not_before = now() + $2::interval WHERE repo_id = $1`,
			repo.ID, pause, people.Doubt())
		if people.AskedForMembers {
			listedAt := began
			if slices.ContainsFunc(lists.Members.Grants(), isErased) {
				listedAt = time.Unix(0, 0) // what is kept of it is never fresh
			}
			b.Queue(`
				INSERT INTO lt_owner_rosters AS o (host, owner, members, listed_at) VALUES ($1, lower($2), $3, $4)
				ON CONFLICT (host, owner) DO UPDATE SET members = CASE WHEN o.members = $3 THEN o.members ELSE $3 END, listed_at = $4`,
				repo.Host, repo.Owner(), withoutPages(lists.Members, isErased), listedAt)
		}
		return tx.SendBatch(ctx, b).Close()
	})
}

// withoutPages empties the pages that list some people, so that those are fetched each time.
func withoutPages(list provider.Roster, unkept func(timeline.Grant) bool) provider.Roster {
	list = slices.Clone(list)
	for i, page := range list {
		if slices.ContainsFunc(page.Grants, unkept) {
			list[i] = provider.RosterPage{}
		}
	}
	return list
}

// NoteRolesFailed records why a repository's roles are unknown or old, and reports whether
// the reason is new. Without retry, the next listing waits for a run or a webhook.
func (s *Schedule) NoteRolesFailed(ctx context.Context, repo store.RepoID, why string, retry bool) (isNew bool, err error) {
	return pg.One[bool](ctx, s.db, `
		UPDATE lt_syncs y SET roles_error = $2, roles_asked_at = CASE WHEN $3 THEN now() END, roles_failures = y.roles_failures + 1,
			roles_not_before = now() + `+backoffAfter("$4", "y.roles_failures + 1")+`
		FROM lt_syncs old WHERE y.repo_id = $1 AND old.repo_id = $1 RETURNING old.roles_error IS DISTINCT FROM $2`,
		repo, why, retry, rolesBackoff.waits())
}
