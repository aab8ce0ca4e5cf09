package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

// State is where a task stands.
type State string

// The states. Only Pending is not final.
const (
	Pending State = "pending"
	Solved  State = "solved"
	// Lost is a task that failed, or was handed back, in an aborted plan.
	Lost State = "lost"
	// Replaced gave way to a recovery task, and Split to the tasks that refine it.
	Replaced State = "replaced"
	Split    State = "split"
	Dropped  State = "dropped"
)

// Task is one node of the graph.
type Task struct {
	ID string `json:"id"`
	Work
	State State `json:"state"`
	// Deps, Origin and Successors are positions in Plan.Tasks.
	Deps []int `json:"deps,omitempty"`
	// Origin is the task that this one recovers, through any number of
	// recoveries, or else its own position.
	Origin     int   `json:"origin"`
	Recovery   bool  `json:"recovery,omitempty"`
	Successors []int `json:"successors,omitempty"`
	// Errors holds the report of each failure, including those of the tasks that it recovers.
	Errors   []Hash    `json:"errors,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
}

// Work is what a task asks for.
type Work struct {
	// Label is a short, scrubbed title for operators.
	Label string `json:"label,omitempty"`
	Text  Hash   `json:"text"`
	// Files are sorted hashes of the paths that the task names.
	Files  []uint32    `json:"files,omitempty"`
	Large  bool        `json:"large,omitempty"`
	Traits tier.Traits `json:"traits,omitzero"`
	Route  tier.Route  `json:"route,omitzero"`
}

// Live reports whether the task is part of the current graph.
func (t *Task) Live() bool { return t.State == Pending || t.State == Solved || t.State == Lost }

// Finished reports whether the task's dependents may go ahead.
func (t *Task) Finished() bool { return t.State == Solved }

// Last returns the task's latest attempt, or nil. No earlier one is ever open.
func (t *Task) Last() *Attempt {
	if len(t.Attempts) == 0 {
		return nil
	}
	return &t.Attempts[len(t.Attempts)-1]
}

// Open returns the attempt that can still take a result, or nil.
func (t *Task) Open() *Attempt {
	if a := t.Last(); a != nil && a.open() {
		return a
	}
	return nil
}

// Standing is the task's state for a person: a pending task is waiting, ready, claimed or blocked.
func (t *Task) Standing() string {
	switch a := t.Open(); {
	case t.State != Pending:
		return string(t.State)
	case a == nil:
		return "waiting"
	case a.Status == Blocked:
		return "blocked"
	case a.Claim != nil:
		return "claimed"
	}
	return "ready"
}

// Why gives the reason for the tier of one of the task's attempts.
func (t *Task) Why(attempt int) string {
	if attempt == 0 {
		return t.Route.Reason
	}
	before, this := t.Attempts[attempt-1], t.Attempts[attempt].Tier
	switch next := slices.Index(t.Route.Ladder, before.Tier) + 1; {
	case before.Status == Withdrawn:
		return "reissued after a release"
	case before.Tier == this:
		return "tried again, since no tier is higher"
	case next < len(t.Route.Ladder) && t.Route.Ladder[next] != this:
		return fmt.Sprintf("%s failed; %s was passed over, because its failure would have discarded other work in flight", before.Tier, t.Route.Ladder[next])
	}
	return fmt.Sprintf("%s failed, and this is the ladder's next rung", before.Tier)
}

func (t *Task) ready() bool {
	a := t.Open()
	return a != nil && a.Status != Blocked
}

func (t *Task) refinable() bool { return t.Recovery || t.Large }

func (t *Task) failures() int {
	n := 0
	for i := range t.Attempts {
		if t.Attempts[i].Status == Failed {
			n++
		}
	}
	return n
}

// Attempt is one handing-out of a task.
type Attempt struct {
	// Number ends the ticket. It is never reused for a task id.
	Number int       `json:"number"`
	Tier   tier.Tier `json:"tier"`
	Opened time.Time `json:"opened"`
	// Status is empty until a result arrives or the attempt is withdrawn.
	Status  Status   `json:"status,omitempty"`
	Claim   *Claim   `json:"claim,omitempty"`
	Records []Record `json:"records,omitempty"`
	// Measured, when there is any, stands in for the usage in Records.
	Measured []pricing.Usage `json:"measured,omitempty"`
	// Spent is the attempt's part of Plan.Spent.
	Spent pricing.Micros `json:"spent,omitempty"`
}

func (a *Attempt) open() bool { return a.Status == "" || a.Status == Blocked }

// Outcome returns the report that gave the attempt its status, if one did.
func (a *Attempt) Outcome() Report {
	var r Report
	for i := range a.Records {
		if !a.Records[i].Late {
			r = a.Records[i].Report
		}
	}
	return r
}

// Usage lists what the attempt consumed: as measured, or else as reported.
func (a *Attempt) Usage() []pricing.Usage {
	if a.Measured != nil {
		return a.Measured
	}
	var all []pricing.Usage
	for i := range a.Records {
		if u := a.Records[i].Usage; u != (pricing.Usage{DurationMS: u.DurationMS}) {
			all = append(all, u)
		}
	}
	return all
}

func (a *Attempt) duration() time.Duration {
	var reported, seen time.Duration
	for i := range a.Records {
		reported += time.Duration(a.Records[i].Usage.DurationMS) * time.Millisecond
		seen = a.Records[i].At.Sub(a.Opened)
	}
	if reported > 0 {
		return reported
	}
	return seen
}

// Claim says which executor is working on an attempt.
type Claim struct {
	// By is the executor's first ticket.
	By    Ticket    `json:"by"`
	Since time.Time `json:"since"`
	// Handovers counts the tasks that the executor was handed after its first.
	Handovers int `json:"handovers,omitempty"`
}

// Record is a report that was taken, with what a repeat of it must be told.
type Record struct {
	Report
	At time.Time `json:"at"`
	// Late is set when the attempt had already closed, so that only the usage counted.
	Late       bool       `json:"late,omitempty"`
	Transition Transition `json:"transition,omitempty"`
	Handover   Ticket     `json:"handover,omitzero"`
}
