package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/tools"
)

// operate runs a command on the shared server, which must succeed.
func operate(t *testing.T, args ...string) string {
	t.Helper()
	out, err := elis(t, shared, args...)
	require.NoError(t, err, out)
	return out
}

// colleagueOf returns a host with the user key of a new editor in another host's workspace.
func colleagueOf(h *host) (*host, access.User, access.Key) {
	h.t.Helper()
	store := accessStore(h.t, shared)
	u, err := store.CreateUser(h.t.Context(), newEmail(), h.Workspace, access.RoleEditor)
	require.NoError(h.t, err)
	key, err := store.UserKeys(u).Create(h.t.Context(), "", access.DefaultScopes())
	require.NoError(h.t, err)
	return &host{t: h.t, Tenant: harness.Tenant{Client: mcpclient.Client{URL: h.URL, Key: key.Secret}, Workspace: h.Workspace}}, u, key
}

func TestUsersAndRolesFromTheCommandLine(t *testing.T) {
	email, team := newEmail(), newHost(t, shared).Workspace
	operate(t, "user", "create", email, "--workspace", team.Name, "--role", "Admin")
	require.Contains(t, operate(t, "user", "list"), email)
	require.Equal(t, "admin   "+email+"\n", operate(t, "member", "list", "--workspace", team.Name))
	var key access.Key
	require.NoError(t, json.Unmarshal([]byte(operate(t, "key", "create", "--user", email, "--json")), &key))
	require.Regexp(t, `^eli_uk_\w{26}`, key.Secret)
	require.Contains(t, operate(t, "key", "list", "--user", email), key.ID.String())
	h := &host{t: t, Tenant: harness.Tenant{Client: mcpclient.Client{URL: shared.URL + "/api/mcp", Key: key.Secret}}}
	h.start(cursor.StartArgs{})

	operate(t, "member", "add", email, "--workspace", team.Name, "--role", "viewer")
	h.refused(tools.Next, `{"plan_id":"$PLAN"}`, access.CapabilityDenied, "the role viewer")
	require.Equal(t, http.StatusOK, post(t, h.Client, startCall).Status, "a 403 would send the host to consent again, in vain")
	require.NotContains(t, getJSON[api.Me](t, shared.URL+"/api/v1/me", "Authorization", "Bearer "+key.Secret).Scopes, access.TokenSaver)

	operate(t, "member", "remove", email, "--workspace", team.Name)
	h.refused(tools.Next, `{}`, fault.InvalidToken, "no workspace")
	operate(t, "member", "add", email, "--workspace", team.Name)
	h.start(cursor.StartArgs{})
	operate(t, "user", "delete", email)
	h.refused(tools.Next, `{}`, fault.InvalidToken, "revoked")
}

func TestUserCommandsNameWhatIsWrong(t *testing.T) {
	email := newEmail()
	require.Contains(t, operate(t, "user", "create", email), "owner of workspace "+email)
	for complaint, args := range map[string][]string{
		"already exists":    {"user", "create", email},
		"not an e-mail":     {"user", "create", "\u212aim@example.com"},
		"needs --workspace": {"user", "create", newEmail(), "--role", "viewer"},
		"unknown role":      {"member", "add", email, "--role", "boss"},
		"not a member":      {"member", "remove", email},
		"there is no user":  {"login-link", "--user", newEmail()},
		"[user workspace]":  {"key", "create", "--user", email, "--workspace", "default"},
		"has no key":        {"key", "revoke", "--user", email, uuid.NewString()},
	} {
		out, err := elis(t, shared, args...)
		require.Error(t, err, args)
		require.Contains(t, out, complaint)
	}
}

func TestUserKeyChoosesAmongItsWorkspacesByHeader(t *testing.T) {
	first, second, foreign := newHost(t, shared), newHost(t, shared), newHost(t, shared)
	h, user, _ := colleagueOf(first)
	require.NoError(t, accessStore(t, shared).SetMember(t.Context(), second.Workspace, user, access.RoleViewer))

	unsure := post(t, h.Client, startCall)
	require.Equal(t, http.StatusBadRequest, unsure.Status)
	require.Contains(t, unsure.Error.Message, "X-Workspace-Id")
	for wanted, role := range map[string]access.Role{first.Workspace.ID.String(): access.RoleEditor, second.Workspace.Name: access.RoleViewer} {
		require.Equal(t, role, getJSON[api.Me](t, shared.URL+"/api/v1/me", "Authorization", "Bearer "+h.Key, "X-Workspace-Id", wanted).Role)
	}
	for _, c := range []mcpclient.Client{h.Client, first.Client} {
		refused := post(t, c, startCall, "X-Workspace-Id", foreign.Workspace.ID.String())
		require.Equal(t, []any{http.StatusForbidden, "workspace_forbidden"}, []any{refused.Status, refused.Error.Data.Error})
		require.NotContains(t, refused.Error.Message, foreign.Workspace.Name)
	}
}

// requireShutOut checks that a host can neither continue nor list a plan. extra goes into each call's arguments.
func requireShutOut(t *testing.T, h *host, extra string) {
	t.Helper()
	h.refused(tools.Next, `{`+extra+`"plan_id":"$PLAN"}`, fault.PlanForbidden, "another caller")
	h.refused(tools.Next, `{`+extra+`"ticket":"elis:$PLAN:a:1","results":[{"status":"ok"}]}`, fault.PlanForbidden, "another caller")
	h.refused(tools.Submit, `{`+extra+`"plan_id":"$PLAN","tasks":[{"id":1,"title":"t"}]}`, fault.PlanForbidden, "another caller")
	h.refused(tools.Finish, `{`+extra+`"plan_id":"$PLAN","final_answer":"x"}`, fault.PlanForbidden, "another caller")
	listed, err := h.raw(tools.Next, `{`+extra+`"recap":false}`)
	require.NoError(t, err)
	require.JSONEq(t, `{"open_plans":[]}`, string(listed))
}

func TestAUsersPlanIsForbiddenToOthersInTheWorkspace(t *testing.T) {
	a := newOAuthApp(t, shared)
	owner := &host{t: t, Tenant: harness.Tenant{Client: mcpclient.Client{URL: shared.URL + claudeMount, Key: a.signIn().AccessToken}, Workspace: a.workspace}}
	task := *owner.begin("a").NextTask
	other, _, _ := colleagueOf(owner)
	other.id = owner.id
	requireShutOut(t, other, "")
	refused := post(t, other.Client, string(mcpclient.CallBody(tools.Next, cursor.NextArgs{PlanID: owner.id})))
	require.Equal(t, []int{http.StatusOK, -32003}, []int{refused.Status, refused.Error.Code})

	service, err := a.store.CreateKey(t.Context(), a.workspace, "", access.DefaultScopes())
	require.NoError(t, err)
	other.Key = service.Secret
	requireShutOut(t, other, "")

	own, err := a.store.UserKeys(a.user).Create(t.Context(), "", access.DefaultScopes())
	require.NoError(t, err)
	owner.Key = own.Secret
	require.Equal(t, "completed", owner.finish(ok(task)).Outcome)
}

func TestATenantReadsNoRowOfAUserOrOfAnotherTenantsGrants(t *testing.T) {
	a, stranger := newOAuthApp(t, shared), newHost(t, shared)
	a.signIn()
	_, err := a.store.UserKeys(a.user).Create(t.Context(), "", access.DefaultScopes())
	require.NoError(t, err)
	_, err = a.store.Admit(t.Context(), access.Identity{Issuer: "https://id.example", Subject: rand.Text(), Email: a.user.Email, EmailVerified: true}, nil)
	require.NoError(t, err)
	db, err := postgres.Open(t.Context(), shared.DatabaseURL)
	require.NoError(t, err)
	defer db.Close()
	visible := func(tenant uuid.UUID, table string) int {
		rows, err := postgres.Rows[struct{ N int }](t.Context(), db, tenant, "SELECT count(*) FROM "+table)
		require.NoError(t, err)
		return rows[0].N
	}
	for _, table := range []string{"users", "identities", "sign_ins", "user_keys"} {
		require.Equal(t, []int{1, 0, 0}, []int{visible(a.user.ID, table), visible(a.workspace.ID, table), visible(postgres.NoTenant, table)}, table)
	}
	for _, table := range []string{"memberships", "current_members()", "oauth_grants", "oauth_tokens"} {
		require.Positive(t, visible(a.workspace.ID, table), table)
		require.Zero(t, visible(stranger.Workspace.ID, table), table)
	}
}

func TestAnIdentityIsAdmittedByVerifiedAddressOnce(t *testing.T) {
	store := accessStore(t, shared)
	id := access.Identity{Issuer: "https://id.example", Subject: rand.Text(), Email: newEmail()}
	refused := func(id access.Identity, cause string, domains ...string) {
		_, err := store.Admit(t.Context(), id, domains)
		require.True(t, fault.Is(err, access.SignInRefused), err)
		require.ErrorContains(t, err, cause)
	}
	refused(id, "verified", "*")
	id.EmailVerified = true
	refused(id, "sign-up is closed")
	refused(id, "sign-up is closed", "ample.com", "com", "sub.example.com")
	refused(access.Identity{Issuer: id.Issuer, Subject: "x", Email: "Owner@localhost", EmailVerified: true}, "verified", "*")

	leftOver, err := store.CreateWorkspace(t.Context(), id.Email)
	require.NoError(t, err)
	user, err := store.Admit(t.Context(), id, []string{"Example.COM"})
	require.NoError(t, err)
	joined, err := store.Memberships(t.Context(), user)
	require.NoError(t, err)
	require.Len(t, joined, 1)
	require.NotEqual(t, leftOver.ID, joined[0].ID)

	refused(access.Identity{Issuer: id.Issuer, Subject: rand.Text(), Email: id.Email, EmailVerified: true}, "another account", "*")
	renamed, err := store.Admit(t.Context(), access.Identity{Issuer: id.Issuer, Subject: id.Subject, Email: newEmail()}, nil)
	require.NoError(t, err)
	require.Equal(t, user, renamed)
}
