package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/timeline"
)

type labelEvent struct {
	ID        int64  `json:"id"`
	User      user   `json:"user"`
	Label     label  `json:"label"`
	Action    string `json:"action"`
	CreatedAt string `json:"created_at"`
}

var actions = map[string]timeline.Action{"add": timeline.Labeled, "remove": timeline.Unlabeled}

// listEvents fetches a target's events of a kind, "label" or "state", and returns their path too.
func listEvents[T any](ctx context.Context, r *reader, key timeline.TargetKey, kind string) ([]T, string, error) {
	path := r.itemPath(key) + "/resource_" + kind + "_events"
	listed, _, err := getAll[T](ctx, r, path, url.Values{}, true)
	if errors.Is(err, timeline.ErrNotFound) {
		err = fmt.Errorf("GitLab lists %s of %s, but not its %s events", key, r.name, kind)
	}
	return listed, path, err
}

// events returns all of a target's label events, by id.
func (r *reader) events(ctx context.Context, key timeline.TargetKey) ([]timeline.Event, error) {
	listed, path, err := listEvents[labelEvent](ctx, r, key, "label")
	if err != nil {
		return nil, err
	}
	events := make([]timeline.Event, len(listed))
	for i, e := range listed {
		events[i] = timeline.Event{
			// Ids are unique on one instance, across issues and merge requests.
			ID: e.ID, Order: e.ID, NodeID: "gid://" + r.host + "/ResourceLabelEvent/" + strconv.FormatInt(e.ID, 10),
			Label: e.Label.label(), Action: actions[e.Action], Actor: e.User.actor(), At: parseTime(e.CreatedAt),
		}
		if e.ID <= 0 || events[i].Action == "" || events[i].At.IsZero() {
			return nil, r.garbled(path)
		}
	}
	slices.SortFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(events, func(a, b timeline.Event) bool { return a.ID == b.ID }), nil
}

// withoutMoves drops what a move wrote in the mover's name: at one instant, the add of
// a label and the removal of its namesake from the former project. The copied add is
// the real action. It returns the time of the latest such move.
//
// A person can exchange namesakes too, but only among the project's own labels.
func withoutMoves(events []timeline.Event, ownLabels func() ([]timeline.Label, error)) ([]timeline.Event, time.Time, error) {
	type edit struct {
		at   time.Time
		by   timeline.Actor
		name string
	}
	adds, dropped := map[edit]timeline.Event{}, map[int64]bool{}
	var movedAt time.Time
	for _, e := range events {
		key := edit{e.At, e.Actor, e.Label.Name}
		if e.Action == timeline.Labeled {
			adds[key] = e
			continue
		}
		add, found := adds[key]
		if !found || add.Label.ID == e.Label.ID {
			continue
		}
		own, err := ownLabels()
		if err != nil {
			return nil, time.Time{}, err
		}
		if !hasLabel(own, e.Label.ID) || !hasLabel(own, add.Label.ID) { // the issue may have come back
			dropped[add.ID], dropped[e.ID], movedAt = true, true, e.At
		}
	}
	return slices.DeleteFunc(events, func(e timeline.Event) bool { return dropped[e.ID] }), movedAt, nil
}

// through returns the newest event that labels, fetched at a time and before the
// events, can reflect. Old events they do. Of recent ones, they reflect the longest run
// whose outcome they agree with.
func through(events []timeline.Event, labels []timeline.Label, fetchedAt, movedInAt time.Time) int64 {
	old := len(events)
	for old > 0 && events[old-1].At.After(fetchedAt.Add(-timeline.Lag)) && events[old-1].At.After(movedInAt) {
		old--
	}
	n, wrong := old, map[timeline.LabelID]bool{}
	for i, e := range events[old:] {
		if e.Label.ID != 0 && hasLabel(labels, e.Label.ID) != (e.Action == timeline.Labeled) {
			wrong[e.Label.ID] = true
		} else {
			delete(wrong, e.Label.ID)
		}
		if len(wrong) == 0 {
			n = old + i + 1
		}
	}
	if n == 0 {
		return 0
	}
	return events[n-1].Order
}
