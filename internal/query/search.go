package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// ReposLike returns the names of the repositories that part of a name may mean: those
// that end in it, from a slash on, or if there are none, those that hold it anywhere.
func (a *Answers) ReposLike(ctx context.Context, part string, publicOnly bool, limit int) ([]string, error) {
	names, err := pg.List(ctx, a.db, pgx.RowTo[string], `
		SELECT full_name FROM (
			SELECT full_name, rank() OVER (ORDER BY right('/' || lower(full_name), length($1) + 1) = '/' || $1 DESC) AS closeness
			FROM lt_repos WHERE strpos(lower(full_name), $1) > 0 AND NOT (private AND $2)) r
		WHERE closeness = 1 ORDER BY lower(full_name) LIMIT $3`, strings.ToLower(timeline.Text(strings.Trim(part, "/"))), publicOnly, limit)
	if err != nil {
		return nil, fmt.Errorf("find repositories: %w", err)
	}
	return names, nil
}
