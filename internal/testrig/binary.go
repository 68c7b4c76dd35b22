package testrig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"labeltrail/internal/localpg"
)

// packageDir is taken before any test can change folder.
var packageDir, _ = os.Getwd()

var buildBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "labeltrail")
	cmd := exec.Command("go", "build", "-o", path, "labeltrail/cmd/labeltrail")
	cmd.Dir = packageDir
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the program: LABELTRAIL_BINARY, or else a build
// made once for this test process.
func Binary(t testing.TB) string {
	t.Helper()
	needMain(t)
	if path := os.Getenv("LABELTRAIL_BINARY"); path != "" {
		return path
	}
	path, err := buildBinary()
	must(t, err)
	return path
}

var dataDirs = struct {
	sync.Mutex
	byTest map[testing.TB]string
}{byTest: map[testing.TB]string{}}

// DataDir is the test's own data folder, which its commands share unless they
// are given another. A private PostgreSQL left running there is stopped.
func DataDir(t testing.TB) string {
	t.Helper()
	dataDirs.Lock()
	defer dataDirs.Unlock()
	if dir, ok := dataDirs.byTest[t]; ok {
		return dir
	}
	dir := scratchDir(t, "data")
	dataDirs.byTest[t] = dir
	t.Cleanup(func() {
		dataDirs.Lock()
		delete(dataDirs.byTest, t)
		dataDirs.Unlock()
		if _, err := os.Stat(filepath.Join(dir, "postgres", "data", "postmaster.pid")); err == nil {
			orphan, err := localpg.Open(context.Background(), dir, localpg.Options{})
			must(t, err)
			must(t, orphan.Close())
		}
	})
	return dir
}

// Command prepares a run of the program without starting it. Its environment is
// env, as NAME=value, on top of the least that it needs: no database, token or
// proxy is inherited.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	cmd.Env = []string{
		"HOME=" + DataDir(t),
		"LABELTRAIL_DATA_DIR=" + DataDir(t),
		"LABELTRAIL_TOOLS_DIR=" + localpg.ToolsDir(),
		// So that the watchdog finds a throwaway database too.
		"TMPDIR=" + scratch,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "LABELTRAIL_PG_BIN", "LABELTRAIL_PG_SEARCH", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Run runs the program to its end, in the environment that Command describes.
func Run(t testing.TB, env []string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	p := Start(t, env, args...)
	code = p.Wait()
	return p.Stdout(), p.Logs(), code
}
