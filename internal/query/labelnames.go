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
	if len(q.Labels)+len(q.Globs)+len(q.Without) == 0 && q.From.Label+q.To.Label == "" {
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
	q.labels, q.without, q.globbed = q.labelsNamed(q.Labels...), q.labelsNamed(q.Without...), q.namesLike(ctx, q.Globs)
	for _, typed := range q.Labels {
		folded := fold(typed)
		for _, l := range q.labelNames {
			if l.folded == folded && !slices.Contains(q.spelt, l.name) {
				q.spelt = append(q.spelt, l.name)
			}
		}
	}
	return ctx.Err()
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
