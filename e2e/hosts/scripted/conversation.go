package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// action is what a tool call is for. It is also the prefix of the call's id, which
// is how the model recognises its own calls in a request's history.
type action string

const (
	loadTools action = "load"
	loadSkill action = "skill"
	start     action = "start"
	submit    action = "submit"
	next      action = "next"
	finish    action = "finish"
	spawn     action = "spawn"
	wait      action = "wait"
)

var elisTools = map[action]string{
	start:  "start_elis_token_saver_plan",
	submit: "submit_elis_task_plan",
	next:   "get_next_elis_task",
	finish: "finish_elis_plan",
}

// conversation is a request in no vendor's format.
type conversation struct {
	model string
	// text is all instructions and user messages.
	text  string
	steps []step
	// deferredTools is set where MCP tools must be loaded before use.
	deferredTools bool
	// answers holds what executors said when they ended, where that arrives apart from the spawn's result.
	answers       []string
	asyncSpawning bool
}

// step is an earlier tool call and its result.
type step struct {
	action action
	result string
}

func stepOf(callID, result string) step {
	prefix, _, _ := strings.Cut(callID, "_")
	return step{action(prefix), result}
}

func (c conversation) isExecutor() bool {
	return strings.Contains(c.text, "You do one task of an Elis plan")
}

func (c conversation) last() step {
	if len(c.steps) == 0 {
		return step{}
	}
	return c.steps[len(c.steps)-1]
}

func (c conversation) results(a action) []string {
	var results []string
	for _, s := range c.steps {
		if s.action == a {
			results = append(results, s.result)
		}
	}
	return results
}

// reply is a response in no vendor's format: tool calls, or else a final text.
type reply struct {
	calls    []call
	text     string
	serial   int
	model    string
	executor bool
	tokens   Tokens
}

type call struct {
	id     string
	action action
	args   arguments // for an Elis tool
	task   ReadyTask // for spawn
	prompt string    // for spawn
}

func calling(a action, args arguments) reply { return reply{calls: []call{{action: a, args: args}}} }

// object is JSON on its way out.
type object = map[string]any

func encode(v any) string {
	b, _ := json.Marshal(v) // Only plain data is passed.
	return string(b)
}

func sendEvent(w io.Writer, name string, data object) {
	if name != "" {
		data["type"] = name
		_, _ = fmt.Fprintf(w, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(data))
}

// content is a message's text, whether sent as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(b []byte) error {
	if json.Unmarshal(b, (*string)(c)) == nil {
		return nil
	}
	var parts []struct {
		Text      string
		Encrypted string `json:"encrypted_content"`
	}
	if err := json.Unmarshal(b, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		*c += content(p.Text + p.Encrypted + "\n")
	}
	return nil
}
