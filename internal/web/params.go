package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// params is a page's parameters, from which its links and its form are made.
type params struct{ values url.Values }

// paramsOf leaves out the empty values that a form sends for its empty boxes.
func paramsOf(v visit) params {
	values := url.Values{}
	for name, all := range v.URL.Query() {
		for _, value := range all {
			if value = strings.TrimSpace(value); value != "" {
				values.Add(name, value)
			}
		}
	}
	return params{values}
}

// Get returns a parameter.
func (q params) Get(name string) string { return q.values.Get(name) }

// All returns each value of a parameter.
func (q params) All(name string) []string { return q.values[name] }

// keeping returns a copy with only some of the parameters.
func (q params) keeping(names []string) params {
	values := maps.Clone(q.values)
	maps.DeleteFunc(values, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return params{values}
}

// changed returns a copy with parameters changed, given as name, value, and so on. An
// empty value drops its name. Any change goes back to the first page of a listing.
func (q params) changed(pairs ...string) params {
	values := url.Values{}
	maps.Copy(values, q.values)
	values.Del("cursor")
	for pair := range slices.Chunk(pairs, 2) {
		if values.Del(pair[0]); pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return params{values}
}

// With returns the page's own address, relative to itself, with parameters changed.
func (q params) With(pairs ...string) string { return "?" + q.changed(pairs...).values.Encode() }

// withLabel is With for one label's name in place of another, wherever that was typed.
func (q params) withLabel(typed, name string) string {
	values := q.changed().values
	for _, param := range []string{"label", "label_glob", "with", "without", "require", "forbid", "from", "to"} {
		if i := slices.IndexFunc(values[param], func(value string) bool { return value == typed || value == "label:"+typed }); i >= 0 {
			values[param] = slices.Clone(values[param])
			values[param][i] = strings.TrimSuffix(values[param][i], typed) + name
		}
	}
	return "?" + values.Encode()
}
