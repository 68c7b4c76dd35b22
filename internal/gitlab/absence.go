package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// errHidden says that a target exists and cannot be read, as when its kind is turned off.
var errHidden = errors.New("hidden")

// explain returns errHidden if a list was forbidden because its kind is turned off, and otherwise an error.
func (r *reader) explain(ctx context.Context, typ timeline.TargetType, forbidden error) error {
	p, _, err := get[project](ctx, r, r.path(""), nil)
	if err == nil && p.turnedOff(typ) {
		return errHidden
	}
	return cmp.Or(err, forbidden)
}

// absence asks after a target that the list left out. GitLab does not say why one is
// gone, and a replica may not have it yet, so it is Missing rather than Deleted.
func (r *reader) absence(ctx context.Context, key timeline.TargetKey, canTell func() (project, error)) (timeline.Gone, error) {
	_, _, err := get[issuable](ctx, r, r.itemPath(key), nil)
	if !errors.Is(err, timeline.ErrNotFound) {
		return "", cmp.Or(err, fmt.Errorf("%s of %s exists, but GitLab does not list it", key, r.name))
	}
	p, err := canTell()
	if err == nil && key.Type == timeline.Issue {
		err = r.ruleOutWorkItem(ctx, p, key.Number)
	}
	if err != nil {
		return "", err
	}
	return timeline.Missing, nil
}

// canTellAbsence returns the project if a 404 for a target of this type can mean that it is
// gone. GitLab gives the same answer for a confidential issue that the token may not see.
func (r *reader) canTellAbsence(ctx context.Context, typ timeline.TargetType) (project, error) {
	p, _, err := get[project](ctx, r, r.path(""), nil)
	switch {
	case err != nil:
		return p, err
	case p.turnedOff(typ):
		return p, errHidden
	case typ == timeline.PR:
		return p, nil
	}
	sees, err := r.seesConfidential(ctx)
	if err == nil && !sees {
		err = timeline.Errorf(provider.ErrForbidden, "an issue of %s is deleted or confidential: give GITLAB_TOKEN the Reporter role there to tell which", r.name)
	}
	return p, err
}

// ruleOutWorkItem returns errHidden if the number is an objective's or a key result's. They
// send an issue's hooks, but only GraphQL shows them. Where that knows no work items, or is
// closed to us, REST's 404 stands.
func (r *reader) ruleOutWorkItem(ctx context.Context, p project, number int) error {
	query := fmt.Sprintf(`{project(fullPath:%q){workItems(iid:"%d"){nodes{iid}}}}`, p.Path, number)
	reply, _, err := get[struct {
		Data struct {
			Project *struct{ WorkItems struct{ Nodes []struct{} } }
		}
		Errors []struct{ Extensions struct{ Code string } }
	}](ctx, r, graphQL, url.Values{"query": {query}})
	switch {
	case errors.Is(err, timeline.ErrNotFound) || errors.Is(err, provider.ErrForbidden):
		return nil
	case err != nil:
		return err
	case len(reply.Errors) > 0 && (reply.Errors[0].Extensions.Code == "undefinedField" || reply.Errors[0].Extensions.Code == "argumentNotAccepted"):
		return nil
	case len(reply.Errors) > 0 || reply.Data.Project == nil:
		return fmt.Errorf("GitLab does not say whether issue %d of %s is deleted or an objective", number, r.name)
	case len(reply.Data.Project.WorkItems.Nodes) > 0:
		return errHidden
	}
	return nil
}
