//go:build browser

package browser

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/harness"
)

// startElis runs a server on a stack of its own.
func startElis(t *testing.T, env ...string) *harness.Server {
	t.Helper()
	dir := t.TempDir()
	binary, err := harness.Build(t.Context(), dir)
	require.NoError(t, err)
	s := &harness.Server{Binary: binary, DataDir: filepath.Join(dir, "data"), Env: env}
	t.Cleanup(func() {
		require.NoError(t, s.Stop())
		if t.Failed() {
			t.Log(s.Log())
		}
	})
	require.NoError(t, s.Start(t.Context()))
	return s
}

// startWithProvider runs the OIDC provider and an Elis that signs people in with it.
func startWithProvider(t *testing.T, env ...string) *harness.Server {
	t.Helper()
	script := os.Getenv("OIDC_PROVIDER")
	require.NotEmpty(t, script, "run these tests with `make test-browser`, which installs the provider")
	cmd := exec.CommandContext(t.Context(), "node", script)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		if t.Failed() {
			t.Log(&complaints)
		}
	})
	lines := bufio.NewScanner(stdout)
	await := func(prefix string) string {
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), prefix) {
				return lines.Text()
			}
		}
		require.FailNow(t, "the provider exited")
		return ""
	}
	s := startElis(t, append(env, "ELIS_OIDC_ISSUER="+await("http"), "ELIS_OIDC_CLIENT_ID=elis", "ELIS_OIDC_CLIENT_SECRET=a secret of the tests")...)
	fmt.Fprintln(stdin, s.URL+"/login/callback")
	await("ready")
	return s
}

func operate(t *testing.T, s *harness.Server, args ...string) string {
	t.Helper()
	out, err := s.Command(t.Context(), args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}
