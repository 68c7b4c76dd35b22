package doctor

import (
	"strings"

	"labeltrail/internal/backfill"
	"labeltrail/internal/config"
	"labeltrail/internal/notify"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// checkSettings returns the providers that have credentials.
func checkSettings(settings config.Settings, named timeline.Ref) ([]provider.Source, []Check) {
	s := section{subject: "settings"}
	sources, err := settings.Sources()
	if err != nil {
		s.add("credentials", provider.Broken, err.Error(), "correct that setting")
	} else if err := canRead(settings, sources, named); err != nil {
		s.problem("credentials", provider.Broken, err.Error())
	} else {
		s.credentials(settings, sources)
	}
	if _, _, err := settings.Webhooks(); err != nil {
		s.add("webhooks", provider.Broken, err.Error(), "correct that setting")
	}
	if _, err := notify.ParseSettings(settings.Alerts); err != nil {
		s.add("alerts", provider.Broken, err.Error(), "correct that setting")
	}
	if err := settings.CheckSecrets(); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			s.problem("secrets", provider.Warning, "`labeltrail serve` will not start, since "+line)
		}
	}
	return sources, s.checks
}

func (s *section) credentials(settings config.Settings, sources []provider.Source) {
	var hosts []string
	for _, src := range sources {
		hosts = append(hosts, src.Host())
	}
	switch {
	case settings.GitHubKey != "" && settings.GitHubAppID == "":
		s.add("credentials", provider.Warning, "GITHUB_PRIVATE_KEY is not used", "set GITHUB_APP_ID too")
	case len(sources) == 0:
		s.add("credentials", provider.Warning, "none are set, so no history is read, and webhooks are stored but never confirmed",
			"set GITHUB_TOKEN, GITHUB_APP_ID with its key, or GITLAB_TOKEN")
	default:
		s.pass("credentials", "for "+strings.Join(hosts, " and "))
	}
}

// canRead returns the error that a read of the named repository would get, if one is named.
func canRead(settings config.Settings, sources []provider.Source, named timeline.Ref) error {
	if named.FullName == "" {
		return nil
	}
	return (&backfill.Service{Sources: sources, Hosts: settings.Hosts()}).CanRead(named.Repo())
}
