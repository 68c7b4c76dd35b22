package github

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// changesFragment has three connections, so 49 repositories are 147 fetches, and cost one point.
// Its lists are long enough to hold a few changes and the unchanged entries that end them.
const changesFragment = `fragment changes on Repository{databaseId,nameWithOwner,isPrivate,defaultBranchRef{name},` +
	`owner{... on User{databaseId},... on Organization{databaseId}},` +
	`labels(first:100){nodes{id,name,color},pageInfo{hasNextPage,endCursor}},` +
	`issues(first:20,orderBy:{field:UPDATED_AT,direction:DESC}){nodes{number,updatedAt},pageInfo{hasNextPage,endCursor}},` +
	`pullRequests(first:20,orderBy:{field:UPDATED_AT,direction:DESC}){nodes{number,updatedAt},pageInfo{hasNextPage,endCursor}}}`

// BatchSize implements provider.BatchLister.
func (*Source) BatchSize() int { return 49 }

type changesNode struct {
	DatabaseID int64
	repoNode
	Labels *connection[struct {
		labelNode
		Color string
	}]
	Issues, PullRequests *connection[targetNode]
}

// changesReply has each repository under an alias.
type changesReply struct {
	common
	repos map[string]*changesNode
}

func (g *changesReply) UnmarshalJSON(data []byte) error {
	if err := provider.Decode(data, &g.common); err != nil {
		return err
	}
	return provider.Decode(data, &g.repos)
}

// ListBatch implements provider.BatchLister.
func (s *Source) ListBatch(ctx context.Context, repos []provider.Since) ([]*provider.RepoChanges, provider.Usage, error) {
	r := s.Open(repos[0].Repo).(*reader)
	body, err := changesQuery(repos)
	if err != nil {
		return nil, r.usage, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.graphQL, bytes.NewReader(body))
	if err != nil {
		return nil, r.usage, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"labeltrail"}}
	var reply changesReply
	errs, err := r.exchange(req, &reply)
	if err != nil {
		return nil, r.usage, err
	}
	if i := slices.IndexFunc(errs, func(e queryError) bool { return len(e.Path) == 0 || e.overLimit() }); i >= 0 {
		return nil, r.usage, errs[i].asError()
	}
	changes := make([]*provider.RepoChanges, len(repos))
	for i, asked := range repos {
		alias := fmt.Sprint("r", i)
		if !slices.ContainsFunc(errs, func(e queryError) bool { return e.step(0) == alias && !e.refusesBranch() }) {
			if changes[i] = reply.repos[alias].changes(asked, r.now); changes[i] != nil {
				changes[i].Repo = s.describe(ctx, asked.Repo, reply.repos[alias].repoNode)
			}
		}
	}
	return changes, r.usage, nil
}

func changesQuery(repos []provider.Since) ([]byte, error) {
	var declared, fields []string
	vars := map[string]string{}
	for i, asked := range repos {
		vars[fmt.Sprint("o", i)], vars[fmt.Sprint("n", i)], _ = strings.Cut(asked.Repo.FullName, "/")
		declared = append(declared, fmt.Sprintf("$o%d:String!,$n%[1]d:String!", i))
		fields = append(fields, fmt.Sprintf("r%d:repository(owner:$o%[1]d,name:$n%[1]d){...changes}", i))
	}
	return json.Marshal(struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables"`
	}{"query(" + strings.Join(declared, ",") + "){rateLimit{cost}," + strings.Join(fields, ",") + "}" + changesFragment, vars})
}

// changes returns nil unless the node is of the repository that was asked for, and tells all.
func (n *changesNode) changes(asked provider.Since, now time.Time) *provider.RepoChanges {
	if n == nil || n.DatabaseID != asked.Repo.ID || n.Labels == nil || n.Labels.PageInfo.HasNextPage || hasNull(n.Labels.Nodes) {
		return nil
	}
	var page provider.Page
	for kind, list := range map[timeline.TargetType]*connection[targetNode]{timeline.Issue: n.Issues, timeline.PR: n.PullRequests} {
		var at place
		if list == nil || list.Nodes == nil || at.take(kind, list, asked.Time.Truncate(time.Second), &page) != nil || !at.finished() || len(page.Gaps) > 0 {
			return nil
		}
	}
	g := &provider.RepoChanges{Catalogue: provider.Catalogue{Now: now}, Changed: page.Stubs}
	for _, node := range n.Labels.Nodes {
		label := node.label()
		label.Color = timeline.Color(node.Color)
		g.Labels = append(g.Labels, label)
	}
	return g
}
