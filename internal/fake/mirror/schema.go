package mirror

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The parts of a mirror's schema. A deployed one may lack any but Tables.
const (
	Tables = `
		CREATE TABLE label_events (
			id serial PRIMARY KEY, repo_full_name varchar(255) NOT NULL, target_number integer,
			target_type varchar(5) NOT NULL DEFAULT 'issue', label_name varchar(255) NOT NULL, action varchar(20) NOT NULL,
			actor_github_id varchar(255), actor_login varchar(255), "timestamp" timestamptz NOT NULL);
		CREATE INDEX idx_label_events_target ON label_events (repo_full_name, target_number, "timestamp");`
	NaturalKey = `
		CREATE UNIQUE INDEX uq_label_events_natural_key
		ON label_events (repo_full_name, target_number, target_type, label_name, action, "timestamp") NULLS NOT DISTINCT;`
	Others = `
		CREATE TABLE webhook_deliveries (delivery_id varchar(255) PRIMARY KEY, received_at timestamptz NOT NULL, processed_at timestamptz);
		CREATE TABLE repos (repo_full_name varchar(255) PRIMARY KEY, installation_id bigint, registered boolean NOT NULL);`
	maintainers = `
		CREATE TABLE maintainers (
			repo_full_name varchar(255) NOT NULL, github_id varchar(255) NOT NULL, login varchar(255), association varchar(20) NOT NULL,
			refreshed_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (repo_full_name, github_id));`
	view = `
		CREATE VIEW %[1]s_labels_by_actor AS
		SELECT n.repo_full_name, n.target_number AS %[1]s_number, n.label_name, n.actor_github_id, m.association AS actor_association
		FROM (SELECT DISTINCT ON (repo_full_name, target_number, label_name) * FROM label_events WHERE target_type = '%[1]s'
		      ORDER BY repo_full_name, target_number, label_name, "timestamp" DESC, id DESC) n
		LEFT JOIN maintainers m ON m.repo_full_name = lower(n.repo_full_name) AND m.github_id = n.actor_github_id
		WHERE n.action = 'labeled';`
)

// Views is the two views, and the table of maintainers that they read.
var Views = maintainers + fmt.Sprintf(view, "issue") + fmt.Sprintf(view, "pr")

// Schema is all of a mirror's schema.
var Schema = Tables + NaturalKey + Views + Others

// SchemaDigest is a query whose result changes with any table, view, index or column.
const SchemaDigest = `
	SELECT md5(string_agg(concat_ws(' ', c.oid, c.xmin, relfilenode, attname, atttypid), ' ' ORDER BY c.oid, attnum))
	FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relnamespace = 'public'::regnamespace`

// Insert is how a mirror adds a row.
const Insert = `
	INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp")
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`

// Values returns the arguments of Insert.
func (r Row) Values() []any {
	var id, login any
	if r.ActorID != 0 {
		id = fmt.Sprint(r.ActorID)
	}
	if r.Login != "" {
		login = r.Login
	}
	return []any{r.Repo, r.Number, string(r.Type), r.Label, string(r.Action), id, login, r.At}
}

// Copy loads rows, with their ids, into a table that has label_events' columns.
func Copy(ctx context.Context, db *pgxpool.Pool, table string, rows []Row) error {
	columns := []string{"repo_full_name", "target_number", "target_type", "label_name", "action", "actor_github_id", "actor_login", "timestamp", "id"}
	_, err := db.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
		return append(rows[i].Values(), rows[i].ID), nil
	}))
	if err == nil {
		_, err = db.Exec(ctx, `SELECT setval('label_events_id_seq', max(id)) FROM label_events`)
	}
	return err
}
