package setup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

// Machine is where things are on the developer's computer. All paths are absolute.
type Machine struct {
	Home    string
	Project string
	// Program is the elis binary for hooks to run.
	Program string
	// Connections is the file that records connections and their keys.
	Connections string
	// Getenv reads the variables with which hosts let users move their config.
	Getenv func(string) string
}

// ThisMachine describes the running process. The project is the git work tree
// around the working directory, or else that directory.
func ThisMachine() (Machine, error) {
	m := Machine{Getenv: os.Getenv}
	var err error
	if m.Home, err = os.UserHomeDir(); err != nil {
		return m, err
	}
	if m.Connections, err = connection.DefaultPath(); err != nil {
		return m, err
	}
	if m.Program, err = program(); err != nil {
		return m, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return m, err
	}
	if dir, err = edit.Resolve(dir); err != nil {
		return m, err
	}
	m.Project = projectAround(dir, m.Home)
	return m, nil
}

// program prefers the name on PATH, which a package manager keeps across upgrades.
func program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("elis"); err == nil && filepath.IsAbs(onPath) && sameFile(onPath, self) {
		return onPath, nil
	}
	return self, nil
}

// projectAround stops below home, where a repository holds dotfiles and is no project.
func projectAround(dir, home string) string {
	for d := dir; d != filepath.Dir(d) && !sameFile(d, home); d = filepath.Dir(d) {
		if exists(filepath.Join(d, ".git")) {
			return d
		}
	}
	return dir
}

// dir is the host's user-level config directory.
func (m Machine) dir(h hosts.Host) string {
	switch h {
	case hosts.ClaudeCode:
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(m.Home, ".claude"))
	case hosts.Codex:
		return cmp.Or(m.Getenv("CODEX_HOME"), filepath.Join(m.Home, ".codex"))
	case hosts.Copilot:
		return cmp.Or(m.Getenv("COPILOT_HOME"), filepath.Join(m.Home, ".copilot"))
	case hosts.GeminiCLI:
		return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini")
	default:
		return filepath.Join(m.Home, ".gemini", "config")
	}
}

// mcpConfigs are the files that can list the host's MCP servers. project is "" if it has none.
func (m Machine) mcpConfigs(h hosts.Host) (user, project string) {
	switch h {
	case hosts.ClaudeCode:
		return filepath.Join(cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home), ".claude.json"), m.inProject(".mcp.json")
	case hosts.Codex:
		return filepath.Join(m.dir(h), "config.toml"), ""
	case hosts.Copilot:
		return filepath.Join(m.dir(h), "mcp-config.json"), ""
	case hosts.GeminiCLI:
		return filepath.Join(m.dir(h), "settings.json"), m.inProject(".gemini/settings.json")
	default:
		return filepath.Join(m.dir(h), "mcp_config.json"), m.inProject(".agents/mcp_config.json")
	}
}

func (m Machine) inProject(path string) string {
	return filepath.Join(m.Project, filepath.FromSlash(path))
}

var commands = map[hosts.Host]string{
	hosts.ClaudeCode: "claude", hosts.Codex: "codex", hosts.Copilot: "copilot", hosts.GeminiCLI: "gemini", hosts.Antigravity: "agy",
}

func (m Machine) installed(h hosts.Host) bool {
	_, err := exec.LookPath(commands[h])
	// Antigravity also creates Gemini CLI's directory.
	if h == hosts.GeminiCLI {
		return err == nil || exists(filepath.Join(m.dir(h), "settings.json"))
	}
	return err == nil || exists(m.dir(h))
}

// choose returns the named host. With no name it returns the hosts connected
// in this project, or if there are none, the installed ones.
func (m Machine) choose(name string, known connection.List) ([]hosts.Host, error) {
	if name != "" {
		h, err := hosts.Parse(name)
		return []hosts.Host{h}, err
	}
	if connected := m.connected(known); len(connected) > 0 {
		return connected, nil
	}
	found := slices.DeleteFunc(hosts.All(), func(h hosts.Host) bool { return !m.installed(h) })
	if len(found) == 0 {
		return nil, fmt.Errorf("found no coding host on this machine; name one of %v", hosts.All())
	}
	return found, nil
}

func (m Machine) connected(known connection.List) []hosts.Host {
	return slices.DeleteFunc(hosts.All(), func(h hosts.Host) bool {
		_, ok := known.Find(h, m.Project)
		return !ok
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
