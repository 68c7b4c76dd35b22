//go:build bench

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	gogithub "github.com/google/go-github/v66/github"
	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/localpg"
)

// The baselines write to a table with the mirror's columns and only a primary key.
const (
	bareTable = `CREATE TABLE bare (id bigserial PRIMARY KEY, repo text, number integer, type text, label text, action text,
		actor_id text, actor_login text, at timestamptz)`
	bareInsert = `INSERT INTO bare (repo, number, type, label, action, actor_id, actor_login, at) VALUES `
)

// fourLabelsEach gives each target of so many repositories four labels, a thousand deliveries apart.
func fourLabelsEach(repos int) func(int) (int, int, int) {
	return func(n int) (int, int, int) {
		target := n/4000*1000 + n%1000
		return repos + target%repos, target, n / 1000 % 4
	}
}

func TestBenchWebhooks(t *testing.T) {
	r := benchRig(t)
	r.Query(bareTable)
	length := time.Duration(benchScale(t, 5000)) * time.Millisecond
	ours, bare := r.serve(), r.startBareHandler()
	l, bareLoad := newLoad(r), new(load)
	bareLoad.r, bareLoad.body, bareLoad.at = r, l.body, l.at
	bareLoad.place = fourLabelsEach(1)
	for _, repos := range []int{1, 1000} { // meet every repository and label first
		l.place = fourLabelsEach(repos)
		for from := l.sent.Load(); l.sent.Load() < from+5000; {
			l.run(ours.URL, 32, time.Second)
		}
	}
	bareLoad.run(bare, 32, time.Second)

	// The rounds take turns, so that all meet the same moods of the disk.
	rates, latencies := map[string][]float64{}, map[string][]time.Duration{}
	for range 5 {
		rates["pgbench"] = append(rates["pgbench"], r.pgbench(length))
		rate, _ := bareLoad.run(bare, 32, length)
		rates["bare"] = append(rates["bare"], rate)
		for name, repos := range map[string]int{"one repository": 1, "1,000 repositories": 1000} {
			l.place = fourLabelsEach(repos)
			rate, _ = l.run(ours.URL, 32, length)
			rates[name] = append(rates[name], rate)
		}
		_, latency := bareLoad.run(bare, 1, length/2)
		latencies["bare"] = append(latencies["bare"], latency)
		_, latency = l.run(ours.URL, 1, length/2)
		latencies["ours"] = append(latencies["ours"], latency)
	}
	r.Want(fmt.Sprint(l.sent.Load()), countSQL)

	pgbench, bareRate := middle(rates["pgbench"]), middle(rates["bare"])
	figure("deliveries of %d bytes; medians of 5 rounds of %s", len(l.body), length)
	figure("pgbench: %.0f inserts/s %.0f", pgbench, rates["pgbench"])
	figure("bare handler: %.0f deliveries/s %.0f", bareRate, rates["bare"])
	for _, name := range []string{"one repository", "1,000 repositories"} {
		rate := middle(rates[name])
		figure("%s: %.0f deliveries/s %.0f; %.2f of pgbench (target 0.3); %.2f times the bare handler (target 1.5)", name, rate, rates[name], rate/pgbench, rate/bareRate)
	}
	figure("peak memory: %.0f MB (target under 100)", peakMB(ours.Pid))
	figure("bytes a delivery, with indexes: %s", r.bytesEach(int(l.sent.Load()), "lt_sightings", "processed_events"))
	a, b := middle(latencies["ours"]), middle(latencies["bare"])
	figure("one connection: %s against %s; %.2f times (target at most 2)", a, b, a.Seconds()/b.Seconds())
}

func (r *rig) pgbench(length time.Duration) float64 {
	dir, err := localpg.FindBinDir()
	r.must(err)
	script := filepath.Join(r.TempDir(), "insert.sql")
	r.must(os.WriteFile(script, []byte(bareInsert+`('acme/widgets', 7, 'issue', 'bug', 'labeled', '1', 'ann', now());`), 0o600))
	out, err := exec.Command(filepath.Join(dir, "pgbench"), "-n", "-M", "prepared", "-c", "32", "-j", "2",
		"-T", fmt.Sprint(max(1, int(length.Seconds()))), "-f", script, r.DBURL).CombinedOutput()
	m := regexp.MustCompile(`tps = ([\d.]+)`).FindSubmatch(out)
	if err != nil || m == nil {
		r.Fatalf("pgbench: %v\n%s", err, out)
	}
	rate, _ := strconv.ParseFloat(string(m[1]), 64)
	return rate
}

// startBareHandler runs TestBareHandler in a process of its own, as ours is.
func (r *rig) startBareHandler() (url string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	r.must(err)
	defer listener.Close()
	socket, err := listener.File()
	r.must(err)
	defer socket.Close()
	cmd := exec.Command(os.Args[0], "-test.run=^TestBareHandler$")
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "BARE_DATABASE_URL="+r.DBURL, "TMPDIR="+r.TempDir()), []*os.File{socket}
	r.must(cmd.Start())
	r.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return "http://" + listener.Addr().String()
}

// TestBareHandler is the baseline: go-github's validate and parse, then one insert.
func TestBareHandler(t *testing.T) {
	url := os.Getenv("BARE_DATABASE_URL")
	if url == "" {
		t.Skip("TestBenchWebhooks starts it")
	}
	pool, err := pgxpool.New(t.Context(), url+"&pool_max_conns=32")
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		t.Fatal(err)
	}
	t.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := gogithub.ValidatePayload(req, []byte(hookSecret))
		var event any
		if err == nil {
			event, err = gogithub.ParseWebHook(gogithub.WebHookType(req), body)
		}
		if e, ok := event.(*gogithub.IssuesEvent); ok && err == nil {
			_, err = pool.Exec(req.Context(), bareInsert+`($1, $2, 'issue', $3, $4, $5, $6, $7)`, e.Repo.GetFullName(), e.Issue.GetNumber(),
				e.Label.GetName(), e.GetAction(), strconv.FormatInt(e.Sender.GetID(), 10), e.Sender.GetLogin(), e.Issue.GetUpdatedAt().Time)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	})))
}

func TestBenchLongHistory(t *testing.T) {
	r := benchRig(t)
	r.seed().serve()
	toggle := func(target *forge.Target) {
		if r.Pass(time.Second); r.World.AddLabel(target, r.Bug, r.Ann) == nil {
			r.World.RemoveLabel(target, r.Bug, r.Ann)
		}
	}
	// Every event has its sighting, as on a target that has always been followed.
	short, long := r.Open(forge.Issue), r.Open(forge.Issue)
	r.Courier.SetPolicy(forge.Policy{Workers: 256})
	for target, events := range map[*forge.Target]int{short: 1000, long: 10_000} {
		for range events {
			toggle(target)
			r.Pass(3 * time.Second)
		}
	}
	r.Flush()
	r.Pass(time.Hour)
	r.backfill()
	times := map[*forge.Target][]time.Duration{}
	for range 31 {
		for _, target := range []*forge.Target{short, long} {
			toggle(target)
			d := r.Courier.Take()[0]
			times[target] = append(times[target], timed(func() { r.deliver(d) }))
		}
	}
	r.Want("11062", countSQL)
	a, b := middle(times[long]), middle(times[short])
	figure("a delivery at 10,000 events: %s against %s at 1,000; %.1f times (target at most 10)", a, b, a.Seconds()/b.Seconds())
}
