package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// prepare makes whichever of the data and the password is missing, and takes over a copy.
func (r runner) prepare(ctx context.Context, h home, opts Options) error {
	if _, err := os.Lstat(h.data()); errors.Is(err, fs.ErrNotExist) {
		return r.initdb(ctx, h, opts)
	}
	if err := r.takeOver(h.data()); err != nil {
		return err
	}
	if _, err := os.Stat(h.passwordFile()); errors.Is(err, fs.ErrNotExist) {
		return r.setPassword(ctx, h, h.data(), "", opts)
	}
	return nil
}

// initdb builds the cluster aside and renames it into place when it is whole.
// An interrupted attempt can thus be thrown away, and real data never is.
func (r runner) initdb(ctx context.Context, h home, opts Options) error {
	dir := h.unfinished()
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if err := r.give(dir); err != nil {
		return err
	}
	args := []string{"--username=" + name, "--encoding=UTF8", "--locale=C", "--auth=reject", "--data-checksums"}
	if opts.Throwaway {
		args = append(args, "--no-sync")
	}
	if err := r.run(ctx, dir, "", "initdb", args...); err != nil {
		return err
	}
	hba := filepath.Join(dir, "pg_hba.conf")
	if err := writeDurably(hba, "local all all scram-sha-256\n"); err != nil {
		return err
	}
	if err := r.give(hba); err != nil {
		return err
	}
	if err := r.setPassword(ctx, h, dir, "CREATE DATABASE "+name+"\n", opts); err != nil {
		return err
	}
	return renameDurably(dir, h.data())
}

// setPassword runs moreSQL and sets a new password, in single-user mode, which
// asks for none.
func (r runner) setPassword(ctx context.Context, h home, data, moreSQL string, opts Options) error {
	password := rand.Text()
	sql := fmt.Sprintf("%sALTER ROLE %s PASSWORD '%s'\n", moreSQL, name, password)
	args := []string{"--single", "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"}
	if opts.Throwaway {
		args = append(args, "-F")
	}
	if err := r.run(ctx, data, sql, "postgres", append(args, "postgres")...); err != nil {
		return err
	}
	return writeDurably(h.passwordFile(), password+"\n")
}
