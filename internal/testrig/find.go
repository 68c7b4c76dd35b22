package testrig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"labeltrail/internal/localpg"
)

// Reference returns a path under LABELTRAIL_REFERENCE_DIR. It skips the test if
// that is not set, and fails it if the path does not exist.
func Reference(t testing.TB, parts ...string) string {
	t.Helper()
	dir := os.Getenv("LABELTRAIL_REFERENCE_DIR")
	if dir == "" {
		t.Skipf("set LABELTRAIL_REFERENCE_DIR to a folder with %s to run this test", filepath.Join(parts...))
	}
	path := filepath.Join(dir, filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("LABELTRAIL_REFERENCE_DIR is set, but: %v", err)
	}
	return path
}

// Chromium returns the path of LABELTRAIL_CHROMIUM, Chromium or Chrome. It skips the test
// only when scripts/test.sh has said that it could not install one.
func Chromium(t testing.TB) string {
	t.Helper()
	if os.Getenv("LABELTRAIL_NO_BROWSER") != "" {
		t.Skip("SKIPPED FOR WANT OF A BROWSER: install Chromium or Chrome, or name one in LABELTRAIL_CHROMIUM")
	}
	if path := os.Getenv("LABELTRAIL_CHROMIUM"); path != "" {
		return findProgram(t, "chromium", path)
	}
	return findProgram(t, "chromium", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// findProgram looks where scripts/install.sh does; tool is that script's name for it.
func findProgram(t testing.TB, tool string, names ...string) string {
	t.Helper()
	for _, name := range names {
		for _, candidate := range []string{name, filepath.Join(localpg.ToolsDir(), tool, "bin", name)} {
			if path, err := exec.LookPath(candidate); err == nil {
				return path
			}
		}
	}
	t.Fatalf("found none of %s; install it with: scripts/install.sh %s", strings.Join(names, ", "), tool)
	return ""
}
