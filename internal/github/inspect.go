package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// PullsCursor implements provider.Inspector.
func (*Source) PullsCursor() string { return pullsPrefix }

// Inspect implements provider.Inspector, with one request that no rate limit counts.
func (s *Source) Inspect(ctx context.Context, _ timeline.Owners) (provider.Inspection, error) {
	budgets, resp, err := s.budgets(ctx, provider.AnyKey)
	found := provider.Inspection{Identity: s.fingerprint, Now: dateOf(resp), Budgets: budgets, Findings: judgeVersion(resp)}
	if err != nil {
		return found, err
	}
	found.Expires, found.Findings = resp.TokenExpiration.Time, append(found.Findings, judgeScopes(resp.Header))
	return found, nil
}

func dateOf(resp *gogithub.Response) time.Time {
	if statusOf(resp) == 0 {
		return time.Time{}
	}
	date, _ := http.ParseTime(resp.Header.Get("Date"))
	return date
}

func (s *Source) budgets(ctx context.Context, installation timeline.CredentialKey) (map[string]provider.Usage, *gogithub.Response, error) {
	limits, resp, err := s.restClient(s.client(s.tokens(installation))).RateLimit.Get(ctx)
	if e, ok := errors.AsType[*gogithub.ErrorResponse](err); ok && strings.Contains(e.Message, "Rate limiting is not enabled") {
		return nil, resp, nil // Enterprise Server's default
	}
	if err != nil {
		return nil, resp, restError(resp, err)
	}
	if limits.GetCore() == nil {
		return nil, resp, errNotGitHub
	}
	budgets := map[string]provider.Usage{}
	for name, rate := range map[string]*gogithub.Rate{"GraphQL points": limits.GraphQL, "REST requests": limits.Core} {
		if rate != nil {
			budgets[name] = provider.Usage{Left: rate.Remaining, Limit: rate.Limit, ResetIn: rate.Reset.Sub(clockOf(resp.Header))}
		}
	}
	return budgets, resp, nil
}

var errNotGitHub = errors.New("the reply is not what GitHub's API gives")

// judgeScopes goes by a header that only classic and OAuth tokens get.
func judgeScopes(h http.Header) provider.Finding {
	f := provider.Finding{Check: "permissions", Status: provider.OK}
	listed := h.Values("X-Oauth-Scopes")
	scopes := strings.Fields(strings.ReplaceAll(strings.Join(listed, " "), ",", " "))
	switch {
	case listed == nil:
		f.Status, f.Detail = provider.Skipped, "GitHub does not list this kind of token's permissions; the queries try them"
	case !slices.Contains(scopes, "repo"):
		f.Status, f.Detail = provider.Warning, "the token lacks the repo scope, so it reads no private repository and no roles"
		f.Fix = "give it the scopes repo and read:org"
	case !slices.ContainsFunc(scopes, func(scope string) bool { return strings.HasSuffix(scope, ":org") }):
		f.Status, f.Detail = provider.Warning, "the token lacks the read:org scope, so it lists no roles in an organisation"
		f.Fix = "give it that scope"
	default:
		f.Detail = strings.Join(scopes, ", ")
	}
	return f
}

// Inspect implements provider.Inspector.
func (a *App) Inspect(ctx context.Context, owners timeline.Owners) (provider.Inspection, error) {
	app, resp, err := a.apps().Get(ctx, "")
	found := provider.Inspection{Now: dateOf(resp), Findings: judgeVersion(resp)}
	switch {
	case statusOf(resp) == http.StatusNotFound:
		return found, timeline.Errorf(timeline.ErrNotFound, "%s knows no App %s: check GITHUB_APP_ID and GITHUB_API_URL", a.Host(), a.issuer)
	case err != nil:
		return found, restError(resp, err)
	case app.GetSlug() == "":
		return found, errNotGitHub
	}
	found.Identity = "the App " + app.GetSlug()
	found.Findings = append(found.Findings, judgePermissions(app.Permissions), judgeEvents(app.Events))

	hook, resp, err := a.apps().GetHookConfig(ctx)
	if err != nil && statusOf(resp) != http.StatusNotFound {
		return found, restError(resp, err)
	}
	found.Findings = append(found.Findings, judgeHook(hook))

	all, resp, err := a.apps().ListInstallations(ctx, &gogithub.ListOptions{PerPage: 100})
	if err != nil {
		return found, restError(resp, err)
	}
	usable, findings := judgeInstallations(slices.DeleteFunc(all, onEnterprise), owners, resp.NextPage != 0)
	found.Findings = append(found.Findings, findings...)
	for _, in := range usable {
		found.Grants = append(found.Grants, provider.Grant{
			Key: timeline.CredentialKey(in.GetID()), Owner: in.GetAccount().GetLogin(),
			Budgets: func(ctx context.Context) (map[string]provider.Usage, error) {
				budgets, _, err := a.budgets(ctx, timeline.CredentialKey(in.GetID()))
				return budgets, err
			},
		})
	}
	return found, nil
}

func missingPermissions(p *gogithub.InstallationPermissions) []string {
	granted := map[string]string{"issues": p.GetIssues(), "metadata": p.GetMetadata(), "pull_requests": p.GetPullRequests()}
	return slices.DeleteFunc(slices.Clone(neededPermissions), func(name string) bool { return granted[name] != "" })
}

const appSettings = "under Permissions & events in the App's settings"

func judgePermissions(p *gogithub.InstallationPermissions) provider.Finding {
	f := provider.Finding{Check: "permissions", Status: provider.OK, Detail: "reads " + strings.Join(neededPermissions, ", ")}
	if missing := missingPermissions(p); len(missing) > 0 {
		f.Status, f.Detail = provider.Broken, "the App may not read "+strings.Join(missing, ", ")
		f.Fix = "grant read access " + appSettings + ", then accept that in each installation"
	}
	return f
}

func judgeEvents(events []string) provider.Finding {
	f := provider.Finding{Check: "events", Status: provider.OK, Detail: strings.Join(events, ", ")}
	if missing := slices.DeleteFunc(slices.Clone(neededEvents), func(e string) bool { return slices.Contains(events, e) }); len(missing) > 0 {
		f.Status, f.Detail = provider.Warning, "the App is not subscribed to "+strings.Join(missing, ", ")+", so those changes wait for the next read"
		f.Fix = "subscribe it " + appSettings
	}
	return f
}

func judgeHook(hook *gogithub.HookConfig) provider.Finding {
	const fix = "in the App's settings, give its webhook this server's address with /webhooks/github after it, and the secret in GITHUB_WEBHOOK_SECRET"
	f := provider.Finding{Check: "webhook address", Fix: fix}
	u, err := url.Parse(hook.GetURL())
	if err != nil || u.Host == "" {
		f.Status, f.Detail = provider.Warning, "the App has no webhook, so changes wait for the next read"
		return f
	}
	address := u.Scheme + "://" + u.Host + u.Path // a password or a query may be a secret
	switch {
	case hook.GetSecret() == "":
		f.Status, f.Detail = provider.Broken, "the App's webhook has no secret, so every delivery is refused"
	case !strings.HasSuffix(u.Path, "/webhooks/github") && !strings.HasSuffix(u.Path, "/webhooks/github-app"):
		// A relay may stand between.
		f.Status, f.Detail = provider.Warning, "the App's webhooks go to "+address+", which is no route of labeltrail's"
	default:
		f.Status, f.Detail, f.Fix = provider.OK, address, ""
	}
	return f
}

// judgeInstallations returns those that can be read through, and what is wrong with the rest.
func judgeInstallations(all []*gogithub.Installation, owners timeline.Owners, more bool) (usable []*gogithub.Installation, findings []provider.Finding) {
	add := func(status provider.Status, detail, fix string) {
		findings = append(findings, provider.Finding{Check: "installations", Status: status, Detail: detail, Fix: fix})
	}
	for _, in := range all {
		switch owner, missing := in.GetAccount().GetLogin(), missingPermissions(in.Permissions); {
		case !owners.Allow(owner):
		case in.SuspendedAt != nil:
			add(provider.Broken, "the installation on "+owner+" is suspended", "unsuspend it in that account's settings, under GitHub Apps")
		case len(missing) > 0:
			add(provider.Broken, "the installation on "+owner+" may not read "+strings.Join(missing, ", "), "accept the App's permissions in that account's settings, under GitHub Apps")
		default:
			usable = append(usable, in)
		}
	}
	switch {
	case more:
		add(provider.OK, fmt.Sprintf("%d in use among the first %d", len(usable), len(all)), "")
	case len(usable) > 0:
		add(provider.OK, fmt.Sprintf("%d in use", len(usable)), "")
	case len(all) == 0:
		add(provider.Warning, "the App is not installed anywhere that has repositories", "install it on your repositories, under Install App in its settings")
	case findings == nil:
		add(provider.Warning, "the App is installed on no account in ALLOWED_OWNERS", "install it on one, or add "+all[0].GetAccount().GetLogin()+" to ALLOWED_OWNERS")
	}
	return usable, findings
}
