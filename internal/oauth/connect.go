package oauth

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/fault"
)

// hostStep is how one host starts its own sign-in.
type hostStep struct {
	// family is the last part of the host's mount.
	family            string
	Host, Do, Command string
}

var hostSteps = []hostStep{
	{"claude", "Claude Code", "Run this, or type /mcp and choose elis", "claude mcp login elis"},
	{"openai", "Codex", "Run this in a terminal", "codex mcp login elis"},
	{"openai", "GitHub Copilot CLI", "Type this and choose elis", "/mcp"},
	{"gemini", "Gemini CLI", "Type this", "/mcp auth elis"},
	{"antigravity", "Antigravity", "Authenticate elis in its MCP server settings", ""},
}

// showConnect is a 401's auth_url. Only the host holds the PKCE verifier and can
// receive a token, so this page cannot sign it in, and says how to make it ask.
func (s *server) showConnect(c *gin.Context) error {
	mount := cmp.Or(strings.TrimSuffix(c.Query("mount"), "/"), s.Mounts[0])
	if !slices.Contains(s.Mounts, mount) {
		return fault.New(fault.NotFound, "this server has no such mount; it has %s", strings.Join(s.Mounts, ", "))
	}
	steps := slices.DeleteFunc(slices.Clone(hostSteps), func(h hostStep) bool { return mount != s.Mounts[0] && h.family != path.Base(mount) })
	return render(c, http.StatusOK, "connect", struct {
		Base, Mount string
		Steps       []hostStep
	}{s.issuer, mount, steps})
}
