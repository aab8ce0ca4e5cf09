package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tier"
)

// Per million tokens in and out these cost $1 and $5, $3 and $15, and $5 and $25.
var ladder = &cursor.HostModels{Nano: "claude-haiku-4-5", Small: "claude-sonnet-4-6", Frontier: "claude-opus-4-8"}

// host is a scripted main session with one plan at a time. Any refusal fails the test.
type host struct {
	harness.Tenant
	t  *testing.T
	id args.ID
}

func newHost(t *testing.T, s *harness.Server) *host {
	t.Helper()
	tenant, err := s.NewTenant(t.Context())
	require.NoError(t, err)
	return &host{Tenant: tenant, t: t}
}

func (h *host) ref() planrun.Ref { return planrun.Ref{Workspace: h.Workspace.ID, PlanID: string(h.id)} }

func (h *host) start(a cursor.StartArgs) cursor.Quote {
	h.t.Helper()
	if a.Goal == "" {
		a.Goal = "Ship the feature"
	}
	if a.HostModels == nil {
		a.HostModels = ladder
	}
	quote, err := h.Start(h.t.Context(), a)
	require.NoError(h.t, err)
	h.id = args.ID(quote.PlanID)
	return quote
}

func (h *host) submit(a cursor.SubmitArgs) cursor.Submitted {
	h.t.Helper()
	a.PlanID = h.id
	submitted, err := h.Submit(h.t.Context(), a)
	require.NoError(h.t, err)
	return submitted
}

// begin starts a plan of easy, checked tasks, each written as "id" or "id:dep,dep".
func (h *host) begin(tasks ...string) cursor.Reply {
	h.t.Helper()
	h.start(cursor.StartArgs{})
	return h.submit(cursor.SubmitArgs{Tasks: graph(tasks...), Begin: true}).Reply
}

func (h *host) next(a cursor.NextArgs) cursor.Reply {
	h.t.Helper()
	a.PlanID = h.id
	reply, err := h.Next(h.t.Context(), a)
	require.NoError(h.t, err)
	return reply
}

func (h *host) report(results ...cursor.Result) cursor.Reply {
	h.t.Helper()
	return h.next(cursor.NextArgs{Results: results})
}

func (h *host) finish(results ...cursor.Result) settlement.Answer {
	h.t.Helper()
	answer, err := h.Finish(h.t.Context(), cursor.FinishArgs{PlanID: h.id, FinalAnswer: "Done.", Results: results})
	require.NoError(h.t, err)
	return answer
}

// raw sends arguments as they are written, with $PLAN for the plan's id.
func (h *host) raw(tool, arguments string) (json.RawMessage, error) {
	return h.Raw(h.t.Context(), tool, json.RawMessage(strings.ReplaceAll(arguments, "$PLAN", string(h.id))))
}

// refused checks that a call gets this code, with a message that names the cause.
func (h *host) refused(tool, arguments string, code fault.Code, cause string) {
	h.t.Helper()
	_, err := h.raw(tool, arguments)
	require.Error(h.t, err, "%.200s", arguments)
	require.True(h.t, fault.Is(err, code), "%.200s\ngot %v, want %s", arguments, err, code)
	require.ErrorContains(h.t, err, cause)
}

func graph(tasks ...string) []cursor.Task {
	var all []cursor.Task
	for _, text := range tasks {
		id, deps, _ := strings.Cut(text, ":")
		task := cursor.Task{ID: args.ID(id), Title: "Task " + id, Kind: tier.Search, Complexity: tier.Low, Verify: "the check passes"}
		for dep := range strings.FieldsFuncSeq(deps, func(r rune) bool { return r == ',' }) {
			task.DependsOn = append(task.DependsOn, args.ID(dep))
		}
		all = append(all, task)
	}
	return all
}

func used(model string, input, output args.Count) *cursor.Usage {
	return &cursor.Usage{Model: model, InputTokens: &input, OutputTokens: &output}
}

// ok solves a task on its suggested model, for 100,000 tokens in and 10,000 out.
func ok(task cursor.ReadyTask) cursor.Result {
	return cursor.Result{
		Ticket: task.ExecutionHandoff.Ticket, Status: plan.OK, Summary: args.Text("did " + task.TaskID), Evidence: []args.Text{"it passed"},
		Usage: used(task.SuggestedHostModel, 100_000, 10_000),
	}
}

func failed(task cursor.ReadyTask) cursor.Result {
	r := ok(task)
	r.Status, r.Summary, r.Evidence, r.Error = plan.Failed, "", nil, args.Text("broke on "+task.Tier)
	return r
}

func readyIDs(reply cursor.Reply) []string {
	ids := []string{}
	for _, task := range reply.ReadyTasks {
		ids = append(ids, task.TaskID)
	}
	return ids
}
