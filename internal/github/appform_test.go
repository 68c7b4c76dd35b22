package github

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheFormForANewAppAsksForWhatTheChecksNeed(t *testing.T) {
	u, err := url.Parse(NewAppURL("ghe.example", "https://tools.example/lt"))
	if err != nil {
		t.Fatal(err)
	}
	form := u.Query()
	if u.Host+u.Path != "ghe.example/settings/apps/new" || form.Get("webhook_url") != "https://tools.example/lt/webhooks/github" ||
		form.Get("pull_requests") != "read" || judgeEvents(form["events[]"]).Fix != "" || slices.Contains(form["events[]"], "installation") {
		t.Errorf("got %s", u)
	}
}

func TestTheManualHasTheFormsAddress(t *testing.T) {
	manual, err := os.ReadFile("../../docs/github.md")
	if want := NewAppURL("github.com", "https://YOUR-HOST"); err != nil || !strings.Contains(string(manual), "("+want+")") {
		t.Errorf("docs/github.md should link to %s (%v)", want, err)
	}
}
