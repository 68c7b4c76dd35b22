package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/export"
	"labeltrail/internal/httperr"
	"labeltrail/internal/query"
)

// Questions are served without huma's input structs, of which each would need one for every
// kind of scope. Their parameters are those of query.Params, which the commands share.

// operation is a question as a route, under any kind of scope.
type operation struct {
	name, summary string
	filters       []string      // of query.TypedFilter
	params        []*huma.Param // the others
	lenient       []string      // the filters that it once ignored; see readFilter
	files         bool          // it can answer with CSV or JSON Lines
}

// request is a question that has been read.
type request struct {
	*http.Request
	query.Notes
	params url.Values
	scope  query.Scope
	filter query.Filter
}

// handler answers a request, or returns an error before it has written anything.
type handler func(http.ResponseWriter, *request) error

// noJSON is the answer of a route that gives only files.
type noJSON struct{}

// register describes and serves a route whose answer in JSON is an A.
func register[A any](s *server, op operation, kind scopeKind, handle handler) {
	doc, params := s.api.OpenAPI(), slices.Concat(describeFilters(op.filters), op.params)
	jsonOf := func(t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: doc.Components.Schemas.Schema(t, true, "")}}
	}
	ok := &huma.Response{Description: "OK", Content: map[string]*huma.MediaType{}}
	if t := reflect.TypeFor[A](); t != reflect.TypeFor[noJSON]() {
		ok.Content = jsonOf(t)
	}
	if op.files {
		text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
		ok.Content["text/csv"], ok.Content[export.JSONL.ContentType()] = text, text
		ok.Description = "OK. The connection is broken if a file cannot be sent whole."
	}
	path := strings.TrimSuffix(kind.path+"/"+op.name, "/")
	doc.AddOperation(&huma.Operation{
		OperationID: strings.Trim(kind.id+"-"+op.name, "-"), Method: http.MethodGet, Path: path, Summary: op.summary,
		Parameters: slices.Concat(kind.params, params),
		Responses:  map[string]*huma.Response{"200": ok, "default": {Description: "Error", Content: jsonOf(reflect.TypeFor[httperr.Problem]())}},
	})

	s.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, sent *http.Request) {
		r := &request{Request: sent}
		r.readParams(params)
		err := r.readFilter(op)
		if err == nil {
			r.scope, err = s.findScope(sent, kind)
		}
		if err == nil {
			err = handle(w, r)
		}
		if err != nil {
			p := s.problem(r.Context(), err)
			httperr.Write(w, p.StatusCode, p.Message)
		}
	})
}

// readFilter refuses a wrong value, unless an earlier release ignored that parameter: a call
// that it answered must not begin to fail.
func (r *request) readFilter(op operation) (err error) {
	now := time.Now()
	taken := slices.DeleteFunc(slices.Clone(op.filters), func(name string) bool { return slices.Contains(op.lenient, name) })
	if r.filter, err = query.ReadFilter(r.params, taken).Parse(now); err != nil {
		return err
	}
	noRole := false
	for _, name := range op.filters {
		if !slices.Contains(op.lenient, name) || !r.params.Has(name) {
			continue
		}
		switch f, err := query.ReadFilter(r.params, append(taken, name)).Parse(now); {
		case err == nil:
			r.filter, taken = f, append(taken, name)
		case name == "min_role": // to ignore it would pay anybody
			noRole = true
			r.Warn("no role passes min_role: " + err.Error())
		default:
			r.ignore(name, err)
		}
	}
	if noRole {
		r.filter.MinRole = "unknown"
	}
	return nil
}

// ignore warns that a parameter could not be read, if there is an error.
func (r *request) ignore(name string, err error) {
	if err != nil {
		r.Warn(name + " is ignored: " + err.Error())
	}
}

// maxIgnored is how many parameters a reply warns of.
const maxIgnored = 10

// readParams warns of each parameter that will have no effect, since an answer that a filter
// did not narrow looks like one that it did.
func (r *request) readParams(known []*huma.Param) {
	var err error
	if r.params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		r.Warn(fmt.Sprintf("part of the query is ignored (%.80s): write %% as %%25 and ; as %%3B", err))
	}
	var names []string
	for _, p := range known {
		if names = append(names, p.Name); p.Explode == nil && len(r.params[p.Name]) > 1 {
			r.Warn(fmt.Sprintf("%s takes one value, and all but the first are ignored", p.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.params)) {
		if !slices.Contains(names, name) && len(r.Warnings) < maxIgnored {
			r.Warn(fmt.Sprintf("the parameter %.40q is ignored: this route takes %s", name, cmp.Or(strings.Join(names, ", "), "none")))
		}
	}
}

// writeJSON sends an answer, unless getting it failed.
func (s *server) writeJSON(w http.ResponseWriter, answer any, err error) error {
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = s.api.Marshal(w, "application/json", answer) // the client has gone
	return nil
}
