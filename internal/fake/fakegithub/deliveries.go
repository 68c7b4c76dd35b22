package fakegithub

import (
	"net/http"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

const (
	// firstAttemptID is past 2^53, as real ones are.
	firstAttemptID = 3_800_000_000_000_000_001
	retention      = 3 * 24 * time.Hour
	// keptBodies is how long a success stays redeliverable, which bounds memory.
	keptBodies = 2000
)

type attempt struct {
	forge.Delivery
	at     time.Time
	status int
}

func (a attempt) succeeded() bool { return a.status/100 == 2 }

func (s *Server) logAttempt(r forge.Result) {
	if r.Lost && s.Behaviour().UnlistLost || r.Delivery.Header.Get("X-GitHub-Event") == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deliveries = append(s.deliveries, attempt{r.Delivery, s.world.Clock.Now(), r.Status})
	if i := len(s.deliveries) - 1 - keptBodies; i >= 0 && s.deliveries[i].succeeded() {
		s.deliveries[i].Body, s.deliveries[i].Header = nil, nil
	}
}

func (s *Server) expired(a attempt) bool { return s.world.Clock.Now().Sub(a.at) > retention }

// listDeliveries lists attempts, newest first.
func (s *Server) listDeliveries(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := c.r.URL.Query()
	i := len(s.deliveries) - 1
	if q.Has("cursor") {
		id, _ := strconv.ParseInt(q.Get("cursor"), 10, 64)
		if id < firstAttemptID || id > firstAttemptID+int64(i) {
			refuse(c.w, http.StatusBadRequest, "Invalid cursor")
			return
		}
		i = int(id - firstAttemptID)
	}
	s.write(c, http.StatusOK, func(d *doc) {
		d.array("", func() {
			for room := c.perPage(); i >= 0 && !s.expired(s.deliveries[i]); i-- {
				a, id := s.deliveries[i], firstAttemptID+int64(i)
				if q.Has("status") && a.succeeded() != (q.Get("status") == "success") {
					continue
				}
				if room--; room < 0 {
					c.w.Header().Set("Link", c.link("next", "cursor", id))
					return
				}
				d.attempt(id, a)
			}
		})
	})
}

func (d *doc) attempt(id int64, a attempt) {
	optional := func(name string, v int64) {
		if v == 0 {
			d.raw(name, "null")
		} else {
			d.number(name, v)
		}
	}
	status := "Invalid HTTP Response: " + strconv.Itoa(a.status)
	if a.succeeded() {
		status = "OK"
	} else if a.status == 0 {
		status = "failed to connect to host"
	}
	d.object("", func() {
		d.number("id", id)
		d.text("guid", a.ID)
		d.time("delivered_at", a.at)
		d.flag("redelivery", a.Redelivery)
		d.raw("duration", "0.02")
		d.text("status", status)
		d.number("status_code", int64(a.status))
		d.text("event", a.Event)
		if a.Action == "" {
			d.raw("action", "null")
		} else {
			d.text("action", a.Action)
		}
		optional("installation_id", a.InstallationID)
		optional("repository_id", a.RepoID)
		d.raw("throttled_at", "null")
	})
}

// redeliver queues the delivery again, under the same GUID and the same policy.
func (s *Server) redeliver(c *call) {
	var a attempt
	s.mu.Lock()
	if id := c.pathNumber("attempt"); id >= firstAttemptID && id-firstAttemptID < int64(len(s.deliveries)) {
		a = s.deliveries[id-firstAttemptID]
	}
	s.mu.Unlock()
	if a.Body == nil || s.expired(a) {
		refuse(c.w, http.StatusNotFound, "Not Found")
		return
	}
	a.Redelivery = true
	s.opts.Courier.Post(a.Delivery)
	reply(c.w, http.StatusAccepted, struct{}{})
}
