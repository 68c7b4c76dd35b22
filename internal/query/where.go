package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/when"
)

// where is the conditions on a relation called h, and their values. Only those in use are
// written out, so that the planner sees what is asked.
type where struct {
	terms []string
	args  pgx.NamedArgs

	// timed is one more condition, with a %s for the time that a row is about.
	timed               string
	time, timeOtherwise string
}

func newWhere() *where { return &where{terms: []string{"true"}, args: pgx.NamedArgs{}} }

// add adds a condition, with the values that it names.
func (w *where) add(term string, args pgx.NamedArgs) *where {
	w.terms = append(w.terms, term)
	return w.bind(args)
}

// bind adds values that the rest of the query names.
func (w *where) bind(args pgx.NamedArgs) *where {
	maps.Copy(w.args, args)
	return w
}

// arg binds a value, and returns its placeholder.
func (w *where) arg(value any) string {
	name := "arg" + strconv.Itoa(len(w.args))
	w.args[name] = value
	return "@" + name
}

func (w *where) String() string {
	terms := w.terms
	if w.timed != "" {
		terms = append(slices.Clip(terms), fmt.Sprintf(w.timed, cmp.Or(w.time, w.timeOtherwise)))
	}
	return " WHERE " + strings.Join(terms, " AND ") + " "
}

// about says what time a row is about, unless that has been said.
func (w *where) about(time string) *where {
	w.time = cmp.Or(w.time, time)
	return w
}

// and is String with one more condition, which w does not keep.
func (w *where) and(term string) string { return w.String() + "AND " + term + " " }

// targetID is the id of h's target, also where h is another writer's row.
const targetID = `coalesce(h.target_id, ` + targetIDByName + `)`

const targetIDByName = `(
	SELECT t.id FROM lt_repos r JOIN lt_targets t ON t.repo_id = r.id
	WHERE r.full_name = h.repo_full_name AND t.number = h.target_number AND t.type = h.target_type)`

// rows keeps a scope's part of label_events, or of a view like it. It is for a scope of one
// repository or of all; an owner's needs rowsIn.
func (w *where) rows(scope Scope) *where {
	if scope.Repo.FullName != "" {
		return w.rowsIn([]store.Repo{scope.Repo}, scope)
	}
	if scope.PublicOnly {
		w.add(`(h.repo_id IN (SELECT id FROM lt_repos WHERE NOT private)
			OR h.repo_id IS NULL AND h.repo_full_name IN (SELECT full_name FROM lt_repos WHERE NOT private))`, nil)
	}
	return w.hideConfidential(scope)
}

// rowsIn finds our rows by their ids, which a rename leaves alone, and another writer's by name.
func (w *where) rowsIn(repos []store.Repo, scope Scope) *where {
	ours, theirs := `h.repo_id = ANY (@repo_ids::integer[])`, `h.target_id IS NULL AND `+w.named(repos, scope)
	w.args["repo_ids"] = idsOf(repos)
	if scope.IsTarget() {
		ours = `h.target_id = ` + w.arg(store.TargetIDOf(scope.Repo.ID, scope.Target))
	}
	return w.add(`(`+ours+` OR `+theirs+`)`, nil).hideConfidential(scope)
}

// named is the condition for a scope by name and number.
func (w *where) named(repos []store.Repo, scope Scope) string {
	switch {
	case scope.IsTarget():
		return `h.repo_full_name = ` + w.arg(scope.Repo.FullName) + ` AND h.target_number = ` + w.arg(scope.Target.Number) + ` AND h.target_type = ` + w.arg(scope.Target.Type)
	case len(repos) == 1:
		return `h.repo_full_name = ` + w.arg(repos[0].FullName)
	}
	return `h.repo_full_name = ANY (` + w.arg(namesOf(repos)) + `::text[])`
}

func (w *where) hideConfidential(scope Scope) *where {
	if scope.PublicOnly {
		w.add(`(SELECT `+withheld+` FROM lt_targets t WHERE t.id = `+targetID+`) IS NOT TRUE`, nil)
	}
	return w
}

func (w *where) period(column string, p when.Period) *where {
	w.about(column)
	if !p.Since.IsZero() {
		w.add(column+` >= `+w.arg(p.Since), nil)
	}
	if !p.Until.IsZero() {
		w.add(column+` <= `+w.arg(p.Until), nil)
	}
	return w
}

// whereActions filters a view of what actors did to labels, such as label_history.
func (q *question) whereActions() *where { return q.narrowActions(newWhere().rowsIn(q.repos, q.scope)) }

// rowParts are the conditions for a RepoStatus's counts of rows.
var rowParts = map[string]string{"provisional": `h.state = 'provisional'`, "unconfirmed": `h.state = 'unconfirmed'`}

func (q *question) narrowActions(w *where) *where {
	q.narrowLabels(w, `h.label_name`)
	return q.narrowAnyLabelsActions(w)
}

func (q *question) narrowAnyLabelsActions(w *where) *where {
	q.narrowToPart(w, rowParts)
	q.whileHeld(w).period(`h."timestamp"`, q.Period)
	q.narrowTargets(w)
	q.narrowActors(w)
	q.narrowRoles(w)
	return w
}

// whereTargets filters a view of targets, or of their labels, by target.
func (q *question) whereTargets() *where {
	w := newWhere()
	w.add(w.named(q.repos, q.scope)+` AND h.target_number IS NOT NULL`, nil)
	if q.whileHeld(w); q.scope.PublicOnly {
		w.add(`NOT EXISTS (SELECT FROM lt_targets t WHERE t.id = h.target_id AND `+withheld+`)`, nil)
	}
	q.countTransfersOnce(w)
	q.narrowTargets(w)
	return w
}

func (q *question) narrowTargets(w *where) {
	if q.Type != "" {
		w.add(`h.target_type = `+w.arg(q.Type), nil)
	}
	var terms []string
	if len(q.Statuses) > 0 {
		terms = append(terms, q.statusOf(w, `t`)+` = ANY (`+w.arg(q.Statuses)+`::text[])`)
	}
	if q.Draft != nil {
		terms = append(terms, `(`+q.isDraft(w, `t`)+`) = `+w.arg(*q.Draft))
	}
	if len(q.Authors) > 0 {
		terms = append(terms, q.authors.include(w, `t.author_id::text`, `t.author_login`))
	}
	if len(terms) > 0 {
		w.add(`EXISTS (SELECT FROM lt_targets t WHERE t.id = `+targetID+` AND `+strings.Join(terms, ` AND `)+`)`, nil)
	}
	if len(q.NotAuthors) > 0 {
		w.add(`NOT EXISTS (SELECT FROM lt_targets t WHERE t.id = `+targetID+` AND `+q.notAuthors.include(w, `t.author_id::text`, `t.author_login`)+`)`, nil)
	}
}

// statusOf is the status of a row t of lt_targets, at the filter's moment.
func (q *question) statusOf(w *where, t string) string {
	switch {
	case !q.At.Last.IsZero():
		return fmt.Sprintf(`CASE WHEN %[1]s.derived_merged_at <= %[2]s THEN 'merged' WHEN %[1]s.closed_during @> %[2]s THEN 'closed'
			WHEN %[1]s.derived_status IS NOT NULL THEN 'open' END`, t, w.arg(q.At.Last)+`::timestamptz`)
	case q.At.Anchor == when.Closed:
		return `CASE WHEN ` + t + `.derived_merged_at <= ` + q.periodEnd(w) + ` THEN 'merged' ELSE 'closed' END`
	}
	return t + `.derived_status`
}

// isDraft is likewise.
func (q *question) isDraft(w *where, t string) string {
	if q.At.Last.IsZero() {
		return t + `.derived_draft`
	}
	return draftPeriods(t+`.type`, t+`.id`) + ` @> ` + w.arg(q.At.Last) + `::timestamptz`
}

// periodEnd is the end of the period in SQL. An open one ends after everything.
func (q *question) periodEnd(w *where) string {
	return `coalesce(` + w.arg(pg.OrNull(q.Until)) + `::timestamptz, 'infinity')`
}

// narrowLabels keeps the labels whose name in a column is one of the filter's, or fits one of its patterns.
func (q *question) narrowLabels(w *where, column string) {
	if len(q.Labels)+len(q.Globs) > 0 {
		w.add(q.labelTerm(w, column), nil)
	}
}

func (q *question) labelTerm(w *where, column string) string {
	return q.labels.hold(w, column, column == `h.label_name`)
}

func (q *question) narrowActors(w *where) {
	if len(q.Actors) > 0 {
		w.add(q.actors.includeActor(w), nil)
	}
}

// narrowToPart keeps the part of a list that the filter names, given each part's condition.
func (q *question) narrowToPart(w *where, parts map[string]string) {
	if term, ok := parts[q.Only]; ok {
		w.add(term, nil)
	} else if q.Only != "" {
		q.refuse("only: this list has no part %.40q: choose from %s", q.Only, strings.Join(slices.Sorted(maps.Keys(parts)), ", "))
	}
}
