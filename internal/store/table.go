package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"labeltrail/internal/pg"
)

// owned is something that belongs to a target.
type owned[T any] struct {
	target TargetID
	v      T
}

func targetsOf[T any](items []owned[T]) []TargetID {
	return pg.Column(items, func(o *owned[T]) TargetID { return o.target })
}

// field returns one field of each item, as an array parameter for unnest.
func field[T, F any](items []owned[T], get func(*T) F) []F {
	return pg.Column(items, func(o *owned[T]) F { return get(&o.v) })
}

// column ties a column to a field of T.
type column[T any] struct {
	name  string
	kind  string // the type of its array parameter's elements
	load  string // SQL that gives the field
	store string // SQL that gives the column from the parameter's element
	dest  func(*T) any
	array func([]owned[T]) any
	equal func(a, b *T) bool
}

func newColumn[T any, F comparable](name, kind string, of func(*T) *F) column[T] {
	return column[T]{
		name: name, kind: kind, load: name, store: "n." + name,
		dest:  func(v *T) any { return of(v) },
		array: func(items []owned[T]) any { return field(items, func(v *T) F { return *of(v) }) },
		equal: func(a, b *T) bool { return *of(a) == *of(b) },
	}
}

func boolean[T any](name string, of func(*T) *bool) column[T] { return newColumn(name, "boolean", of) }
func bigint[T any](name string, of func(*T) *int64) column[T] { return newColumn(name, "bigint", of) }
func text[T any](name string, of func(*T) *string) column[T]  { return newColumn(name, "text", of) }

// nullBigint stores zero as NULL, as nullText and timestamp do their zero values.
func nullBigint[T any](name string, of func(*T) *int64) column[T] {
	c := bigint(name, of)
	c.store, c.dest = "nullif(n."+name+", 0)", func(v *T) any { return pg.NullInt(of(v)) }
	return c
}

func nullText[T any](name string, of func(*T) *string) column[T] {
	c := text(name, of)
	c.store, c.dest = "nullif(n."+name+", '')", func(v *T) any { return pg.NullText(of(v)) }
	return c
}

func timestamp[T any](name string, of func(*T) *time.Time) column[T] {
	return column[T]{
		name: name, kind: "timestamptz", load: name, store: "n." + name,
		dest: func(v *T) any { return pg.NullTime(of(v)) },
		array: func(items []owned[T]) any {
			return field(items, func(v *T) zeronull.Timestamptz { return pg.OrNull(*of(v)) })
		},
		equal: func(a, b *T) bool { return of(a).Equal(*of(b)) },
	}
}

// cast makes a text column pass a value of another type, such as an array, which unnest would flatten.
func (c column[T]) cast(kind string) column[T] {
	c.load, c.store = c.name+"::text", c.store+"::"+kind
	return c
}

// table is a table with rows for each target. Any number of rows are read or written by one statement.
type table[T any] struct {
	columns                      []column[T]
	keys                         int
	load, insert, update, delete string
}

// tableSpec describes a table.
type tableSpec[T any] struct {
	name    string
	target  string            // the column of the target's id
	implied map[string]string // columns that follow from n.target, as SQL
	key     []column[T]       // with target, the primary key
	rest    []column[T]
}

func newTable[T any](s tableSpec[T]) *table[T] {
	t := &table[T]{columns: append(s.key, s.rest...), keys: len(s.key)}
	var names, loads, stores []string
	params, match := []string{"target bigint"}, "t."+s.target+" = n.target"
	for i, c := range t.columns {
		names, loads, stores, params = append(names, c.name), append(loads, c.load), append(stores, c.store), append(params, c.name+" "+c.kind)
		if i < t.keys {
			match += " AND t." + c.name + " = " + c.store
		}
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	t.load = fmt.Sprintf("SELECT %s, %s FROM %s WHERE %[1]s = ANY($1)", s.target, list(loads), s.name)
	t.update = fmt.Sprintf("UPDATE %s t SET (%s) = (%s) FROM %s WHERE %s", s.name, list(names[t.keys:]), list(stores[t.keys:]), pg.Arrays(list(params)), match)
	t.delete = fmt.Sprintf("DELETE FROM %s t USING %s WHERE %s", s.name, pg.Arrays(list(params[:1+t.keys])), match)
	for name, value := range s.implied {
		names, stores = append(names, name), append(stores, value)
	}
	t.insert = fmt.Sprintf("INSERT INTO %s (%s, %s) SELECT n.target, %s FROM %s", s.name, s.target, list(names), list(stores), pg.Arrays(list(params)))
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

func (t *table[T]) equal(a, b *T) bool {
	for i := range t.columns {
		if !t.columns[i].equal(a, b) {
			return false
		}
	}
	return true
}

// writes is what a merge has to do to one table.
type writes[T any] struct{ insert, update, delete []owned[T] }

func (w *writes[T]) empty() bool { return len(w.insert)+len(w.update)+len(w.delete) == 0 }

func (t *table[T]) queue(b *pgx.Batch, w writes[T]) {
	send := func(sql string, columns []column[T], rows []owned[T]) {
		if len(rows) == 0 {
			return
		}
		args := append(make([]any, 0, 1+len(columns)), targetsOf(rows))
		for _, c := range columns {
			args = append(args, c.array(rows))
		}
		b.Queue(sql, args...)
	}
	send(t.delete, t.columns[:t.keys], w.delete)
	send(t.update, t.columns, w.update)
	send(t.insert, t.columns, w.insert)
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
		row := &wanted[i]
		if was := old[key(row)]; was == nil {
			w.insert = append(w.insert, owned[T]{id, *row})
		} else if delete(old, key(row)); !t.equal(was, row) {
			w.update = append(w.update, owned[T]{id, *row})
		}
	}
	for _, was := range old {
		w.delete = append(w.delete, owned[T]{id, *was})
	}
}

// grow adds the writes for a list that only grows at its end. before is how its first
// stored items were, or nil if nothing can have changed them.
func (t *table[T]) grow(w *writes[T], id TargetID, items []T, stored int, before []T) {
	for i := range before {
		if !t.equal(&before[i], &items[i]) {
			w.update = append(w.update, owned[T]{id, items[i]})
		}
	}
	for _, item := range items[stored:] {
		w.insert = append(w.insert, owned[T]{id, item})
	}
}
