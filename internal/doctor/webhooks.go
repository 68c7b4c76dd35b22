package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// recent is how long a refusal is worth telling of.
const recent = 24 * time.Hour

// refusals explains the outcomes that are not an acceptance.
var refusals = map[string]struct{ why, fix string }{
	"bad_signature":     {"a missing or wrong signature", "give the hook the secret in GITHUB_WEBHOOK_SECRET, GITLAB_WEBHOOK_SECRET or GITLAB_SIGNING_TOKEN, and redeliver one"},
	"owner_not_allowed": {"an owner that is not allowed", "add the owner that the server's log names to ALLOWED_OWNERS, or remove its hook"},
	"invalid":           {"a body or header that is not the provider's", "see the server's log, and check that no proxy or template alters deliveries"},
	"too_large":         {"too large a body", "see the server's log, and check the proxy"},
	"too_slow":          {"too slow a body", "check the proxy and the network"},
	"busy":              {"too many at once", "add a replica; the next read recovers their label actions"},
	"unavailable":       {"a database that did not take them", "see to PostgreSQL; the next read recovers their label actions"},
	"failed":            {"an error in storing them", "see the server's log"},
}

type outcomeRow struct {
	Platform   timeline.Platform
	Outcome    string
	Deliveries int64
	Age        time.Duration
}

func (o outcomeRow) refused() bool { _, ok := refusals[o.Outcome]; return ok }

// checkWebhooks tells of each platform that is set up, or has been heard from.
func checkWebhooks(ctx context.Context, db *store.Store, settings config.Settings) []Check {
	s := section{subject: "webhooks"}
	if db == nil {
		s.skip("deliveries", "they are counted in the database, once it is ready")
		return s.checks
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	rows, err := pg.List(ctx, db.DB, pgx.RowToStructByPos[outcomeRow],
		`SELECT platform, outcome, deliveries, greatest(now() - last_at, '0') FROM lt_webhook_outcomes ORDER BY last_at DESC`)
	if err != nil {
		s.add("deliveries", provider.Broken, err.Error(), "see to PostgreSQL")
		return s.checks
	}
	// The private database's server makes a secret for GitHub if none is set.
	s.platform("GitHub", timeline.GitHub, rows, settings.GitHubSecrets != nil || settings.DatabaseURL == "")
	s.platform("GitLab", timeline.GitLab, rows, settings.GitLabSecrets != nil || settings.GitLabSigningToken != "")
	return s.checks
}

// platform takes rows newest first. Anyone can send a request to be refused, so refusals
// count as broken only where a secret is set and has never let a delivery in.
func (s *section) platform(name string, platform timeline.Platform, rows []outcomeRow, hasSecret bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(o outcomeRow) bool { return o.Platform != platform || (o.refused() && o.Age > recent) })
	accepted := slices.IndexFunc(rows, func(o outcomeRow) bool { return !o.refused() })
	switch {
	case accepted >= 0:
		s.pass(name, "the last was accepted "+span(rows[accepted].Age)+" ago")
	case len(rows) == 0 && hasSecret:
		s.skip(name, "none has come yet; without them, changes wait for the next read")
	}
	for i, o := range rows {
		if !o.refused() {
			continue
		}
		status, since := provider.Warning, ""
		if accepted < 0 && hasSecret {
			status, since = provider.Broken, ", and none was ever accepted"
		} else if accepted > i {
			since = ", and none accepted since"
		}
		r := refusals[o.Outcome]
		s.add(name, status, fmt.Sprintf("%s refused for %s, the last %s ago%s", console.Count(o.Deliveries), r.why, span(o.Age), since), r.fix)
	}
}

// checkDeliveryLog asks the provider, which also knows of the deliveries that never reached us.
func checkDeliveryLog(ctx context.Context, src provider.Source) []Check {
	log, ok := src.(provider.Redeliverer)
	if !ok {
		return nil
	}
	s := section{subject: src.Host()}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	attempts, _, err := log.Attempts(ctx, time.Time{}, "")
	failed := len(slices.DeleteFunc(slices.Clone(attempts), func(a provider.Attempt) bool { return a.Succeeded }))
	detail := fmt.Sprintf("%d of the App's last %d deliveries failed", failed, len(attempts))
	const fix = "see the replies under Advanced in the App's settings, and check that the server is up and can be reached at the webhook address"
	switch {
	case err != nil:
		s.providerFailed("delivery log", err)
	case len(attempts) == 0:
		s.pass("delivery log", "empty")
	case failed == len(attempts):
		s.add("delivery log", provider.Broken, detail, fix)
	case !attempts[0].Succeeded:
		s.add("delivery log", provider.Warning, detail+", the newest among them", fix)
	default:
		s.pass("delivery log", detail)
	}
	return s.checks
}
