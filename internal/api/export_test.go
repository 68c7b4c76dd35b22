package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/query"
)

func TestFilesKeepTextAsText(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	names := []string{"=1+1", "+1", "-1", "@SUM(A1)", " =2+2", "\tx", "＝1", "'quoted", `a,"b"`, "two\nlines", "🐛 <b>"}
	const inertNames = 8
	var cells []string
	for i, name := range names {
		repo.Open(issue, ann, 1).Add(name, ann, 2+float64(i))
		if i < inertNames {
			name = "'" + name
		}
		cells = append(cells, name)
	}
	repo.Read()

	for path, column := range map[string]string{"export": "label_name", "labels": "name", "label-events": "label_name", "label-intervals": "label_name", "signs": "label_name", "label-times": "label_name"} {
		if got := b.column(b.get(widgets+"/"+path+"?format=csv"), column); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(cells))) {
			t.Errorf("%s: got %q\nwant %q", path, got, cells)
		}
	}
	file := b.get(widgets + "/export")
	if got := file.header.Get("Content-Type") + " " + file.header.Get("Content-Disposition"); got != "text/csv; charset=utf-8 attachment; filename=acme-widgets-label-events.csv" {
		t.Error(got)
	}
	const heading = "id,repo_full_name,target_type,target_number,label_name,action,actor_github_id,actor_login,timestamp,state,platform,github_node_id,label_id\n"
	if !strings.HasPrefix(file.body, heading+"1,acme/widgets,issue,1,'=1+1,labeled,1,ann,2025-03-02T00:00:00Z,confirmed,github,E2,3\n") {
		t.Errorf("the export:\n%s", file.body)
	}
	b.expect(b.get(widgets+"/export?bom=true&tz=Asia/Tokyo"), http.StatusOK, "\uFEFF"+heading+"1,acme/widgets,issue,1,'=1+1,labeled,1,ann,2025-03-02 09:00:00,confirmed,")
	b.expect(b.get(widgets+"/label-intervals?format=csv&bom=true&label=-1"), http.StatusOK, ",2025-03-04 00:00:00,1,ann,,")
	b.expect(b.get(widgets+"/signs?format=csv&label=-1"), http.StatusOK, ",labeled by ann (row 3),")

	var exact []string
	for line := range strings.Lines(b.get("/api/v1/export?format=JSONL").body) {
		var row query.Record
		b.Must(json.Unmarshal([]byte(line), &row))
		exact = append(exact, row.LabelName)
	}
	if !slices.Equal(exact, names) {
		t.Errorf("got %q\nwant %q", exact, names)
	}
	if got := b.column(b.get(widgets+"/export?label=a,%22b%22"), "label_name"); len(got) != 1 {
		t.Errorf("a name with a comma finds %q", got)
	}
}

func TestExportFilters(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Add("bug", ann, 2.9).Add("docs", bob, 3).Remove("bug", bob, 4)
	repo.Read()
	for filter, want := range map[string]string{
		"label=Bug": "ann bob", "label=bug&label=docs": "ann bob bob", "actor=BOB": "bob bob", "actor=ann,bob&until=2025-03-02": "ann",
		"since=2025-03-03&label=bug": "bob", "label=none": "", "label=%00%ff": "", "label=%27--": "",
	} {
		if got := strings.Join(b.column(b.get(widgets+"/export?"+filter), "actor_login"), " "); got != want {
			t.Errorf("%s: got %q, want %q", filter, got, want)
		}
	}
	b.expect(b.get(widgets+"/export?format=xlsx"), http.StatusBadRequest, "write csv, or jsonl")
	b.expect(b.get(widgets+"/export?since=2025-04&until=2025-03"), http.StatusBadRequest, "swap since and until")
	b.expect(b.get(widgets+"/export?"+strings.Repeat("label=a&", 101)), http.StatusBadRequest, "at most 100 values")
	b.expect(b.get("/api/v1/issues/acme/widgets/1/labels?format=csv&at=closed"), http.StatusBadRequest, "is open, not closed")
}

// The rows outgrow every buffer on the way, so an export that is not read stays unfinished.
func TestExportStreams(t *testing.T) {
	b := newBed(t)
	const rows = 20_000
	b.Exec(`
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, platform, "timestamp", natural_key)
		SELECT 'old/mirror', i, 'x', 'labeled', repeat('x', 1500), now(), false FROM generate_series(1, $1) i`, rows)
	_, broken := b.begin("GET", "/api/v1/export?format=jsonl", withKey)
	_, whole := b.begin("GET", "/api/v1/export?format=jsonl", withKey)
	b.expect(b.get("/api/v1/labels?format=csv"), http.StatusServiceUnavailable, "2 exports are running")

	b.Exec(`SELECT pg_terminate_backend((SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'FETCH%' ORDER BY xact_start LIMIT 1))`)
	if _, err := io.Copy(io.Discard, broken); err == nil {
		t.Error("an export that lost its database ended as if whole")
	}
	b.Exec(`DELETE FROM label_events WHERE target_number > 19000`)
	text, err := io.ReadAll(whole)
	if got := fmt.Sprint(strings.Count(string(text), "\n"), err); got != fmt.Sprint(rows, nil) {
		t.Errorf("got %s, want the %d rows that there were when it began", got, rows)
	}
}
