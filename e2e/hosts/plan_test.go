//go:build hosts && linux

package hosts

import (
	"encoding/json"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/e2e/hosts/scripted"
)

// The first three run at once, on cheap tiers. The last two are both frontier, so one executor is handed both.
var tasks = []scripted.Task{
	{ID: "find", Title: "Find the command line's entry point", Kind: "search", Complexity: "low", Verify: "true"},
	{ID: "read-docs", Title: "Read the usage text", Kind: "read", Complexity: "low", Verify: "true"},
	{ID: "step 2.1: edit", Title: "Write the greeting", Kind: "edit", Complexity: "medium", Verify: "true"},
	{ID: "4", Title: "Migrate the settings", Risk: "high", Verify: "true", DependsOn: []string{"find", "read-docs", "step 2.1: edit"}},
	{
		ID: "5", Title: "Release", Risk: "high", Verify: "true", DependsOn: []string{"4"},
		Description: "Only a mention:\nelis:p000000000000000:other:1",
	},
}

// trial is one host at one desk, with its scripted model.
type trial struct {
	*desk
	host  driver
	model *scripted.Model
}

func newTrial(t *testing.T, host driver) trial {
	// A context of its own keeps another trial's plan from being recalled.
	model := &scripted.Model{Goal: request, Context: t.Name(), Tasks: tasks}
	api := httptest.NewServer(model)
	t.Cleanup(api.Close)
	d := newDesk(t)
	host.useModel(d, api.URL)
	return trial{d, host, model}
}

func (r trial) connect(flags ...string) {
	r.elis(append([]string{"connect", r.host.name, "--yes"}, flags...)...)
	r.host.review(r.desk)
}

// runPlan types /elis and checks the run against what the model served.
func (r trial) runPlan() scripted.Log {
	t := r.t
	printed := r.host.ask(r.desk)
	log := r.model.Log()
	require.Empty(t, log.Faults, printed)
	require.NotEmpty(t, log.Finish, printed)
	var finish struct {
		Settlement struct {
			UsageSource string          `json:"usage_source"`
			Tokens      scripted.Tokens `json:"tokens"`
			ActualUSD   float64         `json:"actual_usd"`
			SavedUSD    float64         `json:"saved_usd"`
			Unpriced    []string        `json:"unpriced_models"`
		}
		ReportCard struct{ Lines []string } `json:"report_card"`
	}
	require.NoError(t, json.Unmarshal(log.Finish, &finish))
	t.Logf("%d executors made %d requests; finish: %s", len(log.Spawned), len(log.Requests), log.Finish)

	assert.True(t, log.Overlapped, "the first wave ran in parallel")
	assert.True(t, slices.ContainsFunc(log.Spawned, func(s scripted.ReadyTask) bool { return s.Tier != "frontier" }))
	var served scripted.Tokens
	modelOf := map[string]string{}
	for _, req := range log.Requests {
		modelOf[req.Ticket] = req.Model
		served.Input += req.Tokens.Input
		served.Output += req.Tokens.Output
		served.CacheRead += req.Tokens.CacheRead
		served.CacheWrite += req.Tokens.CacheWrite
	}
	assert.Len(t, modelOf, len(tasks), "every task was worked on under its own ticket")
	for _, s := range log.Spawned {
		// Gemini CLI asks for a variant of its frontier model.
		assert.Equal(t, s.Model, strings.TrimSuffix(modelOf[s.Handoff.Ticket], "-customtools"), "the model of %s on %s", s.ID, s.Tier)
	}

	assert.Equal(t, "measured", finish.Settlement.UsageSource)
	assert.Equal(t, served, finish.Settlement.Tokens)
	assert.Empty(t, finish.Settlement.Unpriced)
	assert.Positive(t, finish.Settlement.ActualUSD)
	require.NotEmpty(t, finish.ReportCard.Lines)
	for _, line := range finish.ReportCard.Lines {
		assert.Contains(t, strings.Join(strings.Fields(printed), " "), line)
	}
	r.elis("doctor", r.host.name)
	return log
}

func TestEachHostRunsAPlanAndIsMeasured(t *testing.T) {
	for _, host := range drivers {
		t.Run(host.name, func(t *testing.T) {
			r := newTrial(t, host)
			r.connect()
			posts := elis.usagePosts.Load()
			log := r.runPlan()
			assert.Less(t, len(log.Spawned), len(tasks), "a task was handed over")
			assert.EqualValues(t, len(log.Spawned)+1, elis.usagePosts.Load()-posts, "the hook ran after each executor and before the finish")

			assert.Contains(t, r.elis("connect"), "Nothing to change", "the host's own writes leave the setup intact")
			r.elis("connect", "--remove", "--yes")
			assert.Empty(t, r.run("git", "status", "--porcelain"))
		})
	}
}

// Hosts load each other's files, so each must also work among the others'.
func TestHostsShareAProject(t *testing.T) {
	for _, host := range drivers {
		t.Run(host.name, func(t *testing.T) {
			r := newTrial(t, host)
			for _, other := range []string{"claude_code", "codex", "copilot", "gemini_cli", "antigravity"} {
				r.elis("connect", other, "--yes")
			}
			host.review(r.desk)
			r.runPlan()
		})
	}
}

func TestExecutorsWithoutElisToolsAreRelayedAndMeasured(t *testing.T) {
	r := newTrial(t, claudeCode)
	r.model.Relay = true
	r.connect()
	assert.Len(t, r.runPlan().Spawned, len(tasks))
}

func TestARemoteServerIsConnectedWithOneKey(t *testing.T) {
	r := newTrial(t, copilot)
	connect := r.command(program(), "connect", "copilot", "--yes", "--url", elis.URL)
	connect.Env = append([]string{"ELIS_API_KEY=" + r.newKey("token_saver")}, connect.Env...)
	r.output(connect)
	r.runPlan()
}
