package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// longTimeline is the most label events that are worth reading whole after every webhook.
const longTimeline = 100

// readMarked reads a batch of the targets that are due by a time, for run if it is not
// nil. It reports whether there were any.
func (a *readAttempt) readMarked(ctx context.Context, dueBy time.Time, run *schedule.Run) (bool, error) {
	began, err := a.Store.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	marked, err := a.Schedule.MarkedTargets(ctx, a.repo.ID, cmp.Or(dueBy, began), max(a.size, 1))
	if err != nil || len(marked) == 0 {
		return false, err
	}
	keys := slicex.Map(marked, func(m *schedule.Marked) timeline.TargetKey { return m.TargetKey })
	if err := a.Schedule.AskForRoles(ctx, a.repo.ID, keys); err != nil {
		return true, err
	}
	outcomes, long, err := a.fetch(ctx, marked)
	if err != nil {
		return true, err
	}

	reads := store.Reads{Repo: a.repo.ID, BeganAt: began}
	var failed []timeline.TargetKey
	var causes []string
	var failure, limited error
	for _, key := range keys {
		switch o := outcomes[key]; {
		case rateLimited(o.Err) != nil:
			limited = o.Err
		case o.Err != nil:
			failed, causes = append(failed, key), append(causes, o.Err.Error())
		default:
			reads.Add(key, o)
		}
	}
	if len(failed) > 0 {
		if err := a.lease.Renew(ctx); err != nil {
			return true, err
		}
		putOff, err := a.Store.FailTargets(ctx, a.repo.ID, failed, causes)
		if err != nil {
			return true, err
		}
		if putOff > 0 {
			a.Log.Warn("targets put off", "repo", a.repo.FullName, "count", putOff, "target", failed[0].String(), "error", causes[0])
		} else if len(failed) == len(keys) {
			// The next try must wait. The cause's kind is dropped, since it is not the repository's.
			failure = fmt.Errorf("%s: %s", failed[0], causes[0])
		}
		if run != nil {
			run.Counts.Failed += putOff
		}
	}
	if run != nil {
		run.Counts.Points += a.points()
	}
	if _, err = a.Schedule.ApplyReads(ctx, reads, run); err == nil {
		err = a.Store.NoteLongTimelines(ctx, a.repo.ID, long, began)
	}
	return true, cmp.Or(err, limited, failure)
}

// fetch reads targets: in one batch, but for those whose timeline's end will do. It also
// returns those that it read whole and found long.
func (a *readAttempt) fetch(ctx context.Context, marked []schedule.Marked) (outcomes map[timeline.TargetKey]provider.Outcome, long []timeline.TargetKey, err error) {
	tails, canTail := a.reader.(provider.TailReader)
	var whole []timeline.TargetKey
	var limited error
	outcomes = make(map[timeline.TargetKey]provider.Outcome, len(marked))
	for _, m := range marked {
		if !canTail || m.Through == 0 {
			whole = append(whole, m.TargetKey)
		}
	}
	if len(whole) > 0 {
		var batch []provider.Outcome
		err := a.request(len(whole), func() (err error) {
			batch, err = a.reader.Read(ctx, whole)
			return err
		})
		if len(whole) == 1 && MayBeTooHeavy(err) && !errors.Is(err, provider.ErrForbidden) {
			// No smaller batch can tell the target's fault from the provider's.
			batch, a.refused, a.pace.Ceiling = []provider.Outcome{{Err: err}}, false, schedule.Ceiling{}
		} else if err != nil {
			return nil, nil, err
		}
		for i, o := range batch {
			if outcomes[whole[i]] = o; rateLimited(o.Err) != nil {
				limited = o.Err
			} else if o.Snapshot != nil && len(o.Snapshot.Events) > longTimeline {
				long = append(long, whole[i])
			}
		}
	}
	for _, m := range marked {
		if _, done := outcomes[m.TargetKey]; done {
			continue
		}
		o, err := provider.Outcome{}, limited
		if limited == nil {
			o, err = tails.ReadTail(ctx, m.TargetKey, m.Through)
		}
		if err != nil && rateLimited(err) == nil && !MayBeTooHeavy(err) {
			return nil, nil, err
		}
		if o.Err = cmp.Or(err, o.Err); rateLimited(o.Err) != nil {
			limited = o.Err
		}
		outcomes[m.TargetKey] = o
	}
	return outcomes, long, nil
}
