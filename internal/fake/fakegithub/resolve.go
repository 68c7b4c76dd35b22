package fakegithub

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"labeltrail/internal/fake/forge"
)

func notFound(format string, values ...any) gqlError {
	return gqlError{Type: "NOT_FOUND", Message: "Could not resolve to " + fmt.Sprintf(format, values...)}
}

func (x *exec) repository(_ any, a args) any {
	name := a.text("owner") + "/" + a.text("name")
	r := x.view.RepoNamed(name)
	if !x.sees(r) || a["followRenames"] == false && !strings.EqualFold(r.FullName(), name) {
		return notFound("a Repository with the name '%s'.", name)
	}
	if x.behaviour.SAML {
		return gqlError{Type: "FORBIDDEN", Message: samlRefusal}
	}
	return r
}

func (x *exec) nodes(_ any, a args) any {
	out := []any{}
	for _, id := range a.list("ids") {
		out = append(out, x.node(id))
	}
	return out
}

func (x *exec) node(nodeID string) any {
	typ, id, _ := DecodeNodeID(nodeID)
	v := x.lookUp(typ, id)
	next := idFormat(true).node(v)
	// A new-format id names its parents too, so it dies with a transfer.
	if v == nil || typeOf(v, "") != typ || !isLegacy(nodeID) && nodeID != next {
		return notFound("a node with the global id of '%s'", nodeID)
	}
	if isLegacy(nodeID) {
		x.warnings = append(x.warnings, warning{
			"DEPRECATION", "The id " + nodeID + " is deprecated. Update your cache to use the next_global_id from the data payload.",
			map[string]string{"next_global_id": next},
		})
	}
	return v
}

func (x *exec) lookUp(typ string, id int64) any {
	switch {
	case typ == "Repository":
		if r := x.view.Repo(id); x.sees(r) {
			return r
		}
	case typ == "Label":
		if l := x.view.Label(id); l != nil && !l.Deleted && x.sees(l.Repo) {
			return labelView{l, l.Name}
		}
	case typ == "Issue" || typ == "PullRequest":
		if t := x.view.Target(id); x.readable(t) {
			return t
		}
	case strings.HasSuffix(typ, "Event"):
		if e := x.view.Event(id); e != nil && x.readable(e.Target) && x.shows(e) {
			return e
		}
	default:
		return actorOrNull(x.view.Account(id))
	}
	return nil
}

func (c *call) readable(t *forge.Target) bool {
	return t != nil && (t.Type != forge.Issue || !t.Repo.IssuesOff) && (t.Type != forge.PR || c.behaviour.Pulls == PullsOn) &&
		(t.Gone == "" || t.Gone == forge.Converted && c.behaviour.ListConverted) && c.sees(t.Repo)
}

func (x *exec) target(r *forge.Repo, number int, kinds []forge.TargetType) any {
	if len(kinds) == 1 && x.refuses(kinds[0]) {
		return forbidden
	}
	for _, kind := range kinds {
		if t := r.Target(kind, number); x.readable(t) {
			return t
		}
	}
	what := "an issue or pull request"
	if len(kinds) == 1 {
		what = map[forge.TargetType]string{forge.Issue: "an Issue", forge.PR: "a PullRequest"}[kinds[0]]
	}
	return notFound("%s with the number of %d.", what, number)
}

func (x *exec) targets(r *forge.Repo, kind forge.TargetType, a args) any {
	if x.refuses(kind) {
		return violation(forbidden)
	}
	by := cmp.Or(a.input("orderBy").text("field"), "CREATED_AT")
	order, ok := map[string]forge.Order{"CREATED_AT": forge.ByCreated, "UPDATED_AT": forge.ByUpdated}[by]
	if !ok {
		return gqlError{Message: "This fake cannot order by " + by + "."}
	}
	since := a.input("filterBy").time("since")
	states := slices.Concat(a.list("states"), a.input("filterBy").list("states"))
	src := func(descending bool, past *forge.Key) iter.Seq2[forge.Key, any] {
		return func(yield func(forge.Key, any) bool) {
			if order == forge.ByUpdated && !descending && past == nil {
				past = &forge.Key{Unix: since.Unix()}
			}
			for k, t := range r.List(kind, order, descending, past) {
				old := t.UpdatedAt.Before(since) || (!since.IsZero() && x.behaviour.StaleFilter)
				if old && order == forge.ByUpdated && descending {
					return
				}
				if !old && x.readable(t) && (len(states) == 0 || slices.Contains(states, state(t))) && !yield(k, t) {
					return
				}
			}
		}
	}
	result := paginate(string(kind)+by, x.flawed(src, order), a.input("orderBy").text("direction") == "DESC", a)
	if p, ok := result.(*page); ok {
		p.total = func() int { return source(src).count(nil, nil) }
	}
	return result
}

func labelPage(labels []*forge.Label, a args) any {
	labels = slices.Clone(labels)
	by := cmp.Or(a.input("orderBy").text("field"), "CREATED_AT")
	key := func(i int) forge.Key { return forge.Key{Seq: labels[i].ID} }
	slices.SortFunc(labels, func(a, b *forge.Label) int { return cmp.Compare(a.ID, b.ID) })
	if by == "NAME" {
		slices.SortFunc(labels, func(a, b *forge.Label) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
		key = func(i int) forge.Key { return forge.Key{Seq: int64(i)} }
	}
	src := sorted(len(labels), key, func(i int) any { return labelView{labels[i], labels[i].Name} })
	return paginate("label"+by, src, a.input("orderBy").text("direction") == "DESC", a)
}

func (x *exec) lags(e *forge.Event) bool {
	return x.behaviour.Lag > 0 && x.now.Sub(e.At) < x.behaviour.Lag
}

// targetLabels undoes the events that cannot be read yet.
func (x *exec) targetLabels(t *forge.Target, a args) any {
	labels := t.Labels
	for _, e := range slices.Backward(t.Events) {
		if !x.lags(e) {
			break
		}
		if e.Label == nil || e.Repeat {
			continue
		}
		labels = slices.DeleteFunc(slices.Clone(labels), func(l *forge.Label) bool { return l == e.Label })
		if e.Action == forge.Unlabeled && !e.Label.Deleted && e.Label.Repo == t.Repo {
			labels = append(labels, e.Label)
		}
	}
	return labelPage(labels, a)
}

func (x *exec) shows(e *forge.Event) bool {
	return (!e.Hidden || x.behaviour.ForbidHidden) && !x.lags(e) && (e.Label == nil || !e.Label.Deleted || x.behaviour.DeletedLabels != EventsMissing)
}

func (x *exec) eventLabel(e *forge.Event, _ args) any {
	switch {
	case e.Label.Deleted && x.behaviour.DeletedLabels == LabelNull:
		return nil
	case e.Label.Deleted && x.behaviour.DeletedLabels == EventNull:
		return violation{}
	case x.behaviour.OldLabelNames:
		return labelView{e.Label, e.NameThen}
	}
	return labelView{e.Label, e.Label.Name}
}

var itemTypes = map[forge.Action]string{
	forge.Labeled: "LABELED_EVENT", forge.Unlabeled: "UNLABELED_EVENT", forge.Closed: "CLOSED_EVENT", forge.Reopened: "REOPENED_EVENT",
	forge.Merged: "MERGED_EVENT", forge.Retitled: "RENAMED_TITLE_EVENT", forge.MovedIn: "TRANSFERRED_EVENT", forge.Discussed: "CONVERTED_TO_DISCUSSION_EVENT",
	forge.Archived: "ARCHIVED_EVENT", forge.Drafted: "CONVERT_TO_DRAFT_EVENT", forge.Ready: "READY_FOR_REVIEW_EVENT", forge.Forced: "HEAD_REF_FORCE_PUSHED_EVENT",
}

func (x *exec) timeline(t *forge.Target, a args) any {
	x.poisoned = x.poisoned || slices.Contains(x.behaviour.Poisoned, t.Number)
	items := func(wanted []string, since int64) source {
		// A timeline only grows at its end, so a position is a lasting key.
		return sorted(len(t.Events), func(i int) forge.Key { return forge.Key{Seq: int64(i)} }, func(i int) any {
			if e := t.Events[i]; x.shows(e) && e.At.Unix() >= since && (len(wanted) == 0 || slices.Contains(wanted, itemTypes[e.Action])) {
				return e
			}
			return nil
		})
	}
	since := int64(0)
	if a["since"] != nil {
		if since = a.time("since").Unix(); x.behaviour.SinceExclusive {
			since++
		}
	}
	result := paginate("timeline", items(a.list("itemTypes"), since), false, a)
	if p, ok := result.(*page); ok {
		p.updatedAt = t.UpdatedAt
		if t.Type == forge.PR {
			p.total = func() int { return items(nil, 0).count(nil, nil) }
		}
	}
	return result
}
