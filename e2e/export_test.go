package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

func (r *rig) exportedColumn(text, name string) (cells []string) {
	r.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	r.must(err)
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

func TestExportKeepsTextAsText(t *testing.T) {
	r := answersRig(t)
	issue := r.open(forge.Issue)
	names := []string{"=1+1", "+1", "-1", "@SUM(A1)", " =2+2", "\tx", "＝1", "'quoted", `a,"b"`, "two\nlines", "🐛 <b>"}
	const inertNames = 8
	var cells []string
	for i, name := range names {
		r.world.AddLabel(issue, r.world.NewLabel(r.repo, name, r.ann), r.ann)
		if i < inertNames {
			name = "'" + name
		}
		cells = append(cells, name)
	}
	r.backfill()

	resp := r.call("GET", widgetsAPI+"/export", "")
	if got := r.exportedColumn(resp.Body, "label_name"); !slices.Equal(got, cells) || resp.Body != strings.TrimSpace(r.run("export", "acme/widgets")) {
		t.Errorf("got %q\nwant %q, and the same from the command", got, cells)
	}
	if got := resp.Header.Get("Content-Type") + " " + resp.Header.Get("Content-Disposition"); got != "text/csv; charset=utf-8 attachment; filename=acme-widgets-label-events.csv" {
		t.Error(got)
	}
	var exact []string
	lines := r.run("export", "--format", "JSONL")
	for line := range strings.Lines(lines) {
		var row query.Record
		r.must(json.Unmarshal([]byte(line), &row))
		exact = append(exact, row.LabelName)
	}
	if !slices.Equal(exact, names) || r.call("GET", "/api/v1/export?format=jsonl", "").Body != strings.TrimSpace(lines) {
		t.Errorf("got %q\nwant %q, and the same from the API", exact, names)
	}
	if got := r.exportedColumn(r.call("GET", widgetsAPI+"/export?label=a,%22b%22", "").Body, "label_name"); len(got) != 1 {
		t.Errorf("a name with a comma finds %q", got)
	}
}

func TestExportFilters(t *testing.T) {
	r := answersRig(t)
	issue := r.open(forge.Issue)
	r.answerAt(2, 23)
	r.world.AddLabel(issue, r.bug, r.ann)
	r.answerAt(3, 0)
	r.world.AddLabel(issue, r.docs, r.bob)
	r.answerAt(4, 0)
	r.world.RemoveLabel(issue, r.bug, r.bob)
	r.backfill()
	for filter, want := range map[string]string{
		"label=Bug": "ann bob", "label=bug&label=docs": "ann bob bob", "actor=BOB": "bob bob", "actor=ann,bob&until=2025-03-02": "ann",
		"since=2025-03-03&label=bug": "bob", "label=none": "", "label=%00%ff": "", "label=%27--": "",
	} {
		outputs := []string{r.call("GET", widgetsAPI+"/export?"+filter, "").Body}
		if !strings.Contains(filter, "%") {
			outputs = append(outputs, r.run(append([]string{"export", "acme/widgets"}, strings.Fields("--"+strings.ReplaceAll(filter, "&", " --"))...)...))
		}
		for _, out := range outputs {
			if got := strings.Join(r.exportedColumn(out, "actor_login"), " "); got != want {
				t.Errorf("%s: got %q, want %q", filter, got, want)
			}
		}
	}
	r.expect(r.call("GET", widgetsAPI+"/export?format=xlsx", ""), http.StatusBadRequest, "write csv, or jsonl")
	r.expect(r.call("GET", widgetsAPI+"/export?since=2025-04&until=2025-03", ""), http.StatusBadRequest, "swap since and until")
	r.expect(r.call("GET", widgetsAPI+"/export?"+strings.Repeat("label=a&", 101), ""), http.StatusBadRequest, "at most 100 values")
	r.wantRefusal("write csv, or jsonl", "export", "--format", "xlsx")
}

// The rows outgrow every buffer on the way, so an export that is not read stays unfinished.
func TestExportStreams(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	const rows = 20_000
	r.query(`
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, platform, "timestamp", natural_key)
		SELECT 'old/mirror', i, 'x', 'labeled', repeat('x', 1500), now(), false FROM generate_series(1, $1) i`, rows)
	begin := func() io.Reader {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.server.URL+"/api/v1/export?format=jsonl", nil)
		r.must(err)
		req.Header.Set("X-Api-Key", apiKey)
		resp, err := http.DefaultClient.Do(req)
		r.must(err)
		t.Cleanup(func() { resp.Body.Close() })
		return resp.Body
	}
	const running = ` FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'ClientWrite'`
	broken := begin()
	r.await("1", `SELECT count(*)`+running)
	pid := r.query(`SELECT pid` + running)
	whole := begin()
	r.expect(r.call("GET", "/api/v1/export", ""), http.StatusServiceUnavailable, "2 exports are running")

	r.query(`SELECT pg_terminate_backend(` + pid + `)`)
	if _, err := io.Copy(io.Discard, broken); err == nil {
		t.Error("an export that lost its database ended as if whole")
	}
	r.query(`DELETE FROM label_events WHERE target_number > 19000`)
	text, err := io.ReadAll(whole)
	if got := fmt.Sprint(strings.Count(string(text), "\n"), err); got != fmt.Sprint(rows, nil) {
		t.Errorf("got %s, want the %d rows that there were when it began", got, rows)
	}
}
