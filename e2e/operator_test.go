package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	sdkpb "go.temporal.io/api/sdk/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/tools"
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 20*time.Millisecond)
}

func awaitClosed(t *testing.T, s *harness.Server, id args.ID) {
	t.Helper()
	db := superuser(t, s)
	eventually(t, func() bool { return scalar[bool](t, db, "SELECT stage = 'closed' FROM plans WHERE id = $1", id) })
}

// requireBalancedLedger checks that a plan was reserved, released and charged once each, and that all books sum to zero.
func requireBalancedLedger(t *testing.T, s *harness.Server, id args.ID) {
	t.Helper()
	db := superuser(t, s)
	require.Equal(t, []string{"charge", "charge", "release", "release", "reserve", "reserve"},
		scalar[[]string](t, db, "SELECT array_agg(movement ORDER BY movement) FROM ledger_entries WHERE plan_id = $1", id))
	require.Equal(t, []int64{0, 0}, scalar[[]int64](t, db,
		"SELECT ARRAY[sum(micros), sum(micros) FILTER (WHERE plan_id = $1 AND account = 'reserved')]::bigint[] FROM ledger_entries", id))
}

func history(t *testing.T, c client.Client, ref planrun.Ref) *historypb.History {
	t.Helper()
	all := &historypb.History{}
	for events := c.GetWorkflowHistory(t.Context(), ref.WorkflowID(), "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		all.Events = append(all.Events, event)
	}
	return all
}

// Promise 3: every reservation ends exactly once, and the ledger sums to zero.
func TestPromiseEveryReservationEndsOnce(t *testing.T) {
	temporal := temporalOf(t, shared)
	ctx := t.Context()
	terminate := func(h *host) { require.NoError(t, temporal.TerminateWorkflow(ctx, h.ref().WorkflowID(), "", "test")) }
	for name, end := range map[string]func(*testing.T, *host){
		"finished": func(_ *testing.T, h *host) { h.finish() },
		"cancelled": func(t *testing.T, h *host) {
			require.NoError(t, temporal.CancelWorkflow(ctx, h.ref().WorkflowID(), ""))
		},
		"finished by signal": func(t *testing.T, h *host) {
			require.NoError(t, temporal.SignalWorkflow(ctx, h.ref().WorkflowID(), "", planrun.SignalFinish, nil))
		},
		"terminated, then called": func(t *testing.T, h *host) {
			terminate(h)
			require.True(t, h.next(cursor.NextArgs{}).Done)
		},
		"terminated, then swept": func(t *testing.T, h *host) {
			terminate(h)
			// The sweep leaves new plans alone, and goes by a list that lags.
			scalar[string](t, superuser(t, shared), "UPDATE plans SET created_at = now() - interval '1 hour' WHERE id = $1 RETURNING id", h.id)
			runs := planrun.NewClient(temporal, "", false)
			eventually(t, func() bool {
				running, err := runs.Running(ctx)
				return err == nil && !running[h.ref().WorkflowID()]
			})
			replica(t)
		},
		"finished, then reset and finished again": func(t *testing.T, h *host) {
			h.finish()
			events := history(t, temporal, h.ref()).GetEvents()
			_, err := temporal.ResetWorkflowExecution(ctx, &workflowservice.ResetWorkflowExecutionRequest{
				Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: h.ref().WorkflowID()},
				WorkflowTaskFinishEventId: events[3].GetEventId(), RequestId: string(h.id), Reason: "test",
			})
			require.NoError(t, err)
			require.NoError(t, temporal.GetWorkflow(ctx, h.ref().WorkflowID(), "").Get(ctx, nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, shared)
			h.report(ok(*h.begin("a", "b").NextTask))
			end(t, h)
			awaitClosed(t, shared, h.id)
			requireBalancedLedger(t, shared, h.id)
			require.InDelta(t, 0.15, h.finish().Settlement.ActualUSD, microDollar, "the acknowledged report was not settled")
		})
	}
}

func TestIdlePlansAndQuotesExpire(t *testing.T) {
	s := replica(t, "TOKEN_SAVER_QUOTE_TTL=2s", "TOKEN_SAVER_IDLE_TTL=3s", "TOKEN_SAVER_FEE_SHARE=0.2")
	quoted, running := newHost(t, s), newHost(t, s)
	quoted.start(cursor.StartArgs{})
	running.report(ok(*running.begin("a", "b").NextTask))

	awaitClosed(t, s, quoted.id)
	quoted.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":1,"title":"t"}]}`, cursor.PlanExpired, "start a new plan")
	require.Zero(t, quoted.finish().Settlement.FeeUSD)

	awaitClosed(t, s, running.id)
	running.refused(tools.Next, `{"plan_id":"$PLAN","results":[{"task_id":"b","status":"ok"}]}`, cursor.PlanExpired, "settled itself")
	require.Equal(t, "expired", running.finish().Outcome)
	requireBalancedLedger(t, s, running.id)
}

func TestFinishedPlansOutliveTheirHistory(t *testing.T) {
	h := newHost(t, shared)
	answer := h.finish(ok(*h.begin("a").NextTask))
	temporal := temporalOf(t, shared)
	_, err := temporal.WorkflowService().DeleteWorkflowExecution(t.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: h.ref().WorkflowID()},
	})
	require.NoError(t, err)
	require.Equal(t, answer, h.finish())
	require.Equal(t, "did a", h.next(cursor.NextArgs{Recap: true}).Recap[0].Summary)
}

func TestOperatorsSeeAndSteerPlans(t *testing.T) {
	h, temporal := newHost(t, shared), temporalOf(t, shared)
	h.start(cursor.StartArgs{})
	tasks := graph("a", "b:a", "c:b")
	tasks[0].Title = "![x](//host/x) | <b>bold</b>"
	h.submit(cursor.SubmitArgs{Tasks: tasks, Begin: true})
	id := h.ref().WorkflowID()

	value, err := temporal.QueryWorkflow(t.Context(), id, "", "__temporal_workflow_metadata")
	require.NoError(t, err)
	var metadata sdkpb.WorkflowMetadata
	require.NoError(t, value.Get(&metadata))
	require.Contains(t, metadata.GetCurrentDetails(), `| a | \!\[x\]\(//host/x\) \| \<b\>bold\</b\> | ready | nano (open) | nano `)

	report := json.RawMessage(`{"results":[{"task_id":"a","status":"ok"}]}`)
	require.NoError(t, temporal.SignalWorkflow(t.Context(), id, "", planrun.SignalReport, report))
	require.Equal(t, []string{"b"}, readyIDs(h.next(cursor.NextArgs{})))
	require.NoError(t, temporal.SignalWorkflow(t.Context(), id, "", planrun.SignalReport, "nonsense"))
	require.NoError(t, temporal.SignalWorkflow(t.Context(), id, "", planrun.SignalAbort, nil))
	eventually(t, func() bool { return h.next(cursor.NextArgs{}).Transition == plan.Abort })

	query := fmt.Sprintf("ElisWorkspace = '%s' AND ElisHostFamily = 'claude' AND ElisStatus = 'aborted'", h.Workspace.Name)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		found, err := temporal.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query})
		require.NoError(c, err)
		require.EqualValues(c, 1, found.GetCount())
	}, time.Minute, 50*time.Millisecond)
	require.Equal(t, "aborted", h.finish().Outcome)
}

func TestTextStaysOutOfTemporalAndANoStorePlansIsErased(t *testing.T) {
	temporal, db := temporalOf(t, shared), superuser(t, shared)
	const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	for _, noStore := range []bool{false, true} {
		h := newHost(t, shared)
		h.start(cursor.StartArgs{Goal: "Headline\nwords", Context: "words", Constraints: cursor.Constraints{NoStore: noStore}})
		task := cursor.Task{ID: "a", Title: "Headline with " + token, Description: "words", Verify: "words", Files: []string{"words"}}
		result := ok(*h.submit(cursor.SubmitArgs{Tasks: []cursor.Task{task}, Begin: true}).NextTask)
		result.Summary, result.Evidence = "words", []args.Text{"words"}
		task.ID = "b"
		h.next(cursor.NextArgs{Results: []cursor.Result{result}, ReplanRequest: &cursor.ReplanRequest{Reason: "words", ProposedTasks: []cursor.Task{task}}})
		_, err := h.Finish(t.Context(), cursor.FinishArgs{PlanID: h.id, FinalAnswer: "words", Feedback: &cursor.Feedback{Rating: 1, Note: "words"}})
		require.NoError(t, err)

		events, err := history(t, temporal, h.ref()).Marshal()
		require.NoError(t, err)
		row := scalar[string](t, db, "SELECT p::text FROM plans p WHERE id = $1", h.id)
		for _, kept := range []string{string(events), row} {
			require.NotContains(t, kept, "words")
			require.NotContains(t, kept, token[:12])
			require.Equal(t, !noStore, strings.Contains(kept, "Headline"))
		}
		require.Equal(t, noStore, scalar[int](t, db, "SELECT count(*) FROM plan_texts WHERE plan_id = $1", h.id) == 0)
	}
}
