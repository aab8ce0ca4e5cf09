package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
	"golang.org/x/sync/errgroup"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/oauth"
	"github.com/elis-mcp/elis/mcp"
)

// age moves a code's or a token's times into the past.
func age(t *testing.T, secret string, by time.Duration) {
	t.Helper()
	require.True(t, scalar[bool](t, superuser(t, shared),
		"UPDATE oauth_tokens SET used_at = used_at - $2::interval, expires_at = expires_at - $2::interval WHERE hash = $1 RETURNING true", access.HashSecret(secret), by))
}

func TestOAuthTokenWorksOnItsMountAlone(t *testing.T) {
	a := newOAuthApp(t, shared)
	for _, issuedFor := range mcp.MountPaths() {
		tokens := a.signIn("resource", shared.URL+issuedFor+"/")
		for _, mount := range mcp.MountPaths() {
			want := map[bool]int{true: http.StatusOK, false: http.StatusUnauthorized}[mount == issuedFor]
			require.Equal(t, want, a.statusOf(tokens.AccessToken, mount), "%s on %s", issuedFor, mount)
			require.Equal(t, want, a.statusOf(tokens.AccessToken, mount+"/"))
		}
	}

	tokens := a.signIn()
	wrong := post(t, mcpclient.Client{URL: shared.URL + "/api/mcp/gemini", Key: tokens.AccessToken}, startCall)
	require.Equal(t, []any{401, -32001, "invalid_token"}, []any{wrong.Status, wrong.Error.Code, wrong.Error.Data.Error})
	require.Contains(t, wrong.Error.Message, "issued for "+claudeMount)
	require.Contains(t, wrong.Header.Get("WWW-Authenticate"), "oauth-protected-resource/api/mcp/gemini")
	requireProblem(t, a.redeem(a.code(), "resource", shared.URL+"/api/mcp/gemini"), "invalid_target", claudeMount)
	requireProblem(t, a.refresh(tokens.RefreshToken, "resource", shared.URL+"/api/mcp"), "invalid_target", claudeMount)
}

func TestOAuthSecretsDoOneJobEachAndAreNotKept(t *testing.T) {
	a := newOAuthApp(t, shared)
	code, tokens := a.code(), a.signIn()
	require.Equal(t, http.StatusUnauthorized, a.statusOf(code))
	require.Equal(t, http.StatusUnauthorized, a.statusOf(tokens.RefreshToken))
	requireProblem(t, a.refresh(code), "invalid_grant", "unknown")
	requireProblem(t, a.refresh(tokens.AccessToken), "invalid_grant", "unknown")
	requireProblem(t, a.redeem(tokens.RefreshToken), "invalid_grant", "unknown")
	db := superuser(t, shared)
	for _, secret := range []string{code, tokens.AccessToken, tokens.RefreshToken} {
		require.Equal(t, 1, scalar[int](t, db, "SELECT count(*) FROM oauth_tokens WHERE hash = sha256($1)", []byte(secret)))
		require.Zero(t, scalar[int](t, db, "SELECT count(*) FROM oauth_tokens t, oauth_grants g WHERE g.id = t.grant_id AND strpos(t::text || g::text, $1) > 0", secret))
		require.NotContains(t, shared.Log(), secret)
	}
}

func TestOAuthCodeNeedsItsVerifierClientAndRedirect(t *testing.T) {
	a := newOAuthApp(t, shared)
	code := a.code()
	other := a.register(oauth.Client{Name: "Test host", RedirectURIs: []string{appRedirect}})
	requireProblem(t, a.redeem(code, "code_verifier", oauth2.GenerateVerifier()), "invalid_grant", "does not match")
	requireProblem(t, a.redeem(code, "code_verifier", oauth2.S256ChallengeFromVerifier(a.verifier)), "invalid_grant", "does not match")
	requireProblem(t, a.redeem(code, "code_verifier", ""), "invalid_grant", "43 to 128")
	requireProblem(t, a.redeem(code, "client_id", other.ID), "invalid_grant", "another client")
	requireProblem(t, a.redeem(code, "client_id", ""), "invalid_request", "client_id")
	requireProblem(t, a.redeem(code, "redirect_uri", "http://localhost:41001/callback"), "invalid_grant", "redirect_uri")
	requireProblem(t, a.redeem(code, "grant_type", "password"), "unsupported_grant_type", "authorization_code")
	require.Equal(t, http.StatusOK, a.redeem(code).Status)

	late := a.code()
	age(t, late, 5*time.Minute)
	requireProblem(t, a.redeem(late), "invalid_grant", "expired")
}

func TestOAuthReplayedCodeRevokesItsTokens(t *testing.T) {
	a := newOAuthApp(t, shared)
	code := a.code()
	tokens := a.redeem(code)
	requireProblem(t, a.redeem(code, "code_verifier", oauth2.GenerateVerifier()), "invalid_grant", "does not match")
	require.Equal(t, http.StatusOK, a.statusOf(tokens.AccessToken), "the code alone must not sign the user out")
	requireProblem(t, a.redeem(code), "invalid_grant", "already used")
	require.Equal(t, http.StatusUnauthorized, a.statusOf(tokens.AccessToken))
	requireProblem(t, a.refresh(tokens.RefreshToken), "invalid_grant", "revoked")

	granted := 0
	for _, reply := range race(t, []*oauthApp{a}, "grant_type", "authorization_code", "code", a.code(), "code_verifier", a.verifier) {
		if reply.Status == http.StatusOK {
			granted++
		}
	}
	require.Equal(t, 1, granted)
}

// race sends one token request 16 times at once, spread over the apps' servers.
func race(t *testing.T, apps []*oauthApp, pairs ...string) []oauthReply {
	t.Helper()
	replies := make([]oauthReply, 16)
	var group errgroup.Group
	for i := range replies {
		group.Go(func() (err error) {
			replies[i], err = apps[i%len(apps)].tryForm("/oauth/token", pairs...)
			return err
		})
	}
	require.NoError(t, group.Wait())
	return replies
}

func TestOAuthRacingRefreshesOnTwoReplicasGetOneSuccessor(t *testing.T) {
	a := newOAuthApp(t, replica(t))
	b := *a
	b.server = replica(t)
	first := a.signIn()
	replies := race(t, []*oauthApp{a, &b}, "grant_type", "refresh_token", "refresh_token", first.RefreshToken)
	for _, reply := range replies {
		require.Equal(t, replies[0].RefreshToken, reply.RefreshToken, reply.Description)
		require.Equal(t, http.StatusOK, b.statusOf(reply.AccessToken))
	}
	require.NotEqual(t, first.RefreshToken, replies[0].RefreshToken)
	require.Equal(t, http.StatusOK, a.refresh(replies[0].RefreshToken).Status)

	a.form("/oauth/revoke", "token", first.AccessToken)
	require.Equal(t, http.StatusUnauthorized, b.statusOf(replies[0].AccessToken))
}

func TestOAuthReuseAfterTheWindowRevokesTheFamily(t *testing.T) {
	a := newOAuthApp(t, shared)
	first, unrelated := a.signIn(), a.signIn()
	second := a.refresh(first.RefreshToken)
	age(t, first.RefreshToken, 9*time.Minute)
	require.Equal(t, second.RefreshToken, a.refresh(first.RefreshToken).RefreshToken)
	age(t, first.RefreshToken, 2*time.Minute)
	requireProblem(t, a.refresh(first.RefreshToken), "invalid_grant", "family is revoked")
	requireProblem(t, a.refresh(second.RefreshToken), "invalid_grant", "revoked")
	require.Equal(t, http.StatusUnauthorized, a.statusOf(second.AccessToken))
	require.Equal(t, http.StatusOK, a.statusOf(unrelated.AccessToken))
}

func TestOAuthTokenExpiresOnTimeAndRefreshKeepsItsAudience(t *testing.T) {
	a := newOAuthApp(t, replica(t, "ELIS_ACCESS_TOKEN_TTL=90s"))
	tokens := a.signIn("scope", "")
	require.Equal(t, []any{"Bearer", 90, "token_saver"}, []any{tokens.TokenType, tokens.ExpiresIn, tokens.Scope})
	age(t, tokens.AccessToken, 80*time.Second)
	require.Equal(t, http.StatusOK, a.statusOf(tokens.AccessToken))
	age(t, tokens.AccessToken, 10*time.Second)
	require.Equal(t, http.StatusUnauthorized, a.statusOf(tokens.AccessToken))
	fresh := a.refresh(tokens.RefreshToken)
	require.Equal(t, http.StatusOK, a.statusOf(fresh.AccessToken))
	require.Equal(t, http.StatusUnauthorized, a.statusOf(fresh.AccessToken, "/api/mcp"))
}

func TestOAuthRefreshMayNarrowScopesAndNeverWiden(t *testing.T) {
	a := newOAuthApp(t, shared)
	tokens := a.signIn("scope", "token_saver usage:write offline_access")
	requireProblem(t, a.refresh(tokens.RefreshToken, "scope", "admin"), "invalid_scope", "token_saver usage:write")
	narrow := a.refresh(tokens.RefreshToken, "scope", "usage:write")
	denied := post(t, mcpclient.Client{URL: shared.URL + claudeMount, Key: narrow.AccessToken}, startCall)
	require.Equal(t, []any{403, -32001, "insufficient_scope"}, []any{denied.Status, denied.Error.Code, denied.Error.Data.Error})
	require.Contains(t, denied.Header.Get("WWW-Authenticate"), `scope="token_saver"`)
	require.Equal(t, "token_saver usage:write", a.refresh(narrow.RefreshToken).Scope)
}

func TestOAuthRevocation(t *testing.T) {
	a := newOAuthApp(t, shared)
	for name, revoke := range map[string]func(oauth.Tokens){
		"by access token":  func(tokens oauth.Tokens) { a.form("/oauth/revoke", "token", tokens.AccessToken) },
		"by refresh token": func(tokens oauth.Tokens) { a.form("/oauth/revoke", "token", tokens.RefreshToken) },
		"on the account page": func(oauth.Tokens) {
			require.Contains(t, a.submit(a.open(shared.URL+"/account")).HTML, "Nothing is connected")
		},
		"by leaving the workspace, even to rejoin": func(oauth.Tokens) {
			require.NoError(t, a.store.RemoveMember(t.Context(), a.workspace, a.user))
			require.NoError(t, a.store.SetMember(t.Context(), a.workspace, a.user, access.RoleOwner))
		},
	} {
		tokens := a.signIn()
		minted := mintUsageKey(t, tokens.AccessToken)
		requireProblem(t, a.form("/oauth/revoke", "token", tokens.AccessToken, "client_id", "other"), "invalid_grant", "another client")
		require.Equal(t, http.StatusOK, a.statusOf(tokens.AccessToken), name)
		revoke(tokens)
		require.NoError(t, a.store.Sweep(t.Context()))
		require.Equal(t, http.StatusUnauthorized, a.statusOf(tokens.AccessToken), name)
		require.Equal(t, http.StatusUnauthorized, a.statusOf(minted), name)
		requireProblem(t, a.refresh(tokens.RefreshToken), "invalid_grant", "sign in again")
	}
	require.Equal(t, http.StatusOK, a.form("/oauth/revoke", "token", "never issued").Status)
}

func TestOAuthSweepDeletesOnlyWhatHasExpired(t *testing.T) {
	a, db := newOAuthApp(t, shared), superuser(t, shared)
	minted := mintUsageKey(t, a.signIn().AccessToken)
	a.signIn()
	a.code()
	a.link()
	for _, table := range []string{"oauth_tokens", "sign_ins"} {
		_, err := db.Exec(t.Context(), "UPDATE "+table+" r SET expires_at = now() WHERE strpos(r::text, $1) + strpos(r::text, $2) > 0", a.workspace.ID.String(), a.user.ID.String())
		require.NoError(t, err)
	}
	_, err := a.person.SignIn(t.Context(), a.link())
	require.NoError(t, err)
	live := a.signIn()

	require.NoError(t, a.store.Sweep(t.Context()))
	require.Equal(t, 2, scalar[int](t, db, "SELECT count(*) FROM oauth_grants WHERE user_id = $1", a.user.ID), "the live one, and the minted key's")
	require.Equal(t, 3, scalar[int](t, db, "SELECT count(*) FROM oauth_tokens WHERE workspace_id = $1", a.workspace.ID))
	require.Equal(t, 1, scalar[int](t, db, "SELECT count(*) FROM sign_ins WHERE user_id = $1", a.user.ID))
	require.Equal(t, http.StatusOK, a.statusOf(live.AccessToken))
	require.Equal(t, http.StatusOK, a.statusOf(minted))
}
