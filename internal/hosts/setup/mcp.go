package setup

import (
	"cmp"
	"errors"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

const (
	serversKey    = "mcpServers"
	authorization = "Authorization"
)

var errForeignEntry = errors.New("its MCP server named elis is not an Elis mount; rename or remove that entry")

// userLevel reports whether the connection's MCP entry is in the user's config, where it
// serves every project. An entry with a key always is.
func (m Machine) userLevel(c connection.Connection) bool {
	_, project := m.mcpConfigs(c.Host)
	return c.MCPKey != "" || project == ""
}

func (p *plan) writeMCP(c connection.Connection) error {
	user, project := p.mcpConfigs(c.Host)
	if !p.userLevel(c) {
		return p.setJSONEntry(project, c)
	}
	if c.MCPKey != "" {
		if err := p.holdsKey(user); err != nil {
			return err
		}
	}
	// A project's entry would hide the user's, and with it the key.
	if project != "" && !sameFile(project, user) {
		if err := p.removeEntry(c.Host, project); err != nil {
			return err
		}
	}
	if c.Host == hosts.Codex {
		return p.setCodexEntry(user, c)
	}
	return p.setJSONEntry(user, c)
}

// noteCopilotOverride warns of Claude Code's project entry, which Copilot CLI also reads and prefers to the user's.
func (p *plan) noteCopilotOverride() {
	_, path := p.mcpConfigs(hosts.ClaudeCode)
	var e jsonEntry
	if p.editJSON(path, func(doc *edit.JSON) error { return doc.Get(&e, serversKey, hosts.ServerName) }) == nil && e.address() != "" {
		p.note("In this project Copilot CLI uses the elis entry of .mcp.json, so it signs in to %s and is offered that mount's models.", e.address())
	}
}

func (p *plan) removeEntry(h hosts.Host, path string) error {
	if h == hosts.Codex {
		return p.removeCodexEntry(path)
	}
	return p.editJSON(path, func(doc *edit.JSON) error {
		var e jsonEntry
		if err := doc.Get(&e, serversKey, hosts.ServerName); err != nil {
			return err
		}
		if isMount(e.address()) {
			doc.Delete(serversKey, hosts.ServerName)
		}
		return nil
	})
}

type jsonEntry struct {
	URL, HTTPURL, ServerURL, Command string
	Trust                            *bool
	Tools                            []string
}

func (e jsonEntry) address() string { return cmp.Or(e.HTTPURL, e.ServerURL, e.URL, e.Command) }

func isMount(address string) bool { return strings.Contains(address, "/api/mcp") }

// setJSONEntry sets single keys, so that whatever the user added to the entry stays.
func (p *plan) setJSONEntry(path string, c connection.Connection) error {
	return p.editJSON(path, func(doc *edit.JSON) error {
		at := func(keys ...string) []string { return append([]string{serversKey, hosts.ServerName}, keys...) }
		var old jsonEntry
		err := doc.Get(&old, at()...)
		if err != nil {
			return err
		}
		if old.address() != "" && !isMount(old.address()) {
			return errForeignEntry
		}
		set := func(value any, keys ...string) {
			if err == nil {
				err = doc.Set(value, at(keys...)...)
			}
		}

		if url := c.Host.Endpoint(c.URL); c.Host == hosts.Antigravity {
			set(url, "serverUrl")
		} else {
			set("http", "type")
			set(url, "url")
			doc.Delete(at("httpUrl")...)
		}
		// Executors call Elis twice a task, and a subagent often cannot ask for approval.
		if c.Host == hosts.GeminiCLI && old.Trust == nil {
			set(true, "trust")
		}
		if c.Host == hosts.Copilot && old.Tools == nil {
			set([]string{"*"}, "tools")
		}
		if c.MCPKey != "" {
			set("Bearer "+c.MCPKey, "headers", authorization)
		} else {
			doc.Delete(at("headers", authorization)...)
		}
		return err
	})
}
