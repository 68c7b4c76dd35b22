package live

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/valkey-io/valkey-go"

	"labeltrail/internal/testrig"
)

func (b *bed) withGate(url string) *bed {
	var err error
	b.Gate, err = NewGate(url, b.Store, b.Config.Log)
	b.must(err)
	b.background(b.Gate.Run)
	return b
}

func (b *bed) awaitGate(state string) {
	b.Helper()
	testrig.Eventually(b.T, testPatience, "the gate to be "+state, func() bool { return b.Gate.State() == state })
}

func (b *bed) wantOutcome(id string, allowed ...string) string {
	b.Helper()
	got := b.deliver(id)
	if !slices.Contains(allowed, got) {
		b.Fatalf("delivery %s: got %s, want %s", id, got, strings.Join(allowed, " or "))
	}
	return got
}

// repeatUntilGated repeats a stored delivery, since a busy machine can outlast the gate's timeout.
func (b *bed) repeatUntilGated(id string, pause time.Duration) {
	b.Helper()
	testrig.Eventually(b.T, testPatience, "the gate to answer", func() bool {
		time.Sleep(pause)
		return b.wantOutcome(id, "repeat", "repeat_at_gate") == "repeat_at_gate"
	})
}

func TestGateAnswersOnlyWhatThisDatabaseHolds(t *testing.T) {
	t.Parallel()
	url := testrig.Valkey(t).URL()
	b := newBed(t, testrig.Database(t)).withGate(url)
	option := valkey.MustParseURL(url)
	option.DisableCache = true
	client, err := valkey.NewClient(option)
	b.must(err)
	defer client.Close()
	const key = "idemp:webhook:the-id"

	// A key left by a crash, or by another program, turns nothing away.
	b.must(client.Do(t.Context(), client.B().Set().Key(key).Value("pending").Build()).Error())
	b.awaitGate("up")
	b.wantOutcome("the-id", "stored")
	b.repeatUntilGated("the-id", 0)
	if ttl, err := client.Do(t.Context(), client.B().Ttl().Key(key).Build()).AsInt64(); err != nil || ttl < 259000 || ttl > 259200 {
		t.Errorf("the key lives %d s (%v), want three days", ttl, err)
	}

	// A restore from a dump that is older than the delivery.
	b.exec(`TRUNCATE processed_events`)
	time.Sleep(incarnationLife)
	b.wantOutcome("the-id", "stored")
	b.repeatUntilGated("the-id", 0)

	other := newBed(t, testrig.Database(t)).withGate(url)
	other.awaitGate("up")
	other.wantOutcome("the-id", "stored")
}

func TestGateForgetsWhenPostgreSQLRestarts(t *testing.T) {
	t.Parallel()
	cluster := testrig.Cluster(t)
	b := newBed(t, cluster.URL()).withGate(testrig.Valkey(t).URL())
	b.wantOutcome("the-id", "stored")
	b.repeatUntilGated("the-id", 0)
	// A physical restore keeps every file's name, and needs a restart.
	b.exec(`DELETE FROM processed_events`)
	cluster.Restart()
	time.Sleep(incarnationLife)
	testrig.Eventually(t, testPatience, "an answer", func() bool { return b.wantOutcome("the-id", "unavailable", "stored") == "stored" })
}

func TestGateFailsOpenAndRecovers(t *testing.T) {
	t.Parallel()
	server := testrig.Valkey(t)
	server.Stop()
	b := newBed(t, testrig.Database(t)).withGate(server.URL())
	for n, step := range []struct {
		do    func()
		state string
	}{{func() {}, "down"}, {server.Start, "up"}, {server.Freeze, "down"}, {server.Thaw, "up"}, {server.Stop, "down"}, {server.Start, "up"}} {
		step.do()
		b.wantOutcome(strconv.Itoa(n), "stored")
		b.wantOutcome(strconv.Itoa(n), "repeat", "repeat_at_gate")
		b.awaitGate(step.state)
	}
	b.repeatUntilGated("0", 0)
}

func TestIdleGateAsksPostgreSQLNothingAndStillAnswers(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t)).withGate(testrig.Valkey(t).URL())
	b.wantOutcome("the-id", "stored")
	b.repeatUntilGated("the-id", 2*incarnationLife)
	<-b.Gate.incarnation.refresh() // sees out one that is under way
	before := b.Store.DB.Stat().AcquireCount()
	time.Sleep(2 * gateProbe)
	if n := b.Store.DB.Stat().AcquireCount() - before; n > 0 {
		t.Errorf("an idle gate sent %d queries", n)
	}
}

func TestGateThroughSentinel(t *testing.T) {
	t.Parallel()
	server := testrig.Valkey(t, "--requirepass", "server-secret")
	for name, c := range map[string]struct{ setting, query string }{
		"open":                  {},
		"the server's password": {setting: "requirepass server-secret"},
		"its own password":      {"requirepass other-secret", "&sentinel_password=other-secret"},
	} {
		t.Run(name, func(t *testing.T) {
			sentinel := server.Sentinel("sentinel auth-pass main server-secret", c.setting)
			b := newBed(t, testrig.Database(t)).withGate("redis://:server-secret@" + sentinel + "?master_set=main" + c.query)
			b.wantOutcome(name, "stored")
			b.repeatUntilGated(name, 0)
		})
	}
}
