package localpg

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Exists reports whether Open would find a database in dir, and not make one.
func Exists(dir string) bool {
	_, err := os.Lstat(home(filepath.Join(dir, "postgres")).data())
	return !errors.Is(err, fs.ErrNotExist)
}
