package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/provider"
)

const (
	// expiryNotice is how long before its end a token gets a warning.
	expiryNotice = 14 * 24 * time.Hour
	// maxBudgets is how many grants' rate limits are asked for. Each costs two requests.
	maxBudgets = 3
)

// A turn runs ask when a credential is free to be used.
type turn func(ctx context.Context, account provider.Account, ask func(context.Context) error) error

// atOnce is the turn of a person who is waiting.
func atOnce(ctx context.Context, _ provider.Account, ask func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return ask(ctx)
}

// checkCredential also reports whether the credential can be used just now.
func checkCredential(ctx context.Context, src provider.Source, settings config.Settings, take turn) (_ []Check, accepted bool) {
	s := section{subject: src.Host()}
	var found provider.Inspection
	err := take(ctx, src.Account(0), func(ctx context.Context) (err error) {
		found, err = src.(provider.Inspector).Inspect(ctx, settings.Owners)
		return err
	})
	switch left := time.Until(found.Expires); {
	case err != nil:
		s.providerFailed("credential", err)
	case !found.Expires.IsZero() && left < expiryNotice:
		s.add("credential", provider.Warning, "accepted as "+found.Identity+", but it expires on "+found.Expires.UTC().Format(time.DateOnly), "make a new token before then")
	default:
		s.pass("credential", "accepted as "+found.Identity)
	}
	// Even after a refusal, which a wrong clock can cause.
	if !found.Now.IsZero() {
		s.clock(time.Until(found.Now))
	}
	for _, f := range found.Findings {
		s.add(f.Check, f.Status, f.Detail, f.Fix)
	}
	if err != nil {
		return s.checks, false
	}
	if len(found.Grants) == 0 {
		s.budgets("", found.Budgets, settings.Reserve)
	}
	for _, grant := range found.Grants[:min(len(found.Grants), maxBudgets)] {
		var budgets map[string]provider.Usage
		err := take(ctx, src.Account(grant.Key), func(ctx context.Context) (err error) {
			budgets, err = grant.Budgets(ctx)
			return err
		})
		if err != nil {
			s.providerFailed("rate limit", err)
			break
		}
		s.budgets(" for "+grant.Owner, budgets, settings.Reserve)
	}
	return s.checks, true
}

func (s *section) budgets(whose string, budgets map[string]provider.Usage, reserve int) {
	if len(budgets) == 0 {
		s.pass("rate limit", "none was told"+whose)
	}
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		b := budgets[name]
		detail := fmt.Sprintf("%s of %s %s left%s", console.Count(b.Left), console.Count(b.Limit), name, whose)
		if b.Left*100 > b.Limit*reserve {
			s.pass("rate limit", detail)
			continue
		}
		s.rateLimited("rate limit", detail+", so reads wait for "+span(b.ResetIn),
			"if this is usual, give labeltrail a credential of its own, or lengthen BACKFILL_INTERVAL")
	}
}
