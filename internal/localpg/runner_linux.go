package localpg

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"
)

const userDataFolder = ".local/share"

func homeMode() fs.FileMode { return 0o700 }

// startUnprivileged starts cmd under the server's account. The program finds
// its data through an inherited descriptor, so the folders above the data stay
// closed to that account.
func startUnprivileged(cmd *exec.Cmd, _ string) error {
	cmd.Env = append(cmd.Env, "PGDATA=/proc/self/fd/3")
	binDir := filepath.Dir(cmd.Path)
	if canReach(cmd.SysProcAttr.Credential, binDir) {
		return cmd.Start()
	}
	if err := startWithReadAccess(cmd); err != nil {
		return fmt.Errorf("an unprivileged account cannot reach %s (%w); install PostgreSQL outside root's private folders: %s",
			binDir, err, postgresCommand(0))
	}
	return nil
}

// startWithReadAccess is for programs installed under a private folder such as
// /root. They find their libraries and share files by absolute path, so they
// keep the capability to read, though not to write, any file.
func startWithReadAccess(cmd *exec.Cmd) error {
	cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_DAC_READ_SEARCH}
	done := make(chan error)
	go func() {
		// Never unlocked, so that the altered thread ends with the goroutine.
		runtime.LockOSThread()
		// Without SECBIT_NO_SETUID_FIXUP, access(2) ignores the capability.
		const noSetuidFixup = 1 << 2
		err := unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0)
		if err == nil {
			err = cmd.Start()
		}
		done <- err
	}()
	return <-done
}
