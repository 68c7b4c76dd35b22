package store

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
)

// owned is something that belongs to a target.
type owned[T any] struct {
	target TargetID
	v      T
}

func targetsOf[T any](items []owned[T]) []TargetID {
	return slicex.Map(items, func(o *owned[T]) TargetID { return o.target })
}

// field returns one field of each item, as an array parameter for unnest.
func field[T, F any](items []owned[T], get func(*T) F) []F {
	return slicex.Map(items, func(o *owned[T]) F { return get(&o.v) })
}

// table is a table with rows for each target. Any number of rows are read or written by one statement.
//
// Each column that a statement names costs as much as a row does. So a write stops at the last
// column that it needs, and there is a statement for each such width.
type table[T any] struct {
	columns        []column[T]
	keys           int
	load, delete   string
	insert, update []string // by width
	zero           T
}

// tableSpec describes a table.
type tableSpec[T any] struct {
	name    string
	target  string            // the column of the target's id
	implied map[string]string // columns that follow from n.target, as SQL
	key     []column[T]       // with target, the primary key
	rest    []column[T]       // those that are written most often come first
}

func newTable[T any](s tableSpec[T]) *table[T] {
	t := &table[T]{columns: append(s.key, s.rest...), keys: len(s.key), insert: []string{""}, update: []string{""}}
	list := func(items []string) string { return strings.Join(items, ", ") }
	names, stores := []string{s.target}, []string{"n.target"}
	for name, value := range s.implied {
		names, stores = append(names, name), append(stores, value)
	}
	var loads, sets []string
	params, match := []string{"target bigint"}, "t."+s.target+" = n.target"
	for i, c := range t.columns {
		names, loads, stores, params = append(names, c.name), append(loads, c.load), append(stores, c.store), append(params, c.name+" "+c.kind)
		if i < t.keys {
			match += " AND t." + c.name + " = " + c.store
		} else {
			sets = append(sets, c.name+" = "+c.store)
		}
		arrays := pg.Arrays(list(params))
		t.insert = append(t.insert, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", s.name, list(names), list(stores), arrays))
		t.update = append(t.update, fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE %s", s.name, list(sets), arrays, match))
	}
	t.load = fmt.Sprintf("SELECT %s, %s FROM %s WHERE %[1]s = ANY($1)", s.target, list(loads), s.name)
	t.delete = fmt.Sprintf("DELETE FROM %s t USING %s WHERE %s", s.name, pg.Arrays(list(params[:1+t.keys])), match)
	return t
}

// queueLoad calls fn with each row of some targets. suffix ends the query.
func (t *table[T]) queueLoad(b *pgx.Batch, ids []TargetID, suffix string, fn func(TargetID, T)) {
	var row owned[T]
	dest := append(make([]any, 0, 1+len(t.columns)), &row.target)
	for _, c := range t.columns {
		dest = append(dest, c.dest(&row.v))
	}
	pg.Each(b, t.load+suffix, []any{ids}, dest, func() { fn(row.target, row.v) })
}

// differingWidth counts the columns up to the last in which two rows differ.
func (t *table[T]) differingWidth(a, b *T) int {
	width := len(t.columns)
	for width > 0 && t.columns[width-1].equal(a, b) {
		width--
	}
	return width
}

func (t *table[T]) equal(a, b *T) bool { return t.differingWidth(a, b) == 0 }

// writes is what a merge has to do to one table. Its rows must stay as they are until it is queued.
type writes[T any] struct {
	insert, update, delete   []owned[*T]
	insertWidth, updateWidth int
}

func (w *writes[T]) empty() bool { return len(w.insert)+len(w.update)+len(w.delete) == 0 }

// put adds the write, if any, that turns a stored row into the one wanted. stored is nil for a new row.
func (t *table[T]) put(w *writes[T], id TargetID, stored, wanted *T) {
	if stored != nil {
		if width := t.differingWidth(stored, wanted); width > 0 {
			w.update, w.updateWidth = append(w.update, owned[*T]{id, wanted}), max(w.updateWidth, width)
		}
		return
	}
	width := len(t.columns)
	for width > w.insertWidth && t.columns[width-1].nullable && t.columns[width-1].equal(wanted, &t.zero) {
		width--
	}
	w.insert, w.insertWidth = append(w.insert, owned[*T]{id, wanted}), width
}

func (t *table[T]) queue(b *pgx.Batch, w writes[T]) {
	send := func(sql string, width int, rows []owned[*T]) {
		if len(rows) == 0 {
			return
		}
		args := append(make([]any, 0, 1+width), targetsOf(rows))
		for _, c := range t.columns[:width] {
			args = append(args, c.array(rows))
		}
		b.Queue(sql, args...)
	}
	send(t.delete, t.keys, w.delete)
	send(t.update[w.updateWidth], w.updateWidth, w.update)
	send(t.insert[w.insertWidth], w.insertWidth, w.insert)
}

// diff adds the writes that turn a target's stored rows into those wanted.
func diff[T any, K comparable](t *table[T], w *writes[T], id TargetID, stored, wanted []T, key func(*T) K) {
	var old map[K]*T
	if len(stored) > 0 {
		old = make(map[K]*T, len(stored))
	}
	for i := range stored {
		old[key(&stored[i])] = &stored[i]
	}
	for i := range wanted {
		k := key(&wanted[i])
		t.put(w, id, old[k], &wanted[i])
		delete(old, k)
	}
	for _, was := range old {
		w.delete = append(w.delete, owned[*T]{id, was})
	}
}

// grow adds the writes for a list that only grows at its end. before is how its first
// stored items were, or nil if nothing can have changed them.
func (t *table[T]) grow(w *writes[T], id TargetID, items []T, stored int, before []T) {
	for i := range before {
		t.put(w, id, &before[i], &items[i])
	}
	for i := stored; i < len(items); i++ {
		t.put(w, id, nil, &items[i])
	}
}
