package hosts

import (
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
)

// Host is a coding agent that Elis can set up.
type Host string

// The supported hosts.
const (
	Codex       Host = "codex"
	ClaudeCode  Host = "claude_code"
	Copilot     Host = "copilot"
	GeminiCLI   Host = "gemini_cli"
	Antigravity Host = "antigravity"
)

// ServerName is the name under which every host's MCP config lists Elis.
const ServerName = "elis"

type profile struct {
	title   string
	mount   string
	invoke  string
	config  string
	signIn  string
	aliases []string
}

var profiles = map[Host]profile{
	Codex: {
		title: "Codex", mount: "openai", invoke: "$elis", config: "~/.codex/config.toml",
		signIn: "run `codex mcp login elis`", aliases: []string{"codex_cli", "openai_codex"},
	},
	ClaudeCode: {
		title: "Claude Code", mount: "claude", invoke: "/elis", config: ".mcp.json",
		signIn: "start claude and approve the project's elis server, then type `/mcp` or run `claude mcp login elis`", aliases: []string{"claude"},
	},
	Copilot: {
		title: "Copilot CLI", mount: "openai", invoke: "/elis", config: "~/.copilot/mcp-config.json",
		signIn: "type `/mcp auth elis`", aliases: []string{"github_copilot", "copilot_cli"},
	},
	GeminiCLI: {
		title: "Gemini CLI", mount: "gemini", invoke: "/elis", config: ".gemini/settings.json",
		signIn: "type `/mcp auth elis`", aliases: []string{"gemini"},
	},
	Antigravity: {
		title: "Antigravity", mount: "antigravity", invoke: "/elis", config: ".agents/mcp_config.json",
		signIn: "authenticate elis in the MCP server list",
	},
}

// All lists the hosts in manifest order.
func All() []Host { return []Host{Codex, ClaudeCode, Copilot, GeminiCLI, Antigravity} }

// Parse reads a host's name in any letter case, with hyphens or spaces for underscores.
func Parse(name string) (Host, error) {
	key := normalize(name)
	for _, h := range All() {
		if key == string(h) || slices.Contains(profiles[h].aliases, key) {
			return h, nil
		}
	}
	return "", fault.New(fault.InvalidArguments, "unknown host %.60q; use one of %s", name, join(All()))
}

// Title is the host's product name.
func (h Host) Title() string { return profiles[h].title }

// Invocation is what a user types in the host to run the command.
func (h Host) Invocation() string { return profiles[h].invoke }

// SignIn says how a user starts the host's own OAuth flow.
func (h Host) SignIn() string { return profiles[h].signIn }

// Endpoint is the MCP URL of this host's mount on the server at baseURL.
func (h Host) Endpoint(baseURL string) string {
	return strings.TrimRight(baseURL, "/") + "/api/mcp/" + profiles[h].mount
}

func normalize(name string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
}

func join[S ~string](names []S) string {
	parts := make([]string, len(names))
	for i, n := range names {
		parts[i] = string(n)
	}
	return strings.Join(parts, ", ")
}
