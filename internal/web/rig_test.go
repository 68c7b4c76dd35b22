package web

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"labeltrail/internal/access"
	"labeltrail/internal/api"
	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/live"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const apiKey = "key-for-tests"

// rig is the pages, on a store that the real webhook and backfill code fill from a fake GitHub.
// It begins with acme/widgets, the labels bug and docs, a member (ann) and an outsider (bob).
type rig struct {
	*testing.T
	*forge.World
	config   Config
	store    *store.Store
	backfill *backfill.Service
	courier  *forge.Courier
	hub      *fakegithub.Server

	acme, ann, bob *forge.Account
	repo           *forge.Repo
	bug, docs      *forge.Label
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, World: forge.New(), courier: forge.NewCourier(forge.Policy{})}
	t.Cleanup(r.courier.Close)
	var err error
	r.hub, err = fakegithub.New(r.World, fakegithub.Options{Courier: r.courier, Secret: "secret"})
	r.must(err)
	provider := httptest.NewServer(r.hub)
	t.Cleanup(provider.Close)

	env := map[string]string{"GITHUB_API_URL": provider.URL, "GITHUB_TOKEN": fakegithub.Token, "GITHUB_WEBHOOK_SECRET": "secret"}
	settings, err := config.Load(func(name string) string { return env[name] })
	r.must(err)
	db, err := pg.Open(t.Context(), testrig.Database(t))
	r.must(err)
	t.Cleanup(db.Close)
	r.store = store.New(db, settings.Window)
	r.must(r.store.Migrate(t.Context()))
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	r.backfill, err = backfill.New(settings, r.store, log)
	r.must(err)

	hook, _, err := settings.Webhooks()
	r.must(err)
	receiver := live.New(live.Config{Store: r.store, ClaimTTL: settings.ClaimTTL, Log: log, Observe: func(timeline.Platform, string, time.Duration) {}})
	stopped := make(chan struct{})
	go func() { receiver.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() { <-stopped })
	hooks := httptest.NewServer(receiver.Handler(hook))
	t.Cleanup(hooks.Close)
	r.courier.SetURLs(hooks.URL)

	r.config = Config{
		Answers: query.New(r.store), Access: access.Guard{Policy: access.Policy{Keys: []string{"other", apiKey}}, DB: db},
		Hosts: settings.Hosts(), GitHubHost: settings.GitHub.Host, CanRead: r.backfill.CanRead, Log: log,
	}
	r.on(1, 0)
	r.acme, r.ann, r.bob = r.NewAccount("acme", forge.Org), r.NewAccount("ann", forge.User), r.NewAccount("bob", forge.User)
	r.SetMembers(r.acme, r.ann)
	r.repo = r.NewRepo(r.acme, "widgets")
	r.bug, r.docs = r.NewLabel(r.repo, "bug", r.ann), r.NewLabel(r.repo, "docs", r.ann)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// on sets the provider's clock to a day and hour of March 2025.
func (r *rig) on(day, hour int) { r.Clock.Set(time.Date(2025, 3, day, hour, 0, 0, 0, time.UTC)) }

// deliver sends the webhooks that are waiting.
func (r *rig) deliver() {
	r.Helper()
	r.must(r.courier.Flush(r.Context()))
}

// read loses the webhooks that are waiting, and reads repositories in full.
func (r *rig) read(repos ...*forge.Repo) {
	r.Helper()
	r.courier.Take()
	for _, repo := range append(repos, r.repo) {
		ref := timeline.Ref{Platform: timeline.GitHub, FullName: repo.FullName()}
		_, _, err := r.backfill.Backfill(r.Context(), ref, schedule.Request{Full: true}, backfill.Progress{Stepped: func(schedule.Run) {}, Waiting: func(time.Duration, error) {}})
		r.must(err)
	}
}

func (r *rig) exec(sql string, args ...any) {
	r.Helper()
	_, err := r.store.DB.Exec(r.Context(), sql, args...)
	r.must(err)
}

// view is a response, and the page in it.
type view struct {
	*rig
	*goquery.Document
	request  *http.Request
	response *httptest.ResponseRecorder
}

// patientRecorder takes the deadlines that a download sets.
type patientRecorder struct{ *httptest.ResponseRecorder }

func (patientRecorder) SetWriteDeadline(time.Time) error { return nil }

// send serves each request with a new handler, as another replica would.
func (r *rig) send(req *http.Request) view {
	r.Helper()
	w := httptest.NewRecorder()
	served := req.Clone(r.Context())
	handler := New(r.config)
	if strings.Contains(req.URL.Path, apiPrefix+"/") {
		handler = api.New(api.Config{Store: r.store, Answers: r.config.Answers, Hosts: r.config.Hosts, Access: r.config.Access, Zone: r.config.Zone, Metrics: http.NotFoundHandler(), Log: r.config.Log})
	}
	http.StripPrefix(r.config.PublicURL.Path, handler).ServeHTTP(patientRecorder{w}, served)
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(w.Body.String()))
	r.must(err)
	return view{r, doc, req, w}
}

func (r *rig) getWith(header http.Header, path string) view {
	r.Helper()
	req := httptest.NewRequest(http.MethodGet, path, nil)
	req.Header = header
	return r.send(req)
}

// get asks for a page with the key, and visit with none.
func (r *rig) get(path string) view   { return r.getWith(http.Header{"X-Api-Key": {apiKey}}, path) }
func (r *rig) visit(path string) view { return r.getWith(http.Header{}, path) }

func (r *rig) post(header http.Header, path string, form url.Values) view {
	req := httptest.NewRequest(http.MethodPost, path, strings.NewReader(form.Encode()))
	req.Header = header.Clone()
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r.send(req)
}

// address resolves a link as a browser on the page would.
func (v view) address(link string) string {
	v.Helper()
	u, err := v.request.URL.Parse(link)
	v.must(err)
	return u.RequestURI()
}

// link returns where the first matching link leads.
func (v view) link(selector string) string {
	v.Helper()
	href, ok := v.Find(selector).Attr("href")
	if !ok {
		v.Fatalf("%s has no link %s", v.request.URL, selector)
	}
	return v.address(href)
}

func (v view) click(selector string) view {
	v.Helper()
	return v.getWith(v.request.Header, v.link(selector))
}

// submit sends a form with its boxes as they stand, but for those given as name, value, and so on.
func (v view) submit(selector string, typed ...string) view {
	v.Helper()
	form, values := v.Find(selector), url.Values{}
	for _, input := range form.Find("input, select").EachIter() {
		values.Add(input.AttrOr("name", ""), input.AttrOr("value", input.Find("[selected]").AttrOr("value", "")))
	}
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return v.getWith(v.request.Header, v.address(form.AttrOr("action", "")+"?"+values.Encode()))
}

// texts returns the text of the matching elements, with "; " between.
func (v view) texts(selector string) string {
	return strings.Join(v.Find(selector).Map(func(_ int, e *goquery.Selection) string {
		e = e.Clone()
		e.Find("td, th").AppendHtml(" ")
		return strings.Join(strings.Fields(e.AttrOr("value", e.Text())), " ")
	}), "; ")
}

func (v view) see(selector, want string) view {
	v.Helper()
	if got := v.texts(selector); got != want {
		v.Errorf("%s, %s\n got: %s\nwant: %s", v.request.URL, selector, got, want)
	}
	return v
}

func (v view) seePart(selector, want string) view {
	v.Helper()
	if got := v.texts(selector); !strings.Contains(got, want) {
		v.Errorf("%s, %s\n got: %.2000s\nwant it to hold: %s", v.request.URL, selector, got, want)
	}
	return v
}

func (v view) status(want int) view {
	v.Helper()
	if v.response.Code != want {
		v.Errorf("%s: got %d, want %d\n%.500s", v.request.URL, v.response.Code, want, v.texts("main"))
	}
	return v
}

func (v view) leadsTo(want string) {
	v.Helper()
	if got := v.response.Header().Get("Location"); got != want {
		v.Errorf("%s leads to %q, want %q\n%.500s", v.request.URL, got, want, v.texts("main"))
	}
}
