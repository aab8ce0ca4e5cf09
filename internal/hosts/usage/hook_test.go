package usage

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/client"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

const testPlan = "p123456789012345"

var measured = []hosts.Host{hosts.ClaudeCode, hosts.Codex, hosts.GeminiCLI, hosts.Copilot}

// rig is a connected host with a copy of its fixtures, and the usage endpoint.
type rig struct {
	t           *testing.T
	host        hosts.Host
	home        string
	connections string
	server      *httptest.Server

	mu     sync.Mutex
	status int
	posts  int
	rows   map[string][]client.Usage
}

func newRig(t *testing.T, host hosts.Host) *rig {
	r := &rig{t: t, host: host, home: t.TempDir(), status: http.StatusOK, rows: map[string][]client.Usage{}}
	require.NoError(t, os.CopyFS(r.home, os.DirFS(filepath.Join("testdata", string(host)))))
	t.Setenv("COPILOT_HOME", filepath.Join(r.home, "copilot"))
	r.server = httptest.NewServer(r)
	t.Cleanup(r.server.Close)

	r.connections = filepath.Join(t.TempDir(), "connections.json")
	list := connection.List{
		{Host: host, Project: "/project", URL: r.server.URL, UsageKey: "usage-key"},
		{Host: host, Project: "/another", URL: r.server.URL, UsageKey: "another-key"},
	}
	require.NoError(t, os.WriteFile(r.connections, []byte(list.Text()), 0o600))
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	assert.Equal(r.t, "Bearer usage-key", req.Header.Get("Authorization"))
	var body struct{ Usage []client.Usage }
	dec := json.NewDecoder(req.Body)
	dec.DisallowUnknownFields()
	assert.NoError(r.t, dec.Decode(&body))
	r.posts++
	for _, u := range body.Usage {
		assert.Equal(r.t, "/api/v1/plans/"+planOf(u.Ticket)+"/usage", req.URL.Path)
		delete(r.rows, u.Ticket)
	}
	for _, u := range body.Usage {
		r.rows[u.Ticket] = append(r.rows[u.Ticket], u)
	}
	w.WriteHeader(r.status)
}

// events returns the three executors' events and the finish's.
func (r *rig) events() (stops []string, finish string) {
	b, err := os.ReadFile(filepath.Join(r.home, "events.jsonl"))
	require.NoError(r.t, err)
	all := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(b), "$HOME", r.home)), "\n")
	require.Len(r.t, all, 4)
	return all[:3], all[3]
}

func (r *rig) served() map[string][]client.Usage {
	rows := map[string][]client.Usage{}
	require.NoError(r.t, eachLine(filepath.Join(r.home, "served.jsonl"), func(u client.Usage) bool {
		rows[u.Ticket] = append(rows[u.Ticket], u)
		return true
	}))
	require.Len(r.t, rows, 4)
	return rows
}

// hook returns what the hook wrote to stderr.
func (r *rig) hook(event string) string {
	var stdout, stderr strings.Builder
	Hook(r.t.Context(), string(r.host), r.connections, strings.NewReader(event), &stdout, &stderr)
	assert.Equal(r.t, "{}\n", stdout.String())
	return stderr.String()
}

// rewrite changes every record that the host wrote.
func (r *rig) rewrite(change func(path string, content []byte) []byte) {
	require.NoError(r.t, filepath.WalkDir(r.home, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Dir(path) == r.home {
			return err
		}
		b, err := os.ReadFile(path)
		require.NoError(r.t, err)
		return os.WriteFile(path, change(path, b), 0o600)
	}))
}

func forEachHost(t *testing.T, test func(*testing.T, *rig)) {
	for _, host := range measured {
		t.Run(string(host), func(t *testing.T) { test(t, newRig(t, host)) })
	}
}

func TestEachStoppedExecutorPostsWhatTheModelServedIt(t *testing.T) {
	forEachHost(t, func(t *testing.T, r *rig) {
		stops, _ := r.events()
		assert.Empty(t, r.hook(stops[2]))
		assert.Len(t, r.rows, 1, "only the executor that stopped is posted")
		assert.Empty(t, r.hook(stops[0])+r.hook(stops[1]))
		assert.Equal(t, r.served(), r.rows)
	})
}

func TestFinishSweepsUpEveryExecutor(t *testing.T) {
	forEachHost(t, func(t *testing.T, r *rig) {
		_, finish := r.events()
		assert.Empty(t, r.hook(strings.ReplaceAll(finish, testPlan, "p999999999999999")))
		assert.Zero(t, r.posts, "another plan's finish leaves this one alone")
		assert.Empty(t, r.hook(finish))
		assert.Equal(t, r.served(), r.rows)
		assert.Equal(t, 1, r.posts)
	})
}

func TestUntidyRecordsGiveTheSameRows(t *testing.T) {
	forEachHost(t, func(t *testing.T, r *rig) {
		r.rewrite(func(_ string, b []byte) []byte {
			huge := fmt.Sprintf("{\"type\":\"note\",\"text\":%q}\n", strings.Repeat("x", 1<<20))
			return []byte("\ufeff" + strings.ReplaceAll(string(b), "\n", "\r\n\r\n") + huge + "not JSON\n[1]\n" + `{"type":"assistant","mess`)
		})
		_, finish := r.events()
		assert.Empty(t, r.hook(finish))
		assert.Equal(t, r.served(), r.rows)
	})
}

func TestHookWaitsForABufferedRecord(t *testing.T) {
	for _, host := range []hosts.Host{hosts.ClaudeCode, hosts.Copilot} {
		r := newRig(t, host)
		whole := map[string][]byte{}
		r.rewrite(func(path string, b []byte) []byte {
			whole[path] = b
			return b[:len(b)/3]
		})
		stops, _ := r.events()
		var e event
		require.NoError(t, json.Unmarshal([]byte(stops[2]), &e))

		rows, err := collect(func(e event) ([]*record, error) {
			defer r.rewrite(func(path string, _ []byte) []byte { return whole[path] })
			return readers[host](e)
		}, e)
		require.NoError(t, err)
		assert.Equal(t, r.served()["elis:"+testPlan+":d:1"], rows)
	}
}

func TestCodexUsageWrittenAfterItsToolFinishedStaysWithItsTicket(t *testing.T) {
	r := newRig(t, hosts.Codex)
	swaps := 0
	r.rewrite(func(_ string, b []byte) []byte {
		lines := bytes.Split(b, []byte("\n"))
		for i := 1; i < len(lines); i++ {
			if bytes.Contains(lines[i], []byte("McpToolCall")) && bytes.Contains(lines[i-1], []byte("token_usage_record")) {
				lines[i-1], lines[i] = lines[i], lines[i-1]
				swaps++
			}
		}
		return bytes.Join(lines, []byte("\n"))
	})
	require.Positive(t, swaps)
	_, finish := r.events()
	assert.Empty(t, r.hook(finish))
	assert.Equal(t, r.served(), r.rows)
}

func TestSubagentsWithoutATicketPostNothing(t *testing.T) {
	forEachHost(t, func(t *testing.T, r *rig) {
		r.rewrite(func(_ string, b []byte) []byte {
			return []byte(strings.NewReplacer(cursorTool, "read_notes", `"elis:p`, `"Review the work of elis:p`).Replace(string(b)))
		})
		_, finish := r.events()
		assert.Empty(t, r.hook(finish))
		assert.Zero(t, r.posts)
	})
}

func TestARecordInAnUnknownFormatIsReported(t *testing.T) {
	forEachHost(t, func(t *testing.T, r *rig) {
		r.rewrite(func(_ string, b []byte) []byte {
			return []byte(strings.NewReplacer(`"usage"`, `"spent"`, `"tokens"`, `"spent"`).Replace(string(b)))
		})
		stops, _ := r.events()
		assert.Contains(t, r.hook(stops[0]), "no token counts that Elis can read")
		assert.Zero(t, r.posts)
	})
}

func TestAFailureIsLeftForDoctorUntilAPostSucceeds(t *testing.T) {
	r := newRig(t, hosts.ClaudeCode)
	_, finish := r.events()
	log := connection.FailurePath(r.connections, r.host)

	r.status = http.StatusUnauthorized
	assert.Contains(t, r.hook(finish), "wrong or revoked")
	assert.FileExists(t, log)

	r.status = http.StatusOK
	assert.Empty(t, r.hook(finish))
	assert.NoFileExists(t, log)
}

func TestHookNamesWhatWentWrongAndCarriesOn(t *testing.T) {
	r := newRig(t, hosts.Codex)
	stops, _ := r.events()
	assert.Contains(t, r.hook(""), "expected Codex's hook event as JSON")
	assert.Contains(t, r.hook(`{"agent_transcript_path":"missing.jsonl"}`), "missing.jsonl")
	r.server.Close()
	assert.Contains(t, r.hook(stops[0]), "connection refused")
	require.NoError(t, os.Remove(r.connections))
	assert.Contains(t, r.hook(stops[0]), "run `elis connect codex`")
	r.host = "vim"
	assert.Contains(t, r.hook(stops[0]), `unknown host "vim"`)
}

func TestHookGivesUpOnAHostThatNeverWrites(t *testing.T) {
	stdin, host := io.Pipe()
	defer func() { _ = host.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	var stderr strings.Builder
	Hook(ctx, "codex", filepath.Join(t.TempDir(), "connections.json"), stdin, io.Discard, &stderr)
	assert.Contains(t, stderr.String(), "gave up")
}

func TestBatchesKeepEachTicketWholeAndEachPlanApart(t *testing.T) {
	r := newRig(t, hosts.Codex)
	var rows []client.Usage
	for i := range 4 * 700 {
		plan := []string{testPlan, testPlan, testPlan, "p999999999999999"}[i%4]
		rows = append(rows, client.Usage{Ticket: fmt.Sprintf("elis:%s:%d:1", plan, i%4), InputTokens: 1})
	}
	require.NoError(t, post(t.Context(), client.Client{URL: r.server.URL, Key: "usage-key"}, rows))
	assert.Equal(t, 3, r.posts)
	require.Len(t, r.rows, 4)
	for _, kept := range r.rows {
		assert.Len(t, kept, 700)
	}
}
