package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

// distShell runs a script in a folder. Its builds share the cache with `make build`.
func distShell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "MAKE") || strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "VERSION=")
	}), []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath", "GIT_CONFIG_GLOBAL=" + os.DevNull}, env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestDistAndInstallWorkOutsideTheCheckout(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	target := r.Open(forge.Issue)
	r.World.AddLabel(target, r.Bug, r.Ann)
	work, name := t.TempDir(), "labeltrail-v1.2.3-"+runtime.GOOS+"-"+runtime.GOARCH
	env := []string{"WORK=" + work, "NAME=" + name, "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH}

	// The working files, committed or not, as a tagged repository.
	distShell(t, "..", `
		mkdir "$WORK/origin"
		for file in .gitignore Makefile LICENSE go.mod go.sum cmd db deploy docs internal scripts; do cp -R $file "$WORK/origin"; done
		cd "$WORK/origin"
		git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm release && git tag v1.2.3`, env...)
	distShell(t, work, `
		git clone -q origin one
		(umask 077 && git clone -q origin two)
		make -C one dist install PREFIX="$WORK/prefix"
		(cd one && GOBIN="$WORK/gobin" go install ./cmd/labeltrail)
		(umask 077 && make -C two dist)
		cmp one/dist/SHA256SUMS two/dist/SHA256SUMS
		(cd one/dist && if command -v sha256sum; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi)
		tar -xzf "one/dist/$NAME.tar.gz"
		rm -rf origin one two
		for file in LICENSE docs/production.md deploy/labeltrail.service share/zsh/site-functions/_labeltrail; do test -s "$NAME/$file"; done
		test -s prefix/share/bash-completion/completions/labeltrail`, env...)

	for _, binary := range []string{name + "/labeltrail", "prefix/bin/labeltrail", "gobin/labeltrail"} {
		path, data := filepath.Join(work, binary), testrig.DataDir(t)
		for _, step := range [][2]string{
			{"version", "labeltrail v1.2.3\n"},
			{"backfill acme/widgets", "acme/widgets"},
			{"history acme/widgets#1", "confirmed"},
		} {
			// On the private database, which the first of them makes.
			cmd := testrig.Command(t, slices.Concat(r.env, r.credentials, []string{"DATABASE_URL="}), strings.Fields(step[0])...)
			cmd.Path, cmd.Dir = path, data
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), step[1]) {
				t.Fatalf("%s %s: %v, want %q in\n%s", binary, step[0], err, step[1], out)
			}
		}
		if runtime.GOOS == "linux" {
			file, err := elf.Open(path)
			r.must(err)
			if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Errorf("%s is not static", binary)
			}
			file.Close()
		}
	}
}
