package config

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/github"
	"labeltrail/internal/gitlab"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Backfill returns the service that reads whichever providers have credentials. An App
// is preferred to a token, which a CI job or a shell may set for its own ends.
func (s Settings) Backfill(db *store.Store, log *slog.Logger) (*backfill.Service, error) {
	service := &backfill.Service{Store: db, Schedule: schedule.New(db), Owners: s.Owners, Log: log, Interval: s.Interval, FullInterval: s.FullInterval, Reserve: s.Reserve}
	if s.GitHubAppID != "" {
		key, err := os.ReadFile(s.GitHubKey)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			// Not the path itself: the key may have been pasted in its place.
			return nil, timeline.Errorf(timeline.ErrInvalid, "GITHUB_PRIVATE_KEY_PATH must be the path of a readable .pem file: %w", pathErr.Err)
		}
		app, err := github.NewApp(s.GitHub, s.GitHubAppID, key)
		if err != nil {
			return nil, err
		}
		service.Sources = append(service.Sources, app)
	} else if s.GitHubToken != "" {
		service.Sources = append(service.Sources, github.NewSource(s.GitHub, s.GitHubToken))
	}
	if s.GitLabToken != "" {
		source, err := gitlab.NewSource(s.GitLabURL, s.GitLabToken)
		if err != nil {
			return nil, err
		}
		service.Sources = append(service.Sources, source)
	}
	return service, nil
}

// Webhooks returns each platform's endpoint.
func (s Settings) Webhooks() (hub, lab provider.Webhook, err error) {
	host, err := gitlab.Host(s.GitLabURL)
	if err != nil {
		return nil, nil, err
	}
	lab, err = gitlab.NewWebhook(host, s.GitLabSecret, s.GitLabSigningToken)
	return github.NewWebhook(s.GitHub.Host, s.GitHubSecret, s.GitHubSecretPrevious), lab, err
}
