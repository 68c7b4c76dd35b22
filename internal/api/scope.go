package api

import (
	"context"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

const repoRoute = "/api/v1/repos/{owner}/{repo}"

// targetRoutes are the two kinds of target as the routes spell them.
var targetRoutes = []struct {
	word, route string
	kind        timeline.TargetType
}{
	{"issue", "/api/v1/issues/{owner}/{repo}/{number}", timeline.Issue},
	{"pull", "/api/v1/pulls/{owner}/{repo}/{number}", timeline.PR},
}

// RepoPath names a repository in a route.
type RepoPath struct {
	Owner string `path:"owner" maxLength:"255" doc:"The owner; for GitLab, the host."`
	Repo  string `path:"repo" maxLength:"255" doc:"The name; for GitLab, the project's path with / written as %2F."`
}

func (p RepoPath) ref() timeline.Ref { return timeline.Ref{FullName: p.Owner + "/" + p.Repo} }

// TargetPath names an issue or pull request in a route.
type TargetPath struct {
	RepoPath
	Number int `path:"number" minimum:"1" maximum:"2147483647"`
}

func (p TargetPath) ref() timeline.Ref {
	ref := p.RepoPath.ref()
	ref.Target.Number = p.Number
	return ref
}

// Paging selects a page of a listing.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"200" doc:"next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

// ByLabel filters by label.
type ByLabel struct {
	Labels []string `query:"label,explode" doc:"A label's present name, in any case. Repeat it for several."`
}

// ByPeriod filters by label and time.
type ByPeriod struct {
	ByLabel
	Since string `query:"since" doc:"A time, a date or an age such as 30d. UTC unless it has a zone; a date means the start of that day."`
	Until string `query:"until" doc:"Likewise, and included; a date means the end of that day."`
}

func (p ByPeriod) filter() query.TypedFilter {
	return query.TypedFilter{Labels: p.Labels, Since: p.Since, Until: p.Until}
}

// ByAction filters by label, time and actor.
type ByAction struct {
	ByPeriod
	Actors []string `query:"actor,explode" doc:"A login in any case, or id:123. Repeat it, or use commas, for several."`
}

func (a ByAction) filter() query.TypedFilter {
	f := a.ByPeriod.filter()
	f.Actors = a.Actors
	return f
}

// question is a route's input: what it asks about, and how it narrows the answer.
type question interface {
	ref() timeline.Ref // with no name for every repository
	filter() query.TypedFilter
}

// resolve reads a question as its caller may ask it.
func (s *server) resolve(ctx context.Context, q question, kind timeline.TargetType) (query.Scope, query.Filter, error) {
	f, err := q.filter().Parse(time.Now())
	ref := q.ref()
	if err != nil || ref.FullName == "" {
		return query.Scope{PublicOnly: anonymous(ctx)}, f, err
	}
	ref.Target.Type = kind
	scope, err := s.Answers.Subject(ctx, ref, anonymous(ctx))
	return scope, f, err
}

// answerer answers a question that has been resolved.
type answerer[In, Out any] func(ctx context.Context, scope query.Scope, f query.Filter, in In) (Out, error)

func answer[In question, Out any](s *server, id, path, summary string, kind timeline.TargetType, fn answerer[In, Out]) {
	route(s, get(id, path, summary), func(ctx context.Context, in *In) (out Out, err error) {
		scope, f, err := s.resolve(ctx, *in, kind)
		if err != nil {
			return out, err
		}
		return fn(ctx, scope, f, *in)
	})
}

// aboutRepo registers a question under a repository's route.
func aboutRepo[In question, Out any](s *server, name, summary string, fn answerer[In, Out]) {
	answer(s, "repo-"+name, repoRoute+"/"+name, summary, "", fn)
}

// aboutTarget registers a question under the routes of both kinds of target.
func aboutTarget[In question, Out any](s *server, name, summary string, fn answerer[In, Out]) {
	for _, t := range targetRoutes {
		answer(s, t.word+"-"+name, t.route+"/"+name, summary, t.kind, fn)
	}
}

// Unfiltered is for a question that takes no filter.
type Unfiltered struct{}

func (Unfiltered) filter() query.TypedFilter { return query.TypedFilter{} }

// Everywhere is for a question about every repository.
type Everywhere struct{}

func (Everywhere) ref() timeline.Ref { return timeline.Ref{} }
