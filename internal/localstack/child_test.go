package localstack

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKilledChildrenRestartAtTheSameAddresses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	events, err := openLogFile(filepath.Join(t.TempDir(), "events"), logLimit)
	require.NoError(t, err)
	defer events.Close()
	s := start(t, Options{DataDir: dir, Log: slog.New(slog.NewTextHandler(events, nil))})
	remember(t, s)

	// Like a busy backend, a stopped one does not notice its postmaster's
	// death, and its shared memory blocks the next postmaster.
	require.NoError(t, syscall.Kill(int(connect(t, s).PgConn().PID()), syscall.SIGSTOP))
	for _, name := range []string{postgresName, temporalName} {
		require.NoError(t, syscall.Kill(childPID(t, dir, name), syscall.SIGKILL))
	}
	eventually(t, func() error {
		if log := events.tail(); strings.Count(log, "child restarted") < 2 {
			return errors.New(log)
		}
		return nil
	})
	requireRemembered(t, s)
}

func TestStartRecoversFromAKilledServer(t *testing.T) {
	t.Parallel()
	dir := dataDir(t.TempDir())
	server, killed := startServer(t, string(dir))
	remember(t, killed)
	_, err := Start(t.Context(), Options{DataDir: string(dir)})
	require.ErrorIs(t, err, ErrInUse)

	// Stopped, the postmaster cannot act on its parent's death.
	require.NoError(t, syscall.Kill(childPID(t, string(dir), postgresName), syscall.SIGSTOP))
	require.NoError(t, server.Process.Kill())
	if runtime.GOOS == "linux" {
		awaitNoHolders(t, dir.lease(temporalName))
	}

	s := start(t, Options{DataDir: string(dir)})
	assert.Equal(t, killed.DatabaseURL, s.DatabaseURL)
	requireRemembered(t, s)
}

func awaitNoHolders(t *testing.T, l lease) {
	t.Helper()
	eventually(t, func() error {
		if len(l.holders(t.Context())) > 0 {
			return errors.New("the lease is still held")
		}
		return nil
	})
}

func TestStalePidFilesNeitherBlockNorKill(t *testing.T) {
	t.Parallel()
	dir := dataDir(t.TempDir())
	o := Options{DataDir: string(dir), PostgresOnly: true}
	require.NoError(t, start(t, o).Close())

	// Postgres disregards the pids of other users, so this one has its account.
	zombie := exec.CommandContext(t.Context(), "true")
	if os.Geteuid() == 0 {
		account, err := postgresAccount()
		require.NoError(t, err)
		zombie.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	}
	require.NoError(t, zombie.Start())
	defer func() { _ = zombie.Wait() }()
	for _, name := range []string{"postmaster.pid", socketName + ".lock"} {
		require.NoError(t, os.WriteFile(dir.path("postgres", "data", name), []byte(strconv.Itoa(zombie.Process.Pid)+"\n"), 0o600))
	}
	stranger := sleeper(t)
	require.NoError(t, os.WriteFile(dir.pidFile(postgresName), []byte(strconv.Itoa(stranger.cmd.Process.Pid)), 0o600))

	_, err := ChildPID(string(dir), postgresName)
	require.ErrorIs(t, err, ErrNotRunning)
	start(t, o)
	requireUnharmed(t, stranger)
}
