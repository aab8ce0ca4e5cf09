package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

// Remove undoes Connect for this project. It needs no server.
func (c Command) Remove(r Request) error {
	known, err := connection.Load(c.Connections)
	if err != nil {
		return err
	}
	chosen := hosts.All()
	if r.Host != "" || len(c.connected(known)) > 0 {
		if chosen, err = c.choose(r.Host, known); err != nil {
			return err
		}
	}
	p, err := c.planRemove(chosen, known)
	if err != nil {
		return untouched(err)
	}
	if agreed, err := c.confirm(p, r); !agreed {
		return err
	}
	for _, h := range chosen {
		_ = os.Remove(connection.FailurePath(c.Connections, h))
	}
	if err := p.stage.Commit(); err != nil {
		return err
	}
	for _, f := range p.stage.Changed() {
		c.removeEmptyParents(f.Path)
	}
	c.printf("Removed. Keys that are no longer in use stay valid until they are revoked on the server.\n")
	return nil
}

func (m Machine) planRemove(chosen []hosts.Host, known connection.List) (*plan, error) {
	p := &plan{Machine: m}
	// A deleted project must not keep the user-level entry alive for ever.
	known = known.Where(func(c connection.Connection) bool {
		return !slices.Contains(chosen, c.Host) || c.Project != m.Project && exists(c.Project)
	})
	for _, h := range chosen {
		if err := p.removeHost(h, known); err != nil {
			return nil, err
		}
	}
	return p, p.record(known)
}

func (p *plan) removeHost(h hosts.Host, staying connection.List) error {
	if err := p.removeFiles(h, p.connected(staying)); err != nil {
		return err
	}
	user, project := p.mcpConfigs(h)
	if project != "" && !sameFile(project, user) {
		if err := p.removeEntry(h, project); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(staying, p.usesUserEntry(h)) {
		if err := p.removeEntry(h, user); err != nil {
			return err
		}
	}
	if others := staying.Where(func(c connection.Connection) bool { return c.Host == h }); len(others) > 0 {
		p.note("%s's user-level setup stays, because %s uses it.", h.Title(), others[0].Project)
		return nil
	}
	return p.removeHook(h)
}

// removeEmptyParents tidies up inside the project. os.Remove refuses a directory that holds anything.
func (m Machine) removeEmptyParents(path string) {
	dir := filepath.Dir(path)
	for strings.HasPrefix(dir, m.Project+string(filepath.Separator)) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}
