// Package config reads the settings, and builds the providers from them.
package config

import (
	"cmp"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/github"
	"labeltrail/internal/timeline"
)

// Settings is everything that the environment and flags decide.
type Settings struct {
	DatabaseURL string // empty for the private database
	DataDir     string // empty for the user's data folder
	ListenAddr  string
	ValkeyURL   string
	Access      access.Policy
	Owners      timeline.Owners

	Window, ClaimTTL       time.Duration
	Interval, FullInterval time.Duration
	Reserve                int

	GitHub                              github.Endpoints
	GitHubSecret, GitHubSecretPrevious  string
	GitHubToken, GitHubAppID, GitHubKey string

	GitLabURL, GitLabToken           string
	GitLabSecret, GitLabSigningToken string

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
		ValkeyURL:   r.text("VALKEY_URL"),
		Access:      access.Policy{Keys: r.list("API_KEYS"), PublicRead: r.flag("PUBLIC_READ")},

		Window:       r.duration("RECONCILE_WINDOW", 2*time.Minute, time.Second, time.Hour),
		ClaimTTL:     r.duration("CLAIM_TTL", 5*time.Minute, 100*time.Millisecond, 72*time.Hour),
		Interval:     r.duration("BACKFILL_INTERVAL", 15*time.Minute, 100*time.Millisecond, 366*day),
		FullInterval: r.duration("FULL_READ_INTERVAL", day, time.Second, 3660*day),
		Reserve:      r.percent("RATE_LIMIT_RESERVE", 10),

		GitHubSecret: r.text("GITHUB_WEBHOOK_SECRET"), GitHubSecretPrevious: r.text("GITHUB_WEBHOOK_SECRET_PREVIOUS"),
		GitHubToken: r.text("GITHUB_TOKEN"), GitHubAppID: r.text("GITHUB_APP_ID"), GitHubKey: r.text("GITHUB_PRIVATE_KEY_PATH"),

		GitLabURL: cmp.Or(r.text("GITLAB_URL"), "https://gitlab.com"), GitLabToken: r.text("GITLAB_TOKEN"),
		GitLabSecret: r.text("GITLAB_WEBHOOK_SECRET"), GitLabSigningToken: r.text("GITLAB_SIGNING_TOKEN"),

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
	if (s.GitHubAppID == "") != (s.GitHubKey == "") {
		r.fail("GITHUB_APP_ID and GITHUB_PRIVATE_KEY_PATH go together: set both or neither")
	}
	if s.LogFormat != "" && s.LogFormat != "json" && s.LogFormat != "text" {
		r.fail("LOG_FORMAT must be json or text, not %q", s.LogFormat)
	}
	if level := cmp.Or(r.text("LOG_LEVEL"), "info"); s.LogLevel.UnmarshalText([]byte(level)) != nil {
		r.fail("LOG_LEVEL must be debug, info, warn or error, not %q", level)
	}
	var err error
	s.GitHub, err = github.NewEndpoints(r.text("GITHUB_API_URL"), r.text("GITHUB_GRAPHQL_URL"))
	return s, errors.Join(append(r.errs, err)...)
}

const day = 24 * time.Hour

// reader reads settings and gathers what is wrong with them.
type reader struct {
	lookup func(string) string
	errs   []error
}

func (r *reader) fail(format string, args ...any) {
	r.errs = append(r.errs, timeline.Errorf(timeline.ErrInvalid, format, args...))
}

// text drops the spaces and the CR that an env file can leave around a value.
func (r *reader) text(name string) string { return strings.TrimSpace(r.lookup(name)) }

func (r *reader) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(r.text(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (r *reader) flag(name string) bool {
	switch value := r.text(name); strings.ToLower(value) {
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off", "":
	default:
		r.fail("%s must be true or false, not %q", name, value)
	}
	return false
}

func (r *reader) duration(name string, fallback, least, most time.Duration) time.Duration {
	value := r.text(name)
	if value == "" {
		return fallback
	}
	text := strings.ToLower(strings.ReplaceAll(value, " ", ""))
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d = time.Duration(n) * day
	}
	if err != nil || d < least || d > most {
		r.fail("%s must be a duration with a unit, such as 90s, 15m, 2h or 1d, from %s to %s, not %q", name, least, most, value)
	}
	return d
}

func (r *reader) percent(name string, fallback int) int {
	value := r.text(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, "%")))
	if err != nil || n < 0 || n > 90 {
		r.fail("%s must be a percentage from 0 to 90, not %q", name, value)
	}
	return n
}
