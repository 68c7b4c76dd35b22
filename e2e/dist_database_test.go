package e2e

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/localpg"
	"labeltrail/internal/testrig"
)

// The steps are those of docs/production.md.
func TestDistRestoreCatchesUp(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	bin, err := localpg.FindBinDir()
	r.must(err)
	valkey := "VALKEY_URL=" + testrig.Valkey(t).URL()
	r.serve(valkey)
	target := r.Open(forge.Issue)
	r.World.AddLabel(target, r.Bug, r.Ann)
	r.Flush()
	r.backfill()
	env := []string{"BIN=" + bin, "DUMP=" + filepath.Join(t.TempDir(), "labeltrail.dump")}
	distShell(t, ".", `"$BIN/pg_dump" --format=custom --file="$DUMP" "$DATABASE_URL"`, append(env, "DATABASE_URL="+r.DBURL)...)

	r.Pass(time.Hour)
	r.World.AddLabel(target, r.Docs, r.Bob)
	late := r.Courier.Take()
	r.deliver(late...)
	r.Pass(time.Hour)
	r.World.RemoveLabel(target, r.Bug, r.Bob)
	r.Flush()
	r.server.Terminate()

	restored := testrig.Database(t)
	distShell(t, ".", `"$BIN/pg_restore" --no-owner --single-transaction --dbname="$DATABASE_URL" "$DUMP"`, append(env, "DATABASE_URL="+restored)...)
	r.env = append(r.env, "DATABASE_URL="+restored)
	r.serve(valkey)
	r.expect(r.post(r.server, late[0]), 202, `"accepted":true`)
	if counts := r.backfill(); counts.Unchanged != 1 || counts.Confirmed != 1 || counts.New != 1 {
		t.Errorf("counts are %+v, want one row from the backup, one from the redelivery and one from the read", counts)
	}
	r.run("verify", "acme/widgets")
}

func TestDistNeedsNoSuperuser(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	u, err := url.Parse(r.DBURL)
	r.must(err)
	role := "plain_" + u.Path[1:]
	r.Query(`CREATE ROLE ` + role + ` LOGIN PASSWORD 'plain'`)
	r.Query(`GRANT CREATE ON SCHEMA public TO ` + role)
	u.User = url.UserPassword(role, "plain")
	if stdout, _, code := r.try("doctor", "--database-url", u.String()); code != 1 || !strings.Contains(stdout, "job queue") {
		t.Errorf("exit %d\n%s", code, stdout)
	}
	r.Query(`CREATE SCHEMA labeltrail_jobs AUTHORIZATION ` + role)
	r.serve(append(r.credentials, "DATABASE_URL="+u.String())...)
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.Flush()
	r.Await("labeled bug ann confirmed", rowsSQL)
	r.Want(role, `SELECT tableowner FROM pg_tables WHERE tablename = 'label_events'`)
}
