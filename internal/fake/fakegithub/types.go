package fakegithub

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

// field is one field of a GraphQL type. get returns a scalar, nil, a gqlError,
// a violation, a list, or the Go value behind an object.
type field struct {
	typ     string // empty for a scalar
	args    string
	targets bool // it fetches targets, which weigh on a page
	get     func(x *exec, v any, a args) any
}

type fields map[string]field

func (f fields) with(more fields) fields {
	out := maps.Clone(f)
	maps.Copy(out, more)
	return out
}

func scalar[T any](get func(T) any) field { return link("", get) }

func link[T any](typ string, get func(T) any) field {
	return field{typ: typ, get: func(_ *exec, v any, _ args) any { return get(v.(T)) }}
}

func resolver[T any](typ, arguments string, get func(*exec, T, args) any) field {
	return field{typ: typ, args: arguments, get: func(x *exec, v any, a args) any { return get(x, v.(T), a) }}
}

func (f field) ofTargets() field {
	f.targets = true
	return f
}

// labelView is a label under the name that its place in the reply gives it.
type labelView struct {
	*forge.Label
	name string
}

const paging = "first last after before "

var (
	actorTypes = []string{"User", "Bot", "Mannequin", "Organization", "EnterpriseUserAccount"}
	issueItems = []string{"LabeledEvent", "UnlabeledEvent", "ClosedEvent", "ReopenedEvent", "RenamedTitleEvent", "TransferredEvent", "ConvertedToDiscussionEvent"}
	pullItems  = []string{"MergedEvent", "ConvertToDraftEvent", "ReadyForReviewEvent", "HeadRefForcePushedEvent", "ArchivedEvent"}
	abstract   = map[string][]string{
		"Node":                     slices.Concat(actorTypes, issueItems, pullItems, []string{"Repository", "Label", "Issue", "PullRequest", "Discussion"}),
		"Actor":                    actorTypes,
		"RepositoryOwner":          {"User", "Organization"},
		"Labelable":                {"Issue", "PullRequest", "Discussion"},
		"IssueOrPullRequest":       {"Issue", "PullRequest"},
		"Closer":                   {"Commit", "PullRequest"},
		"IssueTimelineItems":       issueItems,
		"PullRequestTimelineItems": slices.Concat(issueItems, pullItems),
	}
	types = buildTypes()
)

func possible(typ string) []string {
	if list, ok := abstract[typ]; ok {
		return list
	}
	return []string{typ}
}

func buildTypes() map[string]fields {
	node := fields{"id": {get: func(x *exec, v any, _ args) any { return x.ids.node(v) }}}
	actor := fields{
		"login":     scalar(func(a *forge.Account) any { return a.Login }),
		"url":       scalar(func(a *forge.Account) any { return site + a.Login }),
		"avatarUrl": scalar(func(a *forge.Account) any { return avatar(a.ID) }),
	}
	account := node.with(actor).with(fields{"databaseId": scalar(func(a *forge.Account) any { return a.ID })})
	labelable := fields{"labels": resolver("LabelConnection", paging+"orderBy", (*exec).targetLabels)}
	target := node.with(labelable).with(targetFields())
	event := node.with(fields{
		"createdAt": scalar(func(e *forge.Event) any { return e.At }),
		"actor":     resolver("Actor", "", (*exec).eventActor),
	})
	labelEvent := event.with(fields{
		"label":     resolver("Label", "", (*exec).eventLabel),
		"labelable": link("Labelable", func(e *forge.Event) any { return e.Target }),
	})
	const timeline = paging + "itemTypes since skip"
	all := map[string]fields{
		"Query": {
			"rateLimit":  {typ: "RateLimit", get: func(x *exec, _ any, _ args) any { return x.limit }},
			"repository": {typ: "Repository", args: "owner name followRenames", get: (*exec).repository},
			"node":       {typ: "Node", args: "id", get: func(x *exec, _ any, a args) any { return x.node(a.text("id")) }},
			"nodes":      {typ: "Node", args: "ids", targets: true, get: (*exec).nodes},
		},
		"RateLimit": {
			"cost":      scalar(func(r rateLimit) any { return r.cost }),
			"limit":     scalar(func(r rateLimit) any { return r.limit }),
			"used":      scalar(func(r rateLimit) any { return r.used }),
			"remaining": scalar(func(r rateLimit) any { return r.limit - r.used }),
			"nodeCount": scalar(func(r rateLimit) any { return r.nodes }),
			"resetAt":   scalar(func(r rateLimit) any { return r.resetAt }),
		},
		"Node": node, "Actor": actor, "RepositoryOwner": node.with(actor), "Labelable": labelable,
		"IssueOrPullRequest": {}, "IssueTimelineItems": {}, "PullRequestTimelineItems": {},
		"User": account, "Bot": account, "Organization": account,
		"Mannequin":             account.with(fields{"claimant": link("User", func(*forge.Account) any { return nil })}),
		"EnterpriseUserAccount": node.with(actor).with(fields{"user": link("User", func(*forge.Account) any { return nil })}),
		"Repository":            node.with(repoFields()),
		"Ref":                   {"name": scalar(func(r forge.RepoSettings) any { return r.Branch() })},
		"Label": node.with(fields{
			"name":        scalar(func(l labelView) any { return l.name }),
			"color":       scalar(func(l labelView) any { return l.Color }),
			"description": scalar(func(labelView) any { return nil }),
			"isDefault":   scalar(func(labelView) any { return false }),
			"createdAt":   scalar(func(l labelView) any { return l.CreatedAt }),
			"updatedAt":   scalar(func(l labelView) any { return l.UpdatedAt }),
			"repository":  link("Repository", func(l labelView) any { return l.Repo }),
		}),
		"Discussion": node.with(labelable).with(fields{"number": target["number"], "url": target["url"]}),
		"Issue":      target.with(fields{"timelineItems": resolver("IssueTimelineItemsConnection", timeline, (*exec).timeline)}),
		"PullRequest": target.with(fields{
			"timelineItems": resolver("PullRequestTimelineItemsConnection", timeline, (*exec).timeline),
			"mergedAt":      scalar(func(t *forge.Target) any { return t.MergedAt }),
			"isDraft":       scalar(func(t *forge.Target) any { return t.Draft }),
			"merged":        scalar(func(t *forge.Target) any { return !t.MergedAt.IsZero() }),
		}),
		"LabeledEvent": labelEvent, "UnlabeledEvent": labelEvent,
		"ClosedEvent": event, "ReopenedEvent": event, "MergedEvent": event, "RenamedTitleEvent": event,
		"ConvertToDraftEvent": event, "ReadyForReviewEvent": event, "ArchivedEvent": event,
		"TransferredEvent": event.with(fields{
			"fromRepository": link("Repository", func(e *forge.Event) any { return e.From }),
			"issue":          link("Issue", func(e *forge.Event) any { return e.Target }),
		}),
		"ConvertedToDiscussionEvent": event.with(fields{"discussion": link("Discussion", func(*forge.Event) any { return nil })}),
	}
	addClosers(all, event)
	addConnections(all)
	return all
}

func repoFields() fields {
	byNumber := func(typ string, kinds ...forge.TargetType) field {
		return resolver(typ, "number", func(x *exec, r *forge.Repo, a args) any { return x.target(r, a.number("number"), kinds) }).ofTargets()
	}
	list := func(typ, arguments string, kind forge.TargetType) field {
		return resolver(typ, paging+arguments, func(x *exec, r *forge.Repo, a args) any { return x.targets(r, kind, a) }).ofTargets()
	}
	return fields{
		"databaseId":       scalar(func(r *forge.Repo) any { return r.ID }),
		"name":             scalar(func(r *forge.Repo) any { return r.Name }),
		"nameWithOwner":    scalar(func(r *forge.Repo) any { return r.FullName() }),
		"url":              scalar(func(r *forge.Repo) any { return site + r.FullName() }),
		"isPrivate":        scalar(func(r *forge.Repo) any { return r.Private }),
		"isArchived":       scalar(func(*forge.Repo) any { return false }),
		"isInOrganization": scalar(func(r *forge.Repo) any { return r.Owner.Kind == forge.Org }),
		"hasIssuesEnabled": scalar(func(r *forge.Repo) any { return !r.IssuesOff }),
		"hasPullRequestsEnabled": resolver("", "", func(x *exec, _ *forge.Repo, _ args) any {
			return x.behaviour.Pulls == PullsOn || x.behaviour.Pulls == PullsDenied
		}),
		"defaultBranchRef": resolver("Ref", "", func(x *exec, r *forge.Repo, _ args) any {
			if x.behaviour.DenyBranch {
				return forbidden
			}
			return r.RepoSettings
		}),
		"createdAt": scalar(func(r *forge.Repo) any { return r.CreatedAt }),
		"owner":     link("RepositoryOwner", func(r *forge.Repo) any { return r.Owner }),
		"labels": resolver("LabelConnection", paging+"orderBy", func(_ *exec, r *forge.Repo, a args) any {
			return labelPage(r.Labels, a)
		}),
		"issues":             list("IssueConnection", "orderBy states filterBy", forge.Issue),
		"pullRequests":       list("PullRequestConnection", "orderBy states", forge.PR),
		"issue":              byNumber("Issue", forge.Issue),
		"pullRequest":        byNumber("PullRequest", forge.PR),
		"issueOrPullRequest": byNumber("IssueOrPullRequest", forge.Issue, forge.PR),
	}
}

func targetFields() fields {
	return fields{
		"databaseId":     scalar(func(t *forge.Target) any { return t.ID }),
		"fullDatabaseId": scalar(func(t *forge.Target) any { return strconv.FormatInt(t.ID, 10) }),
		"number":         scalar(func(t *forge.Target) any { return t.Number }),
		"title":          scalar(func(t *forge.Target) any { return t.Title }),
		"url":            scalar(func(t *forge.Target) any { return targetURL(t.Repo.FullName(), t.TargetFacts) }),
		"state":          scalar(func(t *forge.Target) any { return state(t) }),
		"closed":         scalar(func(t *forge.Target) any { return !t.ClosedAt.IsZero() }),
		"createdAt":      scalar(func(t *forge.Target) any { return t.CreatedAt }),
		"updatedAt":      scalar(func(t *forge.Target) any { return t.UpdatedAt }),
		"closedAt":       scalar(func(t *forge.Target) any { return t.ClosedAt }),
		"author":         link("Actor", func(t *forge.Target) any { return actorOrNull(t.Author) }),
		"repository":     link("Repository", func(t *forge.Target) any { return t.Repo }),
	}
}

func addConnections(all map[string]fields) {
	all["PageInfo"] = fields{
		"hasNextPage":     scalar(func(p *page) any { return p.hasNext }),
		"hasPreviousPage": scalar(func(p *page) any { return p.hasPrevious }),
		"startCursor":     scalar(func(p *page) any { return p.cursor(0) }),
		"endCursor":       scalar(func(p *page) any { return p.cursor(len(p.keys) - 1) }),
	}
	for _, item := range []string{"Label", "Issue", "PullRequest", "IssueTimelineItems", "PullRequestTimelineItems"} {
		all[item+"Edge"] = fields{
			"cursor": scalar(func(e edge) any { return e.page.cursor(e.index) }),
			"node":   link(item, func(e edge) any { return e.page.nodes[e.index] }),
		}
		connection := fields{
			"nodes":      link(item, func(p *page) any { return p.nodes }),
			"edges":      link(item+"Edge", (*page).edges),
			"pageInfo":   link("PageInfo", func(p *page) any { return p }),
			"totalCount": scalar(func(p *page) any { return p.total() }),
		}
		if _, timeline := abstract[item]; timeline {
			connection["filteredCount"] = scalar(func(p *page) any { return p.filtered() })
			connection["pageCount"] = scalar(func(p *page) any { return len(p.nodes) })
			connection["updatedAt"] = scalar(func(p *page) any { return p.updatedAt.Truncate(time.Second) })
		}
		all[item+"Connection"] = connection
	}
}

func actorOrNull(a *forge.Account) any {
	if a == nil || a.Deleted {
		return nil
	}
	return a
}

func state(t *forge.Target) string {
	switch {
	case !t.MergedAt.IsZero():
		return "MERGED"
	case !t.ClosedAt.IsZero():
		return "CLOSED"
	}
	return "OPEN"
}
