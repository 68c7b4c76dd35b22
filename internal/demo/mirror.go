package demo

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/config"
	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// runningMirror is a mirror that owns the database before labeltrail comes, and is never switched off.
type runningMirror struct {
	mirror.History
	world *forge.World
	db    *pgxpool.Pool

	converted dedup.Counts
	later     int // rows that it wrote after that
}

func newRunningMirror(world *forge.World, seed uint64, now time.Time) *runningMirror {
	world.Clock.Set(now.Add(-10 * day))
	history := mirror.Generate(world, mirror.Options{Seed: seed, Owner: "mirrored", Targets: 20, Steps: 150, Faults: .02, Backfills: 3, LabelChanges: 1})
	return &runningMirror{History: history, world: world}
}

// convert gives an empty database the mirror's schema and the first half of its rows, and runs dedup.
func (m *runningMirror) convert(ctx context.Context, db *store.Store, settings config.Settings) error {
	m.db = db.DB.Pool
	if _, err := m.db.Exec(ctx, mirror.Schema); err != nil {
		return err
	}
	if _, err := m.db.Exec(ctx, `INSERT INTO repos VALUES ($1, NULL, true)`, m.Repo.FullName()); err != nil {
		return err
	}
	if err := mirror.Copy(ctx, m.db, "label_events", m.Rows[:len(m.Rows)/2]); err != nil {
		return err
	}
	report, err := dedup.Run(ctx, db, dedup.Options{
		Settings: settings, Say: func(string) {}, Progress: func(string, int, int) {}, Changed: func(dedup.ViewChange) error { return nil },
	})
	m.converted = report.Total
	return err
}

// writeOn writes all its rows, the first half for the second time, and waits for the server to take them in.
func (m *runningMirror) writeOn(ctx context.Context) error {
	for _, row := range m.Rows {
		tag, err := m.db.Exec(ctx, mirror.Insert, row.Values()...)
		if err != nil {
			return err
		}
		m.later += int(tag.RowsAffected())
	}
	for {
		waiting, err := pg.One[bool](ctx, m.db, `SELECT EXISTS (SELECT FROM lt_waiting_repos)`)
		if err != nil || !waiting {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// target is the one that keepWriting changes.
func (m *runningMirror) target() *forge.Target {
	return m.Rows[slices.IndexFunc(m.Rows, func(r mirror.Row) bool { return r.Event != nil })].Event.Target
}

// keepWriting toggles a label until ctx ends, and writes both of a mirror's rows for each action.
func (m *runningMirror) keepWriting(ctx context.Context) error {
	target, label := m.target(), m.Repo.Labels[0]
	by := m.world.NewAccount("tern", forge.User)
	for {
		e := m.world.AddLabel(target, label, by)
		if e == nil {
			e = m.world.RemoveLabel(target, label, by)
		}
		row := mirror.Row{Repo: m.Repo.FullName(), Type: target.Type, Number: target.Number, Label: label.Name, Action: e.Action, ActorID: by.ID, Login: by.Login}
		for _, row.At = range []time.Time{time.Now().Truncate(time.Millisecond), e.At.Truncate(time.Second)} {
			if _, err := m.db.Exec(ctx, mirror.Insert, row.Values()...); err != nil && ctx.Err() == nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(livePace):
		}
	}
}
