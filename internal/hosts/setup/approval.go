package setup

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

// checkApproval looks for the review that a host asks of its user before it runs what
// Elis installed. Connect never records one: the review is the user's to give.
func (m Machine) checkApproval(h hosts.Host) finding {
	p := &plan{Machine: m}
	switch h {
	case hosts.Codex:
		if !p.codexTrustsHooks() {
			return finding{"Codex skips Elis's hooks until you trust them, so usage is not measured", "start codex, type /hooks and trust both"}
		}
		return healthy("Codex has a review on record for both hooks")
	case hosts.GeminiCLI:
		if !p.geminiKnowsAgents() {
			return finding{"Gemini CLI will not run the elis agents until you acknowledge them", "start gemini in " + m.Project + " and enable them when asked"}
		}
		return healthy("the agents are acknowledged")
	default:
		return finding{}
	}
}

var codexEventLabels = map[string]string{"SubagentStop": "subagent_stop", "PreToolUse": "pre_tool_use"}

// codexTrustsHooks looks for Codex's record of each hook, keyed by file, event and position.
func (p *plan) codexTrustsHooks() bool {
	user, _ := p.mcpConfigs(hosts.Codex)
	_, config, err := p.openCodexConfig(user)
	file, trusted := p.hookFile(hosts.Codex), 0
	return err == nil && p.editJSON(file, func(doc *edit.JSON) error {
		for event, label := range codexEventLabels {
			at, err := findHook(doc, hosts.Codex, event)
			if len(at) < 5 {
				return err
			}
			for key, state := range config.Hooks.State {
				reviewed, ok := strings.CutSuffix(key, ":"+label+":"+at[2]+":"+at[4])
				if ok && state.TrustedHash != "" && sameFile(reviewed, file) {
					trusted++
					break
				}
			}
		}
		return nil
	}) == nil && trusted == len(codexEventLabels)
}

// geminiKnowsAgents compares each agent with the hash that Gemini CLI kept when it was acknowledged.
func (p *plan) geminiKnowsAgents() bool {
	var hashes map[string]string
	err := p.editJSON(filepath.Join(p.dir(hosts.GeminiCLI), "acknowledgments", "agents.json"), func(doc *edit.JSON) error {
		return doc.Get(&hashes, p.Project)
	})
	if err != nil {
		return false
	}
	files, err := p.managedFiles(hosts.GeminiCLI)
	for _, f := range files {
		name := strings.TrimSuffix(path.Base(f.Path), ".md")
		if f.Component == hosts.Agent && hashes[name] != fmt.Sprintf("%x", sha256.Sum256([]byte(f.text))) {
			return false
		}
	}
	return err == nil
}
