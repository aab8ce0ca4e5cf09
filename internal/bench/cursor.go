package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/tools"
)

const (
	clients       = 16
	callsPerPlan  = 40
	rounds        = 7
	messageBytes  = 400
	describeBytes = 200
	// settleFor lets Temporal finish indexing the workflows that were just opened.
	settleFor = 400 * time.Millisecond
)

// session opens one workflow, untimed, and returns the call to time.
type session func(context.Context) (call func(message string) error, err error)

// cursorThroughput compares a cursor call with the two designs that bracket it.
// They take turns, in rotating order, so that they meet the same machine.
func cursorThroughput(ctx context.Context, b *bench) error {
	tenant, err := b.server.NewTenant(ctx)
	if err != nil {
		return err
	}
	plain, err := startReference(ctx, b.server.TemporalAddress, false)
	if err != nil {
		return err
	}
	defer plain.close()
	tuned, err := startReference(ctx, b.server.TemporalAddress, true)
	if err != nil {
		return err
	}
	defer tuned.close()
	designs := []struct {
		name    string
		open    session
		rates   []float64
		latency []time.Duration
	}{
		{name: "Elis, through HTTP", open: elisSession(tenant.Client)},
		{name: "a bare Update, on the SDK's defaults", open: plain.updateSession},
		{name: "a bare Update, on Elis's client settings", open: tuned.updateSession},
		{name: "a signal, an activity and a query, on those settings", open: tuned.signalSession},
	}
	for round := range rounds {
		for i := range designs {
			d := &designs[(round+i)%len(designs)]
			alone, err := load(ctx, d.open, 1)
			if err != nil {
				return err
			}
			together, err := load(ctx, d.open, clients)
			if err != nil {
				return err
			}
			d.latency, d.rates = append(d.latency, alone/callsPerPlan), append(d.rates, clients*callsPerPlan/together.Seconds())
		}
	}
	header("One cursor call as", "1 client", fmt.Sprintf("%d clients", clients), "Elis's throughput over it")
	for _, d := range designs {
		row("%s|%.1f ms|%.0f calls/s|%.2f", d.name, ms(median(d.latency)), median(d.rates), median(designs[0].rates)/median(d.rates))
	}
	return nil
}

// load is how long n clients take to make their calls, each on a workflow of its own.
func load(ctx context.Context, open session, n int) (time.Duration, error) {
	calls := make([]func(string) error, n)
	for i := range calls {
		var err error
		if calls[i], err = open(ctx); err != nil {
			return 0, err
		}
	}
	time.Sleep(settleFor)
	start := time.Now()
	var group errgroup.Group
	for _, call := range calls {
		group.Go(func() error {
			for i := range callsPerPlan {
				if err := call(fmt.Sprintf("%0*d", messageBytes, i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

// chain is n checked tasks, each of which waits for the task this many before it.
func chain(n, width int) []cursor.Task {
	tasks := make([]cursor.Task, n)
	for i := range tasks {
		id := fmt.Sprint(i)
		tasks[i] = cursor.Task{ID: args.ID(id), Title: "Step " + id, Description: strings.Repeat("x", describeBytes), Verify: "go test"}
		if i >= width {
			tasks[i].DependsOn = []args.ID{tasks[i-width].ID}
		}
	}
	return tasks
}

// elisSession's call reports one task, with its usage, and gets the next one's brief.
func elisSession(c mcpclient.Client) session {
	return func(ctx context.Context) (func(string) error, error) {
		quote, err := c.Start(ctx, cursor.StartArgs{Goal: "Measure the cursor"})
		if err != nil {
			return nil, err
		}
		id := args.ID(quote.PlanID)
		submitted, err := c.Submit(ctx, cursor.SubmitArgs{PlanID: id, Tasks: chain(callsPerPlan+1, 1), Begin: true})
		if err != nil {
			return nil, err
		}
		// The load shares the server's cores, so it decodes nothing: it looks for its report in the next brief.
		const arguments = `{"plan_id":%q,"graph_revision":1,"results":[{"task_id":"%d","status":"ok","summary":%q,` +
			`"usage":{"model":%q,"input_tokens":9000,"output_tokens":700}}]}`
		task := -1
		return func(message string) error {
			task++
			call := json.RawMessage(fmt.Sprintf(arguments, id, task, message, submitted.NextTask.SuggestedHostModel))
			res, err := c.Do(ctx, http.MethodPost, mcpclient.CallBody(tools.Next, call))
			if err == nil && !bytes.Contains(res.Body, fmt.Appendf(nil, `"inputs":[{"task_id":"%d","summary":%q}]`, task, message)) {
				return fmt.Errorf("task %d's report did not reach the next brief: %.300s", task, res.Body)
			}
			return err
		}, nil
	}
}
