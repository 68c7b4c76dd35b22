package api

import (
	"context"

	"labeltrail/internal/store"
)

// Paging selects a page of a history.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"200" doc:"next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

type repoHistoryInput struct {
	RepoPath
	Paging
}

type targetHistoryInput struct {
	TargetPath
	Paging
}

type labelList struct {
	Items []store.PresentLabel `json:"items"`
}

func (s *server) routeHistory() {
	route(s, get("repo-label-events", repoRoute+"/label-events", "A repository's label actions, oldest first"),
		func(ctx context.Context, in *repoHistoryInput) (store.HistoryPage, error) {
			scope, err := s.repoScope(ctx, in.RepoPath)
			if err != nil {
				return store.HistoryPage{}, err
			}
			return s.Store.History(ctx, scope, in.Cursor, in.Limit)
		})
	for _, t := range targetRoutes {
		route(s, get(t.word+"-label-events", t.route+"/label-events", "A target's label actions, oldest first"),
			func(ctx context.Context, in *targetHistoryInput) (store.HistoryPage, error) {
				scope, err := s.targetScope(ctx, in.TargetPath, t.kind)
				if err != nil {
					return store.HistoryPage{}, err
				}
				return s.Store.History(ctx, scope, in.Cursor, in.Limit)
			})
		route(s, get(t.word+"-labels", t.route+"/labels", "A target's labels, and who applied them"),
			func(ctx context.Context, in *TargetPath) (labelList, error) {
				scope, err := s.targetScope(ctx, *in, t.kind)
				if err != nil {
					return labelList{}, err
				}
				items, err := s.Store.Labels(ctx, scope)
				return labelList{items}, err
			})
	}
}
