package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/jackc/pgx/v5"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Labels' names are compared here and not in SQL, whose lower() knows only the letters of
// the database's locale.

// labelName is a name that a label has, or has had.
type labelName struct {
	repo, name string
	present    string // the label's name now
	deleted    bool
	folded     string
	runes      []rune // of folded
}

func (l labelName) isFormer() bool { return l.name != l.present }

// fold drops letter case, and the difference between é and e with a combining accent.
func fold(name string) string {
	return norm.NFC.String(cases.Fold().String(strings.ReplaceAll(name, "İ", "i")))
}

// findLabels looks up the filter's names and patterns, in the scope's whole repositories.
func (q *question) findLabels(ctx context.Context) (err error) {
	if len(q.Labels)+len(q.Globs)+len(q.With)+len(q.Without)+len(labelsOf(q.From))+len(labelsOf(q.To)) == 0 {
		return nil
	}
	w := newWhere().bind(pgx.NamedArgs{"repo_ids": idsOf(q.repos), "unknown": timeline.UnknownLabelName})
	w.add(`h.target_id IS NULL AND `+w.named(q.repos, Scope{}), nil).hideConfidential(q.scope)
	q.labelNames, err = pg.List(ctx, q.tx, func(row pgx.CollectableRow) (l labelName, err error) {
		err = row.Scan(&l.repo, &l.name, &l.present, &l.deleted)
		l.folded = fold(l.name)
		l.runes = []rune(l.folded)
		return l, err
	}, `
		SELECT r.full_name, l.name, l.name, l.deleted_at IS NOT NULL
		FROM lt_repos r JOIN lt_labels l ON l.repo_id = r.id WHERE r.id = ANY (@repo_ids)
		UNION
		SELECT r.full_name, unnest(ARRAY[c.old_name, c.new_name]), l.name, l.deleted_at IS NOT NULL
		FROM lt_repos r JOIN lt_label_changes c ON c.repo_id = r.id JOIN lt_labels l ON l.repo_id = r.id AND l.id = c.label_id
		WHERE r.id = ANY (@repo_ids) AND c.kind = 'renamed'
		UNION
		SELECT repo_full_name, label_name, label_name, false FROM label_events h`+w.String()+`
		UNION
		SELECT '', @unknown, @unknown, true`, w.args)
	if err != nil {
		return err
	}
	q.labels, q.without = q.findSet(ctx, q.Labels, q.Globs), q.findEither(ctx, q.Without...)
	q.from, q.to = q.findEither(ctx, labelsOf(q.From)...), q.findEither(ctx, labelsOf(q.To)...)
	for _, typed := range q.With {
		q.with = append(q.with, q.findEither(ctx, typed))
	}
	return ctx.Err()
}

// labelSet is the labels that some names and patterns mean.
type labelSet struct {
	today values   // by their names now
	then  []string // by their names at any moment
}

// hold is the condition that the name in a column is one of the set's. A former name stands
// for its label only among today's names.
func (s labelSet) hold(w *where, column string, isToday bool) string {
	if isToday {
		return s.today.hold(w, column)
	}
	return values{everywhere: s.then}.hold(w, column)
}

func (q *question) findSet(ctx context.Context, names, globs []string) labelSet {
	set := labelSet{q.labelsNamed(names...), q.namesLike(ctx, globs)}
	set.today.everywhere = append(set.today.everywhere, set.then...)
	for _, name := range names {
		set.then = append(set.then, q.spellingsOf(name)...)
	}
	return set
}

// findEither is findSet for texts that are patterns if they have * or ?, unless a label has that very name.
func (q *question) findEither(ctx context.Context, typed ...string) labelSet {
	var names, globs []string
	for _, text := range typed {
		if strings.ContainsAny(text, "*?") && q.spellingsOf(text) == nil {
			globs = append(globs, text)
		} else {
			names = append(names, text)
		}
	}
	return q.findSet(ctx, names, globs)
}

// spellingsOf returns the names, present or former, that differ from a typed one only in case.
func (q *question) spellingsOf(typed string) (names []string) {
	folded := fold(typed)
	for _, l := range q.labelNames {
		if l.folded == folded && !slices.Contains(names, l.name) {
			names = append(names, l.name)
		}
	}
	return names
}

// LabelNames returns the first names of the labels that a scope's repositories have. A visitor
// gets none from GitLab, where a label may be in use on confidential issues alone.
func (a *Answers) LabelNames(ctx context.Context, scope Scope, repos []store.Repo, limit int) ([]string, error) {
	return pg.List(ctx, a.db, pgx.RowTo[string], `
		SELECT DISTINCT l.name FROM lt_repos r JOIN lt_labels l ON l.repo_id = r.id
		WHERE r.id = ANY ($1::integer[]) AND l.deleted_at IS NULL AND NOT ($2 AND r.platform = 'gitlab') ORDER BY 1 LIMIT $3`, idsOf(repos), scope.PublicOnly, limit)
}

// labelsNamed returns the present names of the labels that some typed names mean. A former
// name counts only in a repository where no label has it now.
func (q *question) labelsNamed(typed ...string) (found values) {
	for _, name := range typed {
		var matches []labelName
		folded, heldIn := fold(name), map[string]bool{}
		for _, l := range q.labelNames {
			if l.folded == folded {
				matches = append(matches, l)
				heldIn[l.repo] = heldIn[l.repo] || (!l.isFormer() && !l.deleted)
			}
		}
		if len(matches) == 0 {
			q.warnUnknown(UnknownName{name, fmt.Sprintf("no label is named %q", name), q.suggestLabels(folded)})
		}
		for _, l := range matches {
			if !l.isFormer() {
				found.everywhere = append(found.everywhere, l.name)
			} else if !heldIn[l.repo] {
				found.add(q, l.repo, l.present)
			}
		}
	}
	slices.Sort(found.everywhere)
	found.everywhere = slices.Compact(found.everywhere)
	return found
}

// namesLike returns the names, present or former, that fit any of some patterns.
func (q *question) namesLike(ctx context.Context, globs []string) []string {
	names := map[string]bool{}
	for _, glob := range globs {
		if ctx.Err() != nil {
			break
		}
		pattern, fits := newPattern(glob), false
		var former string
		for _, l := range q.labelNames {
			if !pattern.fits(l.runes) {
				continue
			}
			names[l.name] = true
			if !l.isFormer() || !q.At.IsPresent() {
				fits = true
			} else {
				former = fmt.Sprintf(" now: %q was renamed %q", l.name, l.present)
			}
		}
		if !fits {
			unknown := UnknownName{Typed: glob, Problem: fmt.Sprintf("no label's name fits %q%s", glob, former)}
			if former == "" {
				unknown.Suggestions = q.suggestLabels(strings.Trim(fold(glob), "*?"))
			}
			q.warnUnknown(unknown)
		}
	}
	return slices.Collect(maps.Keys(names))
}

const (
	// maxSuggestions is how many near names a warning gives.
	maxSuggestions = 5
	// maxSuggested is how many of a question's unknown names get any, since each is compared with every label.
	maxSuggested = 5
)

// suggestLabels returns the names that hold a folded one, are a slip away from it, or differ only in emoji.
func (q *question) suggestLabels(folded string) []string {
	if q.suggested++; q.suggested > maxSuggested {
		return nil
	}
	length, bare := utf8.RuneCountInString(folded), withoutEmoji(folded)
	distances, slip := map[string]int{}, max(2, length/4)
	for _, l := range q.labelNames {
		if _, seen := distances[l.present]; seen || l.repo == "" {
			continue
		}
		longer := len(l.runes) - length
		switch {
		case bare != "" && withoutEmoji(l.folded) == bare:
			distances[l.present] = 0
		case strings.Contains(l.folded, folded):
			distances[l.present] = longer
		case max(longer, -longer) <= slip:
			if d := levenshtein.ComputeDistance(folded, l.folded); d <= slip {
				distances[l.present] = d
			}
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return near[:min(len(near), maxSuggestions)]
}
