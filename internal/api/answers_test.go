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
		"/api/v1/owners/acme/labels?":                   {5, 12, 3},
		widgets + "/label-intervals?label=bug&":         {1, 31, 1}, // a target is never split
		"/api/v1/pulls/acme/widgets/1/labels?":          {1, 2, 1},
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

func TestAFilterThatCannotBeObeyedIsRefused(t *testing.T) {
	b := newBed(t)
	b.Repo("acme/widgets").Read()
	for path, want := range map[string]string{
		"/labels?lable=bug":                   `no parameter \"lable\" here: choose from label, label_glob, `,
		"/label-times?actor=ann":              `no parameter \"actor\"`,
		"/changes?label=bug":                  "choose from cursor, limit, wait",
		"/label-events?label=100%":            "the query cannot be read",
		"/signs?since=2025&since=2024":        "since takes one value",
		"/signs?limit=1&limit=2":              "limit takes one value",
		"/labels?at=merged&until=2026-02-30":  "not on the calendar",
		"/labels?at=merged&author=":           "author is empty",
		"/label-events?status=opn":            "not a status",
		"/labels?min_role=triager":            "not a role",
		"/labels?min-role=triage":             "min_role",
		"/labels?only=pendng&format=csv":      "has no part",
		"/label-times?at=soon":                "not a time",
		"/signs?format=xml":                   "not a format",
		"/signs?counts=no":                    "write true or false",
		"/signs?bom=true":                     "bom is for CSV",
		"/signs?format=csv&limit=5":           "a file holds the whole list",
		"/labels?format=csv&at=now&force=yes": "write true or false",
	} {
		b.expect(b.get(widgets+path), http.StatusBadRequest, want)
	}
}

func TestAFilterThatNamesNothingWarns(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, bob, 1).Add("évolution", ann, 2)
	repo.Read()
	repo.ListRoles(1, map[timeline.Actor]timeline.Role{ann: timeline.RoleAdmin})

	for path, want := range map[string]string{
		"/labels?label=%C3%89VOLUTION&label=": "",
		"/labels?actor=id:1&author=ID:2":      "",
		"/label-intervals?label=evolution":    `no label is named "evolution"; did you mean "évolution"?`,
		"/label-days?label=evolution":         `no label is named "evolution"`,
		"/signs?trust=anne":                   `no account named "anne" is known in acme/widgets`,
		"/labels?author=id:77":                `no account named "id:77" is known in acme/widgets`,
	} {
		if got := strings.Join(decode[query.Notes](b, b.get(widgets+path)).Warnings, "|"); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	got := b.get(widgets + "/export?label=evolution").header.Values("Labeltrail-Warning")
	if len(got) != 1 || got[0] != `no label is named "evolution"; did you mean "\u00e9volution"?` {
		t.Errorf("a file's warnings are %q", got)
	}
}

func TestEveryAnswerSaysWhatItMayLack(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1).Add("bounty", ann, 2).Do(timeline.Merge, ann, 3)
	repo.Read()
	const through = "2025-04-02T00:00:00Z"
	b.Exec(`UPDATE lt_syncs SET watermark = $1::timestamptz + interval '1 minute'`, through)
	b.expect(b.get(widgets+"/labels?at=merged&period=2025-03&format=csv"), http.StatusOK, "bounty")

	b.Exec(`UPDATE lt_syncs SET last_error = 'SAML'`)
	for _, route := range []string{"labels", "label-events", "label-intervals", "signs", "waiting", "flow", "flow-targets", "label-times", "label-days", "changes"} {
		b.expect(b.get(widgets+"/"+route), http.StatusOK, `"read_through":"`+through+`","warnings":["the last read of acme/widgets failed`)
	}
	for _, format := range []string{"csv", "jsonl"} {
		path := widgets + "/labels?format=" + format
		b.expect(b.get(path+"&at=merged"), http.StatusConflict, "the last read of acme/widgets failed")
		for _, file := range []reply{b.get(path + "&at=merged&force=true"), b.get(path)} {
			if b.expect(file, http.StatusOK, "bounty"); file.header.Get("Labeltrail-Read-Through") != through || file.header.Get("Labeltrail-Warning") == "" {
				t.Errorf("the header is %v", file.header)
			}
		}
	}
}
