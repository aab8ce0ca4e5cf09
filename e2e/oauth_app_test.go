package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/oauth"
	"github.com/elis-mcp/elis/internal/postgres"
)

const (
	claudeMount = "/api/mcp/claude"
	// Nothing listens at the redirect address: the tests read the code from the Location header.
	appRedirect = "http://localhost:41000/callback"
)

func accessStore(t *testing.T, s *harness.Server) *access.Store {
	t.Helper()
	db, err := postgres.Open(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return access.NewStore(db)
}

func newEmail() string { return strings.ToLower(rand.Text()) + "@example.com" }

// oauthApp is a registered host, with a user who owns a personal workspace and is signed in to the browser.
type oauthApp struct {
	t         *testing.T
	server    *harness.Server
	store     *access.Store
	user      access.User
	workspace access.Workspace
	person    *harness.Person
	id        string
	verifier  string
}

func newOAuthApp(t *testing.T, s *harness.Server) *oauthApp {
	t.Helper()
	a := &oauthApp{t: t, server: s, store: accessStore(t, s), person: harness.NewPerson(), verifier: oauth2.GenerateVerifier()}
	var err error
	a.user, a.workspace, err = a.store.CreatePersonalUser(t.Context(), newEmail())
	require.NoError(t, err)
	_, err = a.person.SignIn(t.Context(), a.link())
	require.NoError(t, err)
	a.id = a.register(oauth.Client{Name: "Test host", RedirectURIs: []string{appRedirect}}).ID
	return a
}

func (a *oauthApp) link() string {
	a.t.Helper()
	secret, err := a.store.CreateLink(a.t.Context(), a.user)
	require.NoError(a.t, err)
	return oauth.LinkURL(a.server.URL, secret)
}

// oauthReply is any answer of an OAuth endpoint.
type oauthReply struct {
	oauth.Client
	oauth.Tokens
	oauth.Problem
	Status int `json:"-"`
}

func (a *oauthApp) send(path, contentType string, body []byte) (reply oauthReply, err error) {
	res, err := mcpclient.Client{URL: a.server.URL + path}.Do(a.t.Context(), http.MethodPost, body, "Content-Type", contentType)
	if err != nil {
		return reply, err
	}
	reply.Status = res.Status
	err = json.Unmarshal(res.Body, &reply)
	return reply, err
}

func (a *oauthApp) register(c oauth.Client) oauthReply {
	a.t.Helper()
	body, err := json.Marshal(c)
	require.NoError(a.t, err)
	reply, err := a.send("/oauth/register", "application/json", body)
	require.NoError(a.t, err)
	return reply
}

// formOf reads name and value pairs. A later pair replaces an earlier one, and an empty value removes it.
func formOf(pairs ...string) url.Values {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if form.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			form.Del(pairs[i])
		}
	}
	return form
}

func (a *oauthApp) authURL(changes ...string) string {
	return a.server.URL + "/oauth/authorize?" + formOf(append([]string{
		"response_type", "code", "client_id", a.id, "redirect_uri", appRedirect, "state", "s 1&", "resource", a.server.URL + claudeMount,
		"code_challenge", oauth2.S256ChallengeFromVerifier(a.verifier), "code_challenge_method", "S256", "scope", "token_saver",
	}, changes...)...).Encode()
}

func (a *oauthApp) open(address string) harness.Page {
	a.t.Helper()
	page, err := a.person.Open(a.t.Context(), address)
	require.NoError(a.t, err)
	return page
}

func (a *oauthApp) submit(page harness.Page, changes ...string) harness.Page {
	a.t.Helper()
	page, err := a.person.Submit(a.t.Context(), page, formOf(changes...))
	require.NoError(a.t, err)
	return page
}

// answerOn returns the parameters that a page sends back to the app.
func (a *oauthApp) answerOn(page harness.Page) url.Values {
	a.t.Helper()
	require.Equal(a.t, http.StatusSeeOther, page.Status, page.HTML)
	target, err := url.Parse(page.Header.Get("Location"))
	require.NoError(a.t, err)
	require.Equal(a.t, []string{"s 1&", a.server.URL}, []string{target.Query().Get("state"), target.Query().Get("iss")})
	return target.Query()
}

func (a *oauthApp) code(changes ...string) string {
	a.t.Helper()
	return a.answerOn(a.submit(a.open(a.authURL(changes...)), "decision", "allow")).Get("code")
}

func (a *oauthApp) tryForm(path string, pairs ...string) (oauthReply, error) {
	return a.send(path, "application/x-www-form-urlencoded", []byte(formOf(append([]string{"client_id", a.id}, pairs...)...).Encode()))
}

func (a *oauthApp) form(path string, pairs ...string) oauthReply {
	a.t.Helper()
	reply, err := a.tryForm(path, pairs...)
	require.NoError(a.t, err)
	return reply
}

func (a *oauthApp) redeem(code string, changes ...string) oauthReply {
	a.t.Helper()
	return a.form("/oauth/token", append([]string{"grant_type", "authorization_code", "code", code, "code_verifier", a.verifier, "redirect_uri", appRedirect}, changes...)...)
}

func (a *oauthApp) refresh(token string, changes ...string) oauthReply {
	a.t.Helper()
	return a.form("/oauth/token", append([]string{"grant_type", "refresh_token", "refresh_token", token}, changes...)...)
}

// signIn goes through consent, with changes to the authorization request.
func (a *oauthApp) signIn(changes ...string) oauth.Tokens {
	a.t.Helper()
	reply := a.redeem(a.code(changes...))
	require.Equal(a.t, http.StatusOK, reply.Status, reply.Description)
	return reply.Tokens
}

// statusOf is the HTTP status that a bearer gets on a mount, by default Claude's.
func (a *oauthApp) statusOf(bearer string, mount ...string) int {
	a.t.Helper()
	res, err := mcpclient.Client{URL: a.server.URL + cmp.Or(append(mount, claudeMount)...), Key: bearer}.Do(a.t.Context(), http.MethodPost, []byte(listTools))
	require.NoError(a.t, err)
	return res.Status
}

func requireProblem(t *testing.T, reply oauthReply, code fault.Code, cause string) {
	t.Helper()
	require.Equal(t, []any{http.StatusBadRequest, code}, []any{reply.Status, reply.Code}, reply.Description)
	require.Contains(t, reply.Description, cause)
	require.Empty(t, reply.AccessToken)
}

// getJSON fetches a document that needs no credential. Headers come in name and value pairs.
func getJSON[T any](t *testing.T, address string, headers ...string) (document T) {
	t.Helper()
	res, err := mcpclient.Client{URL: address}.Do(t.Context(), http.MethodGet, nil, headers...)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, res.Status, "%s", res.Body)
	require.NoError(t, json.Unmarshal(res.Body, &document))
	return document
}
