package config

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/timeline"
)

func TestQuotesAndHeaderPrefixesAreDropped(t *testing.T) {
	s, err := load(`DATABASE_URL="postgres://db/x"`+"\r", `PUBLIC_READ='true'`, `ALLOWED_OWNERS="acme", "other"`, `VALKEY_URL=""`,
		`GITHUB_TOKEN="Bearer ghp_1"`, `GITLAB_TOKEN=PRIVATE-TOKEN: glpat-2`, `BACKFILL_INTERVAL="5m"`)
	got := fmt.Sprintln(s.DatabaseURL, s.Access.PublicRead, s.Owners, s.ValkeyURL == "", s.GitHubToken, s.GitLabToken, s.Interval)
	if want := "postgres://db/x true [acme other] true ghp_1 glpat-2 5m0s\n"; err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestKeysAreAcceptedWithOrWithoutTheirQuotes(t *testing.T) {
	for value, want := range map[string]string{
		`"a,b"`: `[a b "a b"]`, `'a','b'`: `[a b 'a' 'b']`, `Bearer a`: `[a Bearer a]`, `"a,"`: `[a "a]`, `""`: `[]`, `to"ken`: `[to"ken]`,
	} {
		if s, _ := load("API_KEYS=" + value); fmt.Sprint(s.Access.Keys) != want {
			t.Errorf("%s gave %v, want %s", value, s.Access.Keys, want)
		}
	}
}

func TestWebhookSecretsAreAcceptedWithOrWithoutTheirQuotes(t *testing.T) {
	s, _ := load(`GITHUB_WEBHOOK_SECRET="s"`, `GITHUB_WEBHOOK_SECRET_PREVIOUS=""`, `GITLAB_WEBHOOK_SECRET="s"`)
	hub, lab, err := s.Webhooks()
	if err != nil {
		t.Fatal(err)
	}
	body := []byte("{}")
	for secret, accepted := range map[string]bool{`s`: true, `"s"`: true, `""`: false, ``: false} {
		header := http.Header{
			"X-Hub-Signature-256": {fakegithub.Sign(secret, body)}, "X-Github-Event": {"ping"}, "X-Github-Delivery": {"1"},
			"Content-Type": {"application/json"}, "X-Gitlab-Token": {secret},
		}
		if _, err := hub.Parse(header, body); (err == nil) != accepted {
			t.Errorf("GitHub with %s: %v", secret, err)
		}
		if err := lab.Screen(header); (err == nil) != accepted {
			t.Errorf("GitLab with %s: %v", secret, err)
		}
	}
}

func TestTheAppsKeyInAVariable(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	key := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
	sources := func(value string) error {
		s, err := load("GITHUB_APP_ID=1", "GITHUB_PRIVATE_KEY="+value)
		_, sourcesErr := s.Sources()
		return errors.Join(err, sourcesErr)
	}
	for _, newline := range []string{"\n", "\r\n", `\n`, `\r\n`, `\\n`, " ", ""} {
		if err := sources(`"` + strings.ReplaceAll(key, "\n", newline) + `"`); err != nil {
			t.Errorf("with %q for newlines: %v", newline, err)
		}
	}
	if err := sources(base64.StdEncoding.EncodeToString([]byte(key))); err != nil {
		t.Errorf("in base64: %v", err)
	}
	for value, want := range map[string]string{key[:200]: "cut short", "/etc/app.pem": "GITHUB_PRIVATE_KEY_PATH", key[:200] + key[400:]: ".pem file"} {
		if err := sources(value); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key[40:60]) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPublicURL(t *testing.T) {
	for value, want := range map[string]string{
		"": "", "/": "", "/lt/": "/lt", "Tools.example/a/lt/": "https://tools.example/a/lt", "HTTP://tools.example:81": "http://tools.example:81",
		"https://x/api/lt": "https://x/api/lt", "https://x/issues-log": "https://x/issues-log",
	} {
		if s, err := load("PUBLIC_URL=" + value); err != nil || s.PublicURL.String() != want {
			t.Errorf("%s gave %s, %v; want %s", value, &s.PublicURL, err, want)
		}
	}
	for _, value := range []string{"https://u:p@x", "https://x/?a", "https://x/a b", "https://x/../a", "//x/lt", "https://x/api", "https://x/issues/lt", "https://x/webhooks/github"} {
		if _, err := load("PUBLIC_URL=" + value); !errors.Is(err, timeline.ErrInvalid) {
			t.Errorf("%s gave %v", value, err)
		}
	}
}
