package e2e

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/ledger"
)

func feesAddUpToTheMinimum(t *testing.T, p *payer) {
	p.addCard(cardGood)
	fees := p.spend(20) + p.spend(29)
	p.staysUncharged()
	require.Equal(t, fees, p.overview().Owed)
	fees += p.spend(5)
	p.awaitCharges("paid")
	p.requirePaidOnce(fees)
}

func creditOffsetsLaterFees(t *testing.T, p *payer) {
	p.addCard(cardGood)
	fee := p.spend(80)
	collected := p.awaitCharges("paid").Collected
	require.NoError(t, pgx.BeginFunc(t.Context(), superuser(t, shared), func(tx pgx.Tx) error {
		return ledger.Book{Tx: tx, Workspace: p.Workspace.ID, PlanID: string(p.id)}.Lower(t.Context(), fee/4)
	}))
	o := p.overview()
	p.pageSays(o.BillingURL, "<dt>Credit</dt><dd>"+(collected-fee/4).String())
	later := p.spend(70)
	p.staysUncharged()
	require.Equal(t, fee/4+later-collected, p.overview().Owed)
}

func declinesKeepTheDebt(t *testing.T, p *payer) {
	card := p.addCard(cardNoFunds)
	underWay := &payer{host: new(*p.host)}
	begun := underWay.begin("a")
	fees := p.spend(60)
	require.Equal(t, fees, p.awaitCharges("failed (insufficient_funds)").Owed)
	// Hearing again of the declined card does not make it good.
	p.deliver(p.event("payment_method.attached", card.ID))
	p.pageSays(p.cannotBegin("owes "+fees.String()), "A payment is overdue", "visa ending in 9995, declined (insufficient_funds)")
	fees += underWay.finishFor(begun, 10)

	p.addCard(cardNeedsAuth)
	o := p.awaitCharges("failed (insufficient_funds)", "failed (authentication_required)")
	require.Equal(t, billing.PastDue, o.Allowance.Status)

	p.addCard(cardGood)
	p.awaitCharges("failed (insufficient_funds)", "failed (authentication_required)", "paid")
	p.awaitIntents("canceled", "canceled", "succeeded")
	p.requirePaidOnce(fees)
	require.NotNil(t, p.begin("a").NextTask)
}

func lostAnswersChargeOnce(t *testing.T, p *payer) {
	cases := []struct {
		step    string
		trouble mishap
		intents []string
	}{
		{"create", garbled, []string{"succeeded"}},
		{"create", garbledForADay, []string{"requires_confirmation", "succeeded"}},
		{"create", serverError, []string{"succeeded"}},
		{"confirm", garbled, []string{"succeeded"}},
		{"confirm", garbledForADay, []string{"succeeded"}},
		{"confirm", serverError, []string{"succeeded"}},
	}
	// All the charges are set going first, so that their pauses before a retry overlap.
	var checks []func()
	for _, c := range cases {
		p := &payer{host: newHost(t, p.server), server: p.server, stripe: p.stripe}
		p.addCard(cardGood)
		p.atStripe(func() { p.customer.mishaps[c.step] = c.trouble })
		fee := p.spend(75)
		checks = append(checks, func() {
			p.awaitCharges("paid")
			p.awaitIntents(c.intents...)
			p.requirePaidOnce(fee)
			p.atStripe(func() { require.Empty(t, p.customer.mishaps) })
		})
	}
	for _, check := range checks {
		check()
	}
}

// The money is taken, but the server dies without hearing so, its workflow is terminated, and Stripe forgets the key.
func killedServerChargesOnce(t *testing.T, p *payer) {
	p.addCard(cardGood)
	p.atStripe(func() { p.customer.mishaps["confirm"] = unanswered })
	fee := p.spend(75)
	p.awaitIntents("succeeded")
	ref := billing.ChargeRef{ID: p.awaitCharges("pending").Charges[0].ID}
	require.NoError(t, p.server.Kill())
	require.NoError(t, temporalOf(t, shared).TerminateWorkflow(t.Context(), ref.WorkflowID(), "", "an operator's choice"))
	require.NoError(t, p.server.Start(t.Context()))
	p.awaitCharges("paid")
	p.requirePaidOnce(fee)
}

func refusedChargeSparesTheCard(t *testing.T, p *payer) {
	p.addCard(cardGood)
	p.atStripe(func() { p.customer.minimum = 60 })
	fee := p.spend(55)
	o := p.awaitCharges("failed (amount_too_small)")
	require.True(t, o.Paid)
	require.Equal(t, fee, o.Owed)
	p.staysUncharged()
}

func removedCardIsNoticedWithoutAWebhook(t *testing.T, p *payer) {
	p.detach(p.addCard(cardGood))
	fee := p.spend(75)
	p.awaitCharges("failed (invalid_request_error)")
	p.cannotBegin("owes " + fee.String())
	require.Equal(t, "none", p.overview().CardState())
}
