package billing

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Stripe's bounds on a charge in US dollars, and the unit that it counts in.
const (
	cent      pricing.Micros = 10_000
	minCharge                = 50 * cent
	maxCharge                = 99_999_999 * cent
)

// Settings are the operator's terms and Stripe account. docs/billing.md describes them.
type Settings struct {
	StripeKey     string        `env:"STRIPE_SECRET_KEY"`
	WebhookSecret string        `env:"STRIPE_WEBHOOK_SECRET"`
	StripeAPIBase string        `env:"STRIPE_API_BASE"`
	AllowanceUSD  float64       `env:"TOKEN_SAVER_FREE_ALLOWANCE_USD" envDefault:"5"`
	MinChargeUSD  float64       `env:"TOKEN_SAVER_MIN_CHARGE_USD"     envDefault:"0.50"`
	CollectEvery  time.Duration `env:"TOKEN_SAVER_COLLECT_EVERY"      envDefault:"5m"`
}

// CheckBilling names the setting that is wrong, and never repeats a secret. With no fee
// share it passes anything: the Stripe variables may be there for another program.
func (c Settings) CheckBilling(feeShare float64, allowAnonymous bool) error {
	hasKey := c.StripeKey != ""
	switch {
	case feeShare == 0:
		return nil
	case !hasKey && c.WebhookSecret+c.StripeAPIBase != "":
		return errors.New("STRIPE_WEBHOOK_SECRET or STRIPE_API_BASE is set but STRIPE_SECRET_KEY is not; set it to collect fees, or unset the others")
	case hasKey && !isSecret(c.StripeKey, "sk_") && !isSecret(c.StripeKey, "rk_"):
		return errors.New("STRIPE_SECRET_KEY must be a secret key (sk_…) or a restricted key (rk_…), with no spaces")
	case hasKey && !isSecret(c.WebhookSecret, "whsec_"):
		return fmt.Errorf("STRIPE_SECRET_KEY is set, so STRIPE_WEBHOOK_SECRET must be the signing secret (whsec_…) of a Stripe endpoint for %s", WebhookPath)
	case hasKey && allowAnonymous:
		return errors.New("TOKEN_SAVER_ALLOW_ANONYMOUS cannot be set together with STRIPE_SECRET_KEY and a fee share: an anonymous plan has nobody to bill")
	case c.StripeAPIBase != "" && !keepsSecrets(c.StripeAPIBase):
		return fmt.Errorf("STRIPE_API_BASE is %q; it must be an https address, or http on a loopback address", c.StripeAPIBase)
	case !within(c.AllowanceUSD, 0, maxCharge):
		return fmt.Errorf("TOKEN_SAVER_FREE_ALLOWANCE_USD is %g; it must be from 0 to %s", c.AllowanceUSD, maxCharge)
	case !within(c.MinChargeUSD, minCharge, maxCharge):
		return fmt.Errorf("TOKEN_SAVER_MIN_CHARGE_USD is %g; it must be within Stripe's bounds of %s and %s", c.MinChargeUSD, minCharge, maxCharge)
	case c.CollectEvery < 100*time.Millisecond:
		return fmt.Errorf("TOKEN_SAVER_COLLECT_EVERY is %s; it must be at least 100ms", c.CollectEvery)
	}
	return nil
}

func isSecret(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) && text != prefix && !strings.ContainsAny(text, " \t\r\n")
}

func within(usd float64, least, most pricing.Micros) bool {
	return usd >= least.USD() && usd <= most.USD()
}

// keepsSecrets reports whether the key would be safe on its way to an address.
func keepsSecrets(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address, which is not loopback
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}
