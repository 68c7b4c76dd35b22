package gitlab

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/segmentio/encoding/json"

	"labeltrail/internal/timeline"
)

// labels returns the project's own labels and those that it inherits, and whether some may be missing.
//
// GitLab sorts them by title alone, so of two namesakes across a page's edge one may come
// twice and the other never. A search for the title brings both.
func (r *reader) labels(ctx context.Context) (labels []timeline.Label, partial bool, err error) {
	seen, repeated := map[int64]bool{}, map[string]bool{}
	fetch := func(query url.Values) (int, error) {
		query.Set("include_ancestor_groups", "true")
		listed, _, err := getAll[label](ctx, r, r.path("/labels"), query, false)
		for _, l := range listed {
			if seen[l.ID] {
				repeated[l.Name] = true
			} else if l.known() {
				labels, seen[l.ID] = append(labels, l.label()), true
			}
		}
		return len(listed), err
	}
	count, err := fetch(url.Values{})
	for _, name := range slices.Sorted(maps.Keys(repeated)) {
		if err == nil {
			_, err = fetch(url.Values{"search": {name}})
		}
	}
	return labels, len(labels) != count, err
}

// allLabels is labels for those who reason from a label's absence.
func (r *reader) allLabels(ctx context.Context) ([]timeline.Label, error) {
	labels, partial, err := r.labels(ctx)
	if err == nil && partial {
		err = fmt.Errorf("GitLab's list of the labels of %s leaves some out", r.name)
	}
	return labels, err
}

// itemLabel is a label on an item. It has only a name if GitLab 15 to 17 took a merge request
// from its cache, whose key ignores with_labels_details.
type itemLabel struct{ label }

func (l *itemLabel) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &l.Name)
	}
	return json.Unmarshal(data, &l.label)
}

// presentLabels gives ids to the labels that have only names: those of the project's labels
// of each name, or among namesakes, of the ones that the events leave on.
func presentLabels(listed []itemLabel, events []timeline.Event, ownLabels func() ([]timeline.Label, error)) ([]timeline.Label, error) {
	var present []timeline.Label
	counts := map[string]int{}
	for _, l := range listed {
		if l.known() {
			present = append(present, l.label.label())
		} else {
			counts[timeline.Text(l.Name)]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		own, err := ownLabels()
		if err != nil {
			return nil, err
		}
		namesakes := slices.DeleteFunc(slices.Clone(own), func(l timeline.Label) bool { return l.Name != name })
		if len(namesakes) > counts[name] {
			namesakes = slices.DeleteFunc(namesakes, func(l timeline.Label) bool { return !leavesOn(events, l.ID) })
		}
		if len(namesakes) != counts[name] {
			return nil, fmt.Errorf("GitLab gives the label %.100q by name alone, and it is not clear which of the project's that is", name)
		}
		present = append(present, namesakes...)
	}
	return present, nil
}

func leavesOn(events []timeline.Event, id timeline.LabelID) bool {
	for _, e := range slices.Backward(events) {
		if e.Label.ID == id {
			return e.Action == timeline.Labeled
		}
	}
	return false
}

func hasLabel(labels []timeline.Label, id timeline.LabelID) bool {
	return slices.ContainsFunc(labels, func(l timeline.Label) bool { return l.ID == id })
}
