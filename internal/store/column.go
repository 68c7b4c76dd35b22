package store

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// column ties a column to a field of T.
type column[T any] struct {
	name  string
	kind  string // the type of its array parameter's elements
	load  string // SQL that gives the field
	store string // SQL that gives the column from the parameter's element
	dest  func(*T) any
	array func([]owned[*T]) any
	equal func(a, b *T) bool
	// nullable is set if the field's zero value is stored as NULL.
	nullable bool
}

func newColumn[T any, F comparable](name, kind string, of func(*T) *F) column[T] {
	return column[T]{
		name: name, kind: kind, load: name, store: "n." + name,
		dest:  func(v *T) any { return of(v) },
		array: func(items []owned[*T]) any { return field(items, func(v **T) F { return *of(*v) }) },
		equal: func(a, b *T) bool { return *of(a) == *of(b) },
	}
}

func boolean[T any](name string, of func(*T) *bool) column[T] { return newColumn(name, "boolean", of) }
func bigint[T any](name string, of func(*T) *int64) column[T] { return newColumn(name, "bigint", of) }
func text[T any](name string, of func(*T) *string) column[T]  { return newColumn(name, "text", of) }

// nullBigint stores zero as NULL, as nullText and timestamp do their zero values.
func nullBigint[T any](name string, of func(*T) *int64) column[T] {
	c := bigint(name, of)
	c.nullable, c.store, c.dest = true, "nullif(n."+name+", 0)", func(v *T) any { return pg.NullInt(of(v)) }
	return c
}

func nullText[T any](name string, of func(*T) *string) column[T] {
	c := text(name, of)
	c.nullable, c.store, c.dest = true, "nullif(n."+name+", '')", func(v *T) any { return pg.NullText(of(v)) }
	return c
}

func timestamp[T any](name string, of func(*T) *time.Time) column[T] {
	return column[T]{
		name: name, kind: "timestamptz", load: name, store: "n." + name, nullable: true,
		dest: func(v *T) any { return pg.NullTime(of(v)) },
		array: func(items []owned[*T]) any {
			return field(items, func(v **T) zeronull.Timestamptz { return pg.OrNull(*of(*v)) })
		},
		equal: func(a, b *T) bool { return of(a).Equal(*of(b)) },
	}
}

// cast makes a text column pass a value of another type, such as an array, which unnest would flatten.
func (c column[T]) cast(kind string) column[T] {
	c.load, c.store = c.name+"::text", c.store+"::"+kind
	return c
}

// actorColumns stores an account as PREFIX_id and PREFIX_login.
func actorColumns[T any](prefix string, of func(*T) *timeline.Actor) []column[T] {
	return []column[T]{
		nullBigint(prefix+"_id", func(v *T) *int64 { return &of(v).ID }),
		nullText(prefix+"_login", func(v *T) *string { return &of(v).Login }),
	}
}
