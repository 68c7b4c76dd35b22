package live

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"labeltrail/internal/testrig"
)

// installed is the payload of an installation on acme/r1 and so many more.
func installed(repos int) []byte {
	list := make([]string, repos)
	for i := range list {
		list[i] = fmt.Sprintf(`{"id":%d,"full_name":"acme/r%[1]d"}`, i+1)
	}
	return fmt.Appendf(nil, `{"action":"created","installation":{"id":9,"account":{"login":"acme"}},"repositories":[%s]}`, strings.Join(list, ","))
}

// handlerKinds has a delivery for each way of claiming, and a query that gives "1" after exactly one effect.
var handlerKinds = map[string]struct {
	body   []byte
	effect string
}{
	"issues": {labeled(1, 1, 1), `SELECT count(*) * (SELECT count(*) FROM lt_sightings) FROM label_events`},
	"label": {
		[]byte(`{"action":"edited","label":{"id":1,"name":"bounty"},"changes":{"name":{"from":"bug"}},"repository":{"id":1,"full_name":"acme/one"}}`),
		`SELECT count(*) FROM label_changes`,
	},
	"installation": {installed(450), `SELECT count(*) / 450.0::float FROM lt_repos JOIN lt_syncs ON repo_id = id WHERE tracking = 'tracked'`},
}

const theClaim = `SELECT status || CASE WHEN expires_at IS NULL THEN ' for ever' ELSE '' END FROM processed_events WHERE event_id = 'the-id'`

func TestSimultaneousCopiesTakeEffectOnce(t *testing.T) {
	t.Parallel()
	for event, c := range handlerKinds {
		for _, takeover := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, takeover %t", event, takeover), func(t *testing.T) {
				url, valkey := testrig.Database(t), testrig.Valkey(t)
				replicas := []*bed{newBed(t, url).withGate(valkey.URL()), newBed(t, url).withGate(valkey.URL())}
				b := replicas[0]
				if takeover {
					b.exec(`INSERT INTO processed_events (event_id, platform, status, expires_at) VALUES ('the-id', 'github', 'pending', now() + interval '1 hour')`)
					b.expect(b.post(event, "the-id", c.body), 409, "CLAIM_TTL")
					b.want("0", c.effect)
					b.exec(`UPDATE processed_events SET expires_at = now()`)
				}
				var wg sync.WaitGroup
				var accepted atomic.Int32
				start := make(chan struct{})
				for i := range 64 {
					wg.Go(func() {
						<-start
						switch w := replicas[i%2].post(event, "the-id", c.body); {
						case w.Code == 202 && w.Body.String() == `{"accepted":true}`:
							accepted.Add(1)
						case w.Code == 409 && event == "installation":
						default:
							b.expect(w, 202, `{"accepted":false}`)
						}
					})
				}
				close(start)
				wg.Wait()
				if accepted.Load() != 1 {
					t.Errorf("%d copies were accepted", accepted.Load())
				}
				b.want("1", c.effect)
				b.want("done for ever", theClaim)
			})
		}
	}
}

// proxiedBeds returns two replicas on one database, the second behind a proxy.
func proxiedBeds(t *testing.T) (direct, proxied *bed, proxy *testrig.DatabaseProxy) {
	t.Parallel()
	url := testrig.Database(t)
	proxy = testrig.Proxy(t, url)
	return newBed(t, url), newBed(t, proxy.URL()), proxy
}

func (b *bed) install(repos int) *httptest.ResponseRecorder {
	return b.post("installation", "the-id", installed(repos))
}

func TestSlowHolderCannotTouchATakenClaim(t *testing.T) {
	b, slow, proxy := proxiedBeds(t)
	// Another takes over just as the slow one is about to complete, and is still at work.
	proxy.OnSend("status = 'done', expires_at", func() testrig.Verdict {
		b.exec(`UPDATE processed_events SET holder = gen_random_uuid()`)
		return testrig.Forward
	})
	b.expect(slow.install(3), 503, "redeliver")
	b.want("pending", theClaim)

	// The other finishes first, and the slow one's release leaves that alone.
	b.exec(`DELETE FROM processed_events`)
	slow = newBed(t, proxy.URL()) // one that has prepared no statement yet
	proxy.OnSend("acme/r2", func() testrig.Verdict {
		proxy.OnSend("DELETE FROM processed_events WHERE event_id", func() testrig.Verdict {
			b.exec(`UPDATE processed_events SET status = 'done', expires_at = NULL`)
			return testrig.Forward
		})
		return testrig.Drop
	})
	b.expect(slow.install(3), 503, "redeliver")
	b.want("done for ever", theClaim)
}

func TestFailedHandlerReleasesItsClaim(t *testing.T) {
	b, failing, proxy := proxiedBeds(t)
	proxy.OnSend("acme/r300", func() testrig.Verdict { return testrig.Drop })
	b.expect(failing.install(450), 503, "redeliver")
	b.want("", theClaim)
	b.expect(failing.install(450), 202, "true")
	b.want("1", handlerKinds["installation"].effect)
}

func TestSweepRemovesOnlyExpiredPendingClaims(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.exec(`INSERT INTO processed_events (event_id, platform, status, expires_at) VALUES
		('done', 'github', DEFAULT, now() - interval '1 year'), ('expired', 'github', 'pending', now()), ('live', 'github', 'pending', now() + interval '1 hour')`)
	b.background(b.Receiver.Run)
	testrig.Eventually(t, testPatience, "the sweep", func() bool {
		return b.ask(`SELECT string_agg(event_id, ' ' ORDER BY event_id) FROM processed_events`) == "done live"
	})
	b.expect(b.post("issues", "done", labeled(1, 1, 1)), 202, "false")
}
