package fakegithub

import (
	"encoding/base64"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/fake/forge"
)

// page is one page of a connection. Counts are worked out only when asked for.
type page struct {
	kind                 string
	nodes                []any
	keys                 []forge.Key
	hasNext, hasPrevious bool
	total, filtered      func() int
	updatedAt            time.Time
}

type edge struct {
	page  *page
	index int
}

func (p *page) edges() any {
	out := make([]any, len(p.nodes))
	for i := range out {
		out[i] = edge{p, i}
	}
	return out
}

func (p *page) cursor(i int) any {
	if len(p.keys) == 0 {
		return nil
	}
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%s:%d:%d", p.kind, p.keys[i].Unix, p.keys[i].Seq))
}

// parseCursor refuses a cursor of another kind of connection or order.
func parseCursor(kind string, cursor any) (*forge.Key, bool) {
	if cursor == nil {
		return nil, true
	}
	raw, err := base64.StdEncoding.DecodeString(fmt.Sprint(cursor))
	rest, ok := strings.CutPrefix(string(raw), "cursor:"+kind+":")
	first, second, _ := strings.Cut(rest, ":")
	unix, errUnix := strconv.ParseInt(first, 10, 64)
	seq, errSeq := strconv.ParseInt(second, 10, 64)
	return &forge.Key{Unix: unix, Seq: seq}, ok && err == nil && errUnix == nil && errSeq == nil
}

// source yields a connection's nodes by key, from just past a key if given one.
type source func(descending bool, past *forge.Key) iter.Seq2[forge.Key, any]

func (s source) count(past, stop *forge.Key) int {
	n := 0
	for k := range s(false, past) {
		if stop != nil && k.Compare(*stop) >= 0 {
			break
		}
		n++
	}
	return n
}

// paginate returns a *page, or a gqlError for a bad cursor.
func paginate(kind string, src source, descending bool, a args) any {
	after, okAfter := parseCursor(kind, a["after"])
	before, okBefore := parseCursor(kind, a["before"])
	if !okAfter || !okBefore {
		return gqlError{Type: "INVALID_CURSOR_ARGUMENTS", Message: "The value does not appear to be a valid cursor."}
	}
	p := &page{kind: kind, nodes: []any{}}
	p.total = func() int { return src.count(nil, nil) }
	p.filtered = func() int { return src.count(after, before) }
	size, past, stop, skip := a.number("first"), after, before, a.number("skip")
	backward := a["last"] != nil
	if backward {
		size, past, stop, descending = a.number("last"), before, after, !descending
	}
	p.hasPrevious = past != nil
	for k, v := range src(descending, past) {
		if stop != nil && (k == *stop || k.Compare(*stop) < 0 == descending) {
			break
		}
		if skip--; skip >= 0 {
			continue
		}
		if p.hasNext = len(p.nodes) == size; p.hasNext {
			break
		}
		p.nodes, p.keys = append(p.nodes, v), append(p.keys, k)
	}
	if backward {
		slices.Reverse(p.nodes)
		slices.Reverse(p.keys)
		p.hasNext, p.hasPrevious = p.hasPrevious, p.hasNext
	}
	return p
}

// sorted is a source over n items in order of key. node returns nil to skip one.
func sorted(n int, key func(int) forge.Key, node func(int) any) source {
	return func(descending bool, past *forge.Key) iter.Seq2[forge.Key, any] {
		return func(yield func(forge.Key, any) bool) {
			i, step := 0, 1
			if descending {
				i, step = n-1, -1
			}
			if past != nil && descending {
				i = sort.Search(n, func(i int) bool { return key(i).Compare(*past) >= 0 }) - 1
			} else if past != nil {
				i = sort.Search(n, func(i int) bool { return key(i).Compare(*past) > 0 })
			}
			for ; i >= 0 && i < n; i += step {
				if v := node(i); v != nil && !yield(key(i), v) {
					return
				}
			}
		}
	}
}
