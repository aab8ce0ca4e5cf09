package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/plan"
)

const replayedLadders = 6

// replay plays recorded outcomes through the MCP endpoint and Temporal. Its drawn ladders are not the sweep's.
func replay(ctx context.Context, b *bench) error {
	named, swebench, err := namedTrials(b)
	if err == nil {
		_, err = ladderTable(ctx, b.newScriptedHost, slices.Concat(named, drawTrials(swebench, replayedLadders, 2)))
	}
	return err
}

// replayScenarios plays the harder scenarios on the named ladders, through the endpoint.
func replayScenarios(ctx context.Context, b *bench) error {
	named, _, err := namedTrials(b)
	if err != nil {
		return err
	}
	summaryHeader()
	return scenarioRows(ctx, b.newScriptedHost, named, otherScenarios...)
}

func (b *bench) newScriptedHost(ctx context.Context, t trial, _ uint64) (router, error) {
	tenant, err := b.server.NewTenant(ctx)
	return scriptedHost{tenant.Client, t.models}, err
}

// scriptedHost runs the model that Elis asks for, reports its recorded cost, and finishes rather than run a model twice.
type scriptedHost struct {
	mcpclient.Client
	models [3]string
}

func (h scriptedHost) run(ctx context.Context, jobs []job) (rungs [][]int, baseline float64, err error) {
	quote, err := h.Start(ctx, cursor.StartArgs{Goal: "Replay", HostModels: &cursor.HostModels{Nano: h.models[0], Small: h.models[1], Frontier: h.models[2]}})
	if err != nil {
		return nil, 0, err
	}
	submit := cursor.SubmitArgs{PlanID: args.ID(quote.PlanID), Begin: true, Delegate: len(jobs) > 1}
	for i, j := range jobs {
		task := cursor.Task{ID: args.ID(strconv.Itoa(i)), Title: "Solve it", Kind: j.traits.Kind, Complexity: j.traits.Complexity}
		if j.traits.Checked {
			task.Verify = "the tests pass"
		}
		submit.Tasks = append(submit.Tasks, task)
	}
	submitted, err := h.Submit(ctx, submit)
	rungs = make([][]int, len(jobs))
	for reply := submitted.Reply; err == nil; {
		// Several frontier failures in one plan abort it, and its other failed tasks then stay unsolved.
		if reply.Transition == plan.Abort && !slices.ContainsFunc(rungs, func(ran []int) bool { return slices.Contains(ran, 2) }) {
			return nil, 0, fmt.Errorf("plan %s aborted before the frontier had tried", quote.PlanID)
		}
		results, more := h.execute(reply.ReadyTasks, jobs, rungs)
		if !more {
			answer, err := h.Finish(ctx, cursor.FinishArgs{PlanID: submit.PlanID, FinalAnswer: "Done.", Results: results})
			return rungs, answer.Settlement.BaselineUSD, err
		}
		reply, err = h.Next(ctx, cursor.NextArgs{PlanID: submit.PlanID, Results: results})
	}
	return nil, 0, err
}

// execute runs a wave and adds to rungs. more says that a failure can still be escalated.
func (h scriptedHost) execute(ready []cursor.ReadyTask, jobs []job, rungs [][]int) (results []cursor.Result, more bool) {
	for _, task := range ready {
		origin, _, _ := strings.Cut(task.TaskID, "-")
		i, _ := strconv.Atoi(origin)
		rung := slices.Index(h.models[:], task.SuggestedHostModel)
		if slices.Contains(rungs[i], rung) {
			continue
		}
		rungs[i] = append(rungs[i], rung)
		o := jobs[i].on[rung]
		result := cursor.Result{Ticket: task.ExecutionHandoff.Ticket, Status: plan.OK, Usage: &cursor.Usage{Model: h.models[rung], CostUSD: o.Cost}}
		if !o.passes() {
			result.Status, more = plan.Failed, more || rung < 2
		}
		results = append(results, result)
	}
	return results, more
}
