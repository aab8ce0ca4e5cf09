//go:build hosts && linux

package hosts

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stretchr/testify/require"
)

const request = "Add a greeting to the command line."

// driver runs one real host. Nothing here tells the host about Elis: that is `elis connect`'s job.
type driver struct {
	name string
	// useModel points the host at the scripted model, and turns off its updates and telemetry.
	useModel func(d *desk, modelURL string)
	// review answers the questions that the host asks a user once.
	review func(d *desk)
	// ask types the command and returns what the host printed.
	ask func(d *desk) string
}

var drivers = []driver{claudeCode, codex, geminiCLI, copilot}

var claudeCode = driver{
	name: "claude_code",
	useModel: func(d *desk, modelURL string) {
		d.env = append(d.env, "ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	},
	review: func(*desk) {},
	ask:    func(d *desk) string { return d.run(claudeProgram(), "-p", "/elis "+request) },
}

// claudeProgram is the native binary, which only an install script would link as `claude`.
func claudeProgram() string {
	return installed("node_modules/@anthropic-ai/claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) + "/claude")
}

var codex = driver{
	name: "codex",
	useModel: func(d *desk, modelURL string) {
		d.env = append(d.env, "SCRIPTED_KEY=dummy")
		d.appendTo(".codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
mcp_oauth_credentials_store = "file"
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`, modelURL))
	},
	review: trustCodexHooks,
	ask:    func(d *desk) string { return d.run(codexProgram(), "exec", "--trust", "$elis "+request) },
}

func codexProgram() string { return installed("node_modules/.bin/codex") }

// trustCodexHooks records what /hooks would: the hash that Codex itself gives each hook.
func trustCodexHooks(d *desk) {
	cmd := d.command(codexProgram(), "app-server")
	in, err := cmd.StdinPipe()
	require.NoError(d.t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, cmd.Start())
	_, err = io.WriteString(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}
`)
	require.NoError(d.t, err)

	var answer struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for dec := json.NewDecoder(out); answer.ID != 2; {
		require.NoError(d.t, dec.Decode(&answer))
	}
	require.NoError(d.t, in.Close())
	require.NoError(d.t, cmd.Wait())
	for _, hook := range answer.Result.Data[0].Hooks {
		d.appendTo(".codex/config.toml", fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash))
	}
}

var geminiCLI = driver{
	name: "gemini_cli",
	useModel: func(d *desk, modelURL string) {
		d.env = append(d.env, "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true")
		d.appendTo(".gemini/settings.json", `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  // Offline.
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false}
}
`)
	},
	review: func(d *desk) {
		hashes := map[string]string{}
		for _, tier := range []string{"nano", "small", "frontier"} {
			agent, err := os.ReadFile(filepath.Join(d.project, ".gemini/agents/elis-"+tier+".md"))
			require.NoError(d.t, err)
			hashes["elis-"+tier] = fmt.Sprintf("%x", sha256.Sum256(agent))
		}
		b, err := json.Marshal(map[string]map[string]string{d.project: hashes})
		require.NoError(d.t, err)
		d.appendTo(".gemini/acknowledgments/agents.json", string(b))
	},
	ask: func(d *desk) string {
		return d.run(installed("node_modules/.bin/gemini"), "-m", "pro", "-p", "/elis "+request)
	},
}

var copilot = driver{
	name: "copilot",
	useModel: func(d *desk, modelURL string) {
		d.env = append(d.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_BASE_URL="+modelURL+"/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-6.1-sol")
	},
	review: func(*desk) {},
	ask: func(d *desk) string {
		return d.run(installed("node_modules/.bin/copilot"), "-p", "/elis "+request, "--allow-tool", "elis")
	},
}
