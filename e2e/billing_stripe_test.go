package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	stripeKey     = "sk_test_loopback"
	webhookSecret = "whsec_loopback"
)

// fakeStripe plays the part of Stripe's API that Elis uses, after docs.stripe.com/api
// (idempotent_requests, payment_intents, checkout/sessions) and docs.stripe.com/error-low-level.
type fakeStripe struct {
	*httptest.Server
	mu        sync.Mutex
	customers map[string]*stripeCustomer
	intents   map[string]*stripeIntent
	sessions  map[string]url.Values
	saved     map[string]savedReply
	clock     int64
}

type stripeCustomer struct {
	ID      string `json:"id"`
	cards   []*stripeCard
	intents []*stripeIntent
	// taken is every amount that left a card, in cents.
	taken []int64
	// mishaps are what goes wrong with the next request of a step: create or confirm.
	mishaps map[string]mishap
	// minimum, in cents, is above 50 where the account settles in another currency.
	minimum int64
}

type stripeCard struct {
	ID      string `json:"id"`
	Created int64  `json:"created"`
	Card    struct {
		Brand string `json:"brand"`
		Last4 string `json:"last4"`
	} `json:"card"`
}

type stripeIntent struct {
	ID       string       `json:"id"`
	Amount   int64        `json:"amount"`
	Status   string       `json:"status"`
	Customer string       `json:"customer"`
	Card     string       `json:"payment_method,omitempty"`
	Error    *stripeError `json:"last_payment_error,omitempty"`
}

type stripeError struct {
	Type        string `json:"type"`
	Code        string `json:"code,omitempty"`
	DeclineCode string `json:"decline_code,omitempty"`
	Message     string `json:"message"`
}

// The last digits of a card say how its payments go.
const (
	cardGood       = "4242"
	cardNoFunds    = "9995"
	cardNeedsAuth  = "3184"
	cardProcessing = "0077"
)

type stripeReply struct {
	status int
	body   []byte
}

type savedReply struct {
	stripeReply
	request string
}

func stripeJSON(status int, value any) stripeReply {
	body, _ := json.Marshal(value) // these types always encode
	return stripeReply{status, body}
}

func (e stripeError) reply(status int) stripeReply {
	return stripeJSON(status, struct {
		Error stripeError `json:"error"`
	}{e})
}

func invalidRequest(status int, code, message string) stripeReply {
	return stripeError{Type: "invalid_request_error", Code: code, Message: message}.reply(status)
}

func newFakeStripe(t *testing.T) *fakeStripe {
	f := &fakeStripe{
		customers: map[string]*stripeCustomer{}, intents: map[string]*stripeIntent{}, sessions: map[string]url.Values{}, saved: map[string]savedReply{},
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/customers", f.endpoint("", f.createCustomer))
	mux.Handle("GET /v1/customers/{id}/payment_methods", f.endpoint("", f.listCards))
	mux.Handle("POST /v1/checkout/sessions", f.endpoint("", f.createSession))
	mux.Handle("POST /v1/payment_intents", f.endpoint("create", f.createIntent))
	mux.Handle("GET /v1/payment_intents/{id}", f.endpoint("", f.onIntent(nil)))
	mux.Handle("POST /v1/payment_intents/{id}/confirm", f.endpoint("confirm", f.onIntent(f.confirm)))
	mux.Handle("POST /v1/payment_intents/{id}/cancel", f.endpoint("", f.onIntent(cancelIntent)))
	f.Server = httptest.NewServer(mux)
	t.Cleanup(f.Close)
	return f
}

func (f *fakeStripe) createCustomer(*http.Request) stripeReply {
	c := &stripeCustomer{ID: "cus_" + rand.Text(), mishaps: map[string]mishap{}, minimum: 50}
	f.customers[c.ID] = c
	return stripeJSON(http.StatusOK, c)
}

func (f *fakeStripe) listCards(r *http.Request) stripeReply {
	c := f.customers[r.PathValue("id")]
	if c == nil {
		return invalidRequest(http.StatusNotFound, "resource_missing", "No such customer")
	}
	return stripeJSON(http.StatusOK, struct {
		Data []*stripeCard `json:"data"`
	}{append([]*stripeCard{}, c.cards...)})
}

func (f *fakeStripe) createSession(r *http.Request) stripeReply {
	switch {
	case r.Form.Get("mode") != "setup" || r.Form.Get("success_url") == "" || r.Form.Get("payment_method_types[0]") != "card":
		return invalidRequest(http.StatusBadRequest, "parameter_missing", "A session in setup mode needs success_url and payment_method_types")
	case f.customers[r.Form.Get("customer")] == nil:
		return invalidRequest(http.StatusBadRequest, "resource_missing", "No such customer")
	}
	address := f.URL + "/c/pay/cs_" + rand.Text()
	f.sessions[address] = r.Form
	return stripeJSON(http.StatusOK, struct {
		URL string `json:"url"`
	}{address})
}

func (c *stripeCustomer) card(id string) *stripeCard {
	if i := slices.IndexFunc(c.cards, func(card *stripeCard) bool { return card.ID == id }); i >= 0 {
		return c.cards[i]
	}
	return nil
}

func (f *fakeStripe) createIntent(r *http.Request) stripeReply {
	c := f.customers[r.Form.Get("customer")]
	amount, err := strconv.ParseInt(r.Form.Get("amount"), 10, 64)
	switch {
	case c == nil:
		return invalidRequest(http.StatusBadRequest, "resource_missing", "No such customer")
	case err != nil || r.Form.Get("currency") != "usd":
		return invalidRequest(http.StatusBadRequest, "parameter_invalid_integer", "The amount must be whole cents")
	case amount < c.minimum:
		return invalidRequest(http.StatusBadRequest, "amount_too_small", "The amount is below the minimum")
	case c.card(r.Form.Get("payment_method")) == nil:
		return invalidRequest(http.StatusBadRequest, "", "The payment method was detached and may not be used again")
	}
	intent := &stripeIntent{ID: "pi_" + rand.Text(), Amount: amount, Status: "requires_confirmation", Customer: c.ID, Card: r.Form.Get("payment_method")}
	f.intents[intent.ID], c.intents = intent, append(c.intents, intent)
	return stripeJSON(http.StatusOK, intent)
}

func (f *fakeStripe) onIntent(act func(*http.Request, *stripeIntent) stripeReply) func(*http.Request) stripeReply {
	return func(r *http.Request) stripeReply {
		intent := f.intents[r.PathValue("id")]
		switch {
		case intent == nil:
			return invalidRequest(http.StatusNotFound, "resource_missing", "No such payment_intent")
		case act == nil:
			return stripeJSON(http.StatusOK, intent)
		case !strings.HasPrefix(intent.Status, "requires_"):
			return invalidRequest(http.StatusBadRequest, "payment_intent_unexpected_state", "The intent has a status of "+intent.Status)
		}
		return act(r, intent)
	}
}

func (f *fakeStripe) confirm(r *http.Request, intent *stripeIntent) stripeReply {
	card := f.customers[intent.Customer].card(intent.Card)
	switch {
	case card == nil || r.Form.Get("off_session") != "true":
		return invalidRequest(http.StatusBadRequest, "", "An attached payment method and off_session are needed")
	case card.Card.Last4 == cardNoFunds:
		return intent.decline("card_declined", "insufficient_funds")
	case card.Card.Last4 == cardNeedsAuth:
		return intent.decline("authentication_required", "authentication_required")
	case card.Card.Last4 == cardProcessing:
		intent.Status = "processing"
	default:
		f.succeed(intent)
	}
	return stripeJSON(http.StatusOK, intent)
}

func (f *fakeStripe) succeed(intent *stripeIntent) {
	c := f.customers[intent.Customer]
	intent.Status, c.taken = "succeeded", append(c.taken, intent.Amount)
}

func (i *stripeIntent) decline(code, declineCode string) stripeReply {
	i.Status, i.Card = "requires_payment_method", ""
	i.Error = &stripeError{Type: "card_error", Code: code, DeclineCode: declineCode, Message: "Your card was declined."}
	return i.Error.reply(http.StatusPaymentRequired)
}

func cancelIntent(_ *http.Request, intent *stripeIntent) stripeReply {
	intent.Status, intent.Error = "canceled", nil
	return stripeJSON(http.StatusOK, intent)
}
