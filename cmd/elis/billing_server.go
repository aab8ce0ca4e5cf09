package main

import (
	"log/slog"
	"net/url"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/config"
)

// newBilling returns nil when billing is off.
func newBilling(cfg config.Config, s *services, publicURL *url.URL, log *slog.Logger) (*billing.Service, error) {
	key, err := access.LoadSecretKey(cfg.SecretKey, cfg.DataDir)
	if err != nil {
		return nil, err
	}
	return billing.New(billing.Options{
		Settings: cfg.Settings, FeeShare: cfg.FeeShare, PublicURL: publicURL.String(), LinkKey: key,
		DB: s.db, Temporal: s.temporal, TaskQueue: cfg.Temporal.TaskQueue, Log: log,
	}), nil
}
