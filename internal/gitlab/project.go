package gitlab

import (
	"cmp"
	"context"
	"errors"
	"net/url"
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
	repo, ok := repoOf(r.host, p.ID, p.Path, p.public())
	if !ok {
		return provider.Catalogue{}, r.garbled(r.path(""))
	}
	r.project = strconv.FormatInt(p.ID, 10) // the path may pass to another project
	labels, err := r.labels(ctx)
	return provider.Catalogue{Repo: repo, Labels: labels, Now: rep.date}, err
}

// labels returns the project's own labels and those that it inherits.
func (r *reader) labels(ctx context.Context) ([]timeline.Label, error) {
	path := r.path("/labels")
	listed, _, err := getAll[label](ctx, r, path, url.Values{"include_ancestor_groups": {"true"}}, false)
	if err != nil {
		return nil, err
	}
	labels, seen := make([]timeline.Label, len(listed)), make(map[int64]bool, len(listed))
	for i, l := range listed {
		if !l.known() || seen[l.ID] { // twice: a rename moved it between pages, and hid another
			return nil, r.garbled(path)
		}
		labels[i], seen[l.ID] = l.label(), true
	}
	return labels, nil
}

// errTurnedOff says that a project hides all its issues, or all its merge requests.
var errTurnedOff = errors.New("turned off")

// explain returns errTurnedOff if that is why a list was forbidden, and otherwise an error.
func (r *reader) explain(ctx context.Context, typ timeline.TargetType, forbidden error) error {
	p, _, err := get[project](ctx, r, r.path(""), nil)
	if err == nil && p.turnedOff(typ) {
		return errTurnedOff
	}
	return cmp.Or(err, forbidden)
}

// canTellAbsence returns nil if a 404 for a target of this type means that it is gone.
// GitLab gives the same answer for a confidential issue that the token may not see.
func (r *reader) canTellAbsence(ctx context.Context, typ timeline.TargetType) error {
	p, _, err := get[project](ctx, r, r.path(""), nil)
	switch {
	case err != nil:
		return err
	case p.turnedOff(typ):
		return errTurnedOff
	case typ == timeline.PR:
		return nil
	}
	sees, err := r.seesConfidential(ctx)
	if err == nil && !sees {
		return timeline.Errorf(provider.ErrForbidden, "an issue of %s is deleted or confidential: give GITLAB_TOKEN the Reporter role there to tell which", r.name)
	}
	return err
}
