package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// addDetails takes in what a read shows of a pull request's code, or of an issue's closers.
// Nothing is dropped, and the order of reads does not matter.
func (r *Record) addDetails(snap *timeline.Snapshot, began time.Time, isLast bool) {
	for _, at := range snap.ForcedPushes {
		if i, found := slices.BinarySearchFunc(r.ForcedPushes, at, time.Time.Compare); !found {
			r.ForcedPushes = slices.Insert(r.ForcedPushes, i, at)
		}
	}
	if snap.Head != "" {
		r.addHead(timeline.HeadSeen{Hash: snap.Head, FirstThrough: snap.Through, LastThrough: snap.Through, FirstUpdatedAt: snap.UpdatedAt})
	}
	r.addClosers(snap.Closers, isLast)
	if !snap.LinksFollow {
		r.DetailsReadAt = cmp.Or(r.DetailsReadAt, began)
	}
}

// AddLinks completes a read whose snapshot had LinksFollow.
func (r *Record) AddLinks(linked []timeline.Closer, began time.Time) {
	r.addClosers(linked, r.Read == nil || !began.Before(r.Read.BeganAt))
	r.DetailsReadAt = cmp.Or(r.DetailsReadAt, began)
}

func (r *Record) addHead(seen timeline.HeadSeen) {
	i, found := slices.BinarySearchFunc(r.Heads, seen.Hash, func(h timeline.HeadSeen, hash string) int { return cmp.Compare(h.Hash, hash) })
	if !found {
		r.Heads = slices.Insert(r.Heads, i, seen)
	}
	h := &r.Heads[i]
	h.FirstThrough, h.LastThrough = min(h.FirstThrough, seen.FirstThrough), max(h.LastThrough, seen.LastThrough)
	h.FirstUpdatedAt = earlier(h.FirstUpdatedAt, seen.FirstUpdatedAt)
}

func (r *Record) addClosers(closers []timeline.Closer, isLast bool) {
	for _, c := range closers {
		c.MergedAt = storable(c.MergedAt)
		i := slices.IndexFunc(r.Closers, func(old timeline.Closer) bool { return old.PullKey == c.PullKey })
		if i < 0 {
			r.Closers = append(r.Closers, c)
			continue
		}
		old := &r.Closers[i]
		old.Author, old.MergedBy = updatedActor(old.Author, c.Author, isLast), updatedActor(old.MergedBy, c.MergedBy, isLast)
		if old.CloseID = cmp.Or(old.CloseID, c.CloseID); isLast {
			old.RepoName = c.RepoName
		}
	}
}
