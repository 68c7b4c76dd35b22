package live

import (
	"bytes"
	"fmt"
	"sync"
	"testing"

	"labeltrail/internal/testrig"
)

// label sends an action that must be stored, on an issue of acme/repo-n.
func (b *bed) label(id string, repo, issue, label int) {
	b.Helper()
	b.expect(b.post("issues", id, labeled(repo, issue, label)), 202, "true")
}

// lockTargets holds the lock of each target that a condition selects, until unlock is called.
func (b *bed) lockTargets(where string) (unlock func()) {
	tx, err := b.Store.DB.Begin(b.Context())
	b.must(err)
	unlock = func() { _ = tx.Rollback(b.Context()) }
	b.Cleanup(unlock)
	_, err = tx.Exec(b.Context(), `SELECT FROM lt_targets WHERE `+where+` FOR UPDATE`)
	b.must(err)
	return unlock
}

// holdShared makes it seem that all shared batches are under way, until release is called.
func (b *bed) holdShared() (release func()) {
	b.inBatcher(func() { b.batcher.shared += maxShared })
	return func() { b.inBatcher(func() { b.batcher.shared -= maxShared; b.batcher.startShared() }) }
}

func (b *bed) inBatcher(fn func()) {
	b.batcher.mu.Lock()
	defer b.batcher.mu.Unlock()
	fn()
}

// awaitWaiting waits until at least so many deliveries wait for a batch.
func (b *bed) awaitWaiting(want int) {
	testrig.Eventually(b.T, testPatience, "deliveries to wait", func() bool {
		waiting := 0
		b.inBatcher(func() {
			for _, t := range b.batcher.targets {
				waiting += len(t.waiting)
			}
		})
		return waiting >= want
	})
}

// together makes n deliveries share one batch, and returns when all are answered.
func (b *bed) together(n int, deliver func(i int)) {
	var wg sync.WaitGroup
	release := b.holdShared()
	for i := range n {
		wg.Go(func() { deliver(i) })
	}
	b.awaitWaiting(n)
	release()
	wg.Wait()
}

const countCommits = `SELECT count(DISTINCT xmin::text) FROM processed_events WHERE event_id LIKE $1`

func TestWaitingDeliveriesShareATransaction(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.together(40, func(i int) { b.label(fmt.Sprint(i), 1+i%2, 1+i%10, 1+i) })
	b.want("1", countCommits, "%")
	b.want("40", countRows)
	testrig.Eventually(t, testPatience, "the targets to be forgotten", func() (idle bool) {
		b.inBatcher(func() { idle = len(b.batcher.targets) == 0 && b.batcher.shared == 0 })
		return idle
	})
}

func TestOneBadDeliveryDoesNotFailItsNeighbours(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.exec(`ALTER TABLE label_events ADD CHECK (label_id % 10 <> 3)`)
	b.together(60, func(i int) {
		want := map[bool]int{true: 500, false: 202}[(1+i)%10 == 3]
		b.expect(b.post("issues", fmt.Sprint(i), labeled(1, 1+i%7, 1+i)), want, "")
	})
	b.want("54", countRows)
	b.want("54", countClaims)
}

// More targets are locked than there are connections, and they start in one batch with a free one.
func TestLockedTargetsWaitApartAndAreMergedTogether(t *testing.T) {
	t.Parallel()
	const locked, each = 10, 20
	b := newBed(t, testrig.Database(t))
	for n := range locked {
		b.label(fmt.Sprint("first-", n), 1, 1+n, 1)
	}
	b.label("first", 2, 99, 1)
	unlock, release := b.lockTargets(`number <> 99`), b.holdShared()
	var blocked, free sync.WaitGroup
	defer blocked.Wait()
	for i := range locked * each {
		blocked.Go(func() { b.label(fmt.Sprint("blocked-", i), 1, 1+i%locked, 1) })
	}
	free.Go(func() { b.label("beside", 2, 99, 1) })
	b.awaitWaiting(locked*each + 1)
	release()
	free.Wait()
	b.label("after", 2, 99, 1)
	b.want("0", countCommits, "blocked-%")

	unlock()
	blocked.Wait()
	b.want(fmt.Sprint(locked), countCommits, "blocked-%")
	b.want(fmt.Sprint(locked*(1+each)+3), countRows)
}

func TestALongHistoryGetsItsOwnBatches(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.together(longHistory, func(i int) { b.label(fmt.Sprint(i), 1, 1, 1) })
	b.want("1", countCommits, "%")

	// It is stored although no shared batch can start, and leaves the short one waiting.
	var short sync.WaitGroup
	release := b.holdShared()
	short.Go(func() { b.label("short", 1, 2, 1) })
	b.awaitWaiting(1)
	b.label("long", 1, 1, 1)
	b.want("0", countCommits, "short")
	release()
	short.Wait()
}

func TestTwoReplicasMakeOneTargetAtOnce(t *testing.T) {
	quick, slow, proxy := proxiedBeds(t)
	removal := bytes.Replace(labeled(1, 1, 1), []byte(`"labeled"`), []byte(`"unlabeled"`), 1)
	// The slow one has found no such target, and has derived that the label is on.
	sprung := proxy.OnSend("INSERT INTO lt_targets", func() testrig.Verdict {
		quick.expect(quick.post("issues", "removal", removal), 202, "true")
		return testrig.Forward
	})
	slow.label("add", 1, 1, 1)
	<-sprung
	quick.want("labeled unlabeled", `SELECT string_agg(action, ' ' ORDER BY seq) FROM label_events`)
	quick.want("0", `SELECT count(*) FROM present_labels`)
}

func TestRestoreThatRenumbersRepositories(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.label("one", 1, 1, 1)
	b.label("two", 1, 2, 1)
	b.exec(`TRUNCATE label_events, lt_sightings, lt_targets, lt_intervals, lt_signs, lt_state_reports, lt_state_changes, lt_labels, lt_repos RESTART IDENTITY CASCADE`)
	b.label("three", 2, 1, 2) // its repository takes the other's id
	b.label("four", 1, 1, 1)
	b.want("acme/repo-1 label 1, acme/repo-2 label 2", `SELECT string_agg(repo_full_name || ' ' || label_name, ', ' ORDER BY label_name) FROM present_labels`)
}
