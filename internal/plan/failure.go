package plan

import (
	"fmt"
	"slices"

	"github.com/elis-mcp/elis/internal/tier"
)

// fail decides what follows a failed attempt.
func (s *step) fail(i int, report Hash) {
	t := &s.Tasks[i]
	t.Errors = append(slices.Clip(t.Errors), report)
	switch {
	case s.Aborted != "":
		t.State = Lost
	case !t.Recovery && t.failures() < s.Limits.MaxAttempts:
		s.raise(Retry)
	case t.Last().Tier != tier.Frontier:
		// This one is free, so that no plan aborts before frontier has tried.
		s.recover(i)
	case s.Replans < s.Limits.MaxReplans:
		s.Replans++
		s.recover(i)
	default:
		t.State = Lost
		s.abort(fmt.Sprintf("task %s failed and no replans are left", t.ID))
	}
}

// recover replaces a task with a new one on frontier that carries its errors.
func (s *step) recover(i int) {
	failed := s.Tasks[i]
	work := failed.Work
	work.Route = tier.Route{Ladder: []tier.Tier{tier.Frontier}, Reason: "it recovers a task that used up its attempts"}
	recovery := s.add(Task{
		ID: s.freshID(s.Tasks[failed.Origin].ID+"-r", nil), Work: work, Deps: failed.Deps, Errors: failed.Errors,
	})
	s.Tasks[recovery].Origin, s.Tasks[recovery].Recovery = failed.Origin, true
	s.supersede(i, Replaced, []int{recovery})
	s.reshaped = true
	s.raise(Replan)
}

// nextTier is the tier of a task's next attempt. alone says that no other task is under way.
func (s *step) nextTier(t *Task, alone bool) tier.Tier {
	if last := t.Last(); last != nil && last.Status == Withdrawn {
		return last.Tier
	}
	failures := t.failures()
	if failures >= len(t.Route.Ladder) {
		return tier.Frontier
	}
	// Should the last attempt fail below frontier, a replan follows, and a host
	// without tickets must then discard its work in flight.
	if lastAttempt := failures > 0 && failures == s.Limits.MaxAttempts-1; lastAttempt && !s.Delegated && !alone {
		return tier.Frontier
	}
	return t.Route.Ladder[failures]
}
