package main

import (
	"context"
	"log/slog"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/config"
	"github.com/elis-mcp/elis/internal/oauth"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/mcp"
)

// registerLogin adds the OAuth server and its pages. It returns the workspace for callers who do not sign in, if they are allowed.
func registerLogin(ctx context.Context, router *gin.Engine, cfg config.Config, db *postgres.DB, publicURL *url.URL, log *slog.Logger) (*access.Workspace, error) {
	key, err := access.LoadSecretKey(cfg.SecretKey, cfg.DataDir)
	if err != nil {
		return nil, err
	}
	if err := router.SetTrustedProxies(cfg.TrustedProxies); err != nil {
		return nil, err
	}
	store := access.NewStore(db)
	err = oauth.Register(router, oauth.Config{
		PublicURL: publicURL, Mounts: mcp.MountPaths(), SecretKey: key, AccessTokenTTL: cfg.AccessTokenTTL,
		Provider:      oauth.Provider{Issuer: cfg.OIDCIssuer, ClientID: cfg.OIDCClientID, ClientSecret: cfg.OIDCClientSecret},
		SignUpDomains: cfg.SignUpDomains, FetchDocument: oauth.DocumentFetcher(publicURL, cfg.ClientDocuments), Unlimited: cfg.RateLimit == 0,
		DB: db, Access: store, Log: log,
	})
	if err != nil || !cfg.AllowAnonymous {
		return nil, err
	}
	anonymous, err := store.AnonymousWorkspace(ctx)
	return &anonymous, err
}
