package billing

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/stripe/stripe-go/v85"

	"github.com/elis-mcp/elis/internal/fault"
)

// The metadata by which an operator finds Elis's records from Stripe's.
const (
	metaWorkspace = "elis_workspace"
	metaCharge    = "elis_charge"
)

// answer returns the error that Stripe answered with, or a zero one if it did not answer with one.
func answer(err error) *stripe.Error {
	if e, ok := errors.AsType[*stripe.Error](err); ok {
		return e
	}
	return &stripe.Error{}
}

// refused reports whether Stripe understood a request and will not do it, however often it is asked.
func refused(err error) bool {
	e := answer(err)
	return e.Type == stripe.ErrorTypeCard ||
		e.Type == stripe.ErrorTypeInvalidRequest && e.HTTPStatusCode == http.StatusBadRequest &&
			e.Code != stripe.ErrorCodeRateLimit && e.Code != stripe.ErrorCodeLockTimeout
}

func missing(err error) bool { return answer(err).Code == stripe.ErrorCodeResourceMissing }

func reason(e *stripe.Error) string {
	return cmp.Or(string(e.DeclineCode), string(e.Code), string(e.Type))
}

// stripeDown keeps only the words of Stripe's error. Whole, it can hold an intent's
// client secret and a cardholder's details, and it goes to logs and workflow histories.
func stripeDown(err error) error {
	if e := answer(err); e.HTTPStatusCode != 0 {
		err = fmt.Errorf("HTTP %d %s: %s (request %s)", e.HTTPStatusCode, reason(e), e.Msg, e.RequestID)
	}
	return fault.Down("Stripe", err)
}
