package gitlab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// item is an issue or merge request from a list with label details.
type item struct {
	issuable
	Author user        `json:"author"`
	Labels []itemLabel `json:"labels"`
	Head   string      `json:"sha"`
	// MergeUser is also whoever has set an open one to merge by itself. Before GitLab 14.7 there is only MergedBy.
	MergeUser user `json:"merge_user"`
	MergedBy  user `json:"merged_by"`
	Links     struct {
		DuplicateOf string `json:"closed_as_duplicate_of"`
	} `json:"_links"`

	fetchedAt time.Time // by GitLab's clock
}

func (it item) merger() timeline.Actor {
	if statuses[it.State] != timeline.Merged {
		return timeline.Actor{}
	}
	return cmp.Or(it.MergeUser, it.MergedBy).actor()
}

// Read fetches the items together, then each one's events. A failure after that, a rate
// limit included, goes in the outcomes, so that what was paid for is kept.
func (r *reader) Read(ctx context.Context, targets []timeline.TargetKey) ([]provider.Outcome, error) {
	items := make(map[timeline.TargetKey]item, len(targets))
	canTellAbsence := map[timeline.TargetType]func() (project, error){}
	failed := map[timeline.TargetType]error{}
	for _, typ := range []timeline.TargetType{timeline.Issue, timeline.PR} {
		canTellAbsence[typ] = sync.OnceValues(func() (project, error) { return r.canTellAbsence(ctx, typ) })
		// A project can forbid one type and still show the other.
		if err := r.fetchItems(ctx, typ, targets, items); errors.Is(err, provider.ErrForbidden) {
			failed[typ] = r.explain(ctx, typ, err)
		} else if err != nil {
			return nil, err
		}
	}
	ownLabels := sync.OnceValues(func() ([]timeline.Label, error) { return r.allLabels(ctx) })

	outcomes := make([]provider.Outcome, len(targets))
	var g errgroup.Group
	g.SetLimit(inFlight)
	for i, key := range targets {
		g.Go(func() error {
			o := &outcomes[i]
			if it, listed := items[key]; listed {
				o.Snapshot, o.Err = r.snapshot(ctx, key, it, ownLabels)
			} else if o.Err = failed[key.Type]; o.Err == nil {
				o.Gone, o.Err = r.absence(ctx, key, canTellAbsence[key.Type])
			}
			if errors.Is(o.Err, provider.ErrCredentials) {
				return o.Err
			}
			if errors.Is(o.Err, errHidden) {
				o.Err = nil
			}
			return ctx.Err()
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// fetchItems adds those of the targets that have the type, and that GitLab lists.
func (r *reader) fetchItems(ctx context.Context, typ timeline.TargetType, targets []timeline.TargetKey, into map[timeline.TargetKey]item) error {
	var iids []string
	for _, key := range targets {
		if key.Type == typ {
			iids = append(iids, strconv.Itoa(key.Number))
		}
	}
	for chunk := range slices.Chunk(iids, perPage) {
		query := everyItem()
		query["iids[]"] = chunk
		items, rep, err := getAll[item](ctx, r, r.path(collections[typ]), query, true)
		if err != nil {
			return err
		}
		for _, it := range items {
			if it.fetchedAt = rep.date; it.numbered() {
				into[timeline.TargetKey{Type: typ, Number: int(it.IID)}] = it
			}
		}
	}
	return nil
}

func (r *reader) itemPath(key timeline.TargetKey) string {
	return r.path(collections[key.Type] + "/" + strconv.Itoa(key.Number))
}

func (r *reader) snapshot(ctx context.Context, key timeline.TargetKey, it item, ownLabels func() ([]timeline.Label, error)) (*timeline.Snapshot, error) {
	snap := &timeline.Snapshot{Target: it.target(key.Type, it.Author.actor()), Gone: it.gone(), StateHistory: timeline.ClosesOnly}
	if !dated(snap.Target) || it.Labels == nil {
		return nil, r.garbled(r.itemPath(key))
	}
	events, err := r.events(ctx, key)
	if err != nil {
		return nil, err
	}
	if snap.Labels, err = presentLabels(it.Labels, events, ownLabels); err != nil {
		return nil, err
	}
	snap.Head, snap.MergedBy = timeline.Text(it.Head), it.merger()
	var closedBy map[int64]int64
	if snap.States, closedBy, err = r.states(ctx, snap.Target); err != nil {
		return nil, err
	}
	if last := len(snap.States) - 1; it.Links.DuplicateOf != "" && last >= 0 && snap.States[last].Action == timeline.Close {
		snap.States[last].Reason = timeline.Duplicate
	}
	if key.Type == timeline.Issue && len(closedBy) > 0 && len(events)+len(snap.Labels) > 0 {
		if snap.Closers, err = r.closers(ctx, key, closedBy); err != nil {
			return nil, err
		}
	}
	if key.Type == timeline.Issue {
		if events, snap.MovedInAt, err = withoutMoves(events, ownLabels); err != nil {
			return nil, err
		}
	}
	snap.Events, snap.Through = events, through(events, snap.Labels, it.fetchedAt, snap.MovedInAt)
	snap.Settled = it.fetchedAt.Sub(snap.UpdatedAt) >= throttle+timeline.Lag
	return snap, nil
}
