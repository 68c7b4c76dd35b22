package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

func TestOddlyDatedRowsSpoilNoAnswer(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pr := r.Open(forge.PR)
	r.World.AddLabel(pr, r.Bug, r.Ann)
	r.World.Merge(pr, r.Ann)
	r.backfill()
	r.Query(`
		INSERT INTO label_events (repo_full_name, target_type, target_number, label_name, action, actor_login, "timestamp")
		SELECT 'acme/widgets', 'pr', 1, label, action, 'bob', at::timestamptz FROM (VALUES
			('ever', 'labeled', '-infinity'), ('ever', 'unlabeled', 'infinity'), ('docs', 'labeled', 'infinity'),
			('far', 'labeled', '56000-01-01'), ('far', 'unlabeled', '57000-01-01'), ('old', 'labeled', '0044-03-15 BC')) v (label, action, at)`)
	r.serve()

	fill := strings.NewReplacer("{owner}", "acme", "{repo}", "widgets", "{number}", "1")
	asked := 0
	for path, methods := range fetch[struct {
		Paths map[string]map[string]json.RawMessage
	}](r.rig, "/openapi.json").Paths {
		if path = fill.Replace(path); methods["get"] != nil && !strings.Contains(path, "{") && !strings.Contains(path, "/issues/") && !strings.Contains(path, "/admin/") {
			path += map[string]string{"payout": "?label=bug", "audit": "?require=bug"}[path[strings.LastIndex(path, "/")+1:]]
			if resp := r.call("GET", path, ""); resp.Status != 200 {
				t.Errorf("%s: %d %.200s", path, resp.Status, resp.Body)
			}
			asked++
		}
	}
	if asked < 15 {
		t.Errorf("only %d routes were asked", asked)
	}
	for _, page := range []string{"/", "/repos/acme/widgets", "/pulls/acme/widgets/1"} {
		r.expect(r.call("GET", page, ""), 200, "widgets")
	}
	r.expect(r.call("GET", "/repos/acme/widgets", ""), 200, "bug")
	for _, view := range []string{"label_intervals", "label_times('acme/widgets')", "label_days('acme/widgets', '2020-01-01', '2020-01-02')", "label_signs('{}')", "labels_at(now())"} {
		r.Query(`SELECT md5(string_agg(v::text, '')) FROM ` + view + ` v`)
	}

	const inOrder = "ever old bug far far ever docs"
	var paged []string
	for cursor := ""; len(paged) < 10; {
		page := fetch[query.HistoryPage](r.rig, widgetsAPI+"/label-events?limit=1&cursor="+cursor)
		paged = append(paged, page.Items[0].LabelName)
		if page.NextCursor == nil {
			break
		}
		cursor = *page.NextCursor
	}
	if got := strings.Join(paged, " "); got != inOrder {
		t.Errorf("one at a time: got %s, want %s", got, inOrder)
	}
	if out := r.run("export"); strings.Count(out, "acme/widgets") != 7 || strings.Count(out, "9999-12-31T23:59:59") != 4 {
		t.Errorf("the export: %s", out)
	}
	c := r.newFeedCopy("/api/v1", 10)
	if r.catchUp(c); len(c.rows) != 7 {
		t.Errorf("the feed has %d rows", len(c.rows))
	}
	r.run("dedup")
	r.Want("7", countSQL)
}
