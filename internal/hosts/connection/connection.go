package connection

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

// Connection is one host in one project.
type Connection struct {
	Host    hosts.Host `json:"host"`
	Project string     `json:"project"`
	URL     string     `json:"url"`
	// Local marks the server of the data directory, whose address may change between runs.
	Local bool `json:"local,omitempty"`
	// MCPKey is empty where the host signs in by OAuth.
	MCPKey   string `json:"mcp_key,omitempty"`
	UsageKey string `json:"usage_key,omitempty"`
	// Program is the elis binary that the hook runs.
	Program string `json:"program"`
}

// List holds the connections, oldest first.
type List []Connection

type document struct {
	Connections List `json:"connections"`
}

// DefaultPath is where the list is kept.
func DefaultPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "elis", "connections.json"), err
}

// Load reads the list at path. A missing file is an empty list.
func Load(path string) (List, error) {
	f, err := new(edit.Stage).Open(path)
	if err != nil {
		return nil, err
	}
	doc, err := edit.ParseJSON(f.Text)
	if err != nil {
		return nil, f.Fault(err)
	}
	var l List
	err = doc.Get(&l, "connections")
	return l, f.Fault(err)
}

// Text is the list as a file's content, and empty for an empty list.
func (l List) Text() string {
	if len(l) == 0 {
		return ""
	}
	b, _ := json.MarshalIndent(document{l}, "", "  ") // Strings and booleans cannot fail.
	return string(b) + "\n"
}

// Where returns the connections that match.
func (l List) Where(match func(Connection) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(c Connection) bool { return !match(c) })
}

// Find returns the connection of a host in exactly this project.
func (l List) Find(host hosts.Host, project string) (Connection, bool) {
	return l.Where(func(c Connection) bool { return c.Host == host && c.Project == project }).newest()
}

// Serving returns the connection that a host running in dir uses: that of the nearest
// enclosing project, or else the newest, since a user-level MCP entry applies everywhere.
func (l List) Serving(host hosts.Host, dir string) (Connection, bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if c, ok := l.Find(host, dir); ok {
			return c, true
		}
	}
	return l.Where(func(c Connection) bool { return c.Host == host }).newest()
}

// With returns the list with c in place of the same host's connection in the same project.
func (l List) With(c Connection) List {
	l = slices.Clone(l)
	if i := slices.IndexFunc(l, func(o Connection) bool { return o.Host == c.Host && o.Project == c.Project }); i >= 0 {
		l[i] = c
		return l
	}
	return append(l, c)
}

func (l List) newest() (Connection, bool) {
	if len(l) == 0 {
		return Connection{}, false
	}
	return l[len(l)-1], true
}

// FailurePath is where the hook leaves its last failure, beside the list at listPath.
func FailurePath(listPath string, host hosts.Host) string {
	return filepath.Join(filepath.Dir(listPath), "hook-"+strings.ReplaceAll(string(host), "_", "-")+".log")
}
