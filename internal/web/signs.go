package web

import (
	"context"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
)

// signs is a page of signs.
type signs struct {
	query.SignPage
	Kinds []query.SignKind
}

func findSigns(ctx context.Context, q *question, limit int) (found signs, err error) {
	found.Kinds = query.SignKinds
	found.SignPage, err = q.site.Answers.Signs(ctx, q.Scope, q.filter, q.page(limit))
	return found, err
}

func (s signs) targets() []query.On {
	return pg.Column(s.Items, func(s *query.Sign) query.On { return s.On })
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
