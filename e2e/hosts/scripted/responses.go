package scripted

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// responses is OpenAI's Responses API as Codex uses it.
type responses struct{}

func (responses) billsCacheWrites() bool { return true }

// The real API encrypts a spawn's message, so Codex never sees the ticket in it.
var sealed = regexp.MustCompile(`sealed([0-9a-f]+)`)

func seal(text string) string { return "sealed" + hex.EncodeToString([]byte(text)) }

func unseal(text string) string {
	return sealed.ReplaceAllStringFunc(text, func(s string) string {
		b, _ := hex.DecodeString(strings.TrimPrefix(s, "sealed"))
		return string(b)
	})
}

func (responses) read(_ *http.Request, body []byte) (conversation, error) {
	var req struct {
		Model string
		Input []struct {
			Type    string
			CallID  string `json:"call_id"`
			Content content
			Output  content
		}
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return conversation{}, err
	}
	c := conversation{model: req.Model, asyncSpawning: true}
	for _, item := range req.Input {
		c.text += unseal(string(item.Content)) + "\n"
		switch {
		case strings.HasSuffix(item.Type, "_call_output"):
			c.steps = append(c.steps, stepOf(item.CallID, string(item.Output)))
		case item.Type == "agent_message" && strings.Contains(string(item.Content), "FINAL_ANSWER"):
			c.answers = append(c.answers, string(item.Content))
		}
	}
	return c, nil
}

func (d responses) write(w io.Writer, r reply) {
	id := fmt.Sprintf("resp_%d", r.serial)
	sendEvent(w, "response.created", object{"response": object{"id": id}})
	for _, c := range r.calls {
		sendEvent(w, "response.output_item.done", object{"item": d.item(c)})
	}
	if len(r.calls) == 0 {
		sendEvent(w, "response.output_item.done", object{"item": object{
			"type": "message", "role": "assistant", "id": fmt.Sprintf("msg_%d", r.serial),
			"content": []object{{"type": "output_text", "text": r.text}},
		}})
	}
	sendEvent(w, "response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens":          r.tokens.prompt(),
		"input_tokens_details":  object{"cached_tokens": r.tokens.CacheRead, "cache_write_tokens": r.tokens.CacheWrite},
		"output_tokens":         r.tokens.Output,
		"output_tokens_details": object{"reasoning_tokens": reasoningTokens},
		"total_tokens":          r.tokens.prompt() + r.tokens.Output,
	}}})
}

func (responses) item(c call) object {
	collaborate := func(name string, args object) object {
		return object{"type": "function_call", "call_id": c.id, "namespace": "collaboration", "name": name, "arguments": encode(args)}
	}
	switch c.action {
	case spawn:
		return collaborate("spawn_agent", object{
			"task_name": c.id, "message": seal(c.prompt), "agent_type": "elis-executor", "fork_turns": "none", "model": c.task.Model,
		})
	case wait:
		return collaborate("wait_agent", object{"timeout_ms": 10_000})
	default:
		script := fmt.Sprintf("const r = await tools.mcp__elis__%s(%s); text(r.content[0].text);", elisTools[c.action], encode(c.args))
		return object{"type": "custom_tool_call", "call_id": c.id, "name": "exec", "input": script}
	}
}
