package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// periodRow is a row of lt_periods, or for an account's role of lt_roles.
type periodRow struct {
	FactKey
	facts.Period
	login string // the account's
}

func (p periodRow) equal(o periodRow) bool {
	return p.From.Equal(o.From) && p.Until.Equal(o.Until) && p.SeenAt.Equal(o.SeenAt) && p.Value == o.Value && p.Basis == o.Basis && p.login == o.login
}

func (k FactKey) isAccountsRole() bool { return k.Fact == factRole && k.Subject != 0 }

// storedFact is one value's observations, and what is stored of all that they yield.
type storedFact struct {
	FactKey
	observations []facts.Observation
	periods      []periodRow
	renames      []renameRow
	current      *string // where a table keeps the present value too
}

func loadFacts(ctx context.Context, q pg.Querier, keys []FactKey) (all []*storedFact, _ error) {
	byKey := map[FactKey]*storedFact{}
	for _, key := range keys {
		if byKey[key] == nil {
			byKey[key] = &storedFact{FactKey: key}
			all = append(all, byKey[key])
		}
	}
	b, args := &pgx.Batch{}, keyArgs(all, func(f **storedFact) FactKey { return (*f).FactKey })
	var key FactKey
	var o facts.Observation
	pg.Each(b, `
		SELECT repo_id, fact, subject, source, at, until, value, former, actor_id, actor_login
		FROM `+factKeys+` JOIN lt_observations USING (repo_id, fact, subject) ORDER BY id`, args,
		key.fields((*string)(&o.Source), &o.At, pg.NullTime(&o.Until), &o.Value, &o.Former, pg.NullInt(&o.Actor.ID), pg.NullText(&o.Actor.Login)),
		func() { byKey[key].observations = append(byKey[key].observations, o) })
	var p periodRow
	pg.Each(b, `
		SELECT n.*, nullif(valid_from, '-infinity'), nullif(valid_until, 'infinity'), value, basis, seen_at, login
		FROM `+factKeys+`, LATERAL (
			SELECT valid_from, valid_until, value, basis, seen_at, '' AS login FROM lt_periods WHERE (repo_id, fact, subject) = (n.repo_id, n.fact, n.subject)
			UNION ALL
			SELECT valid_from, valid_until, role, CASE WHEN changing THEN 'changing' ELSE 'observed' END, NULL, actor_login
			FROM lt_roles WHERE (repo_id, 'role', actor_id) = (n.repo_id, n.fact, n.subject::text)) p
		ORDER BY valid_from, valid_until`, args,
		p.fields(pg.NullTime(&p.From), pg.NullTime(&p.Until), &p.Value, (*string)(&p.Basis), pg.NullTime(&p.SeenAt), &p.login),
		func() { byKey[p.FactKey].periods = append(byKey[p.FactKey].periods, p) })
	var r renameRow
	pg.Each(b, `
		SELECT n.*, id, old_name, new_name, at, actor_id, actor_login, source = 'webhook'
		FROM `+factKeys+` JOIN lt_label_changes c ON (c.repo_id, 'label_name', c.label_id, c.kind) = (n.repo_id, n.fact, n.subject, 'renamed') ORDER BY at, id`, args,
		key.fields(&r.id, &r.From, &r.To, &r.At, pg.NullInt(&r.By.ID), pg.NullText(&r.By.Login), &r.Reported),
		func() { byKey[key].renames = append(byKey[key].renames, r) })
	var current *string
	pg.Each(b, `
		SELECT n.*, CASE fact
			WHEN 'label_name' THEN (SELECT name FROM lt_labels WHERE (repo_id, id) = (n.repo_id, n.subject))
			WHEN 'visibility' THEN (SELECT CASE WHEN seen_private THEN 'private' ELSE 'public' END FROM lt_repos WHERE id = n.repo_id)
			WHEN 'role' THEN (SELECT 'outdated' FROM lt_repos r WHERE id = n.repo_id AND n.subject = 0 AND roles_partial_during IS DISTINCT FROM `+partialDuring+`) END
		FROM `+factKeys, args, key.fields(&current), func() { byKey[key].current = current })
	return all, q.SendBatch(ctx, b).Close()
}

// factWrites is what would make the stored facts follow their observations.
type factWrites struct {
	pgx.Batch
	wrong    []FactKey
	replaced []FactKey // their periods
	periods  []periodRow
	relisted []RepoID // the times at which their lists of people were partial
}

func (w *factWrites) size() int { return w.Len() + len(w.replaced) + len(w.relisted) }

// partialDuring is, for lt_repos r, what its roles_partial_during must be.
const partialDuring = `(
	SELECT range_agg(tstzrange(nullif(valid_from, '-infinity'), nullif(valid_until, 'infinity'))) FROM lt_periods
	WHERE (repo_id, fact, value) = (r.id, 'role', '` + string(timeline.RoleUnlisted) + `'))`

func diffFacts(ctx context.Context, q pg.Querier, keys []FactKey) (*factWrites, error) {
	stored, err := loadFacts(ctx, q, keys)
	w := &factWrites{}
	for _, f := range stored {
		w.add(f)
	}
	if w.queuePeriods(); len(w.relisted) > 0 {
		w.Queue(`UPDATE lt_repos r SET roles_partial_during = `+partialDuring+` WHERE id = ANY($1::integer[])`, w.relisted)
	}
	return w, err
}

func deriveFacts(ctx context.Context, tx pgx.Tx, keys []FactKey) error {
	w, err := diffFacts(ctx, tx, keys)
	if err != nil || w.Len() == 0 {
		return err
	}
	return tx.SendBatch(ctx, &w.Batch).Close()
}

func (w *factWrites) add(f *storedFact) {
	whileChanging := facts.KeepOld
	if f.Fact == factRole {
		whileChanging = func(old, next string) string { return string(timeline.Role(old).Higher(timeline.Role(next))) }
	}
	history, before := facts.Derive(f.observations, whileChanging), w.size()
	if periods := f.periodRows(history.Periods); !slices.EqualFunc(f.periods, periods, periodRow.equal) {
		w.replaced, w.periods = append(w.replaced, f.FactKey), append(w.periods, periods...)
	}
	outdated := f.current != nil && len(history.Periods) > 0 && *f.current != history.Current()
	switch {
	case f.Fact == factLabelName:
		if queueRenames(&w.Batch, f.FactKey, f.renames, history.Changes); outdated {
			w.Queue(`UPDATE lt_labels SET name = $3 WHERE repo_id = $1 AND id = $2`, f.Repo, f.Subject, history.Current())
			w.Queue(labelsRenamed, f.Repo)
		}
	case f.Fact == factRole && f.Subject == everyoneElse && (outdated || w.size() > before):
		w.relisted = append(w.relisted, f.Repo)
	case outdated:
		w.Queue(`UPDATE lt_repos SET seen_private = $2 WHERE id = $1`, f.Repo, history.Current() != public)
	}
	if w.size() > before {
		w.wrong = append(w.wrong, f.FactKey)
	}
}

func (f *storedFact) periodRows(periods []facts.Period) (rows []periodRow) {
	if f.isAccountsRole() {
		return f.roleRows(periods)
	}
	for _, p := range periods {
		if p.Until.IsZero() || p.Until.After(p.From) {
			rows = append(rows, periodRow{FactKey: f.FactKey, Period: p})
		}
	}
	return rows
}

func (w *factWrites) queuePeriods() {
	if len(w.replaced) == 0 {
		return
	}
	keys := keyArgs(w.replaced, (*FactKey).key)
	w.Queue(`DELETE FROM lt_periods p USING `+factKeys+` WHERE (p.repo_id, p.fact, p.subject) = (n.repo_id, n.fact, n.subject)`, keys...)
	w.Queue(`DELETE FROM lt_roles p USING `+factKeys+` WHERE (p.repo_id, 'role', p.actor_id) = (n.repo_id, n.fact, n.subject::text)`, keys...)
	type P = periodRow
	times := func(field func(*P) time.Time) []zeronull.Timestamptz {
		return slicex.Map(w.periods, func(p *P) zeronull.Timestamptz { return pg.OrNull(field(p)) })
	}
	w.Queue(`
		WITH wanted AS (
			SELECT *, coalesce(since, '-infinity') AS valid_from, coalesce(until, 'infinity') AS valid_until, fact = 'role' AND subject <> 0 AS of_account
			FROM `+pg.Arrays(keyColumns+`, since timestamptz, until timestamptz, seen_at timestamptz, value text, basis text, login text`)+`),
		roles AS (
			INSERT INTO lt_roles (repo_id, actor_id, valid_from, valid_until, changing, role, actor_login)
			SELECT repo_id, subject::text, valid_from, valid_until, basis = 'changing', value, login FROM wanted WHERE of_account)
		INSERT INTO lt_periods (repo_id, fact, subject, valid_from, valid_until, value, basis, seen_at)
		SELECT repo_id, fact, subject, valid_from, valid_until, value, basis, seen_at FROM wanted WHERE NOT of_account`,
		keyArgs(w.periods, (*P).key,
			times(func(p *P) time.Time { return p.From }), times(func(p *P) time.Time { return p.Until }), times(func(p *P) time.Time { return p.SeenAt }),
			slicex.Map(w.periods, func(p *P) string { return p.Value }),
			slicex.Map(w.periods, func(p *P) string { return string(p.Basis) }),
			slicex.Map(w.periods, func(p *P) string { return p.login }))...)
}

// factsOf returns the keys of all that is observed or derived of a repository.
func factsOf(ctx context.Context, q pg.Querier, repo RepoID) ([]FactKey, error) {
	return pg.List(ctx, q, pgx.RowToStructByPos[FactKey], `
		SELECT repo_id, fact, subject FROM lt_observations WHERE repo_id = $1
		UNION SELECT repo_id, fact, subject FROM lt_periods WHERE repo_id = $1
		UNION SELECT repo_id, 'role', actor_id::bigint FROM lt_roles WHERE repo_id = $1
		ORDER BY 2, 3`, repo)
}

// CheckFacts returns the facts of a repository of which something is stored that their
// observations do not yield. It writes nothing.
func (s *Store) CheckFacts(ctx context.Context, repo RepoID) (wrong []FactKey, err error) {
	err = pgx.BeginTxFunc(ctx, s.DB.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		keys, err := factsOf(ctx, tx, repo)
		if err != nil {
			return err
		}
		w, err := diffFacts(ctx, tx, keys)
		wrong = w.wrong
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("check periods: %w", err)
	}
	return wrong, nil
}

// RederiveFacts makes a repository's periods follow its observations.
func (s *Store) RederiveFacts(ctx context.Context, repo RepoID) error {
	return s.changeNames(ctx, func(n *namesTx) error {
		if err := n.lock(ctx, repo); err != nil {
			return err
		}
		if err := n.exec(ctx, `SELECT FROM lt_repos WHERE id = $1 FOR NO KEY UPDATE`, repo); err != nil { // as a listing of roles does
			return err
		}
		keys, err := factsOf(ctx, n.tx, repo)
		if err != nil {
			return err
		}
		return deriveFacts(ctx, n.tx, keys)
	})
}

// deriveMigratedFacts derives the repositories that have observations and no periods.
func (s *Store) deriveMigratedFacts(ctx context.Context) error {
	repos, err := pg.List(ctx, s.DB, pgx.RowTo[RepoID], `
		SELECT id FROM lt_repos r WHERE NOT EXISTS (SELECT FROM lt_periods WHERE repo_id = r.id) AND EXISTS (SELECT FROM lt_observations WHERE repo_id = r.id)`)
	for i := 0; i < len(repos) && err == nil; i++ {
		err = s.RederiveFacts(ctx, repos[i])
	}
	return err
}
