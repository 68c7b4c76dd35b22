package testrig

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/localpg"
)

var shared struct {
	once      sync.Once
	server    *localpg.Server
	err       error
	databases atomic.Int64
}

// Database returns the URL of a new, empty database, dropped when the test
// ends. All of a test process's databases share one non-durable server.
func Database(t testing.TB) string {
	t.Helper()
	needMain(t)
	shared.once.Do(func() {
		shared.server, shared.err = localpg.Open(context.Background(), filepath.Join(scratch, "shared"), localpg.Options{
			Throwaway: true,
			Settings:  map[string]string{"max_connections": "400"},
		})
	})
	must(t, shared.err)

	name := fmt.Sprintf("test_%d", shared.databases.Add(1))
	must(t, execShared("CREATE DATABASE "+name))
	t.Cleanup(func() {
		if err := execShared("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("drop %s: %v", name, err)
		}
	})
	u, err := url.Parse(shared.server.URL())
	must(t, err)
	u.Path = "/" + name
	return u.String()
}

func execShared(sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, shared.server.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

func closeShared() error {
	if shared.server == nil {
		return nil
	}
	return shared.server.Close()
}
