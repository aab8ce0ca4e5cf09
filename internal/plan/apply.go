package plan

import (
	"fmt"
	"time"

	"github.com/elis-mcp/elis/internal/fault"
)

// Apply returns the plan that follows from a call, and the answer to it.
// When the call is refused or changes nothing, the plan returned is p itself.
func (p *Plan) Apply(c Call, now time.Time) (*Plan, Reply) {
	s := newStep(p.clone(), c, now)
	var err *fault.Error
	if len(c.Measured) > 0 {
		s.measure()
	} else if err = s.run(); err == nil && p.Stage == Closed && s.changed {
		err = fault.New(AlreadyFinished, "this plan is finished and takes no more changes; start a new plan")
	}
	switch {
	case err != nil && err.Code == StaleRevision:
		return p, Reply{Refusal: err, Cursor: p.cursor(c, now)}
	case err != nil:
		return p, Reply{Refusal: err}
	case !s.changed:
		return p, s.reply
	}
	s.Seq++
	return s.Plan, s.reply
}

// step is one call at work on a private copy of the plan.
type step struct {
	*Plan
	call  Call
	now   time.Time
	reply Reply
	// byID lists the positions of all tasks that ever had an id. Only the last can be live.
	byID map[string][]int
	// taken lists the attempts that got a record in this call.
	taken             []address
	changed, reshaped bool
}

// address is an attempt's place. Pointers would not survive the growth of Tasks.
type address struct{ task, attempt int }

func newStep(p *Plan, c Call, now time.Time) *step {
	s := &step{Plan: p, call: c, now: now, byID: make(map[string][]int, len(p.Tasks))}
	for i := range p.Tasks {
		s.byID[p.Tasks[i].ID] = append(s.byID[p.Tasks[i].ID], i)
	}
	return s
}

func (s *step) run() *fault.Error {
	for _, part := range []func() *fault.Error{s.submit, s.enter, s.checkExecutor, s.report, s.release} {
		if err := part(); err != nil {
			return err
		}
	}
	if s.Events > maxEvents {
		return fault.New(fault.LimitExceeded, "a plan takes at most %d reports, releases and replan requests; finish it and start another", maxEvents)
	}
	if s.reshaped {
		s.Revision++
	}
	s.enforceCap()
	if s.call.Close && s.Stage != Closed {
		s.Stage, s.changed = Closed, true
	}
	opened := s.disclose()
	if s.Aborted != "" {
		s.raise(Abort)
	}
	if s.call.byExecutor() {
		if err := s.serveExecutor(opened); err != nil {
			return err
		}
	} else {
		s.serveMain()
	}
	s.remember()
	return nil
}

// enter checks that the call fits the plan's stage, and moves the plan into running.
func (s *step) enter() *fault.Error {
	c := s.call
	carriesWork := len(c.Results) > 0 || c.Request != nil || len(c.Release) > 0 || c.byExecutor()
	switch {
	case s.Stage == Quoted && (c.Begin || carriesWork):
		return fault.New(TasksRequired, "this plan has no tasks yet; call submit_elis_task_plan first")
	case s.Stage == Submitted && carriesWork:
		return fault.New(NotBegun, "no task has been handed out yet; call get_next_elis_task with only plan_id first")
	case s.Stage == Closed:
		return nil
	case s.Stage == Submitted && c.Begin && s.Aborted == "":
		s.Stage, s.Revision, s.changed = Running, 1, true
	}
	if c.Delegate && !s.Delegated {
		s.Delegated, s.changed = true, true
	}
	if c.Abort != "" {
		s.abort(c.Abort)
	}
	return nil
}

func (s *step) abort(reason string) {
	if s.Aborted == "" {
		s.Aborted, s.changed = reason, true
	}
}

// enforceCap aborts a plan that has spent its cap, unless no work is left to stop.
func (s *step) enforceCap() {
	if s.Stage != Running || s.Limits.MaxCost == 0 || s.Spent < s.Limits.MaxCost {
		return
	}
	if finished, total := s.Progress(); finished < total {
		s.abort(fmt.Sprintf("spent %s of max_cost_usd %s", s.Spent, s.Limits.MaxCost))
	}
}

func (s *step) raise(t Transition) {
	if transitionRank[t] > transitionRank[s.reply.Transition] {
		s.reply.Transition = t
	}
}

func (s *step) serveMain() {
	s.reply.Cursor = s.cursor(s.call, s.now)
	if ready := s.reply.Ready; s.call.Begin && len(ready) > 0 && s.LastNext != ready[0].Ticket.Task {
		s.LastNext, s.changed = ready[0].Ticket.Task, true
	}
}

// remember writes this call's answer onto the records that it made, for a repeat to get.
func (s *step) remember() {
	for _, at := range s.taken {
		records := s.attempt(at).Records
		last := &records[len(records)-1]
		last.Transition = s.reply.Transition
		if s.call.byExecutor() && len(s.reply.Ready) > 0 {
			last.Handover = s.reply.Ready[0].Ticket
		}
	}
}

func (s *step) attempt(at address) *Attempt { return &s.Tasks[at.task].Attempts[at.attempt] }

// latest returns the position of the newest task with this id.
func (s *step) latest(id string) (int, bool) {
	all := s.byID[id]
	if len(all) == 0 {
		return 0, false
	}
	return all[len(all)-1], true
}

func (s *step) locate(t Ticket) (address, bool) {
	for _, i := range s.byID[t.Task] {
		for j := range s.Tasks[i].Attempts {
			if s.Tasks[i].Attempts[j].Number == t.Attempt {
				return address{i, j}, true
			}
		}
	}
	return address{}, false
}
