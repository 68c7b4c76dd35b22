// Package dedup converts a mirror's label_events in place, and can take that back.
//
// Why it is safe to stop anywhere: a target's rows are converted in one transaction, which
// also archives them, and the views answer for converted and unconverted targets alike.
// A row that has no target_id is all the record there is of work to do, so another run
// finds what is left, and whatever the mirror has written since.
package dedup

import (
	"context"
	"iter"

	"labeltrail/internal/store"
)

const (
	// batchRows and batchRepos bound a transaction, and so memory and the time that a
	// delivery can wait for one of its targets.
	batchRows, batchRepos = 4000, 100
	// workers lets one batch be reconciled while the database writes another.
	workers = 3
)

// Options say what to convert, and who is told.
type Options struct {
	store.MirrorOptions
	Repos    []string // all if empty
	Progress func(what string, done, total int)
	// Changed is told of each change to a present label once it is committed.
	Changed func(store.ViewChange) error
}

// Counts is what became of rows.
type Counts struct {
	Before     int `json:"rows_before"`
	After      int `json:"rows_after"`
	Imported   int `json:"imported"`
	Merged     int `json:"merged"`
	MadeUp     int `json:"made_up"`
	InDoubt    int `json:"in_doubt"`
	Unreadable int `json:"not_understood"`
	Changes    int `json:"label_changes"`
}

func (c *Counts) add(o Counts) {
	c.Before += o.Before
	c.After += o.After
	c.Imported += o.Imported
	c.Merged += o.Merged
	c.MadeUp += o.MadeUp
	c.InDoubt += o.InDoubt
	c.Unreadable += o.Unreadable
	c.Changes += o.Changes
}

// Repo is what became of one repository.
type Repo struct {
	Name string `json:"repo_full_name"`
	Counts
	Tracked bool `json:"newly_tracked"`
}

// Report is what a run did, or with DryRun what it would do.
type Report struct {
	Repos      []*Repo `json:"repos"`
	Total      Counts  `json:"total"`
	Adopted    bool    `json:"adopted"`
	Deliveries int     `json:"delivery_ids"`
}

// Run converts the rows. After an error, the report holds what was committed before it.
func Run(ctx context.Context, db *store.Store, o Options) (Report, error) {
	report := Report{Repos: []*Repo{}}
	err := db.WithMirror(ctx, o.MirrorOptions, func(m *store.Mirror) error {
		repos, err := m.Survey(ctx, o.Repos)
		if err != nil {
			return err
		}
		adopts := !m.Adopted()
		if err := m.Adopt(ctx, func() { o.Say(Adopting) }); err != nil {
			return err
		}
		report.Adopted = adopts
		if report.Deliveries, err = m.KeepDeliveries(ctx); err != nil {
			return err
		}
		if err := report.convert(ctx, m, repos, o); err != nil {
			return err
		}
		// Last, so that a server's first read finds the rows that it is to confirm.
		if err := m.Track(ctx, repos); err != nil {
			return err
		}
		for i, r := range repos {
			report.Repos[i].Tracked = r.Tracked
		}
		if report.Total.Imported == 0 {
			return nil
		}
		return m.Analyze(ctx)
	})
	return report, err
}

// Adopting is what to say before a mirror's table is adopted.
const Adopting = "adopting label_events: its readers and writers wait until it has been rewritten"

// batch is spans that are imported together.
type batch struct {
	spans   []store.Span
	done    chan struct{}
	results []store.Imported
	err     error
}

func (report *Report) convert(ctx context.Context, m *store.Mirror, repos []*store.MirrorRepo, o Options) (err error) {
	lines := make(map[*store.MirrorRepo]*Repo, len(repos))
	total, done := 0, 0
	for _, r := range repos {
		lines[r] = &Repo{Name: r.Name, Counts: Counts{Before: r.Own + r.Unplaced, After: r.Own + r.Unplaced, Unreadable: r.Unplaced}}
		report.Repos = append(report.Repos, lines[r])
		report.Total.add(lines[r].Counts)
		total += r.Waiting
	}
	keep := func(failure error) {
		if err == nil {
			err = failure
		}
	}
	var running []*batch
	finishOldest := func() {
		b := running[0]
		running[0], running = nil, running[1:]
		<-b.done
		keep(b.err)
		for i, r := range b.results {
			seen := r.Taken + r.Unreadable
			counts := Counts{
				Before: seen, After: seen - r.Merged - r.MadeUp + r.Returned, Imported: r.Taken, Merged: r.Merged, MadeUp: r.MadeUp,
				InDoubt: r.InDoubt, Unreadable: r.Unreadable, Changes: len(r.Changes),
			}
			lines[b.spans[i].Repo].add(counts)
			report.Total.add(counts)
			for _, change := range r.Changes {
				keep(o.Changed(change))
			}
			done += seen
		}
		o.Progress("rows", done, total)
	}
	for spans, failure := range batches(ctx, m, repos) {
		if len(running) == workers {
			finishOldest()
		}
		keep(ctx.Err())
		if keep(failure); err != nil {
			break
		}
		b := &batch{spans: spans, done: make(chan struct{})}
		running = append(running, b)
		go func() {
			defer close(b.done)
			// A batch that has begun ends, so that an interrupted run reports all that it did.
			b.results, b.err = m.Import(context.WithoutCancel(ctx), b.spans)
		}()
	}
	for len(running) > 0 {
		finishOldest()
	}
	return err
}

// batches cuts large repositories up, and packs small ones together.
func batches(ctx context.Context, m *store.Mirror, repos []*store.MirrorRepo) iter.Seq2[[]store.Span, error] {
	return func(yield func([]store.Span, error) bool) {
		var packed []store.Span
		rows := 0
		for _, repo := range repos {
			if repo.Waiting == 0 {
				continue
			}
			spans, err := m.Split(ctx, repo, batchRows)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, span := range spans {
				if rows+span.Rows > batchRows || len(packed) == batchRepos {
					if !yield(packed, nil) {
						return
					}
					packed, rows = nil, 0
				}
				packed, rows = append(packed, span), rows+span.Rows
			}
		}
		if len(packed) > 0 {
			yield(packed, nil)
		}
	}
}
