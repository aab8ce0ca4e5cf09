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
	r := &planRun{Input: in, turn: workflow.NewMutex(ctx)}
	if r.LastActive.IsZero() {
		r.LastActive = workflow.Now(ctx)
	}
	// A cancelled workflow must still be able to settle.
	steady, _ := workflow.NewDisconnectedContext(ctx)
	if err := r.listen(steady); err != nil {
		return err
	}
	r.show(ctx)
	workflow.Go(steady, r.expire)
	workflow.Go(steady, func(steady workflow.Context) {
		ctx.Done().Receive(steady, nil)
		r.settleItself(steady, plan.Call{Abort: "cancelled by an operator"}, planrun.ByOperator)
	})
	return r.wait(steady)
}

// planRun is one run of the plan workflow.
type planRun struct {
	planrun.Input
	// turn keeps calls in order while one of them waits for an activity.
	turn workflow.Mutex
	// busy counts the work under way outside Update handlers.
	busy       int
	signals    []workflow.ReceiveChannel
	lastSignal string
}

// wait returns when the plan is closed or its history is long, and nothing is in hand.
func (r *planRun) wait(ctx workflow.Context) error {
	err := workflow.Await(ctx, func() bool {
		info := workflow.GetInfo(ctx)
		long := info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > maxHistory
		return (r.Plan.Stage == plan.Closed || long) && r.idle(ctx)
	})
	if err != nil || r.Plan.Stage == plan.Closed {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, planrun.Workflow, r.Input)
}

func (r *planRun) idle(ctx workflow.Context) bool {
	for _, signal := range r.signals {
		if signal.Len() > 0 {
			return false
		}
	}
	return r.busy == 0 && workflow.AllHandlersFinished(ctx)
}

// expire keeps one timer, and looks at the deadline again when it fires, so that calls need not reset it.
func (r *planRun) expire(ctx workflow.Context) {
	for r.Plan.Stage != plan.Closed {
		ttl := r.Terms.QuoteTTL
		if r.Plan.Begun() {
			ttl = r.Terms.IdleTTL
		}
		left := r.LastActive.Add(ttl).Sub(workflow.Now(ctx))
		if left <= 0 {
			r.settleItself(ctx, plan.Call{}, planrun.ByExpiry)
		} else if workflow.Sleep(ctx, min(left, r.Terms.IdleTTL)) != nil {
			return
		}
	}
}

// settleItself closes a plan that no host is waiting on, so it keeps trying.
func (r *planRun) settleItself(ctx workflow.Context, call plan.Call, by planrun.Ender) {
	r.busy++
	defer func() { r.busy-- }()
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
