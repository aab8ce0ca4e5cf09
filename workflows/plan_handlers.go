package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
)

// listen registers every handler. Nothing may block before it returns.
func (r *planRun) listen(ctx workflow.Context, cancelled workflow.ReceiveChannel) error {
	onSignal(ctx, r.events, planrun.SignalReport, func(call plan.Call) { r.signalled(ctx, call) })
	onSignal(ctx, r.events, planrun.SignalAbort, func(any) { r.signalled(ctx, plan.Call{Abort: planrun.AbortedByOperator}) })
	onSignal(ctx, r.events, planrun.SignalFinish, func(any) { r.settleItself(ctx, plan.Call{}, planrun.ByOperator) })
	// A closed channel would be pending for ever, and a future is so only once.
	cancellation, cancel := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		cancelled.Receive(ctx, nil)
		cancel.SetValue(true)
	})
	r.events.AddFuture(cancellation, func(workflow.Future) {
		r.settleItself(ctx, plan.Call{Abort: "cancelled by an operator"}, planrun.ByOperator)
	})
	return errors.Join(
		workflow.SetQueryHandler(ctx, planrun.QueryPeek, func(call plan.Call) (*plan.Reply, error) {
			if next, reply := r.Plan.Apply(call, queryTime()); next == r.Plan {
				return &reply, nil
			}
			return nil, nil
		}),
		workflow.SetQueryHandler(ctx, planrun.QueryProgress, func() (planrun.Progress, error) {
			finished, total := r.Plan.Progress()
			return planrun.Progress{Status: r.Plan.Status(), Finished: finished, Total: total, LastActive: r.LastActive}, nil
		}),
		workflow.SetQueryHandler(ctx, planrun.QueryState, func() (*plan.Plan, error) { return r.Plan, nil }),
		workflow.SetUpdateHandler(ctx, planrun.UpdateQuote, r.quote),
		workflow.SetUpdateHandler(ctx, planrun.UpdateSubmit, r.advance),
		workflow.SetUpdateHandler(ctx, planrun.UpdateNext, r.advance),
		workflow.SetUpdateHandler(ctx, planrun.UpdateUsage, r.measure),
		workflow.SetUpdateHandler(ctx, planrun.UpdateFinish, r.finish),
	)
}

// onSignal drops a signal whose payload does not decode; the SDK logs it.
func onSignal[T any](ctx workflow.Context, events workflow.Selector, name string, handle func(T)) {
	events.AddReceive(workflow.GetSignalChannel(ctx, name), func(signals workflow.ReceiveChannel, _ bool) {
		var payload T
		if signals.ReceiveAsync(&payload) {
			handle(payload)
		}
	})
}

// signalled applies an operator's call. A signal has no reply, so the outcome goes into the details.
func (r *planRun) signalled(ctx workflow.Context, call plan.Call) {
	reply, err := r.advance(ctx, call)
	switch {
	case err != nil:
		r.lastSignal = "not applied, because Postgres did not answer; send it again"
	case reply.Refusal != nil:
		r.lastSignal = reply.Refusal.Error()
	case len(reply.Rejected) > 0:
		r.lastSignal = string(reply.Rejected[0].Error) + ": " + reply.Rejected[0].Message
	default:
		r.lastSignal = "applied"
	}
	r.show(ctx)
}
