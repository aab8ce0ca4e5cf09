package billing

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/stripe/stripe-go/v85"

	"github.com/elis-mcp/elis/internal/fault"
)

// Collect takes a charge as far as it can go, and reports whether it has ended. It may be run any number of times, also at once.
//
// A payment intent is made first and confirmed only after its id is stored. Making one moves no money, and one
// succeeds at most once, so a charge is paid once even after Stripe has forgotten its idempotency keys.
func (s *Service) Collect(ctx context.Context, ref ChargeRef) (ended bool, err error) {
	c, err := s.pending(ctx, ref.Workspace)
	if err != nil || c == nil || c.ID != ref.ID {
		return err == nil, err
	}
	if err := s.advance(ctx, c); err != nil {
		s.opts.Log.WarnContext(ctx, "a charge will be tried again", "workspace", c.Workspace, "charge", c.ID, "error", err, "cause", fault.Of(err).Cause)
		return false, err
	}
	c, err = s.pending(ctx, ref.Workspace)
	return err == nil && (c == nil || c.ID != ref.ID), err
}

func (s *Service) advance(ctx context.Context, c *charge) error {
	if c.Intent == "" {
		if err := s.createIntent(ctx, c); err != nil || c.Intent == "" {
			return err
		}
	}
	intent, err := s.stripe.V1PaymentIntents.Retrieve(ctx, c.Intent, nil)
	if err != nil {
		return stripeDown(err)
	}
	if intent.Status == stripe.PaymentIntentStatusRequiresConfirmation {
		return s.confirm(ctx, c)
	}
	return s.conclude(ctx, c, intent)
}

// createIntent leaves c without an intent if Stripe refuses, or if another attempt stored one first.
func (s *Service) createIntent(ctx context.Context, c *charge) error {
	intent, err := s.stripe.V1PaymentIntents.Create(ctx, &stripe.PaymentIntentCreateParams{
		Params: stripe.Params{IdempotencyKey: c.idempotencyKey("create")},
		Amount: &c.Cents, Currency: stripe.String(stripe.CurrencyUSD), Description: new("Elis fees"),
		Customer: &c.Customer, PaymentMethod: &c.Card, PaymentMethodTypes: []*string{new("card")},
		Metadata: map[string]string{metaWorkspace: c.Workspace.String(), metaCharge: c.ID.String()},
	})
	if refused(err) {
		return s.abandon(ctx, c, answer(err))
	}
	if err != nil {
		return s.retry(ctx, c, err)
	}
	kept, err := s.keepIntent(ctx, c, intent.ID)
	if kept && err == nil {
		c.Intent = intent.ID
	}
	return err
}

func (s *Service) confirm(ctx context.Context, c *charge) error {
	intent, err := s.stripe.V1PaymentIntents.Confirm(ctx, c.Intent, &stripe.PaymentIntentConfirmParams{
		Params: stripe.Params{IdempotencyKey: c.idempotencyKey("confirm")}, OffSession: new(true),
	})
	switch {
	case err == nil:
		return s.conclude(ctx, c, intent)
	case !refused(err):
		return s.retry(ctx, c, err)
	}
	// The refusal may only mean that another attempt confirmed first, so the intent has the last word.
	refusal := answer(err)
	if intent, err = s.stripe.V1PaymentIntents.Retrieve(ctx, c.Intent, nil); err != nil {
		return stripeDown(err)
	}
	if intent.Status == stripe.PaymentIntentStatusRequiresConfirmation {
		return s.abandon(ctx, c, refusal)
	}
	return s.conclude(ctx, c, intent)
}

// conclude records what an intent has come to. One that is still on its way changes nothing.
func (s *Service) conclude(ctx context.Context, c *charge, intent *stripe.PaymentIntent) error {
	switch intent.Status {
	case stripe.PaymentIntentStatusSucceeded:
		return s.markPaid(ctx, c)
	case stripe.PaymentIntentStatusCanceled:
		return s.markFailed(ctx, c, "canceled")
	case stripe.PaymentIntentStatusRequiresAction:
		return s.abandon(ctx, c, &stripe.Error{Type: stripe.ErrorTypeCard, Code: stripe.ErrorCodeAuthenticationRequired})
	case stripe.PaymentIntentStatusRequiresPaymentMethod:
		return s.abandon(ctx, c, cmp.Or(intent.LastPaymentError, &stripe.Error{Type: stripe.ErrorTypeCard}))
	default:
		return nil
	}
}

// abandon cancels the intent before it fails the charge, so that no debt ever has two intents that could succeed.
func (s *Service) abandon(ctx context.Context, c *charge, refusal *stripe.Error) (err error) {
	if refusal.Type == stripe.ErrorTypeCard {
		err = s.markDeclined(ctx, c, reason(refusal))
	} else {
		s.opts.Log.WarnContext(ctx, "Stripe refused a charge", "workspace", c.Workspace, "charge", c.ID, "reason", reason(refusal), "message", refusal.Msg)
		// The likeliest cause is a card that was removed, with the webhook still to come.
		err = s.SyncCard(ctx, c.Workspace)
	}
	if err != nil {
		return err
	}
	if c.Intent != "" {
		if _, err := s.stripe.V1PaymentIntents.Cancel(ctx, c.Intent, nil); err != nil {
			return stripeDown(err)
		}
	}
	return s.markFailed(ctx, c, reason(refusal))
}

// retry returns the error of a request whose outcome is unknown. Stripe replays a server
// error for as long as it keeps the key, so after one the next attempt uses new keys.
func (s *Service) retry(ctx context.Context, c *charge, err error) error {
	if answer(err).HTTPStatusCode < http.StatusInternalServerError {
		return stripeDown(err)
	}
	return errors.Join(stripeDown(err), s.exec(ctx, c.Workspace, "UPDATE billing_charges SET round = round + 1 WHERE id = $1", c.ID))
}
