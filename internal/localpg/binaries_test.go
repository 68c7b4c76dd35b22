package localpg

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// stubInstall makes a folder whose postgres only tells its version.
func stubInstall(t *testing.T, dir, version string) string {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	for _, program := range []string{"initdb", "postgres"} {
		must(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o700))
	}
	return dir
}

func TestSearchOrder(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	old := stubInstall(t, root+"/old", "14.9")
	system15 := stubInstall(t, root+"/system/15", "15.2 (Debian 15.2-1)")
	system16 := stubInstall(t, root+"/system/16", "16beta1")
	conda := stubInstall(t, root+"/tools/postgresql/bin", "18.0")
	for _, program := range []string{"initdb", "postgres"} {
		must(t, os.Symlink(filepath.Join(conda, program), filepath.Join(root+"/tools", program)))
	}
	t.Setenv("PATH", old)
	t.Setenv("LABELTRAIL_PG_SEARCH", root+"/system/*")
	t.Setenv("LABELTRAIL_TOOLS_DIR", root+"/tools")
	for _, c := range []struct {
		setting       string
		major         int
		want, wantErr string
	}{
		{want: system16},
		{major: 15, want: system15},
		{major: 18, want: conda},
		{major: 17, wantErr: "postgresql=17"},
		{setting: conda, want: conda},
		{setting: root + "/tools", want: conda},
		{setting: conda, major: 15, wantErr: "has version 18"},
		{setting: old, wantErr: "15 or later"},
		{setting: root, wantErr: "LABELTRAIL_PG_BIN must be"},
	} {
		t.Setenv("LABELTRAIL_PG_BIN", c.setting)
		got, err := findBinDir(c.major)
		if got != c.want || !strings.Contains(fmt.Sprint(err), c.wantErr) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestNoBinariesGivesTheInstallCommand(t *testing.T) {
	t.Setenv("LABELTRAIL_PG_BIN", "")
	t.Setenv("LABELTRAIL_PG_SEARCH", "")
	t.Setenv("LABELTRAIL_TOOLS_DIR", t.TempDir())
	for manager, want := range map[string]string{
		"apt-get": "apt-get install postgresql", "dnf": "dnf install postgresql-server", "apk": "apk add postgresql",
		"pacman": "pacman -S postgresql", "brew": "brew install postgresql", "none": "-c conda-forge postgresql",
	} {
		path := t.TempDir()
		must(t, os.WriteFile(filepath.Join(path, manager), nil, 0o700))
		t.Setenv("PATH", path)
		if _, err := Open(t.Context(), t.TempDir(), quick); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %s: got %v, want %q in it", manager, err, want)
		}
	}
}

func TestDefaultDir(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	for _, c := range []struct{ setting, xdg, want string }{
		{"/data", "/xdg", "/data"},
		{"", "/xdg", "/xdg/labeltrail"},
		{"", "relative", "/home/u/" + userDataFolder + "/labeltrail"},
	} {
		t.Setenv("LABELTRAIL_DATA_DIR", c.setting)
		t.Setenv("XDG_DATA_HOME", c.xdg)
		if got, err := DefaultDir(); got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
