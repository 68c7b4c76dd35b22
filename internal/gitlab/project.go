package gitlab

import (
	"context"
	"errors"
	"strconv"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type project struct {
	ID            int64  `json:"id"`
	Path          string `json:"path_with_namespace"`
	Visibility    string `json:"visibility"`
	Issues        *bool  `json:"issues_enabled"`
	MergeRequests *bool  `json:"merge_requests_enabled"`
	IssuesFor     string `json:"issues_access_level"`
	RequestsFor   string `json:"merge_requests_access_level"`
	DefaultBranch string `json:"default_branch"`
	Owner         user   `json:"owner"` // of a user's project
	Namespace     struct {
		ID   int64  `json:"id"`
		Kind string `json:"kind"`
	} `json:"namespace"`
}

func (p project) repo(host string) (timeline.Repo, bool) {
	repo, ok := repoOf(host, p.ID, p.Path, p.public())
	if repo.OwnerID, repo.DefaultBranch = p.Namespace.ID, timeline.Text(p.DefaultBranch); p.Namespace.Kind == "user" {
		repo.OwnerID = -p.Owner.ID
	}
	return repo, ok
}

// public reports whether anyone may see its issues and merge requests: a public project
// can keep either to its members.
func (p project) public() bool {
	return p.Visibility == "public" && p.IssuesFor != "private" && p.RequestsFor != "private"
}

// turnedOff reports whether the project has no issues, or no merge requests, for this token.
func (p project) turnedOff(typ timeline.TargetType) bool {
	enabled := p.Issues
	if typ == timeline.PR {
		enabled = p.MergeRequests
	}
	return enabled != nil && !*enabled
}

func (r *reader) path(rest string) string { return "/projects/" + r.project + rest }

func (r *reader) Catalogue(ctx context.Context) (provider.Catalogue, error) {
	p, rep, err := get[project](ctx, r, r.path(""), nil)
	if err != nil {
		return provider.Catalogue{}, err
	}
	repo, ok := p.repo(r.host)
	if !ok {
		return provider.Catalogue{}, r.garbled(r.path(""))
	}
	r.project = strconv.FormatInt(p.ID, 10) // the path may pass to another project
	c := provider.Catalogue{Repo: repo, Now: rep.date}
	if c.Labels, c.LabelsPartial, err = r.labels(ctx); err != nil {
		return c, err
	}
	// With both turned off, nobody may read labels, and the list is empty.
	c.LabelsPartial = c.LabelsPartial || (p.turnedOff(timeline.Issue) && p.turnedOff(timeline.PR))
	c.Targets, err = r.countTargets(ctx, p)
	return c, err
}

// countTargets returns GitLab's own count, or zero where it gives none, as above 10,000 of a kind.
func (r *reader) countTargets(ctx context.Context, p project) (int, error) {
	count := 0
	for _, typ := range []timeline.TargetType{timeline.Issue, timeline.PR} {
		if p.turnedOff(typ) {
			continue
		}
		_, rep, err := getPage[struct{}](ctx, r, r.path(collections[typ]), everyItem(), 1, 1)
		if errors.Is(err, provider.ErrForbidden) || errors.Is(err, provider.ErrTooHeavy) {
			return 0, nil // the walk deals with it
		}
		n, unknown := strconv.Atoi(rep.total)
		if err != nil || unknown != nil {
			return 0, err
		}
		count += n
	}
	return count, nil
}
