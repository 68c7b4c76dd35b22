package query_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/console"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// consumer keeps a copy of the whole store's rows: each one's label, by id.
type consumer struct {
	cursor string
	labels map[int64]string
}

func newConsumer() *consumer { return &consumer{labels: map[int64]string{}} }

func (c *consumer) poll(b bed) (query.FeedPage, error) {
	now := make(chan struct{})
	close(now)
	page, err := b.Answers.Feed(b.Context(), query.Scope{}, query.Page{Cursor: c.cursor, Limit: 1}, now)
	if err != nil {
		return page, err
	}
	for _, change := range page.Items {
		if delete(c.labels, change.ID); change.Row != nil {
			c.labels[change.ID] = change.Row.LabelName
		}
	}
	c.cursor = page.NextCursor
	return page, nil
}

// catchUp returns the changes on the way, and checks the copy. Other tests' transactions can hold some back.
func (c *consumer) catchUp(b bed) string {
	b.Helper()
	var changes []query.Change
	testrig.Eventually(b, time.Minute, "the feed to catch up", func() bool {
		page, err := c.poll(b)
		b.Must(err)
		changes = append(changes, page.Items...)
		return page.CaughtUp
	})
	b.want("the copy", lines(slices.Sorted(maps.Keys(c.labels)), func(id int64) string { return fmt.Sprint(id, " ", c.labels[id]) }),
		b.text(`SELECT coalesce(string_agg(id || ' ' || label_name, '; ' ORDER BY id), '') FROM label_events`))
	return lines(changes, func(c query.Change) string {
		return strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.ID, " ", console.Cell(c.MergedInto)))
	})
}

func (c *consumer) wantGone(b bed) {
	b.Helper()
	if _, err := c.poll(b); !errors.Is(err, query.ErrCursorGone) {
		b.Errorf("an old cursor gets %v", err)
	}
}

func (b bed) text(sql string) string {
	b.Helper()
	text, err := pg.One[string](b.Context(), b.Store.DB, sql)
	b.Must(err)
	return text
}

// begin returns a transaction that has run a statement.
func (b bed) begin(sql string) pgx.Tx {
	b.Helper()
	tx, err := b.Store.DB.Begin(b.Context())
	b.Must(err)
	b.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	_, err = tx.Exec(b.Context(), sql)
	b.Must(err)
	return tx
}

func TestFeedNamesEachChange(t *testing.T) {
	b, c := newBed(t), newConsumer()
	b.want("at first", c.catchUp(b), "")
	repo := b.Repo("acme/widgets")
	target := repo.Open(issue, bob, 1).Add("bug", ann, 2).Hook("bug", ann, 2)
	const newest = `SELECT max(id)::text FROM label_events`
	first := b.text(newest)
	b.want("a webhook", c.catchUp(b), "added "+first)
	target.Hook("bug", ann, 2)
	second := b.text(newest)
	c.catchUp(b) // which of the two is kept is chance
	repo.Read()
	kept := b.text(newest)
	b.want("a read", c.catchUp(b), fmt.Sprintf(map[string]string{
		first: "confirmed %[1]s; merged %[2]s %[1]s", second: "merged %[1]s %[2]s; confirmed %[2]s",
	}[kept], first, second))
	b.Exec(`UPDATE label_events SET actor_login = 'anne'`)
	b.want("an update", c.catchUp(b), "changed "+kept)
	b.Exec(`CREATE TABLE saved AS TABLE label_events; TRUNCATE label_events`)
	b.want("a truncation", c.catchUp(b), "removed "+kept)
	b.Exec(`INSERT INTO label_events TABLE saved`)
	b.want("an insert", c.catchUp(b), "added "+kept)

	older := b.begin(`SELECT pg_current_xact_id()`)
	b.Exec(`DELETE FROM label_events`)
	_, err := older.Exec(t.Context(), `INSERT INTO label_events TABLE saved`)
	b.Must(errors.Join(err, older.Commit(t.Context())))
	testrig.Eventually(t, time.Minute, "the removal to settle", func() bool {
		return b.text(`SELECT bool_and(changed_xid < pg_snapshot_xmin(pg_current_snapshot()))::text FROM lt_removed_rows`) == "true"
	})
	b.want("back in a transaction older than its removal", c.catchUp(b), "added "+kept)
}

func TestFeedWaitsForAnEarlierTransaction(t *testing.T) {
	b, early, late := newBed(t), newConsumer(), newConsumer()
	early.catchUp(b)
	tx := b.begin(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ('old/mirror', 1, 'begun first', 'labeled', now())`)
	b.Write("old/mirror", 1, "committed first", timeline.Labeled, "ann", 1)
	if page, err := early.poll(b); err != nil || len(page.Items) > 0 || page.CaughtUp {
		t.Errorf("with a transaction open: %+v, %v", page, err)
	}
	_, err := late.poll(b)
	b.Must(errors.Join(err, tx.Commit(t.Context())))
	early.catchUp(b)
	late.catchUp(b)
}

func TestFeedListsRowsStampedByAnotherServer(t *testing.T) {
	b := newBed(t)
	b.Write("old/mirror", 1, "stamped", timeline.Labeled, "ann", 1)
	b.Write("old/mirror", 1, "unstamped", timeline.Labeled, "ann", 1)
	b.Exec(`SET LOCAL session_replication_role = replica;
		UPDATE label_events SET changed_xid = CASE WHEN label_name = 'stamped' THEN '9000000000'::xid8 END`)
	b.want("after a restore", newConsumer().catchUp(b), "added 1; added 2")
}

func TestFeedAcrossAFailover(t *testing.T) {
	t.Parallel()
	cluster := testrig.Cluster(t)
	primary, old := bed{querytest.On(t, cluster.URL())}, newConsumer()
	primary.Write("old/mirror", 1, "on both", timeline.Labeled, "ann", 1)
	old.catchUp(primary)
	standby := bed{querytest.On(t, cluster.Standby().URL())}
	old.catchUp(standby)
	primary.Write("old/mirror", 2, "lost", timeline.Labeled, "ann", 1)
	old.catchUp(primary)

	// The checkpoint after a promotion is spread over the buffers that recovery has changed. With
	// none it would be over at once, so the test holds it back.
	checkpointer, err := pg.One[int](t.Context(), standby.Store.DB, `SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'`)
	standby.Must(err)
	standby.Must(syscall.Kill(checkpointer, syscall.SIGSTOP))
	resume := func() { _ = syscall.Kill(checkpointer, syscall.SIGCONT) }
	defer resume()
	standby.Exec(`SELECT pg_promote()`)
	for number := range 10 { // its transaction ids overtake the cursor's
		standby.Write("old/mirror", number+3, "new", timeline.Labeled, "ann", 1)
	}
	standby.want("the last checkpoint's timeline", standby.text(`SELECT timeline_id::text FROM pg_control_checkpoint()`), "1")
	old.wantGone(standby)
	fresh := newConsumer()
	fresh.catchUp(standby)

	resume()
	standby.Exec(`CHECKPOINT`)
	standby.Write("old/mirror", 1, "later", timeline.Labeled, "ann", 1)
	fresh.catchUp(standby)
	old.wantGone(standby)
}

func TestFeedWithoutTheCheckpointFunction(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	b := bed{querytest.On(t, url)}
	role := b.text(`SELECT current_database() || '_reader'`)
	b.Exec(`CREATE ROLE ` + role + ` IN ROLE pg_read_all_data; REVOKE EXECUTE ON FUNCTION pg_control_checkpoint() FROM PUBLIC`)
	reader := bed{querytest.On(t, url+"&role="+role)}
	reader.want("the role", reader.text(`SELECT has_function_privilege('pg_control_checkpoint()', 'EXECUTE')::text`), "false")
	c := newConsumer()
	c.catchUp(reader) // a row from before this may be sent twice, if another test has a transaction open
	b.Write("old/mirror", 1, "bug", timeline.Labeled, "ann", 1)
	reader.want("the feed", c.catchUp(reader), "added 1")
}

func TestFeedAcrossARestartAndARestoredDisk(t *testing.T) {
	t.Parallel()
	cluster := testrig.Cluster(t)
	b, before, after, idle := bed{querytest.On(t, cluster.URL())}, newConsumer(), newConsumer(), newConsumer()
	spendTransactions := func(n int) {
		for range n {
			b.Exec(`SELECT pg_current_xact_id()`)
		}
	}
	b.Write("old/mirror", 1, "kept", timeline.Labeled, "ann", 1)
	before.catchUp(b)
	cluster.Restart()
	b = bed{querytest.On(t, cluster.URL())}
	b.Write("old/mirror", 2, "kept", timeline.Labeled, "ann", 1)
	b.want("after a restart", before.catchUp(b), "added 2")
	after.catchUp(b)
	idle.catchUp(b)

	restore := cluster.Snapshot()
	spendTransactions(20)
	idle.catchUp(b) // which moves it on, though it is given nothing
	b.Write("old/mirror", 3, "lost", timeline.Labeled, "ann", 1)
	after.catchUp(b)
	restore()
	b = bed{querytest.On(t, cluster.URL())}
	b.Write("old/mirror", 4, "new", timeline.Labeled, "ann", 1)
	spendTransactions(100)

	before.catchUp(b)
	idle.catchUp(b)
	after.wantGone(b)
}
