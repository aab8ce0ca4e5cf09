package hosts

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/fault"
)

const testURL = "https://elis.example.com/"

func TestManifestShipsThreeComponentsToFiveHostsInApplyOrder(t *testing.T) {
	m, err := NewManifest(testURL, ManifestRequest{})
	require.NoError(t, err)
	require.Len(t, m.Hosts, 5)
	assert.True(t, m.DryRun)
	for _, h := range m.Hosts {
		var order []Component
		for _, f := range m.Files {
			if f.Host == h {
				order = append(order, f.Component)
				assert.NotEmpty(t, m.WritePolicies[f.WritePolicy], f.Path)
			}
		}
		assert.Equal(t, []Component{Rule, Agent, Command}, slices.Compact(order), h)
	}
}

func TestManifestNarrows(t *testing.T) {
	m, err := NewManifest(testURL, ManifestRequest{
		Hosts:      []string{"Gemini CLI", "Claude-Code", "claude"},
		Components: []string{"COMMAND", "rule"},
	})
	require.NoError(t, err)
	var got []string
	for _, f := range m.Files {
		got = append(got, f.Path+" "+string(f.WritePolicy))
	}
	assert.Equal(t, []string{
		".claude/rules/elis.md replace", ".claude/skills/elis/SKILL.md create_if_absent",
		"GEMINI.md managed_block", ".gemini/commands/elis.toml create_if_absent",
	}, got)
	assert.Equal(t, "https://elis.example.com/api/mcp/claude", m.EndpointNotes[0].URL)
	assert.Equal(t, "https://elis.example.com/api/mcp/gemini", m.EndpointNotes[1].URL)
}

func TestManifestRefusesUnknownNames(t *testing.T) {
	_, err := NewManifest(testURL, ManifestRequest{Hosts: []string{"vim"}})
	assert.True(t, fault.Is(err, fault.InvalidArguments))
	assert.ErrorContains(t, err, `unknown host "vim"; use one of codex, claude_code, copilot, gemini_cli, antigravity`)

	_, err = NewManifest(testURL, ManifestRequest{Components: []string{"hook"}})
	assert.True(t, fault.Is(err, fault.InvalidArguments))
	assert.ErrorContains(t, err, `unknown component "hook"; use any of rule, agent, command`)
}

func TestOneHostsManifestFitsTheSmallestInlineLimit(t *testing.T) {
	limits := map[Host]int{Antigravity: 10_000, Copilot: 20_000, GeminiCLI: 40_000, Codex: 40_000, ClaudeCode: 45_000}
	for h, limit := range limits {
		m, err := NewManifest(testURL, ManifestRequest{Hosts: []string{string(h)}})
		require.NoError(t, err)
		b, err := json.Marshal(m)
		require.NoError(t, err)
		assert.Less(t, len(b), limit, h)
	}
}

func TestUpdateNeeded(t *testing.T) {
	assert.False(t, UpdateNeeded(""))
	assert.False(t, UpdateNeeded(strconv.Itoa(Version)))
	assert.False(t, UpdateNeeded(strconv.Itoa(Version+1)), "an older server must not ask for a downgrade")
	assert.True(t, UpdateNeeded(strconv.Itoa(Version-1)))
	assert.True(t, UpdateNeeded("2020-01-01"))
}
