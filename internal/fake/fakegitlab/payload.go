package fakegitlab

import (
	"strings"
	"time"

	"labeltrail/internal/fake/forge"
)

// Spelling is a way in which hooks write a time.
type Spelling int

// The spellings.
const (
	EveryInTurn  Spelling = iota // each hook takes the next of the five
	Milliseconds                 // 2026-01-02T03:04:05.000Z
	Seconds                      // 2026-01-02T03:04:05Z
	UTC                          // 2026-01-02 03:04:05 UTC
	Offset                       // 2026-01-02 05:04:05 +0200
	ColonOffset                  // 2026-01-02 05:04:05 +02:00
)

// Format spells t. EveryInTurn alone is Milliseconds.
func (s Spelling) Format(t time.Time) string {
	local := t.In(time.FixedZone("", 2*60*60))
	switch s {
	case Seconds:
		return t.UTC().Format("2006-01-02T15:04:05Z")
	case UTC:
		return t.UTC().Format(time.DateTime) + " UTC"
	case Offset:
		return local.Format(time.DateTime + " -0700")
	case ColonOffset:
		return local.Format(time.DateTime + " -07:00")
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// hook is a payload in the making.
type hook struct {
	forge.Change
	behaviour Behaviour
	action    string
	editor    int64
	changes   object
}

func (s *Server) newHook(c forge.Change) *hook {
	h := &hook{Change: c, behaviour: s.Behaviour(), changes: object{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hooks++; h.behaviour.Times == EveryInTurn {
		h.behaviour.Times = Milliseconds + Spelling(s.hooks%5)
	}
	return h
}

func (h *hook) change(field string, previous, current any) {
	h.changes[field] = object{"previous": previous, "current": current}
}

func (h *hook) time(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return h.behaviour.Times.Format(t)
}

func idOrNull(id int64) any {
	if id == 0 {
		return nil
	}
	return id
}

func (h *hook) labels(labels []forge.LabelState) []object {
	out := make([]object, len(labels))
	for i, l := range labels {
		out[i] = object{"id": l.ID, "title": l.Name, "color": "#" + strings.ToUpper(l.Color), "type": "ProjectLabel", "project_id": h.Repo.ID, "group_id": nil}
		if l.Group {
			out[i]["type"], out[i]["project_id"], out[i]["group_id"] = "GroupLabel", nil, h.Repo.Owner.ID
		}
	}
	return out
}

func (h *hook) event() string {
	switch {
	case h.Target.Type == forge.PR:
		return "Merge Request Hook"
	case h.Target.Confidential:
		return "Confidential Issue Hook"
	}
	return "Issue Hook"
}

func (h *hook) payload() object {
	t := h.Target
	attributes := object{
		"id": t.ID, "iid": t.Number, "title": t.Title, "state": stateOf(t.TargetFacts), "action": h.action,
		"author_id": t.Author.ID, "updated_by_id": idOrNull(h.editor), "created_at": h.time(t.CreatedAt), "updated_at": h.time(t.UpdatedAt),
	}
	kind := "merge_request"
	if t.Type == forge.PR {
		attributes["source_project_id"], attributes["target_project_id"] = h.Repo.ID+1_000_000, h.Repo.ID // from a fork
		attributes["draft"], attributes["target_branch"], attributes["last_commit"] = t.Draft, t.BaseBranch(), object{"id": t.Head()}
		if h.Kind == forge.TargetPushed {
			t.Pushes--
			attributes["oldrev"] = t.Head()
		}
		if h.behaviour.ActionedAt {
			attributes["actioned_at"], attributes["merged_at"] = h.time(h.At), h.time(t.MergedAt)
		}
	} else {
		kind, attributes["type"] = "issue", "Issue"
		if h.behaviour.WorkItems {
			kind, attributes["type"] = "work_item", "Task"
		}
		if t.Objective {
			kind, attributes["type"] = "work_item", "Objective"
		}
		attributes["project_id"], attributes["confidential"], attributes["closed_at"] = h.Repo.ID, t.Confidential, h.time(t.ClosedAt)
		if h.behaviour.NoClosedAt {
			delete(attributes, "closed_at")
		}
		if attributes["moved_to_id"] = nil; h.Kind == forge.TargetTransferred {
			attributes["moved_to_id"] = h.Other.ID
		}
	}
	eventType, visibility := kind, 20
	if t.Confidential {
		eventType = "confidential_" + kind
	}
	if h.Repo.Private {
		visibility = 0
	}
	user := object{"id": h.Actor.ID, "username": h.Actor.Login, "name": strings.ToUpper(h.Actor.Login)}
	if h.behaviour.NoUserID {
		delete(user, "id")
	}
	return object{
		"object_kind": kind, "event_type": eventType, "user": user, "object_attributes": attributes,
		"labels": h.labels(t.Labels), "changes": h.changes,
		"project": object{
			"id": h.Repo.ID, "name": h.Repo.Name, "path_with_namespace": pathOf(h.Repo), "visibility_level": visibility,
			"web_url": "http://" + h.Repo.Host + "/" + pathOf(h.Repo),
		},
	}
}
