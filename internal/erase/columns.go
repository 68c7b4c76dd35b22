package erase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// place is a pair of columns that name an account, such as actor_id and actor_login.
type place struct {
	table, id, login string
	idType           string
	target           string // the column with a row's target; empty if its table has none
	repo             string // an expression for a row's repository, which may be null
}

// findPlaces asks the catalog, so that a column added later is covered with no change here.
func findPlaces(ctx context.Context, q pg.Querier) (places []place, err error) {
	type table struct {
		Name           string
		Columns, Types []string
	}
	tables, err := pg.List(ctx, q, pgx.RowToStructByPos[table], `
		SELECT relname::text, array_agg(attname::text ORDER BY attnum), array_agg(atttypid::regtype::text ORDER BY attnum)
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
		WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'lt_erased'::regclass)
		  AND (starts_with(relname, 'lt_') OR (relname, attname) IN (
		      SELECT 'label_events', unnest('{actor_github_id,actor_login,target_id,repo_full_name}'::text[])
		      UNION ALL SELECT 'maintainers', unnest('{github_id,login,repo_full_name}'::text[])))
		GROUP BY relname ORDER BY relname`)
	for _, t := range tables {
		p := place{table: t.Name}
		p.target, p.repo = scopeOf(t.Name, t.Columns)
		for _, column := range t.Columns {
			role, isLogin := strings.CutSuffix(column, "login")
			if !isLogin {
				continue
			}
			id := slices.IndexFunc(t.Columns, func(c string) bool { return c == role+"id" || c == role+"github_id" })
			if id < 0 || p.repo == "" {
				return nil, fmt.Errorf("%s.%s has no id or no repository beside it, so erase cannot tell whose it is", t.Name, column)
			}
			p.id, p.login, p.idType = t.Columns[id], column, t.Types[id]
			places = append(places, p)
		}
	}
	return places, err
}

func scopeOf(table string, columns []string) (target, repo string) {
	const byTarget, byName = `lt_target_repo(t.target_id)`, `(SELECT repo_id FROM lt_repo_names WHERE name = lower(t.repo_full_name))`
	switch {
	case table == "lt_targets":
		return "id", `t.repo_id`
	case table == "label_events": // another writer's rows have only the name
		return "target_id", `coalesce(` + byTarget + `, ` + byName + `)`
	case slices.Contains(columns, "target_id"):
		return "target_id", byTarget
	case slices.Contains(columns, "repo_id"):
		return "", `t.repo_id`
	case slices.Contains(columns, "repo_full_name"):
		return "", byName
	}
	return "", ""
}

// hostOf is the host of a repository. One that is not stored is a mirror's, and so GitHub's.
func hostOf(repo string) string {
	return `coalesce((SELECT host FROM lt_repos WHERE id = ` + repo + `), @github)`
}

// spelt is a place's id and login as text, empty for null.
func (p place) spelt() string {
	return `coalesce(t.` + p.id + `::text, ''), coalesce(t.` + p.login + `::text, '')`
}

// mention is how often one place has one spelling of an account.
type mention struct {
	Host, ID, Login string
	Count           int
}

func (p place) mentionsSQL() string {
	return `SELECT ` + hostOf(`m.repo`) + `, m.id, m.login, sum(m.count)::bigint
		FROM (SELECT ` + p.repo + `, ` + p.spelt() + `, count(*) FROM ` + p.table + ` t GROUP BY 1, 2, 3) m (repo, id, login, count)
		WHERE (m.id, m.login) <> ('', '') GROUP BY 1, 2, 3`
}

const replacements = `unnest(@hosts::text[], @ids::text[], @logins::text[], @new_ids::bigint[], @new_logins::text[]) n (host, id, login, new_id, new_login)`

func (p place) isReplaced() string {
	return `(` + p.spelt() + `) = (n.id, n.login) AND ` + hostOf(p.repo) + ` = n.host`
}

func (p place) targetsSQL() string {
	return `SELECT DISTINCT t.` + p.target + ` FROM ` + p.table + ` t, ` + replacements + ` WHERE t.` + p.target + ` IS NOT NULL AND ` + p.isReplaced()
}

func (p place) replaceSQL(condition string) string {
	return `UPDATE ` + p.table + ` t SET ` + p.id + ` = nullif(n.new_id, 0)::` + p.idType + `, ` + p.login + ` = CASE WHEN n.login = '' THEN t.` + p.login + ` ELSE n.new_login END
		FROM ` + replacements + ` WHERE ` + condition + ` AND ` + p.isReplaced()
}
