package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

// Command is what connecting needs from the program around it.
type Command struct {
	Machine
	In  io.Reader
	Out io.Writer
	// LocalServer finds the running server of this machine's data directory.
	LocalServer func() (LocalServer, error)
	// SignIn gets a usage:write key from a server through the user's browser.
	SignIn func(ctx context.Context, serverURL string, open func(authURL string) error) (string, error)
}

// Request is the command line of `elis connect`.
type Request struct {
	// Host is empty for the hosts that this project has connected, or else the installed ones.
	Host string
	URL  string
	Key  string
	// Local leaves a remote server for the local one.
	Local bool
	// Workspace is the local workspace whose keys are wanted.
	Workspace string
	// OAuth is nil to keep the last choice, or else to use a key wherever there is one.
	OAuth  *bool
	Yes    bool
	DryRun bool
}

// Connect previews the setup of the hosts, and writes it once the user agrees.
func (c Command) Connect(ctx context.Context, r Request) error {
	known, err := connection.Load(c.Connections)
	if err != nil {
		return err
	}
	chosen, err := c.choose(r.Host, known)
	if err != nil {
		return err
	}
	if r.Key = strings.TrimSpace(r.Key); r.URL != "" {
		if r.URL, err = baseURL(r.URL); err != nil {
			return err
		}
	}
	targets := make([]target, len(chosen))
	for i, h := range chosen {
		if targets[i], err = c.resolve(ctx, h, r, known); err != nil {
			return err
		}
	}

	preview, err := c.planConnect(targets, known)
	if err != nil {
		return untouched(err)
	}
	if agreed, err := c.confirm(preview, r); !agreed {
		return err
	}
	if err := mintKeys(ctx, targets); err != nil {
		return untouched(err)
	}
	// Planning again picks up the keys, and whatever a running host wrote while the user read.
	if known, err = connection.Load(c.Connections); err != nil {
		return untouched(err)
	}
	p, err := c.planConnect(targets, known)
	if err != nil {
		return untouched(err)
	}
	if err := p.stage.Commit(); err != nil {
		return err
	}
	for _, t := range targets {
		_ = os.Remove(connection.FailurePath(c.Connections, t.Host)) // It was about the setup that is now replaced.
		c.printf("\n%s is connected to %s.\n", t.Host.Title(), t.URL)
		for _, step := range nextSteps(t.Connection) {
			c.printf("  - %s\n", step)
		}
	}
	return nil
}

func (m Machine) planConnect(targets []target, known connection.List) (*plan, error) {
	p := &plan{Machine: m}
	for _, t := range targets {
		before, _ := known.Find(t.Host, m.Project)
		known = p.share(t.Connection, known.With(t.Connection))
		if before.MCPKey != "" && !slices.ContainsFunc(known, m.usesUserEntry(t.Host)) {
			user, _ := m.mcpConfigs(t.Host)
			if err := p.removeEntry(t.Host, user); err != nil {
				return nil, err
			}
		}
		if err := p.writeMCP(t.Connection); err != nil {
			return nil, err
		}
		if err := errors.Join(p.writeFiles(t.Host), p.writeHook(t.Connection)); err != nil {
			return nil, err
		}
		if unencrypted(t.URL) {
			p.note("%s is not HTTPS, so keys and plans cross the network in the clear.", t.URL)
		}
	}
	if _, ok := known.Find(hosts.Copilot, m.Project); ok {
		p.noteCopilotOverride()
	}
	return p, p.record(known)
}

// share brings the host's other projects in line: they have one hook and one user-level entry between them.
func (p *plan) share(c connection.Connection, known connection.List) connection.List {
	for i, other := range known {
		if other.Host != c.Host {
			continue
		}
		known[i].Program = c.Program
		if p.userLevel(c) && p.userLevel(other) {
			if other.URL != c.URL {
				p.note("%s has one Elis entry for all projects, so %s moves to %s too.", c.Host.Title(), other.Project, c.URL)
			}
			known[i] = c
			known[i].Project = other.Project
		}
	}
	return known
}

func (m Machine) usesUserEntry(h hosts.Host) func(connection.Connection) bool {
	return func(c connection.Connection) bool { return c.Host == h && m.userLevel(c) }
}

// confirm shows the plan and reports whether to carry it out.
func (c Command) confirm(p *plan, r Request) (bool, error) {
	changed := p.stage.Changed()
	for _, f := range changed {
		c.printf("%s\n", f.Diff())
	}
	for _, note := range p.notes {
		c.printf("Note: %s\n", note)
	}
	switch {
	case len(changed) == 0:
		c.printf("Nothing to change.\n")
		return false, nil
	case r.DryRun:
		c.printf("Dry run: nothing was changed.\n")
		return false, nil
	case r.Yes:
		return true, nil
	}

	c.printf("Apply these changes? [y/N] ")
	answer, _ := bufio.NewReader(c.In).ReadString('\n') // No answer is a no.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return true, nil
	}
	c.printf("\n")
	return false, errors.New("nothing was changed; answer y, or pass --yes")
}

func nextSteps(c connection.Connection) []string {
	var steps []string
	if c.MCPKey == "" {
		steps = append(steps, "To sign in, "+c.Host.SignIn()+".")
	}
	switch c.Host {
	case hosts.Codex:
		steps = append(steps, "Trust the project and, in /hooks, Elis's two hooks. Until then usage is not measured.")
	case hosts.GeminiCLI:
		steps = append(steps, "Trust the folder and acknowledge the three elis agents when asked.")
	case hosts.Antigravity:
		steps = append(steps, "Elis cannot read Antigravity's token counts, so savings stay estimates.")
	default:
	}
	return append(steps, "Start a new session in this project and type: "+c.Host.Invocation()+" <your task>")
}

func untouched(err error) error { return fmt.Errorf("%w (nothing was changed)", err) }

func (c Command) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Out, format, args...) }
