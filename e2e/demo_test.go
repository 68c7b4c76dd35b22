package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strings"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

const demoSuccess = "The store equals the truth"

func TestDemoExits(t *testing.T) {
	t.Parallel()
	// The user's own database must be left alone.
	stdout, stderr, code := testrig.Run(t, []string{"DATABASE_URL=not a database"}, "demo", "--exit", "--seed", "2")
	if code != 0 || !regexp.MustCompile(`(?s)GitHub +acme/widgets.*GitLab .*acme/gadgets.*Mirror .* wrote [1-9].*`+demoSuccess).MatchString(stdout) {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestDemoOnRecordedTimelines(t *testing.T) {
	t.Parallel()
	for name, rows := range map[string]string{"mathlib4.jsonl": "14,399", "bitcoin-core-gui.jsonl": "1,664"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stdout, stderr, code := testrig.Run(t, nil, "demo", "--exit", "--timelines", testrig.Reference(t, "timelines", name))
			if code != 0 || !strings.Contains(stdout, "Store      "+rows+" rows") || !strings.Contains(stdout, demoSuccess) || strings.Contains(stdout, "unconfirmed") {
				t.Errorf("exit %d\n%s%s", code, stdout, stderr)
			}
		})
	}
}

func TestDemoTour(t *testing.T) {
	t.Parallel()
	demo := testrig.Start(t, nil, "demo", "--listen", "127.0.0.1:0")
	testrig.Eventually(t, testrig.Patience, "the tour", func() bool { return strings.Contains(demo.Stdout(), "curl") })
	jar, _ := cookiejar.New(nil) // it cannot fail without options
	client := &http.Client{Jar: jar}
	get := func(url string) string {
		resp, err := client.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	links := regexp.MustCompile(`http://[^\s']+`).FindAllString(demo.Stdout(), -1)
	wants := [][]string{
		{"Sign out", "widgets", "gadgets", "GitLab"},
		{`class="band"`, "needs review", "Renamed later"},
		{`class="band"`, "website"},
		{"To pay", "Imports drop the last row", "<code>self_merged", "<code>other_branch", "<code>no_pull_request", "<code>unsettled", "$250"},
		{"Passed", "<code>pushed_since", "<code>forbidden", "<code>missing", "<code>self_applied"},
		{"Rewrite the plugin loader", ">draft<"},
		{`data-name="Done"`},
		{"Labels at the merge", "After the merge", "unconfirmed"},
		{"After the close", `class="status reopened"`},
		{"read (assumed)", ">maintain"},
		{`class="possible"`, "came off with no event"},
		{`class="bar provisional"`},
		{"tern", "Mirror"},
		{`"next_cursor"`},
	}
	if len(links) != len(wants) {
		t.Fatal(demo.Stdout())
	}
	for i, link := range links {
		for _, want := range wants[i] {
			testrig.Eventually(t, testrig.Patience, link+" to show "+want, func() bool { return strings.Contains(get(link), want) })
		}
	}

	dir := regexp.MustCompile(`--data-dir (\S+)`).FindStringSubmatch(demo.Stdout())[1]
	signs, stderr, _ := testrig.Run(t, nil, "report", "signs", "acme/widgets", "--data-dir", dir)
	for _, kind := range query.SignKinds {
		if !strings.Contains(signs, string(kind)) {
			t.Errorf("no sign is %s:\n%s%s", kind, signs, stderr)
		}
	}
	if code := demo.Terminate(); code != 0 || !strings.Contains(demo.Stdout(), demoSuccess) {
		t.Errorf("exit %d\n%s", code, demo.Stdout())
	}
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%s is left behind", dir)
	}
}
