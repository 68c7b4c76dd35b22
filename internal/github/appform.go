package github

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

var (
	// neededPermissions must be granted to an App, for reading.
	neededPermissions = []string{"issues", "metadata", "pull_requests"}
	// neededEvents each leave a gap until the next read if the App is not sent them.
	neededEvents = []string{"issues", "label", "pull_request", "repository"}
)

// NewAppURL returns the address of GitHub's form for a new App, filled in for the
// labeltrail at publicURL.
func NewAppURL(host, publicURL string) string {
	form := url.Values{
		"url": {publicURL}, "public": {"false"}, "webhook_active": {"true"}, "webhook_url": {publicURL + "/webhooks/github"},
		"members": {"read"},
	}
	for _, permission := range neededPermissions {
		form.Set(permission, "read")
	}
	for _, event := range slices.Sorted(maps.Keys(usedActions)) {
		// Every App is sent these two, and cannot ask for them.
		if event != "installation" && event != "installation_repositories" {
			form.Add("events[]", event)
		}
	}
	return "https://" + host + "/settings/apps/new?" + strings.ReplaceAll(form.Encode(), "%5B%5D", "[]")
}
