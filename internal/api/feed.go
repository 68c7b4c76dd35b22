package api

import (
	"context"
	"net/http"
	"time"

	"labeltrail/internal/httperr"
	"labeltrail/internal/query"
)

// maxWaiting bounds the long polls, each of which asks the database a few times a second.
const maxWaiting = 100

// Following selects the next part of the feed.
type Following struct {
	Unfiltered
	Cursor string `query:"cursor" maxLength:"200" doc:"next_cursor of the reply before. Without one, the feed begins with every row."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"500"`
	Wait   int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait if there is no change yet."`
}

func (s *server) routeFeed() {
	type all struct {
		Everywhere
		Following
	}
	answer(s, "changes", "/api/v1/changes", "Rows added, confirmed, changed and merged away, for keeping a copy", "",
		func(ctx context.Context, scope query.Scope, _ query.Filter, in all) (query.FeedPage, error) {
			return s.follow(ctx, scope, in.Following)
		})
	type repo struct {
		RepoPath
		Following
	}
	aboutRepo(s, "changes", "The feed of one repository",
		func(ctx context.Context, scope query.Scope, _ query.Filter, in repo) (query.FeedPage, error) {
			return s.follow(ctx, scope, in.Following)
		})
}

func (s *server) follow(ctx context.Context, scope query.Scope, in Following) (query.FeedPage, error) {
	if in.Wait > 0 {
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
	wait, stop := context.WithTimeout(s.Open, time.Duration(in.Wait)*time.Second)
	defer stop()
	return s.Answers.Feed(ctx, scope, query.Page{Cursor: in.Cursor, Limit: in.Limit}, wait.Done())
}
