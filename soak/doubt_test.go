package soak

import (
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/forge"
)

// The ways in which the store can fall short of the truth because the evidence does.
// docs/development.md says why for each.
const (
	wentUnseen      = "actions have no confirmed row, on issues that went before a read showed them"
	repeatUnmerged  = "rows repeat another, from a webhook sent under two ids to an issue that went before a read covered it"
	actorUnknown    = "rows have no actor: the timeline hides it, and no webhook that is surely theirs arrived"
	actorsConfused  = "rows name the wrong one of several senders whose actions, on one label within the window, the timeline shows with no actor"
	actorOfUnseen   = "rows with no actor in the timeline name the sender of a like action in the window, which no read showed before the issue went"
	labelsConfused  = "rows name the wrong one of several deleted labels, whose actions within the window the timeline shows with no label"
	mirrorSurplus   = "rows of the mirror's stay, never confirmed, as no action accounts for them"
	reconcileWindow = 2 * time.Minute
)

// doubts tells the differences that no evidence could settle from faults, and counts them.
type doubts struct {
	*sim
	targets  map[string]*forge.TrueTarget
	repeats  map[string]int // how many each target may still have
	mirrored map[string]int // how many rows with no event each has from the mirror
	counts   map[string]int
	confused map[shownLabel]bool
	unseen   map[int64]bool // events
}

type shownLabel struct {
	target, label string
	actor         int64
}

func newDoubts(s *sim, truth forge.Truth, rows []forge.Row) *doubts {
	d := &doubts{sim: s, targets: map[string]*forge.TrueTarget{}, repeats: map[string]int{}, counts: map[string]int{}, confused: map[shownLabel]bool{}, unseen: map[int64]bool{}}
	type event struct {
		repo   string
		number int
		id     int64
	}
	actors := make(map[event]int64, len(rows))
	for _, r := range rows {
		actors[event{r.Repo, r.Number, r.EventID}] = r.ActorID
	}
	for i, t := range truth.Targets {
		d.targets[fmt.Sprintf("%s %s #%d", t.Repo, t.Type, t.Number)] = &truth.Targets[i]
		for _, e := range t.Events {
			// forge.Compare allows both of these.
			if actor, stored := actors[event{t.Repo, t.Number, e.ID}]; !stored && t.Gone != "" {
				d.counts[wentUnseen]++
				d.unseen[e.ID] = true
			} else if stored && actor == 0 {
				d.counts[actorUnknown]++
			}
		}
	}
	type repeats struct {
		Target string
		Count  int
	}
	for _, r := range query(s.fleet, pgx.RowToStructByPos[repeats], `
		SELECT format('%s %s #%s', r.full_name, t.type, t.number), count(DISTINCT s.delivery_id) - 1
		FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id JOIN lt_sightings s ON s.target_id = t.id
		WHERE t.id IN (SELECT target_id FROM label_events WHERE state <> 'confirmed')
		GROUP BY 1, s.label_id, s.action, s.at, s.actor_id`) {
		d.repeats[r.Target] += r.Count
	}
	d.mirrored = map[string]int{}
	for _, target := range query(s.fleet, pgx.RowTo[string], `
		SELECT format('%s %s #%s', repo_full_name, target_type, target_number) FROM label_events
		WHERE event_id IS NULL AND (sighting_id IS NULL OR id IN (SELECT row_id FROM lt_imports))`) {
		d.mirrored[target]++
	}
	return d
}

func (d *doubts) excuse(diff forge.Difference) bool {
	t, row := d.targets[diff.Target], diff.Row
	switch {
	case diff.Kind == forge.Extra && diff.Gone != "" && row.EventID == 0 && d.repeats[diff.Target] > 0:
		d.repeats[diff.Target]--
		d.counts[repeatUnmerged]++
	case diff.Kind == forge.Extra && row.EventID == 0 && d.mirrored[diff.Target] > 0 && (row.State == "unconfirmed" || diff.Gone != ""):
		d.mirrored[diff.Target]--
		d.counts[mirrorSurplus]++
	case diff.Kind == forge.Misattributed && confusable(t, row, func(e, o forge.TrueEvent) bool {
		return e.ActorHidden && o.ActorHidden && o.ActorID == row.ActorID && (o.LabelID == e.LabelID || blanked(t, e) && blanked(t, o))
	}):
		d.counts[actorsConfused]++
		d.confused[shownLabel{diff.Target, row.LabelName, row.ActorID}] = true
	case diff.Kind == forge.Misattributed && diff.Gone != "" && confusable(t, row, func(e, o forge.TrueEvent) bool {
		return e.ActorHidden && o.ActorID == row.ActorID && o.LabelID == e.LabelID && d.unseen[o.ID]
	}):
		d.counts[actorOfUnseen]++
	case diff.Kind == forge.WrongPresent && row != nil && d.confused[shownLabel{diff.Target, row.LabelName, row.ActorID}]:
		// The view follows the row that has just been counted.
	case diff.Kind == forge.WrongName && confusable(t, row, func(e, o forge.TrueEvent) bool {
		sameSender := e.ActorID == o.ActorID || e.ActorHidden
		return blanked(t, e) && blanked(t, o) && sameSender && (o.LabelName == row.LabelName || slices.Contains(o.OtherNames, row.LabelName))
	}):
		d.counts[labelsConfused]++
	default:
		return false
	}
	return true
}

// confusable reports whether a row's event has another of the same action in the window
// that looks like it.
func confusable(t *forge.TrueTarget, row *forge.Row, alike func(e, other forge.TrueEvent) bool) bool {
	e := t.Events[slices.IndexFunc(t.Events, func(e forge.TrueEvent) bool { return e.ID == row.EventID })]
	return slices.ContainsFunc(t.Events, func(o forge.TrueEvent) bool {
		return o.ID != e.ID && o.Action == e.Action && o.At.Sub(e.At).Abs() <= reconcileWindow+apiLag && alike(e, o)
	})
}

// blanked reports whether the timeline shows an event with no label, as GitLab's does once it is deleted.
func blanked(t *forge.TrueTarget, e forge.TrueEvent) bool { return e.LabelDeleted && onGitLab(t.Repo) }
