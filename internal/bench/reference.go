package main

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/planrun"
)

// reference runs the two designs that a cursor call is compared with, on Elis's own Temporal. Neither touches Postgres or HTTP.
type reference struct {
	client client.Client
	worker worker.Worker
	queue  string
}

// startReference connects as Elis does if tuned is set, and else as the SDK does by default.
func startReference(ctx context.Context, address string, tuned bool) (r *reference, err error) {
	r = &reference{queue: rand.Text()}
	quiet := slog.New(slog.DiscardHandler)
	var options worker.Options
	if tuned {
		options = worker.Options{MaxConcurrentWorkflowTaskPollers: 8, MaxConcurrentActivityTaskPollers: 8}
		r.client, err = planrun.Dial(ctx, planrun.Config{Address: address, Namespace: "default"}, quiet)
	} else {
		r.client, err = client.DialContext(ctx, client.Options{HostPort: address, Logger: log.NewStructuredLogger(quiet)})
	}
	if err != nil {
		return nil, err
	}
	r.worker = worker.New(r.client, r.queue, options)
	r.worker.RegisterWorkflow(bareUpdate)
	r.worker.RegisterWorkflow(signalActivityQuery)
	r.worker.RegisterActivity(echo)
	return r, r.worker.Start()
}

func (r *reference) close() {
	r.worker.Stop()
	r.client.Close()
}

func bareUpdate(ctx workflow.Context) error {
	count := 0
	err := workflow.SetUpdateHandler(ctx, "call", func(workflow.Context, string) (int, error) {
		count++
		return count, nil
	})
	if err != nil {
		return err
	}
	return workflow.Await(ctx, func() bool { return false })
}

func echo(_ context.Context, message string) (int, error) { return len(message), nil }

func signalActivityQuery(ctx workflow.Context) error {
	count := 0
	if err := workflow.SetQueryHandler(ctx, "count", func() (int, error) { return count, nil }); err != nil {
		return err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for signals := workflow.GetSignalChannel(ctx, "call"); ; count++ {
		var message string
		signals.Receive(ctx, &message)
		if err := workflow.ExecuteActivity(ctx, echo, message).Get(ctx, nil); err != nil {
			return err
		}
	}
}

// open starts a workflow and makes a first call, so that the timed ones find it running and cached.
func (r *reference) open(ctx context.Context, definition any, call func(id, message string) error) (func(string) error, error) {
	id := rand.Text()
	if _, err := r.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: r.queue}, definition); err != nil {
		return nil, err
	}
	return func(message string) error { return call(id, message) }, call(id, "")
}

func (r *reference) updateSession(ctx context.Context) (func(string) error, error) {
	return r.open(ctx, bareUpdate, func(id, message string) error {
		handle, err := r.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
			WorkflowID: id, UpdateName: "call", Args: []any{message}, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err != nil {
			return err
		}
		return handle.Get(ctx, new(int))
	})
}

// signalSession's call must query until its signal has been handled, since a signal has no answer.
func (r *reference) signalSession(ctx context.Context) (func(string) error, error) {
	sent := 0
	return r.open(ctx, signalActivityQuery, func(id, message string) error {
		sent++
		err := r.client.SignalWorkflow(ctx, id, "", "call", message)
		for handled := 0; err == nil && handled < sent; {
			value, err := r.client.QueryWorkflow(ctx, id, "", "count")
			if err == nil {
				err = value.Get(&handled)
			}
			if err != nil {
				return err
			}
		}
		return err
	})
}
