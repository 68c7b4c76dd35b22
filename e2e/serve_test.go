package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestTerminateFinishesRequestsInFlight(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	proxy := testrig.Proxy(t, r.DBURL)
	r.serve("DATABASE_URL=" + proxy.URL())
	proxy.OnSend("INSERT INTO label_events", func() testrig.Verdict {
		_ = syscall.Kill(r.server.Pid, syscall.SIGTERM)
		testrig.Eventually(t, testrig.Patience, "the server to begin stopping", func() bool { return strings.Contains(r.server.Logs(), "stopping") })
		return testrig.Forward
	})
	r.expect(r.post(r.server, labelDelivery("the-id", 1)), 202, "true")
	if code := r.server.Wait(); code != 0 {
		t.Errorf("exit %d", code)
	}
	r.Want("1", countSQL)
}

func TestSlowAndLargeBodiesHoldNobodyUp(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	// Each promises the largest body, sends a part and stalls.
	var wg sync.WaitGroup
	statuses := make([]int, 20)
	for i := range statuses {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.server.URL, "http://"))
		r.must(err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: x\r\nX-Hub-Signature-256: sha256=%064d\r\nContent-Length: %d\r\n\r\n%70000s", r.hookPath, 0, 25<<20, "")
		wg.Go(func() {
			if resp, err := http.ReadResponse(bufio.NewReader(conn), nil); err == nil {
				statuses[i] = resp.StatusCode
				_ = resp.Body.Close()
			}
		})
	}
	r.expect(r.post(r.server, labelDelivery("small", 1)), 202, "true")
	wg.Wait()
	// Memory is set aside for two of them; the rest are turned away.
	slices.Sort(statuses)
	if want := append([]int{408, 408}, slices.Repeat([]int{503}, 18)...); !slices.Equal(statuses, want) {
		t.Errorf("the stalled requests got %v, want %v", statuses, want)
	}
	large := append(labelPayload(2, "bug"), bytes.Repeat([]byte(" "), 24<<20)...)
	r.expect(r.post(r.server, signed("issues", "large", large)), 202, "true")
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	var replicas []*testrig.Process
	for range 4 {
		replicas = append(replicas, testrig.Start(t, append(r.env, "LISTEN_ADDR=127.0.0.1:0"), "serve"))
	}
	for i, replica := range replicas {
		replica.AwaitListening()
		r.expect(r.post(replica, labelDelivery(fmt.Sprint(i), 1+i)), 202, "true")
	}
	r.Want("4", countSQL)
}

func TestPrivateDatabaseKeepsItsDataAndSecrets(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.env = append(r.env, "DATABASE_URL=", "API_KEYS=", "GITHUB_WEBHOOK_SECRET=")
	r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Ann)
	if _, stderr, code := r.try("backfill", "acme/widgets"); code != 0 || !strings.Contains(stderr, "private PostgreSQL") {
		t.Fatalf("exit %d, %s", code, stderr)
	}
	secret := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testrig.DataDir(t), name))
		r.must(err)
		return strings.TrimSpace(string(text))
	}
	r.serve()
	key, d := secret("api-key"), labelDelivery("the-id", 1)
	d.Header.Set("X-Hub-Signature-256", fakegithub.Sign(secret("webhook-secret"), d.Body))
	r.expect(r.post(r.server, d), 202, "true")
	if out := r.run("labels", "acme/gadgets#1"); !strings.Contains(out, "bug") {
		t.Errorf("a command beside the server does not see its row:\n%s", out)
	}
	if strings.Contains(r.server.Logs(), key) {
		t.Error("the key is in the log")
	}

	r.server.Kill()
	r.serve()
	r.expect(r.post(r.server, d), 202, "false")
	r.expect(send(http.MethodGet, r.server.URL+"/api/v1/pulls/acme/widgets/1/labels", http.Header{"X-Api-Key": {key}}, nil), 200, "bug")
	r.server.Terminate()
	if left, _ := filepath.Glob(filepath.Join(testrig.DataDir(t), "*", "postmaster.pid")); len(left) > 0 {
		t.Errorf("PostgreSQL is still running: %v", left)
	}
}
