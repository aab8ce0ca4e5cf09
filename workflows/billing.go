package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/plan"
)

// activityCollect is the name of the method of activities.Billing.
const activityCollect = "Collect"

// A payment that is processing is looked at this often, in case its webhook is lost, and this many times in one run.
const (
	chargePoll  = time.Minute
	chargePolls = 100
)

// Charge sees a stored charge to its end. The charge's row holds all the state, so a run may be terminated or reset.
func Charge(ctx workflow.Context, ref billing.ChargeRef) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		// Attempts may overlap safely, so this only has to be longer than Stripe usually takes.
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Minute},
	})
	for range chargePolls {
		var ended bool
		if err := workflow.ExecuteActivity(ctx, activityCollect, ref).Get(ctx, &ended); err != nil || ended {
			return err
		}
		if err := workflow.Sleep(ctx, chargePoll); err != nil {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, billing.Workflow, ref)
}

// reserve returns a refusal for want of a card as an error, which keeps the plan as it was.
func (r *planRun) reserve(ctx workflow.Context, next *plan.Plan) error {
	var refusal *fault.Error
	if err := local(ctx, activityReserve, r.Terms.Ref, next).Get(ctx, &refusal); err != nil || refusal == nil {
		return err
	}
	return refusal
}

// unpaid turns that error into an ordinary reply, since a failed Update reads as an outage.
func unpaid(reply plan.Reply, err error) (plan.Reply, error) {
	if fault.Is(err, billing.PaymentMethodRequired) {
		return plan.Reply{Refusal: fault.Of(err)}, nil
	}
	return reply, err
}
