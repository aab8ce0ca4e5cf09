package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/oauth"
)

func requireRefusedOnPage(t *testing.T, page harness.Page, status int, cause string) {
	t.Helper()
	require.Equal(t, status, page.Status, page.HTML)
	require.Empty(t, page.Header.Get("Location"))
	require.Contains(t, page.HTML, cause)
}

func TestOAuthNeverRedirectsToAForeignAddress(t *testing.T) {
	a := newOAuthApp(t, shared)
	a.id = a.register(oauth.Client{RedirectURIs: []string{appRedirect, "https://app.example/cb?tenant=1"}}).ID
	for _, foreign := range []string{
		"", "https://evil.example/cb?tenant=1", "https://app.example/cb", "https://app.example:8443/cb?tenant=1", "https://app.example/cb/../x?tenant=1",
		"http://localhost:41000/other", "http://localhost:41000/callback?x=1", "http://localhost.evil.example/callback", "http://localhost@evil.example/callback",
	} {
		requireRefusedOnPage(t, a.open(a.authURL("redirect_uri", foreign)), http.StatusBadRequest, "invalid_redirect_uri")
	}
	swapped := a.open(a.authURL())
	swapped.HTML = strings.ReplaceAll(swapped.HTML, "%2Fcallback", "%2Fother")
	requireRefusedOnPage(t, a.submit(swapped, "decision", "allow"), http.StatusBadRequest, "invalid_redirect_uri")
	requireRefusedOnPage(t, a.open(a.authURL("client_id", strings.Replace(a.id, "eyJ", "eyK", 1))), http.StatusBadRequest, "invalid_client")
	requireRefusedOnPage(t, a.open(a.authURL("redirect_uri", "https://app.example/cb?tenant=1", "response_type", "token")), http.StatusBadRequest, "unsupported_response_type")

	require.NotEmpty(t, a.code("redirect_uri", "http://localhost:52345/callback"))
	answer := a.answerOn(a.submit(a.open(a.authURL("redirect_uri", "https://app.example/cb?tenant=1")), "decision", "allow"))
	require.Equal(t, "1", answer.Get("tenant"))
}

func TestOAuthBadRequestsAreAnsweredToALocalApp(t *testing.T) {
	a := newOAuthApp(t, shared)
	for _, bad := range [][3]string{
		{"code_challenge_method", "plain", "invalid_request"},
		{"code_challenge", "", "invalid_request"},
		{"response_type", "token", "unsupported_response_type"},
		{"resource", "https://elsewhere.example" + claudeMount, "invalid_target"},
		{"resource", shared.URL + "/api/v1", "invalid_target"},
		{"scope", "everything", "invalid_scope"},
	} {
		answer := a.answerOn(a.open(a.authURL(bad[0], bad[1])))
		require.Equal(t, []string{bad[2], ""}, []string{answer.Get("error"), answer.Get("code")})
	}
	require.Equal(t, "access_denied", a.answerOn(a.submit(a.open(a.authURL()), "decision", "deny")).Get("error"))
	require.Zero(t, scalar[int](t, superuser(t, shared), "SELECT count(*) FROM oauth_grants WHERE user_id = $1", a.user.ID))
}

func TestOAuthConsentPicksOneOfTheUsersWorkspaces(t *testing.T) {
	a := newOAuthApp(t, shared)
	team, err := a.store.CreateWorkspace(t.Context(), rand.Text())
	require.NoError(t, err)
	choose := func() harness.Page {
		return a.submit(a.open(a.authURL()), "decision", "allow", "workspace", team.ID.String())
	}
	requireRefusedOnPage(t, choose(), http.StatusForbidden, "not a member")
	require.NoError(t, a.store.SetMember(t.Context(), team, a.user, access.RoleViewer))
	requireRefusedOnPage(t, choose(), http.StatusForbidden, "is viewer")
	require.NoError(t, a.store.SetMember(t.Context(), team, a.user, access.RoleEditor))
	tokens := a.redeem(a.answerOn(choose()).Get("code"))
	me := getJSON[api.Me](t, shared.URL+"/api/v1/me", "Authorization", "Bearer "+tokens.AccessToken)
	require.Equal(t, api.Me{Workspace: team.Name, WorkspaceID: team.ID.String(), Scopes: []access.Scope{access.TokenSaver}, Role: access.RoleEditor}, me)
}

func TestOAuthConsentCannotBeForgedOrFramed(t *testing.T) {
	a, other := newOAuthApp(t, shared), newOAuthApp(t, shared)
	a.id = a.register(oauth.Client{Name: "<script>alert(1)</script>\u202e", RedirectURIs: []string{appRedirect}}).ID
	page := a.open(a.authURL())
	require.Contains(t, page.HTML, "<bdi>&lt;script&gt;alert(1)&lt;/script&gt;</bdi>")
	require.Contains(t, page.HTML, "localhost:41000")
	require.Equal(t, []string{"DENY", "no-store"}, []string{page.Header.Get("X-Frame-Options"), page.Header.Get("Cache-Control")})
	require.Contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")

	requireRefusedOnPage(t, a.submit(page, "decision", "allow", "csrf", "guess"), http.StatusForbidden, "another site")
	requireRefusedOnPage(t, other.submit(page, "decision", "allow"), http.StatusForbidden, "another site")
	for _, header := range [][]string{{"Origin", "https://evil.example"}, {"Sec-Fetch-Site", "same-site"}} {
		refused, err := a.person.Submit(t.Context(), page, formOf("decision", "allow"), header...)
		require.NoError(t, err)
		requireRefusedOnPage(t, refused, http.StatusForbidden, "another site")
	}
}

func TestOAuthSignedOutPersonIsToldWhatToDoAndComesBack(t *testing.T) {
	a := newOAuthApp(t, shared)
	a.person = harness.NewPerson()
	require.Contains(t, a.open(a.authURL()).HTML, "elis login-link")
	link, err := shared.LoginLink(t.Context(), "--user", strings.ToUpper(a.user.Email))
	require.NoError(t, err)

	preview, err := harness.NewPerson().Open(t.Context(), link)
	require.NoError(t, err)
	require.Empty(t, preview.Header.Values("Set-Cookie"))
	pasted := a.open(shared.URL + "/login/link?" + formOf("token", " "+link).Encode())
	require.Contains(t, pasted.HTML, a.user.Email)
	consent := a.submit(pasted)
	require.Equal(t, a.authURL(), consent.URL.String())
	require.Equal(t, http.StatusOK, a.redeem(a.answerOn(a.submit(consent, "decision", "allow")).Get("code")).Status)

	requireRefusedOnPage(t, a.open(link), http.StatusForbidden, "already used")
	requireRefusedOnPage(t, a.submit(pasted), http.StatusForbidden, "already used")
}

func TestOAuthSignOutEndsTheSessionAndStaysOnTheServer(t *testing.T) {
	a := newOAuthApp(t, shared)
	for _, next := range []string{"https://evil.example/", "//evil.example/", "@evil.example", ".evil.example"} {
		require.Equal(t, "/login", a.submit(a.open(shared.URL+"/account"), "next", next).URL.Path)
		require.Zero(t, scalar[int](t, superuser(t, shared), "SELECT count(*) FROM sign_ins WHERE user_id = $1", a.user.ID))
		landed := a.submit(a.open(a.link()))
		require.Empty(t, landed.Header.Get("Location"))
	}
}

func TestOAuthExpiredLinkAndSessionDoNotSignIn(t *testing.T) {
	a := newOAuthApp(t, shared)
	link := a.link()
	_, err := superuser(t, shared).Exec(t.Context(), "UPDATE sign_ins SET expires_at = now() WHERE user_id = $1", a.user.ID)
	require.NoError(t, err)
	requireRefusedOnPage(t, a.open(link), http.StatusForbidden, "expired")
	require.Equal(t, "/login", a.open(a.authURL()).URL.Path)
}
