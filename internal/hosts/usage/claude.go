package usage

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts/client"
)

// claudeRecords reads the subagent that stopped, or else all of the session's.
func claudeRecords(e event) ([]*record, error) {
	if e.AgentTranscriptPath != "" {
		r, err := readClaude(e.AgentTranscriptPath)
		return []*record{r}, err
	}
	return readDir(filepath.Join(strings.TrimSuffix(e.TranscriptPath, ".jsonl"), "subagents"), readClaude)
}

type claudeLine struct {
	Type    string
	Message struct {
		ID, Model  string
		StopReason string `json:"stop_reason"`
		Content    json.RawMessage
		Usage      struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
		}
	}
}

type claudeBlock struct {
	Type, ID, Name string
	Input          json.RawMessage
	ToolUseID      string `json:"tool_use_id"`
	Content        text
}

func readClaude(path string) (*record, error) {
	r := &record{}
	arguments := map[string]json.RawMessage{}
	return r, eachLine(path, func(l claudeLine) bool {
		m := l.Message
		switch l.Type {
		case "assistant":
			r.request(m.ID, client.Usage{
				Model: m.Model, InputTokens: m.Usage.Input, OutputTokens: m.Usage.Output,
				CacheReadTokens: m.Usage.CacheRead, CacheWriteTokens: m.Usage.CacheWrite,
			})
			r.ended = m.StopReason != "" && m.StopReason != "tool_use"
		case "user":
			var prompt text
			_ = json.Unmarshal(m.Content, &prompt) // A line may have no content.
			r.prompt(string(prompt))
			r.ended = false
		default:
			return true
		}

		var blocks []claudeBlock
		_ = json.Unmarshal(m.Content, &blocks) // A plain string has no blocks.
		for _, b := range blocks {
			switch {
			case b.Type == "tool_use" && strings.HasSuffix(b.Name, cursorTool):
				arguments[b.ID] = b.Input
			case b.Type == "tool_result":
				r.answered(call{arguments[b.ToolUseID], string(b.Content)})
			}
		}
		return true
	})
}
