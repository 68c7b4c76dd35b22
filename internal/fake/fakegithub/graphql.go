package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"labeltrail/internal/fake/forge"
)

const (
	maxNodes   = 500_000
	maxQueries = 10_000 // distinct texts remembered
)

type gqlError struct {
	Type       string            `json:"type,omitempty"`
	Code       string            `json:"code,omitempty"`
	Path       []any             `json:"path,omitempty"` // keys and indexes
	Extensions map[string]string `json:"extensions,omitempty"`
	Message    string            `json:"message"`
}

type warning struct {
	Type    string            `json:"type"`
	Message string            `json:"message"`
	Data    map[string]string `json:"data"`
}

func replyErrors(w http.ResponseWriter, errs ...gqlError) {
	reply(w, http.StatusOK, map[string][]gqlError{"errors": errs})
}

// query is a parsed text, or the reasons why it is wrong.
type query struct {
	doc    *ast.QueryDocument
	errors []gqlError
}

// Queries returns the distinct GraphQL texts received, sorted.
func (s *Server) Queries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.queries))
}

func (s *Server) parse(text string) *query {
	s.mu.Lock()
	q := s.queries[text]
	s.mu.Unlock()
	if q != nil {
		return q
	}
	q = &query{}
	var err error
	if q.doc, err = parser.ParseQuery(&ast.Source{Input: text}); err != nil {
		q.errors = []gqlError{{Message: "Parse error: " + err.Error()}}
	} else if len(q.doc.Operations) != 1 || q.doc.Operations[0].Operation != ast.Query {
		q.errors = []gqlError{{Message: "Exactly one query operation must be sent."}}
	} else if s.schema != nil {
		_, errs := gqlparser.LoadQueryWithRules(s.schema, text, nil)
		for _, e := range errs {
			q.errors = append(q.errors, gqlError{Message: e.Message})
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queries) < maxQueries {
		s.queries[text] = q
	}
	return q
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Server) graphQL(c *call) {
	q := s.parse(c.request.Query)
	p := &plan{errors: q.errors}
	if len(p.errors) == 0 {
		p = compile(q.doc, c.request.Variables)
	}
	if len(p.errors) == 0 && p.nodes > maxNodes {
		p.fail(gqlError{Type: "MAX_NODE_LIMIT_EXCEEDED"}, "This query requests up to %d possible nodes which exceeds the maximum limit of 500,000.", p.nodes)
	}
	if len(p.errors) > 0 {
		s.mu.Lock()
		s.stats.Invalid++
		s.mu.Unlock()
		body := map[string]any{"errors": p.errors}
		if p.errors[0].Type == "ARGUMENT_LIMIT" {
			body["data"] = nil
		}
		reply(c.w, http.StatusOK, body)
		return
	}
	if heavy := c.behaviour.HeavyPage; heavy > 0 && p.targets > int64(heavy) {
		s.fail(c, cmp.Or(c.behaviour.HeavyFault, Timeout502))
		return
	}
	limit, ok := s.charge(c, p.cost())
	if !ok {
		s.primaryLimit(c, RateLimit)
		return
	}
	limit.nodes = p.nodes

	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	x := &exec{
		call: c, now: s.world.Clock.Now(), limit: limit, buf: *buf,
		ids: idFormat(c.behaviour.NewNodeIDs || c.r.Header.Get("X-Github-Next-Global-ID") == "1"),
	}
	s.world.Read(func(v forge.View) {
		x.view = v
		x.run(p)
		if _, ok := c.fault.damage(); ok {
			// The first run counted the candidates; with none, the repository goes.
			x.damageAt = -1
			if x.candidates > 0 {
				x.damageAt = 1 + c.request.N*7919%x.candidates
			}
			x.run(p)
		}
	})
	if x.poisoned {
		s.fail(c, Unexplained)
		return
	}
	if len(x.errors) > 0 {
		text, _ := json.Marshal(x.errors)
		x.buf = fmt.Appendf(x.buf, `,"errors":%s`, text)
	}
	if len(x.warnings) > 0 {
		text, _ := json.Marshal(x.warnings)
		x.buf = fmt.Appendf(x.buf, `,"extensions":{"warnings":%s}`, text)
	}
	*buf = append(x.buf, '}')
	_, _ = c.w.Write(*buf)
}
