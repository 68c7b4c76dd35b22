package fakegitlab

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

// told is what hooks have last said of a target.
type told struct {
	updatedAt time.Time
	editor    int64
}

// announce turns a change into a hook. GitLab has none for labels, for projects, for
// their members, or for a deleted issue.
func (s *Server) announce(c forge.Change) {
	if c.Target.ID == 0 || c.Opening || !s.hosts(c.Repo.RepoSettings) {
		return
	}
	h := s.newHook(c)
	switch c.Kind {
	case forge.TargetOpened:
		h.action = "open"
		h.change("id", nil, c.Target.ID)
		h.change("title", nil, c.Target.Title)
	case forge.TargetEdited:
		if h.action = "update"; c.From == c.Target.Title {
			h.change("confidential", !c.Target.Confidential, c.Target.Confidential)
		} else {
			h.change("title", c.From, c.Target.Title)
		}
	case forge.TargetClosed, forge.TargetTransferred:
		if h.action = "close"; !c.Target.MergedAt.IsZero() {
			h.action = "merge"
		}
		h.changeState(1, 2)
	case forge.TargetReopened:
		h.action = "reopen"
		h.changeState(2, 1)
	case forge.TargetDrafted, forge.TargetReady:
		h.action = "update"
		h.change("draft", !c.Target.Draft, c.Target.Draft)
	case forge.TargetPushed:
		h.action = "update"
	case forge.LabelAdded, forge.LabelRemoved:
		edit := s.collect(c)
		if edit == nil {
			return
		}
		h.action = "update"
		h.changeLabels(edit)
	default:
		return
	}
	s.remember(h)
	s.post(h)
	if h.behaviour.GroupHook {
		s.post(h)
	}
}

// collect returns an edit's label changes once it has the last of them.
func (s *Server) collect(c forge.Change) (edit []forge.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.edit = append(s.edit, c); !c.More {
		edit, s.edit = s.edit, nil
	}
	return edit
}

// remember gives h its editor, and changes.updated_at only if that moved.
func (s *Server) remember(h *hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.told[h.Target.ID]
	if !last.updatedAt.Equal(h.Target.UpdatedAt) {
		h.change("updated_at", h.time(last.updatedAt), h.time(h.Target.UpdatedAt))
	}
	if h.editor = last.editor; h.action == "update" {
		h.editor = h.Actor.ID
	}
	s.told[h.Target.ID] = told{h.Target.UpdatedAt, h.editor}
}

// PressTest queues what the Test button sends: the project's newest issue or merge
// request, as if the tester had just opened it. It does nothing if there is none.
func (s *Server) PressTest(r *forge.Repo, typ forge.TargetType, tester *forge.Account) {
	s.world.Read(func(forge.View) {
		for _, t := range r.List(typ, forge.ByCreated, true, nil) {
			if t.Gone == "" {
				h := s.newHook(forge.Change{Actor: tester.Copy(), Repo: r.Copy(), Target: t.Copy()})
				h.action, h.editor = "open", t.Editor.Copy().ID
				s.post(h)
				return
			}
		}
	})
}

func (s *Server) post(h *hook) {
	if s.opts.Courier == nil {
		return
	}
	body, _ := json.Marshal(h.payload())
	out := forge.Delivery{Event: h.event(), Action: h.action, RepoID: h.Repo.ID, Body: body, Header: http.Header{}}
	out.Header.Set("Content-Type", "application/json")
	out.Header.Set("User-Agent", "GitLab/19.0.0")
	out.Header.Set("X-Gitlab-Event", out.Event)
	out.Header.Set("X-Gitlab-Instance", "http://"+h.Repo.Host)
	// Different events share this one when an API caller echoes it.
	out.Header.Set("X-Gitlab-Event-UUID", "00000000-0000-4000-8000-000000000000")
	if s.opts.Secret != "" {
		out.Header.Set("X-Gitlab-Token", s.opts.Secret)
	}
	ids := h.behaviour.IDHeaders
	if ids != NoID {
		out.IDHeader = "Idempotency-Key"
	}
	out.Seal = func(header http.Header, id string, body []byte) {
		header.Set("X-Gitlab-Webhook-UUID", rand.Text())
		if ids != WebhookID {
			return
		}
		now := time.Now() // the receiver checks it against its own clock, not the world's
		header.Set("Webhook-Id", id)
		header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
		if len(s.signingKey) > 0 {
			header.Set("Webhook-Signature", Sign(s.signingKey, id, now, body))
		}
	}
	s.opts.Courier.Post(out)
}

// Sign returns the webhook-signature header. key is the signing token, decoded.
func Sign(key []byte, id string, at time.Time, body []byte) string {
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%d.%s", id, at.Unix(), body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (h *hook) changeState(from, to int) {
	h.change("state_id", from, to)
	if h.behaviour.FalseAdds && len(h.Target.Labels) > 0 {
		h.change("labels", h.labels(nil), h.labels(h.Target.Labels))
	}
}

func (h *hook) changeLabels(edit []forge.Change) {
	previous := slices.DeleteFunc(slices.Clone(h.Target.Labels), func(l forge.LabelState) bool {
		return slices.ContainsFunc(edit, func(c forge.Change) bool { return c.Label.ID == l.ID })
	})
	current := slices.Clone(previous)
	for _, c := range edit {
		if c.Kind == forge.LabelAdded {
			current = append(current, c.Label)
		} else {
			previous = append(previous, c.Label)
		}
	}
	h.change("labels", h.labels(previous), h.labels(current))
}
