package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

// feedCopy is a consumer that keeps its own copy of the rows.
type feedCopy struct {
	url    string // with its query, up to the cursor
	cursor string
	rows   map[int64]query.Record
	kinds  map[string]int
}

func (r *rig) newFeedCopy(path string, limit int) *feedCopy {
	return &feedCopy{url: fmt.Sprint(r.server.URL, path, "/changes?limit=", limit), rows: map[int64]query.Record{}, kinds: map[string]int{}}
}

func (c *feedCopy) apply(change query.Change) {
	c.kinds[change.Kind]++
	if delete(c.rows, change.ID); change.Row != nil {
		c.rows[change.ID] = *change.Row
	}
}

func (c *feedCopy) poll(wait int) (page query.FeedPage, err error) {
	resp := send(http.MethodGet, fmt.Sprint(c.url, "&wait=", wait, "&cursor=", c.cursor), http.Header{"X-Api-Key": {apiKey}}, nil)
	if err := json.Unmarshal([]byte(resp.Body), &page); err != nil || resp.Status != http.StatusOK {
		return page, fmt.Errorf("the feed answers %d %s", resp.Status, resp.Body)
	}
	for _, change := range page.Items {
		c.apply(change)
	}
	c.cursor = page.NextCursor
	return page, nil
}

// catchUp returns the changes on the way. Other tests' transactions can hold some back.
func (r *rig) catchUp(c *feedCopy) (changes []query.Change) {
	r.Helper()
	testrig.Eventually(r.T, testrig.Patience, "the feed to catch up", func() bool {
		page, err := c.poll(0)
		r.must(err)
		changes = append(changes, page.Items...)
		return page.CaughtUp
	})
	return changes
}

func (r *rig) wantExactCopy(c *feedCopy, where string) {
	r.Helper()
	var lines []string
	for _, row := range c.rows {
		lines = append(lines, strings.Join([]string{
			fmt.Sprint(row.ID, " ", row.Seq, " ", row.Timestamp.UnixMicro()), row.Repo, row.TargetType, console.Cell(row.TargetNumber), row.LabelName,
			string(row.Action), string(row.State), console.Cell(row.ActorID), console.Cell(row.ActorLogin), console.Cell(row.NodeID),
		}, " "))
	}
	r.wantLines(lines, `
		SELECT format('%s %s %s %s %s %s %s %s %s %s %s %s', id, seq, `+replayMicros(`"timestamp"`)+`, repo_full_name, target_type, target_number,
		              label_name, action, state, actor_github_id, actor_login, github_node_id)
		FROM label_events WHERE `+where)
}

const feedInsert = `INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ('old/mirror', 1, $1, 'labeled', clock_timestamp())`

func TestFeedCopyIsExactAfterAStorm(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{})
	r.serve()
	r.Courier.SetPolicy(forge.Policy{Seed: 4, Lose: .2, Repeat: .1, Duplicate: .2, Delay: .3, Shuffle: true, Workers: 8})
	driver := forge.NewDriver(r.World, forge.DriverOptions{Seed: 4, Repos: 3, Targets: 15, Phantoms: true})
	driver.Steps(100)
	r.Flush()

	storm, calm := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer calm()
	during := func(step func() error) {
		wg.Go(func() {
			for storm.Err() == nil {
				if err := step(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	everything, oneRepo := r.newFeedCopy("/api/v1", 7), r.newFeedCopy("/api/v1/repos/"+repoPath(driver.Repos[0]), 20)
	for _, c := range []*feedCopy{everything, oneRepo} {
		during(func() error { _, err := c.poll(1); return err })
	}
	// Other writers, whose transactions commit in another order than they began.
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 1))
		during(func() error {
			return pgx.BeginFunc(t.Context(), r.Pool, func(tx pgx.Tx) error {
				_, err := tx.Exec(t.Context(), feedInsert, fmt.Sprint(random.Int()))
				time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
				return err
			})
		})
	}
	for round := range 4 {
		driver.Steps(150)
		r.World.RenameLabel(driver.Repos[0].Labels[0], fmt.Sprint("renamed ", round), nil)
		var sending sync.WaitGroup
		sending.Go(func() {
			if err := r.Courier.Send(t.Context()); err != nil {
				t.Error(err)
			}
		})
		r.backfill()
		sending.Wait()
	}
	r.Flush()
	r.backfill("--full")
	r.Await("0", `SELECT count(*) FROM lt_repos WHERE relabel_from IS NOT NULL`)
	calm()
	wg.Wait()

	r.catchUp(everything)
	r.catchUp(oneRepo)
	r.wantExactCopy(everything, `true`)
	r.wantExactCopy(oneRepo, `repo_full_name = '`+driver.Repos[0].FullName()+`'`)
	t.Log(len(everything.rows), "rows from", everything.kinds)
}

func TestFeedLongPoll(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	start := r.newFeedCopy("/api/v1", 10)
	r.catchUp(start)
	// One more than may wait, and many more than the pool has connections.
	replies := make(chan response)
	wait := func() {
		for range 101 {
			go func() {
				replies <- send(http.MethodGet, start.url+"&wait=60&cursor="+start.cursor, http.Header{"X-Api-Key": {apiKey}}, nil)
			}()
		}
		r.expect(<-replies, http.StatusTooManyRequests, "too many requests are waiting")
		r.expect(r.call("GET", "/api/v1/health", ""), http.StatusOK, "ok")
	}
	wait()
	r.Query(feedInsert, "news")
	for range 100 {
		r.expect(<-replies, http.StatusOK, `"label_name":"news"`)
	}
	r.catchUp(start)
	wait()
	go r.server.Terminate()
	for range 100 {
		r.expect(<-replies, http.StatusOK, `"items":[]`)
	}
	if code := r.server.Wait(); code != 0 || strings.Contains(r.server.Logs(), "cut off") {
		t.Errorf("exit %d", code)
	}
}

func TestFeedRefusesOtherCursors(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.backfill()
	r.serve()
	c := r.newFeedCopy("/api/v1", 10)
	r.catchUp(c)
	r.expect(r.call("GET", widgetsAPI+"/changes?cursor="+c.cursor, ""), http.StatusBadRequest, "feed of another repository")
	r.expect(r.call("GET", widgetsAPI+"/label-events?cursor="+c.cursor, ""), http.StatusBadRequest, "not one that this listing gave")
	r.expect(r.call("GET", "/api/v1/changes?cursor="+c.cursor[1:], ""), http.StatusBadRequest, "not one that this listing gave")
	r.expect(r.call("GET", "/api/v1/changes?wait=61", ""), http.StatusBadRequest, "wait")

	r = newHubRig(t, fakegithub.Options{})
	r.serve()
	r.expect(r.call("GET", "/api/v1/changes?cursor="+c.cursor, ""), http.StatusGone, "empty your copy")
	if _, stderr, code := r.try("changes", "--cursor", c.cursor); code != 1 || !strings.Contains(stderr, "empty your copy") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestFeedOnTheCommandLine(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	issue := r.Open(forge.Issue)
	r.World.AddLabel(issue, r.Bug, r.Ann)
	r.backfill()
	// As a role that may only read.
	role := r.Query(`SELECT current_database()`) + "_reader"
	r.Query(`CREATE ROLE ` + role + ` IN ROLE pg_read_all_data`)
	env := append(r.env, "PGOPTIONS=-c role="+role)

	c := &feedCopy{rows: map[int64]query.Record{}, kinds: map[string]int{}}
	take := func(out string) {
		for line := range strings.Lines(out) {
			var l struct {
				query.Change
				query.FeedMark
			}
			if r.must(json.Unmarshal([]byte(line), &l)); l.Kind != "" {
				c.apply(l.Change)
			} else {
				c.cursor = l.NextCursor
			}
		}
	}
	out, stderr, code := testrig.Run(t, env, "changes", "acme/widgets")
	if code != 0 {
		t.Fatal(stderr)
	}
	take(out)
	follower := testrig.Start(t, env, "changes", "acme/widgets", "--follow", "--cursor", c.cursor)
	r.World.AddLabel(issue, r.Docs, r.Ann)
	r.backfill("--full")
	testrig.Eventually(t, testrig.Patience, "the new row", func() bool { return strings.Contains(follower.Stdout(), `"docs"`) })
	if code := follower.Terminate(); code != 0 {
		t.Errorf("exit %d", code)
	}
	take(follower.Stdout())
	r.wantExactCopy(c, `true`)
}
