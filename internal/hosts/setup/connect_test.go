package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/client"
)

// livedIn gives every file that setup touches content of the user's, saved in assorted ways.
func (r *rig) livedIn() {
	const servers = "\ufeff{\r\n\t// my servers\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\": \"x\"}, // keep\r\n\t},\r\n}"
	const hooks = `{
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {
        "SubagentStop": [
            {"hooks": [{"type": "command", "command": "say done"}]}
        ]
    }
}
`
	for name, text := range map[string]string{
		"home/.claude.json": servers, "project/.mcp.json": servers, "home/.claude/settings.json": hooks,
		"home/.codex/config.toml": "# mine\r\nmodel = \"x\"\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\" # keep", "home/.codex/hooks.json": hooks,
		"home/.copilot/mcp-config.json": servers, "home/.gemini/settings.json": servers, "project/.gemini/settings.json": servers,
		"home/.gemini/config/mcp_config.json": servers, "project/.agents/mcp_config.json": servers,
		"project/AGENTS.md": "# Ours\r\n\r\nUse tabs.", "project/GEMINI.md": "Be brief.\n",
	} {
		r.write(name, text)
	}
}

func TestConnectIsIdempotentAndRemoveRestoresEveryByte(t *testing.T) {
	for _, host := range hosts.All() {
		for _, oauth := range []bool{false, true} {
			for _, livedIn := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s oauth=%t livedIn=%t", host, oauth, livedIn), func(t *testing.T) {
					r := newRig(t)
					if livedIn {
						r.livedIn()
					}
					before := r.files()

					assert.NotContains(t, r.connect(Request{Host: string(host), OAuth: &oauth}), "eli_sk_")
					connected, minted := r.files(), r.local.minted
					all := fmt.Sprint(connected)
					assert.Contains(t, all, host.Endpoint(r.local.URL))
					assert.Equal(t, !oauth, strings.Contains(all, "Bearer eli_sk_token"))
					for name, text := range connected {
						if strings.HasPrefix(name, "project/") {
							assert.NotContains(t, text, "eli_sk_", name)
							assert.NotContains(t, text, r.root, name)
						}
					}

					assert.Equal(t, "Nothing to change.\n", r.connect(Request{}))
					assert.Equal(t, connected, r.files())
					assert.Equal(t, minted, r.local.minted)

					r.remove("")
					assert.Equal(t, before, r.files())
				})
			}
		}
	}
}

func TestNothingIsWrittenOrMintedWithoutConsent(t *testing.T) {
	r := newRig(t)
	before := r.files()
	require.NoError(t, r.Connect(t.Context(), Request{Host: "codex", DryRun: true, Yes: true}))
	assert.Contains(t, r.out.String(), "+[mcp_servers.elis]")
	for _, answer := range []string{"", "n\n", "\n"} {
		r.In = strings.NewReader(answer)
		assert.ErrorContains(t, r.Connect(t.Context(), Request{Host: "codex"}), "pass --yes")
	}
	assert.Equal(t, before, r.files())
	assert.Zero(t, r.local.minted)

	r.In = strings.NewReader("Y\r\n")
	require.NoError(t, r.Connect(t.Context(), Request{Host: "codex"}))
	assert.Contains(t, r.read("home/.codex/config.toml"), "Bearer eli_sk_token")
}

func TestAConfigThatCannotBeEditedStopsEverything(t *testing.T) {
	for _, c := range []struct{ host, file, text, want string }{
		{"claude", "project/.mcp.json", "{\n  \"mcpServers\": {\n    oops\n", "line 3: "},
		{"claude", "home/.claude/settings.json", "{\n\"hooks\": {\"PreToolUse\": 7}}", "line 2: hooks.PreToolUse"},
		{"codex", "home/.codex/config.toml", "a = 1\n[broken\n", "line 2: "},
		{"codex", "project/AGENTS.md", "x\n" + hosts.BlockBegin + "\nmine\n", "line 2: "},
		{"codex", "home/.codex/config.toml", "[mcp_servers.elis]\ncommand = 'mine'\n", "its MCP server named elis is not an Elis mount"},
		{"copilot", "home/.copilot/mcp-config.json", `{"mcpServers":{"elis":{"command":"mine"}}}`, "its MCP server named elis is not an Elis mount"},
		{"gemini", "home/.gemini/settings.json", "{\n\"mcpServers\": []}", "line 2: mcpServers"},
	} {
		r := newRig(t)
		r.write(c.file, c.text)
		before := r.files()
		assert.ErrorContains(t, r.Connect(t.Context(), Request{Host: c.host, Yes: true}), r.path(c.file)+": "+c.want)
		assert.Equal(t, before, r.files())
		assert.Zero(t, r.local.minted)
	}
}

func TestOldFilesAreUpgradedAndEditedOnesKept(t *testing.T) {
	const rule, agent = "project/.claude/rules/elis.md", "project/.claude/agents/elis-executor.md"
	r := newRig(t)
	r.connect(Request{Host: "claude"})
	current, edited := r.read(rule), r.read(agent)+"Run the linter too.\n"
	sum := sha256.Sum256([]byte("An older rule."))
	r.write(rule, fmt.Sprintf("An older rule.\r\n<!-- elis:managed %x -->\r\n", sum[:4]))
	r.write(agent, edited)

	assert.Contains(t, r.connect(Request{}), ".claude/agents/elis-executor.md has your own text")
	assert.Equal(t, strings.ReplaceAll(current, "\n", "\r\n"), r.read(rule))
	r.remove("claude")
	assert.NoDirExists(t, r.path("project/.claude/rules"))
	assert.Equal(t, edited, r.read(agent))
}

func TestRevokedKeysAreReplacedAndTheUsersSettingsInTheEntryStay(t *testing.T) {
	r := newRig(t)
	r.write("home/.codex/config.toml", "[mcp_servers.elis]\nurl = 'http://old/api/mcp/openai'\ntool_timeout_sec = 90\nhttp_headers = { X-Team = 'a' }\n")
	r.connect(Request{Host: "codex"})
	r.local.revokeAll()
	r.connect(Request{})

	config := r.read("home/.codex/config.toml")
	assert.Equal(t, 4, r.local.minted)
	for _, want := range []string{"tool_timeout_sec = 90", "X-Team = 'a'", "Bearer " + r.connections()[0].MCPKey} {
		assert.Contains(t, config, want)
	}
}

func TestAKeyNeverGoesWhereGitWouldCommitIt(t *testing.T) {
	r := newRig(t)
	require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "--quiet", r.Project).Run())
	r.env["CODEX_HOME"] = r.path("project/.codex")
	assert.ErrorContains(t, r.Connect(t.Context(), Request{Host: "codex", Yes: true}), "config.toml would hold a key, and git would commit it")

	r.write("project/dotfiles/claude.json", "{}")
	require.NoError(t, os.MkdirAll(r.Home, 0o700))
	require.NoError(t, os.Symlink(r.path("project/dotfiles/claude.json"), r.path("home/.claude.json")))
	assert.ErrorContains(t, r.Connect(t.Context(), Request{Host: "claude", Yes: true}), "claude.json would hold a key")

	r.write("project/.gitignore", "config.toml\n")
	r.connect(Request{Host: "codex"})
	for _, name := range []string{"project/.codex/config.toml", "home/.config/elis/connections.json"} {
		info, err := os.Stat(r.path(name))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm(), name)
	}
}

func TestSwitchingToOAuthAndBackMovesTheEntry(t *testing.T) {
	r := newRig(t)
	r.connect(Request{Host: "claude"})
	keyed := r.files()

	r.connect(Request{OAuth: new(true)})
	assert.NoFileExists(t, r.path("home/.claude.json"))
	assert.JSONEq(t, `{"mcpServers":{"elis":{"type":"http","url":"`+r.local.URL+`/api/mcp/claude"}}}`, r.read("project/.mcp.json"))

	r.connect(Request{OAuth: new(false)})
	assert.NoFileExists(t, r.path("project/.mcp.json"))
	assert.Len(t, r.files(), len(keyed))
}

func TestCopilotIsWarnedOfClaudeCodesProjectEntry(t *testing.T) {
	r := newRig(t)
	assert.NotContains(t, r.connect(Request{Host: "copilot"}), "Note:")
	assert.Contains(t, r.connect(Request{Host: "claude", OAuth: new(true)}), "Copilot CLI uses the elis entry of .mcp.json")
}

func TestRemoteWithAKeyMintsOnlyTheHooksKey(t *testing.T) {
	r, remote := newRig(t), newKeyServer(t)
	key := remote.mint("team", client.ScopeTokenSaver)
	r.connect(Request{Host: "copilot", URL: remote.URL + "/api/mcp/claude/", Key: key + "\n"})

	c := r.connections()[0]
	assert.Equal(t, key, c.MCPKey)
	assert.Equal(t, client.Identity{Workspace: "team", Scopes: []string{client.ScopeUsageWrite}}, remote.keys[c.UsageKey])
	assert.Contains(t, r.read("home/.copilot/mcp-config.json"), remote.URL+"/api/mcp/openai")
	assert.Equal(t, "Nothing to change.\n", r.connect(Request{}), "a repeat stays with the remote server")

	r.connect(Request{Key: remote.mint("other", client.ScopeTokenSaver)})
	assert.Equal(t, "other", remote.keys[r.connections()[0].UsageKey].Workspace)

	r.connect(Request{Local: true})
	assert.Equal(t, r.local.URL, r.connections()[0].URL)
}

func TestRemoteWithoutAKeySignsInOnce(t *testing.T) {
	r, remote := newRig(t), newKeyServer(t)
	r.SignIn = func(_ context.Context, url string, _ func(string) error) (string, error) {
		assert.Equal(t, remote.URL, url)
		r.signIns++
		return remote.mint("team", client.ScopeUsageWrite), nil
	}
	assert.Contains(t, r.connect(Request{Host: "codex", URL: remote.URL}), "codex mcp login elis")
	r.connect(Request{Host: "gemini", URL: remote.URL})
	assert.Equal(t, 1, r.signIns)
	assert.NotContains(t, r.read("home/.codex/config.toml"), "Bearer")
}

func TestBadRequestsNameTheCause(t *testing.T) {
	r, remote := newRig(t), newKeyServer(t)
	before := r.files()
	for want, request := range map[string]Request{
		`unknown host "vim"`:          {Host: "vim"},
		"--url must be":               {Host: "codex", URL: "elis.example.com"},
		"it is wrong or revoked":      {Host: "codex", URL: remote.URL, Key: "eli_sk_wrong"},
		"a host needs token_saver":    {Host: "codex", URL: remote.URL, Key: remote.mint("team", client.ScopeUsageWrite)},
		"there is no working key":     {Host: "codex", URL: remote.URL, OAuth: new(false)},
		"usage:write key: no browser": {Host: "codex", URL: remote.URL},
	} {
		request.Yes = true
		assert.ErrorContains(t, r.Connect(t.Context(), request), want)
	}
	assert.Equal(t, before, r.files())
}

func TestWithNoHostNamedTheInstalledOnesShareTwoKeys(t *testing.T) {
	r := newRig(t)
	t.Setenv("PATH", "")
	assert.ErrorContains(t, r.Connect(t.Context(), Request{}), "found no coding host")
	r.write("home/.codex/auth.json", "{}")
	r.write("home/.claude/settings.json", "")
	r.connect(Request{})
	assert.Equal(t, []hosts.Host{hosts.Codex, hosts.ClaudeCode}, r.connected(r.connections()))
	assert.Equal(t, 2, r.local.minted)
}

func TestRemoveSparesWhatOthersStillUse(t *testing.T) {
	r := newRig(t)
	r.write("second/README.md", "")
	before := r.files()
	r.connect(Request{Host: "codex"})
	r.connect(Request{Host: "antigravity"})
	r.Project = r.path("second")
	r.connect(Request{Host: "codex"})

	r.Project = r.path("project")
	assert.Contains(t, r.remove("codex"), "stays, because "+r.path("second"))
	assert.FileExists(t, r.path("project/.agents/skills/elis/SKILL.md"))
	assert.FileExists(t, r.path("home/.codex/hooks.json"))

	r.remove("")
	r.Project = r.path("second")
	r.remove("")
	assert.Equal(t, before, r.files())
}

func TestTheHookCommandKeepsOddPathsAsTextAndSurvivesAMissingBinary(t *testing.T) {
	r := newRig(t)
	const odd = "it's a $(touch x) `dir`/elis"
	r.write(odd, "#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
	r.Program, r.Connections = r.path(odd), r.path("a b;c/connections.json")
	require.NoError(t, os.Chmod(r.Program, 0o700))
	r.connect(Request{Host: "codex"})
	command := r.hookCommand(r.connections()[0])

	out, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
	require.NoError(t, err)
	assert.Equal(t, "hook\ncodex\n--connections\n"+r.Connections+"\n", string(out))
	require.NoError(t, os.Remove(r.Program))
	assert.NoError(t, exec.CommandContext(t.Context(), "sh", "-c", command).Run())
}

func TestTheProjectIsTheWorkTreeButNeverADotfilesRepository(t *testing.T) {
	r := newRig(t)
	r.write("home/.git/HEAD", "")
	r.write("home/code/.git", "gitdir: elsewhere")
	assert.Equal(t, r.path("home/code"), projectAround(r.path("home/code/pkg/sub"), r.Home))
	assert.Equal(t, r.path("home/notes"), projectAround(r.path("home/notes"), r.Home))
}
