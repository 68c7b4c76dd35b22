package gitlab

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	publicLevel = 20
	// openingSlack is how long GitLab may go on updating an item while it creates it.
	openingSlack = 5 * time.Second
)

type payload struct {
	Kind      string `json:"object_kind"`
	EventType string `json:"event_type"`
	User      user   `json:"user"`
	Project   struct {
		ID         int64  `json:"id"`
		Path       string `json:"path_with_namespace"`
		Visibility int    `json:"visibility_level"`
	} `json:"project"`
	Item struct {
		issuable
		Action          string `json:"action"`
		ActionedAt      string `json:"actioned_at"`
		ProjectID       int64  `json:"project_id"`
		TargetProjectID int64  `json:"target_project_id"`
		AuthorID        int64  `json:"author_id"`
		UpdatedByID     int64  `json:"updated_by_id"`
		LastCommit      struct {
			ID string `json:"id"`
		} `json:"last_commit"`
	} `json:"object_attributes"`
	Labels []label `json:"labels"`
	// Changes is by field, and each field's values have a type of their own.
	Changes map[string]json.RawMessage `json:"changes"`
}

type change[T any] struct {
	Previous T `json:"previous"`
	Current  T `json:"current"`
}

var targetTypes = map[string]timeline.TargetType{"issue": timeline.Issue, "work_item": timeline.Issue, "merge_request": timeline.PR}

// parsePayload reads an authentic hook. Any JSON that is not about a project's issue
// or merge request has no effect.
func parsePayload(host, event string, body []byte) (timeline.Delivery, error) {
	var p payload
	if err := provider.Decode(body, &p); errors.Is(err, provider.ErrTooLarge) {
		return timeline.Delivery{}, err
	} else if err != nil {
		return timeline.Delivery{}, mustBeJSON(body) // other events give the same names other shapes
	}
	typ := targetTypes[p.Kind]
	repo, ok := repoOf(host, cmp.Or(p.Project.ID, p.Item.TargetProjectID, p.Item.ProjectID), p.Project.Path, p.Project.Visibility == publicLevel)
	if typ == "" || !ok || !p.Item.numbered() {
		return timeline.Delivery{}, nil
	}
	sender, author := p.User.account(), timeline.Actor{ID: max(p.Item.AuthorID, 0)}
	if sender.ID != 0 && sender.ID == author.ID {
		author = sender
	}
	c := &timeline.TargetChange{Target: p.Item.target(typ, author), Gone: p.Item.gone()}
	c.Head = timeline.Text(p.Item.LastCommit.ID)
	c.Confidential = c.Confidential || strings.HasPrefix(p.EventType, "confidential_") || strings.HasPrefix(event, "Confidential ")

	at := p.time(c.UpdatedAt)
	state := func(action timeline.Action, at time.Time) {
		c.States = []timeline.StateReport{{Action: action, Actor: sender, At: at}}
	}
	// Old versions list every label as new on close and reopen, so only a read can tell.
	_, labelsChanged := p.Changes["labels"]
	c.Reread = labelsChanged
	switch p.Item.Action {
	case "open":
		if p.opens(c.Target) {
			c.Sightings = sightings(p.Labels, nil, timeline.Sighting{Action: timeline.Labeled, Actor: sender, At: c.CreatedAt, Initial: true})
		}
		c.Reread = len(p.Labels) > 0 // the store may turn initial sightings down
	case "update":
		c.Sightings = p.labelEdits(sender, at)
		if action := p.draftChange(); action != "" {
			state(action, at)
		}
		// A work item's hook may leave a label edit out, and an edit that changes nothing is suspect.
		c.Reread = len(c.Sightings) == 0 && (labelsChanged || p.Kind == "work_item" || len(p.Changes) == 0)
	case "close":
		c.ClosedAt = cmp.Or(c.ClosedAt, at) // a merge request's hook has none
		state(timeline.Close, c.ClosedAt)
	case "reopen":
		state(timeline.Reopen, at)
	case "merge":
		c.MergedAt = cmp.Or(c.MergedAt, at) // only recent versions give it
		c.ClosedAt = c.MergedAt
		state(timeline.Merge, c.MergedAt)
	}
	for i := range c.Sightings {
		c.Sightings[i].Head = c.Head
	}
	c.Reread = c.Reread || c.Gone != ""
	return timeline.Delivery{Owner: repo.Owner(), Repo: repo, Sender: sender, Target: c}, nil
}

func mustBeJSON(body []byte) error {
	if stdjson.Valid(body) {
		return nil
	}
	return timeline.Errorf(timeline.ErrInvalid, "the body is not JSON: remove the webhook's custom template, if it has one")
}

// opens tells a real opening from the Test button, which sends the newest item as
// opened by the tester, with no changes. What is left of that, the author's test of an
// untouched item, says only what is true.
func (p *payload) opens(t timeline.Target) bool {
	if t.CreatedAt.IsZero() || t.UpdatedAt.Sub(t.CreatedAt).Abs() > openingSlack {
		return false
	}
	return len(p.Changes) > 0 || (p.Item.UpdatedByID == 0 && (p.User.ID == 0 || p.User.ID == p.Item.AuthorID))
}

// time returns when the hook's action was taken. Only recent merge request hooks say.
// Where updated_at stood still it is up to a minute early, yet unlike the time of
// arrival it keeps hooks in order.
func (p *payload) time(updatedAt time.Time) time.Time {
	var updated change[string]
	_ = json.Unmarshal(p.Changes["updated_at"], &updated) // it is absent if it did not move
	return cmp.Or(parseTime(p.Item.ActionedAt), parseTime(updated.Current), updatedAt)
}

// draftChange returns the action by which a merge request became a draft or ready, if it did.
func (p *payload) draftChange() timeline.Action {
	var draft change[*bool]
	switch {
	case json.Unmarshal(p.Changes["draft"], &draft) != nil || draft.Previous == nil || draft.Current == nil || *draft.Previous == *draft.Current:
		return ""
	case *draft.Current:
		return timeline.Draft
	}
	return timeline.Ready
}

// labelEdits diffs the two sets of labels by id.
func (p *payload) labelEdits(by timeline.Actor, at time.Time) []timeline.Sighting {
	var labels change[[]label]
	if json.Unmarshal(p.Changes["labels"], &labels) != nil || labels.Previous == nil || labels.Current == nil {
		return nil
	}
	return append(
		sightings(labels.Current, labels.Previous, timeline.Sighting{Action: timeline.Labeled, Actor: by, At: at}),
		sightings(labels.Previous, labels.Current, timeline.Sighting{Action: timeline.Unlabeled, Actor: by, At: at})...)
}

// sightings returns a copy of s for each of the labels that is not in except.
func sightings(labels, except []label, s timeline.Sighting) []timeline.Sighting {
	skip := make(map[int64]bool, len(labels))
	for _, l := range except {
		skip[l.ID] = true
	}
	var out []timeline.Sighting
	for _, l := range labels {
		if l.known() && !skip[l.ID] {
			skip[l.ID], s.Label = true, l.label()
			out = append(out, s)
		}
	}
	return out
}
