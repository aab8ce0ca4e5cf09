package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/client"
	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

const (
	// Deadline is the longest that the hook keeps a host waiting.
	Deadline = 5 * time.Second
	// flushWait bounds the wait for a host that buffers its record.
	flushWait = 1500 * time.Millisecond
)

// event is what a host sends a hook: that a subagent stopped, or that the plan is
// about to be finished. The second sweeps up executors that were killed or not posted.
type event struct {
	Cwd                 string    `json:"cwd"`
	SessionID           string    `json:"session_id"`
	TranscriptPath      string    `json:"transcript_path"`
	AgentTranscriptPath string    `json:"agent_transcript_path"`
	ToolInput           toolInput `json:"tool_input"`

	CopilotSessionID      string    `json:"sessionId"`
	CopilotTranscriptPath string    `json:"transcriptPath"`
	CopilotAgentID        string    `json:"agentId"`
	CopilotToolInput      toolInput `json:"toolArgs"`
}

// toolInput has the arguments of a spawn or of the finish.
type toolInput struct {
	Prompt string `json:"prompt"`
	PlanID string `json:"plan_id"`
}

func (e event) subagentStopped() bool {
	return e.AgentTranscriptPath != "" || e.CopilotAgentID != "" || assignedIn(e.ToolInput.Prompt) != ""
}

type reader func(event) ([]*record, error)

var readers = map[hosts.Host]reader{
	hosts.ClaudeCode: claudeRecords,
	hosts.Codex:      codexRecords,
	hosts.GeminiCLI:  geminiRecords,
	hosts.Copilot:    copilotRecords,
}

// Hook handles the event on stdin and returns within Deadline. It has no way to fail:
// a problem goes to stderr and to a file that `elis doctor` reads.
func Hook(ctx context.Context, hostName, connectionsPath string, stdin io.Reader, stdout, stderr io.Writer) {
	// Every host reads an empty object as "carry on".
	_, _ = fmt.Fprintln(stdout, "{}")
	host, err := hosts.Parse(hostName)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "elis hook:", err)
		return
	}

	ctx, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- measure(ctx, host, connectionsPath, stdin) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = fmt.Errorf("gave up after %s", Deadline)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "elis hook: usage was not measured:", err)
		note := fmt.Sprintf("%s %v\n", time.Now().Format(time.RFC3339), err)
		_ = os.WriteFile(connection.FailurePath(connectionsPath, host), []byte(note), 0o600)
	}
}

func measure(ctx context.Context, host hosts.Host, connectionsPath string, stdin io.Reader) error {
	read := readers[host]
	if read == nil {
		return fmt.Errorf("%s keeps no record of usage that Elis can read", host.Title())
	}
	var e event
	// Tool arguments are a model's, and may be of any type.
	err := json.NewDecoder(stdin).Decode(&e)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return fmt.Errorf("expected %s's hook event as JSON on standard input: %w", host.Title(), err)
	}
	// One unreadable record does not hold back the others.
	rows, readErr := collect(read, e)
	// A session's earlier plans had their own sweep, perhaps on another server.
	if finishing := strings.TrimSpace(cmp.Or(e.ToolInput.PlanID, e.CopilotToolInput.PlanID)); finishing != "" {
		rows = slices.DeleteFunc(rows, func(u client.Usage) bool { return planOf(u.Ticket) != finishing })
	}
	if len(rows) == 0 {
		return readErr
	}

	connections, err := connection.Load(connectionsPath)
	if err != nil {
		return err
	}
	dir, _ := edit.Resolve(e.Cwd)
	c, ok := connections.Serving(host, cmp.Or(dir, e.Cwd))
	if !ok {
		return fmt.Errorf("%s is not connected; run `elis connect %s`", host.Title(), host)
	}
	if err := errors.Join(readErr, post(ctx, client.Client{URL: c.URL, Key: c.UsageKey}, rows)); err != nil {
		return err
	}
	_ = os.Remove(connection.FailurePath(connectionsPath, host))
	return nil
}

// collect reads the event's records, giving a stopped subagent's time to reach the disk.
func collect(read reader, e event) ([]client.Usage, error) {
	records, err := read(e)
	unfinished := func(r *record) bool { return !r.ended }
	for limit := time.Now().Add(flushWait); e.subagentStopped() && slices.ContainsFunc(records, unfinished) && time.Now().Before(limit); {
		time.Sleep(50 * time.Millisecond)
		records, err = read(e)
	}
	var rows []client.Usage
	for _, r := range records {
		rows = append(rows, r.usage()...)
	}
	if err == nil && e.subagentStopped() && !slices.ContainsFunc(records, (*record).hasCounts) {
		err = errors.New("the subagent's record has no token counts that Elis can read; this version of the host may need a newer Elis")
	}
	return rows, err
}
