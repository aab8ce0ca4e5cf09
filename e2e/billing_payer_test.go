package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tools"
)

const (
	freeAllowance pricing.Micros = 1_000_000
	cent          pricing.Micros = 10_000
	// severalSweeps is long enough to see that the server, which sweeps every 100 ms, does not do something.
	severalSweeps = 500 * time.Millisecond
)

// payer is a host on a server that bills, with its user's browser and its side of Stripe.
type payer struct {
	*host
	server   *harness.Server
	stripe   *fakeStripe
	customer *stripeCustomer
}

// spend runs a plan whose fee is a little under the given cents, and returns the fee.
func (p *payer) spend(cents args.Count) pricing.Micros {
	p.t.Helper()
	return p.finishFor(p.begin("a"), cents)
}

// finishFor relies on nano's saving $4 for a million tokens in, of which a fifth is the fee.
func (p *payer) finishFor(begun cursor.Reply, cents args.Count) pricing.Micros {
	p.t.Helper()
	result := ok(*begun.NextTask)
	result.Usage = used(ladder.Nano, cents*12_500, 0)
	fee := pricing.FromUSD(p.finish(result).Settlement.FeeUSD)
	require.InDelta(p.t, float64(cents), float64(fee)/float64(cent), 1)
	return fee
}

// needsCard checks that a call is refused for want of a card, and returns the billing link.
func (p *payer) needsCard(tool string, arguments any, cause string) string {
	p.t.Helper()
	body, err := p.Raw(p.t.Context(), tool, arguments)
	require.True(p.t, fault.Is(err, billing.PaymentMethodRequired), "got %v", err)
	var required billing.Required
	require.NoError(p.t, json.Unmarshal(body, &required))
	require.True(p.t, required.Required)
	require.ErrorContains(p.t, err, cause)
	require.ErrorContains(p.t, err, " "+required.BillingURL+" and then repeat this same call")
	require.NotContains(p.t, string(body), "Task a")
	return required.BillingURL
}

func (p *payer) cannotBegin(cause string) string {
	p.t.Helper()
	p.start(cursor.StartArgs{})
	return p.needsCard(tools.Submit, cursor.SubmitArgs{PlanID: p.id, Tasks: graph("a"), Begin: true}, cause)
}

func (p *payer) overview() (o billing.Overview) {
	p.t.Helper()
	res, err := mcpclient.Client{URL: p.server.URL + "/api/v1/billing", Key: p.Key}.Do(p.t.Context(), http.MethodGet, nil)
	require.NoError(p.t, err)
	require.Equal(p.t, http.StatusOK, res.Status, string(res.Body))
	require.NoError(p.t, json.Unmarshal(res.Body, &o))
	return o
}

func (p *payer) browse(method, address string, status int) mcpclient.Response {
	p.t.Helper()
	res, err := mcpclient.Client{URL: address}.Do(p.t.Context(), method, nil)
	require.NoError(p.t, err)
	require.Equal(p.t, status, res.Status, string(res.Body))
	return res
}

func (p *payer) pageSays(address string, words ...string) {
	p.t.Helper()
	page := string(p.browse(http.MethodGet, address, http.StatusOK).Body)
	for _, want := range words {
		require.Contains(p.t, page, want)
	}
}

// checkout presses the page's button and enters a card at Stripe. Elis has not heard of it yet.
func (p *payer) checkout(link, last4 string) (card *stripeCard, returnURL string) {
	p.t.Helper()
	address := p.browse(http.MethodPost, link, http.StatusSeeOther).Header.Get("Location")
	p.atStripe(func() {
		session := p.stripe.sessions[address]
		p.stripe.clock++
		card = &stripeCard{ID: "pm_" + rand.Text(), Created: p.stripe.clock}
		card.Card.Brand, card.Card.Last4 = "visa", last4
		p.customer, returnURL = p.stripe.customers[session.Get("customer")], session.Get("success_url")
		p.customer.cards = append(p.customer.cards, card)
	})
	return card, returnURL
}

func (p *payer) addCard(last4 string) *stripeCard {
	p.t.Helper()
	card, _ := p.checkout(p.overview().BillingURL, last4)
	p.deliver(p.event("payment_method.attached", card.ID))
	return card
}

// detach removes a card at Stripe, and returns the event that is yet to be delivered.
func (p *payer) detach(card *stripeCard) []byte {
	p.atStripe(func() {
		p.customer.cards = slices.DeleteFunc(p.customer.cards, func(c *stripeCard) bool { return c == card })
	})
	return stripeEvent("payment_method.detached", fmt.Sprintf(`{"id":%q,"customer":null}`, card.ID), fmt.Sprintf(`{"customer":%q}`, p.customer.ID))
}

func (p *payer) event(kind, object string) []byte {
	return stripeEvent(kind, fmt.Sprintf(`{"id":%q,"customer":%q}`, object, p.customer.ID), "null")
}

func (p *payer) webhook(body []byte, signature string) int {
	p.t.Helper()
	res, err := mcpclient.Client{URL: p.server.URL + billing.WebhookPath}.Do(p.t.Context(), http.MethodPost, body, "Stripe-Signature", signature)
	require.NoError(p.t, err)
	return res.Status
}

func (p *payer) deliver(events ...[]byte) {
	p.t.Helper()
	for _, body := range events {
		require.Equal(p.t, http.StatusOK, p.webhook(body, stripeSignature(body, webhookSecret, time.Now())), string(body))
	}
}

func (p *payer) atStripe(do func()) {
	p.stripe.mu.Lock()
	defer p.stripe.mu.Unlock()
	do()
}

// awaitIntents waits until the customer's payment intents have these statuses, oldest first.
func (p *payer) awaitIntents(statuses ...string) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		var got []string
		p.atStripe(func() {
			for _, intent := range p.customer.intents {
				got = append(got, intent.Status)
			}
		})
		require.Equal(t, statuses, got)
	}, 20*time.Second, 20*time.Millisecond)
}

// awaitCharges waits until Elis's charges have these outcomes, oldest first.
func (p *payer) awaitCharges(outcomes ...string) billing.Overview {
	p.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		o := p.overview()
		var got []string
		for _, charge := range slices.Backward(o.Charges) {
			got = append(got, charge.Outcome())
		}
		if slices.Equal(got, outcomes) || time.Now().After(deadline) {
			require.Equal(p.t, outcomes, got)
			return p.overview()
		}
	}
}

// requirePaidOnce checks that the whole cents of the fees left the card in one payment, and that the ledger agrees.
func (p *payer) requirePaidOnce(fees pricing.Micros) {
	p.t.Helper()
	p.atStripe(func() { require.Equal(p.t, []int64{int64(fees / cent)}, p.customer.taken) })
	o := p.overview()
	require.Equal(p.t, fees/cent*cent, o.Collected)
	require.Equal(p.t, fees%cent, o.Owed)
}

func (p *payer) staysUncharged() {
	p.t.Helper()
	before := p.overview().Charges
	time.Sleep(severalSweeps)
	require.Equal(p.t, before, p.overview().Charges)
}

func (p *payer) command(arguments ...string) string {
	p.t.Helper()
	out, err := elis(p.t, p.server, append([]string{"billing"}, arguments...)...)
	require.NoError(p.t, err, out)
	return out
}
