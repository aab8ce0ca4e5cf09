package localstack

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReapKillsOnlyWhatInheritedTheLease(t *testing.T) {
	t.Parallel()
	heir := func(l lease) *process {
		file, err := l.acquire(t.Context(), quiet)
		require.NoError(t, err)
		defer file.Close()
		return sleeper(t, file)
	}
	ours := lease(filepath.Join(t.TempDir(), "lease"))
	orphan, neighbour := heir(ours), heir(lease(filepath.Join(t.TempDir(), "lease")))
	reading, err := os.Open(string(ours))
	require.NoError(t, err)
	defer reading.Close()
	backup := sleeper(t, reading)

	require.NoError(t, ours.reap(t.Context(), quiet))

	<-orphan.done
	require.EqualError(t, orphan.err, "signal: killed")
	requireUnharmed(t, neighbour)
	requireUnharmed(t, backup)
}

func TestChildPIDWithoutAChild(t *testing.T) {
	t.Parallel()
	_, err := ChildPID(t.TempDir(), temporalName)
	require.ErrorIs(t, err, ErrNotRunning)
	_, err = ChildPID(t.TempDir(), "redis")
	require.ErrorContains(t, err, "unknown child")
}
