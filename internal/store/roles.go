package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// SetRoles stores a whole listing, begun at a time, of a repository's people. It writes only
// the roles that changed. An empty listing proves nothing, and neither does one older than the last.
func (s *Store) SetRoles(ctx context.Context, repo RepoID, began time.Time, grants []timeline.Grant) error {
	return s.setRoles(ctx, repo, began, grants, timeline.RoleNone)
}

// SetSomeRoles is SetRoles for a listing that may lack people. The role of anyone else is unknown.
func (s *Store) SetSomeRoles(ctx context.Context, repo RepoID, began time.Time, grants []timeline.Grant) error {
	return s.setRoles(ctx, repo, began, grants, timeline.RoleUnlisted)
}

// everyoneElse is the subject whose role is that of each account that is not listed.
const everyoneElse = 0

func (s *Store) setRoles(ctx context.Context, repo RepoID, began time.Time, grants []timeline.Grant, others timeline.Role) error {
	if len(grants) == 0 {
		return nil
	}
	err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
		l := list{repo: repo, fact: factRole, began: began, now: map[int64]listed{everyoneElse: {value: string(others)}}}
		var host string
		err := tx.QueryRow(ctx, `SELECT host, roles_listed_at FROM lt_repos WHERE id = $1 FOR NO KEY UPDATE`, repo).Scan(&host, pg.NullTime(&l.previous))
		if err != nil || !began.After(l.previous) {
			return err
		}
		if l.before, err = lastListed(ctx, tx, repo, factRole); err != nil {
			return err
		}
		erased, err := ReadErased(ctx, tx)
		if err != nil {
			return err
		}
		var newcomers []observation // as the last list had them
		for _, g := range grants {
			g.Actor = erased.Mask(host, g.Actor)
			twin, twice := l.now[g.ID]
			l.now[g.ID] = listed{string(g.Role.Higher(timeline.Role(twin.value))), g.Or(l.before[g.ID].account)}
			if _, known := l.before[g.ID]; !known && !twice && len(l.before) > 0 {
				seen := facts.Observation{Source: facts.Listing, At: l.previous, Value: l.before[everyoneElse].value, Actor: g.Actor}
				newcomers = append(newcomers, observation{FactKey: FactKey{repo, factRole, g.ID}, Observation: seen})
			}
		}
		for account, was := range l.before {
			l.now[account] = cmp.Or(l.now[account], listed{string(others), was.account})
		}
		if err := l.observe(ctx, tx, newcomers...); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE lt_repos SET roles_first_listed_at = coalesce(roles_first_listed_at, $2), roles_listed_at = $2 WHERE id = $1`, repo, began)
		return err
	})
	if err != nil {
		return fmt.Errorf("store roles: %w", err)
	}
	return nil
}

// roleRows returns an account's rows of lt_roles. It has none while it is one of everyone
// else. The views tell assumed and pending by the times of the first and last listing.
func (f *storedFact) roleRows(periods []facts.Period) (rows []periodRow) {
	for i, p := range periods {
		if role := timeline.Role(p.Value); p.Basis == facts.Assumed || role == timeline.RoleNone || role == timeline.RoleUnlisted {
			continue
		}
		if p.SeenAt = (time.Time{}); periods[i-1].Basis == facts.Assumed {
			p.From = time.Time{}
		}
		row := periodRow{FactKey: f.FactKey, Period: p}
		var namedAt time.Time
		for _, o := range f.observations { // the last login of the period
			if !o.At.Before(namedAt) && (p.Until.IsZero() || !o.At.After(p.Until)) {
				row.login, namedAt = o.Actor.Login, o.At
			}
		}
		rows = append(rows, row)
	}
	return rows
}
