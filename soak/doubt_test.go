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
	actorUnknown    = "rows have no actor: the timeline hides it, and the webhook did not arrive"
	actorsConfused  = "rows name the wrong one of several senders whose actions, on one label within the window, the timeline shows with no actor"
	reconcileWindow = 2 * time.Minute
)

// doubts tells the differences that no evidence could settle from faults, and counts them.
type doubts struct {
	*sim
	targets map[string]*forge.TrueTarget
	repeats map[string]int // how many each target may still have
	counts  map[string]int
}

func newDoubts(s *sim, truth forge.Truth, rows []forge.Row) *doubts {
	d := &doubts{sim: s, targets: map[string]*forge.TrueTarget{}, repeats: map[string]int{}, counts: map[string]int{}}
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
	return d
}

func (d *doubts) excuse(diff forge.Difference) bool {
	switch {
	case diff.Kind == forge.Extra && diff.Gone != "" && diff.Row.EventID == 0 && d.repeats[diff.Target] > 0:
		d.repeats[diff.Target]--
		d.counts[repeatUnmerged]++
	case diff.Kind == forge.Misattributed && confusable(d.targets[diff.Target].Events, diff.Row.EventID, diff.Row.ActorID):
		d.counts[actorsConfused]++
	default:
		return false
	}
	return true
}

// confusable reports whether the timeline hides the actors of both an event and another
// like it by actor.
func confusable(events []forge.TrueEvent, id, actor int64) bool {
	e := events[slices.IndexFunc(events, func(e forge.TrueEvent) bool { return e.ID == id })]
	return e.ActorHidden && slices.ContainsFunc(events, func(o forge.TrueEvent) bool {
		return o.ActorHidden && o.ActorID == actor && o.LabelID == e.LabelID && o.Action == e.Action && o.At.Sub(e.At).Abs() <= reconcileWindow
	})
}
