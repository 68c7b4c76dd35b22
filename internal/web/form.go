package web

import (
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
	IsLabel             bool // a label's name can hold a comma, so each value has a box of its own
}

var (
	sinceField = field{Name: "since", Caption: "Since", Hint: "a date, or 30d"}
	untilField = field{Name: "until", Caption: "Until", Hint: "now"}
	labelField = field{Name: "label", Caption: "Label", Hint: "any", IsLabel: true}
	trustField = field{Name: "trust", Caption: "Trusted bots", Hint: "none"}
)

// form is a page's filters. It holds every parameter in force, so that Apply drops none.
type form struct {
	Presets []preset
	Fields  []field
	Hidden  []field
	Labels  []string // suggestions
}

// preset is a period one click away.
type preset struct {
	Name, URL string
	Chosen    bool
}

func (q params) preset(name, since, until string) preset {
	return preset{name, q.With("since", since, "until", until), q.Get("since") == since && q.Get("until") == until}
}

func newForm(q params, fields ...field) form {
	var f form
	rest := q.changed().values
	for _, box := range fields {
		values := rest[box.Name]
		rest.Del(box.Name)
		if !box.IsLabel {
			box.Value = strings.Join(values, ", ")
			f.Fields = append(f.Fields, box)
			continue
		}
		for _, value := range values {
			f.Fields = append(f.Fields, field{Name: box.Name, Caption: box.Caption, Value: value, IsLabel: true})
			box.Caption, box.Hint = "Or", "another label"
		}
		f.Fields = append(f.Fields, box)
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		for _, value := range rest[name] {
			f.Hidden = append(f.Hidden, field{Name: name, Value: value})
		}
	}
	return f
}

// period is the times that a form's boxes were taken to mean.
type period struct {
	when.Period
	NotBegun  bool
	FixedLink string
}

func newPeriod(p when.Period, q params, now time.Time) period {
	return period{p, p.Since.After(now), fixedLink(q, now)}
}

// fixedLink returns the address of the same answer with its times written out, if one was
// typed as "yesterday" or "30d" and so means another time tomorrow. Otherwise it returns "".
func fixedLink(q params, now time.Time) string {
	var pairs []string
	for _, name := range []string{"since", "until", "at"} {
		span, err := when.Parse(q.Get(name), now)
		if later, _ := when.Parse(q.Get(name), now.AddDate(1, 0, 1)); err != nil || later.First.Equal(span.First) {
			continue
		}
		if name == "since" {
			span.Last = span.First
		}
		pairs = append(pairs, name, when.Format(span.Last))
	}
	if pairs == nil {
		return ""
	}
	if q.Get("since") != "" && q.Get("until") == "" {
		pairs = append(pairs, "until", when.Format(now))
	}
	return q.With(pairs...)
}
