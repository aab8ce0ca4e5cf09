package usage

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

type copilotLine struct {
	Type, ID, AgentID string
	Data              struct {
		Content, ToolCallID, ToolName string
		Arguments                     json.RawMessage
		ToolRequests                  []struct{}
		Result                        struct{ Content string }
		Usage                         struct {
			Model                                                        string
			InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64
		}
	}
}

// copilotRecords reads the subagent that stopped, or else all of the session's. The event log
// is used rather than session-store.db: it has the same counts, in order with the handovers.
func copilotRecords(e event) ([]*record, error) {
	path := e.CopilotTranscriptPath
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		dir := cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
		path = filepath.Join(dir, "session-state", filepath.Base(e.CopilotSessionID), "events.jsonl")
	}

	var records []*record
	agents := map[string]*record{}
	agent := func(id string) *record {
		if agents[id] == nil {
			agents[id] = &record{}
			records = append(records, agents[id])
		}
		return agents[id]
	}
	if e.CopilotAgentID != "" {
		agent(e.CopilotAgentID)
	}

	arguments := map[string]json.RawMessage{}
	err := eachLine(path, func(l copilotLine) bool {
		if l.AgentID == "" || cmp.Or(e.CopilotAgentID, l.AgentID) != l.AgentID {
			return true
		}
		r, d := agent(l.AgentID), l.Data
		switch l.Type {
		case "user.message":
			r.prompt(d.Content)
		case "session.usage_record":
			u := d.Usage
			r.request(l.ID, inclusive(u.Model, u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens))
		case "assistant.message":
			r.ended = len(d.ToolRequests) == 0
		case "tool.execution_start":
			if strings.HasSuffix(d.ToolName, cursorTool) {
				arguments[d.ToolCallID] = d.Arguments
			}
		case "tool.execution_complete":
			r.answered(call{arguments[d.ToolCallID], d.Result.Content})
		}
		return true
	})
	// Copilot creates the log with its first flush, which a quick subagent can precede.
	if errors.Is(err, os.ErrNotExist) && e.CopilotAgentID != "" {
		err = nil
	}
	return records, err
}
