package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// anthropic is the Messages API as Claude Code uses it.
type anthropic struct{}

func (anthropic) billsCacheWrites() bool { return true }

func (anthropic) read(_ *http.Request, body []byte) (conversation, error) {
	var req struct {
		Model    string
		System   content
		Tools    []struct{ Name string }
		Messages []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return conversation{}, err
	}
	c := conversation{model: req.Model, text: string(req.System)}
	for _, t := range req.Tools {
		c.deferredTools = c.deferredTools || t.Name == "ToolSearch"
	}
	for _, m := range req.Messages {
		var text content
		if err := json.Unmarshal(m.Content, &text); err != nil {
			return c, err
		}
		c.text += string(text) + "\n"

		var blocks []struct {
			ToolUseID string `json:"tool_use_id"`
			Content   content
		}
		_ = json.Unmarshal(m.Content, &blocks) // A plain string has no blocks.
		for _, b := range blocks {
			if b.ToolUseID != "" {
				c.steps = append(c.steps, stepOf(b.ToolUseID, string(b.Content)))
			}
		}
	}
	return c, nil
}

func (a anthropic) write(w io.Writer, r reply) {
	// As in the real API, the output count is final only in the closing event.
	sendEvent(w, "message_start", object{"message": object{
		"id": fmt.Sprintf("msg_%d", r.serial), "type": "message", "role": "assistant", "model": r.model, "content": []object{},
		"usage": object{
			"input_tokens": r.tokens.Input, "output_tokens": 1,
			"cache_read_input_tokens": r.tokens.CacheRead, "cache_creation_input_tokens": r.tokens.CacheWrite,
		},
	}})
	block := func(i int, start, delta object) {
		sendEvent(w, "content_block_start", object{"index": i, "content_block": start})
		sendEvent(w, "content_block_delta", object{"index": i, "delta": delta})
		sendEvent(w, "content_block_stop", object{"index": i})
	}
	text, stop := r.text, "end_turn"
	if len(r.calls) > 0 {
		text, stop = "Working.", "tool_use"
	}
	block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text})
	for i, c := range r.calls {
		name, input := a.tool(c)
		block(i+1, object{"type": "tool_use", "id": c.id, "name": name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(input)})
	}
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": r.tokens.Output}})
	sendEvent(w, "message_stop", object{})
}

func (anthropic) tool(c call) (string, any) {
	const prefix = "mcp__elis__"
	switch c.action {
	case loadTools:
		var names []string
		for _, a := range []action{start, submit, next, finish} {
			names = append(names, prefix+elisTools[a])
		}
		return "ToolSearch", object{"query": "select:" + strings.Join(names, ",")}
	case spawn:
		family := strings.Split(c.task.Model, "-")[1]
		return "Agent", object{
			"description": "Elis task", "prompt": c.prompt, "subagent_type": "elis-executor", "model": family, "run_in_background": false,
		}
	default:
		return prefix + elisTools[c.action], c.args
	}
}
