package store

import (
	"context"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// The values of a repository's visibility. It is private too while we cannot tell.
const (
	public  = "public"
	private = "private"
)

func repoFact(id RepoID, fact Fact, source facts.Source, at time.Time, value string) observation {
	return observation{FactKey: FactKey{Repo: id, Fact: fact}, Observation: facts.Observation{Source: source, At: at, Value: value}}
}

func ownerValue(id int64) string { return strconv.FormatInt(id, 10) }

// observeRepos stores what a Mention or a Listing has shown of repositories. A listing that
// agrees with the one before it only lengthens that.
func (n *namesTx) observeRepos(ctx context.Context, source facts.Source, at time.Time, repos ...Repo) error {
	var seen []observation
	owners := map[timeline.Account]string{} // with their hosts
	for _, r := range repos {
		switch {
		case r.Private && source == facts.Mention:
			seen = append(seen, repoFact(r.ID, factVisibility, facts.Notice, at, private)) // no read from before may undo it
		case r.Private:
			seen = append(seen, repoFact(r.ID, factVisibility, source, at, private))
		case !r.PublicUnproven:
			seen = append(seen, repoFact(r.ID, factVisibility, source, at, public))
		}
		if r.OwnerID != 0 {
			seen, owners[timeline.Account{ID: r.OwnerID, Name: path.Dir(r.FullName)}] = append(seen, repoFact(r.ID, factOwner, source, at, ownerValue(r.OwnerID))), r.Host
		}
		if r.DefaultBranch != "" {
			seen = append(seen, repoFact(r.ID, factBranch, source, at, r.DefaultBranch))
		}
	}
	if source == facts.Mention {
		at = time.Time{} // it may be old news
	} else {
		agreed, err := pg.List(ctx, n.tx, pgx.RowToStructByPos[FactKey], `
			UPDATE lt_observations o SET until = greatest(o.until, $5) FROM `+pg.Arrays(keyColumns+`, value text`)+`, LATERAL (
				SELECT id FROM lt_observations WHERE (repo_id, fact, subject) = (n.repo_id, n.fact, n.subject) AND source <> 'mention' ORDER BY until DESC, id DESC LIMIT 1) newest
			WHERE o.id = newest.id AND o.source = 'listing' AND o.value = n.value RETURNING o.repo_id, o.fact, o.subject`,
			keyArgs(seen, (*observation).key, slicex.Map(seen, func(o *observation) string { return o.Value }), at)...)
		if err != nil {
			return err
		}
		seen = slices.DeleteFunc(seen, func(o observation) bool { return slices.Contains(agreed, o.FactKey) })
	}
	for owner, host := range owners {
		if err := n.nameOwner(ctx, host, owner, at); err != nil {
			return err
		}
	}
	return observe(ctx, n.tx, seen...)
}

// OwnerName is the SQL for an owner's name now, given that for its host and its id.
func OwnerName(host, id string) string {
	return `(SELECT own.name FROM lt_owner_names own WHERE (own.host, own.owner_id) = (` + host + `, ` + id + `) ORDER BY own.named_at DESC LIMIT 1)`
}

// nameOwner records that an owner had a name at a time.
func (n *namesTx) nameOwner(ctx context.Context, host string, owner timeline.Account, at time.Time) error {
	return n.exec(ctx, `
		INSERT INTO lt_owner_names AS o (name, host, owner_id, named_at) SELECT $1, $2, $3, $4 WHERE $1 IS DISTINCT FROM `+OwnerName(`$2::text`, `$3::bigint`)+`
		ON CONFLICT (lower(name)) DO UPDATE SET (name, host, owner_id, named_at) = ($1, $2, $3, $4) WHERE o.named_at < $4`, owner.Name, host, owner.ID, at)
}

// NameOwner records the name under which a request, begun at a time, has found an owner.
func (s *Store) NameOwner(ctx context.Context, host string, owner timeline.Account, began time.Time) error {
	return s.changeNames(ctx, func(n *namesTx) error { return n.nameOwner(ctx, host, owner, began) })
}

// Owner returns the owner that last had a name, in any letter case, under its name now. If
// none is known to have had it, that is the name alone.
func (s *Store) Owner(ctx context.Context, name string) (owner timeline.Account, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT coalesce(n.owner_id, 0), coalesce(`+OwnerName(`n.host`, `n.owner_id`)+`, $1)
		FROM (SELECT) one LEFT JOIN lt_owner_names n ON lower(n.name) = lower($1)`, name).Scan(&owner.ID, &owner.Name)
	return owner, err
}

// hide makes repositories private until a read that begins after now shows them public.
func (n *namesTx) hide(ctx context.Context, ids ...RepoID) error {
	return observe(ctx, n.tx, slicex.Map(ids, func(id *RepoID) observation { return repoFact(*id, factVisibility, facts.Notice, n.now, private) })...)
}

// release lets go of the tracked repositories that match a condition.
func (n *namesTx) release(ctx context.Context, where string, args ...any) error {
	ids, err := pg.List(ctx, n.tx, pgx.RowTo[RepoID], `UPDATE lt_repos SET tracking = 'released', released_at = now() WHERE tracking = 'tracked' AND `+where+` RETURNING id`, args...)
	if err != nil {
		return err
	}
	return n.hide(ctx, ids...)
}

// NoteUnseen records that the credential cannot see a repository. It counts as private until a
// read shows otherwise, and with forGood is released.
func (s *Store) NoteUnseen(ctx context.Context, id RepoID, forGood bool) error {
	return s.changeNames(ctx, func(n *namesTx) error {
		if forGood {
			return n.release(ctx, `id = $1`, id)
		}
		shown, err := pg.List(ctx, n.tx, pgx.RowTo[RepoID], `SELECT id FROM lt_repos WHERE id = $1 AND NOT seen_private`, id)
		if err != nil {
			return err
		}
		return n.hide(ctx, shown...)
	})
}
