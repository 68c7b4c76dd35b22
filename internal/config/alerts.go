package config

import (
	"net/url"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Alerts say where alerts go, and which.
type Alerts struct {
	URL    string                    // empty for no alerts; a secret, as Slack's is
	Signer *standardwebhooks.Webhook // nil to send them unsigned

	Labels, Signs, Trusted []string // as typed; package notify checks them
}

// alerts reads the NOTIFY_ settings. No error repeats the URL, which is often a secret.
func (r *reader) alerts() Alerts {
	s := Alerts{URL: r.text("NOTIFY_URL"), Labels: r.list("NOTIFY_LABELS"), Signs: r.list("NOTIFY_SIGNS"), Trusted: r.list("NOTIFY_TRUST")}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
		r.fail("NOTIFY_URL must be a whole http or https URL, such as that of a Slack incoming webhook")
	}
	var err error
	if secret := r.text("NOTIFY_SECRET"); secret != "" {
		if s.Signer, err = standardwebhooks.NewWebhook(secret); err != nil {
			r.fail("NOTIFY_SECRET must be whsec_ and base64, as Standard Webhooks has it: make one with `echo whsec_$(openssl rand -base64 32)`")
		}
	}
	return s
}
