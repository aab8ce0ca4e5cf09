package plan

import (
	"slices"

	"github.com/elis-mcp/elis/internal/fault"
)

// maxHandovers bounds how many tasks in a row one executor is handed, since its context only grows.
const maxHandovers = 8

func (s *step) checkExecutor() *fault.Error {
	c := s.call
	if !c.byExecutor() {
		return nil
	}
	if _, ok := s.locate(c.Executor); !ok {
		return fault.New(UnknownTicket, "this ticket was never issued; copy it exactly from the task's execution_handoff")
	}
	if len(c.Release) > 0 || c.Recap || c.Close || (c.Request != nil && c.Request.ReplaceRemaining) {
		return fault.New(MainSessionOnly, "release, recap and replace_remaining are for the main session, and a call with a top-level ticket is an executor's")
	}
	return nil
}

// executor returns the first ticket of the executor that is calling, and how many tasks it has been handed since.
func (s *step) executor() (first Ticket, handovers int) {
	at, _ := s.locate(s.call.Executor)
	claim := s.attempt(at).Claim
	if claim == nil {
		return s.call.Executor, 0
	}
	for _, taken := range s.taken {
		if c := s.attempt(taken).Claim; c != nil && c.By == claim.By {
			handovers = max(handovers, c.Handovers)
		}
	}
	return claim.By, handovers
}

// owns reports whether the task's latest attempt is the calling executor's.
func (s *step) owns(t *Task) bool {
	first, _ := s.executor()
	a := t.Last()
	return a != nil && (s.call.Executor == Ticket{t.ID, a.Number} || a.Claim != nil && a.Claim.By == first)
}

// addressForExecutor gives a result the call's ticket, or that of the handed-over task that it names.
func (s *step) addressForExecutor(r Result) (Result, *fault.Error) {
	switch i, known := s.latest(r.TaskID); {
	case r.Attempt > 0:
	case r.TaskID == "" || r.TaskID == s.call.Executor.Task:
		r.TaskID, r.Attempt = s.call.Executor.Task, s.call.Executor.Attempt
	case known && s.owns(&s.Tasks[i]):
		r.Attempt = s.Tasks[i].Last().Number
	default:
		return r, fault.New(fault.InvalidArguments, "the ticket is for task %s, but the result names task %s; send each result with its own ticket", s.call.Executor.Task, r.TaskID)
	}
	return r, nil
}

// serveExecutor answers with at most one brief: the ticket's own, or a handover.
func (s *step) serveExecutor(opened []int) *fault.Error {
	at, _ := s.locate(s.call.Executor)
	a := s.attempt(at)
	s.reply.Revision, s.reply.Estimate, s.reply.ExecutorTier = s.Revision, s.Estimate(), a.Tier
	if len(s.call.Results) > 0 || s.call.Request != nil {
		s.handOver(opened)
		return nil
	}
	switch {
	case s.Stage == Closed:
		return fault.New(AlreadyFinished, "this plan is finished; stop")
	case !a.open():
		return fault.New(AttemptClosed, "this attempt has ended (%s); stop", a.Status)
	case s.Aborted != "":
		return fault.New(AlreadyAborted, "this plan was aborted; stop")
	case a.Claim != nil:
		s.reply.AlreadyClaimed = true
	case s.Delegated:
		a.Claim, s.changed = &Claim{By: s.call.Executor, Since: s.now}, true
	}
	s.brief(at.task)
	return nil
}

// handOver gives the executor the one task that its result readied, if the main session has nothing to decide.
func (s *step) handOver(opened []int) {
	if !s.Delegated || len(opened) != 1 || len(s.taken) != 1 {
		return
	}
	next := &s.Tasks[opened[0]]
	first, handovers := s.executor()
	reported := s.attempt(s.taken[0])
	if handovers >= maxHandovers || reported.open() || next.Open().Tier != reported.Tier || s.conflictsWithClaimed(next) {
		return
	}
	next.Open().Claim = &Claim{By: first, Since: s.now, Handovers: handovers + 1}
	s.brief(opened[0])
}

func (s *step) repeatHandover(t Ticket) {
	if at, ok := s.locate(t); ok && s.attempt(at).Status == "" && s.Stage == Running && s.Aborted == "" {
		s.brief(at.task)
	}
}

func (s *step) conflictsWithClaimed(t *Task) bool {
	for i := range s.Tasks {
		if other := &s.Tasks[i]; other.ready() && other.Open().Claim != nil {
			for _, file := range other.Files {
				if _, shared := slices.BinarySearch(t.Files, file); shared {
					return true
				}
			}
		}
	}
	return false
}

func (s *step) brief(i int) {
	var inputs inputTable
	s.reply.Ready = []Ready{s.describe(i, &inputs)}
	s.reply.Inputs = inputs.rows
}

// release withdraws the attempts of dead executors, and disclose then reissues
// them under new tickets, so that a late report cannot pass for the new executor's.
func (s *step) release() *fault.Error {
	for _, ticket := range s.call.Release {
		at, ok := s.locate(ticket)
		if !ok {
			return fault.New(UnknownTicket, "release: attempt %d of task %s was never issued; copy the ticket from execution_handoff", ticket.Attempt, ticket.Task)
		}
		for i := range s.Tasks {
			// The main session knows an executor by its first ticket, whatever it has been handed since.
			a := s.Tasks[i].Open()
			if a != nil && s.Aborted == "" && (a == s.attempt(at) || a.Claim != nil && a.Claim.By == ticket) {
				a.Status, s.changed = Withdrawn, true
				s.Events++
			}
		}
	}
	return nil
}
