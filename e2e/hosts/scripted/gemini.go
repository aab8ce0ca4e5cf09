package scripted

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
)

// gemini is the Gemini API as Gemini CLI uses it.
type gemini struct{}

func (gemini) billsCacheWrites() bool { return false }

func (gemini) read(r *http.Request, body []byte) (conversation, error) {
	var req struct {
		SystemInstruction struct{ Parts content }
		Contents          []struct {
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Name     string
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return conversation{}, err
	}
	model, _, _ := strings.Cut(path.Base(r.URL.Path), ":")
	c := conversation{model: model, text: string(req.SystemInstruction.Parts)}
	for _, turn := range req.Contents {
		for _, p := range turn.Parts {
			c.text += p.Text + "\n"
			if f := p.FunctionResponse; f != nil {
				c.steps = append(c.steps, step{geminiAction(f.Name), f.Response.Output + f.Response.Error})
			}
		}
	}
	return c, nil
}

// geminiAction goes by the tool's name, because Gemini CLI rewrites call ids.
func geminiAction(tool string) action {
	for a, name := range elisTools {
		if strings.HasSuffix(tool, name) {
			return a
		}
	}
	return spawn
}

func (gemini) write(w io.Writer, r reply) {
	var parts []object
	invoke := func(name string, args any) {
		parts = append(parts, object{"functionCall": object{"name": name, "args": args}})
	}
	for _, c := range r.calls {
		if c.action == spawn {
			invoke("invoke_agent", object{"agent_name": "elis-" + c.task.Tier, "prompt": c.prompt})
		} else {
			invoke("mcp_elis_"+elisTools[c.action], c.args)
		}
	}
	switch {
	case len(r.calls) > 0:
	case r.executor:
		invoke("complete_task", object{"result": r.text})
	default:
		parts = append(parts, object{"text": r.text})
	}
	sendEvent(w, "", object{
		"candidates":   []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"modelVersion": r.model,
		"usageMetadata": object{
			"promptTokenCount": r.tokens.prompt(), "cachedContentTokenCount": r.tokens.CacheRead,
			"candidatesTokenCount": r.tokens.Output - reasoningTokens, "thoughtsTokenCount": reasoningTokens,
			"totalTokenCount": r.tokens.prompt() + r.tokens.Output,
		},
	})
}
