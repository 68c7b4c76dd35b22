package notify

import (
	"strings"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// Settings are the NOTIFY_ settings, with their filter parsed.
type Settings struct {
	config.Alerts
	Filter query.Filter // by label, sign and trust
}

// ParseSettings checks the settings that choose which alerts are sent.
func ParseSettings(alerts config.Alerts) (Settings, error) {
	typed := query.TypedFilter{Signs: alerts.Signs, Trusted: alerts.Trusted}
	for _, label := range alerts.Labels {
		if strings.ContainsAny(label, "*?") {
			typed.Globs = append(typed.Globs, label)
		} else {
			typed.Labels = append(typed.Labels, label)
		}
	}
	filter, err := typed.Parse(time.Time{})
	if err != nil {
		return Settings{}, timeline.Errorf(timeline.ErrInvalid, "NOTIFY_SIGNS, NOTIFY_LABELS or NOTIFY_TRUST: %w", err)
	}
	return Settings{alerts, filter}, nil
}
