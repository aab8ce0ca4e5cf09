package plan

import (
	"fmt"
	"slices"

	"github.com/elis-mcp/elis/internal/fault"
)

func (s *step) request() Applied {
	r := s.call.Request
	header := fmt.Sprintf("%q %d %q %t", s.call.Executor.Task, s.call.Executor.Attempt, r.Refine, r.ReplaceRemaining)
	return Applied{Digest: digest(header, r.Tasks), Reason: r.Reason}
}

func (s *step) repeatedRequest() bool {
	if !slices.Contains(s.Requests, s.request()) {
		return false
	}
	s.reply.Repeated = true
	s.raise(Replan)
	return true
}

// refinesByTicket reports whether the task to refine is reported with its ticket, which needs no revision.
func (s *step) refinesByTicket() bool {
	return slices.ContainsFunc(s.call.Results, func(r Result) bool { return r.Attempt > 0 && r.TaskID == s.call.Request.Refine })
}

// replan applies the call's request: it refines one task, or appends work.
func (s *step) replan() *fault.Error {
	r := s.call.Request
	switch {
	case s.Aborted != "" && len(s.call.Results) > 0:
		return nil // the results stand, and the abort outranks the request
	case s.Aborted != "":
		return fault.New(AlreadyAborted, "this plan was aborted (%s); call finish_elis_plan and start a new one", s.Aborted)
	case len(r.Tasks) == 0 && !r.ReplaceRemaining:
		return fault.New(fault.InvalidArguments, "replan_request.proposed_tasks needs at least one task")
	case r.Refine != "" && r.ReplaceRemaining:
		return fault.New(fault.InvalidArguments, "replan_request takes refine_task_id or replace_remaining, not both")
	}
	for _, rejected := range s.reply.Rejected {
		// Going on would add the parts beside the task that they were meant to replace.
		if rejected.Error == RefineUnrequested || rejected.Error == RefineUnoffered {
			return fault.New(rejected.Error, "task %s: %s", rejected.TaskID, rejected.Message)
		}
	}
	apply := s.appendWork
	if r.Refine != "" {
		apply = s.refine
	}
	if err := apply(r); err != nil {
		return err
	}
	s.Requests = append(s.Requests, s.request())
	s.Events++
	s.changed, s.reshaped = true, true
	s.raise(Replan)
	return nil
}

func (s *step) appendWork(r *Request) *fault.Error {
	if r.ReplaceRemaining {
		for i := range s.Tasks {
			if s.Tasks[i].State == Pending {
				s.supersede(i, Dropped, nil)
			}
		}
	}
	ext := extension{verb: "send the replan_request"}
	if s.call.byExecutor() {
		at, _ := s.locate(s.call.Executor)
		if a := s.attempt(at); !a.open() && s.Tasks[at.task].Last() != a || a.Status == Withdrawn {
			return fault.New(AttemptClosed, "this attempt has ended and can propose no work; stop")
		}
		ext.rename = s.call.Executor.Task + "."
		ext.link = func(added []int) { s.holdDependents(at.task, added) }
	}
	return s.extend(r.Tasks, ext)
}

// holdDependents makes a task's dependents wait for more tasks, unless they are already under way.
func (s *step) holdDependents(of int, added []int) {
	heirs := s.heirs(of)
	for i := range s.Tasks[:added[0]] {
		t := &s.Tasks[i]
		if t.State == Pending && len(t.Attempts) == 0 && slices.ContainsFunc(t.Deps, func(d int) bool { return slices.Contains(heirs, d) }) {
			t.Deps = union(t.Deps, added)
		}
	}
}

func (s *step) refine(r *Request) *fault.Error {
	i, known := s.latest(r.Refine)
	if !known {
		return fault.New(UnknownTask, "replan_request.refine_task_id %q is not a task of this plan", r.Refine)
	}
	t := s.Tasks[i]
	refinedNow := t.State == Lost && t.Last().Status == Refined
	switch {
	case !t.refinable() || len(t.Attempts) == 0:
		return fault.New(RefineUnoffered, "task %s has no refinement_offer; leave out refine_task_id to append the tasks instead", t.ID)
	case t.Open() == nil && !refinedNow:
		return fault.New(AttemptClosed, "task %s has no open attempt to refine; report it as refined in the same call, or leave out refine_task_id", t.ID)
	case s.call.byExecutor() && !s.owns(&t):
		return fault.New(MainSessionOnly, "an executor can refine only its own task")
	}
	s.Tasks[i].State = Split
	ext := extension{verb: "send the replan_request", inherit: t.Deps, link: func(added []int) { s.supersede(i, Split, added) }}
	if s.call.byExecutor() {
		ext.rename = t.ID + "."
	}
	return s.extend(r.Tasks, ext)
}

// supersede takes a task out of the graph and points its dependents at its successors.
func (s *step) supersede(i int, state State, successors []int) {
	t := &s.Tasks[i]
	t.State, t.Successors, t.Files = state, successors, nil
	if a := t.Open(); a != nil {
		a.Status = Withdrawn
	}
	if state == Dropped {
		return // its dependents are all dropped with it
	}
	for j := range s.Tasks {
		if at := slices.Index(s.Tasks[j].Deps, i); at >= 0 {
			deps := s.Tasks[j].Deps
			s.Tasks[j].Deps = union(slices.Concat(deps[:at], deps[at+1:]), successors)
		}
	}
}

// heirs returns the live tasks that stand for a task today.
func (s *step) heirs(i int) []int {
	if s.Tasks[i].Live() {
		return []int{i}
	}
	var all []int
	for _, next := range s.Tasks[i].Successors {
		all = append(all, s.heirs(next)...)
	}
	return all
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
