package query

import (
	"errors"
	"path"
	"slices"

	"labeltrail/internal/judge"
	"labeltrail/internal/slicex"
)

// The filters that each statement takes.
var (
	PayoutFilters = []string{"label", "label_glob", "amount", "branch", "trust", "allow", "type", "period", "since", "until", "tz"}
	AuditFilters  = []string{"require", "forbid", "trust", "allow", "period", "since", "until", "tz"}
)

// Rules is the part of a Filter that only statements use.
type Rules struct {
	Amounts         []judge.GivenPrice
	Branches        []string
	Require, Forbid []string // labels, by their name at the merge
	Allow           judge.Reasons
}

// TypedRules is Rules as a person wrote them.
type TypedRules struct{ Amounts, Branches, Require, Forbid, Allow []string }

var everyReason = slices.Compact(slices.Sorted(slices.Values(slices.Concat(judge.PayoutReasons, judge.AuditReasons))))

func (t TypedRules) parse() (Rules, error) {
	r := Rules{Branches: words(t.Branches), Require: names(t.Require), Forbid: names(t.Forbid)}
	if max(len(t.Amounts), len(r.Branches), len(r.Require), len(r.Forbid)) > maxFilterValues {
		return Rules{}, invalid("a filter takes at most %d values: ask in several parts", maxFilterValues)
	}
	var err error
	r.Allow, err = chooseEach(t.Allow, "reason", everyReason)
	r.Allow = slices.Compact(slices.Sorted(slices.Values(r.Allow)))
	errs := []error{err}
	for _, typed := range t.Amounts {
		given, err := judge.ParseGivenPrice(typed)
		if err == nil && r.priceOf(given.Label) != nil {
			err = invalid("amount: %.40q is given twice: leave one out", given.Label)
		}
		r.Amounts, errs = append(r.Amounts, given), append(errs, err)
	}
	for _, branch := range r.Branches {
		if _, err := path.Match(branch, ""); err != nil {
			errs = append(errs, invalid("branch: %.40q is not a branch: write a name, or a pattern such as release/*", branch))
		}
	}
	for _, name := range r.Require {
		if isOneOf(name, r.Forbid) {
			errs = append(errs, invalid("%.40q is in both require and forbid, so nothing can pass: leave one out", name))
		}
	}
	return r, errors.Join(errs...)
}

func isOneOf(name string, names []string) bool {
	folded := fold(name)
	return slices.ContainsFunc(names, func(other string) bool { return fold(other) == folded })
}

// priceOf returns what the question says that a label is worth, or nil.
func (r Rules) priceOf(label string) *judge.Price {
	folded := fold(label)
	if i := slices.IndexFunc(r.Amounts, func(g judge.GivenPrice) bool { return fold(g.Label) == folded }); i >= 0 {
		return &r.Amounts[i].Price
	}
	return nil
}

// labels returns every label that the rules name.
func (r Rules) labels() []string {
	return slices.Concat(slicex.Map(r.Amounts, func(g *judge.GivenPrice) string { return g.Label }), r.Require, r.Forbid)
}

// checkAllow refuses to waive a reason that a statement never gives.
func (r Rules) checkAllow(kind judge.Kind, reasons judge.Reasons) error {
	for _, reason := range r.Allow {
		if !slices.Contains(reasons, reason) {
			return invalid("allow: no %s gives the reason %s: choose from %s", kind, reason, reasons)
		}
	}
	return nil
}
