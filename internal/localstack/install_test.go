package localstack

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// manager plays micromamba: it records its arguments beside the prefix, creates
// the prefix, and fails if asked for the package "absent".
const manager = `#!/bin/sh
echo "$*" >> "${4%/*}/calls"
/bin/mkdir "$4" || exit
case "$*" in *absent*) echo "nothing provides absent" >&2; exit 1;; esac
`

// released returns an installer with no package manager on PATH, and a release
// on loopback that has the given files, keyed by suffix.
func released(t *testing.T, files map[string]string) installer {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	mux := http.NewServeMux()
	for suffix, body := range files {
		path := "/micromamba-" + condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH] + suffix
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return installer{cache: t.TempDir(), packages: []string{"a=1", "b=2"}, releaseURL: server.URL, progress: io.Discard}
}

func checksum(body string) string { return fmt.Sprintf("%x\n", sha256.Sum256([]byte(body))) }

func goodRelease() map[string]string {
	return map[string]string{"": manager, ".sha256": checksum(manager)}
}

func calls(t *testing.T, in installer) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(in.cache, "calls"))
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestInstallRunsOnceForConcurrentAndLaterStarts(t *testing.T) {
	in := released(t, goodRelease())
	var g errgroup.Group
	for range 4 {
		g.Go(func() error { return in.ensure(t.Context()) })
	}
	require.NoError(t, g.Wait())
	require.NoError(t, in.ensure(t.Context()))

	want := "create --yes --prefix " + in.prefix() + " --override-channels --channel conda-forge a=1 b=2"
	assert.Equal(t, []string{want}, calls(t, in))
	info, err := os.Stat(in.prefix())
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o755), info.Mode().Perm(), "whatever our umask")

	more := in
	more.packages = []string{"a=1", "b=2", "c=3"}
	assert.NotEqual(t, in.prefix(), more.prefix())
}

func TestInstallPrefersAManagerOnPath(t *testing.T) {
	in := released(t, nil)
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), "conda"), []byte(manager), 0o700))
	require.NoError(t, in.ensure(t.Context()))
	assert.Len(t, calls(t, in), 1)
}

func TestUnfinishedInstallIsReportedAndRedone(t *testing.T) {
	in := released(t, goodRelease())
	in.packages = []string{"absent"}
	for range 2 {
		require.ErrorContains(t, in.ensure(t.Context()), "nothing provides absent")
	}
	assert.Len(t, calls(t, in), 2)
}

func TestBadMicromambaDownloadIsNeverKept(t *testing.T) {
	for name, tc := range map[string]struct {
		files map[string]string
		want  string
	}{
		"corrupt":          {map[string]string{"": manager + "#", ".sha256": checksum(manager)}, "not the published"},
		"empty checksum":   {map[string]string{"": manager, ".sha256": ""}, "not the published"},
		"missing checksum": {map[string]string{"": manager}, "404"},
		"missing program":  {map[string]string{".sha256": checksum(manager)}, "404"},
	} {
		t.Run(name, func(t *testing.T) {
			in := released(t, tc.files)
			require.ErrorContains(t, in.ensure(t.Context()), tc.want)
			assert.NoFileExists(t, filepath.Join(in.cache, "micromamba"))
			assert.NoDirExists(t, in.prefix())
		})
	}
}

func TestCacheThatOthersCanWriteIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "cache")
	t.Setenv(cacheVariable, dir)
	got, err := openCache()
	require.NoError(t, err)
	assert.Equal(t, dir, got)

	require.NoError(t, os.Chmod(dir, 0o777))
	_, err = openCache()
	require.ErrorContains(t, err, "another user could replace")
}
