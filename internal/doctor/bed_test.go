package doctor

import (
	"context"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// bed is both providers, each with acme/widgets, and settings that lead to them alone.
type bed struct {
	*testing.T
	world            *forge.World
	courier          *forge.Courier
	hub              *fakegithub.Server
	lab              *fakegitlab.Server
	hubServer        *httptest.Server
	acme, ann        *forge.Account
	hubRepo, labRepo *forge.Repo
	env              map[string]string
	repo             string       // the argument
	db               *store.Store // if set, it saves each run a connection of its own
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newBed(t *testing.T, dbURL string) *bed {
	w := forge.New()
	b := &bed{T: t, world: w, courier: forge.NewCourier(forge.Policy{}), acme: w.NewAccount("acme", forge.Org), ann: w.NewAccount("ann", forge.User)}
	t.Cleanup(b.courier.Close)
	w.Clock.Set(time.Now())
	w.SetMembers(b.acme, b.ann)
	labServer := httptest.NewUnstartedServer(nil)
	labHost := labServer.Listener.Addr().String()
	b.hubRepo, b.labRepo = w.NewRepo(b.acme, "widgets"), w.NewRepoWith(b.acme, "widgets", fakegitlab.Settings(labHost))
	for _, repo := range []*forge.Repo{b.hubRepo, b.labRepo} {
		bug := w.NewLabel(repo, "bug", b.ann)
		w.Open(repo, forge.Issue, b.ann, "An issue", bug)
		w.Open(repo, forge.PR, b.ann, "A pull request", bug)
	}
	appKey, _ := fakegithub.AppKey()
	b.hub = must(fakegithub.New(w, fakegithub.Options{AppID: 7, AppKey: appKey, Courier: b.courier, Secret: "s"}))
	b.lab = must(fakegitlab.New(w, fakegitlab.Options{Host: labHost}))
	b.hubServer, labServer.Config.Handler = httptest.NewServer(b.hub), b.lab
	labServer.Start()
	t.Cleanup(b.hubServer.Close)
	t.Cleanup(labServer.Close)
	b.env = map[string]string{"DATABASE_URL": dbURL, "API_KEYS": "k", "GITHUB_WEBHOOK_SECRET": "s", "GITHUB_API_URL": b.hubServer.URL, "GITLAB_URL": labServer.URL}
	return b
}

func (b *bed) withToken() { b.env["GITHUB_TOKEN"], b.repo = fakegithub.Token, b.hubRepo.FullName() }
func (b *bed) withLab()   { b.env["GITLAB_TOKEN"], b.repo = fakegitlab.Token, b.labRepo.FullName() }

func (b *bed) withUninstalledApp() {
	_, key := fakegithub.AppKey()
	b.env["GITHUB_APP_ID"], b.env["GITHUB_PRIVATE_KEY"], b.repo = "7", key, b.hubRepo.FullName()
}

func (b *bed) withApp() {
	b.withUninstalledApp()
	b.hub.Install(b.acme)
}

func (b *bed) settings() config.Settings {
	return must(config.Load(func(name string) string { return b.env[name] }))
}

func open(t *testing.T, url string) (*store.Store, error) {
	db, err := pg.Open(t.Context(), url)
	if err != nil {
		return nil, err
	}
	t.Cleanup(db.Close)
	return store.New(db, time.Minute), nil
}

func migrated(t *testing.T) (*store.Store, string) {
	url := testrig.Database(t)
	db := must(open(t, url))
	if err := db.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return db, url
}

func (b *bed) run() Report {
	o := Options{Settings: b.settings(), Connect: func(context.Context) (*store.Store, error) {
		if b.db != nil {
			return b.db, nil
		}
		return open(b.T, b.env["DATABASE_URL"])
	}}
	if b.repo != "" {
		o.Repo = must(o.Settings.Hosts().ParseRef(b.repo))
	}
	return Run(b.Context(), o)
}

func text(r Report) string {
	var out strings.Builder
	_ = r.Print(&out) // a Builder takes everything
	return out.String()
}

// want fails unless the first check that failed is "status check: …fragment…", or with ""
// unless none did.
func (b *bed) want(want string) Report {
	b.Helper()
	r := b.run()
	var got string
	if i := slices.IndexFunc(r.Checks, Check.Failed); i >= 0 {
		c := r.Checks[i]
		got = string(c.Status) + " " + c.Name + ": " + c.Detail + " / " + c.Fix
	}
	head, fragment, _ := strings.Cut(want, ": ")
	if (got == "") != (want == "") || !strings.HasPrefix(got, head) || !strings.Contains(got, fragment) {
		b.Errorf("want %q, got\n%s", want, text(r))
	}
	if r.OK == strings.Contains(text(r), "BROKEN") || slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Failed() && c.Fix == "" }) {
		b.Errorf("ok is %t, or a fix is missing:\n%s", r.OK, text(r))
	}
	for _, secret := range []string{fakegithub.Token, fakegitlab.Token, "hunter2"} {
		if strings.Contains(text(r), secret) {
			b.Errorf("the report has a secret:\n%s", text(r))
		}
	}
	return r
}
