package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/pricing"
)

func measured(task cursor.ReadyTask, model string, input, output args.Count) cursor.MeasuredRequest {
	return cursor.MeasuredRequest{Ticket: task.ExecutionHandoff.Ticket, Usage: *used(model, input, output)}
}

func (h *host) postUsage(key string, rows ...cursor.MeasuredRequest) mcpclient.Response {
	h.t.Helper()
	base, _, _ := strings.Cut(h.URL, "/api/")
	res, err := mcpclient.Client{URL: base + "/api/v1/plans/" + string(h.id) + "/usage", Key: key}.
		Do(h.t.Context(), http.MethodPost, args.Encode(cursor.MeasureArgs{Usage: rows}))
	require.NoError(h.t, err)
	return res
}

func (h *host) measure(rows ...cursor.MeasuredRequest) (reply cursor.Measured) {
	h.t.Helper()
	res := h.postUsage(h.Key, rows...)
	require.Equal(h.t, http.StatusOK, res.Status, "%s", res.Body)
	require.NoError(h.t, json.Unmarshal(res.Body, &reply))
	return reply
}

func TestMeasuredUsageReplacesReportedUsage(t *testing.T) {
	h := newHost(t, shared)
	ready := h.begin("a", "b").ReadyTasks
	a, b := ready[0], ready[1]
	h.measure(measured(a, ladder.Nano, 1, 1))
	h.report(ok(a), ok(b))
	never := a
	never.ExecutionHandoff.Ticket += "7"
	reply := h.measure(measured(a, ladder.Nano, 1000, 100), measured(a, ladder.Nano, 2000, 100), measured(b, ladder.Frontier, 4000, 0), measured(never, ladder.Nano, 9, 9))
	require.Equal(t, 2, reply.Attempts)
	require.Len(t, reply.List, 1)

	s := h.finish().Settlement
	require.Equal(t, "measured", s.UsageSource)
	require.Equal(t, pricing.Tokens{Input: 7000, Output: 200}, s.Tokens)
	// Task b silently ran on the frontier model, and so saves nothing.
	requireSums(t, s, 0.020+0.020, 0.004+0.020)
	require.Equal(t, []bool{true, false}, scalar[[]bool](t, superuser(t, shared), "SELECT array_agg(as_suggested ORDER BY position) FROM attempts WHERE plan_id = $1", h.id))
}

func TestMeasuredUsageCountsTowardsTheCap(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{Constraints: cursor.Constraints{MaxCostUSD: new(0.1)}})
	h.measure(measured(*h.submit(cursor.SubmitArgs{Tasks: graph("a"), Begin: true}).NextTask, ladder.Nano, 100_000, 0))
	require.Equal(t, plan.Abort, h.next(cursor.NextArgs{}).Transition)
	require.InDelta(t, 0.1, h.finish().Settlement.ActualUSD, microDollar)
}

func TestLateUsageCorrectsTheRecordAndNeverRaisesTheFee(t *testing.T) {
	h, db := newHost(t, shared), superuser(t, shared)
	task := *h.begin("a").NextTask
	answer := h.finish(ok(task))
	books := func() (spent, fee float64) {
		return scalar[pricing.Micros](t, db, "SELECT cost_micros FROM attempts WHERE plan_id = $1 AND source = 'measured'", h.id).USD(),
			scalar[pricing.Micros](t, db, "SELECT sum(micros)::bigint FROM ledger_entries WHERE plan_id = $1 AND account = 'fees'", h.id).USD()
	}
	require.True(t, h.measure(measured(task, ladder.Nano, 190_000, 0)).Settled)
	spent, fee := books()
	require.Equal(t, []float64{0.19, answer.Settlement.FeeUSD}, []float64{spent, fee})

	h.measure(measured(task, ladder.Frontier, 100_000, 0))
	spent, fee = books()
	require.Equal(t, []float64{0.5, 0}, []float64{spent, fee})
	require.Equal(t, answer, h.finish())
}

func TestUsageNeedsItsScopeAndItsWorkspace(t *testing.T) {
	h := newHost(t, shared)
	row := measured(*h.begin("a").NextTask, ladder.Nano, 1, 1)
	narrow, err := elis(t, shared, "key", "create", "--workspace", h.Workspace.Name, "--scopes", "token_saver")
	require.NoError(t, err)
	require.Equal(t, http.StatusForbidden, h.postUsage(strings.TrimSpace(narrow), row).Status)
	require.Equal(t, http.StatusNotFound, h.postUsage(newHost(t, shared).Key, row).Status)
	require.Equal(t, http.StatusUnauthorized, h.postUsage("", row).Status)
	require.Equal(t, "none", h.finish().Settlement.UsageSource)
}
