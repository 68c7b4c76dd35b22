package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A runner starts PostgreSQL's programs, which refuse to run as root.
type runner struct {
	binDir string
	// account is who to run them as; nil when we are not root.
	account *syscall.Credential
	// serverLock is passed down to every program.
	serverLock *lock
}

func newRunner(binDir string, h home, serverLock *lock) (runner, error) {
	r := runner{binDir: binDir, serverLock: serverLock}
	var err error
	if os.Geteuid() == 0 {
		r.account, err = serverAccount(h)
	}
	return r, err
}

// serverAccount is the owner of the existing data, or an unprivileged account.
func serverAccount(h home) (*syscall.Credential, error) {
	if info, err := os.Stat(h.data()); err == nil && ownerOf(info) != 0 {
		stat := info.Sys().(*syscall.Stat_t)
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// Signed, because nobody is -2 on macOS.
		uid, uidErr := strconv.ParseInt(u.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL cannot run as root, and there is no account named postgres or nobody; add one, or run as an ordinary user")
}

// give makes the server's account the owner of path.
func (r runner) give(path string) error {
	if r.account == nil {
		return nil
	}
	return os.Lchown(path, int(r.account.Uid), int(r.account.Gid))
}

// takeOver gives a data folder the owner and mode that PostgreSQL demands, which `cp -r` does not keep.
func (r runner) takeOver(data string) error {
	data, err := filepath.EvalSymlinks(data)
	if err != nil {
		return err
	}
	info, err := os.Stat(data)
	if err == nil {
		err = os.Chmod(data, 0o700)
	}
	if err != nil || r.account == nil || ownerOf(info) != 0 {
		return err
	}
	// The folder itself goes last: until then only root can enter it, and an interrupted walk is done again.
	err = filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == data {
			return err
		}
		return r.give(path)
	})
	if err != nil {
		return err
	}
	return r.give(data)
}

// start runs cmd, made by command, on the data folder.
func (r runner) start(cmd *exec.Cmd, data string) error {
	dir, err := os.Open(data)
	if err != nil {
		return err
	}
	defer dir.Close()
	cmd.ExtraFiles = []*os.File{dir, r.serverLock.file} // descriptors 3 and 4
	if r.account == nil {
		cmd.Env = append(cmd.Env, "PGDATA="+data)
		return cmd.Start()
	}
	return startUnprivileged(cmd, data)
}

func (r runner) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(r.binDir, program), args...)
	cmd.Dir = "/"
	// Nothing else is inherited: not our tokens, nor the user's PG* variables.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	if path := os.Getenv("LD_LIBRARY_PATH"); path != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+path)
	}
	// In its own session, Ctrl-C and a closed terminal do not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: r.account}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run runs a program on the data folder to its end.
func (r runner) run(ctx context.Context, data, stdin, program string, args ...string) error {
	var output strings.Builder
	cmd := r.command(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &output
	err := r.start(cmd, data)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%s: %w", program, ctx.Err())
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, strings.TrimSpace(output.String()))
	}
	return nil
}

// canReach reports whether the account may enter dir and every folder above it.
func canReach(account *syscall.Credential, dir string) bool {
	probe := exec.Command("/bin/sh", "-c", ":")
	probe.Dir = dir
	probe.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	return probe.Run() == nil
}
