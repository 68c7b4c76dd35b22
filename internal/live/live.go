// Package live takes webhook deliveries.
//
// Every route passes through one seam: signature, owner allowlist, claim, handler,
// completion. Providers do not retry, and an operator may redeliver days later, so a
// delivery must take effect once whenever the process dies:
//
//   - A handler that fits one transaction commits the claim with its effect. Either both
//     stand or neither does.
//   - A longer one commits a pending claim, works in steps that are harmless to repeat,
//     and marks the claim done. If it dies, the claim expires and a redelivery takes over.
//
// The reply is 202 only after the commit.
package live

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"labeltrail/internal/httperr"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	// storeTimeout answers 503 just before a provider's own 10 s are up.
	storeTimeout = 9 * time.Second
	// relabelInline is how long a rename's reply waits for label_events to follow.
	relabelInline = time.Second
	sweepEvery    = time.Minute
	maxDeliveryID = 200
	maxSightings  = 10_000
)

// Config sets up a Receiver.
type Config struct {
	Store         *store.Store
	Gate          *Gate // nil for none
	AllowedOwners timeline.Owners
	ClaimTTL      time.Duration
	Log           *slog.Logger
	// Observe is told each delivery's outcome and how long it took.
	Observe func(platform timeline.Platform, outcome string, took time.Duration)
}

// Receiver stores deliveries.
type Receiver struct {
	Config
	bodies  *bodies
	batcher *batcher
}

// New returns a Receiver.
func New(c Config) *Receiver {
	return &Receiver{Config: c, bodies: newBodies(), batcher: newBatcher(c.Store)}
}

// Run sweeps expired claims, carries new names into label_events, and frees the locks of
// suspended replicas, until ctx ends.
func (rc *Receiver) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() {
		rc.every(ctx, sweepEvery, "sweep claims", func() error { _, err := rc.Store.SweepClaims(ctx); return err })
	})
	wg.Go(func() {
		rc.every(ctx, time.Second, "relabel", func() error { return rc.Store.RelabelAll(ctx, time.Hour) })
	})
	wg.Go(func() {
		rc.every(ctx, pg.StallTime/6, "end stalled sessions", func() error { return rc.Store.DB.EndStalled(ctx, pg.StallTime) })
	})
	wg.Wait()
}

func (rc *Receiver) every(ctx context.Context, period time.Duration, what string, work func() error) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		// An outage shows in health and in every delivery; it need not fill the log too.
		if err := work(); err != nil && ctx.Err() == nil && !pg.Unavailable(err) {
			rc.Log.Error(what, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// answer is the reply to a delivery, and its outcome for the metrics.
type answer struct {
	outcome string
	status  int
	body    string // JSON for a success, else the message
}

var (
	accepted  = `{"accepted":true}`
	repeated  = `{"accepted":false}`
	byOutcome = map[store.Outcome]answer{
		store.Stored:     {"stored", http.StatusAccepted, accepted},
		store.Repeat:     {"repeat", http.StatusAccepted, repeated},
		store.Untracked:  {"untracked", http.StatusAccepted, `{"accepted":false,"reason":"the repository is untracked"}`},
		store.InProgress: {"in_progress", http.StatusConflict, "this delivery is being handled and may yet fail: redeliver it once CLAIM_TTL has passed"},
	}
)

// Handler returns the route for one platform's webhooks.
func (rc *Receiver) Handler(hook provider.Webhook) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		a := rc.receive(hook, w, r)
		if a.status == http.StatusAccepted {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(a.status)
			_, _ = io.WriteString(w, a.body)
		} else {
			httperr.Write(w, a.status, a.body)
		}
		rc.Observe(hook.Platform(), a.outcome, time.Since(start))
	})
}

func (rc *Receiver) receive(hook provider.Webhook, w http.ResponseWriter, r *http.Request) answer {
	var memory permit
	defer memory.release()
	d, err := rc.parse(hook, w, r, &memory)
	if d.Account == nil { // only a list of repositories stays as large as its body
		memory.release()
	}
	if err != nil {
		a := refusal(err)
		rc.Log.Warn("delivery refused", "platform", hook.Platform(), "status", a.status, "reason", a.body)
		return a
	}
	if !d.HasEffect() {
		return answer{"ignored", http.StatusAccepted, accepted}
	}
	if !rc.allows(d) {
		rc.Log.Warn("delivery refused: its owner is not in ALLOWED_OWNERS", "delivery", d.ID, "owner", d.Owner)
		if status := hook.RefusalStatus(); status != http.StatusAccepted {
			return answer{"owner_not_allowed", status, "the owner " + strconv.Quote(d.Owner) + " is not in ALLOWED_OWNERS: add it, then redeliver"}
		}
		return answer{"owner_not_allowed", http.StatusAccepted, `{"accepted":false,"reason":"the owner is not in ALLOWED_OWNERS"}`}
	}

	// A provider that hangs up has still handed the delivery over.
	ctx := context.WithoutCancel(r.Context())
	pass := rc.Gate.enter(ctx, d)
	if pass.done {
		return answer{"repeat_at_gate", http.StatusAccepted, repeated}
	}
	outcome, err := rc.store(ctx, d)
	if err != nil {
		rc.Log.Error("delivery not stored", "platform", d.Platform, "delivery", d.ID, "repo", d.Repo.FullName, "error", err)
		if pg.ReadOnly(err) {
			return answer{"unavailable", http.StatusServiceUnavailable, "the database is read-only: redeliver it later"}
		}
		if pg.Unavailable(err) || pg.Contended(err) || errors.Is(err, store.ErrClaimLost) {
			return answer{"unavailable", http.StatusServiceUnavailable, "the database did not take the delivery: redeliver it later"}
		}
		return answer{"failed", http.StatusInternalServerError, "the delivery could not be stored: see the server's log, then redeliver it"}
	}
	if outcome == store.Stored || outcome == store.Repeat {
		pass.markDone(ctx)
	}
	rc.Log.Debug("delivery", "platform", d.Platform, "delivery", d.ID, "repo", d.Repo.FullName, "outcome", outcome)
	return byOutcome[outcome]
}

func (rc *Receiver) parse(hook provider.Webhook, w http.ResponseWriter, r *http.Request, memory *permit) (d timeline.Delivery, err error) {
	if r.ContentLength > maxBody {
		return d, errTooLarge
	}
	if err := hook.Screen(r.Header); err != nil {
		return d, err
	}
	err = rc.bodies.with(w, r, memory, func(body []byte) (err error) {
		d, err = hook.Parse(r.Header, body)
		return err
	})
	if err == nil && (len(d.ID) > maxDeliveryID || strings.ContainsFunc(d.ID, func(r rune) bool { return r < ' ' || r > '~' })) {
		err = timeline.Errorf(timeline.ErrInvalid, "the delivery id must be at most %d printable ASCII characters", maxDeliveryID)
	}
	if err == nil && d.Target != nil && len(d.Target.Sightings) > maxSightings {
		return timeline.Delivery{}, timeline.Errorf(provider.ErrTooLarge, "the delivery changes over %d labels: leave them to the next read", maxSightings)
	}
	return d, err
}

func refusal(err error) answer {
	switch {
	case errors.Is(err, provider.ErrSignature):
		return answer{"bad_signature", http.StatusUnauthorized, err.Error()}
	case errors.Is(err, provider.ErrTooLarge):
		return answer{"too_large", http.StatusRequestEntityTooLarge, err.Error()}
	case errors.Is(err, errTooSlow):
		return answer{"too_slow", http.StatusRequestTimeout, err.Error()}
	case errors.Is(err, errBusy):
		return answer{"busy", http.StatusServiceUnavailable, err.Error()}
	}
	return answer{"invalid", http.StatusBadRequest, err.Error()}
}

// allows checks the allowlist. A change of owner counts under the former name too, so
// that a history is not left under a name that someone else can take.
func (rc *Receiver) allows(d timeline.Delivery) bool {
	var former string
	if d.Account != nil {
		former = d.Account.RenamedFrom
	} else if d.RepoChange != nil {
		former, _, _ = strings.Cut(d.RepoChange.RenamedFrom, "/")
	}
	return rc.AllowedOwners.Allow(d.Owner, former)
}

// store claims a delivery and applies it.
func (rc *Receiver) store(ctx context.Context, d timeline.Delivery) (outcome store.Outcome, err error) {
	switch {
	case d.Target != nil:
		return rc.batcher.deliver(d)
	case d.Account != nil:
		outcome, err = rc.storeInSteps(ctx, d)
	default:
		limited, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		outcome, err = rc.Store.DeliverChange(limited, d)
	}
	if outcome == store.Stored && err == nil {
		limited, cancel := context.WithTimeout(ctx, 2*relabelInline)
		defer cancel()
		_ = rc.Store.RelabelAll(limited, relabelInline) // Run does whatever is left, and reports its errors
	}
	return outcome, err
}

func (rc *Receiver) storeInSteps(ctx context.Context, d timeline.Delivery) (store.Outcome, error) {
	limited, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	claim, outcome, err := rc.Store.Claim(limited, d, rc.ClaimTTL)
	if err != nil || outcome != store.Stored {
		return outcome, err
	}
	// Once begun it is worth finishing, even after the provider has stopped waiting.
	work, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err = rc.Store.ChangeAccount(work, claim, d); err == nil {
		err = rc.Store.Complete(work, claim)
	}
	if err != nil {
		courtesy, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = rc.Store.Release(courtesy, claim) // if this fails too, the claim expires
	}
	return outcome, err
}
