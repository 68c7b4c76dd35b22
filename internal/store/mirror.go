package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Mirror is a database that a mirror has written to, as dedup works on it.
type Mirror struct {
	store   *Store
	host    string
	owners  timeline.Owners
	dryRun  bool
	adopted bool
	extras  []string // the columns of label_events that are neither the mirror's nor ours
}

// MirrorOptions say how a mirror's database is worked on.
type MirrorOptions struct {
	Host   string          // the GitHub that it mirrors
	Owners timeline.Owners // whose repositories may be tracked
	DryRun bool            // write nothing, and adopt nothing
	Say    func(string)    // told of anything that takes a while
}

// WithMirror calls fn once no other process is converting the database.
func (s *Store) WithMirror(ctx context.Context, o MirrorOptions, fn func(*Mirror) error) error {
	work := func() error {
		schema, err := s.DB.Schema(ctx)
		switch {
		case err != nil:
		case schema.Foreign:
			err = s.CheckShape(ctx)
		case schema.Have == 0:
			err = errors.New("this database has no label_events table, so there is nothing to convert: check DATABASE_URL, or set up a new database with `labeltrail migrate`")
		case o.DryRun:
			err = schema.Check()
		default:
			err = s.Migrate(ctx)
		}
		if err != nil {
			return err
		}
		m := &Mirror{store: s, host: o.Host, owners: o.Owners, dryRun: o.DryRun, adopted: !schema.Foreign}
		known := append(pg.Column(mirrorRows, func(a *attribute) string { return a.Name }), addedColumns...)
		m.extras, err = pg.List(ctx, s.DB, pgx.RowTo[string], `
			SELECT quote_ident(attname) FROM pg_attribute
			WHERE attrelid = 'label_events'::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname::text <> ALL($1)`, known)
		if err != nil {
			return err
		}
		return fn(m)
	}
	if o.DryRun {
		return work()
	}
	return s.DB.Exclusively(ctx, pg.Importing, func() { o.Say("waiting for another dedup to end") }, work)
}

// Adopt takes the mirror's tables over, unless this is a dry run.
func (m *Mirror) Adopt(ctx context.Context, adopting func()) error {
	if m.dryRun || m.adopted {
		return nil
	}
	m.adopted = true
	return m.store.Adopt(ctx, adopting)
}

// Adopted reports whether the tables are ours already.
func (m *Mirror) Adopted() bool { return m.adopted }

// external returns the condition for the rows of label_events that are not yet ours.
func (m *Mirror) external() string {
	if m.adopted {
		return `target_id IS NULL`
	}
	return `true`
}

// MirrorRepo is a repository that the mirror has rows of, or has registered.
type MirrorRepo struct {
	Name      string   // as its rows will spell it
	Spellings []string // as they do
	Own       int      // rows that are ours already
	Waiting   int      // rows to be looked at
	Unplaced  int      // rows that name no target
	Tracked   bool     // it is to be tracked, and is not yet

	valid, stored, imported bool
	installation            int64
}

// Survey returns the mirror's repositories, by name: all, or those that have any of some names.
func (m *Mirror) Survey(ctx context.Context, only []string) ([]*MirrorRepo, error) {
	type spelling struct {
		Name                   string
		Own, Waiting, Unplaced int
	}
	// The spelling of most webhook rows comes first: the provider chose those.
	spellings, err := pg.List(ctx, m.store.DB, pgx.RowToStructByPos[spelling], `
		SELECT repo_full_name, count(*) FILTER (WHERE NOT `+m.external()+`),
		       count(*) FILTER (WHERE `+m.external()+` AND target_number > 0),
		       count(*) FILTER (WHERE `+m.external()+` AND (target_number > 0) IS NOT TRUE)
		FROM label_events GROUP BY 1 ORDER BY count(*) FILTER (WHERE "timestamp" <> "timestamp"::timestamptz(0)) DESC, count(*) DESC, 1`)
	if err != nil {
		return nil, fmt.Errorf("count label_events: %w", err)
	}
	registered, hasRegister, err := m.registered(ctx)
	if err != nil {
		return nil, fmt.Errorf("read repos: %w", err)
	}
	stored, err := m.storedRepos(ctx)
	if err != nil {
		return nil, fmt.Errorf("find repositories: %w", err)
	}
	key := func(name string) string {
		return strings.ToLower(cmp.Or(stored[strings.ToLower(name)].FullName, name))
	}
	repos := map[string]*MirrorRepo{}
	repo := func(name string) *MirrorRepo {
		if repos[key(name)] == nil {
			s := stored[strings.ToLower(name)]
			ref, err := timeline.ParseRef(name, m.host)
			repos[key(name)] = &MirrorRepo{
				Name: cmp.Or(s.FullName, name), stored: s.FullName != "", imported: s.HasImports,
				valid: err == nil && ref == timeline.Ref{Platform: timeline.GitHub, FullName: name},
			}
		}
		return repos[key(name)]
	}
	track := func(r *MirrorRepo) {
		r.Tracked = r.valid && (!r.stored || stored[key(r.Name)].Dormant) && m.owners.Allow(timeline.Repo{FullName: r.Name}.Owner())
	}
	for _, s := range spellings {
		r := repo(s.Name)
		r.Spellings, r.Own, r.Unplaced = append(r.Spellings, s.Name), r.Own+s.Own, r.Unplaced+s.Unplaced
		if r.valid {
			r.Waiting += s.Waiting
		} else {
			r.Unplaced += s.Waiting
		}
		if !hasRegister && r.Waiting > 0 {
			track(r)
		}
	}
	for _, reg := range registered {
		r := repo(reg.Name)
		r.installation = reg.Installation
		track(r)
	}
	chosen := repos
	if len(only) > 0 {
		chosen = map[string]*MirrorRepo{}
		for _, name := range only {
			if chosen[key(name)] = repos[key(name)]; repos[key(name)] == nil {
				return nil, timeline.Errorf(timeline.ErrNotFound, "label_events has no rows of %s: check the name given to --repo", name)
			}
		}
	} else {
		maps.DeleteFunc(chosen, func(_ string, r *MirrorRepo) bool { return r.Waiting+r.Unplaced == 0 && !r.Tracked && !r.imported })
	}
	return pg.Column(slices.Sorted(maps.Keys(chosen)), func(key *string) *MirrorRepo { return chosen[*key] }), nil
}

type registration struct {
	Name         string
	Installation int64
}

// hasColumns reports whether one of the mirror's other tables is there, as we know it.
func (m *Mirror) hasColumns(ctx context.Context, table string, names ...string) (bool, error) {
	have, err := attributes(ctx, m.store.DB, table)
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := findAttribute(have, name)
		return !found
	}), err
}

func (m *Mirror) registered(ctx context.Context) (repos []registration, hasRegister bool, err error) {
	if hasRegister, err = m.hasColumns(ctx, "repos", "repo_full_name", "registered"); err != nil || !hasRegister {
		return nil, false, err
	}
	repos, err = pg.List(ctx, m.store.DB, pgx.RowToStructByPos[registration], `
		SELECT repo_full_name, coalesce((to_jsonb(r) ->> 'installation_id')::bigint, 0) FROM repos r WHERE registered ORDER BY 1`)
	return repos, true, err
}

type storedRepo struct {
	FullName   string
	HasImports bool
	Dormant    bool // only a mirror has told of it, and had not registered it
}

// storedRepos returns our repositories by each of their names, in lower case.
func (m *Mirror) storedRepos(ctx context.Context) (map[string]storedRepo, error) {
	stored := map[string]storedRepo{}
	if !m.adopted {
		return stored, nil
	}
	var name string
	var r storedRepo
	b := &pgx.Batch{}
	pg.Each(b, `
		SELECT n.name, r.full_name, r.has_imports, r.provider_id IS NULL AND r.tracking = 'released'
		FROM lt_repo_names n JOIN lt_repos r ON r.id = n.repo_id`, nil,
		[]any{&name, &r.FullName, &r.HasImports, &r.Dormant}, func() { stored[name] = r })
	return stored, m.store.DB.SendBatch(ctx, b).Close()
}

// Track starts following the repositories that the survey says are to be tracked.
func (m *Mirror) Track(ctx context.Context, repos []*MirrorRepo) error {
	repos = slices.DeleteFunc(slices.Clone(repos), func(r *MirrorRepo) bool { return m.dryRun || !r.Tracked })
	for chunk := range slices.Chunk(repos, accountBatch) {
		err := m.store.changeNames(ctx, func(n *names) error {
			for _, r := range chunk {
				id, err := m.ensure(ctx, n, r)
				if err != nil {
					return err
				}
				if err := n.exec(ctx, `UPDATE lt_repos SET tracking = 'tracked' WHERE id = $1 AND tracking = 'released'`, id); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("track the registered repositories: %w", err)
		}
	}
	return nil
}

// ensure finds or stores a repository by name. It counts as private until a read says more.
func (m *Mirror) ensure(ctx context.Context, n *names, repo *MirrorRepo) (RepoID, error) {
	r, found, err := findRepo(ctx, n.tx, `r.id = (SELECT repo_id FROM lt_repo_names WHERE name = lower($1))`, repo.Name)
	if err == nil && !found {
		r, err = n.addRepo(ctx, Repo{Tracking: Released, Repo: timeline.Repo{
			RepoKey: timeline.RepoKey{Host: m.host}, Platform: timeline.GitHub, FullName: repo.Name, Private: true, Installation: repo.installation,
		}})
	}
	return r.ID, err
}

// claimChunk is how many delivery ids one transaction copies.
const claimChunk = 10_000

// KeepDeliveries claims the deliveries that the mirror has processed, so that a
// redelivery is a repeat to us too. It returns how many were new.
func (m *Mirror) KeepDeliveries(ctx context.Context) (kept int, err error) {
	if found, err := m.hasColumns(ctx, "webhook_deliveries", "delivery_id", "processed_at"); err != nil || !found {
		return 0, err
	}
	fresh := `SELECT delivery_id FROM chunk`
	if m.adopted {
		fresh += ` WHERE NOT EXISTS (SELECT FROM processed_events WHERE event_id = delivery_id COLLATE "C" AND platform = 'github')`
	}
	if !m.dryRun {
		fresh = `INSERT INTO processed_events (event_id, platform)
			SELECT delivery_id, 'github' FROM chunk ORDER BY delivery_id COLLATE "C" ON CONFLICT DO NOTHING RETURNING 1`
	}
	for after := new(""); after != nil; {
		var n int
		from := *after
		err := m.store.DB.Transact(ctx, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, `
				WITH chunk AS (SELECT delivery_id FROM webhook_deliveries WHERE delivery_id > $1 AND processed_at IS NOT NULL ORDER BY 1 LIMIT $2),
				fresh AS (`+fresh+`)
				SELECT (SELECT max(delivery_id) FROM chunk), (SELECT count(*) FROM fresh)`, from, claimChunk).Scan(&after, &n)
		})
		if err != nil {
			return kept, fmt.Errorf("copy webhook_deliveries: %w", err)
		}
		kept += n
	}
	return kept, nil
}

// Analyze renews the statistics of the tables that an import or its undoing has rewritten.
func (m *Mirror) Analyze(ctx context.Context) error {
	if m.dryRun {
		return nil
	}
	_, err := m.store.DB.Exec(ctx, `ANALYZE label_events, lt_imports, lt_repos, lt_labels, lt_targets, lt_intervals, lt_signs`)
	return err
}
