package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tools"
)

func allowanceEndsInACardAndTheSameCall(t *testing.T, p *payer) {
	require.Equal(t, freeAllowance.USD(), *p.start(cursor.StartArgs{}).Allowance.RemainingUSD)
	fees := p.spend(30)
	allowance := p.start(cursor.StartArgs{}).Allowance
	require.Equal(t, billing.Free, allowance.Status)
	require.Equal(t, (freeAllowance - fees).USD(), *allowance.RemainingUSD)
	require.Zero(t, p.overview().Owed)

	underWay := *p.host
	first := underWay.begin("a", "b:a")
	fees += p.spend(90)
	allowance = p.start(cursor.StartArgs{}).Allowance
	require.Equal(t, billing.Exhausted, allowance.Status)
	p.pageSays(allowance.BillingURL, "no free allowance left", "$0.00 of $1.00 left", "Add a card")

	p.submit(cursor.SubmitArgs{Tasks: graph("a")})
	next := cursor.NextArgs{PlanID: p.id}
	p.needsCard(tools.Next, next, "$0.00 of the monthly free allowance of $1.00")
	p.start(cursor.StartArgs{})
	submit := cursor.SubmitArgs{PlanID: p.id, Tasks: graph("a"), Begin: true}
	const books = "SELECT json_build_array(state, overhead_micros, (SELECT count(*) FROM ledger_entries WHERE plan_id = $1))::text FROM plans WHERE id = $1"
	db := superuser(t, shared)
	before := scalar[string](t, db, books, p.id)
	link := p.needsCard(tools.Submit, submit, "Nothing was changed")
	require.Equal(t, before, scalar[string](t, db, books, p.id))

	fees += pricing.FromUSD(underWay.finish(ok(*underWay.report(ok(*first.NextTask)).NextTask)).Settlement.FeeUSD)
	o := p.overview()
	require.Equal(t, freeAllowance, o.AllowanceUsed)
	require.Equal(t, fees-freeAllowance, o.Owed, "what ran over the allowance is owed")

	// No webhook is sent: coming back to the page is enough.
	_, back := p.checkout(link, cardGood)
	p.pageSays(back, "Your card is saved", "visa ending in 4242")
	reply, err := p.Next(t.Context(), next)
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, readyIDs(reply))
	require.Equal(t, []string{"a"}, readyIDs(p.submit(submit).Reply))
	require.Equal(t, billing.Allowance{Status: billing.Paid}, p.start(cursor.StartArgs{}).Allowance)
}

func parallelBeginsKeepWithinTheAllowance(t *testing.T, p *payer) {
	p.begin("a")
	// Each plan reserves about a third of the allowance.
	tasks := graph(flat(int(freeAllowance / 3 / p.overview().AllowanceUsed))...)
	calls := make([]cursor.NextArgs, 10)
	for i := range calls {
		p.start(cursor.StartArgs{})
		p.submit(cursor.SubmitArgs{Tasks: tasks})
		calls[i].PlanID = p.id
	}
	errs := make([]error, len(calls))
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() { _, errs[i] = p.Next(t.Context(), calls[i]) })
	}
	group.Wait()
	begun := 0
	for _, err := range errs {
		if !fault.Is(err, billing.PaymentMethodRequired) {
			require.NoError(t, err)
			begun++
		}
	}
	require.Positive(t, begun)
	require.Less(t, begun, len(calls))
	require.LessOrEqual(t, p.overview().AllowanceUsed, freeAllowance)
}

func allowanceRenewsMonthly(t *testing.T, p *payer) {
	fee := p.spend(200)
	p.cannotBegin("free allowance")
	_, err := superuser(t, shared).Exec(t.Context(), "UPDATE billing_plans SET month = month - interval '1 month' WHERE workspace_id = $1", p.Workspace.ID)
	require.NoError(t, err)
	p.spend(10)
	require.Equal(t, fee-freeAllowance, p.overview().Owed)
}

func onlyRealPlansUnderBillingPay(t *testing.T, p *payer) {
	out, err := elis(t, p.server, "demo")
	require.NoError(t, err, out)
	require.Zero(t, scalar[int](t, superuser(t, shared), "SELECT count(*) FROM billing_accounts JOIN workspaces w ON w.id = workspace_id WHERE sample"))

	// The shared server has a fee share and no Stripe key.
	unbilled := &payer{host: new(*p.host)}
	unbilled.URL = shared.URL + "/api/mcp/claude"
	unbilled.spend(200)
	o := p.overview()
	require.Zero(t, o.Owed)
	require.Zero(t, o.AllowanceUsed)
}

func pageNeedsAGoodLink(t *testing.T, p *payer) {
	_, err := superuser(t, shared).Exec(t.Context(), "UPDATE workspaces SET name = '<b>R&D</b>' || name WHERE id = $1", p.Workspace.ID)
	require.NoError(t, err)
	link := p.overview().BillingURL
	p.pageSays(link, "&lt;b&gt;R&amp;D&lt;/b&gt;", "This is a free account", "$1.00 of $1.00 left", "The fee is 20%")
	require.Equal(t, "no-store", p.browse(http.MethodGet, link, http.StatusOK).Header.Get("Cache-Control"))
	another := strings.Replace(link, p.Workspace.ID.String(), newHost(t, p.server).Workspace.ID.String(), 1)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		require.Contains(t, string(p.browse(method, another, http.StatusNotFound).Body), "link is not valid")
	}
	p.browse(http.MethodGet, p.server.URL+"/api/v1/billing", http.StatusUnauthorized)
}

func flaggedFeesWaitForReview(t *testing.T, p *payer) {
	flag := func(tasks int) (string, pricing.Micros) {
		s := p.begin(flat(tasks)...)
		result := ok(*s.NextTask)
		result.Usage = nil
		statement := p.finish(result).Settlement
		require.True(t, statement.Flagged)
		return string(p.id), pricing.FromUSD(statement.FeeUSD)
	}
	free, freeFee := flag(1)
	p.addCard(cardGood)
	tasks := int(70 * cent / freeFee)
	approved, fee := flag(tasks)
	waived, waivedFee := flag(tasks)
	p.staysUncharged()
	require.Equal(t, freeFee+fee+waivedFee, p.overview().Held)
	require.Regexp(t, "(?s)"+free+".*"+approved+".*"+waived, p.command("review"))

	require.Contains(t, p.command("review", "waive", waived), "Waived "+waivedFee.String())
	p.command("review", "approve", free)
	p.command("review", "approve", approved)
	o := p.awaitCharges("paid")
	p.requirePaidOnce(fee)
	require.Equal(t, freeFee, o.AllowanceUsed, "a plan keeps the allowance that it began under")
	require.Zero(t, o.Held)
	out, err := elis(t, p.server, "billing", "review", "approve", waived)
	require.Error(t, err)
	require.Contains(t, out, "has no fee waiting for review")
	require.JSONEq(t, "[]", p.command("review", "list", "--json"))
	require.Regexp(t, `(?s)visa ending in 4242.*Collected +\`+o.Collected.String()+`.*paid`, p.command("status", "--workspace", p.Workspace.Name))
}
