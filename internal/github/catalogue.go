package github

import (
	"cmp"
	"context"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type catalogueQuery struct {
	common
	Repository *struct {
		NameWithOwner string
		IsPrivate     bool
		Issues        struct{ TotalCount int } `graphql:"issues(first: 1)"`
		PullRequests  struct{ TotalCount int } `graphql:"pullRequests(first: 1)"`
		Labels        *connection[struct {
			labelNode
			Color string
		}] `graphql:"labels(first: 100, after: $after)"`
	} `graphql:"repository(owner: $owner, name: $name)"`
}

// after is a cursor as a variable: null for the first page.
func after(cursor string) *githubv4.String {
	if cursor == "" {
		return nil
	}
	return new(githubv4.String(cursor))
}

// firstError returns the first of a reply's errors that spoils it. Those about the issues
// of a repository that has them turned off do not.
func firstError(errs []queryError, head *common) error {
	for _, e := range errs {
		if !e.hidesEvent() && (head.Identity.HasIssuesEnabled || e.step(1) != "issues") {
			return e.asError()
		}
	}
	return nil
}

func (r *reader) Catalogue(ctx context.Context) (provider.Catalogue, error) {
	var c provider.Catalogue
	for cursor, more := "", true; more; {
		var q catalogueQuery
		errs, err := r.query(ctx, &q, &q, variables{"after": after(cursor)})
		if err == nil {
			err = firstError(errs, &q.common)
		}
		if err == nil && (q.Repository == nil || q.Repository.Labels == nil || hasNull(q.Repository.Labels.Nodes) || q.Identity.DatabaseID <= 0) {
			err = errGap
		}
		if err != nil {
			return provider.Catalogue{}, err
		}
		repo := q.Repository
		r.repo.RepoKey = timeline.RepoKey{Host: r.source.Host(), ID: q.Identity.DatabaseID}
		r.repo.Platform, r.repo.FullName, r.repo.Private = timeline.GitHub, timeline.Text(repo.NameWithOwner), repo.IsPrivate
		for _, node := range repo.Labels.Nodes {
			label := node.label()
			label.Color = timeline.Color(node.Color)
			c.Labels = append(c.Labels, label)
		}
		if cursor == "" {
			c.Now = r.now
		}
		c.Repo, c.Targets = r.repo, repo.Issues.TotalCount+repo.PullRequests.TotalCount
		if cursor, more, err = repo.Labels.PageInfo.next(cursor); err != nil {
			return provider.Catalogue{}, err
		}
	}
	return c, nil
}

// next returns the cursor of the page after the one that was asked for with previous.
func (p pageInfo) next(previous string) (cursor string, more bool, err error) {
	if p.HasNextPage && (p.EndCursor == "" || p.EndCursor == previous) {
		return "", false, errGap // it would loop for ever
	}
	return cmp.Or(p.EndCursor, previous), p.HasNextPage, nil
}
