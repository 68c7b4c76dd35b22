package dedup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/config"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// intakePeriod is how often a server looks for rows. A notification would make the mirror's
// commits take turns, and fail them if its queue filled.
const intakePeriod = time.Second

// Intake takes in the rows that another writer adds, from a database's first dedup until an undo.
type Intake struct {
	Store    *store.Store
	Settings config.Settings
}

// Run takes rows in until ctx ends. It leaves the work to any other process that is at it.
func (in Intake) Run(ctx context.Context, log *slog.Logger) {
	var reported string
	for ticks := time.Tick(intakePeriod); ; {
		err := in.pass(ctx, func(work func(context.Context) error) error {
			return in.Store.DB.WithLease(ctx, pg.LockSchema, pg.Importing, time.Millisecond, func(ctx context.Context, _ *pg.Lease) error { return work(ctx) })
		})
		switch {
		case err == nil:
			reported = ""
		case ctx.Err() == nil && !errors.Is(err, pg.ErrLeaseHeld) && err.Error() != reported:
			reported = err.Error()
			log.Warn("another writer's rows wait to be taken in; trying again", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// Once takes in the rows that wait now.
func (in Intake) Once(ctx context.Context) error {
	err := in.pass(ctx, func(work func(context.Context) error) error {
		return in.Store.DB.Exclusively(ctx, pg.Importing, func() {}, work)
	})
	if err != nil {
		return fmt.Errorf("take in another writer's rows: %w", err)
	}
	return nil
}

// pass looks for work, and only if there is any takes the lease, under which no undo can run.
func (in Intake) pass(ctx context.Context, withLease func(work func(context.Context) error) error) error {
	m := &mirrorDB{Options: Options{Settings: in.Settings}, store: in.Store, adopted: true, intake: true}
	if enabled, err := pg.One[bool](ctx, in.Store.DB, `SELECT EXISTS (SELECT FROM lt_intake WHERE enabled)`); err != nil || !enabled {
		return err
	}
	waiting, err := m.countWaiting(ctx)
	if err != nil {
		return err
	}
	if _, changed, err := m.mirrorNames(ctx); err != nil || (!changed && len(waiting) == 0) {
		return err
	}
	return withLease(m.takeIn)
}

func (m *mirrorDB) takeIn(ctx context.Context) (err error) {
	if m.extraColumns, err = extraColumns(ctx, m.store.DB); err != nil {
		return err
	}
	if err := m.copyNames(ctx); err != nil {
		return err
	}
	waiting, err := m.countWaiting(ctx)
	if err != nil {
		return err
	}
	repos, err := m.survey(ctx, waiting)
	if err != nil {
		return err
	}
	var failures []error
	for spans, err := range m.batches(ctx, repos) {
		if err != nil {
			return err
		}
		failures = append(failures, m.importAroundFailures(ctx, spans))
	}
	return errors.Join(append(failures, m.track(ctx, repos))...)
}

// importAroundFailures halves a batch that fails, so that a target that is locked holds up no other.
func (m *mirrorDB) importAroundFailures(ctx context.Context, spans []span) error {
	_, failure := (&importBatch{mirrorDB: m, spans: spans}).run(ctx)
	if failure == nil || ctx.Err() != nil || pg.Unavailable(failure) {
		return failure
	}
	if len(spans) == 1 {
		s := spans[0]
		numbers, err := pg.List(ctx, m.store.DB, pgx.RowTo[int32], `
			SELECT DISTINCT target_number FROM label_events
			WHERE target_id IS NULL AND repo_full_name = ANY($1) AND target_number BETWEEN $2 AND $3 ORDER BY 1`, s.repo.spellings, s.from, s.to)
		if err != nil || len(numbers) < 2 {
			return errors.Join(failure, err)
		}
		middle := numbers[len(numbers)/2]
		spans = []span{{repo: s.repo, from: s.from, to: middle - 1}, {repo: s.repo, from: middle, to: s.to}}
	}
	return errors.Join(m.importAroundFailures(ctx, spans[:len(spans)/2]), m.importAroundFailures(ctx, spans[len(spans)/2:]))
}

// countWaiting counts, by name, the rows that the intake is to take in.
func (m *mirrorDB) countWaiting(ctx context.Context) ([]spelling, error) {
	names, err := pg.List(ctx, m.store.DB, pgx.RowTo[string], `SELECT name FROM lt_waiting_repos WHERE lt_is_taken_in(name)`)
	if names = slices.DeleteFunc(names, func(name string) bool { return !m.isRepoName(name) }); err != nil || len(names) == 0 {
		return nil, err
	}
	return pg.List(ctx, m.store.DB.Merges, pgx.RowToStructByPos[spelling], `
		SELECT repo_full_name, 0, count(*), 0 FROM label_events
		WHERE target_id IS NULL AND repo_full_name = ANY($1) AND `+m.isUnderstood()+` GROUP BY 1 ORDER BY 3 DESC, 1`, names)
}

// mirrorNames returns the names in the mirror's table repos whose rows are taken in, and
// whether the stored ones differ.
func (m *mirrorDB) mirrorNames(ctx context.Context) (names []string, changed bool, err error) {
	if found, err := hasColumns(ctx, m.store.DB, "repos", "repo_full_name", "registered"); err != nil || !found {
		return nil, false, err
	}
	err = m.store.DB.QueryRow(ctx, `
		SELECT theirs, theirs <> ARRAY(SELECT name::text FROM lt_mirror_names ORDER BY name COLLATE "C")
		FROM (SELECT ARRAY(SELECT name FROM (SELECT DISTINCT repo_full_name::text AS name FROM repos) r
		                   WHERE name IN (TABLE lt_mirror_names) OR lt_is_taken_in(name) ORDER BY name COLLATE "C") OFFSET 0) n (theirs)`).Scan(&names, &changed)
	return names, changed, err
}

// copyNames has the mirror's two views answer under the names that it has now.
func (m *mirrorDB) copyNames(ctx context.Context) error {
	names, changed, err := m.mirrorNames(ctx)
	if err != nil || !changed {
		return err
	}
	return m.store.SetMirrorNames(ctx, names)
}

// setIntake turns the intake on or off for what Options.Repos names, which repos are.
func (m *mirrorDB) setIntake(ctx context.Context, repos []*mirrorRepo, enabled bool) error {
	if m.DryRun {
		return nil
	}
	var names []string
	if len(m.Repos) > 0 {
		for _, r := range repos {
			names = append(append(names, r.name), r.spellings...)
		}
	}
	if err := m.store.SetIntake(ctx, names, enabled); err != nil {
		return err
	}
	return m.copyNames(ctx)
}
