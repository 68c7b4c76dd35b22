package doctor

import "testing"

func TestAlertsThatAreNotTaken(t *testing.T) {
	db, url := migrated(t)
	b := newBed(t, url)
	b.withToken()
	b.env["NOTIFY_URL"] = b.hubServer.URL + "/hunter2"
	b.want("")
	must(db.DB.Exec(t.Context(), `
		WITH repo AS (INSERT INTO lt_repos (platform, host, full_name, seen_private) VALUES ('github', 'github.com', 'acme/widgets', false) RETURNING id)
		INSERT INTO lt_alert_messages (repo_id, created_at, body, last_error) SELECT id, now() - interval '3 hours', '{}', 'NOTIFY_URL answered 404' FROM repo`))
	b.want("warning messages: 1 not taken, the oldest for 3 h: NOTIFY_URL answered 404")
}
