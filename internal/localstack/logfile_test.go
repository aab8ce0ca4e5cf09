package localstack

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLogStaysBoundedAndKeepsItsTail(t *testing.T) {
	t.Parallel()
	const limit = 100
	dir := t.TempDir()
	log, err := openLogFile(filepath.Join(dir, "child.log"), limit)
	require.NoError(t, err)
	for i := range 1000 {
		fmt.Fprintf(log, "line %d\n", i)
	}
	require.NoError(t, log.Close())

	parts, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, parts, 2)
	for _, part := range parts {
		info, err := part.Info()
		require.NoError(t, err)
		assert.LessOrEqual(t, info.Size(), int64(limit))
	}
	assert.Contains(t, log.tail(), "line 999")
	assert.NotContains(t, log.tail(), "line 979")
	log.forgetTail()
	assert.Empty(t, log.tail())
}
