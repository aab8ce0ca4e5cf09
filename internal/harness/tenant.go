package harness

import (
	"context"
	"crypto/rand"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/postgres"
)

// Tenant is a fresh workspace, with a client that calls the Claude mount with its key.
type Tenant struct {
	mcpclient.Client
	Workspace access.Workspace
}

// NewTenant creates a workspace and a key with the default scopes.
func (s *Server) NewTenant(ctx context.Context) (Tenant, error) {
	db, err := postgres.Open(ctx, s.DatabaseURL)
	if err != nil {
		return Tenant{}, err
	}
	defer db.Close()
	store := access.NewStore(db)
	w, err := store.CreateWorkspace(ctx, rand.Text())
	if err != nil {
		return Tenant{}, err
	}
	key, err := store.CreateKey(ctx, w, "", access.DefaultScopes())
	return Tenant{Client: mcpclient.Client{URL: s.URL + "/api/mcp/claude", Key: key.Secret}, Workspace: w}, err
}
