//go:build bench

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// format1Release is the commit of the release that stores format 1.
const format1Release = "b6cba7f"

// asFormat1Release returns a function that runs commands as that release, built from this
// clone's history, while its argument runs.
func asFormat1Release(t *testing.T) func(func()) {
	dir := t.TempDir()
	build := exec.Command("sh", "-c", `git -C .. archive "$1" | tar -x -C "$2" && cd "$2" && CGO_ENABLED=0 go build -trimpath ./cmd/labeltrail`, "sh", format1Release, dir)
	if out, err := build.CombinedOutput(); err != nil {
		t.Skipf("%s cannot be built from this clone: %v\n%s", format1Release, err, out)
	}
	current := testrig.Binary(t)
	return func(work func()) {
		t.Setenv("LABELTRAIL_BINARY", filepath.Join(dir, "labeltrail"))
		defer t.Setenv("LABELTRAIL_BINARY", current)
		work()
	}
}

func TestBenchAgainstTheRelease(t *testing.T) {
	asRelease := asFormat1Release(t)
	var rigs [2]hubRig
	asRelease(func() { rigs[0] = benchRig(t); rigs[0].serve() })
	rigs[1] = benchRig(t)
	rigs[1].serve()
	length := time.Duration(benchScale(t, 1000)) * time.Millisecond
	var rates [2][]float64
	var loads [2]*load
	for i, r := range rigs {
		loads[i] = newLoad(r)
		loads[i].place = fourLabelsEach(1)
		loads[i].run(r.server.URL, 32, 2*time.Second)
	}
	for range 31 { // short turns, since the machine's speed drifts within seconds
		for i, r := range rigs {
			rate, _ := loads[i].run(r.server.URL, 32, length)
			rates[i] = append(rates[i], rate)
		}
	}
	for i, r := range rigs {
		r.Want(fmt.Sprint(loads[i].sent.Load()), countSQL)
	}
	figure("32 connections: %.0f deliveries/s, against %.0f for %s; %.2f of its rate (target at least 0.9)",
		middle(rates[1]), middle(rates[0]), format1Release, middle(rates[1])/middle(rates[0]))
}

// The release stays up while its database is upgraded. It is a benchmark for the time that
// this takes, and because it needs the release's binary.
func TestBenchRollingUpgrade(t *testing.T) {
	asRelease := asFormat1Release(t)
	r := newHubRigOn(t, fakegithub.Options{Points: -1}, testrig.Cluster(t).URL())
	r.seed()
	targets := benchScale(t, 10_000)
	r.history(targets)
	pr, guessed := r.Open(forge.PR), r.World.NewLabel(r.Repo, "guessed", r.Ann)
	r.World.EditLabels(pr, r.Ann, []*forge.Label{r.Bug, guessed}, nil)
	r.World.DropLabel(pr, guessed)
	r.Courier.Take()
	var old *testrig.Process
	asRelease(func() { r.backfill(); old = r.serve(r.credentials...) })
	present := r.Query(presentSQL)
	took, mb := r.measure("migrate")
	r.Want(present, presentSQL)
	figure("the upgrade of %d events takes %s, in %.0f MB", 10*targets, took, mb)

	outcomes := map[int]int{}
	note := func(what string, resp response) {
		if outcomes[resp.Status]++; resp.Status >= 300 && resp.Status != http.StatusServiceUnavailable {
			t.Errorf("the release answers %s with %d %.300s", what, resp.Status, resp.Body)
		}
	}
	r.World.AddLabel(pr, r.Docs, r.Ann)
	r.World.RenameLabel(r.Bug, "defect", r.Ann)
	r.World.Merge(pr, r.Ann)
	r.World.Open(r.Repo, forge.Issue, r.Bob, "New", r.Docs)
	r.World.Open(r.World.NewRepo(r.Owner, "gadgets"), forge.Issue, r.Bob, "In a new repository")
	for _, d := range r.Courier.Take() {
		note("a webhook", r.post(old, d))
	}
	paths := []string{"/", "/repos/acme/widgets", "/metrics", "/api/v1/health", "/api/v1/admin/status", "/api/v1/changes", targetPath(pr), targetPath(pr) + "/evidence"}
	for _, route := range []string{"labels", "labels?at=1h", "label-events", "label-intervals", "signs"} {
		paths = append(paths, widgetsAPI+"/"+route, targetPath(pr)+"/"+route)
	}
	for _, path := range append(paths, widgetsAPI+"/label-times", widgetsAPI+"/label-days", widgetsAPI+"/export?label=guessed") {
		note(path, r.call(http.MethodGet, path, ""))
	}
	figure("the release's replies afterwards, by status: %v", outcomes)
	r.run("verify", "--offline", "acme/widgets")
	old.Terminate()
	r.Pass(time.Hour)
	r.backfill("--full")
	r.WantTruth()
}
