package localpg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

var nobody = &syscall.Credential{Uid: 65534, Gid: 65534}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can change accounts")
	}
}

func processStatus(t *testing.T, s *Server) string {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	must(t, err)
	return string(status)
}

func expectPrivate(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
	}
}

func TestClosedToOthers(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	must(t, os.Chmod(string(h), 0o755))
	s := mustOpen(t, dir, quick)
	expectPrivate(t, dir, string(h), h.passwordFile(), h.log(), filepath.Join(h.data(), socketName))
	if _, err := pgx.Connect(t.Context(), s.socket.url("wrong")); !strings.Contains(fmt.Sprint(err), "password authentication failed") {
		t.Errorf("with a wrong password: %v", err)
	}
	status := processStatus(t, s)
	if strings.Contains(status, "Uid:\t0\t") || canReachAsServer(s) && !strings.Contains(status, "CapEff:\t0000000000000000") {
		t.Errorf("the server has privileges:\n%s", status)
	}
}

func canReachAsServer(s *Server) bool { return os.Geteuid() != 0 || canReach(nobody, s.BinDir()) }

func TestRootWithBinariesInAPrivateFolder(t *testing.T) {
	needRoot(t)
	installed, err := FindBinDir()
	must(t, err)
	dir, _ := newDir(t)
	if probe := exec.Command("/bin/sh", "-c", ":"); !canGrantReadAccess(probe) {
		t.Skip("this container withholds CAP_DAC_READ_SEARCH")
	}

	// A copy of the programs, with their libraries and share files linked in at
	// the same relative places.
	private := filepath.Join(dir, "install")
	bin := filepath.Join(private, installed)
	must(t, os.MkdirAll(bin, 0o755))
	for above := filepath.Dir(installed); above != "/"; above = filepath.Dir(above) {
		for _, name := range []string{"lib", "lib64", "share"} {
			if err := os.Symlink(filepath.Join(above, name), filepath.Join(private, above, name)); !os.IsExist(err) {
				must(t, err)
			}
		}
	}
	must(t, exec.Command("cp", filepath.Join(installed, "postgres"), filepath.Join(installed, "initdb"), bin).Run())
	t.Setenv("LABELTRAIL_PG_BIN", bin)

	s := mustOpen(t, dir, quick)
	writeNote(t, s)
	expectNote(t, s)
	expectPrivate(t, dir)
	if status := processStatus(t, s); !strings.Contains(status, "CapEff:\t0000000000000004") {
		t.Errorf("want only the capability to read:\n%s", status)
	}
}

func canGrantReadAccess(probe *exec.Cmd) bool {
	probe.Dir = "/"
	probe.SysProcAttr = &syscall.SysProcAttr{Credential: nobody}
	return startWithReadAccess(probe) == nil && probe.Wait() == nil
}

func TestRootLeavesAnotherUsersDataAlone(t *testing.T) {
	needRoot(t)
	dir, h := newDir(t)
	must(t, os.Chown(string(h), int(nobody.Uid), int(nobody.Gid)))
	if _, err := Open(t.Context(), dir, quick); !strings.Contains(fmt.Sprint(err), "belongs to user 65534") {
		t.Errorf("got %v", err)
	}
}

func TestAPlainCopyOfTheFolderOpens(t *testing.T) {
	t.Parallel()
	dir, _ := newDir(t)
	s := mustOpen(t, dir, quick)
	writeNote(t, s)
	must(t, s.Close())
	copied, h := newDir(t)
	must(t, exec.Command("cp", "-r", dir+"/.", copied).Run())
	must(t, os.Chmod(h.data(), 0o755)) // as a zip file or another file system leaves it
	expectNote(t, mustOpen(t, copied, quick))
	expectPrivate(t, h.data())
}

// TestAsOrdinaryUser runs this package's tests again without root.
func TestAsOrdinaryUser(t *testing.T) {
	needRoot(t)
	t.Parallel()
	bin, err := FindBinDir()
	must(t, err)
	if !canReach(nobody, bin) {
		t.Skipf("an ordinary user cannot reach %s", bin)
	}
	dir, err := os.MkdirTemp("/tmp", "localpg-user-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	self, err := os.Executable()
	must(t, err)
	tests := filepath.Join(dir, "tests")
	must(t, exec.Command("install", "-m", "755", self, tests).Run())
	must(t, os.Chown(dir, int(nobody.Uid), int(nobody.Gid)))

	cmd := exec.Command(tests, "-test.v", "-test.timeout=10m")
	cmd.Dir = dir
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir, "LABELTRAIL_PG_BIN=" + bin}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: nobody}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestClosedToOthers") {
		t.Errorf("%v\n%s", err, out)
	}
}
