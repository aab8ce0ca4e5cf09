package setup

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

// trigger is a host's event, narrowed to one agent or tool.
type trigger struct{ event, matcher string }

// hookSpec says where a host keeps its hooks. Elis's runs when an executor stops,
// and once more before a plan is finished, so that settlement has every attempt.
type hookSpec struct {
	file     string
	triggers []trigger
	timeout  int // in the host's unit; the hook gives up by itself well before
}

var hookSpecs = map[hosts.Host]hookSpec{
	hosts.ClaudeCode: {"settings.json", []trigger{{"SubagentStop", "elis-executor"}, {"PreToolUse", "mcp__elis__finish_elis_plan"}}, 15},
	hosts.Codex:      {"hooks.json", []trigger{{"SubagentStop", "elis-executor"}, {"PreToolUse", "mcp__elis__finish_elis_plan"}}, 15},
	hosts.GeminiCLI:  {"settings.json", []trigger{{"AfterTool", "invoke_agent"}, {"BeforeTool", "mcp_elis_finish_elis_plan"}}, 15_000},
	hosts.Copilot:    {"hooks/elis.json", []trigger{{"subagentStop", "elis-executor"}, {"preToolUse", "elis-finish_elis_plan"}}, 15},
}

// hookGroup is a hook as Claude Code, Codex and Gemini CLI write it.
type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type copilotHook struct {
	Type       string `json:"type"`
	Matcher    string `json:"matcher"`
	Bash       string `json:"bash"`
	TimeoutSec int    `json:"timeoutSec"`
}

// claudePermissions let executors reach Elis unasked. The tools change nothing on this machine.
var claudePermissions = []string{
	"mcp__elis__start_elis_token_saver_plan", "mcp__elis__submit_elis_task_plan",
	"mcp__elis__get_next_elis_task", "mcp__elis__finish_elis_plan",
}

func (m Machine) hookFile(h hosts.Host) string {
	return filepath.Join(m.dir(h), filepath.FromSlash(hookSpecs[h].file))
}

func hookMark(h hosts.Host) string { return " hook " + string(h) + " --connections " }

// hookCommand names both paths, because a host's environment need not be the terminal's.
// It succeeds even when the binary is gone: a failing hook can veto the tool that it precedes.
func (m Machine) hookCommand(c connection.Connection) string {
	return shellescape.Quote(c.Program) + hookMark(c.Host) + shellescape.Quote(m.Connections) + " || true"
}

func (p *plan) writeHook(c connection.Connection) error {
	spec, ok := hookSpecs[c.Host]
	if !ok {
		return nil
	}
	command := p.hookCommand(c)
	return p.editJSON(p.hookFile(c.Host), func(doc *edit.JSON) error {
		if c.Host == hosts.Copilot {
			if err := doc.Set(1, "version"); err != nil {
				return err
			}
		}
		for _, t := range spec.triggers {
			var fresh any = hookGroup{t.matcher, []hookHandler{{"command", command, spec.timeout}}}
			if c.Host == hosts.Copilot {
				fresh = copilotHook{"command", t.matcher, command, spec.timeout}
			}
			path, err := findHook(doc, c.Host, t.event)
			switch {
			case err != nil:
			case path == nil:
				err = doc.Append(fresh, "hooks", t.event)
			case c.Host == hosts.Copilot:
				err = doc.Set(command, append(path, "bash")...)
			default:
				err = doc.Set(command, append(path, "command")...)
			}
			if err != nil {
				return err
			}
		}
		if c.Host == hosts.ClaudeCode {
			return allowTools(doc)
		}
		return nil
	})
}

func (p *plan) removeHook(h hosts.Host) error {
	spec, ok := hookSpecs[h]
	if !ok {
		return nil
	}
	return p.editJSON(p.hookFile(h), func(doc *edit.JSON) error {
		for _, t := range spec.triggers {
			path, err := findHook(doc, h, t.event)
			if err != nil {
				return err
			}
			// A group goes with its only handler.
			var siblings []struct{}
			if h != hosts.Copilot && path != nil && doc.Get(&siblings, path[:4]...) == nil && len(siblings) == 1 {
				path = path[:3]
			}
			doc.Delete(path...)
		}
		var hooks *struct{}
		switch {
		case h == hosts.ClaudeCode:
			return disallowTools(doc)
		case h == hosts.Copilot && doc.Get(&hooks, "hooks") == nil && hooks == nil:
			doc.Delete("version")
		}
		return nil
	})
}

// findHook returns the path of Elis's handler for an event, or nil.
func findHook(doc *edit.JSON, h hosts.Host, event string) ([]string, error) {
	var groups []struct {
		Bash  string
		Hooks []struct{ Command string }
	}
	if err := doc.Get(&groups, "hooks", event); err != nil {
		return nil, err
	}
	for i, g := range groups {
		if strings.Contains(g.Bash, hookMark(h)) {
			return []string{"hooks", event, strconv.Itoa(i)}, nil
		}
		for j, handler := range g.Hooks {
			if strings.Contains(handler.Command, hookMark(h)) {
				return []string{"hooks", event, strconv.Itoa(i), "hooks", strconv.Itoa(j)}, nil
			}
		}
	}
	return nil, nil
}

func allowTools(doc *edit.JSON) error {
	var allowed []string
	err := doc.Get(&allowed, "permissions", "allow")
	for _, tool := range claudePermissions {
		if err == nil && !slices.Contains(allowed, tool) {
			err = doc.Append(tool, "permissions", "allow")
		}
	}
	return err
}

func disallowTools(doc *edit.JSON) error {
	var allowed []string
	if err := doc.Get(&allowed, "permissions", "allow"); err != nil {
		return err
	}
	for i, tool := range slices.Backward(allowed) {
		if slices.Contains(claudePermissions, tool) {
			doc.Delete("permissions", "allow", strconv.Itoa(i))
		}
	}
	return nil
}
