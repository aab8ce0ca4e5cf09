package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
)

const (
	// settleRetry is the pause before a plan that is settling itself tries again.
	settleRetry = 30 * time.Second
	// maxHistory, in events, keeps a cold replay well inside one workflow task, and a run under Temporal's 2,000 Updates.
	maxHistory = 2_000
)

// Plan owns one plan from its quote to its settlement.
func Plan(ctx workflow.Context, in planrun.Input) error {
	cancelled := ctx.Done()
	// A cancelled workflow must still be able to settle.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	r := &planRun{Input: in, turn: workflow.NewMutex(ctx), events: workflow.NewSelector(ctx)}
	if r.LastActive.IsZero() {
		r.LastActive = workflow.Now(ctx)
	}
	if err := r.listen(ctx, cancelled); err != nil {
		return err
	}
	r.show(ctx)
	r.expire(ctx)
	return r.serve(ctx)
}

// planRun is one run of the plan workflow.
type planRun struct {
	planrun.Input
	// turn keeps calls in order while one of them waits for an activity.
	turn workflow.Mutex
	// events are the signals, the cancellation and the idle timer.
	events     workflow.Selector
	lastSignal string
}

// serve handles events until the plan is closed or its history is long, and nothing is in hand.
func (r *planRun) serve(ctx workflow.Context) error {
	for {
		err := workflow.Await(ctx, func() bool {
			info := workflow.GetInfo(ctx)
			over := r.Plan.Stage == plan.Closed || info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > maxHistory
			return r.events.HasPending() || over && workflow.AllHandlersFinished(ctx)
		})
		switch {
		case err != nil || r.Plan.Stage == plan.Closed && workflow.AllHandlersFinished(ctx):
			return err
		case !r.events.HasPending():
			return workflow.NewContinueAsNewError(ctx, planrun.Workflow, r.Input)
		}
		r.events.Select(ctx)
	}
}

// expire keeps one timer, and looks at the deadline again when it fires, so that calls need not reset it.
func (r *planRun) expire(ctx workflow.Context) {
	ttl := r.Terms.QuoteTTL
	if r.Plan.Begun() {
		ttl = r.Terms.IdleTTL
	}
	if left := r.LastActive.Add(ttl).Sub(workflow.Now(ctx)); left > 0 {
		r.events.AddFuture(workflow.NewTimer(ctx, min(left, r.Terms.IdleTTL)), func(workflow.Future) { r.expire(ctx) })
		return
	}
	r.settleItself(ctx, plan.Call{}, planrun.ByExpiry)
}

// settleItself closes a plan that no host is waiting on, so it keeps trying.
func (r *planRun) settleItself(ctx workflow.Context, call plan.Call, by planrun.Ender) {
	for {
		_, err := r.finish(ctx, planrun.Finish{Call: call, Closing: planrun.Closing{By: by}})
		if err == nil {
			return
		}
		workflow.GetLogger(ctx).Warn("settlement failed and will be tried again", "error", err)
		if workflow.Sleep(ctx, settleRetry) != nil {
			return
		}
	}
}
