package web

import (
	"context"
	"slices"

	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
)

// signs is a page of signs: those on labels that came with their target's opening, or else the rest.
type signs struct {
	query.SignPage
	Kinds       []query.SignKind
	WithOpening bool
	Others      int // how many the other half has
}

// foldOpening leaves out the signs that templates cause, unless they are asked for.
func foldOpening(q *question) error {
	if !q.Query.values.Has("opening") {
		q.Query.values.Set("opening", "false")
	}
	return nil
}

func findSigns(ctx context.Context, q *question, limit int) (found signs, err error) {
	found.Kinds, found.WithOpening = query.SignKinds, *q.filter.Opening
	if found.SignPage, err = q.site.Answers.Signs(ctx, q.Scope, q.filter, q.page(limit)); err != nil {
		return signs{}, err
	}
	f := q.filter
	f.Opening = new(!found.WithOpening)
	others, err := q.site.Answers.Signs(ctx, q.Scope, f, query.Page{Limit: 1})
	found.Others = others.Total()
	return found, err
}

// HasSign reports whether the filter names a kind of sign.
func (q *question) HasSign(kind query.SignKind) bool { return slices.Contains(q.filter.Signs, kind) }

func (s signs) targets() []query.On {
	return slicex.Map(s.Items, func(s *query.Sign) query.On { return s.On })
}

func answerSigns(q *question) (any, error) {
	found, err := findSigns(q.Context(), q, pageSize)
	if err != nil {
		return nil, err
	}
	return newCard(q, found), q.findTitles(found.targets())
}

// signNames are the kinds of sign, as their tags read.
var signNames = map[query.SignKind]string{
	"not_maintainer": "Not a maintainer", "own_target": "By its author", "after_merge": "After the merge", "after_close": "After the close",
	"put_back": "Put back", "renamed": "Renamed later", "unconfirmed": "Not on the timeline",
}
