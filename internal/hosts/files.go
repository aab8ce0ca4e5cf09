package hosts

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
)

//go:embed text/*.md
var texts embed.FS

// File is one managed file. Its path is relative to the project's root, with forward slashes.
type File struct {
	Host        Host        `json:"host"`
	Component   Component   `json:"component"`
	Path        string      `json:"path"`
	WritePolicy WritePolicy `json:"write_policy"`
	Content     string      `json:"content"`
}

const (
	executorName        = "elis-executor"
	executorDescription = "Does one task of an Elis plan, given its ticket. Only for the elis command."
	commandDescription  = "Run a multi-step task as an Elis plan, each step on the cheapest model that will do, or resume one."
)

// copilotModels replaces the ladder of the mount that Copilot shares with Codex, whose frontier model Copilot does not offer.
const copilotModels = `; in step 1 add host_models: {nano: "gpt-6-luna", small: "gpt-6.1-sol", frontier: "gpt-6-astra"}`

// spawning says how each host starts an executor on a chosen model.
var spawning = map[Host]string{
	ClaudeCode:  "`Agent` with `subagent_type: \"elis-executor\"`, `run_in_background: false` and `model` haiku, sonnet or opus, as `suggested_host_model` names",
	Codex:       "`spawn_agent` with `agent_type: \"elis-executor\"`, `fork_turns: \"none\"` and `model` = `suggested_host_model`; `wait_agent` with a long timeout",
	Copilot:     "`task` with `agent_type: \"elis-executor\"`, `mode: \"sync\"` and `model` = `suggested_host_model`" + copilotModels,
	GeminiCLI:   "the agent `elis-<tier>`",
	Antigravity: "`invoke_subagent` with `Model` flash_lite (nano), flash (small) or pro (frontier)",
}

// Files lists the host's managed files in apply order.
func (h Host) Files() []File {
	rule := text("rule.md")
	block := BlockBegin + "\n" + stampMarkdown(rule) + BlockEnd + "\n"
	// Hosts load each other's skills, so a skill has a line for every host that reads its path.
	sharedSkill := File{h, Command, ".agents/skills/elis/SKILL.md", CreateIfAbsent, skill(Codex, Antigravity, Copilot, GeminiCLI)}

	switch h {
	case Codex:
		return []File{
			{h, Rule, "AGENTS.md", ManagedBlock, block},
			{h, Agent, ".codex/agents/elis-executor.toml", CreateIfAbsent, codexExecutor()},
			sharedSkill,
		}
	case ClaudeCode:
		return []File{
			{h, Rule, ".claude/rules/elis.md", Replace, stampMarkdown(rule)},
			{h, Agent, ".claude/agents/elis-executor.md", CreateIfAbsent, executor(executorName)},
			{h, Command, ".claude/skills/elis/SKILL.md", CreateIfAbsent, skill(ClaudeCode, Copilot)},
		}
	case Copilot:
		return []File{
			{h, Rule, ".github/instructions/elis.instructions.md", Replace, markdown(rule, `applyTo: "**"`)},
			{h, Agent, ".github/agents/elis-executor.agent.md", CreateIfAbsent, executor(executorName)},
			{h, Command, ".github/skills/elis/SKILL.md", CreateIfAbsent, skill(Copilot)},
		}
	case GeminiCLI:
		return []File{
			{h, Rule, "GEMINI.md", ManagedBlock, block},
			geminiExecutor("nano", "flash-lite"),
			geminiExecutor("small", "flash"),
			geminiExecutor("frontier", "pro"),
			{h, Command, ".gemini/commands/elis.toml", CreateIfAbsent, geminiCommand()},
		}
	case Antigravity:
		return []File{
			{h, Rule, ".agents/rules/elis.md", Replace, markdown(rule, "trigger: always_on")},
			{h, Agent, ".agents/agents/elis-executor.md", CreateIfAbsent, executor(executorName)},
			sharedSkill,
			{h, Command, ".agents/workflows/elis.md", ManualInstall, markdown(text("workflow.md"), describe(commandDescription))},
		}
	}
	return nil
}

func command(readers ...Host) string {
	lines := make([]string, len(readers))
	for i, h := range readers {
		lines[i] = fmt.Sprintf("   - %s: %s", h.Title(), spawning[h])
	}
	return strings.NewReplacer("{version}", strconv.Itoa(Version), "{spawning}", strings.Join(lines, "\n")).
		Replace(text("command.md"))
}

func skill(readers ...Host) string {
	return markdown(command(readers...), "name: elis", describe(commandDescription))
}

func executor(name string, fields ...string) string {
	return markdown(text("executor.md"), append([]string{"name: " + name, describe(executorDescription)}, fields...)...)
}

// codexExecutor names no model: one in the agent file would override the spawn's.
func codexExecutor() string {
	return stampTOML(fmt.Sprintf("name = %q\ndescription = %q\ndeveloper_instructions = '''\n%s'''\n",
		executorName, executorDescription, text("executor.md")))
}

// geminiExecutor is one tier's agent, since Gemini CLI cannot choose a model per spawn.
// Its default limits would cut off a run of handed-over tasks.
func geminiExecutor(tier, model string) File {
	name := "elis-" + tier
	content := executor(name, "model: "+model, "max_turns: 200", "timeout_mins: 60")
	return File{GeminiCLI, Agent, ".gemini/agents/" + name + ".md", CreateIfAbsent, content}
}

func geminiCommand() string {
	return stampTOML(fmt.Sprintf("description = %q\nprompt = '''\n%s\nThe request: {{args}}\n'''\n",
		commandDescription, command(GeminiCLI)))
}

func describe(description string) string { return "description: " + description }

func markdown(body string, frontMatter ...string) string {
	return stampMarkdown("---\n" + strings.Join(frontMatter, "\n") + "\n---\n" + body)
}

// text reads an embedded text with Unix line ends, however git checked it out.
func text(name string) string {
	b, _ := texts.ReadFile("text/" + name) // The names are constants, and the tests read each one.
	return strings.ReplaceAll(string(b), "\r\n", "\n")
}
