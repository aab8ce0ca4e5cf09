package plan

import (
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/fault"
)

// repeatWindow is how long an equal ticketless failure still counts as a retried
// call, rather than as the next attempt failing in the same way.
const repeatWindow = 30 * time.Second

// report takes the call's results and then its replan request. Repeats are set
// aside before the revision is checked, since the first copy may have raised it.
func (s *step) report() *fault.Error {
	newRequest := s.call.Request != nil && !s.repeatedRequest()
	needsRevision := newRequest && !s.call.byExecutor() && !s.refinesByTicket()
	revision, wasAborted := s.Revision, s.Aborted != ""
	for _, r := range s.call.Results {
		r, err := s.address(r)
		if err != nil {
			return err
		}
		if s.repeated(r) {
			continue
		}
		needsRevision = needsRevision || r.Attempt == 0
		s.take(r)
	}
	// An aborted plan hands out nothing, so work under way is worth recording whatever its revision.
	if named := s.call.Revision; needsRevision && named != nil && *named != revision && !wasAborted && s.Stage != Closed {
		return fault.New(StaleRevision, "graph_revision is %d, not %d; nothing was recorded; go on from ready_tasks in this reply, or report with the task's ticket", revision, *named)
	}
	if newRequest {
		return s.replan()
	}
	return nil
}

// address fills in the task and the attempt that a result leaves implied.
func (s *step) address(r Result) (Result, *fault.Error) {
	switch {
	case !slices.Contains([]Status{OK, Failed, Blocked, Skipped, Refined}, r.Status):
		return r, fault.New(fault.InvalidArguments, "status is %q; use ok, failed, blocked, skipped or refined", r.Status)
	case s.call.byExecutor():
		return s.addressForExecutor(r)
	case r.TaskID != "":
		return r, nil
	case len(s.call.Results) > 1:
		return r, fault.New(fault.InvalidArguments, "each of several results needs its task_id or its ticket")
	}
	// The first copy of a repeated call has already moved next_task on. Taking the
	// repeat for the new task would mark work as done that never ran.
	r.TaskID = s.LastUnnamed
	if _, ok := s.findRecord(r); ok {
		s.reply.Ambiguous = true
		return r, nil
	}
	r.TaskID, s.LastUnnamed = s.LastNext, s.LastNext
	return r, nil
}

// findRecord returns the record of which a result is a repeat.
func (s *step) findRecord(r Result) (Record, bool) {
	for _, i := range slices.Backward(s.byID[r.TaskID]) {
		t := &s.Tasks[i]
		for _, a := range slices.Backward(t.Attempts) {
			for _, rec := range slices.Backward(a.Records) {
				if rec.Report == r.Report && (r.Attempt == 0 || r.Attempt == a.Number) {
					failsAgain := r.Attempt == 0 && r.Status == Failed && t.Open() != nil && s.now.Sub(rec.At) > repeatWindow
					return rec, !failsAgain
				}
			}
		}
		// An id that was dropped and used again starts afresh, except by ticket.
		if r.Attempt == 0 {
			break
		}
	}
	return Record{}, false
}

func (s *step) repeated(r Result) bool {
	rec, ok := s.findRecord(r)
	if !ok {
		return false
	}
	if rec.Late {
		s.rejectClosed(r)
	}
	s.reply.Duplicates = append(s.reply.Duplicates, r.TaskID)
	s.raise(rec.Transition)
	if s.call.byExecutor() {
		s.repeatHandover(rec.Handover)
	}
	return true
}

// take applies one new result, or lists it as rejected.
func (s *step) take(r Result) {
	at, ok := s.target(r)
	if !ok {
		return
	}
	t, a := &s.Tasks[at.task], s.attempt(at)
	switch {
	case !a.open():
		s.record(at, r, true)
		s.rejectClosed(r)
		return
	case r.Status == Skipped && (!r.HasReason || !r.HasEvidence):
		s.reject(r, SkipUnjustified, "the task is still open; send both reason and evidence, or do the task")
		return
	case r.Status == Refined && !t.refinable():
		s.reject(r, RefineUnoffered, "the task is still open and has no refinement_offer; report ok, failed, blocked or skipped")
		return
	case r.Status == Refined && (s.call.Request == nil || s.call.Request.Refine != t.ID):
		s.reject(r, RefineUnrequested, "the task is still open; send replan_request with refine_task_id and proposed_tasks in the same call")
		return
	}
	s.record(at, r, false)
	a.Status = r.Status
	switch r.Status {
	case OK, Skipped:
		t.State = Solved
	case Failed:
		s.fail(at.task, r.Text)
	case Refined:
		t.State = Lost // until the request, which an abort would cancel, splits it
	case Blocked, Withdrawn:
	}
}

// target finds the attempt that a result is about.
func (s *step) target(r Result) (address, bool) {
	i, known := s.latest(r.TaskID)
	switch {
	case !known:
		s.reject(r, UnknownTask, "this plan has no such task; use a task_id from ready_tasks")
	case len(s.Tasks[i].Attempts) == 0 && (r.Attempt == 0 || len(s.byID[r.TaskID]) == 1):
		s.reject(r, TaskNotReady, "this task has not been handed out; report it once it is in ready_tasks")
	case r.Attempt == 0:
		return address{i, len(s.Tasks[i].Attempts) - 1}, true
	default:
		if at, ok := s.locate(Ticket{r.TaskID, r.Attempt}); ok {
			return at, true
		}
		s.reject(r, UnknownTicket, "this ticket was never issued; copy it from the task's execution_handoff")
	}
	return address{}, false
}

func (s *step) record(at address, r Result, late bool) {
	a := s.attempt(at)
	a.Records = append(slices.Clip(a.Records), Record{Report: r.Report, At: s.now, Late: late})
	if a.Measured == nil {
		s.spend(a, a.Spent+r.Cost)
	}
	s.Events++
	s.taken = append(s.taken, at)
	s.changed = true
}

func (s *step) reject(r Result, code fault.Code, message string) {
	s.reply.Rejected = append(s.reply.Rejected, Rejection{TaskID: r.TaskID, Error: code, Message: message})
}

func (s *step) rejectClosed(r Result) {
	s.reject(r, AttemptClosed, "this attempt had already ended, so only the usage was recorded")
}
