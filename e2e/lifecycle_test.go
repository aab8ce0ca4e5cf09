package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/tier"
	"github.com/elis-mcp/elis/internal/tools"
)

func TestWireShapes(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	shape := func(tool, arguments, want string) {
		t.Helper()
		body, err := h.raw(tool, arguments)
		require.NoError(t, err)
		var fields map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(body, &fields))
		require.Contains(t, fields, "usage_extension")
		delete(fields, "usage_extension")
		delete(fields, "estimated_saved_tokens")
		require.JSONEq(t, strings.ReplaceAll(want, "$PLAN", string(h.id)), string(args.Encode(fields)))
	}
	shape(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":1,"title":"Read"},{"id":2,"description":"Fix","depends_on":["1"],"verify":"go test","risk":"high"}]}`,
		`{"plan_id":"$PLAN","task_count":2,"advice":"inline"}`)
	first := `{"task_id":"1","tier":"frontier","recommended_model_size":"frontier","suggested_host_model":"claude-opus-4-8","title":"Read","description":"",
		"execution_handoff":{"ticket":"elis:$PLAN:1:1","graph_revision":1}}`
	shape(tools.Next, `{"plan_id":"$PLAN"}`,
		`{"graph_revision":1,"ready_tasks":[`+first+`],"next_task":`+first+`,"completed_task_ids":[],"blocked_task_ids":[],"done":false}`)
	stub := `{"task_id":"2","tier":"frontier","suggested_host_model":"claude-opus-4-8","execution_handoff":{"ticket":"elis:$PLAN:2:1","graph_revision":1}}`
	shape(tools.Next, `{"plan_id":"$PLAN","delegate":true,"previous_result":{"status":"ok","summary":"a <b> & c"}}`,
		`{"graph_revision":1,"ready_tasks":[`+stub+`],"next_task":`+stub+`,"completed_task_ids":["1"],"blocked_task_ids":[],"done":false}`)
	shape(tools.Next, `{"ticket":"elis:$PLAN:2:1"}`,
		`{"graph_revision":1,"next_task":{"task_id":"2","tier":"frontier","recommended_model_size":"frontier","suggested_host_model":"claude-opus-4-8",
		"title":"","description":"Fix","verify":"go test","inputs":[{"task_id":"1","summary":"a <b> & c"}],
		"execution_handoff":{"ticket":"elis:$PLAN:2:1","graph_revision":1}}}`)
	shape(tools.Next, `{"ticket":"elis:$PLAN:2:1","results":[{"status":"ok"}]}`, `{"graph_revision":1,"notice":"Nothing more for you: stop."}`)
	shape(tools.Next, `{"plan_id":"$PLAN"}`, `{"graph_revision":1,"ready_tasks":[],"completed_task_ids":["1","2"],"blocked_task_ids":[],"done":true}`)
}

func TestQuoteRevealsNoTaskAndReservesNothing(t *testing.T) {
	h := newHost(t, shared)
	quote := h.start(cursor.StartArgs{})
	require.Positive(t, quote.EstimatedSavedTokens)
	require.NotEmpty(t, quote.DecompositionRequest)
	require.Nil(t, h.submit(cursor.SubmitArgs{Tasks: graph("a")}).Board)
	require.Zero(t, h.finish().Settlement.FeeUSD)
	require.Zero(t, scalar[int](t, superuser(t, shared), "SELECT count(*) FROM ledger_entries WHERE plan_id = $1", h.id))
}

func TestOneModelHostIsToldThatItSavesNothing(t *testing.T) {
	h := newHost(t, shared)
	quote := h.start(cursor.StartArgs{HostModels: &cursor.HostModels{Nano: "claude-opus-4.8", Frontier: "claude-opus-4-8"}})
	require.Contains(t, quote.Notice, "saves nothing")
	require.Zero(t, quote.EstimatedSavedTokens)
	require.Equal(t, tier.Frontier, h.submit(cursor.SubmitArgs{Tasks: graph("a"), Begin: true}).NextTask.Tier)
}

func TestFailureEscalatesThenReplansThenAborts(t *testing.T) {
	h := newHost(t, shared)
	reply := h.begin("a", "b:a")
	require.Equal(t, tier.Nano, reply.NextTask.Tier)
	var seen []string
	for attempt := 1; !reply.Done; attempt++ {
		result := failed(*reply.NextTask)
		result.Error = args.Text(fmt.Sprint("error ", attempt))
		reply = h.report(result)
		seen = append(seen, string(reply.Transition))
		if !reply.Done {
			require.Contains(t, reply.NextTask.PreviousError, "error 1")
			require.Contains(t, reply.NextTask.PreviousError, result.Error)
			require.Equal(t, reply.Transition == plan.Replan, reply.NextTask.RefinementOffer != nil)
		}
	}
	require.Equal(t, []string{"retry", "replan", "replan", "replan", "abort"}, seen)
	require.Contains(t, reply.AbortReason, "no replans are left")
	require.Equal(t, "aborted", h.finish().Outcome)
}

func TestStaleReportGetsTheCurrentCursor(t *testing.T) {
	h := newHost(t, shared)
	h.begin("a")
	h.next(cursor.NextArgs{ReplanRequest: &cursor.ReplanRequest{Reason: "found more", ProposedTasks: graph("b")}})
	body, err := h.raw(tools.Next, `{"plan_id":"$PLAN","graph_revision":1,"results":[{"task_id":"a","status":"ok"}]}`)
	require.ErrorContains(t, err, "stale_graph_revision")
	var current cursor.Reply
	require.NoError(t, json.Unmarshal(body, &current))
	require.Equal(t, 2, current.GraphRevision)
	require.Equal(t, []string{"a", "b"}, readyIDs(current))
}

func TestCostCapAbortsAlsoOnAnUnknownModel(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{Constraints: cursor.Constraints{MaxCostUSD: new(0.5)}})
	reply := h.submit(cursor.SubmitArgs{Tasks: graph("a", "b:a", "c:b"), Begin: true}).Reply
	reply = h.report(ok(*reply.NextTask))
	require.False(t, reply.Done)
	result := ok(*reply.NextTask)
	result.Usage.Model = "brand-new-model"
	reply = h.report(result)
	require.Equal(t, plan.Abort, reply.Transition)
	require.True(t, reply.Done)
}

func TestFilesConflictHoweverTheyAreSpelt(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	tasks := graph("a", "b", "c")
	tasks[0].Files, tasks[1].Files, tasks[2].Files = []string{"./src/main.go"}, []string{"src/other.go"}, []string{`src\main.go`}
	ready := h.submit(cursor.SubmitArgs{Tasks: tasks, Begin: true}).ReadyTasks
	require.Equal(t, [][]string{{"c"}, nil, {"a"}}, [][]string{ready[0].ConflictsWith, ready[1].ConflictsWith, ready[2].ConflictsWith})
}

func TestResumeAfterLosingContext(t *testing.T) {
	h := newHost(t, shared)
	h.begin("finished")
	h.finish()
	h.start(cursor.StartArgs{Goal: "Migrate the schema", Context: "orders", SessionID: "s-7"})
	h.report(ok(*h.submit(cursor.SubmitArgs{Tasks: graph("a", "b:a"), Begin: true}).NextTask))

	listed, err := mcpclient.Call[cursor.OpenPlans](t.Context(), h.Client, tools.Next, struct{}{})
	require.NoError(t, err)
	require.Len(t, listed.OpenPlans, 1)
	open := listed.OpenPlans[0]
	require.Equal(t, []string{string(h.id), "Migrate the schema", "orders", "s-7"}, []string{open.PlanID, open.Goal, open.Context, open.SessionID})
	require.Equal(t, []int{1, 2}, []int{open.Progress.Completed, open.Progress.Total})
	require.False(t, open.LastActivity.IsZero())

	reply := h.next(cursor.NextArgs{Recap: true})
	require.Equal(t, []cursor.Summary{{TaskID: "a", Title: "Task a", Summary: "did a"}}, reply.Recap)
	require.Equal(t, []string{"b"}, readyIDs(reply))
}

func TestReleaseReissuesADeadExecutorsTask(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	task := *h.submit(cursor.SubmitArgs{Tasks: graph("a"), Begin: true, Delegate: true}).NextTask
	ticket := task.ExecutionHandoff.Ticket
	require.False(t, h.next(cursor.NextArgs{Ticket: ticket}).AlreadyClaimed)
	require.True(t, h.next(cursor.NextArgs{Ticket: ticket}).AlreadyClaimed)
	claimed := h.next(cursor.NextArgs{}).NextTask
	require.Equal(t, ticket, claimed.ClaimedBy)
	require.NotNil(t, claimed.ClaimedForS)

	again := *h.next(cursor.NextArgs{Release: []string{ticket}}).NextTask
	require.Equal(t, task.Tier, again.Tier)
	require.Empty(t, again.ClaimedBy)
	require.Equal(t, plan.AttemptClosed, h.report(ok(task)).RejectedResults[0].Error)
	require.True(t, h.report(ok(again)).Done)
}
