package cursor

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/clip"
	"github.com/elis-mcp/elis/internal/planrun"
)

const (
	maxListed       = 20
	listedTextBytes = 240
)

// OpenPlans is the reply to a get_next with no arguments, from which a host that lost its context resumes.
type OpenPlans struct {
	OpenPlans []OpenPlan `json:"open_plans"`
	Truncated bool       `json:"truncated,omitempty"`
	args.Warnings
}

// OpenPlan is one plan that can be continued.
type OpenPlan struct {
	PlanID    string `json:"plan_id"`
	Goal      string `json:"goal"`
	Context   string `json:"context,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	Status    string `json:"status"`
	Progress  struct {
		Completed int `json:"completed"`
		Total     int `json:"total"`
	} `json:"progress"`
	LastActivity time.Time `json:"last_activity"`
}

// Resume lists the caller's open plans.
func (s *Service) Resume(ctx context.Context, caller access.Caller) (*OpenPlans, error) {
	listed, err := s.Plans.Open(ctx, caller.Workspace.ID, caller.Owner, maxListed+1)
	if err != nil {
		return nil, err
	}
	out := &OpenPlans{OpenPlans: make([]OpenPlan, min(len(listed), maxListed)), Truncated: len(listed) > maxListed}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range out.OpenPlans {
		group.Go(func() error {
			progress, err := s.Runs.Progress(ctx, planrun.Ref{Workspace: caller.Workspace.ID, PlanID: listed[i].PlanID})
			if errors.Is(err, planrun.ErrClosed) {
				return nil
			}
			goal := listed[i].Goal
			p := OpenPlan{
				PlanID: listed[i].PlanID, Goal: clip.Text(goal.Goal, listedTextBytes), Context: clip.Text(goal.Context, listedTextBytes),
				SessionID: goal.SessionID, Status: progress.Status, LastActivity: progress.LastActive.UTC().Truncate(time.Second),
			}
			p.Progress.Completed, p.Progress.Total = progress.Finished, progress.Total
			out.OpenPlans[i] = p
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	out.OpenPlans = slices.DeleteFunc(out.OpenPlans, func(p OpenPlan) bool { return p.PlanID == "" })
	return out, nil
}
