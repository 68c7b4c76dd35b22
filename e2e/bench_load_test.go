//go:build bench

package e2e

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"labeltrail/internal/fake/forge"
)

// load sends signed label deliveries at little cost to itself, since it shares the cores.
type load struct {
	r    hubRig
	body []byte
	at   map[string][]int // where each stand-in's digits are
	sent atomic.Int64
	// place gives the nth delivery its repository, target and label.
	place func(n int) (repo, target, label int)
}

const (
	repoDigits, targetDigits, labelDigits = "7111111", "7222222", "7333333"
	timeDigits                            = "2001-02-03T04:05:06Z"
)

// newLoad makes a payload of real size into a template.
func newLoad(r hubRig) *load {
	owner := r.World.NewAccount("load", forge.Org)
	repo := r.World.NewRepo(owner, "r"+repoDigits)
	label := r.World.NewLabel(repo, "l"+labelDigits, owner)
	issue := r.World.Open(repo, forge.Issue, r.World.NewAccount("author", forge.User), "Saving twice loses the second change")
	r.Courier.Take()
	r.World.AddLabel(issue, label, r.World.NewAccount("labeller", forge.User))
	l := &load{r: r, at: map[string][]int{}, body: []byte(strings.NewReplacer(
		fmt.Sprint(`"id":`, repo.ID), `"id":`+repoDigits, fmt.Sprint(`"id":`, label.ID), `"id":`+labelDigits, `"number":1,`, `"number":`+targetDigits+`,`,
		`"updated_at":"`+issue.UpdatedAt.Format(time.RFC3339), `"updated_at":"`+timeDigits,
	).Replace(string(r.Courier.Take()[0].Body)))}
	for _, digits := range []string{repoDigits, targetDigits, labelDigits, timeDigits} {
		for i := range l.body {
			if bytes.HasPrefix(l.body[i:], []byte(digits)) {
				l.at[digits] = append(l.at[digits], i)
			}
		}
		if l.at[digits] == nil {
			r.Fatalf("the template lacks %s", digits)
		}
	}
	return l
}

// run sends on so many connections for a while. It returns the rate and the median latency.
func (l *load) run(url string, connections int, length time.Duration) (perSecond float64, median time.Duration) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	var latencies []time.Duration
	start := time.Now()
	for range connections {
		wg.Go(func() {
			own, err := l.send(strings.TrimPrefix(url, "http://"), start.Add(length))
			if err != nil {
				l.r.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			latencies = append(latencies, own...)
		})
	}
	if wg.Wait(); l.r.Failed() {
		l.r.FailNow()
	}
	return float64(len(latencies)) / time.Since(start).Seconds(), middle(latencies)
}

func (l *load) send(addr string, until time.Time) (latencies []time.Duration, err error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	replies, body, mac := bufio.NewReader(conn), bytes.Clone(l.body), hmac.New(sha256.New, []byte(hookSecret))
	var request, scratch []byte
	for time.Now().Before(until) {
		repo, target, label := l.place(int(l.sent.Add(1)))
		for digits, n := range map[string]int{repoDigits: repo, targetDigits: target, labelDigits: label, timeDigits: 0} {
			if scratch = fmt.Append(scratch[:0], 1_000_000+n); digits == timeDigits {
				scratch = time.Now().UTC().AppendFormat(scratch[:0], time.RFC3339)
			}
			for _, i := range l.at[digits] {
				copy(body[i:], scratch)
			}
		}
		mac.Reset()
		mac.Write(body)
		id := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64())
		request = append(fmt.Appendf(request[:0], "POST /webhooks/github HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: issues\r\nX-GitHub-Delivery: %x-%x-%x-%x-%x\r\nX-Hub-Signature-256: sha256=%x\r\n\r\n",
			len(body), id[:4], id[4:6], id[6:8], id[8:10], id[10:], mac.Sum(scratch[:0])), body...)

		start := time.Now()
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
		resp, err := http.ReadResponse(replies, nil)
		if err != nil {
			return nil, err
		}
		text, _ := io.ReadAll(resp.Body)
		if _ = resp.Body.Close(); resp.StatusCode != http.StatusAccepted {
			return nil, fmt.Errorf("a delivery got %d %s", resp.StatusCode, text)
		}
		latencies = append(latencies, time.Since(start))
	}
	return latencies, nil
}
