package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"labeltrail/internal/fake/fakegithub"

	"golang.org/x/sys/unix"
)

const (
	largeBody = 24 << 20
	memoryCap = 300 << 20
)

// largeDelivery is a signed body of 24 MB, and the replies that it may get.
type largeDelivery struct {
	name, event string
	body        func() []byte
	statuses    []int // at least one gets the first
}

func withTitle(filler string) []byte {
	return bytes.Replace(labelPayload(1, "bug"), []byte(`"state"`), []byte(`"title":"`+strings.Repeat(filler, largeBody/len(filler))+`","state"`), 1)
}

// installationOf lists repositories, padded to 24 MB.
func installationOf(repos int) []byte {
	body := []byte(`{"action":"created","installation":{"id":1,"account":{"login":"acme"}},"repositories":[`)
	for n := range repos {
		body = fmt.Appendf(body, `{"id":%d,"full_name":"acme/r%[1]d"},`, n+1)
	}
	body = append(body[:len(body)-1], "]}"...)
	return append(body, bytes.Repeat([]byte(" "), max(0, largeBody-len(body)))...)
}

var largeDeliveries = []largeDelivery{
	{"a long title", "issues", func() []byte { return withTitle("x") }, []int{202, 503}},
	{"a title of broken UTF-8, which decodes to three times its size", "issues", func() []byte { return withTitle("\xff") }, []int{202, 503}},
	{"a long title in a form", "issues", func() []byte { return []byte("payload=" + url.QueryEscape(string(withTitle("x")))) }, []int{202, 503}},
	{"600,000 repositories", "installation", func() []byte { return installationOf(600_000) }, []int{413, 503}},
}

// statusBytes returns a size from a process's status, such as VmHWM.
func (r *rig) statusBytes(pid int, field string) (n uint64) {
	r.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	r.must(err)
	_, rest, _ := strings.Cut(string(status), field+":")
	_, err = fmt.Sscan(rest, &n)
	r.must(err)
	return n << 10
}

// serveCapped starts a server to which the kernel refuses memory past memoryCap.
func (r *rig) serveCapped(env ...string) (pid int) {
	r.Helper()
	pid = r.serve(append(env, "GOMAXPROCS=2")...).Pid
	// The limit counts what is mapped, so it allows for stacks and tables that were never touched.
	limit := memoryCap + r.statusBytes(pid, "VmData") - r.statusBytes(pid, "VmRSS")
	r.must(unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil))
	return pid
}

// postTwelve sends twelve at once to a new, capped server. It returns how many got each status.
func (r *rig) postTwelve(large largeDelivery) map[int]int {
	r.Helper()
	pid := r.serveCapped()
	d := signed(large.event, "", large.body())
	if d.Body[0] != '{' {
		d.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	var wg sync.WaitGroup
	var mu sync.Mutex
	counts := map[int]int{}
	for n := range 12 {
		d := d
		d.ID = fmt.Sprint(large.name, n)
		wg.Go(func() {
			status := r.post(r.server, d).Status
			mu.Lock()
			defer mu.Unlock()
			if status == 0 {
				status = 503 // refused with its body unsent, which the client may see as a reset
			}
			counts[status]++
		})
	}
	wg.Wait()
	r.expect(r.post(r.server, labelDelivery("after "+large.name, 2)), 202, "true")
	if counts[large.statuses[0]] == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(counts)), func(s int) bool { return !slices.Contains(large.statuses, s) }) {
		r.Errorf("%s: got %v, want %v", large.name, counts, large.statuses)
	}
	if peak := r.statusBytes(pid, "VmHWM"); peak > memoryCap {
		r.Errorf("%s: the server held %d MB", large.name, peak>>20)
	}
	return counts
}

func TestLargeBodiesFitUnderAMemoryCap(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	for _, large := range largeDeliveries {
		r.postTwelve(large)
		r.server.Kill()
	}
	r.Want("255", `SELECT max(length(title)) FROM lt_targets`)
}
