package gitlab

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type stateEvent struct {
	ID             int64  `json:"id"`
	User           user   `json:"user"`
	State          string `json:"state"`
	CreatedAt      string `json:"created_at"`
	MergeRequestID int64  `json:"source_merge_request_id"` // unique on the instance; not its number
}

// stateActions leaves out "locked", which a merge request is while it is being merged.
var stateActions = map[string]timeline.Action{
	"closed": timeline.Close, "reopened": timeline.Reopen, "opened": timeline.Reopen, "merged": timeline.Merge,
}

// mayHaveStateHistory reports whether state events are worth a request. A reopening leaves
// no trace on the item but a later updated_at.
func mayHaveStateHistory(t timeline.Target) bool {
	return t.Status != timeline.Open || !t.UpdatedAt.Equal(t.CreatedAt)
}

// states returns all of a target's closes, reopenings and merges, by id. GitLab keeps no
// event for a draft change. closedBy has the id of the merge request behind each close that has one.
func (r *reader) states(ctx context.Context, t timeline.Target) (states []timeline.StateReport, closedBy map[int64]int64, err error) {
	if !mayHaveStateHistory(t) {
		return nil, nil, nil
	}
	listed, path, err := listEvents[stateEvent](ctx, r, t.TargetKey, "state")
	if err != nil {
		return nil, nil, err
	}
	closedBy = map[int64]int64{}
	for _, e := range listed {
		s := timeline.StateReport{ID: e.ID, Order: e.ID, Action: stateActions[e.State], Actor: e.User.actor(), At: parseTime(e.CreatedAt)}
		if s.ID <= 0 || s.At.IsZero() {
			return nil, nil, r.garbled(path)
		}
		if s.Action != "" {
			states = append(states, s)
		}
		if s.Action == timeline.Close && e.MergeRequestID > 0 {
			closedBy[s.ID] = e.MergeRequestID
		}
	}
	slices.SortFunc(states, func(a, b timeline.StateReport) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(states), closedBy, nil
}

// relatedItem is an item of any project.
type relatedItem struct {
	item
	ID         int64 `json:"id"`
	ProjectID  int64 `json:"project_id"`
	References struct {
		Full string `json:"full"` // acme/widgets!7
	} `json:"references"`
}

// closers describes the merge requests that closed an issue. REST cannot fetch one by its id,
// but each mentions the issue, and so is among those related to it. A refusal costs only them.
func (r *reader) closers(ctx context.Context, issue timeline.TargetKey, closedBy map[int64]int64) (closers []timeline.Closer, err error) {
	related, _, err := getAll[relatedItem](ctx, r, r.itemPath(issue)+"/related_merge_requests", url.Values{}, true)
	if errors.Is(err, provider.ErrForbidden) || errors.Is(err, timeline.ErrNotFound) {
		return nil, nil
	}
	for _, closeID := range slices.Sorted(maps.Keys(closedBy)) {
		i := slices.IndexFunc(related, func(m relatedItem) bool { return m.ID == closedBy[closeID] })
		if i < 0 {
			continue
		}
		m := related[i]
		path, _, _ := strings.Cut(m.References.Full, "!")
		pull := m.target(timeline.PR, m.Author.actor())
		if repo, ok := repoOf(r.host, m.ProjectID, path, false); ok && m.numbered() && !pull.MergedAt.IsZero() {
			closers = append(closers, timeline.Closer{
				CloseID: closeID, PullKey: timeline.PullKey{RepoID: repo.ID, Number: m.IID}, RepoName: repo.FullName,
				Author: pull.Author, MergedBy: m.merger(), BaseBranch: pull.BaseBranch, MergedAt: pull.MergedAt,
			})
		}
	}
	return closers, err
}
