package gitlab

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

var (
	signingKey   = []byte("0123456789abcdef0123456789abcdef")
	signingToken = "whsec_" + base64.StdEncoding.EncodeToString(signingKey)
)

func header(pairs ...string) http.Header {
	h := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		h.Set(pairs[i], pairs[i+1])
	}
	return h
}

func TestHost(t *testing.T) {
	for input, want := range map[string]string{
		"": "gitlab.com", " HTTPS://WWW.GitLab.com:443/\r\n": "gitlab.com", "gitlab.com/api/v4/": "gitlab.com",
		"http://Git.Example.org:8080/Tools/GitLab/": "git.example.org:8080/tools/gitlab", "http://[::1]:80": "[::1]",
		"ftp://example.org": "", "https://": "", "https://me:hunter2@example.org": "", "example.org?private_token=hunter2": "",
		"github.com": "", "https://gitlab.com/acme/widgets": "", "https://exa mple.org": "",
	} {
		got, err := Host(input)
		if got != want || (want == "") != errors.Is(err, timeline.ErrInvalid) || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("Host(%q) = %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestAuthentication(t *testing.T) {
	body := []byte(`{"object_kind":"push"}`)
	signed := func(key []byte, age time.Duration, pairs ...string) http.Header {
		at := time.Now().Add(-age)
		return header(append([]string{
			"webhook-id", "id-1", "webhook-timestamp", strconv.FormatInt(at.Unix(), 10),
			"webhook-signature", "v1,b2xk " + fakegitlab.Sign(key, "id-1", at, body),
		}, pairs...)...)
	}
	for _, c := range []struct {
		name, secret, signing string
		header                http.Header
		refusal               string
	}{
		{"neither is set", "", "", header("X-Gitlab-Token", ""), "GITLAB_WEBHOOK_SECRET or GITLAB_SIGNING_TOKEN"},
		{"a blank secret", " \n", "", header(), "GITLAB_WEBHOOK_SECRET or"},
		{"secret", "s3cret\r\n", "", header("X-Gitlab-Token", "s3cret", "webhook-id", "unsigned"), ""},
		{"wrong secret", "s3cret", "", header("X-Gitlab-Token", "s3cre"), "X-Gitlab-Token"},
		{"signed", "", signingToken, signed(signingKey, 4*time.Minute), ""},
		{"wrong key", "", signingToken, signed([]byte("other"), 0), "webhook-signature is wrong"},
		{"another id", "", signingToken, signed(signingKey, 0, "webhook-id", "id-2"), "webhook-signature is wrong"},
		{"stale", "", signingToken, signed(signingKey, 6*time.Minute), "webhook-timestamp"},
		{"early", "", signingToken, signed(signingKey, -6*time.Minute), "webhook-timestamp"},
		{"both", "s3cret", signingToken, signed(signingKey, 0, "X-Gitlab-Token", "s3cret"), ""},
		{"both, signed only", "s3cret", signingToken, signed(signingKey, 0), "X-Gitlab-Token"},
		{"both, secret only", "s3cret", signingToken, header("X-Gitlab-Token", "s3cret"), "missing"},
	} {
		w, err := NewWebhook(testHost, c.signing, c.secret)
		if err != nil {
			t.Fatal(err)
		}
		_, err = w.Parse(c.header, body)
		if (err == nil) != (c.refusal == "") || (err != nil && (!errors.Is(err, provider.ErrSignature) || !strings.Contains(err.Error(), c.refusal))) {
			t.Errorf("%s: got %v, want refusal %q", c.name, err, c.refusal)
		}
	}
	for _, token := range []string{"c2VjcmV0", "whsec_", "whsec_not base64"} {
		if _, err := NewWebhook(testHost, token); !errors.Is(err, timeline.ErrInvalid) {
			t.Errorf("signing token %q: got %v, want it refused", token, err)
		}
	}
}

func TestDeliveryID(t *testing.T) {
	if got := deliveryID(header("webhook-id", "a", "Idempotency-Key", "b"), nil); got != "a" {
		t.Errorf("with both headers: %q", got)
	}
	if got := deliveryID(header("Idempotency-Key", "b", "X-Gitlab-Webhook-UUID", "c"), nil); got != "b" {
		t.Errorf("with Idempotency-Key: %q", got)
	}
	old := func(uuid, body string) string {
		return deliveryID(header("X-Gitlab-Webhook-UUID", uuid, "X-Gitlab-Event-UUID", "shared"), []byte(body))
	}
	if old("1", "x") != old("2", "x") || old("1", "x") == old("1", "y") {
		t.Error("without either header, the body alone must decide")
	}
	for _, id := range []string{strings.Repeat("k", 5000), "\xff"} {
		if got := deliveryID(header("Idempotency-Key", id), nil); len(got) > maxID || got != timeline.Text(got) {
			t.Errorf("id %q cannot be stored", got)
		}
	}
}
