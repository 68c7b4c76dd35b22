package query_test

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func TestAFilterThatCanNeverMatchIsRefused(t *testing.T) {
	for params, want := range map[string]string{
		"at=2026-02&since=2026-03":        "before the period begins",
		"at=2026-02&period=2026-Q2":       "before the period begins",
		"period=2026-03&until=2026-04":    "takes the place of",
		"at=merged&type=issue":            "never merged",
		"to=merged&type=issue":            "never merged",
		"status=merged&type=issue":        "never merged",
		"sign=after_merge&type=issue":     "never merged",
		"at=merged&status=open,closed":    "no target is open",
		"at=closed&status=open":           "no target is open",
		"from=closed":                     "the same milestone",
		"from=Bug&to=label:bug":           "the same milestone",
		"by=week&by=month":                "by takes one value",
		"from=a&from=b&to=B":              "the same milestone",
		"with=t-*&without=T-*":            "both with and without",
		"author=ann&not_author=Ann":       "both author and not_author",
		"draft=true&type=issue":           "never a draft",
		"within=2d&working_hours=Mon-Fri": "write it in hours",
		"to=merged&to=closed&type=issue":  "",
		"label=bug&without=BUG":           "both label and without",
		"actor=id:ann":                    "not an account's id",
		"author=,":                        "author is empty",
		"label= ":                         "label is empty",
		"tz=PST":                          "not a time zone",
		"at=2026-03&since=2026-03":        "",
		"status=merged,open&type=issue":   "",
		"label=a&label=b&without=a":       "",
		"trust=&to=a&to=a":                "",
	} {
		values, _ := url.ParseQuery(params)
		_, err := query.ReadFilter(values, slices.Concat(query.LabelFilters, query.SignFilters, query.WaitingFilters, query.FlowFilters)).Parse(time.Now())
		if (want == "") != (err == nil) || err != nil && (!errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", params, err, want)
		}
	}
}
