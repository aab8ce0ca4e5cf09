package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tiktoken-go/tokenizer"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/tier"
	"github.com/elis-mcp/elis/internal/tools"
)

const (
	// outputWeight is the price of a written token, in read ones.
	outputWeight = 5
	// taskMasterTools is the size of task-master-ai 0.43.1's tools/list with its 7-tool set, in tokens.
	taskMasterTools = 1533
)

// meter sums what sessions write and read, in o200k tokens.
type meter struct {
	codec tokenizer.Codec
	// main is the main session's calls, and executors all the executors' calls.
	main, executors, spawns account
	bytes, tokens           int
}

type account struct{ turns, weighted int }

func (m *meter) count(text string) int {
	n, _ := m.codec.Count(text) // it fails only on a broken vocabulary
	return n
}

// observe counts a call as its arguments and its result.
func (m *meter) observe(_ string, arguments, result json.RawMessage) {
	var call struct{ Ticket string }
	to := &m.main
	if json.Unmarshal(arguments, &call) == nil && call.Ticket != "" {
		to = &m.executors
	}
	written, read := m.count(string(arguments)), m.count(string(result))
	to.turns, to.weighted = to.turns+1, to.weighted+outputWeight*written+read
	m.bytes, m.tokens = m.bytes+len(arguments)+len(result), m.tokens+written+read
	// An executor's first call has only its ticket, and means that the main session spawned it and will read its last line.
	if call.Ticket != "" && !strings.Contains(string(arguments), `"results"`) {
		spawn := fmt.Sprintf(`{"subagent_type":"elis-executor","model":"sonnet","description":"Elis task","prompt":%q}`, call.Ticket)
		m.spawns.turns++
		m.spawns.weighted += outputWeight*m.count(spawn) + m.count("ok: finished the task, and its check passed.")
	}
}

// overhead counts what Elis costs its host on real graphs, beside the figures recorded for task-master-ai.
func overhead(ctx context.Context, b *bench) error {
	valid, _, err := readGraphs(b)
	if err != nil {
		return err
	}
	tenant, err := b.server.NewTenant(ctx)
	if err != nil {
		return err
	}
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return err
	}
	res, err := tenant.Do(ctx, http.MethodPost, []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return err
	}
	toolList := (&meter{codec: codec}).count(string(res.Body))
	var peer account
	text := 0
	for _, g := range valid {
		text += g.TextTokens
		peer.turns += g.TaskMaster.Turns
		peer.weighted += outputWeight*(g.TaskMaster.Write-g.TextTokens) + g.TaskMaster.Read + taskMasterTools
	}
	header("Main session", "Weighted tokens", "Of task-master's", "Turns")
	row("task-master-ai, as recorded|%d|1.00|%d", peer.weighted, peer.turns)
	var m *meter
	for _, run := range []struct {
		name  string
		style harness.Style
		tasks func([]cursor.Task) []cursor.Task
	}{
		{"Elis, batched", harness.Batched, asWritten}, {"Elis, delegated", harness.Delegated, asWritten},
		{"Elis, delegated, each task with kind, complexity and verify", harness.Delegated, withTraits},
	} {
		m = &meter{codec: codec}
		client := tenant.Client
		client.Observe = m.observe
		for _, g := range valid {
			if _, err := harness.Drive(ctx, client, run.style, g.Goal, run.tasks(g.tasks)); err != nil {
				return err
			}
		}
		m.main.weighted += len(valid)*toolList - outputWeight*text
		row("%s|%d|%.2f|%d", run.name, m.main.weighted, float64(m.main.weighted)/float64(peer.weighted), m.main.turns)
	}
	fmt.Printf("\ntools/list is %d tokens, and calls run to %.1f bytes a token.\n\n", toolList, float64(m.bytes)/float64(m.tokens))
	return allSessions(ctx, tenant.Client, m, len(valid), toolList)
}

// allSessions adds to the last run what the comparison leaves out on both sides.
func allSessions(ctx context.Context, c mcpclient.Client, m *meter, plans, toolList int) error {
	texts := map[string]int{}
	for _, component := range []string{"rule", "agent", "command"} {
		manifest, err := mcpclient.Call[hosts.Manifest](ctx, c, tools.Setup, hosts.ManifestRequest{Hosts: []string{"claude_code"}, Components: []string{component}})
		if err != nil {
			return err
		}
		texts[component] = m.count(manifest.Files[0].Content)
	}
	parts := []struct {
		name   string
		tokens int
	}{
		{"the main session's calls, with mixed tiers", m.main.weighted},
		{"the rule and the command, once a plan", plans * (texts["rule"] + texts["command"])},
		{fmt.Sprintf("%d spawns", m.spawns.turns), m.spawns.weighted},
		{fmt.Sprintf("the executors' %d calls, briefs included", m.executors.turns), m.executors.weighted},
		{"the executor's text and tools/list, once a spawn", m.spawns.turns * (texts["agent"] + toolList)},
	}
	header("All sessions", "Weighted tokens")
	total := 0
	for _, part := range parts {
		row("%s|%d", part.name, part.tokens)
		total += part.tokens
	}
	row("in all, whatever model reads them|%d", total)
	return nil
}

func asWritten(tasks []cursor.Task) []cursor.Task { return tasks }

// withTraits declares made-up traits in rotation, which gives a mix of all three tiers.
func withTraits(tasks []cursor.Task) []cursor.Task {
	out := make([]cursor.Task, len(tasks))
	for i, t := range tasks {
		t.Kind, t.Complexity, t.Verify = kinds[i%len(kinds)], []tier.Level{tier.Medium, tier.Low, tier.High}[i%3], args.Text("go test ./...")
		out[i] = t
	}
	return out
}
