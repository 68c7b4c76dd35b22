package config

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func load(env ...string) (Settings, error) {
	values := map[string]string{}
	for _, line := range env {
		name, value, _ := strings.Cut(line, "=")
		values[name] = value
	}
	return Load(func(name string) string { return values[name] })
}

func TestDefaults(t *testing.T) {
	s, err := load()
	got := fmt.Sprint(s.ListenAddr, " ", s.Window, s.ClaimTTL, s.Interval, s.FullInterval, s.Reserve, s.Access.PublicRead, " ", s.GitHub.Host, " ", s.GitLabURL)
	if want := "127.0.0.1:8080 2m0s 5m0s 15m0s 24h0m0s 10 false github.com https://gitlab.com"; err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	s, err := load("LISTEN_ADDR=9000\r", "API_KEYS= a, b ,,", "PUBLIC_READ=Yes", "BACKFILL_INTERVAL=1H 30m", "FULL_READ_INTERVAL=7d",
		"RATE_LIMIT_RESERVE=25 %", "ALLOWED_OWNERS=@acme, https://github.com/other/", "LOG_LEVEL=Debug", "LOG_FORMAT=JSON")
	got := fmt.Sprintln(s.ListenAddr, s.Access.Keys, s.Access.PublicRead, s.Interval, s.FullInterval, s.Reserve, s.Owners, s.LogLevel, s.LogFormat)
	if want := "127.0.0.1:9000 [a b] true 1h30m0s 168h0m0s 25 [acme other] DEBUG json\n"; err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestEveryWrongSettingIsNamed(t *testing.T) {
	wrong := []string{
		"RECONCILE_WINDOW=120", "CLAIM_TTL=-1s", "BACKFILL_INTERVAL=1.5d", "FULL_READ_INTERVAL=9999d", "RATE_LIMIT_RESERVE=91", "PUBLIC_READ=maybe",
		"ALLOWED_OWNERS=acme/widgets", "GITHUB_APP_ID=1", "LOG_FORMAT=xml", "LOG_LEVEL=loud", "GITHUB_API_URL=ftp://x", "PUBLIC_URL=ftp://x",
		"NOTIFY_URL=hooks.example/x", "NOTIFY_SECRET=not base64",
	}
	_, together := load(wrong...)
	for _, line := range wrong {
		name, _, _ := strings.Cut(line, "=")
		_, alone := load(line)
		for _, err := range []error{alone, together} {
			if !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s: got %v", line, err)
			}
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, text := range []string{"15m", "1 d", "366d", "367d", "0", "1e9h", "65535d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := load("BACKFILL_INTERVAL=" + text); err == nil && (s.Interval < 100*time.Millisecond || s.Interval > 366*day) {
			t.Errorf("%q was taken as %s", text, s.Interval)
		}
	})
}

func TestSecretsAreRequiredWithADatabaseOfOnesOwn(t *testing.T) {
	for env, missing := range map[string]string{
		"":                                       "",
		"DATABASE_URL=x API_KEYS=k":              "GITHUB_WEBHOOK_SECRET",
		"DATABASE_URL=x GITHUB_WEBHOOK_SECRET=s": "API_KEYS",
		"DATABASE_URL=x API_KEYS=k GITLAB_WEBHOOK_SECRET=s": "",
	} {
		s, _ := load(strings.Fields(env)...)
		if err := s.CheckSecrets(); (err == nil) != (missing == "") || (err != nil && !strings.HasPrefix(err.Error(), missing)) {
			t.Errorf("%s: got %v, want %q missing", env, err, missing)
		}
	}
}

func TestKeptSecretsLastAndStayPrivate(t *testing.T) {
	var log bytes.Buffer
	dir, logger := t.TempDir(), slog.New(slog.NewTextHandler(&log, nil))
	var first, second Settings
	if err := errors.Join(first.KeepSecrets(dir, logger), second.KeepSecrets(dir, logger)); err != nil {
		t.Fatal(err)
	}
	secret, key := first.GitHubSecrets[0], first.Access.Keys[0]
	if len(secret) < 32 || secret == key || second.GitHubSecrets[0] != secret || second.Access.Keys[0] != key {
		t.Errorf("first %q and %q, then %q and %q", secret, key, second.GitHubSecrets, second.Access.Keys)
	}
	if strings.Contains(log.String(), secret) || strings.Contains(log.String(), key) {
		t.Errorf("the log has a secret: %s", &log)
	}
	path := filepath.Join(dir, "api-key")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key's file: %v, %v", info, err)
	}
	if err := errors.Join(os.Truncate(path, 0), new(Settings).KeepSecrets(dir, logger)); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Errorf("an emptied file gave %v", err)
	}
}

func TestAKeyPastedAsItsPathIsNotRepeated(t *testing.T) {
	s, _ := load("GITHUB_APP_ID=1", "GITHUB_PRIVATE_KEY_PATH=-----BEGIN hunter2")
	if _, err := s.Sources(); !errors.Is(err, timeline.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestDeploymentFilesNameRealSettings(t *testing.T) {
	known := map[string]bool{"VERSION": true, "PGPASSWORD": true, "POSTGRES_USER": true, "POSTGRES_PASSWORD": true}
	_, _ = Load(func(name string) string { known[name] = true; return "" })
	setting := regexp.MustCompile(`(?m)^(?:#?|ENV |#Environment=| +)([A-Z][A-Z_]+)[=:]`)
	for _, file := range []string{"deploy/labeltrail.env", "deploy/labeltrail.service", "compose.yaml", "Dockerfile"} {
		text, err := os.ReadFile(filepath.Join("..", "..", file))
		found := setting.FindAllSubmatch(text, -1)
		if len(found) == 0 {
			t.Errorf("%s has no settings: %v", file, err)
		}
		for _, match := range found {
			if !known[string(match[1])] {
				t.Errorf("%s sets %s, which nothing reads", file, match[1])
			}
		}
	}
}
