package setup

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

// plan is a set of staged edits, with what the user should know about them.
type plan struct {
	Machine
	stage edit.Stage
	notes []string
}

func (p *plan) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

// editJSON stages change, and deletes a file that it leaves with nothing in it.
func (p *plan) editJSON(path string, change func(*edit.JSON) error) error {
	f, err := p.stage.Open(path)
	if err != nil {
		return err
	}
	doc, err := edit.ParseJSON(f.Text)
	if err != nil {
		return f.Fault(err)
	}
	before := doc.String()
	if err := change(doc); err != nil {
		return f.Fault(err)
	}
	switch {
	case doc.String() == before:
	case doc.Empty() && !f.Linked():
		f.Text = ""
	default:
		f.Text = doc.String()
	}
	return nil
}

// holdsKey must be called for every file that is to hold a key.
func (p *plan) holdsKey(path string) error {
	f, err := p.stage.Open(path)
	if err != nil {
		return err
	}
	f.Private = true
	if wouldBeCommitted(f.Path) {
		return fmt.Errorf("%s would hold a key, and git would commit it; have git ignore that file", f.Path)
	}
	if f.Exposed() {
		p.note("%s holds a key and other users can read it; run chmod 600 on it.", f.Path)
	}
	return nil
}

// wouldBeCommitted catches config directories that live in, or link into, a repository.
func wouldBeCommitted(path string) bool {
	dir := filepath.Dir(path)
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	check := exec.CommandContext(context.Background(), "git", "check-ignore", "--quiet", "--", path)
	check.Dir = dir
	// git exits with 0 for an ignored path, 1 for any other in a work tree, and 128 outside one.
	exit, ok := errors.AsType[*exec.ExitError](check.Run())
	return ok && exit.ExitCode() == 1
}

func (p *plan) record(connections connection.List) error {
	f, err := p.stage.Open(p.Connections)
	if err != nil {
		return err
	}
	f.Text = connections.Text()
	if len(connections) == 0 {
		return nil
	}
	return p.holdsKey(p.Connections)
}
