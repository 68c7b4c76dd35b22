package config

import (
	"net/url"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"labeltrail/internal/notify"
	"labeltrail/internal/query"
)

// alerts reads the NOTIFY_ settings. No error repeats the URL, which is often a secret.
func (r *reader) alerts() notify.Settings {
	s := notify.Settings{URL: r.text("NOTIFY_URL")}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
		r.fail("NOTIFY_URL must be a whole http or https URL, such as that of a Slack incoming webhook")
	}
	var err error
	if secret := r.text("NOTIFY_SECRET"); secret != "" {
		if s.Signer, err = standardwebhooks.NewWebhook(secret); err != nil {
			r.fail("NOTIFY_SECRET must be whsec_ and base64, as Standard Webhooks has it: make one with `echo whsec_$(openssl rand -base64 32)`")
		}
	}
	typed := query.TypedFilter{Signs: r.list("NOTIFY_SIGNS"), Trusted: r.list("NOTIFY_TRUST")}
	for _, label := range r.list("NOTIFY_LABELS") {
		if strings.ContainsAny(label, "*?") {
			typed.Globs = append(typed.Globs, label)
		} else {
			typed.Labels = append(typed.Labels, label)
		}
	}
	if s.Filter, err = typed.Parse(time.Time{}); err != nil {
		r.fail("NOTIFY_SIGNS, NOTIFY_LABELS or NOTIFY_TRUST: %w", err)
	}
	return s
}
