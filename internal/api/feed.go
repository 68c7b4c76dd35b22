package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/httperr"
	"labeltrail/internal/query"
)

// maxWaiting bounds the long polls, each of which asks the database a few times a second.
const maxWaiting = 100

// feedReply is a page of the feed, and what the store may lack.
type feedReply struct {
	query.FeedPage
	query.Notes
}

var (
	feedCursor = param{"cursor", huma.TypeString, "next_cursor of the reply before. Without one, the feed begins with every row."}
	feedLimit  = numberParam{name: "limit", least: 1, most: 1000, fallback: 500}
	feedWait   = numberParam{name: "wait", most: 60, help: "Seconds to wait if there is no change yet."}
)

func (s *server) routeFeed() {
	op := operation{
		name: "changes", summary: "Rows added, confirmed, changed and merged away, for keeping a copy",
		params: []*huma.Param{feedCursor.describe(), feedLimit.describe(), feedWait.describe()},
	}
	for _, kind := range []scopeKind{wholeStore, repoScope} {
		register[feedReply](s, op, kind, func(w http.ResponseWriter, r *request) error {
			limit, limitErr := feedLimit.read(r.params)
			wait, waitErr := feedWait.read(r.params)
			if err := cmp.Or(limitErr, waitErr); err != nil {
				return err
			}
			notes, err := s.Answers.Notes(r.Context(), r.scope)
			if err != nil {
				return err
			}
			page, err := s.follow(r.Context(), r.scope, query.Page{Cursor: r.params.Get(feedCursor.name), Limit: limit}, time.Duration(wait)*time.Second)
			return s.writeJSON(w, feedReply{page, notes}, err)
		})
	}
}

func (s *server) follow(ctx context.Context, scope query.Scope, page query.Page, maxWait time.Duration) (query.FeedPage, error) {
	if maxWait > 0 {
		// Counted apart, so that the public cannot crowd out those with keys.
		waiting := &s.waiting
		if scope.PublicOnly {
			waiting = &s.publicWaiting
		}
		defer waiting.Add(-1)
		if waiting.Add(1) > maxWaiting {
			return query.FeedPage{}, httperr.New(http.StatusTooManyRequests, "too many requests are waiting on the feed: try again soon, or leave out wait")
		}
	}
	wait, stop := context.WithTimeout(s.Open, maxWait)
	defer stop()
	return s.Answers.Feed(ctx, scope, page, wait.Done())
}
