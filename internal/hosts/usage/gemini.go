package usage

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// geminiRecords reads the session's subagents. The event names none of them,
// so the one that just ended is known by the ticket in its prompt.
func geminiRecords(e event) ([]*record, error) {
	records, err := readDir(filepath.Join(filepath.Dir(e.TranscriptPath), filepath.Base(e.SessionID)), readGemini)
	if ticket := assignedIn(e.ToolInput.Prompt); ticket != "" {
		records = slices.DeleteFunc(records, func(r *record) bool { return r.prompted != ticket })
	}
	return records, err
}

type geminiLine struct {
	ID, Type, Model string
	Content         text
	Tokens          *struct{ Input, Output, Cached, Thoughts, Tool int64 }
	ToolCalls       []struct {
		ID, Name string
		Args     json.RawMessage
		Result   []struct {
			FunctionResponse struct{ Response struct{ Output string } }
		}
	}
}

func readGemini(path string) (*record, error) {
	// Gemini CLI writes each line before it goes on.
	r := &record{ended: true}
	seen := map[string]bool{}
	return r, eachLine(path, func(l geminiLine) bool {
		if l.Type == "user" {
			r.prompt(string(l.Content))
		}
		if t := l.Tokens; t != nil {
			r.request(l.ID, inclusive(l.Model, t.Input+t.Tool, t.Output+t.Thoughts, t.Cached, 0))
		}
		for _, c := range l.ToolCalls {
			if strings.HasSuffix(c.Name, cursorTool) && len(c.Result) > 0 && !seen[c.ID] {
				seen[c.ID] = true
				r.answered(call{c.Args, c.Result[0].FunctionResponse.Response.Output})
			}
		}
		return true
	})
}
