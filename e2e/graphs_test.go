package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/tools"
)

func TestRandomGraphsFinishInEveryStyle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, style := range harness.Styles {
		t.Run(string(style), func(t *testing.T) {
			h := newHost(t, shared)
			for range 4 {
				var tasks []string
				for i := range 5 + random.IntN(20) {
					text := fmt.Sprint(i, ":")
					for range random.IntN(min(i, 3) + 1) {
						text += fmt.Sprint(random.IntN(i), ",")
					}
					tasks = append(tasks, text)
				}
				random.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
				answer, err := harness.Drive(t.Context(), h.Client, style, "A random graph", graph(tasks...))
				require.NoError(t, err)
				require.Equal(t, "completed", answer.Outcome)
			}
		})
	}
}

func flat(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint("t", i)
	}
	return ids
}

func TestParallelReportsAllLand(t *testing.T) {
	h := newHost(t, shared)
	var group errgroup.Group
	for _, task := range h.begin(flat(64)...).ReadyTasks {
		group.Go(func() error {
			_, err := h.Next(t.Context(), cursor.NextArgs{PlanID: h.id, Results: []cursor.Result{ok(task)}})
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.ElementsMatch(t, flat(64), h.next(cursor.NextArgs{}).CompletedTaskIDs)
	require.EqualValues(t, 64*100_000, h.finish().Settlement.Tokens.Input)
}

// Each task is claimed and reported in a call of its own, which takes the workflow through continue-as-new.
func TestLargestPlanWithFullSizeReportsFinishes(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	ids := flat(plan.MaxTasks - 1)
	reply := h.submit(cursor.SubmitArgs{Tasks: graph(append(ids, "last:"+strings.Join(ids, ","))...), Begin: true, Delegate: true}).Reply
	require.Equal(t, ids, readyIDs(reply))
	temporal := temporalOf(t, shared)
	firstRun := temporal.GetWorkflow(t.Context(), h.ref().WorkflowID(), "").GetRunID()

	full := func(task cursor.ReadyTask) cursor.Result {
		result := ok(task)
		result.Evidence, result.Summary = nil, args.Text(strings.Repeat(task.TaskID+" ", 16<<10)[:16<<10])
		return result
	}
	stopReading := h.keepReading()
	var group errgroup.Group
	group.SetLimit(4)
	for _, task := range reply.ReadyTasks {
		group.Go(func() error {
			ticket := task.ExecutionHandoff.Ticket
			if _, err := h.Next(t.Context(), cursor.NextArgs{Ticket: ticket}); err != nil {
				return err
			}
			_, err := h.Next(t.Context(), cursor.NextArgs{Ticket: ticket, Results: []cursor.Result{full(task)}})
			return err
		})
	}
	require.NoError(t, group.Wait())
	stopReading()
	last := *h.next(cursor.NextArgs{}).NextTask
	brief := h.next(cursor.NextArgs{Ticket: last.ExecutionHandoff.Ticket}).NextTask
	require.Len(t, brief.Inputs, len(ids))
	require.EqualValues(t, full(reply.ReadyTasks[7]).Summary, brief.Inputs[7].Summary)
	// The first report is still known to be a repeat in a later run.
	require.Equal(t, []string{"t0"}, h.report(full(reply.ReadyTasks[0])).DuplicateTaskIDs)

	answer := h.finish(full(last))
	require.Equal(t, "completed", answer.Outcome)
	require.EqualValues(t, plan.MaxTasks*100_000, answer.Settlement.Tokens.Input)
	require.NotEqual(t, firstRun, temporal.GetWorkflow(t.Context(), h.ref().WorkflowID(), "").GetRunID())
}

// keepReading lists the open plans until it is stopped. A read that meets the end of a run must not take the plan for closed.
func (h *host) keepReading() (stop func()) {
	var stopped atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !stopped.Load() {
			listed, err := mcpclient.Call[cursor.OpenPlans](h.t.Context(), h.Client, tools.Next, struct{}{})
			if !assert.NoError(h.t, err) || !assert.Len(h.t, listed.OpenPlans, 1) {
				return
			}
		}
	})
	stop = func() {
		stopped.Store(true)
		reader.Wait()
	}
	h.t.Cleanup(stop)
	return stop
}

// Every task depends on all that come before it, which is the most state that one submit can make.
func TestDensestGraphIsAccepted(t *testing.T) {
	h := newHost(t, shared)
	var tasks []string
	deps := ""
	for i := range plan.MaxTasks {
		tasks = append(tasks, fmt.Sprint(i, ":", deps))
		deps += fmt.Sprint(i, ",")
	}
	require.Equal(t, []string{"1"}, readyIDs(h.report(ok(*h.begin(tasks...).NextTask))))
}

func TestRepliesStayWithinEachHostsInlineLimit(t *testing.T) {
	tasks := graph(flat(12)...)
	for i := range tasks {
		tasks[i].Description = strings.Repeat("é \"quoted\"\n", 300)
	}
	for family, limit := range map[string]int{"antigravity": 10_000, "openai": 20_000, "gemini": 40_000, "claude": 45_000} {
		h := newHost(t, shared)
		h.URL = shared.URL + "/api/mcp/" + family
		h.start(cursor.StartArgs{})
		h.submit(cursor.SubmitArgs{Tasks: tasks})
		body, err := h.raw(tools.Next, `{"plan_id":"$PLAN"}`)
		require.NoError(t, err)
		require.LessOrEqual(t, len(body), limit, family)
		require.Greater(t, len(body), limit*3/4, "%s was clipped more than it needs", family)

		reply := h.next(cursor.NextArgs{})
		require.Equal(t, flat(12), readyIDs(reply))
		require.Contains(t, reply.Notice, "ticket")
		last := reply.ReadyTasks[11]
		require.True(t, last.Clipped)
		whole := h.next(cursor.NextArgs{Ticket: last.ExecutionHandoff.Ticket}).NextTask
		require.False(t, whole.Clipped)
		require.Equal(t, tasks[11].Description, whole.Description)
	}
}
