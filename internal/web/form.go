package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/when"
)

// field is one box of a filter form.
type field struct {
	Name, Caption, Hint string
	Value               string
	Choices             []string // for a menu, after the one that Hint names
	IsLabel             bool     // a label's name can hold a comma, so each value has a box of its own
}

// fields describes the filters that have a box, in the form's order.
var fields = []field{
	{Name: "at", Caption: "As of", Hint: "now"},
	{Name: "from", Caption: "From", Hint: "opened", IsLabel: true},
	{Name: "to", Caption: "To", Hint: "closed", IsLabel: true},
	{Name: "period", Caption: "Period", Hint: "2026-03, or last month"},
	{Name: "since", Caption: "Since", Hint: "a date, or 30d"},
	{Name: "until", Caption: "Until", Hint: "now"},
	{Name: "label", Caption: "Label", Hint: "any", IsLabel: true},
	{Name: "label_glob", Caption: "Label pattern", Hint: "any; use *", IsLabel: true},
	{Name: "amount", Caption: "Amount", Hint: "label=50", IsLabel: true},
	{Name: "require", Caption: "Required label", Hint: "none", IsLabel: true},
	{Name: "forbid", Caption: "Forbidden label", Hint: "none", IsLabel: true},
	{Name: "branch", Caption: "Other branches", Hint: "none; use *"},
	{Name: "allow", Caption: "Allow", Hint: "no reason"},
	{Name: "with", Caption: "With", Hint: "any; * works", IsLabel: true},
	{Name: "without", Caption: "Without", Hint: "none; * works", IsLabel: true},
	{Name: "author", Caption: "Opened by", Hint: "anyone"},
	{Name: "not_author", Caption: "Not opened by", Hint: "logins, with commas"},
	{Name: "actor", Caption: "Labelled by", Hint: "anyone"},
	{Name: "min_role", Caption: "Least role", Hint: "any", Choices: []string{"read", "triage", "write", "maintain", "admin"}},
	{Name: "trust", Caption: "Trusted bots", Hint: "none"},
	{Name: "status", Caption: "Status", Hint: "any", Choices: []string{"open", "closed", "merged"}},
	{Name: "type", Caption: "Type", Hint: "any", Choices: []string{"issue", "pr"}},
	{Name: "draft", Caption: "Draft", Hint: "any", Choices: []string{"yes", "no"}},
	{Name: "within", Caption: "Within", Hint: "such as 16h"},
	{Name: "working_hours", Caption: "Working hours", Hint: "Mon-Fri 09:00-17:00"},
	{Name: "skip_drafts", Caption: "Skip drafts", Hint: "no", Choices: []string{"yes"}},
	{Name: "by", Caption: "Trend", Hint: "none", Choices: []string{"week", "month"}},
	{Name: "tz", Caption: "Time zone", Hint: "such as Europe/Berlin"},
	{Name: "only", Caption: "Only", Hint: "all"}, // each list has its own choices
}

// maxSuggestions is how many names a label's box offers.
const maxSuggestions = 1000

// form is a page's filters. It holds every one in force, so that Apply drops none.
type form struct {
	Presets              []preset
	Main, Folded, Hidden []field
	Unfolded             bool     // a folded filter is in force
	Labels               []string // suggestions
}

// preset is a period one click away.
type preset struct {
	Name, URL string
	Chosen    bool
}

func (q params) preset(name, since, until string) preset {
	return preset{name, q.With("since", since, "until", until, "period", ""), q.Get("since") == since && q.Get("until") == until && q.Get("period") == ""}
}

func (q params) periodPreset(period string) preset {
	return preset{capital(period), q.With("period", period, "since", "", "until", ""), q.Get("period") == period}
}

func (f *form) fill(q params, l list) {
	rest := q.changed().values
	for _, box := range fields {
		if box.Name == "only" {
			box.Choices = l.parts
		}
		values := rest[box.Name]
		switch {
		case !slices.Contains(l.filters, box.Name):
		case slices.Contains(l.boxes, box.Name):
			f.Main = append(f.Main, box.holding(values)...)
		default:
			f.Folded, f.Unfolded = append(f.Folded, box.holding(values)...), f.Unfolded || values != nil
		}
		if box.IsLabel && values != nil {
			box.Hint = "another"
			f.Folded = append(f.Folded, box)
		}
		rest.Del(box.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		for _, value := range rest[name] {
			f.Hidden = append(f.Hidden, field{Name: name, Value: value})
		}
	}
}

func (f *form) suggest(label string) {
	if !slices.Contains(f.Labels, label) {
		f.Labels = append(f.Labels, label)
	}
}

// holding returns the boxes that show a filter's values.
func (box field) holding(values []string) (boxes []field) {
	if !box.IsLabel || values == nil {
		if box.Value = strings.Join(values, ", "); box.Choices != nil && box.Value != "" && !slices.Contains(box.Choices, box.Value) {
			box.Choices = slices.Concat(box.Choices, []string{box.Value})
		}
		return []field{box}
	}
	for _, box.Value = range values {
		boxes = append(boxes, box)
	}
	return boxes
}

// period is the times that a form's boxes were taken to mean.
type period struct {
	when.Period
	NotBegun bool
}

// newPeriod returns nil for all time.
func newPeriod(p when.Period, now time.Time) *period {
	if p == (when.Period{}) {
		return nil
	}
	return &period{p, p.Since.After(now)}
}

// fixedLink returns the address of the same answer with its times written out, if one was
// typed as "yesterday" or "30d" and so means another time tomorrow. Otherwise it returns "".
func fixedLink(q params, filters []string, now time.Time) string {
	relative := func(name string) (when.Span, bool) {
		span, err := when.Parse(q.Get(name), now)
		later, _ := when.Parse(q.Get(name), now.AddDate(2, 0, 1))
		return span, err == nil && !later.First.Equal(span.First)
	}
	var pairs []string
	if _, ok := relative("period"); ok {
		p, _ := when.ParseWholePeriod(q.Get("period"), now) // the filter has been read
		pairs = append(pairs, "period", "", "since", when.Format(p.Since), "until", typedEnd(cmp.Or(p.Until, now)))
	}
	if span, ok := relative("since"); ok {
		pairs = append(pairs, "since", when.Format(span.First))
	}
	for _, name := range []string{"until", "at"} {
		if span, ok := relative(name); ok {
			pairs = append(pairs, name, typedEnd(span.Last))
		}
	}
	if pairs == nil {
		return ""
	}
	// What was left out means "now", which moves too.
	if q.Get("since") != "" && q.Get("until") == "" {
		pairs = append(pairs, "until", when.Format(now))
	}
	if slices.Contains(filters, "at") && q.Get("at") == "" {
		pairs = append(pairs, "at", when.Format(now))
	}
	return q.With(pairs...)
}

// typedEnd writes a period's end for a box, where a whole second stands for its last instant.
func typedEnd(t time.Time) string {
	if second := t.Truncate(time.Second); t.Sub(second) == time.Second-time.Microsecond {
		t = second
	}
	return when.Format(t)
}
