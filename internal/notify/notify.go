// Package notify posts each new sign of gaming to a URL, once.
//
// A merge queues the rows that have settled or gained a sign, in its own transaction, and a
// rename queues itself. So nothing is searched for, and what was known before, or is only
// derived again, is never queued. A replica claims an entry, asks package query for its signs,
// and commits together the message and the note that those signs are announced.
// That commit counts only if the claim still stands, so no sign gets two messages. A message
// is posted until it is accepted; if a reply is lost, it comes again under the same webhook-id.
//
// Replicas take turns at the receiver through its row of lt_alert_receivers. Messages are no River
// jobs, since each of those has a wait of its own, and here all share one.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

// Notifier finds new signs and sends them.
type Notifier struct {
	Settings
	Store   *store.Store
	Answers *query.Answers
	Hosts   provider.Hosts
	Log     *slog.Logger
}

const (
	lookEvery = time.Second
	// Merges go on queueing for onFor after the last server with NOTIFY_URL has stopped.
	onFor, renewEvery = 7 * 24 * time.Hour, time.Hour
)

// TurnOn has the merges of every process queue their rows. Call it before this one's begin.
func (n *Notifier) TurnOn(ctx context.Context) error { return n.Store.TurnAlertsOn(ctx, onFor) }

// Run makes messages of what is queued and posts them, until ctx ends. Any number of replicas may.
func (n *Notifier) Run(ctx context.Context) {
	if n.URL == "" {
		return
	}
	renew := time.NewTicker(renewEvery)
	defer renew.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-renew.C:
			err = n.TurnOn(ctx)
		case <-time.After(lookEvery):
			err = errors.Join(n.lookAtRows(ctx), n.lookAtRenames(ctx), n.giveUpOld(ctx), n.sendNext(ctx))
		}
		if err != nil && ctx.Err() == nil && !pg.Unavailable(err) {
			n.Log.Error("announce signs", "error", err)
		}
	}
}

const (
	// claimFor is how long an entry is left to the replica that claimed it.
	claimFor = 30 * time.Second
	// holdFor is how long an action's message waits to be whole, before the settled part goes.
	holdFor = time.Hour
)

// whileHeld spaces out the looks at an entry that has been held for so long.
func whileHeld(waited time.Duration) time.Duration { return max(waited/8, lookEvery/2) }
