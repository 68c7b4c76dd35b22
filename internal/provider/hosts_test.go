package provider_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"labeltrail/internal/github"
	"labeltrail/internal/gitlab"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

var hosts = provider.Hosts{gitlab.Site("code.example:8443/git"), github.Site("ghe.example")}

// scopes gives each input's platform, host, [owner], [repository] and target.
var scopes = map[string]string{
	"Acme/Widgets":                             "github ghe.example [] [Acme/Widgets]  0",
	" acme/widgets.js #7\r\n":                  "github ghe.example [] [acme/widgets.js]  7",
	"<https://GitHub.com/acme/w/>":             "github ghe.example [] [acme/w]  0",
	"www.github.com/acme/w/tree/main":          "github ghe.example [] [acme/w]  0",
	"https://github.com/acme/w#readme":         "github ghe.example [] [acme/w]  0",
	"git@github.com:acme/w.git":                "github ghe.example [] [acme/w]  0",
	"ssh://git@ssh.github.com:443/acme/w.git":  "github ghe.example [] [acme/w]  0",
	"ssh://git@ghe.example:122/acme/w.git":     "github ghe.example [] [acme/w]  0",
	"https://github.com/a/w/pull/7/files?w=1":  "github ghe.example [] [a/w] pr 7",
	"https://github.com/a/w/issues/7#event-1":  "github ghe.example [] [a/w] issue 7",
	"https://ghe.example:8443/a/w/pull/7":      "github ghe.example [] [a/w] pr 7",
	"https://github.com/a/w/pull/7.diff":       "github ghe.example [] [a/w] pr 7",
	"https://github.com/a/w/pull/7/":           "github ghe.example [] [a/w] pr 7",
	"(https://github.com/a/w/pull/7).":         "github ghe.example [] [a/w] pr 7",
	"https://github.com/a/w.js.":               "github ghe.example [] [a/w.js]  0",
	"a/w#7,":                                   "github ghe.example [] [a/w]  7",
	"a/w/pulls/7":                              "github ghe.example [] [a/w] pr 7",
	"orgs/acme":                                "github ghe.example [] [orgs/acme]  0",
	" Acme ":                                   "github ghe.example [Acme] []  0",
	"@acme":                                    "github ghe.example [acme] []  0",
	"https://github.com/acme?tab=repositories": "github ghe.example [acme] []  0",
	"github.com/orgs/acme/repositories":        "github ghe.example [acme] []  0",

	"gitlab.com/acme":                             "gitlab gitlab.com [gitlab.com/acme] []  0",
	"https://gitlab.com/groups/g/s/-/issues":      "gitlab gitlab.com [gitlab.com/g/s] []  0",
	"https://gitlab.com/users/ann/projects":       "gitlab gitlab.com [gitlab.com/ann] []  0",
	"gitlab.com/g/s/p":                            "gitlab gitlab.com [gitlab.com/g/s/p] [gitlab.com/g/s/p]  0",
	"https://www.gitlab.com:443/g/p.git":          "gitlab gitlab.com [] [gitlab.com/g/p]  0",
	"gitlab.com/g/p#7":                            "gitlab gitlab.com [] [gitlab.com/g/p] issue 7",
	"gitlab.com/g/p!7":                            "gitlab gitlab.com [] [gitlab.com/g/p] pr 7",
	"https://gitlab.com/g/p/issues/7":             "gitlab gitlab.com [] [gitlab.com/g/p] issue 7",
	"https://gitlab.com/g/p/-/work_items/7#n":     "gitlab gitlab.com [] [gitlab.com/g/p] issue 7",
	"http://lab:81/g/s/p/-/merge_requests/7":      "gitlab lab:81 [] [lab:81/g/s/p] pr 7",
	"ssh://git@lab.example:2222/acme/widgets.git": "gitlab lab.example [] [lab.example/acme/widgets]  0",
	"ssh://git@code.example:2222/g/p.git":         "gitlab code.example:8443/git [] [code.example:8443/git/g/p]  0",
	"git@code.example:g/p.git":                    "gitlab code.example:8443/git [] [code.example:8443/git/g/p]  0",
	"https://code.example:8443/git/g":             "gitlab code.example:8443/git [code.example:8443/git/g] []  0",
}

func TestParseScope(t *testing.T) {
	for input, want := range scopes {
		ref, err := hosts.ParseScope(input)
		if got := fmt.Sprintf("%s %s [%s] [%s] %s", ref.Platform, ref.Host, ref.Owner, ref.FullName, ref.Target); err != nil || got != want {
			t.Errorf("ParseScope(%q) = %s, %v; want %s", input, got, err, want)
		}
		if repo, err := hosts.ParseRef(input); (err == nil) != (ref.FullName != "") || repo.Owner != "" {
			t.Errorf("ParseRef(%q) = %+v, %v", input, repo, err)
		}
	}
	for _, input := range []string{
		"", "acme#7", "gitlab.com", "a/b/c", "a/b#", "a/b#0", "a/b#x", "a/b#2147483648", "a/b c", "a/..", "a/b\x00", "a/" + strings.Repeat("b", 300),
		"https://gitlab.com/groups/g/-/work_items/7", "https://ci:hunter2@gitlab.com/",
	} {
		if got, err := hosts.ParseScope(input); !errors.Is(err, timeline.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseScope(%q) = %+v, %v; want it refused", input, got, err)
		}
	}
}

// FuzzParseScope also checks that a link leads back to what it is a link to.
func FuzzParseScope(f *testing.F) {
	for input := range scopes {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		ref, err := hosts.ParseScope(input)
		if err != nil {
			return
		}
		if name := ref.FullName + ref.Owner; name == "" || timeline.Text(ref.FullName) != ref.FullName || ref.Target.Number > timeline.MaxNumber {
			t.Errorf("ParseScope(%q) = %+v, which cannot be stored", input, ref)
		}
		if _, listed := scopes[input]; listed && ref.Target.Type != "" {
			link := hosts.TargetURL(ref.Repo(), ref.Target)
			if back, err := hosts.ParseTarget(link); back != ref {
				t.Errorf("%+v links to %s, which is %+v, %v", ref, link, back, err)
			}
		}
	})
}
