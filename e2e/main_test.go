// Package e2e tests the real binary over HTTP, on its own Postgres and Temporal.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/planrun"
)

// shared serves every test that needs no settings of its own and kills nothing. It charges a fifth of the reported saving.
var shared = &harness.Server{Env: []string{"ELIS_RATE_LIMIT=0", "TOKEN_SAVER_FEE_SHARE=0.2", "TOKEN_SAVER_REPORTED_CHARGE_MODE=on"}}

var update = flag.Bool("update", false, "rewrite the snapshots and record missing histories")

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (code int, err error) {
	dir, err := os.MkdirTemp("", "elis-e2e-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if shared.Binary, err = harness.Build(context.Background(), dir); err != nil {
		return 0, err
	}
	shared.DataDir = filepath.Join(dir, "data")
	if err := shared.Start(context.Background()); err != nil {
		return 0, err
	}
	if code = m.Run(); code != 0 {
		fmt.Fprintln(os.Stderr, shared.Log())
	}
	return code, shared.Stop()
}

// ownStack starts a server with a Postgres and a Temporal of its own.
func ownStack(t *testing.T, env ...string) *harness.Server {
	t.Helper()
	s := &harness.Server{Binary: shared.Binary, DataDir: filepath.Join(t.TempDir(), "data"), Env: env}
	t.Cleanup(func() {
		require.NoError(t, s.Stop())
		if t.Failed() {
			t.Log(s.Log())
		}
	})
	require.NoError(t, s.Start(t.Context()))
	return s
}

// replica starts another server, with other settings, on the shared Postgres and Temporal.
func replica(t *testing.T, env ...string) *harness.Server {
	t.Helper()
	return ownStack(t, append([]string{"ELIS_DATABASE_URL=" + shared.DatabaseURL, "ELIS_TEMPORAL_ADDRESS=" + shared.TemporalAddress,
		"ELIS_TEMPORAL_TASK_QUEUE=" + t.Name(), "ELIS_SECRET_KEY=the-replicas-of-these-tests-share-this-key"}, env...)...)
}

// superuser connects past row-level security.
func superuser(t *testing.T, s *harness.Server) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func scalar[T any](t *testing.T, conn *pgx.Conn, sql string, args ...any) (value T) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), sql, args...).Scan(&value))
	return value
}

func temporalOf(t *testing.T, s *harness.Server) client.Client {
	t.Helper()
	c, err := planrun.Dial(t.Context(), planrun.Config{Address: s.TemporalAddress, Namespace: "default"}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// elis runs a command and returns all that it printed.
func elis(t *testing.T, s *harness.Server, args ...string) (string, error) {
	t.Helper()
	out, err := s.Command(t.Context(), args...).CombinedOutput()
	return string(out), err
}
