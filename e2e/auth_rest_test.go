package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/mcpclient"
)

const usageKeyRequest = `{"scopes":["usage:write"],"name":"hook"}`

func askForKey(t *testing.T, bearer, body string) (key access.Key, res mcpclient.Response) {
	t.Helper()
	res, err := mcpclient.Client{URL: shared.URL + "/api/v1/keys", Key: bearer}.Do(t.Context(), http.MethodPost, []byte(body))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(res.Body, &key))
	return key, res
}

func mintUsageKey(t *testing.T, bearer string) string {
	t.Helper()
	key, res := askForKey(t, bearer, usageKeyRequest)
	require.Equal(t, http.StatusOK, res.Status, "%s", res.Body)
	return key.Secret
}

func requireKeyRefused(t *testing.T, bearer, body string, status int, cause string) {
	t.Helper()
	key, res := askForKey(t, bearer, body)
	require.Equal(t, status, res.Status, "%s", res.Body)
	require.Contains(t, string(res.Body), cause)
	require.Empty(t, key.Secret)
	if status == http.StatusUnauthorized {
		require.Contains(t, res.Header.Get("WWW-Authenticate"), "Bearer")
	}
}

func TestOnlyAUsageKeyCanBeMinted(t *testing.T) {
	h := newHost(t, shared)
	reader, err := accessStore(t, shared).CreateKey(t.Context(), h.Workspace, "", []access.Scope{"kb:read"})
	require.NoError(t, err)
	requireKeyRefused(t, "", usageKeyRequest, http.StatusUnauthorized, "oauth_required")
	requireKeyRefused(t, "eli_sk_wrong", usageKeyRequest, http.StatusUnauthorized, "invalid_token")
	requireKeyRefused(t, reader.Secret, usageKeyRequest, http.StatusForbidden, "token_saver, usage:write")
	requireKeyRefused(t, h.Key, `{"scopes":["usage:write","token_saver"]}`, http.StatusBadRequest, "scopes must be")
	requireKeyRefused(t, h.Key, `{"scope":"admin"}`, http.StatusBadRequest, "unknown field")
	requireKeyRefused(t, h.Key, `{"scopes":["usage:write"],"name":"a\u0000"}`, http.StatusBadRequest, "printable")
	requireKeyRefused(t, h.Key, strings.Repeat(" ", 1<<20+1), http.StatusRequestEntityTooLarge, "1 MiB")

	minted := mintUsageKey(t, h.Key)
	require.Regexp(t, "^eli_sk_", minted)
	me := getJSON[api.Me](t, shared.URL+"/api/v1/me", "Authorization", "Bearer "+minted)
	require.Equal(t, api.Me{Workspace: h.Workspace.Name, WorkspaceID: h.Workspace.ID.String(), Scopes: []access.Scope{access.UsageWrite}}, me)
}

func TestRevokingAKeyEndsAllThatDescendFromIt(t *testing.T) {
	h, user, root := colleagueOf(newHost(t, shared))
	child, _ := askForKey(t, root.Secret, usageKeyRequest)
	grandchild, sibling := mintUsageKey(t, child.Secret), mintUsageKey(t, root.Secret)

	operate(t, "key", "revoke", "--workspace", h.Workspace.Name, child.ID.String())
	requireKeyRefused(t, grandchild, usageKeyRequest, http.StatusUnauthorized, "revoked")
	nephew := mintUsageKey(t, sibling)
	require.Equal(t, 2, strings.Count(operate(t, "key", "list", "--workspace", h.Workspace.Name), `"hook"`))

	operate(t, "key", "revoke", "--user", user.Email, root.ID.String())
	for _, key := range []string{root.Secret, sibling, nephew} {
		requireKeyRefused(t, key, usageKeyRequest, http.StatusUnauthorized, "revoked")
	}
}
