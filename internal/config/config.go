// Package config reads the settings, and builds the providers from them.
package config

import (
	"cmp"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/github"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Settings is everything that the environment and flags decide.
type Settings struct {
	DatabaseURL string // empty for the private database
	DataDir     string // empty for the user's data folder
	ListenAddr  string
	PublicURL   url.URL // zero if not set; its Path is empty, or like /labeltrail
	ValkeyURL   string
	Access      access.Policy
	Owners      timeline.Owners
	Zone        *time.Location

	Window, ClaimTTL       time.Duration
	Interval, FullInterval time.Duration
	Reserve                int

	GitHub                               github.Endpoints
	GitHubSecrets, GitHubSecretsPrevious []string // the spellings of one secret each
	GitHubToken, GitHubAppID             string
	GitHubKey, GitHubKeyPath             string // the App's private key, or its file

	GitLabURL, GitLabToken string
	GitLabSecrets          []string // the spellings of one secret
	GitLabSigningToken     string

	Alerts Alerts

	LogFormat string // "json", "text", or empty to choose by where the log goes
	LogLevel  slog.Level
}

// Load reads the settings through lookup, and reports every one that is wrong.
func Load(lookup func(name string) string) (Settings, error) {
	r := reader{lookup: lookup}
	s := Settings{
		DatabaseURL: r.text("DATABASE_URL"),
		DataDir:     r.text("LABELTRAIL_DATA_DIR"),
		ListenAddr:  cmp.Or(r.text("LISTEN_ADDR"), "127.0.0.1:8080"),
		PublicURL:   r.publicURL("PUBLIC_URL"),
		ValkeyURL:   r.text("VALKEY_URL"),
		Access:      access.Policy{Keys: r.keys("API_KEYS"), ReadKeys: r.keys("READ_API_KEYS"), PublicRead: r.flag("PUBLIC_READ")},

		Window:       r.duration("RECONCILE_WINDOW", 2*time.Minute, time.Second, time.Hour),
		ClaimTTL:     r.duration("CLAIM_TTL", 5*time.Minute, 100*time.Millisecond, 72*time.Hour),
		Interval:     r.duration("BACKFILL_INTERVAL", 15*time.Minute, 100*time.Millisecond, 366*day),
		FullInterval: r.duration("FULL_READ_INTERVAL", day, time.Second, 3660*day),
		Reserve:      r.percent("RATE_LIMIT_RESERVE", 10),

		GitHubSecrets: r.secret("GITHUB_WEBHOOK_SECRET"), GitHubSecretsPrevious: r.secret("GITHUB_WEBHOOK_SECRET_PREVIOUS"),
		GitHubToken: r.token("GITHUB_TOKEN"), GitHubAppID: r.text("GITHUB_APP_ID"),
		GitHubKey: r.text("GITHUB_PRIVATE_KEY"), GitHubKeyPath: r.text("GITHUB_PRIVATE_KEY_PATH"),

		GitLabURL: cmp.Or(r.text("GITLAB_URL"), "https://gitlab.com"), GitLabToken: r.token("GITLAB_TOKEN"),
		GitLabSecrets: r.secret("GITLAB_WEBHOOK_SECRET"), GitLabSigningToken: r.text("GITLAB_SIGNING_TOKEN"),

		Alerts: r.alerts(),

		LogFormat: strings.ToLower(r.text("LOG_FORMAT")),
	}
	if _, err := strconv.ParseUint(s.ListenAddr, 10, 16); err == nil {
		s.ListenAddr = "127.0.0.1:" + s.ListenAddr
	}
	for _, owner := range r.list("ALLOWED_OWNERS") {
		// As people paste them: @acme, or the account's URL.
		owner = strings.TrimRight(owner, "/")
		if strings.Contains(owner, "://") && strings.Count(owner, "/") == 3 {
			owner = owner[strings.LastIndex(owner, "/")+1:]
		}
		if strings.ContainsAny(owner, "/ ") {
			r.fail("ALLOWED_OWNERS takes accounts or top-level groups with commas between them, and %q is not one", owner)
		}
		s.Owners = append(s.Owners, strings.TrimPrefix(owner, "@"))
	}
	if s.GitHubAppID != "" && s.GitHubKey == "" && s.GitHubKeyPath == "" {
		r.fail("GITHUB_APP_ID needs the App's key: set GITHUB_PRIVATE_KEY_PATH or GITHUB_PRIVATE_KEY")
	}
	// GITHUB_PRIVATE_KEY alone is let be: other programs use that name.
	if s.GitHubAppID == "" && s.GitHubKeyPath != "" {
		r.fail("GITHUB_PRIVATE_KEY_PATH needs GITHUB_APP_ID: set both or neither")
	}
	if slices.ContainsFunc(s.Access.ReadKeys, func(key string) bool { return slices.Contains(s.Access.Keys, key) }) {
		r.fail("READ_API_KEYS has a key that API_KEYS has too, which would let it do more than read: take it out of one")
	}
	if s.LogFormat != "" && s.LogFormat != "json" && s.LogFormat != "text" {
		r.fail("LOG_FORMAT must be json or text, not %q", s.LogFormat)
	}
	if level := cmp.Or(r.text("LOG_LEVEL"), "info"); s.LogLevel.UnmarshalText([]byte(level)) != nil {
		r.fail("LOG_LEVEL must be debug, info, warn or error, not %q", level)
	}
	var err error
	if s.Zone, err = when.ParseZone(r.text("TIME_ZONE")); err != nil {
		r.fail("TIME_ZONE: %w", err)
	}
	s.GitHub, err = github.NewEndpoints(r.text("GITHUB_API_URL"), r.text("GITHUB_GRAPHQL_URL"))
	return s, errors.Join(append(r.errs, err)...)
}

const day = 24 * time.Hour
