package usage

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// codexRecords reads the subagent that stopped, or else all of the session's.
func codexRecords(e event) ([]*record, error) {
	if e.AgentTranscriptPath != "" {
		r, err := readCodex(e.AgentTranscriptPath, "")
		return []*record{r}, err
	}
	if e.TranscriptPath == "" {
		return nil, errors.New("the session keeps no rollout, as with --ephemeral")
	}

	// Rollouts are filed under year/month/day, and a subagent is no older than its session.
	day := filepath.Dir(e.TranscriptPath)
	root := filepath.Join(day, "..", "..", "..")
	days, err := fs.Glob(os.DirFS(root), "[0-9]*/[0-9]*/[0-9]*")
	var records []*record
	for _, d := range days {
		if dir := filepath.Join(root, d); dir >= day {
			found, readErr := readDir(dir, func(path string) (*record, error) { return readCodex(path, e.SessionID) })
			records, err = append(records, found...), errors.Join(err, readErr)
		}
	}
	return records, err
}

type codexLine struct {
	Type    string
	Payload struct {
		Type, ID, Model string
		SessionID       string `json:"session_id"`
		ThreadID        string `json:"thread_id"`
		ResponseID      string `json:"response_id"`
		Content         text
		Item            struct {
			Type, Tool string
			Arguments  json.RawMessage
			Result     struct{ Content text }
		}
		Usage struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cached_input_tokens"`
			CacheWrite int64 `json:"cache_write_input_tokens"`
		}
	}
}

// readCodex reads a rollout. Given a session, it reads only one of that session's subagents.
func readCodex(path, session string) (*record, error) {
	// Codex flushes the rollout before it runs a hook.
	r := &record{ended: true}
	var thread string
	var pending []call
	return r, eachLine(path, func(l codexLine) bool {
		p := l.Payload
		switch {
		case l.Type == "session_meta" && thread == "":
			thread = p.ID
			return session == "" || p.SessionID == session && p.ID != session
		case cmp.Or(p.ThreadID, thread) != thread:
			// A forked subagent's rollout starts with its parent's history.
		case l.Type == "token_usage_record":
			r.request(p.ResponseID, inclusive(p.Model, p.Usage.Input, p.Usage.Output, p.Usage.CacheRead, p.Usage.CacheWrite))
		case p.Type == "agent_message":
			r.prompt(string(p.Content))
		case p.Item.Type == "McpToolCall" && p.Item.Tool == cursorTool:
			pending = append(pending, call{p.Item.Arguments, string(p.Item.Result.Content)})
		case strings.HasSuffix(p.Type, "_call_output"):
			// A tool can finish before the usage of the request that called it is written.
			// Its output item always comes after.
			for _, c := range pending {
				r.answered(c)
			}
			pending = nil
		}
		return true
	})
}
