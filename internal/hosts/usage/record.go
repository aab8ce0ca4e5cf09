package usage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/hosts/client"
)

// cursorTool ends the name that every host gives the tool through which executors work.
const cursorTool = "get_next_elis_task"

// record is one subagent's life, in no host's format. A reader feeds it events in order.
type record struct {
	prompted string // the ticket that its prompt assigned
	claimed  string // the ticket of its first call
	current  string // the last ticket handed to it
	rows     []client.Usage
	rowOf    map[string]int
	// ended is set once the record holds the subagent's last request.
	ended bool
}

func (r *record) prompt(text string) {
	if len(r.rows) == 0 && r.prompted == "" {
		r.prompted = assignedIn(text)
	}
}

// request notes a model request. Hosts write one several times as it progresses:
// the first mention places it and the last has its counts.
func (r *record) request(id string, u client.Usage) {
	if i, seen := r.rowOf[id]; seen && id != "" {
		u.Ticket = r.rows[i].Ticket
		r.rows[i] = u
		return
	}
	if r.rowOf == nil {
		r.rowOf = map[string]int{}
	}
	u.Ticket, r.rowOf[id] = r.current, len(r.rows)
	r.rows = append(r.rows, u)
}

// call is a call of the cursor tool, with the text that came back.
type call struct {
	arguments json.RawMessage
	reply     string
}

// answered notes that the model is about to see a call's reply. Only a call with a ticket
// is an executor's; the next_task of any other is not handed to the caller.
func (r *record) answered(c call) {
	var args struct{ Ticket string }
	if json.Unmarshal(c.arguments, &args) != nil || planOf(strings.TrimSpace(args.Ticket)) == "" {
		return
	}
	var reply struct {
		Error    string
		NextTask struct {
			Handoff struct{ Ticket string } `json:"execution_handoff"`
		} `json:"next_task"`
	}
	// Hosts wrap the JSON in text of their own.
	start := strings.IndexByte(c.reply, '{')
	if start < 0 || json.NewDecoder(strings.NewReader(c.reply[start:])).Decode(&reply) != nil || reply.Error != "" {
		return
	}
	r.claimed = cmp.Or(r.claimed, strings.TrimSpace(args.Ticket))
	if next := reply.NextTask.Handoff.Ticket; planOf(next) != "" {
		r.current = next
	}
}

// first is the ticket that the subagent was started for. Its call outranks its prompt,
// which is free text, and which Codex keeps encrypted.
func (r *record) first() string { return cmp.Or(r.claimed, r.prompted) }

// usage is the subagent's billed requests, and nothing if it was no executor.
func (r *record) usage() []client.Usage {
	var rows []client.Usage
	for _, u := range r.rows {
		u.Ticket = cmp.Or(u.Ticket, r.first())
		if u.Ticket != "" && billed(u) {
			rows = append(rows, u)
		}
	}
	return rows
}

func (r *record) hasCounts() bool { return slices.ContainsFunc(r.rows, billed) }

// billed is false for the messages that a host makes up itself.
func billed(u client.Usage) bool {
	return u.InputTokens+u.OutputTokens+u.CacheReadTokens+u.CacheWriteTokens > 0
}

// inclusive builds a row from counts whose input includes the cached tokens.
func inclusive(model string, input, output, cacheRead, cacheWrite int64) client.Usage {
	return client.Usage{
		Model: model, InputTokens: max(0, input-cacheRead-cacheWrite), OutputTokens: output,
		CacheReadTokens: cacheRead, CacheWriteTokens: cacheWrite,
	}
}
