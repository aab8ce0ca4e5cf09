package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/client"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

// finding is the outcome of one check. It has a fix exactly when something is wrong.
type finding struct{ text, fix string }

func healthy(format string, args ...any) finding { return finding{text: fmt.Sprintf(format, args...)} }

func reconnect(h hosts.Host) string { return "run `elis connect " + string(h) + "`" }

// Doctor checks the named host, or all that this project has connected, and changes nothing.
// It prints a line per check, and returns an error if any found a problem.
func (m Machine) Doctor(ctx context.Context, hostName string, out io.Writer) error {
	known, err := connection.Load(m.Connections)
	if err != nil {
		return err
	}
	chosen := m.connected(known)
	if hostName != "" {
		if chosen, err = m.choose(hostName, known); err != nil {
			return err
		}
	}
	if len(chosen) == 0 {
		return fmt.Errorf("no host is connected in %s; start `elis serve`, then run `elis connect`", m.Project)
	}

	problems := 0
	for _, h := range chosen {
		c, ok := known.Find(h, m.Project)
		if !ok {
			return fmt.Errorf("%s is not connected in %s; %s", h.Title(), m.Project, reconnect(h))
		}
		_, _ = fmt.Fprintln(out, h.Title())
		for _, check := range []struct {
			name string
			finding
		}{
			{"server", checkServer(ctx, c)},
			{"credentials", checkCredentials(ctx, c)},
			{"MCP config", m.checkMCP(c)},
			{"files", m.checkFiles(h)},
			{"hook", m.checkHook(c)},
			{"approval", m.checkApproval(h)},
		} {
			switch {
			case check.fix != "":
				problems++
				_, _ = fmt.Fprintf(out, "  FAIL  %-12s %s\n        %-12s %s\n", check.name, check.text, "to fix:", check.fix)
			case check.text != "":
				_, _ = fmt.Fprintf(out, "  ok    %-12s %s\n", check.name, check.text)
			}
		}
	}
	if problems > 0 {
		return fmt.Errorf("%d of the checks failed", problems)
	}
	return nil
}

func checkServer(ctx context.Context, c connection.Connection) finding {
	err := client.Client{URL: c.URL}.Ready(ctx)
	switch {
	case err == nil:
		return healthy("%s is ready", c.URL)
	case c.Local:
		return finding{err.Error(), "start `elis serve`; if its address has changed, " + reconnect(c.Host)}
	}
	return finding{err.Error(), "check the network and the server's log; if it has moved, run `elis connect --url URL`"}
}

func checkCredentials(ctx context.Context, c connection.Connection) finding {
	fix := reconnect(c.Host) + " while the server is up"
	if !c.Local && c.MCPKey != "" {
		fix += ", with --key if the host's key was revoked"
	}
	var found, workspaces []string
	for _, k := range []struct{ owner, key, scope string }{
		{"the host's key", c.MCPKey, client.ScopeTokenSaver},
		{"the hook's key", c.UsageKey, client.ScopeUsageWrite},
	} {
		if k.key == "" {
			continue
		}
		id, err := client.Client{URL: c.URL, Key: k.key}.Me(ctx)
		if err == nil && !slices.Contains(id.Scopes, k.scope) {
			err = errors.New("it lacks the scope " + k.scope)
		}
		if err != nil {
			return finding{k.owner + ": " + err.Error(), fix}
		}
		found, workspaces = append(found, fmt.Sprintf("%s works in workspace %q", k.owner, id.Workspace)), append(workspaces, id.Workspace)
	}
	if c.MCPKey == "" {
		found = append(found, "the host signs in by itself (not checked; "+c.Host.SignIn()+")")
	}
	if len(slices.Compact(workspaces)) > 1 {
		return finding{strings.Join(found, ", but "), fix}
	}
	return healthy("%s", strings.Join(found, "; "))
}

// drift stages a part of the setup, and is a problem if that would change a file.
func (m Machine) drift(h hosts.Host, write func(*plan) error) (*plan, finding) {
	p := &plan{Machine: m}
	if err := write(p); err != nil {
		return p, finding{err.Error(), "correct that, then " + reconnect(h)}
	}
	var paths []string
	for _, f := range p.stage.Changed() {
		paths = append(paths, f.Path)
	}
	if len(paths) > 0 {
		return p, finding{"missing or out of date in " + strings.Join(paths, ", "), reconnect(h)}
	}
	return p, finding{}
}

func (m Machine) checkMCP(c connection.Connection) finding {
	p, problem := m.drift(c.Host, func(p *plan) error { return p.writeMCP(c) })
	if problem.fix != "" {
		return problem
	}
	if c.Host == hosts.Copilot {
		p.noteCopilotOverride()
	}
	return healthy("%s", strings.Join(append([]string{"points at " + c.Host.Endpoint(c.URL)}, p.notes...), "; "))
}

func (m Machine) checkFiles(h hosts.Host) finding {
	p, problem := m.drift(h, func(p *plan) error { return p.writeFiles(h) })
	switch {
	case problem.fix != "":
		return problem
	case len(p.notes) > 0:
		return healthy("%s", strings.Join(p.notes, " "))
	}
	return healthy("rule, executor and command are at version %d", hosts.Version)
}

func (m Machine) checkHook(c connection.Connection) finding {
	if _, ok := hookSpecs[c.Host]; !ok {
		return healthy("none: Elis cannot read this host's token counts")
	}
	if _, problem := m.drift(c.Host, func(p *plan) error { return p.writeHook(c) }); problem.fix != "" {
		return problem
	}
	if _, err := exec.LookPath(c.Program); err != nil {
		return finding{"it runs " + c.Program + ", which is gone or not executable", reconnect(c.Host)}
	}
	log := connection.FailurePath(m.Connections, c.Host)
	if failure, err := os.ReadFile(log); err == nil {
		return finding{"its last run failed: " + strings.TrimSpace(string(failure)), "correct that; the next measured task clears this, as does deleting " + log}
	}
	return healthy("installed in %s", m.hookFile(c.Host))
}
