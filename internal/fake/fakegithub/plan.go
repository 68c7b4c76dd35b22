package fakegithub

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// plan is a query checked, priced and bound to its variables.
type plan struct {
	doc    *ast.QueryDocument
	vars   map[string]any
	root   selection
	errors []gqlError

	fetches, nodes, targets int64
}

// selection holds, for each concrete type, the fields to write in order.
type selection map[string][]*step

type step struct {
	key, name string
	field     field
	args      args
	sub       selection
}

// args are a field's arguments, as JSON would decode them.
type args map[string]any

func (a args) text(name string) string { s, _ := a[name].(string); return s }
func (a args) input(name string) args  { m, _ := a[name].(map[string]any); return m }

func (a args) number(name string) int {
	if f, ok := a[name].(float64); ok {
		return int(f)
	}
	n, _ := a[name].(int64)
	return int(n)
}

// list takes a lone value as a list of one, as GraphQL does.
func (a args) list(name string) []string {
	if s, ok := a[name].(string); ok {
		return []string{s}
	}
	values, _ := a[name].([]any)
	var out []string
	for _, v := range values {
		out = append(out, fmt.Sprint(v))
	}
	return out
}

func (a args) time(name string) time.Time {
	t, _ := time.Parse(time.RFC3339, a.text(name))
	return t
}

// cost follows the published formula: fetches over 100, rounded, at least 1.
func (p *plan) cost() int { return int(max(1, (p.fetches+50)/100)) }

func (p *plan) fail(e gqlError, format string, values ...any) {
	e.Message = fmt.Sprintf(format, values...)
	p.errors = append(p.errors, e)
}

func coded(code string) gqlError { return gqlError{Extensions: map[string]string{"code": code}} }

func compile(doc *ast.QueryDocument, given map[string]any) *plan {
	p := &plan{doc: doc, vars: map[string]any{}, root: selection{}}
	op := doc.Operations[0]
	for _, def := range op.VariableDefinitions {
		v, ok := given[def.Variable]
		if !ok && def.DefaultValue != nil {
			v = p.value(def.DefaultValue)
		}
		if p.vars[def.Variable] = v; !fits(v, def.Type) {
			p.fail(gqlError{}, "Variable $%s of type %s was provided invalid value", def.Variable, def.Type)
		}
	}
	p.collect(p.root, op.SelectionSet, scope{typ: "Query", concrete: []string{"Query"}, times: 1})
	return p
}

func fits(v any, t *ast.Type) bool {
	switch v := v.(type) {
	case nil:
		return !t.NonNull
	case []any:
		return t.Elem != nil && !slices.ContainsFunc(v, func(e any) bool { return !fits(e, t.Elem) })
	case float64:
		return t.Name() == "ID" || t.Name() == "Int" && v == float64(int32(v))
	case bool:
		return t.Name() == "Boolean"
	case string:
		if t.Name() == "DateTime" {
			_, err := time.Parse(time.RFC3339, v)
			return err == nil
		}
		return t.Name() != "Int" && t.Name() != "Boolean"
	}
	return true
}

func (p *plan) value(v *ast.Value) any {
	switch v.Kind {
	case ast.Variable:
		value, declared := p.vars[v.Raw]
		if !declared {
			p.fail(coded("variableNotDefined"), "Variable $%s is used by anonymous query but not declared", v.Raw)
		}
		return value
	case ast.ListValue:
		list := []any{}
		for _, c := range v.Children {
			list = append(list, p.value(c.Value))
		}
		return list
	case ast.ObjectValue:
		object := map[string]any{}
		for _, c := range v.Children {
			object[c.Name] = p.value(c.Value)
		}
		return object
	}
	value, _ := v.Value(nil)
	return value
}

func (p *plan) included(directives ast.DirectiveList) bool {
	for _, d := range directives {
		if a := d.Arguments.ForName("if"); a != nil && (p.value(a.Value) == true) == (d.Name == "skip") {
			return false
		}
	}
	return true
}

// scope is where a selection set stands.
type scope struct {
	typ      string
	concrete []string // the types that reach it
	times    int64    // how often it would be written if every page were full
	depth    int
}

func (p *plan) collect(into selection, set ast.SelectionSet, in scope) {
	if in.depth++; in.depth > 40 {
		p.fail(coded("infiniteLoop"), "The query is too deep, or a fragment contains itself")
	}
	for _, sel := range set {
		if len(p.errors) > 0 {
			return
		}
		switch sel := sel.(type) {
		case *ast.Field:
			if p.included(sel.Directives) {
				p.addField(into, sel, in)
			}
		case *ast.InlineFragment:
			if p.included(sel.Directives) {
				p.addFragment(into, sel.TypeCondition, sel.SelectionSet, in)
			}
		case *ast.FragmentSpread:
			if def := p.doc.Fragments.ForName(sel.Name); def == nil {
				p.fail(coded("useAndDefineFragment"), "Fragment %s was used, but not defined", sel.Name)
			} else if p.included(sel.Directives) {
				p.addFragment(into, def.TypeCondition, def.SelectionSet, in)
			}
		}
	}
}

func (p *plan) addFragment(into selection, on string, set ast.SelectionSet, in scope) {
	if on != "" {
		if _, ok := types[on]; !ok {
			p.fail(coded("undefinedType"), "No such type %s, so it can't be a fragment condition", on)
			return
		}
		outside := func(t string) bool { return !slices.Contains(possible(on), t) }
		if len(slices.DeleteFunc(slices.Clone(possible(in.typ)), outside)) == 0 {
			p.fail(coded("cannotSpreadFragment"), "Fragment on %s can't be spread inside %s", on, in.typ)
		}
		in.typ, in.concrete = on, slices.DeleteFunc(slices.Clone(in.concrete), outside)
	}
	p.collect(into, set, in)
}

func (p *plan) addField(into selection, f *ast.Field, in scope) {
	def, ok := types[in.typ][f.Name]
	if !ok && f.Name != "__typename" {
		p.fail(gqlError{Extensions: map[string]string{"code": "undefinedField", "typeName": in.typ, "fieldName": f.Name}},
			"Field '%s' doesn't exist on type '%s'", f.Name, in.typ)
		return
	}
	if (def.typ == "") != (len(f.SelectionSet) == 0) {
		p.fail(coded("selectionMismatch"), "Field '%s' must have selections if it is an object, and none if it is a scalar", f.Name)
	}
	a := args{}
	for _, arg := range f.Arguments {
		if !slices.Contains(strings.Fields(def.args), arg.Name) {
			p.fail(coded("argumentNotAccepted"), "Field '%s' doesn't accept argument '%s'", f.Name, arg.Name)
		}
		a[arg.Name] = p.value(arg.Value)
	}
	var sub selection
	if def.typ != "" {
		sub = selection{}
		p.collect(sub, f.SelectionSet, scope{def.typ, possible(def.typ), in.times, in.depth}.priced(p, f, def, a))
		if connection := strings.HasSuffix(def.typ, "Connection"); connection && a["first"] == nil && a["last"] == nil &&
			slices.ContainsFunc(sub[def.typ], func(s *step) bool { return s.name == "nodes" || s.name == "edges" }) {
			p.fail(gqlError{Type: "MISSING_PAGINATION_BOUNDARIES"}, "You must provide a `first` or `last` value to properly paginate the `%s` connection.", f.Name)
		}
	}
	for _, typ := range in.concrete {
		into[typ] = p.merge(into[typ], &step{f.Alias, f.Name, types[typ][f.Name], a, sub})
	}
}

// priced adds the field's share to the cost, and returns the scope inside it.
func (in scope) priced(p *plan, f *ast.Field, def field, a args) scope {
	size := 1
	switch {
	case strings.HasSuffix(def.typ, "Connection"):
		if a["first"] != nil && a["last"] != nil {
			p.fail(gqlError{}, "Passing both `first` and `last` to paginate the `%s` connection is not supported.", f.Name)
		}
		size = a.number("first") + a.number("last")
		if size > 100 || size < 1 && (a["first"] != nil || a["last"] != nil) {
			p.fail(gqlError{Type: "EXCESSIVE_PAGINATION"}, "Requesting %d records on the `%s` connection is outside the limit of 1 to 100 records.", size, f.Name)
		}
		p.fetches += in.times
		p.nodes += in.times * int64(size)
	case a["ids"] != nil:
		if size = len(a.list("ids")); size > 100 {
			p.fail(gqlError{Type: "ARGUMENT_LIMIT"}, "You may not provide more than 100 node ids; you provided %d.", size)
		}
	}
	in.times = min(in.times*int64(size), 1<<40)
	if def.targets {
		p.targets += in.times
	}
	return in
}

// merge adds a step to a list. Two of one key become one, sharing nothing
// mutable, since a selection can hang under several types.
func (p *plan) merge(steps []*step, s *step) []*step {
	i := slices.IndexFunc(steps, func(o *step) bool { return o.key == s.key })
	if i < 0 {
		return append(steps, s)
	}
	merged := *steps[i]
	if merged.name != s.name || fmt.Sprint(merged.args) != fmt.Sprint(s.args) {
		p.fail(coded("fieldConflict"), "Field '%s' has a field or argument conflict", s.key)
	}
	merged.sub = selection{}
	for _, sub := range []selection{steps[i].sub, s.sub} {
		for typ, list := range sub {
			for _, o := range list {
				merged.sub[typ] = p.merge(merged.sub[typ], o)
			}
		}
	}
	steps[i] = &merged
	return steps
}
