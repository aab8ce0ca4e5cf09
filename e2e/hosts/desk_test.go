//go:build hosts && linux

package hosts

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// desk is a developer's new home directory and project, with an environment of its own.
type desk struct {
	t             *testing.T
	home, project string
	env           []string
}

func newDesk(t *testing.T) *desk {
	root, err := os.MkdirTemp(scratch, "desk-") //nolint:usetesting // It must be outside /tmp, like the scratch directory.
	require.NoError(t, err)
	// The space and the quote test the hook's command line in each host's shell.
	d := &desk{t: t, home: filepath.Join(root, "dev's home"), project: filepath.Join(root, "project")}
	d.env = []string{"HOME=" + d.home, "TMPDIR=" + filepath.Join(root, "tmp"), "PATH=" + searchPath(t)}
	for _, dir := range []string{d.home, d.project, filepath.Join(root, "tmp")} {
		require.NoError(t, os.Mkdir(dir, 0o700))
	}
	d.run("git", "init", "--quiet")
	return d
}

func searchPath(t *testing.T) string {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	return strings.Join([]string{installed("node/bin"), installed("node_modules/.bin"), filepath.Dir(git), "/usr/bin", "/bin"}, ":")
}

func installed(path string) string { return filepath.Join(installDir, path) }

// command prepares a program to run in the project. It and its children end with the test.
func (d *desk) command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 3*time.Minute)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.project, d.env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	d.t.Cleanup(func() {
		cancel()
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	})
	return cmd
}

func (d *desk) output(cmd *exec.Cmd) string {
	d.t.Helper()
	out, err := cmd.CombinedOutput()
	require.NoError(d.t, err, "%v\n%s", cmd.Args, out)
	return string(out)
}

func (d *desk) run(name string, args ...string) string {
	d.t.Helper()
	return d.output(d.command(name, args...))
}

// elisCommand is the only kind of command that knows the data directory: hosts and their hooks do not.
func (d *desk) elisCommand(args ...string) *exec.Cmd {
	cmd := d.command(program(), args...)
	cmd.Env = append([]string{"ELIS_DATA_DIR=" + elis.dataDir}, cmd.Env...)
	return cmd
}

func (d *desk) elis(args ...string) string {
	d.t.Helper()
	return d.output(d.elisCommand(args...))
}

func (d *desk) newKey(scopes string) string {
	return strings.TrimSpace(d.elis("key", "create", "--scopes", scopes))
}

// appendTo adds text to a file under the home directory.
func (d *desk) appendTo(name, text string) {
	path := filepath.Join(d.home, name)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	old, _ := os.ReadFile(path)
	require.NoError(d.t, os.WriteFile(path, append(old, text...), 0o600))
}
