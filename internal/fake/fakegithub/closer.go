package fakegithub

import (
	"slices"
	"strings"

	"labeltrail/internal/fake/forge"
)

// addClosers adds what tells of a pull request's code, and of how an issue was closed.
func addClosers(all map[string]fields, event fields) {
	all["Closer"], all["Commit"], all["HeadRefForcePushedEvent"] = fields{}, fields{}, event
	all["ClosedEvent"] = event.with(fields{
		"closer": resolver("Closer", "", (*exec).closer),
		"stateReason": scalar(func(e *forge.Event) any {
			if e.Reason == "" {
				return nil
			}
			return strings.ToUpper(string(e.Reason))
		}),
	})
	all["Issue"] = all["Issue"].with(fields{
		"closedByPullRequestsReferences": resolver("PullRequestConnection", paging+"includeClosedPrs", (*exec).linked),
	})
	all["PullRequest"] = all["PullRequest"].with(fields{
		"baseRefName":  scalar(func(t *forge.Target) any { return t.BaseBranch() }),
		"headRefOid":   scalar(func(t *forge.Target) any { return t.Head() }),
		"lastEditedAt": scalar(func(t *forge.Target) any { return t.EditedAt }),
		"mergedBy": resolver("Actor", "", func(x *exec, t *forge.Target, _ args) any {
			if slices.Contains(x.behaviour.Refused, "mergedBy") {
				return forbidden
			}
			return actorOrNull(t.MergedBy)
		}),
	})
}

// closer refuses a commit, as GitHub does to an App that may not read a repository's contents.
func (x *exec) closer(e *forge.Event, _ args) any {
	switch {
	case e.ByCommit, e.Closer != nil && slices.Contains(x.behaviour.Refused, "closer"):
		return forbidden
	case x.readable(e.Closer):
		return e.Closer
	}
	return nil
}

func (x *exec) linked(t *forge.Target, a args) any {
	if slices.Contains(x.behaviour.Refused, "closedByPullRequestsReferences") {
		return forbidden
	}
	return paginate("linked", sorted(len(t.Linked), func(i int) forge.Key { return forge.Key{Seq: int64(i)} }, func(i int) any {
		if pull := t.Linked[i]; x.readable(pull) && (pull.ClosedAt.IsZero() || a["includeClosedPrs"] == true) {
			return pull
		}
		return nil
	}), false, a)
}
