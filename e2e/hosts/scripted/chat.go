package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// chat is OpenAI's Chat Completions API as Copilot CLI uses it.
type chat struct{}

func (chat) billsCacheWrites() bool { return true }

func (chat) read(_ *http.Request, body []byte) (conversation, error) {
	var req struct {
		Model    string
		Messages []struct {
			ToolCallID string `json:"tool_call_id"`
			Content    content
		}
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return conversation{}, err
	}
	c := conversation{model: req.Model}
	for _, m := range req.Messages {
		if m.ToolCallID != "" {
			c.steps = append(c.steps, stepOf(m.ToolCallID, string(m.Content)))
		} else {
			c.text += string(m.Content) + "\n"
		}
	}
	return c, nil
}

func (d chat) write(w io.Writer, r reply) {
	delta, stop := object{"role": "assistant", "content": r.text}, "stop"
	if len(r.calls) > 0 {
		calls := make([]object, len(r.calls))
		for i, c := range r.calls {
			name, args := d.tool(c)
			calls[i] = object{"index": i, "id": c.id, "type": "function", "function": object{"name": name, "arguments": encode(args)}}
		}
		delta, stop = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	sendEvent(w, "", object{
		"id": fmt.Sprintf("chatcmpl-%d", r.serial), "object": "chat.completion.chunk", "created": 1, "model": r.model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": stop}},
		"usage": object{
			"prompt_tokens":             r.tokens.prompt(),
			"prompt_tokens_details":     object{"cached_tokens": r.tokens.CacheRead, "cache_write_tokens": r.tokens.CacheWrite},
			"completion_tokens":         r.tokens.Output,
			"completion_tokens_details": object{"reasoning_tokens": reasoningTokens},
			"total_tokens":              r.tokens.prompt() + r.tokens.Output,
		},
	})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func (chat) tool(c call) (string, any) {
	switch c.action {
	case loadSkill:
		return "skill", object{"skill": "elis"}
	case spawn:
		return "task", object{
			"name": c.id, "description": "Elis task", "prompt": c.prompt, "agent_type": "elis-executor", "model": c.task.Model, "mode": "sync",
		}
	default:
		return "elis-" + elisTools[c.action], c.args
	}
}
