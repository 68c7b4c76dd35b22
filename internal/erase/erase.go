// Package erase replaces one person's login and id with a stand-in, wherever they are stored.
//
// The account is first added to the erased, after which package store lets none of it in and
// derives nothing from it. What is stored is then rewritten, a few targets to a transaction.
// That step replaces whoever is erased, so running it again finishes one that was interrupted.
package erase

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Options say whom to erase.
type Options struct {
	Name       Name
	GitHubHost string // of the rows that a mirror wrote
	Write      bool   // if not, nothing is changed
	Progress   func(done, total int)
}

// Report is what an erasure changes.
type Report struct {
	Erased  bool           `json:"erased"`
	Account string         `json:"account"`
	Logins  []string       `json:"logins"`
	StandIn string         `json:"stand_in,omitempty"`
	Tables  map[string]int `json:"mentions"` // by table
	// SharedLogins have been another account's too, so rows with no id keep them.
	SharedLogins []string `json:"shared_logins"`
	// Repos are named after the account, and keep their names.
	Repos []string `json:"repos"`
}

type eraser struct {
	Options
	store  *store.Store
	places []place
}

// Run erases an account.
func Run(ctx context.Context, s *store.Store, o Options) (Report, error) {
	e := eraser{Options: o, store: s}
	var err error
	if e.places, err = findPlaces(ctx, s.DB); err != nil {
		return Report{}, err
	}
	report, account, err := e.plan(ctx)
	if err != nil || !o.Write {
		return report, err
	}
	if err := s.DB.Transact(ctx, func(tx pgx.Tx) error { return e.begin(ctx, tx, account) }); err != nil {
		return report, err
	}
	if err := e.finish(ctx); err != nil {
		return report, err
	}
	if account != nil {
		erased, err := store.ReadErased(ctx, s.DB)
		if err != nil {
			return report, err
		}
		report.StandIn = erased.Find(account.Host, timeline.Actor{ID: account.ID, Login: o.Name.Login}).Actor().Login
	}
	report.Erased = true
	return report, nil
}

func (e *eraser) mentions(ctx context.Context, q pg.Querier, places []place) (map[place][]mention, error) {
	found := map[place][]mention{}
	for _, p := range places {
		var err error
		if found[p], err = pg.List(ctx, q, pgx.RowToStructByPos[mention], p.mentionsSQL(), pgx.NamedArgs{"github": e.GitHubHost}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (m mention) actor() timeline.Actor { return store.ActorOf(m.ID, m.Login) }

// plan finds the account, which is nil if it is among the erased already.
func (e *eraser) plan(ctx context.Context) (r Report, _ *store.Account, err error) {
	erased, err := store.ReadErased(ctx, e.store.DB)
	if err != nil {
		return r, nil, err
	}
	byPlace, err := e.mentions(ctx, e.store.DB, e.places)
	if err != nil {
		return r, nil, err
	}
	isErased := func(m mention) bool { return erased.Find(m.Host, m.actor()) != 0 }
	others := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(byPlace))...), isErased)
	r = Report{Account: e.Name.String(), Logins: []string{}, Tables: map[string]int{}, SharedLogins: []string{}, Repos: []string{}}
	count := func(changes func(mention) bool) {
		for p, mentions := range byPlace {
			for _, m := range mentions {
				if changes(m) {
					r.Tables[p.table] += m.Count
				}
			}
		}
	}

	found := findAccounts(e.Name, others)
	if len(found) > 1 {
		return r, nil, ambiguous(e.Name, found, others)
	}
	if len(found) == 0 {
		hosts, err := pg.List(ctx, e.store.DB, pgx.RowTo[string], `SELECT host FROM lt_repos UNION SELECT $1`, e.GitHubHost)
		for _, host := range hosts {
			if n := erased.Find(host, store.ActorOf(e.Name.ID, e.Name.Login)); n != 0 && (e.Name.Host == "" || e.Name.Host == host) {
				r.StandIn = n.Actor().Login
			}
		}
		if count(isErased); err == nil && r.StandIn == "" {
			err = timeline.Errorf(timeline.ErrNotFound, "nothing that is stored names the account %s: check the login, or write id:123", e.Name)
		}
		return r, nil, err
	}

	account, shared := describe(found[0], others)
	r.Account, r.Logins, r.SharedLogins = found[0].String(), append(append(r.Logins, account.Logins...), shared...), append(r.SharedLogins, shared...)
	count(func(m mention) bool {
		return found[0].fits(m) || (m.ID == "" && slices.ContainsFunc(account.Logins, func(login string) bool { return Name{Host: account.Host, Login: login}.fits(m) }))
	})
	r.Repos, err = pg.List(ctx, e.store.DB, pgx.RowTo[string], `
		SELECT DISTINCT r.full_name FROM lt_repos r JOIN lt_repo_names n ON n.repo_id = r.id, unnest($2::text[]) login
		WHERE r.host = $1 AND (starts_with(n.name, lower(login) || '/') OR starts_with(n.name, lower(r.host || '/' || login) || '/')) ORDER BY 1`, account.Host, r.Logins)
	return r, &account, err
}

// stale is what some places still hold of erased accounts, and what is to stand for it.
type stale struct {
	places []place
	args   pgx.NamedArgs
}

func (e *eraser) findStale(ctx context.Context, q pg.Querier, places []place) (stale, error) {
	erased, err := store.ReadErased(ctx, q)
	if err != nil {
		return stale{}, err
	}
	byPlace, err := e.mentions(ctx, q, places)
	var s stale
	var hosts, ids, logins, newLogins []string
	var newIDs []int64
	seen := map[mention]bool{}
	for _, p := range places {
		mentions := slices.DeleteFunc(byPlace[p], func(m mention) bool { return erased.Find(m.Host, m.actor()) == 0 })
		if len(mentions) > 0 {
			s.places = append(s.places, p)
		}
		for _, m := range mentions {
			if m.Count = 0; !seen[m] {
				seen[m] = true
				masked := erased.Mask(m.Host, m.actor())
				hosts, ids, logins = append(hosts, m.Host), append(ids, m.ID), append(logins, m.Login)
				newIDs, newLogins = append(newIDs, masked.ID), append(newLogins, masked.Login)
			}
		}
	}
	s.args = pgx.NamedArgs{"github": e.GitHubHost, "hosts": hosts, "ids": ids, "logins": logins, "new_ids": newIDs, "new_logins": newLogins}
	return s, err
}

// begin adds the account, if any, to the erased. It rewrites the repositories' own tables in the
// same transaction, or a listing between the two would record that one person left and another came.
func (e *eraser) begin(ctx context.Context, tx pgx.Tx, account *store.Account) error {
	if account != nil {
		if err := store.AddErased(ctx, tx, *account); err != nil {
			return err
		}
	}
	s, err := e.findStale(ctx, tx, slices.DeleteFunc(slices.Clone(e.places), func(p place) bool { return p.target != "" }))
	if err != nil {
		return err
	}
	b := &pgx.Batch{}
	// A mirror may have listed the account again, beside its stand-in.
	b.Queue(`DELETE FROM maintainers t USING `+replacements+`
		WHERE t.github_id = n.id AND @github = n.host AND EXISTS (SELECT FROM maintainers WHERE repo_full_name = t.repo_full_name AND github_id = n.new_id::text)`, s.args)
	for _, p := range s.places {
		b.Queue(p.replaceSQL(`true`), s.args)
	}
	b.Queue(`UPDATE lt_observations SET subject = actor_id WHERE fact = 'role' AND subject <> actor_id`)
	// The lists of people are kept only to save requests.
	b.Queue(`DELETE FROM lt_rosters`)
	b.Queue(`DELETE FROM lt_owner_rosters`)
	if err := tx.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	return rewriteAlerts(ctx, tx)
}

const (
	targetsAtOnce = 200
	maxPasses     = 5
)

// finish rewrites the targets until a search finds nothing. It takes more than one pass only
// if rows have moved, or another program has written some.
func (e *eraser) finish(ctx context.Context) error {
	ofTargets := slices.DeleteFunc(slices.Clone(e.places), func(p place) bool { return p.target == "" })
	for range maxPasses {
		s, err := e.findStale(ctx, e.store.DB, ofTargets)
		if err != nil {
			return err
		}
		if len(s.places) == 0 {
			return e.store.DB.Transact(ctx, func(tx pgx.Tx) error { return rewriteAlerts(ctx, tx) })
		}
		if err := e.rewriteTargets(ctx, s); err != nil {
			return err
		}
	}
	return errors.New("another program keeps writing the account to label_events: erase it there, and run this again")
}

func (e *eraser) rewriteTargets(ctx context.Context, s stale) error {
	var targets []store.TargetID
	for _, p := range s.places {
		if p.table == "label_events" {
			if _, err := e.store.DB.Exec(ctx, p.replaceSQL(`t.target_id IS NULL`), s.args); err != nil {
				return err
			}
		}
		found, err := pg.List(ctx, e.store.DB, pgx.RowTo[store.TargetID], p.targetsSQL(), s.args)
		if err != nil {
			return err
		}
		targets = append(targets, found...)
	}
	slices.Sort(targets)
	targets = slices.Compact(targets)
	done := 0
	for ids := range slices.Chunk(targets, targetsAtOnce) {
		s.args["targets"] = ids
		err := e.store.Rewrite(ctx, ids, func(b *pgx.Batch) {
			b.Queue(`SELECT FROM lt_targets WHERE id = ANY ($1) ORDER BY id FOR UPDATE`, ids)
			for _, p := range s.places {
				b.Queue(p.replaceSQL(`t.`+p.target+` = ANY (@targets)`), s.args)
			}
		})
		if err != nil {
			return err
		}
		done += len(ids)
		e.Progress(done, len(targets))
	}
	return nil
}
