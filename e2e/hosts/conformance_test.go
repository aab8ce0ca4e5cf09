//go:build hosts && linux

package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestConformanceScenarios(t *testing.T) {
	key := newDesk(t).newKey("token_saver")
	elis.bearer.Store(&key)
	defer elis.bearer.Store(nil)
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection",
		"caching", "http-header-validation", "sep-2164-resource-not-found",
	} {
		t.Run(scenario, func(t *testing.T) {
			out := newDesk(t).run(installed("node_modules/.bin/conformance"), "server", "--url", elis.URL+"/api/mcp", "--scenario", scenario)
			assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed`, out)
		})
	}
}

func TestToolSchemasPassTheInspectorsStrictLint(t *testing.T) {
	d := newDesk(t)
	header := "Authorization: Bearer " + d.newKey("token_saver")
	for _, mount := range []string{"", "/openai", "/claude", "/gemini", "/antigravity"} {
		out := d.run(installed("node_modules/.bin/mcp-inspector"), "--cli", elis.URL+"/api/mcp"+mount,
			"--transport", "http", "--method", "tools/list", "--strict", "--header", header)
		assert.Contains(t, out, "get_next_elis_task")
		assert.NotRegexp(t, `(?im)^(warning|error)`, out)
	}
}
