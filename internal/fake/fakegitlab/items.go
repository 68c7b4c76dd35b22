package fakegitlab

import (
	"cmp"
	"iter"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

// items serves a project's issues, or its merge requests.
type items forge.TargetType

func apiTime(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return Milliseconds.Format(t)
}

func stateOf(t forge.TargetFacts) string {
	switch {
	case !t.MergedAt.IsZero():
		return "merged"
	case !t.ClosedAt.IsZero():
		return "closed"
	}
	return "opened"
}

// sees reports whether REST shows t, which it does for no objective.
func (c *call) sees(t *forge.Target) bool { return c.mayRead(t) && !t.Objective }

// mayRead reports whether the token may read t. A moved issue stays behind, closed.
func (c *call) mayRead(t *forge.Target) bool {
	return t != nil && (t.Gone == "" || t.Gone == forge.Transferred) && (!t.Confidential || !c.behaviour.Guest)
}

func (c *call) lags(e *forge.Event) bool {
	return c.behaviour.Lag > 0 && c.now.Sub(e.At) < c.behaviour.Lag
}

func (k items) off(c *call, r *forge.Repo) bool {
	off := forge.TargetType(k) == forge.Issue && r.IssuesOff || forge.TargetType(k) == forge.PR && c.behaviour.MergeRequestsOff
	if off {
		c.refuse(http.StatusForbidden, "Forbidden")
	}
	return off
}

func (k items) list(c *call, r *forge.Repo) {
	if k.off(c, r) {
		return
	}
	var after [2]time.Time // by forge.Order
	for order, name := range []string{forge.ByCreated: "created_after", forge.ByUpdated: "updated_after"} {
		var err error
		if after[order], err = time.Parse(time.RFC3339, c.query.Get(name)); err != nil && c.query.Has(name) {
			c.refuse(http.StatusBadRequest, name+" is invalid")
			return
		}
	}
	offset, size := c.window()
	var page []*forge.Target
	total, listed := 0, 0
	for t := range k.candidates(c, r, after) {
		if !c.sees(t) || t.CreatedAt.Before(after[forge.ByCreated]) || t.UpdatedAt.Before(after[forge.ByUpdated]) {
			continue
		}
		if state := cmp.Or(c.query.Get("state"), "all"); state != "all" && state != stateOf(t.TargetFacts) {
			continue
		}
		if total++; total > maxCounted && listed > offset+size {
			break
		}
		if end := c.behaviour.ListedUpTo; end > 0 && t.Number > end && !c.query.Has("iids[]") {
			continue
		}
		if listed++; listed > offset && len(page) < size {
			page = append(page, t)
		}
	}
	if heavy := c.behaviour.HeavyPage; heavy > 0 && len(page) > heavy && forge.TargetType(k) == forge.PR {
		c.refuse(http.StatusRequestTimeout, "Request Timeout")
		return
	}
	out := make([]object, len(page))
	for i, t := range page {
		out[i] = c.item(t, c.showsLabelDetails(t))
	}
	c.tellPage(listed > offset+size)
	c.tellTotal(total)
	c.reply(out)
}

// candidates yields targets in the order asked for, from near the first that can match.
func (k items) candidates(c *call, r *forge.Repo, after [2]time.Time) iter.Seq[*forge.Target] {
	order, descending := forge.ByCreated, c.query.Get("sort") != "asc"
	if c.query.Get("order_by") == "updated_at" {
		order = forge.ByUpdated
	}
	if iids := c.query["iids[]"]; len(iids) > 0 {
		return slices.Values(k.named(r, iids, order, descending))
	}
	var from *forge.Key
	if !descending && !after[order].IsZero() {
		from = &forge.Key{Unix: after[order].Unix() - 1, Seq: math.MaxInt64 - 1}
	}
	inOrder := func(yield func(*forge.Target) bool) {
		for _, t := range r.List(forge.TargetType(k), order, descending, from) {
			if !yield(t) {
				return
			}
		}
	}
	if order != forge.ByCreated || !c.behaviour.SortsByID {
		return inOrder
	}
	byID := slices.SortedFunc(inOrder, func(a, b *forge.Target) int { return cmp.Compare(a.ID, b.ID) })
	if descending {
		slices.Reverse(byID)
	}
	return slices.Values(byID)
}

func (k items) named(r *forge.Repo, iids []string, order forge.Order, descending bool) []*forge.Target {
	var found []*forge.Target
	for _, iid := range iids {
		n, _ := strconv.Atoi(iid)
		if t := r.Target(forge.TargetType(k), n); t != nil && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *forge.Target) int {
		if order == forge.ByUpdated {
			return cmp.Or(a.UpdatedAt.Compare(b.UpdatedAt), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	if descending {
		slices.Reverse(found)
	}
	return found
}

func (k items) find(c *call, r *forge.Repo) *forge.Target {
	if k.off(c, r) {
		return nil
	}
	iid, _ := strconv.Atoi(c.r.PathValue("iid"))
	t := r.Target(forge.TargetType(k), iid)
	if !c.sees(t) {
		c.refuse(http.StatusNotFound, "Not found")
		return nil
	}
	return t
}

// get gives labels by name alone: only lists take with_labels_details.
func (k items) get(c *call, r *forge.Repo) {
	if t := k.find(c, r); t != nil {
		c.reply(c.item(t, false))
	}
}

func (c *call) item(t *forge.Target, details bool) object {
	labels := []any{}
	for _, l := range c.labels(t) {
		if details {
			labels = append(labels, apiLabel(l))
		} else {
			labels = append(labels, l.Name)
		}
	}
	out := object{
		"id": t.ID, "iid": t.Number, "project_id": t.Repo.ID, "title": t.Title, "state": stateOf(t.TargetFacts),
		"author": c.user(t.Author), "labels": labels,
		"created_at": apiTime(t.CreatedAt), "updated_at": apiTime(t.UpdatedAt), "closed_at": apiTime(t.ClosedAt),
	}
	if t.Type == forge.PR {
		out["draft"], out["target_branch"], out["sha"], out["merge_user"] = t.Draft, t.BaseBranch(), t.Head(), nil
		out["references"] = object{"full": pathOf(t.Repo.Copy()) + "!" + strconv.Itoa(t.Number)}
		if out["merged_at"] = apiTime(t.MergedAt); !t.MergedAt.IsZero() {
			out["closed_at"], out["merge_user"] = nil, c.user(t.MergedBy)
		}
		return out
	}
	if t.CloseReason == forge.Duplicate {
		out["_links"] = object{"closed_as_duplicate_of": "http://" + t.Repo.Host + "/api/v4/projects/1/issues/1"}
	}
	if out["confidential"], out["moved_to_id"] = t.Confidential, nil; t.MovedTo != nil {
		out["moved_to_id"] = t.MovedTo.ID
	}
	return out
}

// labels returns the present labels, with the events that lag undone.
func (c *call) labels(t *forge.Target) []*forge.Label {
	labels := slices.DeleteFunc(slices.Clone(t.Labels), func(l *forge.Label) bool { return l.Deleted })
	for _, e := range slices.Backward(t.Events) {
		if !c.lags(e) {
			break
		}
		labels = slices.DeleteFunc(labels, func(l *forge.Label) bool { return l == e.Label })
		if e.Action == forge.Unlabeled && !e.Label.Deleted {
			labels = append(labels, e.Label)
		}
	}
	return labels
}

// listed reports whether the token may read an event's label. Anyone may read a deleted one.
func listed(e *forge.Event) bool {
	return !e.Hidden && (e.Label.Deleted || e.Label.Group || !e.Label.Repo.AccessLost)
}

func (k items) events(c *call, r *forge.Repo) {
	t := k.find(c, r)
	if t == nil {
		return
	}
	all := slices.DeleteFunc(slices.Clone(t.Events), func(e *forge.Event) bool { return e.Label == nil || c.lags(e) })
	out := []object{}
	for _, e := range pageOf(c, all) {
		if !listed(e) {
			continue // after paging, so that a page can be short or empty
		}
		event := c.event(e)
		event["action"], event["label"] = "add", nil
		if e.Action == forge.Unlabeled {
			event["action"] = "remove"
		}
		if !e.Label.Deleted {
			event["label"] = apiLabel(e.Label)
		}
		out = append(out, event)
	}
	c.reply(out)
}

// event returns what every kind of event has.
func (c *call) event(e *forge.Event) object {
	resource := map[forge.TargetType]string{forge.Issue: "Issue", forge.PR: "MergeRequest"}[e.Target.Type]
	event := object{"id": e.ID, "created_at": apiTime(e.At), "resource_type": resource, "resource_id": e.Target.ID, "user": nil}
	if !e.ActorHidden {
		event["user"] = c.user(e.Actor)
	}
	return event
}

var stateNames = map[forge.Action]string{forge.Closed: "closed", forge.Reopened: "reopened", forge.Merged: "merged"}

func (k items) stateEvents(c *call, r *forge.Repo) {
	t := k.find(c, r)
	if t == nil {
		return
	}
	all := []object{}
	for _, e := range t.Events {
		if name := stateNames[e.Action]; name != "" && !e.OfMerge && !e.Hidden && !c.lags(e) {
			event := c.event(e)
			event["state"], event["source_commit"], event["source_merge_request_id"] = name, nil, nil
			if e.Closer != nil {
				event["source_merge_request_id"] = e.Closer.ID
			}
			all = append(all, event)
		}
	}
	c.reply(pageOf(c, all))
}

// related lists the merge requests, of any project that the token may read, that mention an issue.
func (k items) related(c *call, r *forge.Repo) {
	t := k.find(c, r)
	if t == nil {
		return
	}
	if c.behaviour.RelatedRefused {
		c.refuse(http.StatusForbidden, "Forbidden")
		return
	}
	all := []object{}
	for _, pull := range t.Linked {
		if !pull.Repo.AccessLost {
			all = append(all, c.item(pull, false))
		}
	}
	c.reply(pageOf(c, all))
}
