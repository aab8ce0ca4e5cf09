package setup

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

func (r *rig) doctor() (string, error) {
	var out strings.Builder
	before := r.files()
	err := r.Doctor(r.t.Context(), "", &out)
	assert.Equal(r.t, before, r.files(), "doctor changes nothing")
	return out.String(), err
}

func TestDoctorFindsEachFaultAndConnectRepairsIt(t *testing.T) {
	remove := func(name string) func(*rig) {
		return func(r *rig) { require.NoError(t, os.Remove(r.path(name))) }
	}
	for _, c := range []struct {
		check, detail string
		damage        func(*rig)
	}{
		{"credentials", "wrong or revoked", func(r *rig) { r.local.revokeAll() }},
		{"MCP config", ".claude.json", remove("home/.claude.json")},
		{"files", "SKILL.md", remove("project/.claude/skills/elis/SKILL.md")},
		{"hook", "settings.json", remove("home/.claude/settings.json")},
		{"hook", "is gone", func(r *rig) {
			require.NoError(t, os.Rename(r.Program, r.Program+"2"))
			r.Program += "2"
		}},
		{"server", "start `elis serve`", func(r *rig) {
			r.local.Close()
			r.local = newKeyServer(t)
		}},
	} {
		r := newRig(t)
		r.connect(Request{Host: "claude"})
		c.damage(r)
		out, err := r.doctor()
		require.Error(t, err)
		assert.Regexp(t, "FAIL  "+c.check+" .*\n +to fix: .*`elis connect claude_code`", out)
		assert.Contains(t, out, c.detail)

		r.connect(Request{})
		out, err = r.doctor()
		assert.NoError(t, err, out)
	}
}

func TestDoctorShowsTheHooksLastFailure(t *testing.T) {
	r := newRig(t)
	r.connect(Request{Host: "copilot"})
	require.NoError(t, os.WriteFile(connection.FailurePath(r.Connections, hosts.Copilot), []byte("connection refused\n"), 0o600))
	out, err := r.doctor()
	require.Error(t, err)
	assert.Contains(t, out, "its last run failed: connection refused")
}

func TestDoctorAsksForTheReviewsThatHostsRequire(t *testing.T) {
	r := newRig(t)
	_, err := r.doctor()
	require.ErrorContains(t, err, "no host is connected")

	r.connect(Request{Host: "codex"})
	r.connect(Request{Host: "gemini"})
	out, err := r.doctor()
	assert.EqualError(t, err, "2 of the checks failed")
	assert.Contains(t, out, "type /hooks")
	assert.Contains(t, out, "acknowledge")
}
