package localstack

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSocketLinkIsPrivateAndAvoidsATakenName(t *testing.T) {
	t.Parallel()
	cluster := filepath.Join(t.TempDir(), "a,b")
	host, release, err := socketHost(cluster)
	require.NoError(t, err)
	assert.True(t, isPrivateDir(host))

	require.NoError(t, os.Chmod(host, 0o777))
	other, releaseOther, err := socketHost(cluster)
	require.NoError(t, err)
	assert.NotEqual(t, host, other)
	assert.True(t, isPrivateDir(other))

	require.NoError(t, release())
	require.NoError(t, releaseOther())
	assert.NoDirExists(t, host)
	assert.NoDirExists(t, other)
}
