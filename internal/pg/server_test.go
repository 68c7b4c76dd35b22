package pg_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestAPlainServerPassesEveryCheck(t *testing.T) {
	t.Parallel()
	db := openDB(t, testrig.Database(t))
	var found []string
	for _, c := range db.Server.Checks() {
		found = append(found, c.Name+": "+c.Found+c.Problem)
	}
	major, _, _ := strings.Cut(ask(t, db, `SHOW server_version`), ".")
	if got, want := strings.Join(found, ", "), "version: PostgreSQL "+major+", writable: yes, encoding: UTF8, pooler: none"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	db.Server.Version = 14
	if err := db.Server.Refusal(); err == nil || !strings.Contains(err.Error(), "15 or later") {
		t.Errorf("PostgreSQL 14: %v", err)
	}
}

func TestPoolerModeIsFound(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	for settings, want := range map[string]pg.Pooler{
		"pool_mode = session":                             pg.SessionPooler,
		"pool_mode = session\nserver_round_robin = 1":     pg.SessionPooler,
		"pool_mode = transaction":                         pg.TransactionPooler,
		"pool_mode = transaction\nserver_round_robin = 1": pg.TransactionPooler,
		"pool_mode = statement":                           pg.TransactionPooler,
	} {
		pooled := testrig.PgBouncer(t, url, settings)
		// First on a cold pool, then on one with two processes.
		for range 2 {
			db := openDB(t, pooled)
			if refused := db.Server.Refusal() != nil; db.Server.Pooler != want || refused != (want == pg.TransactionPooler) {
				t.Errorf("%q: %s, refused: %v", settings, db.Server.Pooler, refused)
			}
			b := make(chan error)
			for range 2 {
				go func() { _, err := db.Exec(t.Context(), `SELECT pg_sleep(0.05)`); b <- err }()
			}
			check(t, <-b)
			check(t, <-b)
		}
	}
}

func TestNothingIsLeftOnATransactionPoolersSessions(t *testing.T) {
	t.Parallel()
	db := openDB(t, testrig.PgBouncer(t, testrig.Database(t), "pool_mode = transaction", "default_pool_size = 1"))
	got, err := pg.One[string](t.Context(), db.Merges, `SELECT current_setting($1) || ' ' || count(*) FROM pg_prepared_statements`, "enable_seqscan")
	if got != "on 0" {
		t.Errorf("enable_seqscan and prepared statements: %q, %v", got, err)
	}
}

func TestTextIsUTF8WhateverTheClientEncoding(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	admin := openDB(t, url)
	run(t, admin, `ALTER DATABASE `+ask(t, admin, `SELECT current_database()`)+` SET client_encoding = LATIN1`)
	for _, more := range []string{"", "&client_encoding=LATIN1", "&options=-c%20client_encoding%3DLATIN1"} {
		if got, err := pg.One[int](t.Context(), openDB(t, url+more).Merges, `SELECT length($1)`, "déjà 🐛"); got != 6 {
			t.Errorf("%q: the server counts %d characters, %v", more, got, err)
		}
	}
}

func migratedDB(t *testing.T, url string) *pg.DB {
	db := openDB(t, url)
	check(t, db.Migrate(t.Context(), func(context.Context) error { return nil }))
	return db
}

func TestReadOnlyConnectionsAreReplaced(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	admin := migratedDB(t, url)
	alter := `ALTER DATABASE ` + ask(t, admin, `SELECT current_database()`)
	run(t, admin, `CREATE TABLE notes (n int); `+alter+` SET default_transaction_read_only = on`)
	db := openDB(t, url)
	write := func() error { _, err := db.Merges.Exec(t.Context(), `INSERT INTO notes VALUES (1)`); return err }
	for _, err := range []error{write(), db.Writable(t.Context())} {
		if !pg.ReadOnly(err) || !pg.Unavailable(err) || !db.Server.ReadOnly || db.Server.Refusal() != nil {
			t.Errorf("while read-only: %v, %+v", err, db.Server)
		}
	}
	run(t, admin, alter+` RESET default_transaction_read_only`)
	testrig.Eventually(t, waitLimit, "writes", func() bool { return write() == nil && db.Writable(t.Context()) == nil })
}

// The URL names a primary that is down, and then its standby.
func TestConnectionsLeaveAStandbyOnceThePrimaryAnswers(t *testing.T) {
	t.Parallel()
	primary := testrig.Cluster(t)
	migratedDB(t, primary.URL()).Close()
	standby := primary.Standby()
	primary.Stop()
	host := func(url string) string {
		_, after, _ := strings.Cut(url, "host=")
		h, _, _ := strings.Cut(after, "&")
		return h
	}
	db := openDB(t, strings.Replace(primary.URL(), host(primary.URL()), fmt.Sprint(host(primary.URL()), ",", host(standby.URL())), 1))
	if err := db.Writable(t.Context()); !pg.ReadOnly(err) {
		t.Fatalf("on the standby: %v", err)
	}
	primary.Start()
	testrig.Eventually(t, waitLimit, "writes", func() bool { return db.Writable(t.Context()) == nil })
}

func TestSlowQuestionsLeaveConnectionsForWrites(t *testing.T) {
	t.Parallel()
	db := migratedDB(t, testrig.Database(t))
	for range db.Pool.Config().MaxConns {
		conn, err := db.Acquire(t.Context())
		check(t, err)
		defer conn.Release()
	}
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	check(t, db.Writable(ctx))
	check(t, db.Transact(ctx, func(tx pgx.Tx) error { return nil }))
}
