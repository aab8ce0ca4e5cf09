package cursor

import (
	"context"
	"errors"
	"time"

	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
)

// startGrace is longer than a start call can take to create the workflow for its row.
const startGrace = 20 * time.Second

// closed returns the head of a plan whose workflow has ended, and first settles
// the plan if the workflow did not: an operator can terminate one.
func (s *Service) closed(ctx context.Context, ref planrun.Ref) (planstore.Head, error) {
	head, err := s.Plans.Head(ctx, ref, "", nil)
	if err != nil || head.Final != nil {
		return head, err
	}
	// With its history gone the state is nil, and the read model is all that is left to settle.
	state, err := s.Runs.State(ctx, ref)
	if err != nil && !errors.Is(err, planrun.ErrClosed) {
		return head, err
	}
	if err := s.Books.Settle(ctx, head.Terms, state, planrun.Closing{By: planrun.ByOperator}); err != nil {
		return head, err
	}
	s.Log.InfoContext(ctx, "settled a plan whose workflow had ended without it", "plan", ref.PlanID)
	return s.Plans.Head(ctx, ref, "", nil)
}

// Sweep settles every plan whose workflow ended without settling. Replicas may sweep at once.
func (s *Service) Sweep(ctx context.Context) error {
	open, err := s.Plans.AllOpen(ctx, time.Now().Add(-startGrace))
	if err != nil || len(open) == 0 {
		return err
	}
	listed, err := s.Runs.Running(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, ref := range open {
		if listed[ref.WorkflowID()] {
			continue
		}
		running, err := s.Runs.IsRunning(ctx, ref)
		if err == nil && !running {
			_, err = s.closed(ctx, ref)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
