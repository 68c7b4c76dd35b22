package config

import (
	"strings"
	"testing"
)

func TestTheAlertFormatFollowsTheAddressUnlessSet(t *testing.T) {
	for _, c := range []struct {
		url, typed string
		want       AlertFormat
	}{
		{"https://hooks.example/x", "", Slack},
		{"https://hooks.example/x", "Google Chat", GoogleChat},
		{"https://discord.com/api/webhooks/1/x", "", Discord},
		{"https://discord.com/api/webhooks/1/x/slack", "", Slack},
		{"https://chat.googleapis.com/v1/spaces/x/messages?key=y", "", GoogleChat},
		{"https://hooks.example/x", "teams", ""},
	} {
		s, err := Load(func(name string) string {
			return map[string]string{"NOTIFY_URL": c.url, "NOTIFY_FORMAT": c.typed}[name]
		})
		if refused := err != nil && strings.Contains(err.Error(), "NOTIFY_FORMAT"); refused != (c.want == "") || (!refused && s.Alerts.Format != c.want) {
			t.Errorf("%+v: got %q, %v", c, s.Alerts.Format, err)
		}
	}
}
