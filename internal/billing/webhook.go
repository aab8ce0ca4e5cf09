package billing

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"
	"github.com/stripe/stripe-go/v85"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

// WebhookPath is where Stripe sends its events.
const WebhookPath = "/api/billing/stripe"

// InvalidSignature refuses a webhook that Stripe did not send within the last five minutes.
const InvalidSignature fault.Code = "invalid_signature"

var (
	cardEvents = []stripe.EventType{
		stripe.EventTypeCheckoutSessionCompleted, stripe.EventTypePaymentMethodAttached, stripe.EventTypePaymentMethodDetached,
		stripe.EventTypePaymentMethodAutomaticallyUpdated, stripe.EventTypeCustomerDeleted,
	}
	paymentEvents = []stripe.EventType{
		stripe.EventTypePaymentIntentSucceeded, stripe.EventTypePaymentIntentPaymentFailed, stripe.EventTypePaymentIntentCanceled,
	}
)

// event holds only ids, which are the same in every API version that an endpoint may be set to.
type event struct {
	Type stripe.EventType `json:"type"`
	Data struct {
		Object   subject `json:"object"`
		Previous subject `json:"previous_attributes"`
	} `json:"data"`
}

type subject struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
}

// Webhook handles an event. It takes from it only which workspace to look at, and asks Stripe
// how things stand now, so neither repeats nor order matter. After an error Stripe sends it again.
func (s *Service) Webhook(ctx context.Context, body []byte, signature string) error {
	if err := stripe.ValidatePayload(body, signature, s.opts.WebhookSecret, stripe.WithTolerance(stripe.WebhookDefaultTolerance)); err != nil {
		return fault.New(InvalidSignature, "%v; STRIPE_WEBHOOK_SECRET must be this endpoint's signing secret", err)
	}
	var e event
	err := json.Unmarshal(body, &e)
	isPayment := slices.Contains(paymentEvents, e.Type)
	switch {
	case e.Type != "" && !isPayment && !slices.Contains(cardEvents, e.Type):
		return nil
	case err != nil || e.Data.Object.ID == "":
		return fault.New(fault.InvalidArguments, "the body is not a Stripe event with its object; the endpoint must send snapshot payloads")
	}
	// A detached card names its customer only among the previous attributes, and a customer is its own.
	object := e.Data.Object
	found, err := postgres.Rows[struct{ ID uuid.UUID }](ctx, s.db, postgres.NoTenant, "SELECT * FROM billing_workspaces_of($1, $2)",
		cmp.Or(object.Customer, e.Data.Previous.Customer, object.ID), object.ID)
	switch {
	case len(found) == 0:
		return err
	case isPayment:
		return s.syncPayment(ctx, found[0].ID, object.ID)
	}
	return s.SyncCard(ctx, found[0].ID)
}

func (s *Service) syncPayment(ctx context.Context, workspace uuid.UUID, intentID string) error {
	c, err := s.pending(ctx, workspace)
	if c == nil || c.Intent != intentID {
		return err
	}
	intent, err := s.stripe.V1PaymentIntents.Retrieve(ctx, intentID, nil)
	if err != nil {
		return stripeDown(err)
	}
	return s.conclude(ctx, c, intent)
}
