package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// advanceRun takes the next step of a run, if it is unfinished and still the account's.
func (c *heldCredential) advanceRun(ctx context.Context, id int64) (setback, error) {
	saved, repo, err := c.Schedule.Run(ctx, id)
	if err != nil || saved.Finished() || c.source.Account(repo.CredentialKey) != c.account {
		return setback{}, err
	}
	var spent int
	back, err := c.runStep(ctx, repo, func(a *readAttempt) error {
		run := saved
		run.Error = ""
		err := a.advance(ctx, &run, saved.Error)
		spent = a.reader.Usage().Points
		return err
	})
	if err != nil || back.cause == nil {
		return back, err
	}
	saved.Error = back.cause.Error()
	saved.Counts.Points += spent
	switch {
	case errors.Is(back.cause, provider.ErrCursor):
		saved.Cursor = ""
	case saved.Phase == schedule.Queued && permanent(back.cause) && back.failures >= maxRefusals:
		saved.Phase = schedule.Failed // one that has begun keeps its place until access returns
	}
	// The step may have saved part of its work before it failed.
	if err := c.Schedule.SaveRun(ctx, &saved); !errors.Is(err, schedule.ErrRunMoved) {
		return back, err
	}
	return back, nil
}

// advance takes a step, given how the try before it failed.
func (a *readAttempt) advance(ctx context.Context, run *schedule.Run, lastError string) error {
	switch run.Phase {
	case schedule.Queued:
		found, err := a.catalogue(ctx, a.reader, a.repo.FullName)
		if err != nil {
			return err
		}
		return a.begin(ctx, run, found, a.points())
	case schedule.Listing, schedule.Rechecking:
		return a.list(ctx, run, lastError)
	case schedule.Listed:
		return a.Schedule.EndListing(ctx, run)
	case schedule.Reading:
		if more, err := a.readMarked(ctx, run.ListedAt, run); more || err != nil {
			return err
		}
		run.Phase = schedule.Maintainers
		return a.Schedule.SaveRun(ctx, run)
	default:
		return a.finish(ctx, run)
	}
}

// catalogued is a repository whose name and labels have just been read and stored.
type catalogued struct {
	provider.Catalogue
	stored store.Repo
	began  time.Time
}

func (s *Service) catalogue(ctx context.Context, reader provider.Reader, name string) (c catalogued, err error) {
	if c.began, err = s.Store.DB.Now(ctx); err != nil {
		return c, err
	}
	if c.Catalogue, err = reader.Catalogue(ctx); err != nil {
		return c, err
	}
	c.stored, err = s.Store.ApplyCatalogue(ctx, c.began, name, c.Catalogue)
	return c, err
}

// begin starts a queued run from its catalogue.
func (s *Service) begin(ctx context.Context, run *schedule.Run, c catalogued, points int) error {
	run.Phase, run.Cursor, run.Pages, run.Gaps, run.StartedAt, run.Watermark = schedule.Listing, "", 0, nil, c.began, c.began
	if !c.Now.IsZero() && c.Now.Before(c.began) {
		run.Watermark = c.Now // it is compared with the provider's times
	}
	if run.Kind == schedule.Full {
		run.Total = c.Targets
	}
	run.Counts.Points += points
	return s.Schedule.SaveRun(ctx, run)
}

// maxGaps is how many of a run's gaps are kept to be shown.
const maxGaps = 20

func (a *readAttempt) list(ctx context.Context, run *schedule.Run, lastError string) error {
	listing := provider.Listing{Since: run.Since, Cursor: run.Cursor, Size: a.size}
	reads := store.Reads{Repo: run.Repo, Reread: run.Kind == schedule.Full || run.Reread}
	if run.Phase == schedule.Rechecking {
		listing.Since, reads.Reread = run.Watermark.Add(-timeline.Lag), false
	}
	var err error
	if reads.BeganAt, err = a.Store.DB.Now(ctx); err != nil {
		return err
	}
	var page provider.Page
	err = a.request(a.size, func() (err error) {
		page, err = a.reader.List(ctx, listing)
		return err
	})
	if err != nil {
		return err
	}
	reads.Stubs = page.Stubs
	// A gap is passed only once the same has been met twice in a row.
	if gaps := "the list lacks " + strings.Join(page.Gaps, "; "); len(page.Gaps) > 0 && gaps != lastError {
		_, err := a.Schedule.ApplyReads(ctx, reads, nil) // the next try may have its gap elsewhere
		return cmp.Or(err, errors.New(gaps))
	}
	for _, gap := range page.Gaps {
		if len(run.Gaps) < maxGaps && !slices.Contains(run.Gaps, gap) {
			run.Gaps = append(run.Gaps, gap)
		}
	}
	reads.Snapshots, reads.Links = page.Snapshots, page.Links
	run.Cursor, run.Pages = page.Next, run.Pages+1
	run.Counts.Points += a.points()
	switch {
	case page.Next != "":
	case run.Phase == schedule.Listing && run.Kind == schedule.Incremental && run.Pages > 1:
		run.Phase = schedule.Rechecking // a target edited meanwhile has jumped behind the cursor
	default:
		run.Phase = schedule.Listed
	}
	_, err = a.Schedule.ApplyReads(ctx, reads, run)
	return err
}

// judge says how a run has ended. It fails if the provider withheld something from it. A
// count that a full walk fell short of is only a warning, since it may include what nobody can see.
func (a *readAttempt) judge(ctx context.Context, run *schedule.Run) (warnings []string, err error) {
	putOff, earlierGaps, err := a.Schedule.PutOff(ctx, run.Repo)
	if err != nil {
		return nil, err
	}
	if unread := slices.Concat(putOff, run.Gaps); len(unread) > 0 {
		run.Phase, run.Error = schedule.Failed, "all was stored but these, which will be tried again: "+strings.Join(unread, "; ")
	} else {
		run.Phase = schedule.Done
	}
	switch {
	case len(run.Gaps) > 0:
	case run.Kind == schedule.Full:
		met, err := a.Schedule.TargetsMet(ctx, *run)
		if met < run.Total {
			run.Gaps = []string{Shortfall(met, run.Total)}
			warnings = []string{"the read lacks " + run.Gaps[0]}
		}
		return warnings, err
	case len(earlierGaps) > 0:
		return []string{"until a full read finds them, these are missing: " + strings.Join(earlierGaps, "; ")}, nil
	}
	return nil, nil
}

// Shortfall describes a walk that met fewer targets than the provider counts.
func Shortfall(met, counted int) string {
	return fmt.Sprintf("%d of the %d issues and pull requests that the provider counts: it did not list them", counted-met, counted)
}

// finish lists the roles and ends the run. Failing to list them costs a warning.
func (a *readAttempt) finish(ctx context.Context, run *schedule.Run) error {
	listErr, err := a.listRoles(ctx, run)
	if err != nil {
		return err
	}
	warnings, err := a.judge(ctx, run)
	if err != nil {
		return err
	}
	if listErr != nil {
		warnings = append(warnings, "maintainers and roles were not refreshed, so they may be missing or old: "+listErr.Error())
	}
	run.Warning = strings.Join(warnings, "; ")
	run.Counts.Points += a.points()
	if err := a.Schedule.FinishRun(ctx, run); err != nil {
		return err
	}
	a.Log.Info("read finished", "repo", a.repo.FullName, "job", run.ID, "kind", run.Kind,
		"targets", run.Counts.Targets, "new", run.Counts.New, "confirmed", run.Counts.Confirmed, "failed", run.Counts.Failed, "points", run.Counts.Points)
	return nil
}
