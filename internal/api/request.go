package api

import (
	"cmp"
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
	"labeltrail/internal/timeline"
)

// Questions are served without huma's input structs, of which each would need one for every
// kind of scope. Their parameters are those of query.Params, which the commands share.

// operation is a question as a route, under any kind of scope.
type operation struct {
	name, summary string
	filters       []string      // of query.TypedFilter
	params        []*huma.Param // the others
	// strict reports whether a question's file is refused if it has a warning. Nil for never.
	strict func(query.Filter) bool
	files  []export.Format // that it can answer in, beside JSON
}

// request is a question that has been read.
type request struct {
	*http.Request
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
	ok := &huma.Response{Description: "OK", Content: map[string]*huma.MediaType{}}
	if t := reflect.TypeFor[A](); t != reflect.TypeFor[noJSON]() {
		ok.Content = s.describeJSON(t)
	}
	for _, format := range op.files {
		kind, _, _ := strings.Cut(format.ContentType(), ";")
		ok.Content[kind] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
		ok.Description = "OK. The connection is broken if a file cannot be sent whole."
	}
	path := strings.TrimSuffix(kind.path+"/"+op.name, "/")
	doc.AddOperation(&huma.Operation{
		OperationID: strings.Trim(kind.id+"-"+op.name, "-"), Method: http.MethodGet, Path: path, Summary: op.summary,
		Parameters: slices.Concat(kind.params, params),
		Responses:  map[string]*huma.Response{"200": ok, "default": s.describeError()},
	})

	s.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, sent *http.Request) {
		r := &request{Request: sent}
		err := r.readParams(params)
		if err == nil {
			r.filter, err = query.ReadFilter(r.params, op.filters).Parse(time.Now().In(cmp.Or(s.Zone, time.UTC)))
		}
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

// readParams refuses whatever would have no effect.
func (r *request) readParams(known []*huma.Param) (err error) {
	if r.params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return timeline.Errorf(timeline.ErrInvalid, "the query cannot be read (%.80s): write %% as %%25 and ; as %%3B", err)
	}
	r.params.Del(SignInParam)
	var names []string
	for _, p := range known {
		if names = append(names, p.Name); p.Explode == nil && len(slices.Compact(slices.Clone(r.params[p.Name]))) > 1 {
			return timeline.Errorf(timeline.ErrInvalid, "%s takes one value: leave the others out", p.Name)
		}
	}
	return query.CheckParams(r.params, names)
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
