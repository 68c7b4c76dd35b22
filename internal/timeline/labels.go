package timeline

import (
	"cmp"
	"slices"
)

// Resolve returns a label's id. One known only by name gets the id of the live label
// with that name, if there is one.
func (l Labels) Resolve(label Label) LabelID {
	id := label.ID
	if id < 0 {
		for _, known := range l {
			if !known.Deleted && known.Name == label.Name {
				id = max(id, known.ID)
			}
		}
	}
	return id
}

// Name returns a label's name now, or else the one that the evidence used.
func (l Labels) Name(id LabelID, seen string) string {
	return cmp.Or(l[id].Name, seen, UnknownLabelName)
}

// HasLabel reports whether there is a read, and it found the label on the target.
func (r *Read) HasLabel(label LabelID) bool {
	return r != nil && slices.Contains(r.Labels, label)
}
