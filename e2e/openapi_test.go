package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

type documentedRoute struct {
	Parameters []struct{ Name, In string }
	Responses  map[string]struct{ Content map[string]json.RawMessage }
}

// queries returns none, and one for each of a route's parameters that changes what its reply holds.
func (route documentedRoute) queries() []string {
	values := map[string]string{
		"at": "merged", "label": "bug", "label_glob": "*", "require": "bug", "actor": "nobody", "counts": "true", "limit": "1", "format": "csv",
		"by": "week", "from": "bug", "within": "1h", "sort": "longest", "with": "b*", "since": "2020-01-01",
	}
	queries := []string{""}
	for _, p := range route.Parameters {
		if value, ok := values[p.Name]; ok && p.In == "query" {
			queries = append(queries, "?"+p.Name+"="+url.QueryEscape(value))
		}
	}
	return queries
}

// The document is checked by a validator that did not write it.
func TestEveryRoutesRepliesAreAsTheOpenAPIDocumentSays(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve(append(r.credentials, "GITLAB_WEBHOOK_SECRET="+hookSecret)...)
	issue, pr := r.Open(forge.Issue), r.Open(forge.PR)
	r.backfill()
	for _, target := range []*forge.Target{issue, pr} {
		r.World.AddLabel(target, r.Bug, r.Bob)
		r.World.AddLabel(target, r.Docs, r.Ann)
		r.World.RemoveLabel(target, r.Docs, r.Ann)
	}
	r.World.Merge(pr, r.Ann)
	r.World.Close(issue, r.Ann)
	r.World.RenameLabel(r.Docs, "manual", r.Ann)
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.Flush()
	forge.NewDriver(r.World, forge.DriverOptions{Owner: "other", Targets: 8, Lifecycle: true, NullActors: true}).Steps(150)
	r.backfill()
	r.Query(`INSERT INTO label_events (repo_full_name, label_name, action, "timestamp") VALUES ('old/mirror', 'all else is null', 'labeled', now())`)

	text := send("GET", r.server.URL+"/openapi.json", nil, nil).Body
	var document struct {
		Paths map[string]map[string]documentedRoute
	}
	r.must(json.Unmarshal([]byte(text), &document))
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	r.must(err)
	schemas := jsonschema.NewCompiler()
	schemas.AssertFormat()
	r.must(schemas.AddResource("openapi.json", parsed))

	check := func(path, method, asked string, resp response) {
		status, responses := fmt.Sprint(resp.Status), document.Paths[path][method].Responses
		if _, listed := responses[status]; !listed && resp.Status >= 400 {
			status = "default"
		}
		kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
		if responses[status].Content[kind] == nil {
			t.Errorf("%s: the document has no %d in %s", asked, resp.Status, kind)
		} else if kind == "application/json" {
			pointer := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(path)
			schema, err := schemas.Compile("openapi.json#/paths/" + pointer + "/" + method + "/responses/" + status + "/content/application~1json/schema")
			r.must(err)
			body, err := jsonschema.UnmarshalJSON(strings.NewReader(resp.Body))
			r.must(err)
			if err := schema.Validate(body); err != nil {
				t.Errorf("%s: %.600v", asked, err)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		number := map[bool]int{false: issue.Number, true: pr.Number}[strings.Contains(path, "/pulls/")]
		address := strings.NewReplacer("{owner}", "acme", "{repo}", "widgets", "{number}", fmt.Sprint(number), "{id}", r.Query(`SELECT max(id) FROM lt_runs`)).Replace(path)
		for method, route := range document.Paths[path] {
			check(path, method, path+" with no key", send(strings.ToUpper(method), r.server.URL+address, http.Header{}, nil))
			answered := false
			for _, query := range route.queries() {
				var resp response
				switch {
				case path == "/webhooks/gitlab":
					resp = send("POST", r.server.URL+path, http.Header{"X-Gitlab-Token": {hookSecret}, "X-Gitlab-Event": {"Push Hook"}}, []byte(`{"object_kind": "push"}`))
				case strings.HasPrefix(path, "/webhooks/"):
					d := signed("ping", path, []byte(`{}`))
					d.Header.Set(d.IDHeader, d.ID)
					resp = send("POST", r.server.URL+path, d.Header, d.Body)
				default:
					resp = r.call(strings.ToUpper(method), address+query, map[string]string{"post": `{"repoFullName": "acme/widgets"}`}[method])
				}
				answered = answered || resp.Status/100 == 2
				check(path, method, address+query, resp)
			}
			if !answered {
				t.Errorf("%s %s gave only errors: add to queries what it needs", method, path)
			}
		}
	}
	if len(document.Paths) < 60 {
		t.Errorf("only %d routes were asked", len(document.Paths))
	}
}
