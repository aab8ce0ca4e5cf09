//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/oauth"
)

const mount = "/api/mcp/claude"

// app is a host that signs in with a stock OAuth library and a loopback redirect.
type app struct {
	t        *testing.T
	server   *harness.Server
	config   oauth2.Config
	verifier string
	// site serves the redirect address, and at /frame a page that frames the consent.
	site *httptest.Server
}

func newApp(t *testing.T, s *harness.Server, name string) *app {
	t.Helper()
	a := &app{t: t, server: s, verifier: oauth2.GenerateVerifier()}
	a.site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<!doctype html>Back at the app")
		if r.URL.Path == "/frame" {
			fmt.Fprintf(w, "<iframe src=%q></iframe>", a.authURL())
		}
	}))
	t.Cleanup(a.site.Close)
	redirect := a.site.URL + "/callback"
	res, err := mcpclient.Client{URL: s.URL + "/oauth/register"}.Do(t.Context(), http.MethodPost, args.Encode(oauth.Client{Name: name, RedirectURIs: []string{redirect}}))
	require.NoError(t, err)
	var client oauth.Client
	require.NoError(t, json.Unmarshal(res.Body, &client))
	a.config = oauth2.Config{ClientID: client.ID, RedirectURL: redirect, Endpoint: oauth2.Endpoint{AuthURL: s.URL + "/oauth/authorize", TokenURL: s.URL + "/oauth/token"}}
	return a
}

func (a *app) authURL() string {
	return a.config.AuthCodeURL("state", oauth2.S256ChallengeOption(a.verifier), oauth2.SetAuthURLParam("resource", a.server.URL+mount))
}

// allow clicks through the consent that a tab shows, starts a plan with the token, and returns the token and its workspace.
func (a *app) allow(b tab) (mcpclient.Client, string) {
	a.t.Helper()
	b.follow(`button[value=allow]`)
	landed, err := url.Parse(b.evaluate("location"))
	require.NoError(a.t, err)
	token, err := a.config.Exchange(a.t.Context(), landed.Query().Get("code"), oauth2.VerifierOption(a.verifier))
	require.NoError(a.t, err, landed)
	client := mcpclient.Client{URL: a.server.URL + mount, Key: token.AccessToken}
	_, err = client.Start(a.t.Context(), cursor.StartArgs{Goal: "Prove the token"})
	require.NoError(a.t, err)
	res, err := mcpclient.Client{URL: a.server.URL + "/api/v1/me", Key: token.AccessToken}.Do(a.t.Context(), http.MethodGet, nil)
	require.NoError(a.t, err)
	var me api.Me
	require.NoError(a.t, json.Unmarshal(res.Body, &me))
	return client, me.Workspace
}
