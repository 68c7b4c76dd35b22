package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// distComplete presses Tab at the end of a line. The generated script leans on one function
// of the bash-completion package, which is stood in for where that is not installed.
const distComplete = `
	. /usr/share/bash-completion/bash_completion 2>/dev/null ||
		_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}; }
	eval "$(labeltrail completion bash)"
	COMP_LINE=$1 COMP_POINT=${#1}
	read -ra COMP_WORDS <<<"$1"
	[[ $1 == *' ' ]] && COMP_WORDS+=('')
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	__start_labeltrail 2>/dev/null
	echo "${COMPREPLY[*]}"`

func TestDistCompletionInBash(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.NewRepo(r.Owner, "wheels")
	r.backfill()
	r.run("untrack", "acme/wheels")
	bash, err := exec.LookPath("bash")
	r.must(err)
	bin := t.TempDir()
	r.must(os.Symlink(testrig.Binary(t), filepath.Join(bin, "labeltrail")))

	for _, c := range []struct{ line, env, want string }{
		{"labeltrail backf", "", "backfill"},
		{"labeltrail backf", "CLAIM_TTL=wrong", "backfill"},
		{"labeltrail serve --lis", "", "--listen"},
		{"labeltrail backfill acme/w", "DATABASE_URL=" + r.DBURL, "acme/widgets"},
		{"labeltrail history ", "DATABASE_URL=" + r.DBURL, "acme/widgets"},
		{"labeltrail report waiting acme/w", "DATABASE_URL=" + r.DBURL, "acme/widgets"},
		{"labeltrail untrack acme/widgets ", "DATABASE_URL=" + r.DBURL, ""},
		{"labeltrail backfill acme/w", "DATABASE_URL=" + strings.Replace(r.DBURL, "/test_", "/none_", 1), ""},
		{"labeltrail backfill acme/w", "", ""},
	} {
		cmd := testrig.Command(t, append(strings.Fields(c.env), "PATH="+bin+":"+os.Getenv("PATH")))
		cmd.Path, cmd.Args = bash, []string{"bash", "-c", distComplete, "bash", c.line}
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s %s<Tab>: got %q, %v, want %q", c.env, c.line, out, err, c.want)
		}
	}
	if made, _ := os.ReadDir(testrig.DataDir(t)); len(made) > 0 {
		t.Errorf("completion started the private database: %v", made)
	}
}

func TestDistAlertsAndDocsNameRealMetrics(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.backfill()
	r.serve("VALKEY_URL=" + testrig.Valkey(t).URL())
	r.Flush()
	metrics := r.call(http.MethodGet, "/metrics", "")
	for _, file := range []string{"../deploy/alerts.yml", "../docs/production.md"} {
		text, err := os.ReadFile(file)
		r.must(err)
		names := regexp.MustCompile(`labeltrail_[a-z_]+[a-z]\b`).FindAllString(string(text), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			if name == "labeltrail_jobs" {
				continue // a schema
			}
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(metrics.Body) {
				t.Errorf("%s names %s, which /metrics does not have", file, name)
			}
		}
	}
}
