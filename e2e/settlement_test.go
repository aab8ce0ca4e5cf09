package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tier"
)

const microDollar = 1.01e-6

func requireSums(t *testing.T, s settlement.Statement, baseline, actual float64) {
	t.Helper()
	require.InDelta(t, baseline, s.BaselineUSD, microDollar)
	require.InDelta(t, actual, s.ActualUSD, microDollar)
	require.Positive(t, s.OverheadUSD)
	require.InDelta(t, baseline-actual-s.OverheadUSD, s.SavedUSD, microDollar)
}

func reserved(t *testing.T, h *host) float64 {
	t.Helper()
	return scalar[pricing.Micros](t, superuser(t, shared),
		"SELECT micros FROM ledger_entries WHERE plan_id = $1 AND movement = 'reserve' AND account = 'reserved'", h.id).USD()
}

func TestSavingIsNetOfFailuresAndOverhead(t *testing.T) {
	h := newHost(t, shared)
	ready := h.begin("a", "b", "c", "d").ReadyTasks
	reply := h.report(ok(ready[0]), ok(ready[1]), failed(ready[2]))
	require.Equal(t, tier.Frontier, reply.NextTask.Tier)
	answer, err := h.Finish(t.Context(), cursor.FinishArgs{
		PlanID: h.id, FinalAnswer: "Done.", Results: []cursor.Result{ok(*reply.NextTask), ok(ready[3])}, Usage: used(ladder.Frontier, 9e6, 9e6),
	})
	require.NoError(t, err)
	// An attempt costs $0.15 on nano and $0.75 on frontier. The main session's usage is not counted.
	s := answer.Settlement
	requireSums(t, s, 4*0.75, 4*0.15+0.75)
	require.InDelta(t, 0.2*s.SavedUSD, s.FeeUSD, microDollar)
	require.Greater(t, s.FeeUSD, reserved(t, h), "the fee is not capped at the estimate")
	require.False(t, s.Flagged)
	require.Regexp(t, `^Usage extension \(estimate\): \+\d+% more work per usage window \(~\d+ extra minutes at this run's pace\)\.$`, answer.ReportCard.Lines[0])
	require.Regexp(t, `^Savings: \$1\.6\d measured \(Elis fee \$0\.3\d\)\.$`, answer.ReportCard.Lines[1])
	require.Len(t, answer.ReportCard.Lines, 2)
}

func TestAlwaysFrontierSavesNothingAndSaysSo(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{HostBilling: "api"})
	reply := h.submit(cursor.SubmitArgs{Tasks: []cursor.Task{{ID: "a", Title: "Drop the table", Risk: tier.High}}, Begin: true})
	answer := h.finish(ok(*reply.NextTask))
	requireSums(t, answer.Settlement, 0.75, 0.75)
	require.Zero(t, answer.Settlement.FeeUSD)
	require.Regexp(t, `^Savings: -\$0\.0\d+ measured`, answer.ReportCard.Lines[0])
	require.Equal(t, "Usage extension (estimate): none expected.", answer.ReportCard.Lines[1])
	require.Contains(t, answer.ReportCard.Lines[2], "No saving")
}

func TestUsageThatCannotBePricedIsChargedTheEstimateAndFlagged(t *testing.T) {
	h := newHost(t, shared)
	ready := h.begin("a", "b", "c", "d").ReadyTasks
	results := []cursor.Result{ok(ready[0]), ok(ready[1]), ok(ready[2]), ok(ready[3])}
	results[0].Usage = used("claude-haiku-9", 1000, 100)
	results[1].Usage = used(ladder.Nano, -5, 100)
	results[2].Usage = used(ladder.Nano, 1e30, 100)
	results[3].Usage = &cursor.Usage{Model: ladder.Nano}
	warnings := h.report(results...).List
	require.Len(t, warnings, 4)
	for _, task := range ready {
		require.Contains(t, warnings[0]+warnings[1]+warnings[2]+warnings[3], "task "+task.TaskID+":")
	}
	s := h.finish().Settlement
	requireSums(t, s, 0, 0)
	require.True(t, s.Flagged)
	require.Equal(t, []string{"claude-haiku-9"}, s.UnpricedModels)
	require.Positive(t, s.FeeUSD)
	require.InDelta(t, reserved(t, h), s.FeeUSD, 0)
}

func TestOffAndShadowChargeTheReservedEstimate(t *testing.T) {
	for _, mode := range []string{"off", "shadow"} {
		t.Run(mode, func(t *testing.T) {
			h := newHost(t, replica(t, "TOKEN_SAVER_FEE_SHARE=0.2", "TOKEN_SAVER_REPORTED_CHARGE_MODE="+mode))
			s := h.finish(ok(*h.begin("a").NextTask)).Settlement
			requireSums(t, s, 0.75, 0.15)
			require.Positive(t, s.FeeUSD)
			require.InDelta(t, reserved(t, h), s.FeeUSD, 0)
			require.Equal(t, mode == "shadow", s.ShadowFeeUSD != nil)
		})
	}
}

func TestNothingIsChargedByDefault(t *testing.T) {
	h := newHost(t, replica(t))
	s := h.finish(ok(*h.begin("a").NextTask)).Settlement
	require.EqualValues(t, "shadow", s.Mode)
	require.Zero(t, s.FeeUSD)
}

func TestFinishBeforeAnyTaskHasNoEstimate(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	require.Contains(t, h.finish().ReportCard.Lines[0], "not available (this plan carried no token estimate)")
}
