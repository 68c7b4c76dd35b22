package query

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// maxFilterValues bounds each list in a filter.
const maxFilterValues = 100

// Filter narrows an answer. Each question uses the parts that apply to it, and an empty
// part lets everything by.
type Filter struct {
	Labels     []string // by name, in any case
	Globs      []string // more labels, by a pattern with * and ?
	With       []string // names or patterns: a target must have a label of each
	Without    []string // likewise, and of none
	Actors     []string // logins, or id:123
	Authors    []string // likewise
	NotAuthors []string // likewise
	Trusted    []string // likewise
	MinRole    timeline.Role
	Statuses   []timeline.Status
	Type       timeline.TargetType
	Signs      []SignKind
	when.Period
	At       when.Moment
	From, To []Milestone // of each, the first to happen counts
	By       Step
	Only     string // the part of a list that one of its counts stands for
	Opening  *bool  // whether a sign's label came with its target's opening
	Draft    *bool
	Longest  bool // order a list by length
	Rules
	Clock

	asOf bool
	zone *time.Location
}

// Zone is where the question's days, weeks and months begin.
func (f Filter) Zone() *time.Location { return cmp.Or(f.zone, time.UTC) }

// IsAsOf reports whether a moment was named, even if it is "now".
func (f Filter) IsAsOf() bool { return f.asOf }

// withoutActors is f for a question in which nobody acts, and spares looking them up.
func (f Filter) withoutActors() Filter {
	f.Actors, f.Trusted, f.MinRole = nil, nil, ""
	return f
}

// TypedFilter is a Filter as a person wrote it. Lists may also have commas between their
// items, but for labels, since a name can hold one.
type TypedFilter struct {
	Labels, Globs, With, Without         []string
	Actors, Authors, NotAuthors, Trusted []string
	Statuses, Signs, From, To            []string
	Type, MinRole, Only, Opening, Draft  string
	Since, Until, At, By, Sort           string
	Period, Zone                         string
	TypedRules
	TypedClock

	errs []error // of ReadFilter
}

func invalid(format string, args ...any) error {
	return timeline.Errorf(timeline.ErrInvalid, format, args...)
}

// Parse checks and reads t. Unless t names a zone, it is in now's.
func (t TypedFilter) Parse(now time.Time) (Filter, error) {
	if t.Zone != "" {
		zone, err := when.ParseZone(t.Zone)
		if err != nil {
			return Filter{}, err
		}
		now = now.In(zone)
	}
	f := Filter{
		Labels: names(t.Labels), Globs: names(t.Globs), With: names(t.With), Without: names(t.Without),
		Actors: words(t.Actors), Authors: words(t.Authors), NotAuthors: words(t.NotAuthors), Trusted: words(t.Trusted),
		From: parseMilestones(t.From), To: parseMilestones(t.To), Only: timeline.Text(strings.ToLower(strings.TrimSpace(t.Only))),
		asOf: t.At != "", zone: now.Location(),
	}
	var errs [12]error
	var order string
	f.Signs, errs[0] = chooseEach(t.Signs, "kind of sign", SignKinds)
	f.Statuses, errs[1] = chooseEach(t.Statuses, "status", []timeline.Status{timeline.Open, timeline.Closed, timeline.Merged})
	f.Type, errs[2] = choose(t.Type, "type", []timeline.TargetType{timeline.Issue, timeline.PR})
	f.Period, errs[3] = t.parsePeriod(now)
	f.At, errs[4] = when.ParseMoment(t.At, now)
	f.MinRole, errs[5] = choose(t.MinRole, "role", timeline.Roles)
	f.By, errs[6] = choose(t.By, "step", []Step{Week, Month})
	f.Rules, errs[8] = t.parse()
	f.Opening, errs[7] = chooseBool(t.Opening, "opening")
	f.Draft, errs[9] = chooseBool(t.Draft, "draft")
	f.Clock, errs[10] = t.parseClock()
	order, errs[11] = choose(t.Sort, "way to sort", []string{"number", "longest"})
	f.Longest = order == "longest"
	if err := errors.Join(slices.Concat(t.errs, errs[:])...); err != nil {
		return Filter{}, err
	}
	if max(len(f.Labels), len(f.Globs), len(f.With), len(f.Without), len(f.From), len(f.To),
		len(f.Actors), len(f.Authors), len(f.NotAuthors), len(f.Trusted), len(f.Signs), len(f.Statuses)) > maxFilterValues {
		return Filter{}, timeline.Errorf(timeline.ErrInvalid, "a filter takes at most %d values: ask in several parts", maxFilterValues)
	}
	return f, f.checkCanMatch()
}

func (t TypedFilter) parsePeriod(now time.Time) (when.Period, error) {
	switch {
	case t.Period == "":
		return when.ParsePeriod(t.Since, t.Until, now)
	case t.Since != "" || t.Until != "":
		return when.Period{}, invalid("period takes the place of since and until: give it, or them")
	}
	return when.ParseWholePeriod(t.Period, now)
}

// checkCanMatch refuses parts that contradict each other, since "none" would pass for an answer.
func (f Filter) checkCanMatch() error {
	needsMerge := f.At.Anchor == when.Merged || onlyHas(f.From, Milestone{Event: "merged"}) || onlyHas(f.To, Milestone{Event: "merged"}) ||
		onlyHas(f.Statuses, timeline.Merged) || onlyHas(f.Signs, "after_merge")
	switch {
	case !f.At.Last.IsZero() && f.At.Last.Before(f.Since):
		return invalid("at (%s) is before the period begins (%s), so nothing can match: give a later at, or an earlier period", when.Format(f.At.Time), when.Format(f.Since))
	case needsMerge && f.Type == timeline.Issue:
		return invalid("an issue is never merged, so nothing can match: leave out type, or ask about closed")
	case f.At.Anchor == when.Merged && !f.allowsStatus(timeline.Merged), f.At.Anchor == when.Closed && onlyHas(f.Statuses, timeline.Open):
		return invalid("no target is %s at the moment when it is %s, so nothing can match: leave out status", f.Statuses[0], f.At.Anchor)
	case f.Draft != nil && *f.Draft && f.Type == timeline.Issue:
		return invalid("an issue is never a draft, so nothing can match: leave out type or draft")
	case slices.ContainsFunc(f.starts(), func(m Milestone) bool { return slices.ContainsFunc(f.ends(), m.is) }):
		return invalid("from and to are the same milestone: by default they are opened and closed")
	case len(f.Labels) > 0 && len(f.Globs) == 0 && !slices.ContainsFunc(f.Labels, f.allowsLabel):
		return invalid("%.40q is in both label and without, so nothing can match: leave one out", f.Labels[0])
	}
	for _, name := range f.With {
		if !f.allowsLabel(name) {
			return invalid("%.40q is in both with and without, so nothing can match: leave one out", name)
		}
	}
	for _, name := range f.Authors {
		if isOneOf(name, f.NotAuthors) {
			return invalid("%.40q is in both author and not_author: leave one out", name)
		}
	}
	for _, name := range f.accountNames() {
		if id, ok := typedID(name); ok && !accountID.MatchString(id) {
			return invalid("%.40q is not an account's id: write a number, as in id:123, or a login", name)
		}
	}
	return nil
}

func (f Filter) accountNames() []string {
	return slices.Concat(f.Actors, f.Authors, f.NotAuthors, f.Trusted)
}

// onlyHas reports whether a list lets one value by, and no other.
func onlyHas[T comparable](list []T, value T) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(other T) bool { return other != value })
}

func (f Filter) allowsStatus(status timeline.Status) bool {
	return len(f.Statuses) == 0 || slices.Contains(f.Statuses, status)
}

func (f Filter) allowsLabel(name string) bool {
	return !isOneOf(name, f.Without)
}

// synonyms are what the providers, and their users, call our words.
var synonyms = map[string]string{
	"issues": "issue", "prs": "pr", "pull": "pr", "pulls": "pr", "pull_request": "pr", "mr": "pr", "merge_request": "pr", "opened": "open",
	"owner": "admin", "maintainer": "maintain", "developer": "write", "reporter": "triage", "planner": "triage", "guest": "read",
	"weekly": "week", "monthly": "month", "yes": "true", "no": "false",
}

// choose reads one of a few words. Nothing is the zero value.
func choose[T ~string](typed, what string, choices []T) (T, error) {
	word := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
	if choice := T(cmp.Or(synonyms[word], word)); choice == "" || slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", timeline.Errorf(timeline.ErrInvalid, "%.40q is not a %s: choose from %s", typed, what, choices)
}

// chooseBool gives nil for nothing.
func chooseBool(typed, name string) (*bool, error) {
	word, err := choose(typed, "value of "+name, []string{"true", "false"})
	if word == "" {
		return nil, err
	}
	return new(word == "true"), nil
}

func chooseEach[T ~string](typed []string, what string, choices []T) (chosen []T, err error) {
	for _, word := range words(typed) {
		choice, err := choose(word, what, choices)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, choice)
	}
	return chosen, nil
}

func names(typed []string) (all []string) {
	for _, name := range typed {
		if name = strings.TrimSpace(name); name != "" {
			all = append(all, timeline.Text(name))
		}
	}
	return all
}

func words(typed []string) (all []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(typed, " "), ",", " ")) {
		all = append(all, timeline.Text(strings.TrimPrefix(word, "@")))
	}
	return all
}
