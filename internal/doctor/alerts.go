package doctor

import (
	"context"
	"fmt"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/notify"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
)

// checkAlerts goes by how the server's messages have fared: a trial one would be a change.
func checkAlerts(ctx context.Context, db *store.Store, settings config.Settings) []Check {
	if db == nil || settings.Alerts.URL == "" {
		return nil
	}
	s := section{subject: "alerts"}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	switch backlog, err := notify.ReadBacklog(ctx, db.DB, settings.Alerts.URL); {
	case err != nil:
		s.add("messages", provider.Broken, err.Error(), "see to PostgreSQL")
	case backlog.Stopped:
		s.add("messages", provider.Broken, "alerts have stopped, since NOTIFY_URL answered 410 Gone; "+console.Count(backlog.Messages)+" waiting",
			"set NOTIFY_URL to a new address, and they are sent there; to try the same one again, put #2 after it")
	case backlog.LastError != "":
		s.add("messages", provider.Warning, fmt.Sprintf("%s not taken, the oldest for %s: %s", console.Count(backlog.Messages), span(backlog.Oldest), backlog.LastError),
			"check NOTIFY_URL, NOTIFY_FORMAT, NOTIFY_SECRET and the receiver; they are sent again by themselves")
	default:
		s.pass("messages", "none is waiting to be sent again")
	}
	return s.checks
}
