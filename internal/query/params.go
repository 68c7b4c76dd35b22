package query

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// The filters that each question takes.
var (
	commonFilters     = []string{"author", "not_author", "status", "type", "period", "since", "until", "tz"}
	clockFilters      = []string{"working_hours", "skip_drafts"}
	queueFilters      = []string{"with", "without", "draft"}
	milestoneFilters  = slices.Concat(commonFilters, clockFilters, []string{"from", "to", "within"})
	TargetFilters     = slices.Concat(commonFilters, queueFilters, []string{"at"})
	DayFilters        = slices.Concat(commonFilters, []string{"label", "label_glob"})
	TimeFilters       = slices.Concat(DayFilters, clockFilters, []string{"at", "by"})
	IntervalFilters   = slices.Concat(DayFilters, clockFilters, []string{"only", "sort"})
	WaitingFilters    = slices.Concat(DayFilters, clockFilters, queueFilters)
	SignFilters       = slices.Concat(DayFilters, []string{"actor", "trust", "sign", "opening"})
	HistoryFilters    = slices.Concat(DayFilters, []string{"actor", "trust", "min_role", "only"})
	LabelFilters      = slices.Concat(HistoryFilters, []string{"at"})
	FlowFilters       = slices.Concat(milestoneFilters, []string{"by"})
	FlowTargetFilters = slices.Concat(milestoneFilters, []string{"only", "sort"})
)

// Param is a part of a TypedFilter as a URL's parameter, or with - for _ as a flag.
type Param struct {
	Name   string
	Help   string // a word in backquotes names the value
	One    *string
	Many   *[]string // set in place of One, if it may be repeated
	Switch bool      // as a flag with no value, it is true
}

// Params returns the parts of t that have some names.
func (t *TypedFilter) Params(names []string) []Param {
	return slices.DeleteFunc([]Param{
		{Name: "label", Many: &t.Labels, Help: "only the label with this `name`, in any case, or a former name that no label has now; repeat it for several"},
		{Name: "label_glob", Many: &t.Globs, Help: "only labels whose name fits this `pattern`, with * and ?; in an as-of answer, their name at that moment"},
		{Name: "amount", Many: &t.Amounts, Help: "pay a label this much, whatever its name says, written `label=50` or 'label=50 EUR'; repeat it for several"},
		{Name: "branch", Many: &t.Branches, Help: "also pay for merges into these `branches`, beside the default one: names or patterns such as release/*, with commas"},
		{Name: "require", Many: &t.Require, Help: "a merge needs the label with this `name`; repeat it for several"},
		{Name: "forbid", Many: &t.Forbid, Help: "a merge must not have the label with this `name`; repeat it for several"},
		{Name: "allow", Many: &t.Allow, Help: "waive these `reasons`, such as self_merged, with commas"},
		{Name: "with", Many: &t.With, Help: "only targets that have a label with this `name`, or one that fits it as a pattern with * and ?; repeat it to need several"},
		{Name: "without", Many: &t.Without, Help: "only targets that have no label with this `name` or pattern; repeat it for several"},
		{Name: "draft", One: &t.Draft, Switch: true, Help: "only drafts; with =false, only the others"},
		{Name: "actor", Many: &t.Actors, Help: "only what these `accounts` did: logins or id:123, with commas"},
		{Name: "author", Many: &t.Authors, Help: "only targets that these `accounts` opened: logins or id:123, with commas"},
		{Name: "not_author", Many: &t.NotAuthors, Help: "leave out the targets that these `accounts` opened, such as bots and maintainers, with commas"},
		{Name: "trust", Many: &t.Trusted, Help: "bots and other `accounts` whose actions are no sign and need no role, with commas"},
		{Name: "min_role", One: &t.MinRole, Help: "only what was done with at least this `role` at the time: read, triage, write, maintain or admin"},
		{Name: "status", Many: &t.Statuses, Help: "only targets in these `states`: open, closed (and not merged) or merged, with commas"},
		{Name: "type", One: &t.Type, Help: "only targets of this `type`: issue or pr"},
		{Name: "sign", Many: &t.Signs, Help: "only these `kinds`: not_maintainer, own_target, after_merge, after_close, put_back, renamed, unconfirmed"},
		{Name: "opening", One: &t.Opening, Help: "`true` for only the signs on labels that came with their target's opening, as from a template; false for only the others"},
		{Name: "only", One: &t.Only, Help: "only this `part`, which one of the counts stands for, such as estimated"},
		{Name: "period", One: &t.Period, Help: "only this `span`, in place of since and until: 2026-03, 2026-Q1, 2026-W10 or last month"},
		{Name: "since", One: &t.Since, Help: "from this `time`, age (30d) or start of a date"},
		{Name: "until", One: &t.Until, Help: "up to and including this `time`, age or date"},
		{Name: "at", One: &t.At, Help: "as of this `moment`: a time, the end of a date, or for labels, merged or closed"},
		{Name: "tz", One: &t.Zone, Help: "the time `zone` of dates, and of times that name none, such as Europe/Berlin; TIME_ZONE by default"},
		{Name: "from", Many: &t.From, Help: "start at this `milestone`: the first add of a label, by name or pattern, or opened (the default), merged or closed; " +
			"write label:merged for a label of such a name; of several, the first to happen counts"},
		{Name: "to", Many: &t.To, Help: "end at this `milestone`, or the first of several; closed by default"},
		{Name: "within", One: &t.Within, Help: "count the targets that met or missed a promise of this `length`, such as 16h, and those that are overdue"},
		{Name: "working_hours", One: &t.WorkingHours, Help: "count only these `hours` in lengths, such as 'Mon-Fri 09:00-17:00', in tz"},
		{Name: "skip_drafts", One: &t.SkipDrafts, Switch: true, Help: "stop the clock while a pull request is a draft"},
		{Name: "sort", One: &t.Sort, Help: "list in this `order`: number (the default) or longest"},
		{Name: "by", One: &t.By, Help: "give the trend, by this `step`: week or month"},
	}, func(p Param) bool { return !slices.Contains(names, p.Name) })
}

// ReadFilter takes the named filters from a URL's parameters or a command's flags. Parse
// refuses one that is given with no value, as an unset shell variable leaves it, or with two
// where it takes one: either would give a wider answer than was meant.
func ReadFilter(params url.Values, names []string) (t TypedFilter) {
	for _, p := range t.Params(names) {
		given := slices.DeleteFunc(slices.Clone(params[p.Name]), func(value string) bool { return strings.Trim(value, " \t\r\n,") == "" })
		switch {
		case len(given) == 0:
			if params.Has(p.Name) && p.Name != "trust" { // to trust nobody widens no payout
				t.errs = append(t.errs, invalid("%s is empty: give it a value, or leave it out", p.Name))
			}
		case p.Many != nil:
			*p.Many = given
		case len(slices.Compact(given)) > 1:
			t.errs = append(t.errs, invalid("%s takes one value, and has %.40q and %.40q: leave one out", p.Name, given[0], given[1]))
		default:
			*p.One = given[0]
		}
	}
	return t
}

// CheckParams refuses a parameter that is not one of some names, since an answer that a
// mistyped filter did not narrow looks like one that it did.
func CheckParams(params url.Values, names []string) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(names, name) {
			return invalid("there is no parameter %.40q here: choose from %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return nil
}
