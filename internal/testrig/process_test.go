package testrig

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// useScript stands a shell script in for the program.
func useScript(t *testing.T, script string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "labeltrail")
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("LABELTRAIL_BINARY", path)
}

func TestRunHasACleanEnvironment(t *testing.T) {
	useScript(t, `echo "$1,$GIVEN,$DATABASE_URL,$GITHUB_TOKEN,$LABELTRAIL_DATA_DIR"; echo oops >&2; exit 2`)
	t.Setenv("DATABASE_URL", "inherited")
	t.Setenv("GITHUB_TOKEN", "inherited")
	stdout, stderr, code := Run(t, []string{"GIVEN=yes"}, "status")
	if stdout != "status,yes,,,"+DataDir(t)+"\n" || stderr != "oops\n" || code != 2 {
		t.Errorf("got %q, %q, %d", stdout, stderr, code)
	}
}

func TestServeLearnsTheAddressAndEnds(t *testing.T) {
	useScript(t, `trap 'exit 7' TERM
echo "provider at http://127.0.0.1:1" >&2
echo "$1 $LISTEN_ADDR: listening on http://127.0.0.1:4321/" >&2
while :; do sleep 0.05; done`)
	p := Serve(t)
	if p.URL != "http://127.0.0.1:4321" || !strings.Contains(p.Logs(), "serve 127.0.0.1:0:") {
		t.Errorf("got %q from %q", p.URL, p.Logs())
	}
	if code := p.Terminate(); code != 7 {
		t.Errorf("terminated with code %d, want 7", code)
	}
	p = Serve(t)
	p.Kill()
	if code := p.Wait(); code != -1 {
		t.Errorf("killed with code %d, want -1", code)
	}
}

func TestServersDieWithTheTestProcess(t *testing.T) {
	t.Parallel()
	if os.Getenv("TESTRIG_TEST_VICTIM") != "" {
		Database(t)
		v := Valkey(t)
		v.Freeze()
		fmt.Println(shared.server.PID(), v.child.cmd.Process.Pid, scratch)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "TESTRIG_TEST_VICTIM=1")
	_, err = cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	victim := startChild(t, cmd)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var postgres, valkey int
	var dir string
	if _, err := fmt.Sscan(line, &postgres, &valkey, &dir); err != nil {
		t.Fatalf("%v in %q", err, line)
	}
	victim.kill()
	Eventually(t, Patience, "the servers and their files to go", func() bool {
		_, err := os.Stat(dir)
		return err != nil && gone(postgres) && gone(valkey)
	})
}

// gone counts a zombie, since a container may have nothing that reaps orphans.
func gone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}
