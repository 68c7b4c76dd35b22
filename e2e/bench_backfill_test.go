//go:build bench

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

// history gives each of so many new targets ten events, which leave bug and one more label on.
func (r hubRig) history(targets int) {
	labels := make([]*forge.Label, 30)
	for i := range labels {
		labels[i] = r.World.NewLabel(r.Repo, fmt.Sprint("area: part ", i), r.Ann)
	}
	r.World.Clock.Set(time.Now().AddDate(-3, 0, 0).Truncate(time.Second))
	for n := range targets {
		target := r.World.Open(r.Repo, []forge.TargetType{forge.Issue, forge.PR}[n%2], r.Bob, "Saving twice loses the second change", r.Bug)
		for i := range 9 {
			if r.Pass(time.Minute); i%2 == 0 {
				r.World.AddLabel(target, labels[(n+i/2)%30], r.Ann, forge.NoHook)
			} else {
				r.World.RemoveLabel(target, labels[(n+i/2)%30], r.Bob, forge.NoHook)
			}
		}
		r.Courier.Take()
	}
	r.Pass(time.Hour)
}

// replayGitHub makes the fake cost next to nothing the second time that it is asked anything.
func (r hubRig) replayGitHub() {
	var replies sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		query, _ := io.ReadAll(req.Body)
		key := req.URL.String() + string(query)
		stored, known := replies.Load(key)
		if !known {
			recorder := httptest.NewRecorder()
			req.Body = io.NopCloser(bytes.NewReader(query))
			r.hub.ServeHTTP(recorder, req)
			stored, _ = replies.LoadOrStore(key, recorder)
		}
		reply := stored.(*httptest.ResponseRecorder)
		w.Header().Set("Date", reply.Header().Get("Date"))
		w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
	}))
	r.Cleanup(server.Close)
	r.env = append(r.env, "GITHUB_API_URL="+server.URL+"/api/v3")
}

func TestBenchBackfill(t *testing.T) {
	r := benchRig(t)
	targets := benchScale(t, 100_000)
	r.seed()
	r.history(targets)
	r.replayGitHub()
	r.backfill()

	conn, err := r.Pool.Acquire(t.Context())
	r.must(err)
	defer conn.Release()
	var rows bytes.Buffer
	_, err = conn.Conn().PgConn().CopyTo(t.Context(), &rows, `COPY label_events TO STDOUT (FORMAT binary)`)
	r.must(err)
	var ours, copies []time.Duration
	var peak float64
	for range 3 {
		r.Query(`TRUNCATE label_events, lt_events, lt_targets, lt_intervals, lt_signs, lt_state_reports, lt_state_changes, lt_labels, lt_repos CASCADE`)
		r.Query(`CREATE TABLE copied (LIKE label_events INCLUDING ALL)`)
		r.Query(`CHECKPOINT`)
		copies = append(copies, timed(func() {
			_, err = conn.Conn().PgConn().CopyFrom(t.Context(), bytes.NewReader(rows.Bytes()), `COPY copied FROM STDIN (FORMAT binary)`)
			r.must(err)
		}))
		r.Query(`DROP TABLE copied`)
		r.Query(`CHECKPOINT`)
		took, mb := r.measure("backfill", "acme/widgets")
		ours, peak = append(ours, took), max(peak, mb)
		r.Want(fmt.Sprint(10*targets), countSQL)
	}
	figure("backfill of %d events: %s %v against %s %v for COPY; %.1f times (target at most 5)",
		10*targets, middle(ours), ours, middle(copies), copies, middle(ours).Seconds()/middle(copies).Seconds())
	figure("peak memory: %.0f MB (target under 200)", peak)
	figure("bytes an event, with indexes: %s", r.bytesEach(10*targets, "label_events", "lt_events", "lt_targets", "lt_intervals", "lt_signs"))

	const versions = `SELECT (SELECT sum(xmin::text::bigint) FROM label_events), (SELECT sum(xmin::text::bigint) FROM lt_events)`
	before := r.Query(versions)
	took, _ := r.measure("backfill", "--full", "acme/widgets")
	r.Want(before, versions)
	figure("a rerun takes %s, and rewrites no event row", took)

	// A rename of the label that every target has, beside other deliveries to the same repository.
	r.serve()
	r.World.RenameLabel(r.Bug, "bounty", r.Ann)
	rename := r.Courier.Take()
	var reply, slowest time.Duration
	var wg sync.WaitGroup
	wg.Go(func() { reply = timed(func() { r.expect(r.post(r.server, rename[0]), 202, "true") }) })
	followed := timed(func() {
		for n := 0; n < 20 || r.Query(`SELECT relabel_from IS NULL FROM lt_repos`) == "false"; n++ {
			r.World.AddLabel(r.Repo.Target(forge.Issue, 1+2*rand.IntN(targets/2)), r.Docs, r.Ann)
			slowest = max(slowest, timed(r.Flush))
			time.Sleep(10 * time.Millisecond)
		}
	})
	wg.Wait()
	r.Want(fmt.Sprint(targets), countSQL+` WHERE label_name = 'bounty'`)
	figure("a rename on %d targets is answered in %s (target under 10 s); its rows follow in %s; the slowest other delivery takes %s", targets, reply, followed, slowest)
}

func TestBenchQueries(t *testing.T) {
	const targets = 10_000
	copies := benchScale(t, 100)
	rigs := []hubRig{benchRig(t), benchRig(t)}
	for _, r := range rigs {
		r.seed()
		r.history(targets)
		r.backfill()
	}
	// The larger store has the same targets again under further numbers, in the same repository.
	large := rigs[1]
	for table, changes := range map[string]string{
		"lt_targets":   `id = id + $1, number = number + $1`,
		"lt_intervals": `target_id = target_id + $1`,
		"label_events": `id = id + 10 * $1, target_id = target_id + $1, target_number = target_number + $1, github_node_id = md5(github_node_id)`,
	} {
		large.Query(`CREATE UNLOGGED TABLE original AS TABLE ` + table)
		for range copies - 1 {
			large.Query(`UPDATE original SET `+changes, targets)
			large.Query(`INSERT INTO ` + table + ` TABLE original`)
			large.Query(`VACUUM original`)
		}
		large.Query(`DROP TABLE original`)
	}
	for _, r := range rigs {
		r.Query(`VACUUM ANALYZE`)
		r.Query(`CHECKPOINT`)
		r.serve()
	}
	large.Want(fmt.Sprint(10*targets*copies), countSQL)

	asOf := "labels?at=" + time.Now().UTC().Format(time.DateOnly)
	for _, route := range []string{"labels", "label-events", asOf} {
		var times [2][]time.Duration
		for range 2000 {
			for i, r := range rigs {
				path := fmt.Sprintf("/api/v1/issues/acme/widgets/%d/%s", 1+2*rand.IntN(targets*[]int{1, copies}[i]/2), route)
				times[i] = append(times[i], timed(func() { r.expect(r.call(http.MethodGet, path, ""), 200, `"bug"`) }))
			}
		}
		a, b := middle(times[1]), middle(times[0])
		figure("%s of a random target at %d events: %s against %s at 100,000; %.2f times (target at most 1.5)", route, 10*targets*copies, a, b, a.Seconds()/b.Seconds())
	}
}
