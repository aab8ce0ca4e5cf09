package setup

import (
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

var ruleBlock = edit.Block{Begin: hosts.BlockBegin, End: hosts.BlockEnd}

// managed is a managed file on disk, with the part of it that is Elis's.
type managed struct {
	hosts.File
	disk *edit.File
	text string
}

func (m managed) current() bool {
	return strings.Join(strings.Fields(m.text), " ") == strings.Join(strings.Fields(m.Content), " ")
}

func (m managed) edited() bool { return strings.TrimSpace(m.text) != "" && !hosts.Unedited(m.text) }

func (p *plan) managedFiles(h hosts.Host) ([]managed, error) {
	var files []managed
	for _, file := range h.Files() {
		if file.WritePolicy == hosts.ManualInstall {
			continue
		}
		disk, err := p.stage.Open(p.inProject(file.Path))
		if err != nil {
			return nil, err
		}
		m := managed{file, disk, disk.Text}
		if file.WritePolicy == hosts.ManagedBlock {
			if m.text, err = ruleBlock.Find(disk.Text); err != nil {
				return nil, disk.Fault(err)
			}
		}
		files = append(files, m)
	}
	return files, nil
}

func (p *plan) writeFiles(h hosts.Host) error {
	files, err := p.managedFiles(h)
	for _, m := range files {
		switch {
		case m.current():
		case m.edited():
			p.note("%s has your own text where Elis's goes, and is kept. To get Elis's, delete yours and connect again.", m.Path)
		case m.WritePolicy == hosts.ManagedBlock:
			if m.disk.Text, err = ruleBlock.Set(m.disk.Text, m.Content); err != nil {
				return m.disk.Fault(err)
			}
		default:
			m.disk.Text = edit.MatchNewlines(m.Content, m.disk.Text)
		}
	}
	return err
}

// removeFiles spares the files that the hosts which stay connected also use.
func (p *plan) removeFiles(h hosts.Host, staying []hosts.Host) error {
	inUse := map[*edit.File]bool{}
	for _, other := range staying {
		files, err := p.managedFiles(other)
		if err != nil {
			return err
		}
		for _, m := range files {
			inUse[m.disk] = true
		}
	}

	files, err := p.managedFiles(h)
	for _, m := range files {
		switch {
		case m.text == "" || inUse[m.disk]:
		case m.edited():
			p.note("%s has your own text, and is kept.", m.Path)
		case m.WritePolicy == hosts.ManagedBlock:
			if m.disk.Text, err = ruleBlock.Remove(m.disk.Text); err != nil {
				return m.disk.Fault(err)
			}
		default:
			m.disk.Text = ""
		}
	}
	return err
}
