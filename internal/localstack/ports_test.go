package localstack

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func listen(t *testing.T) (net.Listener, int) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", address(0))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func TestClaimPrefersTheLastPortsWhileTheyAreFree(t *testing.T) {
	t.Parallel()
	claimed := func(last ports) ports {
		p, release, err := claimPorts(t.Context(), last)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, release()) })
		return p
	}
	grpc, grpcPort := listen(t)
	web, webPort := listen(t)
	last := ports{GRPC: grpcPort, Web: webPort}
	assert.NotEqual(t, last.GRPC, claimed(last).GRPC, "another program listens there")

	require.NoError(t, grpc.Close())
	require.NoError(t, web.Close())
	assert.Equal(t, last, claimed(last))
	assert.NotEqual(t, last.GRPC, claimed(last).GRPC, "claimed, though nothing listens yet")
}

func TestCheckOwnerRejectsAnotherProgramsListener(t *testing.T) {
	t.Parallel()
	_, grpcPort := listen(t)
	_, webPort := listen(t)
	p := ports{GRPC: grpcPort, Web: webPort}
	assert.NoError(t, p.checkOwner(t.Context(), os.Getpid()))
	assert.Error(t, p.checkOwner(t.Context(), sleeper(t).cmd.Process.Pid))
}

func TestPortsFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "ports.json")
	assert.Zero(t, loadPorts(path))
	require.NoError(t, ports{GRPC: 1, Web: 2}.save(path))
	assert.Equal(t, ports{GRPC: 1, Web: 2}, loadPorts(path))
	require.NoError(t, os.WriteFile(path, []byte(`{"grpc":`), 0o600))
	assert.Zero(t, loadPorts(path))
}
