package e2e

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/oauth"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/mcp"
)

// serveOAuthWith runs the real OAuth handler in this process, on the shared database.
// The binary fetches documents only from the public internet, which tests do not reach.
func serveOAuthWith(t *testing.T, fetch oauth.Fetcher) *harness.Server {
	t.Helper()
	db, err := postgres.Open(t.Context(), shared.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	key, err := access.LoadSecretKey("", t.TempDir())
	require.NoError(t, err)
	router := api.NewRouter()
	web := httptest.NewUnstartedServer(router)
	require.NoError(t, oauth.Register(router, oauth.Config{
		PublicURL: &url.URL{Scheme: "http", Host: web.Listener.Addr().String()}, Mounts: mcp.MountPaths(), SecretKey: key,
		AccessTokenTTL: time.Hour, FetchDocument: fetch, DB: db, Access: access.NewStore(db), Log: slog.Default(),
	}))
	web.Start()
	t.Cleanup(web.Close)
	s := &harness.Server{}
	s.URL, s.DatabaseURL = web.URL, shared.DatabaseURL
	return s
}

func TestOAuthClientIDMetadataDocument(t *testing.T) {
	const id = "https://app.example/client.json"
	var fetches atomic.Int32
	a := newOAuthApp(t, serveOAuthWith(t, func(_ context.Context, address string, _ int) ([]byte, error) {
		if fetches.Add(1); address == "https://app.example/gone" {
			return nil, errors.New("it is gone")
		}
		return fmt.Appendf(nil, `{"client_id":%q,"client_name":"Published app","redirect_uris":["http://localhost/callback"]}`, id), nil
	}))
	a.id = id

	signedOut, err := harness.NewPerson().Open(t.Context(), a.authURL())
	require.NoError(t, err)
	require.Equal(t, "/login", signedOut.URL.Path)
	require.Zero(t, fetches.Load())

	require.Contains(t, a.open(a.authURL()).HTML, "Published by <strong>app.example</strong>")
	requireRefusedOnPage(t, a.open(a.authURL("redirect_uri", "https://evil.example/callback")), http.StatusBadRequest, "invalid_redirect_uri")
	requireRefusedOnPage(t, a.open(a.authURL("client_id", "https://copycat.example/client.json")), http.StatusBadRequest, "another client_id")
	requireRefusedOnPage(t, a.open(a.authURL("client_id", "https://app.example/gone")), http.StatusBadRequest, "it is gone")

	tokens := a.signIn()
	before := fetches.Load()
	fresh := a.refresh(tokens.RefreshToken)
	require.Equal(t, before, fetches.Load(), "a refresh must not depend on the publisher")
	a.server = shared
	require.Equal(t, http.StatusOK, a.statusOf(fresh.AccessToken))
	requireRefusedOnPage(t, a.open(a.authURL()), http.StatusBadRequest, "did not issue")
}
