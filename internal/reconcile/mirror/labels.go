package mirror

import (
	"slices"
	"strings"

	"labeltrail/internal/timeline"
)

// labelsNamed returns the labels whose events here bear a name, now or as first read.
// A provider allows no two names that differ by case alone.
func (p *placer) labelsNamed(name string) (labels []timeline.LabelID) {
	bearsName := func(e *Entry) bool {
		return strings.EqualFold(name, p.Labels[e.Label].Name) || strings.EqualFold(name, e.Event.Label.Name) ||
			(e.Sighting != nil && name == e.Sighting.Label.Name)
	}
	for _, label := range p.labelIDs {
		if label != 0 && slices.ContainsFunc(p.byLabel[label], bearsName) {
			labels = append(labels, label)
		}
	}
	return labels
}

// isDeleted reports whether the repository no longer has a label.
func (p *placer) isDeleted(label timeline.LabelID) bool {
	return !p.Read.HasLabel(label) && (label <= 0 || p.Labels[label].Deleted || slices.Contains(p.Unlisted, label))
}

// nameInUse reports whether the repository now has a label of that name.
func (p *placer) nameInUse(name string) bool {
	return !p.isDeleted(p.Labels.Resolve(timeline.NamedLabel(name)))
}

// labelOf returns the label of the entries that a group yields by itself.
func (p *placer) labelOf(g *group) timeline.LabelID {
	for range len(p.Imports) { // renames can go in a circle
		if g.renamedTo == nil {
			break
		}
		g = g.renamedTo
	}
	// A delivery may have renamed the stand-in label for this name.
	named := timeline.NamedLabel(g.name)
	named.Name = p.Labels.Name(named.ID, g.name)
	id := p.Labels.Resolve(named)
	if id < 0 || slices.Contains(p.Unlisted, id) {
		for _, label := range g.labels {
			if label != 0 {
				return label
			}
		}
	}
	if id < 0 {
		for _, s := range p.Sightings {
			if s.Label.Name == g.name {
				id = max(id, s.Label.ID)
			}
		}
	}
	return id
}

// labelBlankedEvents gives each event without a label the label that its imports name.
func (p *placer) labelBlankedEvents(events []*Entry) {
	blanked := p.byLabel[0]
	if len(blanked) == 0 {
		return
	}
	for _, e := range blanked {
		if rows := slices.Concat(e.hooks, e.copies); len(rows) > 0 {
			e.Label = p.labelOf(rows[0].group)
		}
	}
	p.indexEvents(slices.SortedFunc(slices.Values(events), (*Entry).compare))
}
