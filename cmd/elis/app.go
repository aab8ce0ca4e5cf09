package main

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"

	"go.temporal.io/sdk/client"

	"github.com/elis-mcp/elis/activities"
	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/billing/page"
	"github.com/elis-mcp/elis/internal/config"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/outcomes"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tools"
	"github.com/elis-mcp/elis/mcp"
	"github.com/elis-mcp/elis/workflows"
)

// app is the server's parts, wired together.
type app struct {
	access  *access.Store
	plans   *cursor.Service
	worker  *workflows.Worker
	checks  api.Checks
	handler http.Handler
}

func newApp(ctx context.Context, cfg config.Config, catalog *pricing.Catalog, s *services, publicURL *url.URL, log *slog.Logger) (*app, error) {
	bills, err := newBilling(cfg, s, publicURL, log)
	if err != nil {
		return nil, err
	}
	store := planstore.New(s.db)
	learned := outcomes.New(s.db, catalog)
	books := settlement.Books{Plans: store, Catalog: catalog, Outcomes: learned, Billing: bills}
	a := &app{
		access: access.NewStore(s.db),
		worker: workflows.NewWorker(s.temporal, cfg.Temporal.TaskQueue, &activities.Plan{Plans: store, Outcomes: learned, Books: books}),
		plans: &cursor.Service{
			Plans: store, Catalog: catalog, Books: books, Log: log,
			Runs: planrun.NewClient(s.temporal, cfg.Temporal.TaskQueue, s.searchable),
			Settings: cursor.Settings{
				MaxAttempts: cfg.MaxAttempts, MaxReplans: cfg.MaxReplans, QuoteTTL: cfg.QuoteTTL, IdleTTL: cfg.IdleTTL,
				Tariff: ledger.Tariff{Mode: cfg.ChargeMode, Share: cfg.FeeShare},
			},
		},
	}
	a.checks = api.Checks{"postgres": s.db.Ping, "worker": a.worker.Ready, "temporal": func(ctx context.Context) error {
		_, err := s.temporal.CheckHealth(ctx, &client.CheckHealthRequest{})
		return err
	}}
	limiter := access.NewLimiter(cfg.RateLimit)
	router := api.NewRouter()
	api.RegisterHealth(router, a.checks, log)
	anonymous, err := registerLogin(ctx, router, cfg, s.db, publicURL, log)
	if err != nil {
		return nil, err
	}
	v1 := api.V1(router, a.access, limiter, log)
	api.RegisterAccount(v1, a.access)
	api.RegisterUsage(v1, a.plans)
	api.RegisterBilling(router, v1, bills, log)
	page.Register(router, bills, log)
	mcp.Register(router, mcp.Config{
		PublicURL: publicURL, Version: version, Access: a.access, Limiter: limiter, Anonymous: anonymous, Log: log,
		Tools: tools.TokenSaver(a.plans, publicURL.String()),
	})
	a.handler = router
	return a, nil
}
