package dedup

import (
	"context"
	"fmt"
	"slices"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// spanResult is what an import did to a span.
type spanResult struct {
	Counts
	changes []ViewChange
}

// importBatch is one transaction of an import.
type importBatch struct {
	*mirrorDB
	spans []span

	// Set by read, afresh each time that the transaction starts over.
	targets map[store.TargetID]*externalTarget
	results []spanResult // of each span
}

// externalTarget is the external rows of one target.
type externalTarget struct {
	span int
	repo string // as it is stored
	rows []externalRow
}

// run takes in the spans' rows and reconciles their targets, in one transaction.
func (b *importBatch) run(ctx context.Context) ([]store.ImportResult, error) {
	imported, err := b.store.Import(ctx, store.Import{
		Mode: b.importMode(), Repos: slicex.Map(b.spans, func(s *span) string { return s.repo.name }),
		ExtraColumns: b.extraColumns, Prepare: b.prepare, Read: b.read,
	})
	if err != nil {
		return nil, fmt.Errorf("convert rows of %s: %w", b.spans[0].repo.name, err)
	}
	return imported, nil
}

// importSpans runs a batch, and works out what it did to each span for the report.
func (m *mirrorDB) importSpans(ctx context.Context, spans []span) ([]spanResult, error) {
	b := &importBatch{mirrorDB: m, spans: spans}
	imported, err := b.run(ctx)
	if err != nil {
		return nil, err
	}
	for _, result := range imported {
		b.record(result)
	}
	return b.results, nil
}

func (m *mirrorDB) importMode() store.ImportMode {
	switch {
	case m.intake:
		return store.ImportLive
	case !m.DryRun:
		return store.ImportWrites
	case m.adopted:
		return store.ImportDryRun
	}
	return store.ImportUnadopted
}

// prepare stores the spans' repositories and label names.
func (b *importBatch) prepare(ctx context.Context) error {
	labelNames, err := b.labelNames(ctx, b.spans)
	if err != nil {
		return err
	}
	repos := make([]store.ImportRepo, len(b.spans))
	for i, s := range b.spans {
		repos[i] = store.ImportRepo{Repo: b.describe(s.repo), LabelNames: labelNames[i]}
	}
	return b.store.PrepareImport(ctx, repos)
}

// read groups the spans' external rows by target, and returns those that can be imported.
func (b *importBatch) read(ctx context.Context, q pg.Querier, repos []store.Repo) ([]store.ImportTarget, error) {
	b.targets, b.results = map[store.TargetID]*externalTarget{}, make([]spanResult, len(b.spans))
	err := b.readExternalRows(ctx, q, b.spans, func(span int, key timeline.TargetKey, row externalRow) {
		if row.importable {
			b.results[span].add(Counts{Before: 1, After: 1, Imported: 1})
		} else {
			b.results[span].add(Counts{Before: 1, After: 1, Unreadable: 1})
		}
		if !isTarget(key) {
			return
		}
		id := store.TargetIDOf(repos[span].ID, key)
		if b.targets[id] == nil {
			b.targets[id] = &externalTarget{span: span, repo: repos[span].FullName}
		}
		b.targets[id].rows = append(b.targets[id].rows, row)
	})
	targets := make([]store.ImportTarget, 0, len(b.targets))
	for id, t := range b.targets {
		target := store.ImportTarget{ID: id, Rows: make([]timeline.Import, 0, len(t.rows))}
		for _, row := range t.rows {
			if row.importable {
				target.Rows = append(target.Rows, row.Import)
			}
		}
		if len(target.Rows) > 0 {
			targets = append(targets, target)
		}
	}
	return targets, err
}

// record adds what became of a target to its span's result.
func (b *importBatch) record(r store.ImportResult) {
	t := b.targets[r.ID]
	before := presentLabels(t.repo, r.Labels, r.Before, t.rows)
	leftAlone := slices.DeleteFunc(t.rows, func(row externalRow) bool { return row.importable })
	changes := viewChanges(store.KeyOf(r.ID), before, presentLabels(t.repo, r.Labels, r.After, leftAlone))

	result := &b.results[t.span]
	result.add(Counts{After: r.Returned - r.Merged - r.MadeUp, Merged: r.Merged, MadeUp: r.MadeUp, InDoubt: r.InDoubt, Changes: len(changes)})
	result.changes = append(result.changes, changes...)
}
