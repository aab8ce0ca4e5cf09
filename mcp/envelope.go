package mcp

import (
	"bytes"
	"encoding/json"
)

const methodCallTool = "tools/call"

// message is the little of a JSON-RPC message that the guards need. Reading it is off the common path.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name string `json:"name"`
	} `json:"params"`
}

func (r *request) isBatch() bool { return bytes.HasPrefix(bytes.TrimSpace(r.body), []byte("[")) }

// messages reads as much as it can. Judging a malformed body is the SDK's job.
func (r *request) messages() []message {
	if r.isBatch() {
		var batch []message
		_ = json.Unmarshal(r.body, &batch)
		return batch
	}
	return []message{r.message()}
}

// message is empty for a batch, which has no one id to answer.
func (r *request) message() (m message) {
	_ = json.Unmarshal(r.body, &m)
	return m
}
