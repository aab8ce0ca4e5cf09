package localstack

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStartGivesBothServersUntilClose(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new", "data")
	s := start(t, Options{DataDir: dir})

	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	execute(t, s, "CREATE EXTENSION vector")
	for sql, want := range map[string]string{
		"SELECT current_database()":                                "elis",
		"SHOW is_superuser":                                        "on",
		"SHOW server_encoding":                                     "UTF8",
		"SHOW fsync":                                               "on",
		"SHOW synchronous_commit":                                  "on",
		"SHOW listen_addresses":                                    "",
		"SHOW unix_socket_permissions":                             "0700",
		"SELECT upper('é')":                                        "É",
		"SELECT ('[3,4]'::vector <-> '[0,0]')::text":               "5",
		"SELECT datlocale FROM pg_database WHERE datname = 'elis'": "C.UTF-8",
	} {
		assert.Equal(t, want, query(t, s, sql), sql)
	}
	startWorkflow(t, s, "first")

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.TemporalWebURL+"/api/v1/namespaces/default", http.NoBody)
	require.NoError(t, err)
	eventually(t, func() error {
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			return errors.New(resp.Status)
		}
		return nil
	})

	_, err = Start(t.Context(), Options{DataDir: dir})
	require.ErrorIs(t, err, ErrInUse)

	pids := map[string]int{}
	for _, name := range []string{postgresName, temporalName} {
		pids[name] = childPID(t, dir, name)
		group, err := syscall.Getpgid(pids[name])
		require.NoError(t, err)
		assert.Equal(t, pids[name], group, "%s leads its own process group", name)
	}

	require.NoError(t, s.Close())
	for name, pid := range pids {
		assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH, name)
		_, err := ChildPID(dir, name)
		assert.ErrorIs(t, err, ErrNotRunning, name)
	}
	assert.NoFileExists(t, dataDir(dir).path("postgres", "data", "postmaster.pid"), "only a clean stop removes it")
}

func TestAwkwardDirectorySurvivesMovingAndCopying(t *testing.T) {
	base := t.TempDir()
	t.Chdir(base)
	dir := filepath.Join(`a b,'c'"d"?e=%20#$f\é日本`, strings.Repeat("long", 40))
	first := start(t, Options{DataDir: dir})
	remember(t, first)
	require.NoError(t, first.Close())
	assert.FileExists(t, filepath.Join(dir, "postgres", "data", "PG_VERSION"))
	assert.FileExists(t, filepath.Join(dir, "temporal", temporalDatabase))

	again := start(t, Options{DataDir: filepath.Join(base, dir), PostgresOnly: true})
	assert.Equal(t, first.DatabaseURL, again.DatabaseURL)
	assert.Empty(t, again.TemporalAddress)
	require.NoError(t, again.Close())

	// A plain copy belongs to whoever made it, and may be open to others.
	require.NoError(t, os.Rename(dir, "moved"))
	require.NoError(t, exec.CommandContext(t.Context(), "cp", "-R", "moved", "copied").Run())
	require.NoError(t, os.Chmod("copied/postgres/data", 0o755))
	moved, copied := start(t, Options{DataDir: "moved"}), start(t, Options{DataDir: "copied"})
	requireRemembered(t, moved)
	requireRemembered(t, copied)
	assert.NotEqual(t, moved.TemporalAddress, copied.TemporalAddress)
}

func TestStartRefusesBadOptions(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for want, o := range map[string]Options{
		"not set":         {},
		"not a directory": {DataDir: file},
		"at most one":     {DataDir: t.TempDir(), PostgresOnly: true, TemporalOnly: true},
	} {
		_, err := Start(t.Context(), o)
		assert.ErrorContains(t, err, want)
	}
}

func TestInterruptedFirstStartIsRedone(t *testing.T) {
	t.Parallel()
	dir := dataDir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		s, err := Start(ctx, Options{DataDir: string(dir), PostgresOnly: true})
		if err == nil {
			err = s.Close()
		}
		result <- err
	}()
	eventually(t, func() error {
		_, err := os.Stat(dir.path("postgres", "data.new", "PG_VERSION"))
		return err
	})
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)
	assert.NoDirExists(t, dir.path("postgres", "data"))

	store := temporalStore(dir.path(temporalName))
	require.NoError(t, store.prepare())
	require.NoError(t, os.WriteFile(store.path(temporalDatabase), []byte("half a database"), 0o600))

	remember(t, start(t, Options{DataDir: string(dir)}))
	assert.NoDirExists(t, dir.path("postgres", "data.new"))
	assert.NoFileExists(t, store.path(draftMarker))
}

func TestFailedStartQuotesTheLogAndLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	dir := dataDir(t.TempDir())
	require.NoError(t, start(t, Options{DataDir: string(dir), PostgresOnly: true}).Close())
	settings := dir.path("postgres", "data", "postgresql.auto.conf")
	require.NoError(t, os.WriteFile(settings, []byte("no_such_setting = 1\n"), 0o600))

	_, err := Start(t.Context(), Options{DataDir: string(dir)})
	require.ErrorContains(t, err, `unrecognized configuration parameter "no_such_setting"`)
	assert.ErrorContains(t, err, "postgres.log")
	assert.Empty(t, dir.lease(temporalName).holders(t.Context()))

	require.NoError(t, os.WriteFile(settings, nil, 0o600))
	start(t, Options{DataDir: string(dir), PostgresOnly: true})
}
