package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestAllIsWell(t *testing.T) {
	_, url := migrated(t)
	const queries = "labels issues pull requests changes timelines owner's repositories"
	for name, c := range map[string]struct {
		with   func(*bed)
		checks string
	}{
		"token":  {(*bed).withToken, "credential clock permissions rate limit rate limit " + queries + " many repositories at once roles"},
		"App":    {(*bed).withApp, "credential clock permissions events webhook address installations rate limit rate limit delivery log installation " + queries + " many repositories at once roles"},
		"GitLab": {(*bed).withLab, "credential clock permissions rate limit " + queries + " access roles"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, url)
			c.with(b)
			r := b.want("")
			var names []string
			for _, check := range r.Checks {
				names = append(names, check.Name)
			}
			if !strings.Contains(strings.Join(names, " "), "connection version writable encoding pooler schema clock "+c.checks) || !strings.Contains(text(r), "2 read, with 2 label events") {
				t.Errorf("want the checks %s, got\n%s", c.checks, text(r))
			}
		})
	}
}

func setup(s fakegithub.Setup) func(*bed) { return hubBehaves(fakegithub.Behaviour{Setup: s}) }

func hubBehaves(how fakegithub.Behaviour) func(*bed) {
	return func(b *bed) { b.hub.SetBehaviour(how) }
}

func labBehaves(how fakegitlab.Behaviour) func(*bed) {
	return func(b *bed) { b.lab.SetBehaviour(how) }
}

func set(name, value string) func(*bed) { return func(b *bed) { b.env[name] = value } }

func answering(setting string, status int, body string) func(*bed) {
	return func(b *bed) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		b.Cleanup(server.Close)
		b.env[setting] = server.URL
	}
}

func TestEachWrongSetUpIsNamed(t *testing.T) {
	db, url := migrated(t)
	token, app, lab, soon := (*bed).withToken, (*bed).withApp, (*bed).withLab, time.Now().AddDate(0, 0, 3)
	noRepo := func(b *bed) { b.repo = "" }
	for _, c := range []struct {
		want  string
		stage []func(*bed)
	}{
		{"warning credentials: none are set", nil},
		{"warning credentials: set GITHUB_APP_ID too", of(app, set("GITHUB_APP_ID", ""), noRepo)},
		{"broken credentials: GITLAB_TOKEN", of(lab, token, set("GITLAB_TOKEN", ""), func(b *bed) { b.repo = b.labRepo.FullName() })},
		{"broken credentials: cut short", of(app, set("GITHUB_PRIVATE_KEY", "-----BEGIN hunter2"))},
		{"broken webhooks: GITLAB_SIGNING_TOKEN", of(lab, set("GITLAB_SIGNING_TOKEN", "hunter2"))},
		{"warning secrets: API_KEYS", of(token, set("API_KEYS", ""))},
		{"broken owner: ALLOWED_OWNERS", of(token, set("ALLOWED_OWNERS", "other"))},

		{"broken credential: 401", of(token, func(b *bed) { b.hub.Revoke(fakegithub.Token) })},
		{"broken credential: GITHUB_API_URL", of(token, func(b *bed) { b.hubServer.Close() })},
		{"broken credential: GITHUB_API_URL", of(token, answering("GITHUB_API_URL", 404, "{}"))},
		{"broken credential: not what GitHub's API gives", of(token, answering("GITHUB_API_URL", 200, "{}"))},
		{"broken labels: GITHUB_GRAPHQL_URL", of(token, answering("GITHUB_GRAPHQL_URL", 404, "{}"))},
		{"warning credential: expires on " + soon.UTC().Format(time.DateOnly), of(token, setup(fakegithub.Setup{TokenExpires: soon}))},
		{"", of(token, setup(fakegithub.Setup{Scopes: []string{"repo", "admin:org"}, TokenExpires: soon.AddDate(1, 0, 0)}))},
		{"warning permissions: repo scope", of(token, setup(fakegithub.Setup{Scopes: []string{}}))},
		{"warning permissions: read:org", of(token, setup(fakegithub.Setup{Scopes: []string{"repo"}}))},
		{"warning clock: 10 min behind", of(token, func(b *bed) { b.world.Clock.Set(time.Now().Add(-10 * time.Minute)) })},
		{"warning rate limit: 5,000 GraphQL points left", of(token, set("RATE_LIMIT_RESERVE", "90"), func(b *bed) { b.spend(501) })},
		{"broken labels: no repository acme/gadgets", of(token, func(b *bed) { b.repo = "acme/gadgets" })},
		{"warning roles: write access", of(token, hubBehaves(fakegithub.Behaviour{DenyCollaborators: true}))},
		{"", of(token, noRepo)},

		{"broken credential: Integration not found", of(app, set("GITHUB_APP_ID", "8"))},
		{"broken permissions: may not read issues", of(app, setup(fakegithub.Setup{Ungranted: []string{"issues"}}))},
		{"broken installations: on acme may not read pull_requests", of(app, setup(fakegithub.Setup{Unaccepted: []string{"pull_requests"}}))},
		{"broken installations: suspended", of(app, setup(fakegithub.Setup{Suspended: true}))},
		{"warning events: not subscribed to repository,", of(app, setup(fakegithub.Setup{Unsubscribed: []string{"repository"}}))},
		{"warning webhook address: no webhook", of(app, setup(fakegithub.Setup{NoHook: true}))},
		{"warning webhook address: https://x.example/hook,", of(app, setup(fakegithub.Setup{HookURL: "https://x.example/hook?key=hunter2"}))},
		{"broken webhook address: no secret", of(app, setup(fakegithub.Setup{NoHookSecret: true}))},
		{"warning installations: not installed anywhere", of((*bed).withUninstalledApp, noRepo)},
		{"warning installations: add acme to ALLOWED_OWNERS", of(app, set("ALLOWED_OWNERS", "other"), noRepo)},
		{"broken installation: not installed on acme/widgets", of((*bed).withUninstalledApp, func(b *bed) { b.hub.Install(b.ann) })},
		{"broken delivery log: 1 of the App's last 1", of(app, func(b *bed) { b.deliverTo(http.StatusBadGateway) })},
		{"warning delivery log: 1 of the App's last 2", of(app, func(b *bed) {
			b.deliverTo(http.StatusAccepted)
			b.world.Open(b.hubRepo, forge.Issue, b.ann, "Another")
			b.deliverTo(http.StatusUnauthorized)
		})},

		{"broken credential: wrong, expired or revoked", of(lab, set("GITLAB_TOKEN", "hunter2"))},
		{"broken credential: check GITLAB_URL", of(lab, answering("GITLAB_URL", 404, ""), noRepo)},
		{"broken permissions: read_api", of(lab, labBehaves(fakegitlab.Behaviour{Token: fakegitlab.TokenInfo{Scopes: []string{"read_user"}}}))},
		{"warning credential: expires on", of(lab, labBehaves(fakegitlab.Behaviour{Token: fakegitlab.TokenInfo{Expires: soon}}))},
		{"", of(lab, labBehaves(fakegitlab.Behaviour{Token: fakegitlab.TokenInfo{Untold: true}}))},
		{"warning clock: 3 h ahead", of(lab, func(b *bed) { b.world.Clock.Advance(3 * time.Hour) })},
		{"warning access: Reporter", of(lab, labBehaves(fakegitlab.Behaviour{Guest: true}))},
		{"warning roles: members/all", of(lab, labBehaves(fakegitlab.Behaviour{DenyMembers: true}))},
	} {
		t.Run(c.want, func(t *testing.T) {
			b := newBed(t, url)
			b.db = db
			for _, stage := range c.stage {
				stage(b)
			}
			b.want(c.want)
		})
	}
}

func of(stages ...func(*bed)) []func(*bed) { return stages }

// spend uses up GraphQL points of the token.
func (b *bed) spend(points int) {
	for range points {
		req := httptest.NewRequest(http.MethodPost, "/graphql", strings.NewReader(`{"query": "{rateLimit{cost}}"}`))
		req.Header.Set("Authorization", "Bearer "+fakegithub.Token)
		b.hub.ServeHTTP(httptest.NewRecorder(), req)
	}
}

// deliverTo sends the waiting webhooks to a receiver that answers with a status.
func (b *bed) deliverTo(status int) {
	answering("receiver", status, "")(b)
	b.courier.SetURLs(b.env["receiver"])
	_ = b.courier.Flush(b.Context()) // the delivery log tells how it went
}

// A limit is a warning, after which nothing more is sent. Any other fault is broken.
func wantOfFault(fault string) string {
	if strings.Contains(fault, "rate limit") || strings.Contains(fault, "secondary") || strings.Contains(fault, "429") {
		return "warning"
	}
	return "broken"
}

func TestEachFaultOfAProviderIsNamed(t *testing.T) {
	db, url := migrated(t)
	for _, fault := range fakegithub.AllFaults() {
		for query, fails := range map[string]func(fakegithub.Request) bool{
			"credential": func(fakegithub.Request) bool { return true },
			"labels":     func(r fakegithub.Request) bool { return r.GraphQL },
			"timelines":  func(r fakegithub.Request) bool { return strings.Contains(r.Query, "issue(number") },
		} {
			if query == "credential" && fault == fakegithub.LostAccess {
				continue // the token itself is good
			}
			t.Run(fmt.Sprint("GitHub ", fault, " on ", query), func(t *testing.T) {
				b := newBed(t, url)
				b.db = db
				b.withToken()
				b.hub.Before(func(r fakegithub.Request) fakegithub.Fault {
					return map[bool]fakegithub.Fault{true: fault}[fails(r)]
				})
				if b.want(wantOfFault(string(fault)) + " " + query); b.hub.Stats().Early > 0 {
					t.Error("a request was sent during the wait")
				}
			})
		}
	}
	for _, fault := range fakegitlab.AllFaults() {
		for query, path := range map[string]string{"credential": "/user", "labels": "/labels", "timelines": "/resource_label_events"} {
			t.Run(fmt.Sprint("GitLab ", fault, " on ", query), func(t *testing.T) {
				b := newBed(t, url)
				b.db = db
				b.withLab()
				b.lab.Before(func(r fakegitlab.Request) fakegitlab.Fault {
					return map[bool]fakegitlab.Fault{true: fault}[strings.HasSuffix(r.Path, path)]
				})
				b.want(wantOfFault(string(fault)) + " " + query)
			})
		}
	}
}

func TestEachFaultOfTheDatabaseIsNamed(t *testing.T) {
	const reader = `DO $$ BEGIN
		EXECUTE format('CREATE ROLE %I', current_database());
		EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA public TO %1$I; ALTER DATABASE %1$I SET role = %1$I', current_database()); END $$`
	for want, sql := range map[string]string{
		"broken writable: read-only":            `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$`,
		"broken schema: upgrade labeltrail":     `INSERT INTO lt_schema_version (version_id, is_applied) VALUES (999, true)`,
		"warning schema: labeltrail migrate":    `DELETE FROM lt_schema_version WHERE version_id > 6`,
		"broken schema: probably a mirror's":    `DROP TABLE lt_schema_version`,
		"broken schema: may not make or write ": reader,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			db, url := migrated(t)
			must(db.DB.Exec(t.Context(), sql))
			b := newBed(t, url)
			b.withToken()
			b.want(want)
		})
	}
}

func TestAPoolerAndAnEncodingAreNamed(t *testing.T) {
	db, url := migrated(t)
	t.Run("encoding", func(t *testing.T) {
		name := db.DB.Config().ConnConfig.Database
		must(db.DB.Exec(t.Context(), `CREATE DATABASE latin_`+name+` ENCODING 'LATIN1' TEMPLATE template0`))
		b := newBed(t, strings.Replace(url, "/"+name+"?", "/latin_"+name+"?", 1))
		b.withToken()
		b.want("broken encoding: LATIN1")
	})
	t.Run("pooler", func(t *testing.T) {
		b := newBed(t, testrig.PgBouncer(t, url, "pool_mode = transaction"))
		b.withToken()
		b.want("broken pooler: pool_mode = session")
	})
}

func TestProvidersAreCheckedWithoutADatabase(t *testing.T) {
	b := newBed(t, "")
	b.withToken()
	dir := t.TempDir()
	b.env["LABELTRAIL_DATA_DIR"] = dir
	if r := b.want(""); !strings.Contains(text(r), "will make a private PostgreSQL") || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("the data folder was written to, or not named:\n%s", text(r))
	}
	b.env["DATABASE_URL"] = "postgres://u:hunter2@/x?host=" + dir
	if r := b.want("broken connection: DATABASE_URL"); !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Name == "timelines" }) {
		t.Errorf("no query was tried:\n%s", text(r))
	}
	b.env["DATABASE_URL"] = testrig.Database(t)
	b.want("")
}

func TestValkey(t *testing.T) {
	_, url := migrated(t)
	b, valkey := newBed(t, url), testrig.Valkey(t)
	b.withToken()
	b.env["VALKEY_URL"] = valkey.URL()
	b.want("")
	valkey.Stop()
	b.want("warning connection: VALKEY_URL")
	b.env["VALKEY_URL"] = "ftp://u:hunter2@127.0.0.1"
	b.want("broken connection: VALKEY_URL must look like")
}
