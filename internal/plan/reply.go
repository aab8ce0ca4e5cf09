package plan

import (
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/tier"
)

// Reply is the answer to a call.
type Reply struct {
	// Refusal is set when nothing was applied. A stale revision also gets the Cursor.
	Refusal *fault.Error `json:"refusal,omitempty"`
	Cursor
	Transition Transition  `json:"transition,omitempty"`
	Rejected   []Rejection `json:"rejected,omitempty"`
	Duplicates []string    `json:"duplicates,omitempty"`
	// Repeated is set when the submit or the replan request had been applied before.
	Repeated bool `json:"repeated,omitempty"`
	// Ambiguous is set when a result without an id was taken as a repeat of the one before.
	Ambiguous      bool `json:"ambiguous,omitempty"`
	AlreadyClaimed bool `json:"already_claimed,omitempty"`
	// ExecutorTier is the tier of the executor that called, whose model reads this reply.
	ExecutorTier tier.Tier `json:"executor_tier,omitempty"`
}

// Rejection is a result that did not apply, in a call whose other results did.
type Rejection struct {
	TaskID  string     `json:"task_id"`
	Error   fault.Code `json:"error"`
	Message string     `json:"message"`
}

// Cursor is the plan as its caller may see it. An executor gets only Revision, Estimate and its own brief.
type Cursor struct {
	Revision  int           `json:"revision,omitempty"`
	Delegated bool          `json:"delegated,omitempty"`
	Done      bool          `json:"done,omitempty"`
	Aborted   string        `json:"aborted,omitempty"`
	Estimate  tier.Estimate `json:"estimate,omitzero"`
	Ready     []Ready       `json:"ready,omitempty"`
	Completed []string      `json:"completed,omitempty"`
	Blocked   []string      `json:"blocked,omitempty"`
	// Inputs holds each summary that Ready refers to, once.
	Inputs []Finished `json:"inputs,omitempty"`
	Recap  []Finished `json:"recap,omitempty"`
}

// Ready is an open attempt. A delegating main session gets no Text, Errors or Inputs.
type Ready struct {
	Ticket    Ticket    `json:"ticket"`
	Tier      tier.Tier `json:"tier"`
	Text      Hash      `json:"text,omitempty"`
	Errors    []Hash    `json:"errors,omitempty"`
	Refinable bool      `json:"refinable,omitempty"`
	// Inputs are positions in Cursor.Inputs, and Conflicts in Cursor.Ready.
	Inputs      []int  `json:"inputs,omitempty"`
	Conflicts   []int  `json:"conflicts,omitempty"`
	ClaimedBy   Ticket `json:"claimed_by,omitzero"`
	ClaimedForS int    `json:"claimed_for_s,omitempty"`
}

// Finished is a solved task with the report that solved it.
type Finished struct {
	TaskID string `json:"task_id"`
	Text   Hash   `json:"text,omitempty"`
	Report Hash   `json:"report,omitempty"`
}
