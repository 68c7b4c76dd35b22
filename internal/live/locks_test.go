package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// hold runs a statement in a transaction of another program's, which lasts until release.
func (b *bed) hold(sql string, args ...any) (pid int, release func()) {
	b.Helper()
	config := b.Store.DB.Config().ConnConfig
	config.RuntimeParams["application_name"] = "another program"
	conn, err := pgx.ConnectConfig(b.Context(), config)
	b.must(err)
	release = func() { _ = conn.Close(context.Background()) }
	b.Cleanup(release)
	_, err = conn.Exec(b.Context(), `BEGIN`)
	b.must(err)
	_, err = conn.Exec(b.Context(), sql, args...)
	b.must(err)
	return int(conn.PgConn().PID()), release
}

func (b *bed) accept(event string, body []byte) {
	b.Helper()
	if w := b.post(event, rand.Text(), body); w.Code != http.StatusAccepted {
		b.Fatalf("got %d %s", w.Code, w.Body)
	}
}

func (b *bed) await(want, sql string) {
	b.Helper()
	testrig.Eventually(b.T, testPatience, sql+" to be "+want, func() bool { return b.ask(sql) == want })
}

// awaitWait waits for status to show a wait that is told with this beginning, or with "" none.
func (b *bed) awaitWait(text string) {
	b.Helper()
	testrig.Eventually(b.T, testPatience, "status to say: "+text, func() bool {
		status, err := query.New(b.Store).Status(b.Context(), 0)
		b.must(err)
		// The feed also waits for other tests' transactions.
		waits := slices.DeleteFunc(status.Waits, func(w query.LockWait) bool { return w.Kind == "feed" })
		if text == "" {
			return len(waits) == 0
		}
		return slices.ContainsFunc(waits, func(w query.LockWait) bool { return strings.HasPrefix(w.String(), text) })
	})
}

// renamed is the payload that renames label 1 of acme/repo-n.
func renamed(repo int, from, to string) []byte {
	return fmt.Appendf(nil, `{"action":"edited","label":{"id":1,"name":%q},"changes":{"name":{"from":%q}},
		"repository":{"id":%d,"full_name":"acme/repo-%[3]d"},"sender":{"id":7,"login":"ann"}}`, to, from, repo)
}

func TestAHeldRowHoldsUpOnlyItsOwnRename(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	var wg sync.WaitGroup
	for issue := range 520 { // more than one chunk
		wg.Go(func() { b.post("issues", fmt.Sprint(issue), labeled(1, issue+1, 1)) })
	}
	wg.Wait()
	b.accept("issues", labeled(2, 1, 1))
	b.background(b.Receiver.Run)
	pid, release := b.hold(`SELECT FROM label_events WHERE target_number = 3 FOR UPDATE`)
	const names = `SELECT string_agg(concat_ws(' ', repo_full_name, label_name, n), '; ' ORDER BY repo_full_name, label_name)
		FROM (SELECT repo_full_name, label_name, count(*) n FROM label_events GROUP BY 1, 2) g`

	b.accept("label", renamed(1, "label 1", "bug"))
	b.awaitWait(fmt.Sprintf("A new name has not reached some locked rows of label_events in acme/repo-1: held by PostgreSQL process %d (another program)", pid))
	repo := timeline.Repo{RepoKey: timeline.RepoKey{Host: "github.com", ID: 1}, Platform: timeline.GitHub, FullName: "acme/repo-1"}
	now, err := b.Store.DB.Now(t.Context())
	b.must(err)
	_, err = b.Store.ApplyCatalogue(t.Context(), now, repo.FullName, provider.Catalogue{Repo: repo, Labels: []timeline.Label{{ID: 1, Name: "bounty"}}})
	b.must(err)
	b.accept("label", renamed(2, "label 1", "docs"))
	b.accept("issues", labeled(3, 1, 1))
	b.await("acme/repo-1 bounty 519; acme/repo-1 label 1 1; acme/repo-2 docs 1; acme/repo-3 label 1 1", names)

	release()
	b.await("acme/repo-1 bounty 520; acme/repo-2 docs 1; acme/repo-3 label 1 1", names)
	b.awaitWait("")
}

func TestAStuckRepositoryHoldsUpNoOthersNames(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ hold, wait string }{
		"a stuck merge": {fmt.Sprintf(`SELECT pg_advisory_xact_lock_shared(%d, id) FROM lt_repos`, pg.LockRepo), "Changes to names and targets wait"},
		"a held row":    {`SELECT FROM lt_labels FOR UPDATE`, "A write waits for a locked row"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBed(t, testrig.Database(t))
			b.accept("issues", labeled(1, 1, 1))
			pid, release := b.hold(c.hold)
			// More than there are connections, each trying again for as long as the test lasts.
			var stuck sync.WaitGroup
			defer stuck.Wait()
			defer release()
			for n := range 8 {
				d := timeline.Delivery{
					ID: fmt.Sprint("stuck ", n), Platform: timeline.GitHub, Label: &timeline.LabelChange{Label: timeline.Label{ID: 1, Name: "bug"}, RenamedFrom: "label 1"},
					Repo: timeline.Repo{RepoKey: timeline.RepoKey{Host: "github.com", ID: 1}, Platform: timeline.GitHub, FullName: "acme/repo-1"},
				}
				stuck.Go(func() {
					if _, err := b.Store.DeliverChange(t.Context(), d); err != nil {
						t.Error(err)
					}
				})
			}
			b.awaitWait(fmt.Sprintf("%s in acme/repo-1: held by PostgreSQL process %d (another program) since ", c.wait, pid))
			for label := range 3 {
				b.accept("issues", labeled(2, 1, label+1))
			}
		})
	}
}

func TestASuspendedReplicaLosesTheNamesLockInTime(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	b, proxy := newBed(t, url), testrig.Proxy(t, url)
	sleeper := newBed(t, proxy.URL())
	asleep, wake, status := make(chan struct{}), make(chan struct{}), make(chan int)
	proxy.OnSend("commit\x00", func() testrig.Verdict { close(asleep); <-wake; return testrig.Forward })
	go func() { status <- sleeper.post("label", "slept", renamed(1, "label 1", "bug")).Code }()
	<-asleep
	w := b.post("issues", "awake", labeled(2, 1, 1))
	close(wake)
	if slept := <-status; w.Code != http.StatusAccepted || slept != http.StatusServiceUnavailable {
		t.Errorf("the other replica answered %d, and the sleeper %d", w.Code, slept)
	}
	b.await("acme/repo-2", `SELECT string_agg(full_name, ' ') FROM lt_repos`)
}

func TestStatusNamesWhoHasLockedATable(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	pid, _ := b.hold(`LOCK TABLE label_events`)
	_, err := query.New(b.Store).Status(t.Context(), 0)
	if !errors.Is(err, timeline.ErrUnavailable) || !strings.Contains(err.Error(), fmt.Sprintf("process %d (another program)", pid)) {
		t.Errorf("got %v", err)
	}
}
