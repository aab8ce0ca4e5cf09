package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/billing"
)

func cardEventsInAnyOrder(t *testing.T, p *payer) {
	link := p.overview().BillingURL
	first, _ := p.checkout(link, cardGood)
	attached, detached := p.event("payment_method.attached", first.ID), p.detach(first)
	p.deliver(detached, attached, attached)
	require.Equal(t, billing.Free, p.overview().Allowance.Status)

	second, _ := p.checkout(link, "4444")
	p.deliver(p.event("checkout.session.completed", "cs_1"), detached, attached)
	o := p.overview()
	require.True(t, o.Paid)
	require.Equal(t, "visa ending in 4444", o.Card)

	p.deliver(p.detach(second))
	require.Equal(t, billing.Free, p.overview().Allowance.Status)
}

func paymentEventsInAnyOrder(t *testing.T, p *payer) {
	p.addCard(cardProcessing)
	fee := p.spend(75)
	p.awaitIntents("processing")
	var first, second *stripeIntent
	p.atStripe(func() { first = p.customer.intents[0] })
	p.deliver(p.event("payment_intent.succeeded", first.ID))
	require.Zero(t, p.awaitCharges("pending").Collected, "what Stripe says now counts, not what an event says")
	p.atStripe(func() { first.decline("card_declined", "do_not_honor") })
	firstFailed := p.event("payment_intent.payment_failed", first.ID)
	p.deliver(firstFailed, firstFailed)
	require.False(t, p.awaitCharges("failed (do_not_honor)").Paid)

	p.addCard(cardProcessing)
	p.awaitIntents("canceled", "processing")
	p.atStripe(func() {
		second = p.customer.intents[1]
		p.stripe.succeed(second)
	})
	succeeded := p.event("payment_intent.succeeded", second.ID)
	p.deliver(firstFailed, succeeded, succeeded, p.event("payment_intent.payment_failed", second.ID))
	require.True(t, p.awaitCharges("failed (do_not_honor)", "paid").Paid)
	p.requirePaidOnce(fee)
}

func badWebhooksChangeNothing(t *testing.T, p *payer) {
	card, _ := p.checkout(p.overview().BillingURL, cardGood)
	body, now := p.event("payment_method.attached", card.ID), time.Now()
	for _, signature := range []string{
		"", "t=1", stripeSignature(body, "whsec_other", now), stripeSignature([]byte("{}"), webhookSecret, now),
		stripeSignature(body, webhookSecret, now.Add(-6*time.Minute)),
	} {
		require.Equal(t, http.StatusBadRequest, p.webhook(body, signature), signature)
	}
	notJSON := []byte("type=payment_method.attached")
	require.Equal(t, http.StatusBadRequest, p.webhook(notJSON, stripeSignature(notJSON, webhookSecret, now)))
	// The operator's Stripe account may serve other products too.
	p.deliver(p.event("invoice.paid", "in_1"), stripeEvent("payment_method.attached", `{"id":"pm_1","customer":"cus_other"}`, "null"))
	require.False(t, p.overview().Paid)
	p.deliver(body)
	require.True(t, p.overview().Paid)
}

func deletedCustomerIsReplaced(t *testing.T, p *payer) {
	p.addCard(cardGood)
	gone := p.customer.ID
	p.atStripe(func() { delete(p.stripe.customers, gone) })
	p.deliver(stripeEvent("customer.deleted", fmt.Sprintf(`{"id":%q}`, gone), "null"))
	require.False(t, p.overview().Paid)
	p.addCard(cardGood)
	require.NotEqual(t, gone, p.customer.ID)
	require.True(t, p.overview().Paid)
}
