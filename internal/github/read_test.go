package github

import (
	"errors"
	"net/http"
	"runtime"
	"testing"

	"labeltrail/internal/timeline"
)

func TestReadsOfEveryMixOfTargetsKeepNoMemory(t *testing.T) {
	endpoints, _ := NewEndpoints("", "")
	source, requests := NewSource(endpoints, "token"), 0
	source.transport = roundTripper(func(*http.Request) (*http.Response, error) {
		requests++
		return nil, errors.New("not sent")
	})
	read := func(issues, all int) {
		keys := make([]timeline.TargetKey, all)
		for i := range keys {
			if keys[i] = (timeline.TargetKey{Type: timeline.PR, Number: i + 1}); i < issues {
				keys[i].Type = timeline.Issue
			}
		}
		_, _ = source.Open(timeline.Repo{FullName: "acme/widgets"}).Read(t.Context(), keys)
	}
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	read(1, 2)
	before := live()
	for issues := range pageSize {
		read(issues, pageSize)
	}
	if kept := live() - before; kept > 200<<10 || requests <= pageSize {
		t.Errorf("%d requests kept %d KB", requests, kept>>10)
	}
}
