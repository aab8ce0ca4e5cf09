package billing

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
)

func goodSettings() Settings {
	return Settings{StripeKey: "sk_test_hidden", WebhookSecret: "whsec_hidden", AllowanceUSD: 5, MinChargeUSD: 0.5, CollectEvery: time.Minute}
}

func TestWrongSettingsAreNamedAndSecretsAreNot(t *testing.T) {
	require.NoError(t, goodSettings().CheckBilling(0.2, false))
	for want, spoil := range map[string]func(*Settings){
		"STRIPE_SECRET_KEY is not":              func(c *Settings) { c.StripeKey = "" },
		"STRIPE_SECRET_KEY must be a secret":    func(c *Settings) { c.StripeKey = "pk_test_hidden" },
		"with no spaces":                        func(c *Settings) { c.StripeKey += "\n" },
		"STRIPE_WEBHOOK_SECRET must be":         func(c *Settings) { c.WebhookSecret = "" },
		"STRIPE_API_BASE":                       func(c *Settings) { c.StripeAPIBase = "http://stripe.example" },
		"TOKEN_SAVER_FREE_ALLOWANCE_USD is -1":  func(c *Settings) { c.AllowanceUSD = -1 },
		"TOKEN_SAVER_FREE_ALLOWANCE_USD is NaN": func(c *Settings) { c.AllowanceUSD = math.NaN() },
		"TOKEN_SAVER_MIN_CHARGE_USD is 0.49":    func(c *Settings) { c.MinChargeUSD = 0.49 },
		"TOKEN_SAVER_COLLECT_EVERY is 0s":       func(c *Settings) { c.CollectEvery = 0 },
	} {
		c := goodSettings()
		spoil(&c)
		err := c.CheckBilling(0.2, false)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hidden")
		require.NoError(t, c.CheckBilling(0, false), "without a share, no setting of billing matters")
	}
}

func TestBillingNeedsBothAShareAndAKey(t *testing.T) {
	require.NotNil(t, New(Options{Settings: goodSettings(), FeeShare: 0.2}))
	for _, off := range []*Service{New(Options{Settings: goodSettings()}), New(Options{FeeShare: 0.2})} {
		// There is no database here, so a query would panic.
		allowance, err := off.Allowance(t.Context(), access.Workspace{})
		require.NoError(t, err)
		require.Equal(t, Allowance{Status: Unlimited}, allowance)
		paid, err := off.Paid(t.Context(), access.Workspace{})
		require.NoError(t, err)
		require.True(t, paid)
	}
}
