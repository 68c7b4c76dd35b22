package github

import (
	"cmp"
	"context"
	"slices"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type catalogueQuery struct {
	common
	Repository *struct {
		repoNode
		Labels *connection[struct {
			labelNode
			Color string
		}] `graphql:"labels(first: 100, after: $after)"`
	} `graphql:"repository(owner: $owner, name: $name)"`
	Issues struct {
		Page count `graphql:"page: issues(first: 1)"`
	} `graphql:"issues: repository(owner: $owner, name: $name)"`
	Pulls struct {
		Page count `graphql:"page: pullRequests(first: 1)"`
	} `graphql:"pulls: repository(owner: $owner, name: $name)"`
}

// repoNode is what is asked of a repository itself.
type repoNode struct {
	NameWithOwner string
	IsPrivate     bool
	Owner         struct {
		numbered     `graphql:"... on User"`
		Organization numbered `graphql:"... on Organization" json:"-"`
	}
	// DefaultBranchRef is null in an empty repository, and may be refused to a credential that cannot read code.
	DefaultBranchRef *struct{ Name string }
}

// describe returns a repository, of which the identity is known, as a reply shows it.
func (s *Source) describe(ctx context.Context, repo timeline.Repo, n repoNode) timeline.Repo {
	repo.Platform, repo.FullName, repo.OwnerID = timeline.GitHub, timeline.Text(n.NameWithOwner), n.Owner.DatabaseID
	if repo.Private = n.IsPrivate || s.needsSignIn(ctx, repo); n.DefaultBranchRef != nil {
		repo.DefaultBranch = timeline.Text(n.DefaultBranchRef.Name)
	}
	return repo
}

// refusesBranch reports whether the error concerns only a repository's default branch.
func (e queryError) refusesBranch() bool { return e.step(1) == "defaultBranchRef" }

type count struct {
	TotalCount int
	PageInfo   pageInfo
}

// visible is zero for a kind that is turned off, whether or not GitHub goes on counting it.
func (c count) visible() int {
	if c.PageInfo.EndCursor == "" {
		return 0
	}
	return c.TotalCount
}

// after is a cursor as a variable: null for the first page.
func after(cursor string) *githubv4.String {
	if cursor == "" {
		return nil
	}
	return new(githubv4.String(cursor))
}

func (r *reader) Catalogue(ctx context.Context) (provider.Catalogue, error) {
	var c provider.Catalogue
	for cursor, more := "", true; more; {
		var q catalogueQuery
		errs, err := r.query(ctx, &q, &q, variables{"after": after(cursor)})
		if err == nil && (q.Repository == nil || q.Repository.Labels == nil || q.Identity.DatabaseID <= 0) {
			if err = errGap; len(errs) > 0 {
				err = errs[0].asError()
			}
		}
		if err != nil {
			return provider.Catalogue{}, err
		}
		repo := q.Repository
		r.repo.RepoKey = timeline.RepoKey{Host: r.source.Host(), ID: q.Identity.DatabaseID}
		r.repo = r.source.describe(ctx, r.repo, repo.repoNode)
		if r.repo.DefaultBranch == "" && slices.ContainsFunc(errs, queryError.refusesBranch) {
			// REST tells anyone. If that fails too, the branch stays unknown.
			found, _, _ := r.source.restClient(r.http).Repositories.GetByID(ctx, r.repo.ID)
			r.repo.DefaultBranch = timeline.Text(found.GetDefaultBranch())
		}
		c.LabelsPartial = c.LabelsPartial || hasNull(repo.Labels.Nodes)
		for _, node := range repo.Labels.Nodes {
			if node == nil {
				continue
			}
			label := node.label()
			label.Color = timeline.Color(node.Color)
			c.Labels = append(c.Labels, label)
		}
		if cursor == "" {
			c.Now = r.now
		}
		c.Repo, c.Targets = r.repo, q.Issues.Page.visible()+q.Pulls.Page.visible()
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
