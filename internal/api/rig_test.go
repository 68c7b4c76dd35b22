package api_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/api"
	"labeltrail/internal/config"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // as the program sets it
	testrig.Main(m)
}

var ann, bob = querytest.Ann, querytest.Bob

const (
	issue, pr = timeline.Issue, timeline.PR
	key       = "key-for-tests"
	widgets   = "/api/v1/repos/acme/widgets"
)

// bed is the API over a database.
type bed struct {
	*querytest.Bed
	url string
}

func newBed(t *testing.T) bed {
	return newBedWith(t, access.Policy{Keys: []string{"other", key}, ReadKeys: []string{"reader"}})
}

func newBedWith(t *testing.T, policy access.Policy) bed {
	t.Parallel()
	b := querytest.New(t)
	guard := access.Guard{Policy: policy, DB: b.Store.DB}
	admit := guard.Admit(func(*http.Request) bool { return false })
	settings, err := config.Load(func(string) string { return "" })
	b.Must(err)
	server := httptest.NewServer(admit(api.New(api.Config{
		Store: b.Store, Answers: b.Answers, Hosts: settings.Hosts(), Access: guard, Metrics: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), GateState: func() string { return "off" },
		Open: t.Context(), Version: "test", Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})))
	t.Cleanup(server.Close)
	return bed{b, server.URL}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// begin returns a reply before its body has been read.
func (b bed) begin(method, path string, header http.Header) (reply, io.Reader) {
	b.Helper()
	req, err := http.NewRequestWithContext(b.Context(), method, b.url+path, nil)
	b.Must(err)
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	b.Must(err)
	b.Cleanup(func() { resp.Body.Close() })
	return reply{status: resp.StatusCode, header: resp.Header}, resp.Body
}

func (b bed) send(method, path string, header http.Header) reply {
	b.Helper()
	r, body := b.begin(method, path, header)
	text, err := io.ReadAll(body)
	b.Must(err)
	r.body = string(text)
	return r
}

var withKey = http.Header{"X-Api-Key": {key}}

func (b bed) get(path string) reply { return b.send(http.MethodGet, path, withKey) }

func (b bed) expect(r reply, status int, fragment string) {
	b.Helper()
	if r.status != status || !strings.Contains(r.body, fragment) {
		b.Errorf("got %d %.600s\nwant %d with %q", r.status, r.body, status, fragment)
	}
}

func decode[T any](b bed, r reply) (v T) {
	b.Helper()
	if r.status != http.StatusOK {
		b.Fatalf("%d %s", r.status, r.body)
	}
	b.Must(json.Unmarshal([]byte(r.body), &v))
	return v
}

// column returns one column of a reply in CSV.
func (b bed) column(r reply, name string) (cells []string) {
	b.Helper()
	rows, err := csv.NewReader(strings.NewReader(r.body)).ReadAll()
	if err != nil || !slices.Contains(rows[0], name) {
		b.Fatalf("no column %s (%v) in %s", name, err, r.body)
	}
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

// routes returns every operation that /openapi.json lists, as "GET /path".
func (b bed) routes() (all []string) {
	for path, operations := range decode[struct{ Paths map[string]map[string]any }](b, b.get("/openapi.json")).Paths {
		for method := range operations {
			all = append(all, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(all)
	return all
}
