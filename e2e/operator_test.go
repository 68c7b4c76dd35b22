package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// The database as operators have it. internal/pg tests each check; these show what the commands make of them.

func TestReadOnlyDatabaseIsExplainedAndOutlived(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve(r.credentials...)
	admin, err := pgx.Connect(t.Context(), r.DBURL)
	r.must(err)
	defer admin.Close(t.Context())
	alter := `ALTER DATABASE ` + r.Query(`SELECT current_database()`)
	_, err = admin.Exec(t.Context(), alter+` SET default_transaction_read_only = on`)
	r.must(err)
	_, err = admin.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'labeltrail'`)
	r.must(err)

	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	d := r.Courier.Take()[0]
	// The first requests may find a connection that has ended.
	for _, request := range []func() response{
		func() response { return r.post(r.server, d) },
		func() response { return r.call("GET", "/api/v1/health", "") },
	} {
		testrig.Eventually(t, testrig.Patience, "the cause to be named", func() bool {
			resp := request()
			r.expect(resp, 503, "the database")
			return strings.Contains(resp.Body, "read-only")
		})
	}
	testrig.Eventually(t, testrig.Patience, "the metrics to name the cause", func() bool {
		metrics := r.call("GET", "/metrics", "").Body
		return strings.Contains(metrics, "labeltrail_database_up 1") && strings.Contains(metrics, "labeltrail_database_writable 0")
	})
	r.run("status")

	_, err = admin.Exec(t.Context(), alter+` RESET default_transaction_read_only`)
	r.must(err)
	testrig.Eventually(t, testrig.Patience, "the delivery to be stored", func() bool { return r.post(r.server, d).Status == 202 })
	r.Await("labeled bug ann confirmed", rowsSQL)
	testrig.Eventually(t, testrig.Patience, "health", func() bool { return r.call("GET", "/api/v1/health", "").Status == 200 })
}

func TestSlowStatusIsNotADatabaseDown(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	r.expect(r.call("GET", "/metrics", ""), 200, "labeltrail_status_up 1")
	tx, err := r.Pool.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `LOCK TABLE label_events`)
	r.must(err)
	metrics := r.call("GET", "/metrics", "")
	r.expect(metrics, 200, "labeltrail_database_up 1")
	r.expect(metrics, 200, "labeltrail_status_up 0")
}

func TestPgBouncer(t *testing.T) {
	t.Parallel()
	direct := testrig.Database(t)
	transactions := []string{"DATABASE_URL=" + testrig.PgBouncer(t, direct, "pool_mode = transaction"), "GITHUB_WEBHOOK_SECRET=" + hookSecret, "API_KEYS=" + apiKey}
	r := newHubRigOn(t, fakegithub.Options{}, testrig.PgBouncer(t, direct, "pool_mode = session", "default_pool_size = 50")).seed()
	for _, command := range []string{"migrate", "serve", "dedup"} {
		if _, stderr, code := testrig.Run(t, transactions, command); code != 1 || !strings.Contains(stderr, "pooler in transaction mode") {
			t.Errorf("%s: exit %d: %s", command, code, stderr)
		}
	}
	r.Want("0 0", `SELECT (SELECT count(*) FROM pg_tables WHERE schemaname = 'public'), count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database
		WHERE locktype = 'advisory' AND datname = current_database()`)

	r.serve(r.credentials...)
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.Flush()
	r.Await("labeled bug ann confirmed", rowsSQL)
	for _, args := range [][]string{{"verify", "acme/widgets"}, {"verify", "acme/widgets", "--offline", "--repair"}, {"erase", "ann", "--yes"}} {
		if _, stderr, code := testrig.Run(t, append(transactions, r.credentials...), args...); code != 1 || !strings.Contains(stderr, "pooler in transaction mode") {
			t.Errorf("%s: exit %d: %s", args, code, stderr)
		}
	}
	for range 2 { // the second finds whatever the first left on the pooler's sessions
		if stdout, stderr, _ := testrig.Run(t, transactions, "history", "acme/widgets#1"); !strings.Contains(stdout, "bug") {
			t.Errorf("a question in transaction mode: %s%s", stdout, stderr)
		}
	}
}

func TestLatin1Database(t *testing.T) {
	t.Parallel()
	const name = "déjà 🐛"
	cluster := testrig.Cluster(t)
	urlOf := func(database string) string {
		return strings.Replace(cluster.URL(), "/labeltrail?", "/"+database+"?", 1)
	}
	first := newHubRigOn(t, fakegithub.Options{}, cluster.URL())
	first.Query(`CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0`)
	first.Query(`CREATE DATABASE moved ENCODING 'UTF8' TEMPLATE template0`)
	r := newHubRigOn(t, fakegithub.Options{}, urlOf("latin"))
	if _, stderr, code := r.try("migrate"); code != 1 || !strings.Contains(stderr, "encoding is LATIN1, which cannot hold") {
		t.Errorf("a new database: exit %d: %s", code, stderr)
	}

	// One in use holds UTF-8 byte for byte, as every release has written it.
	// Reading a dump of UTF-8 as LATIN1 makes one, and the reverse is the documented way out.
	carry := func(from, fromEncoding, to, toEncoding string) {
		dump, err := exec.Command(cluster.Program("pg_dump"), "--no-owner", "--encoding="+fromEncoding, from).Output()
		r.must(err)
		restore := exec.Command(cluster.Program("psql"), "--set=ON_ERROR_STOP=1", "--single-transaction", to)
		restore.Stdin = strings.NewReader(strings.Replace(string(dump), "SET client_encoding = '"+fromEncoding, "SET client_encoding = '"+toEncoding, 1))
		if out, err := restore.CombinedOutput(); err != nil {
			t.Fatalf("psql: %v\n%s", err, out)
		}
	}
	first.serve()
	first.deliver(signed("issues", "before", labelPayload(1, name)))
	first.server.Terminate()
	carry(first.DBURL, "UTF8", r.DBURL, "LATIN1")
	r.serve()
	r.deliver(signed("issues", "after", labelPayload(2, name)))
	stdout, stderr, _ := r.try("export", "acme/gadgets")
	if warning := "encoding is LATIN1, so other programs"; strings.Count(stdout, name) != 2 || !strings.Contains(stderr, warning) || !strings.Contains(r.server.Logs(), warning) {
		t.Errorf("a database in use: %s%s", stdout, stderr)
	}

	r.server.Terminate()
	moved := newHubRigOn(t, fakegithub.Options{}, urlOf("moved"))
	carry(r.DBURL, "LATIN1", moved.DBURL, "UTF8")
	moved.Want(name+" 6; "+name+" 6", `SELECT label_name, length(label_name) FROM label_history`)
}
