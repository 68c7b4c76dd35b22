// Package dedup converts a mirror's label_events in place, goes on taking in what the mirror
// writes (Intake), and can take all that back.
//
// Why it is safe to stop anywhere: a target's rows are converted in one transaction, which
// also archives them, and the views answer for converted and unconverted targets alike.
// A row that has no target_id is all the record there is of work to do, so another run
// finds what is left, and whatever the mirror has written since.
package dedup

import (
	"context"

	"labeltrail/internal/config"
	"labeltrail/internal/store"
)

// workers lets one batch be reconciled while the database writes another.
const workers = 3

// Options say what to convert, and who is told.
type Options struct {
	Settings config.Settings
	DryRun   bool     // write nothing, and adopt nothing
	Repos    []string // all if empty

	Say      func(string) // told of anything that takes a while
	Progress func(what string, done, total int)
	// Changed is told of each change to a present label once it is committed.
	Changed func(ViewChange) error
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
func Run(ctx context.Context, s *store.Store, o Options) (Report, error) {
	report := Report{Repos: []*Repo{}}
	err := withMirrorDB(ctx, s, o, func(ctx context.Context, m *mirrorDB) error {
		repos, err := m.surveyAll(ctx)
		if err != nil {
			return err
		}
		adopts := !m.adopted
		if err := m.adopt(ctx); err != nil {
			return err
		}
		report.Adopted = adopts
		// First, so that the mirror finds its labels under its own names throughout.
		if err := m.setIntake(ctx, repos, true); err != nil {
			return err
		}
		if report.Deliveries, err = m.claimDeliveries(ctx); err != nil {
			return err
		}
		if err := m.convert(ctx, repos, &report); err != nil {
			return err
		}
		// Last, so that a server's first read finds the rows that it is to confirm.
		if err := m.track(ctx, repos); err != nil {
			return err
		}
		for i, r := range repos {
			report.Repos[i].Tracked = r.toTrack
		}
		if report.Total.Imported == 0 {
			return nil
		}
		return m.analyze(ctx)
	})
	return report, err
}

// batch is spans that are imported together.
type batch struct {
	spans   []span
	done    chan struct{}
	results []spanResult
	err     error
}

// convert imports the repositories' rows, several batches at a time, and reports them in order.
func (m *mirrorDB) convert(ctx context.Context, repos []*mirrorRepo, report *Report) (err error) {
	lines := make(map[*mirrorRepo]*Repo, len(repos))
	total, done := 0, 0
	for _, r := range repos {
		lines[r] = &Repo{Name: r.name, Counts: Counts{Before: r.ownRows + r.targetlessRows, After: r.ownRows + r.targetlessRows, Unreadable: r.targetlessRows}}
		report.Repos = append(report.Repos, lines[r])
		report.Total.add(lines[r].Counts)
		total += r.externalRows
	}
	noteFailure := func(failure error) {
		if err == nil {
			err = failure
		}
	}
	var running []*batch
	finishOldest := func() {
		b := running[0]
		running[0], running = nil, running[1:]
		<-b.done
		noteFailure(b.err)
		for i, r := range b.results {
			lines[b.spans[i].repo].add(r.Counts)
			report.Total.add(r.Counts)
			for _, change := range r.changes {
				noteFailure(m.Changed(change))
			}
			done += r.Before
		}
		m.Progress("rows", done, total)
	}
	for spans, failure := range m.batches(ctx, repos) {
		if len(running) == workers {
			finishOldest()
		}
		noteFailure(ctx.Err())
		if noteFailure(failure); err != nil {
			break
		}
		b := &batch{spans: spans, done: make(chan struct{})}
		running = append(running, b)
		go func() {
			defer close(b.done)
			// A batch that has begun ends, so that an interrupted run reports all that it did.
			b.results, b.err = m.importSpans(context.WithoutCancel(ctx), b.spans)
		}()
	}
	for len(running) > 0 {
		finishOldest()
	}
	return err
}
