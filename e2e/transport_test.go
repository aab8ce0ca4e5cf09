package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/tools"
)

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// rpcReply is any reply of the endpoint.
type rpcReply struct {
	mcpclient.Response
	ID     json.RawMessage `json:"id"`
	Result struct {
		ProtocolVersion string            `json:"protocolVersion"`
		CacheScope      string            `json:"cacheScope"`
		Tools           []json.RawMessage `json:"tools"`
		Content         []struct{ Text string }
		Structured      json.RawMessage `json:"structuredContent"`
	}
	Error struct {
		Code    int
		Message string
		Data    struct {
			Error      string
			RetryAfter int    `json:"retry_after"`
			AuthURL    string `json:"auth_url"`
		}
	}
}

func post(t *testing.T, c mcpclient.Client, body string, headers ...string) (reply rpcReply) {
	t.Helper()
	res, err := c.Do(t.Context(), http.MethodPost, []byte(body), headers...)
	require.NoError(t, err)
	require.Equal(t, "application/json", res.Header.Get("Content-Type"), "%s", res.Body)
	require.NoError(t, json.Unmarshal(res.Body, &reply), "%s", res.Body)
	reply.Response = res
	return reply
}

var startCall = string(mcpclient.CallBody(tools.Start, cursor.StartArgs{Goal: "g"}))

func TestEveryMountServesWithOrWithoutASlashAndStampsItsFamily(t *testing.T) {
	h := newHost(t, shared)
	for path, family := range map[string]string{"": "openai", "/openai": "openai", "/claude": "claude", "/gemini": "gemini", "/antigravity": "antigravity"} {
		for _, slash := range []string{"", "/"} {
			h.URL = shared.URL + "/api/mcp" + path + slash
			h.start(cursor.StartArgs{})
			require.Equal(t, family, scalar[string](t, superuser(t, shared), "SELECT terms->>'host_family' FROM plans WHERE id = $1", h.id))
		}
	}
}

func TestEveryProtocolRevision(t *testing.T) {
	h := newHost(t, shared)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		reply := post(t, h.Client, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
		require.Equal(t, version, reply.Result.ProtocolVersion)
		result := post(t, h.Client, startCall, "MCP-Protocol-Version", version, "Accept", "application/json").Result
		require.JSONEq(t, result.Content[0].Text, string(result.Structured))
	}

	bearer := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		r.Header.Set("Authorization", "Bearer "+h.Key)
		return http.DefaultTransport.RoundTrip(r)
	})}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "t"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: h.URL, HTTPClient: bearer}, nil)
	require.NoError(t, err)
	defer session.Close()
	require.Equal(t, "2026-07-28", session.InitializeResult().ProtocolVersion)
	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, "private", list.CacheScope)
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tools.Start, Arguments: cursor.StartArgs{Goal: "g"}})
	require.NoError(t, err)
	require.False(t, result.IsError)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestToolsMatchTheirSnapshotsAndTokenBudget(t *testing.T) {
	reply := post(t, newHost(t, shared).Client, listTools)
	for _, tool := range reply.Result.Tools {
		var named struct{ Name string }
		require.NoError(t, json.Unmarshal(tool, &named))
		file := filepath.Join("testdata", named.Name+".json")
		if *update {
			pretty, err := json.MarshalIndent(tool, "", "  ")
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(file, append(pretty, '\n'), 0o644))
		}
		want, err := os.ReadFile(file)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(tool), "if the change is meant, run go test ./e2e -run Snapshots -update")
	}
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	require.NoError(t, err)
	tokens, err := codec.Count(string(reply.Body))
	require.NoError(t, err)
	t.Log("tools/list tokens:", tokens)
	require.LessOrEqual(t, tokens, 1500)
}

func TestBadRequestsGetJSONErrors(t *testing.T) {
	h := newHost(t, shared)
	for _, c := range []struct {
		body         string
		headers      []string
		status, code int
	}{
		{`{"jsonrpc":`, nil, 400, -32700},
		{``, nil, 400, -32700},
		{`{"hello":1}`, nil, 400, -32600},
		{`{"jsonrpc":"2.0","id":1,"method":"no/such"}`, nil, 200, -32601},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"no_such"}}`, nil, 200, -32602},
		{listTools, []string{"MCP-Protocol-Version", "1999-01-01"}, 400, -32600},
		{listTools, []string{"Origin", "https://elsewhere.example"}, 403, -32600},
		{listTools, []string{"Host", "elsewhere.example"}, 403, -32600},
		{listTools, []string{"Origin", shared.URL}, 200, 0},
		{string(mcpclient.CallBody(tools.Next, cursor.NextArgs{PlanID: "p000000000000000"})), nil, 200, -32004},
	} {
		reply := post(t, h.Client, c.body, c.headers...)
		require.Equal(t, []int{c.status, c.code}, []int{reply.Status, reply.Error.Code}, "%s %v\n%s", c.body, c.headers, reply.Body)
	}
	res, err := h.Do(t.Context(), http.MethodGet, nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusMethodNotAllowed, res.Status)
}

func TestPublicURLIsAnAllowedHost(t *testing.T) {
	h := newHost(t, replica(t, "ELIS_PUBLIC_URL=https://elis.example/"))
	require.Equal(t, http.StatusOK, post(t, h.Client, listTools, "Host", "elis.example", "Origin", "https://elis.example").Status)
}

func TestRateLimitIsPerCaller(t *testing.T) {
	s := replica(t, "ELIS_RATE_LIMIT=3")
	h := newHost(t, s)
	for range 3 {
		require.Equal(t, http.StatusOK, post(t, h.Client, listTools).Status)
	}
	reply := post(t, h.Client, startCall)
	require.Equal(t, []int{429, -32005}, []int{reply.Status, reply.Error.Code})
	require.Equal(t, "1", string(reply.ID))
	require.Positive(t, reply.Error.Data.RetryAfter)
	require.Equal(t, strconv.Itoa(reply.Error.Data.RetryAfter), reply.Header.Get("Retry-After"))
	require.Contains(t, reply.Error.Message, "retry_after")
	require.Equal(t, http.StatusOK, post(t, newHost(t, s).Client, listTools).Status)
}
