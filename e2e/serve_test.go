package e2e

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/mcpclient"
)

func readiness(t *testing.T, s *harness.Server) map[string]string {
	t.Helper()
	res, err := mcpclient.Client{URL: s.URL + "/readyz"}.Do(t.Context(), http.MethodGet, nil)
	require.NoError(t, err)
	var body struct{ Checks map[string]string }
	require.NoError(t, json.Unmarshal(res.Body, &body))
	return body.Checks
}

func TestFirstStartPrintsALineThatWorks(t *testing.T) {
	s := ownStack(t)
	require.Equal(t, map[string]string{"postgres": "ok", "temporal": "ok", "worker": "ok"}, readiness(t, s))
	line := regexp.MustCompile(`claude mcp add --transport http elis (\S+) --header "Authorization: Bearer (\w+)"`).FindStringSubmatch(s.Log())
	require.NotNil(t, line, s.Log())
	require.Contains(t, s.Log(), s.TemporalWebURL)
	web, err := mcpclient.Client{URL: s.TemporalWebURL}.Do(t.Context(), http.MethodGet, nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, web.Status)

	out, err := elis(t, s, "serve", "--listen", "127.0.0.1:0")
	require.Error(t, err)
	require.Contains(t, out, "in use by another elis server")

	require.NoError(t, s.Stop())
	out, err = elis(t, s, "demo")
	require.Error(t, err)
	require.Contains(t, out, "no server is running")
	require.NoError(t, s.Start(t.Context()))
	require.NotContains(t, s.Log(), "eli_sk_")
	_, err = mcpclient.Client{URL: line[1], Key: line[2]}.Start(t.Context(), cursor.StartArgs{Goal: "g"})
	require.NoError(t, err)
}

func TestDemoEscalatesOnceAndTouchesNoMoney(t *testing.T) {
	for range 2 {
		out, err := elis(t, shared, "demo")
		require.NoError(t, err, out)
		for _, want := range []string{"sample data", "3 tasks in parallel", "retry", "Savings: $", "Elis fee $0.00"} {
			require.Contains(t, out, want)
		}
	}
	require.Zero(t, scalar[int](t, superuser(t, shared), "SELECT count(*) FROM ledger_entries JOIN workspaces w ON w.id = workspace_id WHERE sample"))
}

func TestBadSettingsAreNamed(t *testing.T) {
	for setting, want := range map[string]string{
		"ELIS_RATE_LIMIT=many":                   "ELIS_RATE_LIMIT",
		"TOKEN_SAVER_FEE_SHARE=20":               "TOKEN_SAVER_FEE_SHARE is \"20\"; it must be a fraction",
		"TOKEN_SAVER_REPORTED_CHARGE_MODE=maybe": "use off, shadow or on",
		"ELIS_PUBLIC_URL=elis.example":           "ELIS_PUBLIC_URL",
		"ELIS_PRICES_FILE=/no/such.json":         "ELIS_PRICES_FILE",
	} {
		out, err := elis(t, &harness.Server{Binary: shared.Binary, DataDir: filepath.Join(t.TempDir(), "data"), Env: []string{setting}}, "serve")
		require.Error(t, err)
		require.Contains(t, out, want)
	}
}
