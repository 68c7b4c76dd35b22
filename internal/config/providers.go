package config

import (
	"cmp"
	"slices"

	"labeltrail/internal/github"
	"labeltrail/internal/gitlab"
	"labeltrail/internal/provider"
)

// Hosts returns the table of URL forms and links. Only what reaches GitLab refuses a bad GITLAB_URL.
func (s Settings) Hosts() provider.Hosts {
	lab, _ := gitlab.Host(s.GitLabURL)
	return provider.Hosts{gitlab.Site(cmp.Or(lab, "gitlab.com")), github.Site(s.GitHub.Host)}
}

// Sources returns the providers that have credentials. An App is preferred to a token,
// which a CI job or a shell may set for its own ends.
func (s Settings) Sources() ([]provider.Source, error) {
	var sources []provider.Source
	if s.GitHubAppID != "" {
		key, err := s.appKey()
		if err != nil {
			return nil, err
		}
		app, err := github.NewApp(s.GitHub, s.GitHubAppID, key)
		if err != nil {
			return nil, err
		}
		sources = append(sources, app)
	} else if s.GitHubToken != "" {
		sources = append(sources, github.NewSource(s.GitHub, s.GitHubToken))
	}
	if s.GitLabToken != "" {
		source, err := gitlab.NewSource(s.GitLabURL, s.GitLabToken)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// Webhooks returns each platform's endpoint.
func (s Settings) Webhooks() (hub, lab provider.Webhook, err error) {
	host, err := gitlab.Host(s.GitLabURL)
	if err != nil {
		return nil, nil, err
	}
	lab, err = gitlab.NewWebhook(host, s.GitLabSigningToken, s.GitLabSecrets...)
	return github.NewWebhook(s.GitHub.Host, slices.Concat(s.GitHubSecrets, s.GitHubSecretsPrevious)...), lab, err
}
