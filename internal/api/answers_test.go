package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// pages follows a list's cursors, and returns its items as JSON.
func (b bed) pages(path string) (items []string, pages int) {
	b.Helper()
	for cursor := new(""); cursor != nil; pages++ {
		page := decode[query.List[json.RawMessage]](b, b.get(path+"&cursor="+*cursor))
		for _, item := range page.Items {
			items = append(items, string(item))
		}
		cursor = page.NextCursor
	}
	return items, pages
}

func TestPaging(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	busy := repo.Open(pr, bob, 1)
	for range 30 { // all in one second
		busy.Add("bug", ann, 2).Remove("bug", ann, 2)
	}
	busy.Add("bug", ann, 2).Add("docs", ann, 2).Do(timeline.Merge, ann, 3)
	repo.Read()
	for number := 2; number < 12; number++ {
		b.Write("acme/widgets", number, "theirs", timeline.Labeled, "", 2)
	}

	first := decode[query.HistoryPage](b, b.get("/api/v1/pulls/acme/widgets/1/label-events"))
	if len(first.Items) != 50 || first.NextCursor == nil {
		t.Fatalf("the first page has %d rows", len(first.Items))
	}
	for path, c := range map[string]struct{ limit, items, pages int }{
		"/api/v1/pulls/acme/widgets/1/label-events?":    {9, 62, 7},
		widgets + "/label-events?":                      {10, 72, 8},
		"/api/v1/label-events?actor=ann&since=2025-03&": {31, 62, 2},
		widgets + "/labels?":                            {1, 12, 11},
		"/api/v1/owners/acme/labels?at=2999&":           {5, 12, 3},
		widgets + "/label-intervals?label=bug&":         {1, 31, 1}, // a target is never split
		"/api/v1/pulls/acme/widgets/1/labels?":          {0, 2, 1},  // which takes no limit
	} {
		whole, _ := b.pages(path + "limit=1000")
		if paged, pages := b.pages(fmt.Sprint(path, "limit=", c.limit)); len(whole) != c.items || !slices.Equal(paged, whole) || pages != c.pages {
			t.Errorf("%s: %d items in %d pages, and %d in one; want %+v", path, len(paged), pages, len(whole), c)
		}
	}
	b.expect(b.get(widgets+"/labels?limit=1&counts=true"), http.StatusOK, `"total":{"labels":12,"provisional":10`)
	for _, path := range []string{"/labels?limit=1", "/signs?counts=false"} {
		if body := b.get(widgets + path).body; strings.Contains(body, `"total"`) || strings.Contains(body, `"counts"`) {
			t.Errorf("%s: %s", path, body)
		}
	}

	good := *first.NextCursor
	for _, route := range []string{"label-events", "labels", "label-intervals", "signs", "changes"} {
		for _, cursor := range []string{"7", "%00", "%27", good[:len(good)-1], good + "A", strings.ToUpper(good), strings.Repeat("A", 201)} {
			b.expect(b.get(widgets+"/"+route+"?cursor="+cursor), http.StatusBadRequest, "cursor")
		}
		for _, limit := range []string{"0", "-1", "1001", "ten"} {
			b.expect(b.get(widgets+"/"+route+"?limit="+limit), http.StatusBadRequest, "limit")
		}
	}
}

func TestAFilterThatDoesNothingWarns(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Add("évolution", ann, 2)
	repo.Read()
	repo.ListRoles(1, map[timeline.Actor]timeline.Role{ann: timeline.RoleAdmin})

	for path, want := range map[string]string{
		"/labels?label=%C3%89VOLUTION&label=": "",
		"/labels?lable=bug":                   `the parameter "lable" is ignored: this route takes label, label_glob, `,
		"/label-times?actor=ann":              `the parameter "actor" is ignored`,
		"/changes?label=bug":                  `the parameter "label" is ignored: this route takes cursor, limit, wait`,
		"/label-events?label=100%":            "part of the query is ignored",
		"/signs?since=2025&since=2024":        "since takes one value",
		"/label-intervals?label=evolution":    `no label is named "evolution"; did you mean "évolution"?`,
		"/label-days?label=evolution":         `no label is named "evolution"`,
		"/label-events?status=confirmed":      `status is ignored: "confirmed" is not a status`,
		"/labels?since=2026&until=2025":       "since and until are ignored",
		"/label-times?at=soon":                "at is ignored",
		"/signs?format=xml":                   "format is ignored",
		"/signs?counts=no":                    "counts is ignored",
		"/signs?trust=anne":                   `no account named "anne" is known in acme/widgets`,
	} {
		if got := strings.Join(decode[query.Notes](b, b.get(widgets+path)).Warnings, "|"); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	b.expect(b.get(widgets+"/labels?min_role=triager&type=issue"), http.StatusOK, `{"items":[],"next_cursor":null,"warnings":["no role passes min_role`)
	b.expect(b.get(widgets+"/waiting?status=confirmed"), http.StatusBadRequest, "not a status")
	got := b.get(widgets + "/export?label=evolution&x%0D%0A=1").header.Values("Labeltrail-Warning")
	if len(got) != 2 || got[1] != `no label is named "evolution"; did you mean "\u00e9volution"?` {
		t.Errorf("a file's warnings are %q", got)
	}
}
