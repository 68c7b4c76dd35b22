// Package verify compares a repository's rows with a fresh read of its provider, or with
// the stored evidence alone, and can mend what differs.
//
// A read is merged into a copy of the stored evidence, so what a busy server stores in
// the meantime raises no false alarm, and an event that the provider has since hidden is
// no difference.
package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// chunk is how many stored targets are checked at a time.
const chunk = 500

// Options says how to verify.
type Options struct {
	Visit    *backfill.Visit // nil to check against the stored evidence alone
	Repair   bool
	Progress func(done, total int) // total is zero if unknown
}

// Report is what was found.
type Report struct {
	Repo        string       `json:"repo_full_name"`
	Targets     int          `json:"targets"`
	Rows        int          `json:"rows"`
	Provisional int          `json:"provisional_rows"` // neither is a difference in itself
	Unconfirmed int          `json:"unconfirmed_rows"`
	Points      int          `json:"points"`
	Differences []Difference `json:"differences"`
}

// Left counts the differences that still stand.
func (r Report) Left() (n int) {
	for _, d := range r.Differences {
		if !d.Mended {
			n++
		}
	}
	return n
}

type verifier struct {
	Options
	Report
	store *store.Store
	repo  store.Repo
	total int // the provider's count

	size, largest int // how many targets to ask for, now and at most
	ceiling       schedule.Ceiling
	checked       map[timeline.TargetKey]bool
}

// Repo verifies a repository. With an error, the report has what was found before it.
func Repo(ctx context.Context, s *store.Store, repo store.Repo, o Options) (Report, error) {
	v := &verifier{Options: o, Report: Report{Repo: repo.FullName, Differences: []Difference{}}, store: s, repo: repo, checked: map[timeline.TargetKey]bool{}}
	steps := []func(context.Context) error{v.misfiledRows, v.periods, v.storedTargets}
	if o.Visit != nil {
		steps = []func(context.Context) error{v.misfiledRows, v.periods, v.names, v.walk, v.storedTargets}
	}
	var err error
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i](ctx)
	}
	if o.Visit != nil {
		v.Points = o.Visit.Points
	}
	return v.Report, err
}

// findAndMend records what find finds. To repair, it then calls mend, and looks again.
func (v *verifier) findAndMend(find func() ([]Difference, error), mend func() error) error {
	found, err := find()
	if err == nil && v.Repair && len(found) > 0 {
		var left []Difference
		if err = mend(); err == nil {
			left, err = find()
		}
		remaining := make(map[Difference]bool, len(left))
		for _, d := range left {
			remaining[d] = true
		}
		for i, d := range found {
			found[i].Mended = err == nil && !remaining[d]
			delete(remaining, d)
		}
		found = append(found, slices.DeleteFunc(left, func(d Difference) bool { return !remaining[d] })...)
	}
	v.Differences = append(v.Differences, found...)
	return err
}

func (v *verifier) misfiledRows(ctx context.Context) error {
	return v.findAndMend(func() ([]Difference, error) {
		rows, err := v.store.Misfiled(ctx, v.repo)
		return misfiledDifferences(rows), err
	}, func() error { return v.store.MendMisfiled(ctx, v.repo) })
}

// periods compares the repository's periods with its observations.
func (v *verifier) periods(ctx context.Context) error {
	return v.findAndMend(func() (found []Difference, err error) {
		wrong, err := v.store.CheckFacts(ctx, v.repo.ID)
		for _, key := range wrong {
			what := strings.ReplaceAll(string(key.Fact), "_", " ")
			if key.Subject != 0 {
				what += fmt.Sprintf(" of id %d", key.Subject)
			}
			found = append(found, Difference{Kind: WrongAnswer, Detail: "the stored history of the " + what + " is not what its observations yield"})
		}
		return found, err
	}, func() error {
		if err := v.store.RederiveFacts(ctx, v.repo.ID); err != nil {
			return err
		}
		return v.store.RelabelAll(ctx, time.Hour)
	})
}

// names compares the repository's name and labels.
func (v *verifier) names(ctx context.Context) error {
	src, err := v.Visit.Service.Source(v.repo.Repo)
	if err != nil {
		return err
	}
	var now provider.Catalogue
	began, err := v.ask(ctx, func(ctx context.Context, r provider.Reader) (err error) {
		now, err = r.Catalogue(ctx)
		return err
	})
	if err != nil {
		return err
	}
	v.size, v.largest, v.total = src.PageSize(), src.PageSize(), now.Targets
	return v.findAndMend(func() ([]Difference, error) {
		labels, err := listLabels(ctx, v.store.DB, v.repo.ID)
		return nameDifferences(v.repo.FullName, labels, now), err
	}, func() (err error) {
		if v.repo, err = v.store.ApplyCatalogue(ctx, began, v.repo.FullName, now); err != nil {
			return err
		}
		return v.store.RelabelAll(ctx, time.Hour)
	})
}

// storedTargets checks the stored targets that the provider has not listed.
func (v *verifier) storedTargets(ctx context.Context) error {
	for after := (timeline.TargetKey{}); ; {
		targets, err := listTargets(ctx, v.store.DB, v.repo.ID, after)
		if err != nil || len(targets) == 0 {
			return err
		}
		var unlisted, offline []timeline.TargetKey
		for _, t := range targets {
			switch after = t.TargetKey; {
			case v.checked[after]:
			case t.Gone || v.Visit == nil:
				offline = append(offline, after)
			default:
				unlisted = append(unlisted, after)
			}
		}
		if err := v.check(ctx, store.Reads{Repo: v.repo.ID}, offline); err != nil {
			return err
		}
		if err := v.read(ctx, unlisted); err != nil {
			return err
		}
	}
}

// check compares the targets of reads, or else the offline ones.
func (v *verifier) check(ctx context.Context, reads store.Reads, offline []timeline.TargetKey) error {
	var findings []store.Finding
	err := v.findAndMend(func() (found []Difference, err error) {
		findings, err = v.store.Check(ctx, reads, offline)
		for _, f := range findings {
			found = append(found, targetDifferences(f)...)
		}
		return found, err
	}, func() error {
		if len(offline) > 0 {
			return v.store.Rederive(ctx, v.repo.ID, offline)
		}
		_, err := v.store.ApplyReads(ctx, reads, nil)
		return err
	})
	for _, f := range findings {
		if v.Visit != nil {
			v.checked[f.TargetKey] = true
		}
		v.Targets, v.Rows = v.Targets+1, v.Rows+len(f.Rows)
		for _, row := range f.Rows {
			switch row.State {
			case timeline.Provisional:
				v.Provisional++
			case timeline.Unconfirmed:
				v.Unconfirmed++
			}
		}
	}
	v.Progress(v.Targets, v.total)
	return err
}
