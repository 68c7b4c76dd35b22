package localpg

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

const userDataFolder = "Library/Application Support"

// homeMode lets the server's account through to its data when we are root.
func homeMode() fs.FileMode {
	if os.Geteuid() == 0 {
		return 0o711
	}
	return 0o700
}

// startUnprivileged starts cmd under the server's account. macOS has no way
// past a closed folder, so that account must be able to walk to both paths.
func startUnprivileged(cmd *exec.Cmd, data string) error {
	for _, dir := range []string{data, filepath.Dir(cmd.Path)} {
		if !canReach(cmd.SysProcAttr.Credential, dir) {
			return fmt.Errorf("PostgreSQL cannot run as root, and an unprivileged account cannot reach %s; run as an ordinary user", dir)
		}
	}
	cmd.Env = append(cmd.Env, "PGDATA="+data)
	return cmd.Start()
}
