package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/tier"
)

// The names of the methods of activities.Plan.
const (
	activityQuote       = "Quote"
	activitySelectTiers = "SelectTiers"
	activityReserve     = "Reserve"
	activitySave        = "Save"
	activitySettle      = "Settle"
)

// local runs an activity within the workflow task, and gives up while the caller is still waiting.
func local(ctx workflow.Context, name string, args ...any) workflow.Future {
	return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		ScheduleToCloseTimeout: 8 * time.Second,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: time.Second},
	}), name, args...)
}

// queryTime is the wall clock. A query leaves nothing behind, and the workflow's own clock stops between calls.
//
//workflowcheck:ignore
func queryTime() time.Time { return time.Now() }

func (r *planRun) quote(ctx workflow.Context) (estimate tier.Estimate, err error) {
	err = local(ctx, activityQuote, r.Terms).Get(ctx, &estimate)
	return estimate, err
}

// advance applies a call. Most calls run no activity, and so never block.
func (r *planRun) advance(ctx workflow.Context, call plan.Call) (plan.Reply, error) {
	call.Close = false
	return unpaid(r.step(ctx, call, func(next *plan.Plan, _ plan.Reply) error {
		switch {
		case next.Begun() && !r.Plan.Begun():
			return r.reserve(ctx, next)
		case next.Revision != r.Plan.Revision || next.Status() != r.Plan.Status():
			return local(ctx, activitySave, r.Terms.Ref, next).Get(ctx, nil)
		}
		return nil
	}))
}

// measure takes measured usage. Once the plan is closed that corrects its record in Postgres, which is the caller's to do.
func (r *planRun) measure(ctx workflow.Context, call plan.Call) (plan.Reply, error) {
	if err := workflow.Await(ctx, func() bool { return !r.turn.IsLocked() }); err != nil {
		return plan.Reply{}, err
	}
	if r.Plan.Stage == plan.Closed {
		return plan.Reply{Refusal: fault.New(plan.AlreadyFinished, "the plan has closed")}, nil
	}
	return r.advance(ctx, call)
}

// finish applies the last results and settles. The answer is read from Postgres, so only a refusal is returned.
func (r *planRun) finish(ctx workflow.Context, f planrun.Finish) (plan.Reply, error) {
	f.Call.Close = true
	reply, err := r.step(ctx, f.Call, func(next *plan.Plan, reply plan.Reply) error {
		f.Closing.Rejected = reply.Rejected
		return local(ctx, activitySettle, r.Terms, next, f.Closing).Get(ctx, nil)
	})
	if reply.Refusal == nil {
		reply = plan.Reply{}
	}
	return reply, err
}

// step takes the plan's next state only after persist has succeeded, so that a failed call changes nothing.
func (r *planRun) step(ctx workflow.Context, call plan.Call, persist func(*plan.Plan, plan.Reply) error) (plan.Reply, error) {
	if err := r.turn.Lock(ctx); err != nil {
		return plan.Reply{}, err
	}
	defer r.turn.Unlock()
	if err := r.route(ctx, call.Specs()); err != nil {
		return plan.Reply{}, err
	}
	next, reply := r.Plan.Apply(call, workflow.Now(ctx).UTC())
	if next == r.Plan {
		return reply, nil
	}
	if err := persist(next, reply); err != nil {
		return plan.Reply{}, err
	}
	statusChanged := next.Status() != r.Plan.Status()
	r.Plan, r.LastActive = next, workflow.Now(ctx)
	r.show(ctx)
	// The attribute is there only if the namespace has it.
	if _, searchable := workflow.GetTypedSearchAttributes(ctx).GetKeyword(planrun.AttrStatus); searchable && statusChanged {
		return reply, workflow.UpsertTypedSearchAttributes(ctx, planrun.AttrStatus.ValueSet(next.Status()))
	}
	return reply, nil
}

// route gives each new task its ladder.
func (r *planRun) route(ctx workflow.Context, specs []plan.Spec) error {
	if len(specs) == 0 {
		return nil
	}
	traits := make([]tier.Traits, len(specs))
	for i := range specs {
		traits[i] = specs[i].Traits
	}
	var routes []tier.Route
	if err := local(ctx, activitySelectTiers, r.Terms, traits).Get(ctx, &routes); err != nil {
		return err
	}
	for i := range specs {
		specs[i].Route = routes[i]
	}
	return nil
}
