package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/tools"
)

func TestAnonymousPlansAreOffByDefault(t *testing.T) {
	require.NotContains(t, string(post(t, newHost(t, shared).Client, listTools).Body), "anonymous_client_id")
	_, err := mcpclient.Client{URL: shared.URL + claudeMount}.Start(t.Context(), cursor.StartArgs{Goal: "g"})
	require.True(t, fault.Is(err, fault.OAuthRequired), err)
}

func TestAnonymousPlansBelongToTheirClientID(t *testing.T) {
	s := replica(t, "TOKEN_SAVER_ALLOW_ANONYMOUS=true")
	newcomer := func() *host {
		return &host{t: t, Tenant: harness.Tenant{Client: mcpclient.Client{URL: s.URL + claudeMount}}}
	}
	h, other := newcomer(), newcomer()
	require.Equal(t, 3, strings.Count(string(post(t, h.Client, listTools).Body), "anonymous_client_id"))

	invented := cursor.Anonymous{AnonymousClientID: "me"}
	mine := cursor.Anonymous{AnonymousClientID: h.start(cursor.StartArgs{Anonymous: invented}).AnonymousClientID}
	require.Regexp(t, `^anon_\w{26}`, mine.AnonymousClientID)
	require.Equal(t, mine.AnonymousClientID, h.start(cursor.StartArgs{Anonymous: mine}).AnonymousClientID)
	task := *h.submit(cursor.SubmitArgs{Anonymous: mine, Tasks: graph("a"), Begin: true}).NextTask
	listed, err := mcpclient.Call[cursor.OpenPlans](t.Context(), h.Client, tools.Next, mine)
	require.NoError(t, err)
	require.Len(t, listed.OpenPlans, 2)
	require.Empty(t, listed.List)

	other.id = h.id
	for _, claim := range []string{``, `"anonymous_client_id":"me",`, `"anonymous_client_id":"anon_` + strings.Repeat("A", 26) + `",`} {
		requireShutOut(t, other, claim)
	}
	signedIn := newHost(t, s)
	require.Empty(t, signedIn.start(cursor.StartArgs{Anonymous: mine}).AnonymousClientID)
	signedIn.id = h.id
	claim, err := json.Marshal(cursor.NextArgs{Anonymous: mine, PlanID: h.id})
	require.NoError(t, err)
	signedIn.refused(tools.Next, string(claim), fault.PlanNotFound, "no plan")

	answer, err := h.Finish(t.Context(), cursor.FinishArgs{Anonymous: mine, PlanID: h.id, FinalAnswer: "done", Results: []cursor.Result{ok(task)}})
	require.NoError(t, err)
	require.Equal(t, "completed", answer.Outcome)
	db := superuser(t, shared)
	require.Zero(t, scalar[int](t, db, "SELECT count(*) FROM plan_texts WHERE plan_id = $1", h.id))
	require.Zero(t, scalar[int](t, db, "SELECT count(*) FROM plans p WHERE strpos(p::text, $1) > 0", mine.AnonymousClientID))

	h.Key = "eli_sk_wrong"
	h.refused(tools.Next, `{}`, fault.InvalidToken, "unknown")
	rest, err := mcpclient.Client{URL: s.URL + "/api/v1/me"}.Do(t.Context(), http.MethodGet, nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusUnauthorized, rest.Status)
}
