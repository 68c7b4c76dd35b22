package forge

import (
	"cmp"
	"iter"
	"slices"
	"sort"
)

// Order is a way to list targets.
type Order int

// The orders.
const (
	ByCreated Order = iota
	ByUpdated
)

// Key is a place in a listing. It stays good when targets move or go.
type Key struct{ Unix, Seq int64 }

// Compare orders two keys.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Unix, o.Unix), cmp.Compare(k.Seq, o.Seq))
}

type indexKey struct {
	typ   TargetType
	order Order
}

type entry struct {
	key    Key
	target *Target
}

// index is sorted by key. An update appends an entry and leaves the old one
// stale, so that neither a change nor a page costs the size of the repository.
type index struct {
	entries []entry
	stale   int
}

func (e entry) superseded() bool { return e.key.Seq != e.target.updateSeq }

func (x *index) search(k Key) int {
	return sort.Search(len(x.entries), func(i int) bool { return x.entries[i].key.Compare(k) >= 0 })
}

func (w *World) place(t *Target, order Order) {
	k := indexKey{t.Type, order}
	x := t.Repo.indexes[k]
	if x == nil {
		x = &index{}
		t.Repo.indexes[k] = x
	}
	w.lastSeq++
	key := Key{t.CreatedAt.Unix(), w.lastSeq}
	if order == ByUpdated {
		key.Unix, t.updateSeq = t.UpdatedAt.Unix(), key.Seq
		if x.stale++; x.stale > len(x.entries)/2 {
			x.entries, x.stale = slices.DeleteFunc(x.entries, entry.superseded), 0
		}
	}
	x.entries = slices.Insert(x.entries, x.search(key), entry{key, t})
}

// List yields targets, gone ones too, from just past after, or from the start
// if that is nil.
func (r *Repo) List(typ TargetType, order Order, descending bool, after *Key) iter.Seq2[Key, *Target] {
	return func(yield func(Key, *Target) bool) {
		x := r.indexes[indexKey{typ, order}]
		if x == nil {
			return
		}
		i, step := 0, 1
		switch {
		case descending && after != nil:
			i, step = x.search(*after)-1, -1
		case descending:
			i, step = len(x.entries)-1, -1
		case after != nil:
			i = x.search(Key{after.Unix, after.Seq + 1})
		}
		for ; i >= 0 && i < len(x.entries); i += step {
			e := x.entries[i]
			if order == ByUpdated && e.superseded() {
				continue
			}
			if !yield(e.key, e.target) {
				return
			}
		}
	}
}

func (r *Repo) all(yield func(*Target) bool) {
	for _, typ := range []TargetType{Issue, PR} {
		for _, t := range r.List(typ, ByCreated, false, nil) {
			if !yield(t) {
				return
			}
		}
	}
}
