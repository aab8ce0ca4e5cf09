//go:build hosts && linux

package hosts

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/harness"
)

// signIn runs a command that opens a browser, and consents there as the workspace's owner.
func (d *desk) signIn(cmd *exec.Cmd) {
	t := d.t
	link, err := d.elisCommand("login-link").Output()
	require.NoError(t, err)
	person := harness.NewPerson()
	_, err = person.SignIn(t.Context(), strings.TrimSpace(string(link)))
	require.NoError(t, err)

	dir := t.TempDir()
	opener, opened := filepath.Join(dir, "xdg-open"), filepath.Join(dir, "xdg-open.url")
	require.NoError(t, os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" > \"$0.part\" && mv \"$0.part\" \"$0.url\"\n"), 0o700))
	cmd.Env = append(cmd.Environ(), "BROWSER="+opener, "PATH="+dir+":"+searchPath(t))
	// Claude Code signs in only from a terminal, which brings a process group of its own.
	cmd.SysProcAttr = nil
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()
	printed := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(terminal) // A terminal's output ends with an error.
		printed <- text
	}()

	if !assert.Eventually(t, func() bool { _, err := os.Stat(opened); return err == nil }, 30*time.Second, 20*time.Millisecond) {
		_ = cmd.Process.Kill()
		t.Fatalf("no browser was opened: %v: %s", cmd.Wait(), <-printed)
	}
	authURL, err := os.ReadFile(opened)
	require.NoError(t, err)
	_, err = person.Allow(t.Context(), string(authURL))
	require.NoError(t, err)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v: %v: %s", cmd.Args, err, <-printed)
	}
}

// approveProjectServer records the answers to Claude Code's questions about a new folder and its .mcp.json.
func approveProjectServer(d *desk) {
	d.appendTo(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true, "enabledMcpjsonServers": ["elis"]}}}`, d.project))
}

func TestHostsSignInByOAuthAndOutliveTheirToken(t *testing.T) {
	for _, c := range []struct {
		host    driver
		program string
	}{{claudeCode, claudeProgram()}, {codex, codexProgram()}} {
		t.Run(c.host.name, func(t *testing.T) {
			r := newTrial(t, c.host)
			r.connect("--oauth")
			if c.host.name == claudeCode.name {
				approveProjectServer(r.desk)
			}
			r.signIn(r.command(c.program, "mcp", "login", "elis"))

			var refreshes int64
			r.model.BeforeSubmit = func() {
				refreshes = elis.refreshes.Load()
				time.Sleep(tokenLifetime + time.Second)
			}
			r.runPlan()
			assert.Greater(t, elis.refreshes.Load(), refreshes, "the token was renewed in the middle of the plan")
		})
	}
}

func TestARemoteServerIsConnectedWithoutAKey(t *testing.T) {
	r := newTrial(t, codex)
	r.signIn(r.command(program(), "connect", "codex", "--yes", "--url", elis.URL))
	r.host.review(r.desk)
	r.signIn(r.command(codexProgram(), "mcp", "login", "elis"))
	r.runPlan()
}
