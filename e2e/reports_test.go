package e2e

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/report"
	"github.com/elis-mcp/elis/internal/tier"
)

func elisJSON[T any](t *testing.T, s *harness.Server, args ...string) (value T) {
	t.Helper()
	out, err := elis(t, s, append(args, "--json")...)
	require.NoError(t, err, out)
	require.NoError(t, json.Unmarshal([]byte(out), &value), out)
	return value
}

func TestReportAgreesWithSettlementAndKeepsSourcesApart(t *testing.T) {
	h := newHost(t, shared)
	ready := h.begin("a", "b", "c", "d").ReadyTasks
	odd := failed(ready[3])
	odd.Usage.Model = "=cmd()"
	h.measure(measured(ready[0], ladder.Nano, 200_000, 0))
	reply := h.report(ok(ready[0]), ok(ready[1]), failed(ready[2]), odd)
	s := h.finish(ok(reply.ReadyTasks[0])).Settlement
	require.Equal(t, "mixed", s.UsageSource)

	rows := map[string]report.Row{}
	for _, r := range elisJSON[report.Savings](t, shared, "report", "--workspace", h.Workspace.Name, "--since", "1d").Rows {
		rows[r.By+" "+r.Key] = r
	}
	total := rows["total "]
	require.Equal(t, []int64{4, 3, 4, 1, 1}, []int64{total.Tasks, total.Solved, total.Nano, total.Frontier, total.Unpriced})
	require.InDelta(t, 0.2, total.MeasuredSpendUSD, microDollar)
	require.InDelta(t, s.ActualUSD, total.MeasuredSpendUSD+total.ReportedSpendUSD, microDollar)
	require.InDelta(t, s.SavedUSD, total.MeasuredSavedUSD+total.ReportedSavedUSD, microDollar)
	require.InDelta(t, 2.0/3, rows["model "+ladder.Nano].SolveRate, 1e-9)
	require.Equal(t, total.Tasks, rows["kind search"].Tasks)
	require.Equal(t, total.Tasks, rows["user service keys"].Tasks)

	out, err := elis(t, shared, "report", "--workspace", h.Workspace.Name, "--csv")
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, len(rows)+1)
	require.Contains(t, out, "model,'=cmd(),")
	out, err = elis(t, shared, "report", "--since", "2999-01-01")
	require.NoError(t, err)
	require.Contains(t, out, "No plan has settled")
}

func TestPlansAreListedShownAndAborted(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{Goal: "Ship\x1b[2J\x00 it"})
	ready := h.submit(cursor.SubmitArgs{Tasks: graph("a", "b", "c:a"), Begin: true}).ReadyTasks
	h.report(failed(ready[0]))
	id := string(h.id)

	shown := elisJSON[report.Plan](t, shared, "plans", "show", id)
	attempts := shown.Tasks[0].Attempts
	require.Equal(t, []tier.Tier{tier.Nano, tier.Frontier}, []tier.Tier{attempts[0].Tier, attempts[1].Tier})
	require.Contains(t, attempts[0].Reason, "nano solves")
	require.Contains(t, attempts[1].Reason, "nano failed")
	require.NotEmpty(t, shown.Tasks[2].Reason)

	_, err := elis(t, shared, "plans", "abort", id)
	require.NoError(t, err)
	require.Equal(t, plan.Abort, h.next(cursor.NextArgs{}).Transition)
	require.Equal(t, "aborted", elisJSON[report.Listing](t, shared, "plans", "list", "--open", "--workspace", h.Workspace.Name)[0].Status)
	answer := h.finish()
	for _, command := range [][]string{{"plans", "show", id}, {"plans", "list", "--workspace", h.Workspace.Name}} {
		out, err := elis(t, shared, command...)
		require.NoError(t, err, out)
		require.Contains(t, out, "Ship [2J it")
	}
	require.InDelta(t, answer.Settlement.SavedUSD, *elisJSON[report.Listing](t, shared, "plans", "list", "--workspace", h.Workspace.Name)[0].SavedUSD, microDollar)
	out, err := elis(t, shared, "plans", "abort", id)
	require.Error(t, err)
	require.Contains(t, out, "already ended")
}

func TestPricesAreUpdatedUnderTheOperatorsFile(t *testing.T) {
	own := filepath.Join(t.TempDir(), "mine.json")
	require.NoError(t, os.WriteFile(own, []byte(`{"models":[{"id":"next-big","prices":[{"input":3,"output":3}]}]}`), 0o600))
	s := replica(t, "ELIS_PRICES_FILE="+own)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/data.json" {
			_, _ = io.WriteString(w, `[{"id":"openai","models":[{"id":"next-small","prices":{"input_mtok":1,"output_mtok":2}},{"id":"next-big","prices":{"input_mtok":9,"output_mtok":9}}]}]`)
		}
	}))
	defer upstream.Close()

	out, err := elis(t, s, "prices", "update", "--from", upstream.URL+"/data.json")
	require.NoError(t, err, out)
	out, err = elis(t, s, "prices", "update", "--from", upstream.URL+"/empty")
	require.Error(t, err)
	require.Contains(t, out, "not genai-prices data")
	prices := elisJSON[report.Prices](t, s, "prices", "list", "next-")
	require.Equal(t, []float64{3, 1}, []float64{prices[0].Input, prices[1].Input})

	h := newHost(t, s)
	eventually(t, func() bool {
		return len(h.start(cursor.StartArgs{HostModels: &cursor.HostModels{Nano: "next-small", Frontier: "next-big"}}).List) == 0
	})
}
