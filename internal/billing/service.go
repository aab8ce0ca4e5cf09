package billing

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/stripe/stripe-go/v85"
	"go.temporal.io/sdk/client"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

// stripeTimeout bounds one request. One that times out is found out about on the next attempt.
const stripeTimeout = 30 * time.Second

// Options is what a Service is made from.
type Options struct {
	Settings
	FeeShare  float64
	PublicURL string
	LinkKey   access.SecretKey
	DB        *postgres.DB
	Temporal  client.Client
	TaskQueue string
	Log       *slog.Logger
}

// Service is billing turned on.
type Service struct {
	opts      Options
	db        *postgres.DB
	stripe    *stripe.Client
	allowance pricing.Micros
	threshold pricing.Micros
}

// New returns nil unless the operator has set both a fee share and a Stripe key.
func New(o Options) *Service {
	if o.FeeShare == 0 || o.StripeKey == "" {
		return nil
	}
	backend := &stripe.BackendConfig{
		HTTPClient:      &http.Client{Timeout: stripeTimeout},
		EnableTelemetry: new(false),
		// Errors are logged where they are handled, and Temporal, Stripe's webhooks or a person retries.
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		MaxNetworkRetries: new(int64(0)),
	}
	if o.StripeAPIBase != "" {
		backend.URL = &o.StripeAPIBase
	}
	return &Service{
		opts: o, db: o.DB, allowance: pricing.FromUSD(o.AllowanceUSD), threshold: pricing.FromUSD(o.MinChargeUSD),
		stripe: stripe.NewClient(o.StripeKey, stripe.WithBackends(stripe.NewBackendsWithConfig(backend))),
	}
}
