package query

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// maxFilterValues bounds each list in a filter.
const maxFilterValues = 100

// Filter narrows an answer. Each question uses the parts that apply to it, and an empty
// part lets everything by.
type Filter struct {
	Labels  []string // by present name, in any case
	Actors  []string // logins, or id:123
	Trusted []string // likewise
	Signs   []SignKind
	when.Period
	At when.Moment
}

// TypedFilter is a Filter as a person wrote it. Accounts and signs may also have commas
// between them; labels may not, since a name can hold one.
type TypedFilter struct {
	Labels, Actors, Trusted, Signs []string
	Since, Until, At               string
}

// Parse checks and reads t.
func (t TypedFilter) Parse(now time.Time) (f Filter, err error) {
	for _, label := range t.Labels {
		if label = strings.TrimSpace(label); label != "" {
			f.Labels = append(f.Labels, timeline.Text(label))
		}
	}
	f.Actors, f.Trusted = words(t.Actors), words(t.Trusted)
	for _, word := range words(t.Signs) {
		kind := SignKind(strings.ReplaceAll(strings.ToLower(word), "-", "_"))
		if !slices.Contains(SignKinds, kind) {
			return Filter{}, timeline.Errorf(timeline.ErrInvalid, "%.40q is not a kind of sign: choose from %s", word, SignKinds)
		}
		f.Signs = append(f.Signs, kind)
	}
	if max(len(f.Labels), len(f.Actors), len(f.Trusted), len(f.Signs)) > maxFilterValues {
		return Filter{}, timeline.Errorf(timeline.ErrInvalid, "a filter takes at most %d values: ask in several parts", maxFilterValues)
	}
	if f.Period, err = when.ParsePeriod(t.Since, t.Until, now); err != nil {
		return Filter{}, err
	}
	f.At, err = when.ParseMoment(t.At, now)
	return f, err
}

func words(values []string) []string {
	var all []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(values, " "), ",", " ")) {
		all = append(all, timeline.Text(strings.TrimPrefix(word, "@")))
	}
	return all
}

// where is a query's conditions and their values. Only those in use are written out, so
// that a cached plan suits every call that shares its text.
type where struct {
	terms []string
	args  pgx.NamedArgs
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

func (w *where) String() string { return " WHERE " + strings.Join(w.terms, " AND ") + " " }

// and is String with one more condition, which w does not keep.
func (w *where) and(term string) string { return w.String() + "AND " + term + " " }

// targets keeps a scope's part of a view that is keyed by the repository's name.
func (w *where) targets(scope Scope) *where {
	w.add(`repo_full_name = @repo AND target_number IS NOT NULL`, pgx.NamedArgs{"repo": scope.Repo.FullName})
	if scope.Target.Number != 0 {
		w.add(`target_number = @number AND target_type = @type`, pgx.NamedArgs{"number": scope.Target.Number, "type": scope.Target.Type})
	}
	if scope.PublicOnly {
		w.add(`NOT confidential`, nil)
	}
	return w
}

// writers returns the conditions for a scope's rows: ours by their ids, which a rename
// leaves alone, and another writer's by name.
func (w *where) writers(scope Scope) (ours, theirs string) {
	w.args["repo_id"], w.args["repo"] = scope.Repo.ID, scope.Repo.FullName
	ours, theirs = `repo_id = @repo_id`, `target_id IS NULL AND repo_full_name = @repo`
	if scope.Target.Number != 0 {
		w.args["target_id"], w.args["number"], w.args["type"] = store.TargetIDOf(scope.Repo.ID, scope.Target), scope.Target.Number, scope.Target.Type
		ours, theirs = `target_id = @target_id`, theirs+` AND target_number = @number AND target_type = @type`
	}
	return ours, theirs
}

// rows keeps a scope's rows, of a relation called h.
func (w *where) rows(scope Scope) *where {
	if scope.Repo.FullName != "" {
		ours, theirs := w.writers(scope)
		w.add(`(`+ours+` OR `+theirs+`)`, nil)
	}
	return w.visible(scope)
}

// visible keeps the rows, of a relation called h, that a scope may show.
func (w *where) visible(scope Scope) *where {
	if !scope.PublicOnly {
		return w
	}
	if scope.Repo.FullName == "" {
		w.add(`(h.repo_id IN (SELECT id FROM lt_repos WHERE NOT private)
			OR h.repo_id IS NULL AND h.repo_full_name IN (SELECT full_name FROM lt_repos WHERE NOT private))`, nil)
	}
	return w.add(`(SELECT t.confidential FROM lt_targets t WHERE t.id = h.target_id) IS NOT TRUE`, nil)
}

func (w *where) labels(f Filter) *where {
	if len(f.Labels) > 0 {
		w.add(`lower(label_name) = ANY (ARRAY(SELECT lower(name) FROM unnest(@labels::text[]) name))`, pgx.NamedArgs{"labels": f.Labels})
	}
	return w
}

func (w *where) period(column string, f Filter) *where {
	if !f.Since.IsZero() {
		w.add(column+` >= @since`, pgx.NamedArgs{"since": f.Since})
	}
	if !f.Until.IsZero() {
		w.add(column+` <= @until`, pgx.NamedArgs{"until": f.Until})
	}
	return w
}

// actions filters something that an actor did to a label at a time.
func (w *where) actions(f Filter) *where {
	if len(f.Actors) > 0 {
		w.add(`lt_is_one_of(actor_github_id, actor_login, @actors)`, pgx.NamedArgs{"actors": f.Actors})
	}
	return w.labels(f).period(`"timestamp"`, f)
}
