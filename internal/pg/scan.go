package pg

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
}

// One returns the single value that a query yields.
func One[T any](ctx context.Context, q Querier, sql string, args ...any) (T, error) {
	var v T
	err := q.QueryRow(ctx, sql, args...).Scan(&v)
	return v, err
}

// List returns a query's rows, each read by scan.
func List[T any](ctx context.Context, q Querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := q.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// Each queues a query that scans every row into dest and then calls fn.
func Each(b *pgx.Batch, sql string, args, dest []any, fn func()) {
	b.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, dest, func() error { fn(); return nil })
		return err
	})
}

// Arrays turns "a bigint, b text" into a table n, whose columns are the array parameters
// from $1 on. In a select list unnest streams; in FROM it would fill a store for each array.
func Arrays(columns string) string {
	items := strings.Split(columns, ",")
	for i, column := range items {
		name, kind, _ := strings.Cut(strings.TrimSpace(column), " ")
		items[i] = fmt.Sprintf("unnest($%d::%s[]) AS %s", i+1, kind, name)
	}
	return "(SELECT " + strings.Join(items, ", ") + ") n"
}

// These let a zero value stand for NULL.

func NullTime(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }
func NullInt(n *int64) *zeronull.Int8             { return (*zeronull.Int8)(n) }
func NullText(s *string) *zeronull.Text           { return (*zeronull.Text)(s) }
func OrNull(t time.Time) zeronull.Timestamptz     { return zeronull.Timestamptz(t) }
