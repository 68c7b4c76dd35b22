package config

import (
	"net/url"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Alerts say where alerts go, and which.
type Alerts struct {
	URL    string                    // empty for no alerts; a secret, as Slack's is
	Signer *standardwebhooks.Webhook // nil to send them unsigned
	Format AlertFormat

	Labels, Signs, Trusted []string // as typed; package notify checks them
}

// AlertFormat is the shape of body that a receiver takes.
type AlertFormat string

// The formats. Slack's also has the signs themselves, for a program.
const (
	Slack      AlertFormat = "slack"
	Discord    AlertFormat = "discord"
	GoogleChat AlertFormat = "google-chat"
)

// formatOf returns the format that an address is known to need.
func formatOf(u *url.URL) AlertFormat {
	switch host := "." + strings.ToLower(u.Hostname()); {
	case host == ".chat.googleapis.com":
		return GoogleChat
	case (strings.HasSuffix(host, ".discord.com") || strings.HasSuffix(host, ".discordapp.com")) && !strings.HasSuffix(u.Path, "/slack"):
		return Discord
	}
	return Slack
}

// alerts reads the NOTIFY_ settings. No error repeats the URL, which is often a secret.
func (r *reader) alerts() Alerts {
	s := Alerts{URL: r.text("NOTIFY_URL"), Labels: r.list("NOTIFY_LABELS"), Signs: r.list("NOTIFY_SIGNS"), Trusted: r.list("NOTIFY_TRUST")}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
		r.fail("NOTIFY_URL must be a whole http or https URL, such as that of a Slack incoming webhook")
	} else {
		s.Format = formatOf(u)
	}
	switch format := AlertFormat(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(r.text("NOTIFY_FORMAT")))); format {
	case "":
	case Slack, Discord, GoogleChat:
		s.Format = format
	default:
		r.fail("NOTIFY_FORMAT must be %s, %s or %s", Slack, Discord, GoogleChat)
	}
	var err error
	if secret := r.text("NOTIFY_SECRET"); secret != "" {
		if s.Signer, err = standardwebhooks.NewWebhook(secret); err != nil {
			r.fail("NOTIFY_SECRET must be whsec_ and base64, as Standard Webhooks has it: make one with `echo whsec_$(openssl rand -base64 32)`")
		}
	}
	return s
}
