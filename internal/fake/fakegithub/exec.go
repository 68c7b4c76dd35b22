package fakegithub

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

// exec writes one reply, with the world locked.
type exec struct {
	*call
	view  forge.View
	now   time.Time
	ids   idFormat
	limit rateLimit

	buf      []byte
	path     []segment
	errors   []gqlError
	warnings []warning

	// A damaging fault nulls the damageAt-th target or event, or at -1 the repository.
	candidates, damageAt int
	poisoned             bool // it has met a timeline that fails the whole query
}

type segment struct {
	key   string // empty in a list
	index int
}

// violation is a null in a non-nullable field, which nulls the object around it.
type violation gqlError

func (x *exec) run(p *plan) {
	x.buf, x.errors, x.warnings, x.candidates = append(x.buf[:0], `{"data":`...), nil, nil, 0
	x.object("Query", nil, p.root)
}

func (x *exec) report(e gqlError) {
	for _, s := range x.path {
		if s.key != "" {
			e.Path = append(e.Path, s.key)
		} else {
			e.Path = append(e.Path, s.index)
		}
	}
	x.errors = append(x.errors, e)
}

func (x *exec) object(typ string, v any, sel selection) {
	start := len(x.buf)
	x.buf = append(x.buf, '{')
	for i, s := range sel[typ] {
		if i > 0 {
			x.buf = append(x.buf, ',')
		}
		x.buf = append(append(append(x.buf, '"'), s.key...), '"', ':')
		if s.field.get == nil {
			x.buf = appendString(x.buf, typ)
			continue
		}
		x.path = append(x.path, segment{key: s.key})
		value := s.field.get(x, v, s.args)
		cause, violated := value.(violation)
		if violated {
			cause.Message = cmp.Or(cause.Message, fmt.Sprintf("Cannot return null for non-nullable field %s.%s", typ, s.name))
			x.report(gqlError(cause))
		} else {
			x.value(value, s)
		}
		x.path = x.path[:len(x.path)-1]
		if violated {
			x.buf = append(x.buf[:start], "null"...)
			return
		}
	}
	x.buf = append(x.buf, '}')
}

func (x *exec) value(v any, s *step) {
	switch v := v.(type) {
	case nil:
		x.null()
	case gqlError:
		x.report(v)
		x.null()
	case string:
		x.buf = appendString(x.buf, v)
	case int64:
		x.buf = strconv.AppendInt(x.buf, v, 10)
	case int:
		x.buf = strconv.AppendInt(x.buf, int64(v), 10)
	case bool:
		x.buf = strconv.AppendBool(x.buf, v)
	case time.Time:
		if v.IsZero() {
			x.null()
		} else {
			x.buf = append(v.UTC().AppendFormat(append(x.buf, '"'), time.RFC3339), '"')
		}
	case []any:
		x.buf = append(x.buf, '[')
		for i, item := range v {
			if i > 0 {
				x.buf = append(x.buf, ',')
			}
			x.path = append(x.path, segment{index: i})
			x.value(item, s)
			x.path = x.path[:len(x.path)-1]
		}
		x.buf = append(x.buf, ']')
	default:
		if !x.withheld(v) && !x.damaged(v) {
			x.object(typeOf(v, s.field.typ), v, s.sub)
		}
	}
}

func (x *exec) null() { x.buf = append(x.buf, "null"...) }

func (x *exec) damaged(v any) bool {
	hit := false
	switch v.(type) {
	case *forge.Target, *forge.Event:
		x.candidates++
		hit = x.candidates == x.damageAt
	case *forge.Repo:
		hit = x.damageAt < 0
	}
	if !hit {
		return false
	}
	if e, _ := x.fault.damage(); e.Message != "" {
		x.report(e)
	}
	x.null()
	return true
}

func typeOf(v any, declared string) string {
	switch v := v.(type) {
	case *forge.Account:
		return string(v.Kind)
	case *forge.Repo:
		return "Repository"
	case labelView:
		return "Label"
	case *forge.Target:
		return targetType(v.Type)
	case *forge.Event:
		return eventTypes[v.Action]
	}
	return declared
}

func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c < 0x20:
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}
