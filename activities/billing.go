package activities

import (
	"context"
	"errors"

	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/fault"
)

// Billing holds the charge workflow's activity.
type Billing struct{ Service *billing.Service }

// Collect takes a charge as far as it can go, and reports whether it has ended.
func (a *Billing) Collect(ctx context.Context, ref billing.ChargeRef) (bool, error) {
	if a.Service == nil {
		return false, errors.New("billing is off on this server, so the charge waits; set TOKEN_SAVER_FEE_SHARE and STRIPE_SECRET_KEY again")
	}
	return a.Service.Collect(ctx, ref)
}

// refusalOf makes a result of a refusal for want of a card, which as an error Temporal would retry.
func refusalOf(err error) (*fault.Error, error) {
	if fault.Is(err, billing.PaymentMethodRequired) {
		return fault.Of(err), nil
	}
	return nil, err
}
