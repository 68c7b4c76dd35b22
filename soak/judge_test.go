package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/forge"
)

// judge fails on each difference from the truth that evidence could have settled, and
// prints how many others there are.
func (s *sim) judge(when string, presentToo bool) {
	conn, done := s.connect()
	defer done()
	rows, err := audit.Rows(s.Context(), conn)
	must(s.T, err)
	present, err := audit.Present(s.Context(), conn)
	must(s.T, err)
	var truth forge.Truth
	for _, h := range s.hosts {
		truth.Targets = append(truth.Targets, h.truth().Targets...)
	}
	// The two views also answer under the names that the mirror still has.
	names := s.mirror.host.repos(func(*forge.Repo) bool { return true })
	former := slices.DeleteFunc(s.mirror.Names(), func(name string) bool { return slices.Contains(names, name) })
	present = slices.DeleteFunc(present, func(p forge.Present) bool { return slices.Contains(former, p.Repo) })
	report := forge.Compare(truth, rows, present)
	states, err := audit.States(s.Context(), conn)
	must(s.T, err)
	report.CompareStates(truth, states)

	doubts := newDoubts(s, truth, rows)
	faults := map[forge.DiffKind]int{}
	for _, d := range report.Differences {
		if (d.Kind == forge.WrongPresent && !presentToo) || doubts.excuse(d) {
			continue
		}
		if faults[d.Kind]++; faults[d.Kind] <= 10 {
			s.Errorf("%s: %s", when, d)
			if !s.shown[d.Target] {
				s.shown[d.Target] = true
				s.Log(s.evidence(d))
			}
		}
	}
	s.say("%s: %d targets, %d events on those that remain, %d rows, %d present labels, %d state changes; %d faults %v",
		when, report.Targets, report.Events, report.Rows, report.PresentRows, report.States, total(faults), faults)
	if n, inserts := doubts.counts[mirrorSurplus], total(s.mirror.written); n > inserts/100 {
		s.Errorf("%s: %d surplus rows are left of the mirror's %d inserts, which is over 1%%", when, n, inserts)
	}
	if presentToo {
		s.checkSendersAreUsed()
		for _, reason := range slices.Sorted(maps.Keys(doubts.counts)) {
			s.say("no evidence could settle: %d %s", doubts.counts[reason], reason)
		}
	}
}

// checkSendersAreUsed holds the rows with no actor to their excuse: no webhook can name one,
// but for one that a sender's repeated webhook may have displaced, or that announced a move.
func (s *sim) checkSendersAreUsed() {
	unnamed := query(s.fleet, pgx.RowTo[int64], `
		SELECT e.id FROM label_events e JOIN lt_sightings s ON (s.target_id, s.id) = (e.target_id, e.sighting_id)
		WHERE NOT EXISTS (SELECT FROM lt_targets t WHERE t.id = e.target_id AND (e."timestamp" <= t.moved_in_at
			OR s.action = 'labeled' AND abs(extract(epoch FROM s.at - t.moved_in_at)) <= $1))
		  AND e.actor_github_id IS NULL AND abs(extract(epoch FROM e."timestamp" - s.at)) <= $1 AND NOT EXISTS (
			SELECT FROM lt_sightings o WHERE (o.target_id, o.label_id, o.action, o.actor_id) = (s.target_id, s.label_id, s.action, s.actor_id)
			GROUP BY o.at HAVING count(*) > 1)`,
		reconcileWindow.Seconds())
	if len(unnamed) > 0 {
		s.Errorf("%d rows have no actor although a webhook named one, such as row %d", len(unnamed), unnamed[0])
	}
}

// evidence shows what the store was told about the target of a difference.
func (s *sim) evidence(d forge.Difference) string {
	var label string
	if d.Row != nil {
		label = d.Row.LabelName
	}
	return strings.Join(query(s.fleet, pgx.RowTo[string], `
		WITH t AS (SELECT t.* FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id WHERE format('%s %s #%s', r.full_name, t.type, t.number) = $1)
		SELECT format('last read %s, marked %s, gone %s, moved in %s', read_began_at, marked_at, gone, moved_in_at) FROM t
		UNION ALL (
			SELECT format('%s %s %s %s %L by %s (%s)', e.at, e.kind, e.action, e.label_id, l.name, e.actor_id, e.note) FROM t CROSS JOIN LATERAL (
				SELECT 'event   ' kind, at, action, label_id, actor_id, id::text note FROM lt_events WHERE target_id = t.id
				UNION ALL
				SELECT 'import  ', at, action, 0, actor_github_id::bigint, label_name FROM lt_imports WHERE target_id = t.id AND $2 IN ('', label_name)
				UNION ALL
				SELECT 'sighting', at, action, label_id, actor_id, 'arrived ' || received_at FROM lt_sightings WHERE target_id = t.id) e
			LEFT JOIN lt_labels l ON l.id = e.label_id AND l.repo_id = t.repo_id
			WHERE $2 IN ('', l.name) OR l.name IS NULL ORDER BY e.at, e.note LIMIT 150)`, d.Target, label), "\n")
}

// checkAcceptedAreStored holds the service to "202 means stored".
func (s *sim) checkAcceptedAreStored() {
	missing, accepted := map[string]bool{}, 0
	for _, h := range s.hosts {
		maps.Copy(missing, h.accepted)
		accepted += len(h.accepted)
	}
	for _, id := range query(s.fleet, pgx.RowTo[string], `SELECT delivery_id FROM lt_sightings`) {
		delete(missing, id)
	}
	if len(missing) > 0 || accepted == 0 {
		s.Errorf("%d of %d accepted label webhooks are not stored: %.200s", len(missing), accepted, fmt.Sprint(missing))
	}
	s.say("%d label webhooks were answered 202, and %d are stored", accepted, accepted-len(missing))
}

type confirmedRow struct{ ID, Event int64 }

func (s *sim) confirmedRows() []confirmedRow {
	return query(s.fleet, pgx.RowToStructByPos[confirmedRow],
		`SELECT id, event_id FROM label_events WHERE state = 'confirmed'`)
}

// checkNothingForgotten wants each row that was once confirmed under the same id, which
// the comparison cannot know of an issue that has since gone.
func (s *sim) checkNothingForgotten(earlier []confirmedRow) {
	now := map[int64]int64{}
	for _, r := range s.confirmedRows() {
		now[r.ID] = r.Event
	}
	lost := slices.DeleteFunc(slices.Clone(earlier), func(r confirmedRow) bool { return now[r.ID] == r.Event })
	if len(lost) > 0 {
		s.Errorf("%d rows that were confirmed halfway are gone, such as %+v", len(lost), lost[0])
	}
	s.say("%d rows were confirmed halfway, and %d of them still stand", len(earlier), len(earlier)-len(lost))
}
