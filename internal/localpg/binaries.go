package localpg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const minMajor = 15

// systemDirs are where packages put PostgreSQL off the PATH. Keep them in step
// with scripts/install.sh.
var systemDirs = []string{
	"/usr/lib/postgresql/*/bin",                      // Debian, Ubuntu
	"/usr/pgsql-*/bin",                               // RHEL, Fedora
	"/usr/libexec/postgresql*",                       // Alpine
	"/usr/local/pgsql/bin",                           // built from source
	"/opt/homebrew/opt/postgresql*/bin",              // Homebrew
	"/usr/local/opt/postgresql*/bin",                 // Homebrew on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin", // Homebrew on Linux
}

// FindBinDir is the folder of the PostgreSQL programs that a new server would
// use. Without any, the error gives the command that installs them.
func FindBinDir() (string, error) { return findBinDir(0) }

// findBinDir looks for one major version, or for any supported one if want is 0.
func findBinDir(want int) (string, error) {
	need := fmt.Sprintf("PostgreSQL %d or later", minMajor)
	if want != 0 {
		need = fmt.Sprintf("PostgreSQL %d", want)
	}
	suits := func(major int) bool { return major == want || want == 0 && major >= minMajor }

	if dir := os.Getenv("LABELTRAIL_PG_BIN"); dir != "" {
		major, err := majorIn(dir)
		if err != nil {
			return "", fmt.Errorf("LABELTRAIL_PG_BIN must be a folder with initdb and postgres: %w; to install them: %s", err, postgresCommand(want))
		}
		if !suits(major) {
			return "", fmt.Errorf("%s is needed, but LABELTRAIL_PG_BIN (%s) has version %d; change or unset it", need, dir, major)
		}
		return realDir(dir)
	}

	var others []string
	for _, dir := range candidateDirs() {
		major, err := majorIn(dir)
		if err != nil {
			continue
		}
		if suits(major) {
			return realDir(dir)
		}
		others = append(others, fmt.Sprintf("%d in %s", major, dir))
	}
	found := "none was found"
	if len(others) > 0 {
		found = "found only " + strings.Join(others, ", ")
	}
	return "", fmt.Errorf("%s is needed, but %s. Install it with:\n  %s\nor set LABELTRAIL_PG_BIN to the folder with initdb, or DATABASE_URL to a server of your own",
		need, found, postgresCommand(want))
}

// realDir follows a linked postgres to the folder with the rest of its programs.
func realDir(dir string) (string, error) {
	postgres, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Dir(postgres))
}

// candidateDirs is PATH, then the system's folders (which LABELTRAIL_PG_SEARCH
// replaces, even when empty), then what the install script put in ToolsDir.
func candidateDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	patterns := systemDirs
	if list, ok := os.LookupEnv("LABELTRAIL_PG_SEARCH"); ok {
		patterns = filepath.SplitList(list)
	}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		slices.Reverse(matches)              // newest first
		dirs = append(dirs, matches...)
	}
	dirs = append(dirs, filepath.Join(ToolsDir(), "postgresql", "bin"))
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func majorIn(dir string) (int, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return 0, err
	}
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return 0, err
	}
	out, err := exec.Command(filepath.Join(dir, "postgres"), "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("postgres --version: %w", err)
	}
	match := versionPattern.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("postgres --version printed %q", out)
	}
	return strconv.Atoi(string(match[1]))
}

// ToolsDir is where scripts/install.sh puts programs from conda-forge, each in
// a prefix of its own. Root's is outside its home, where the server's
// unprivileged account can read it.
func ToolsDir() string {
	if dir := os.Getenv("LABELTRAIL_TOOLS_DIR"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 {
		return "/opt/labeltrail-tools"
	}
	return filepath.Join(os.Getenv("HOME"), ".local", "share", "labeltrail-tools")
}

// postgresCommand installs one major version, or any if major is 0.
func postgresCommand(major int) string {
	sudo := "sudo "
	if os.Geteuid() == 0 {
		sudo = ""
	}
	versioned := func(format, otherwise string) string {
		if major == 0 {
			return otherwise
		}
		return fmt.Sprintf(format, major)
	}
	for _, manager := range []struct{ program, command string }{
		{"apt-get", sudo + "apt-get install " + versioned("postgresql-%d", "postgresql")},
		{"dnf", sudo + "dnf install " + versioned("postgresql%d-server", "postgresql-server")},
		{"apk", sudo + "apk add " + versioned("postgresql%d", "postgresql")},
		{"pacman", sudo + "pacman -S postgresql"},
		{"brew", "brew install " + versioned("postgresql@%d", "postgresql@17")},
	} {
		// Arch packages only the newest version.
		if manager.program == "pacman" && major != 0 {
			continue
		}
		if _, err := exec.LookPath(manager.program); err == nil {
			return manager.command
		}
	}
	return fmt.Sprintf("micromamba create -p %q -c conda-forge %s",
		filepath.Join(ToolsDir(), "postgresql"), versioned("postgresql=%d", "postgresql"))
}
