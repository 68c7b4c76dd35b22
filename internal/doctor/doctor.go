// Package doctor checks a deployment against its real database, providers and Valkey,
// and says how to mend what it finds. The checks change nothing.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// checkTimeout bounds each check. It is past the 10 s after which the providers give up.
const checkTimeout = 12 * time.Second

// Options say what to check.
type Options struct {
	Settings config.Settings
	// Repo is the repository to try each kind of query on. If it is zero, or of another
	// provider, a tracked one is taken.
	Repo timeline.Ref
	// Connect opens the database, whatever its schema.
	Connect func(context.Context) (*store.Store, error)
}

// Report is every check, in a fixed order.
type Report struct {
	OK     bool    `json:"ok"` // nothing is broken
	Checks []Check `json:"checks"`
}

// Run makes all the checks.
func Run(ctx context.Context, o Options) Report {
	sources, settings := checkSettings(o.Settings, o.Repo)
	db, database := checkDatabase(ctx, o)

	// Each of these may wait for a host that does not answer, so they wait together.
	groups := make([][]Check, len(sources)+3)
	var wg sync.WaitGroup
	for i, src := range sources {
		wg.Go(func() { groups[i] = checkProvider(ctx, src, db, o) })
	}
	wg.Go(func() {
		groups[len(sources)] = append(checkWebhooks(ctx, db, o.Settings), checkAlerts(ctx, db, o.Settings)...)
	})
	wg.Go(func() { groups[len(sources)+1] = checkValkey(ctx, o.Settings.ValkeyURL) })
	wg.Go(func() { groups[len(sources)+2] = checkWaitingRows(ctx, db) })
	wg.Wait()

	checks := slices.Concat(settings, database, slices.Concat(groups...))
	return Report{OK: !slices.ContainsFunc(checks, Check.Broken), Checks: checks}
}

func checkProvider(ctx context.Context, src provider.Source, db *store.Store, o Options) []Check {
	checks, accepted := checkCredential(ctx, src, o.Settings, atOnce)
	if !accepted {
		return append(checks, Check{Subject: src.Host(), Name: "queries", Status: provider.Skipped, Detail: notTried("credential")})
	}
	return slices.Concat(checks, checkDeliveryLog(ctx, src), checkQueries(ctx, src, db, o))
}
