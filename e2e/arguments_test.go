package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/tools"
)

// transcript runs four calls and returns their replies, without the plan's id.
func transcript(t *testing.T, start, submit, next, finish string) []string {
	h := newHost(t, shared)
	var replies []string
	for i, arguments := range []string{start, submit, next, finish} {
		body, err := h.raw([]string{tools.Start, tools.Submit, tools.Next, tools.Finish}[i], arguments)
		require.NoError(t, err, arguments)
		if i == 0 {
			var quote cursor.Quote
			require.NoError(t, json.Unmarshal(body, &quote))
			h.id = args.ID(quote.PlanID)
		}
		replies = append(replies, strings.ReplaceAll(string(body), string(h.id), "$PLAN"))
	}
	return replies
}

func TestArgumentsAsModelsSendThemGiveTheSameResult(t *testing.T) {
	clean := transcript(t,
		`{"goal":"Ship it","speed_mode":"thorough","host_billing":"api","constraints":{"no_store":true,"max_cost_usd":5}}`,
		`{"plan_id":"$PLAN","begin":true,"tasks":[{"id":"1","title":"A","kind":"search","complexity":"low","verify":"ls"},{"id":"2","title":"B","depends_on":["1"]}]}`,
		`{"plan_id":"$PLAN","graph_revision":1,"results":[{"task_id":"1","status":"ok","summary":"s","evidence":["e"],
			"usage":{"model":"claude-haiku-4-5","input_tokens":1000,"output_tokens":50,"duration_ms":60000}}]}`,
		`{"plan_id":"$PLAN","final_answer":"Done","feedback":{"rating":1},"store":false}`)
	messy := transcript(t,
		`{"goal":"Ship it","speedMode":"Thorough","host_billing":"API","chain_hint":null,"host_models":{},"wait_for_previous":true,
			"constraints":"{\"no_store\":\"true\",\"max_cost_usd\":\"5\"}"}`,
		`{"plan_id":" $PLAN ","begin":"True","delegate":null,
			"tasks":"[{\"id\":1,\"title\":\"A\",\"kind\":\"SEARCH\",\"complexity\":\"Low\",\"verify\":\"ls\",\"depends_on\":null},{\"id\":2.0,\"title\":\"B\",\"dependencies\":1}]"}`,
		`{"plan_id":"$PLAN","graph_revision":"1","replan_request":null,"previous_result":"","results":{"task_id":1,"status":"OK","summary":"s","error":null,"evidence":"e",
			"usage":"{\"model\":\"claude-haiku-4-5\",\"input_tokens\":\"1000\",\"output_tokens\":50.0,\"duration_ms\":\"60000\"}"}}`,
		`"{\"plan_id\":\"$PLAN\",\"final_answer\":\"Done\",\"feedback\":{\"rating\":\"1\"},\"store\":\"false\"}"`)
	require.Equal(t, clean, messy)
	require.NotContains(t, strings.Join(clean, ""), "warnings")
}

func TestIgnoredAndClippedPartsAreNamed(t *testing.T) {
	h := newHost(t, shared)
	h.begin("a", "b:a")
	body, err := h.raw(tools.Next, fmt.Sprintf(`{"plan_id":"$PLAN","colour":"red",
		"results":[{"task_id":"a","status":"ok","output":"x","summary":"start\u0000%s","evidence":["kept",{"exit":0}]}]}`, strings.Repeat("語", 20_000)))
	require.NoError(t, err)
	var reply cursor.Reply
	require.NoError(t, json.Unmarshal(body, &reply))
	for _, named := range []string{"colour", "output", "task a: the report passed 16 KB"} {
		require.Contains(t, strings.Join(reply.List, "\n"), named)
	}
	require.True(t, strings.HasPrefix(reply.NextTask.Inputs[0].Summary, "start\x00語語"))
}

// Promise 4: a refused call changes nothing.
func TestPromiseRefusedCallChangesNothing(t *testing.T) {
	h := newHost(t, shared)
	const bad, limit = fault.InvalidArguments, fault.LimitExceeded
	h.refused(tools.Start, `{}`, bad, "goal is required")
	h.refused(tools.Start, `{"goal":" "}`, bad, "goal is empty")
	h.refused(tools.Start, `{"goal":"`+strings.Repeat("x", 33<<10)+`"}`, limit, "goal is 33792 bytes; the limit is 32768")
	h.refused(tools.Start, `{"goal":"g","constraints":{"no_stor":true}}`, bad, "constraints.no_stor is not known")
	h.refused(tools.Start, `{"goal":"g","constraints":{"max_cost_usd":-1}}`, bad, "max_cost_usd")
	h.refused(tools.Start, `{"goal":"g","speed_mode":"warp"}`, bad, "use one of instant, fast, balanced, thorough")
	db := superuser(t, shared)
	require.Zero(t, scalar[int](t, db, "SELECT count(*) FROM plans WHERE workspace_id = $1", h.Workspace.ID))

	h.start(cursor.StartArgs{})
	h.refused(tools.Next, `{"plan_id":"$PLAN"}`, plan.TasksRequired, "submit_elis_task_plan")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[]}`, plan.InvalidGraph, "at least one task")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":"[{"}`, bad, "tasks must be a list")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":1}]}`, plan.InvalidGraph, "needs a title or a description")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":1,"title":"a"},{"id":2,"title":"b","depends_on":["28.1"]}]}`, plan.InvalidGraph, `"28.1" (it probably means "1")`)
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":1,"title":"`+strings.Repeat("x", 17<<10)+`"}]}`, limit, "tasks[0]")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":`+string(args.Encode(graph(flat(501)...)))+`}`, limit, "the limit is 500")
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":"`+strings.Repeat("x", 3<<20)+`"}`, limit, "1 MiB")

	h.submit(cursor.SubmitArgs{Tasks: graph("a", "b:a")})
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[{"task_id":"a","status":"ok"}]}`, plan.NotBegun, "only plan_id")
	before := h.next(cursor.NextArgs{})
	const books = "SELECT json_build_array(state, (SELECT json_agg(e) FROM ledger_entries e WHERE plan_id = $1))::text FROM plans WHERE id = $1"
	booksBefore := scalar[string](t, db, books, h.id)
	good := `{"task_id":"a","status":"ok"}`
	h.refused(tools.Submit, `{"plan_id":"$PLAN","tasks":[{"id":"z","title":"z"}]}`, plan.AlreadySubmitted, "replan_request")
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[`+good+`,{"task_id":"b","status":"maybe"}]}`, bad, "results[1].status")
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[`+good+`],"graph_revision":7}`, plan.StaleRevision, "is 1, not 7")
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[`+good+`],"replan_request":{"proposed_tasks":[{"id":"b","title":"b"}]}}`, plan.InvalidGraph, "duplicate id")
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[`+good+`],"release":["elis:$PLAN:a:9"]}`, plan.UnknownTicket, "never issued")
	h.refused(tools.Next, `{"results":[`+good+`]}`, bad, "plan_id is required")
	h.refused(tools.Next, `{"ticket":"a:1"}`, bad, "elis:<plan_id>:<task_id>:<attempt>")
	h.refused(tools.Next, `{"plan_id":"$PLAN","ticket":"elis:p000000000000000:a:1"}`, bad, "belongs to plan")
	h.refused(tools.Next, `{"plan_id":"no\u0000such"}`, fault.PlanNotFound, "no plan")
	h.refused(tools.Finish, `{"plan_id":"$PLAN","final_answer":"x","feedback":{"rating":5}}`, bad, "1 or -1")
	h.refused(tools.Finish, `{"plan_id":"$PLAN","final_answer":"x","graph_revision":7,"results":[`+good+`]}`, plan.StaleRevision, "is 1, not 7")
	require.Equal(t, booksBefore, scalar[string](t, db, books, h.id))
	require.Equal(t, before, h.next(cursor.NextArgs{}))

	require.Equal(t, "completed", h.finish(ok(*h.report(ok(*before.NextTask)).NextTask)).Outcome)
	require.Equal(t, 6, scalar[int](t, db, "SELECT count(*) FROM plan_texts WHERE plan_id = $1", h.id), "only the goal, two tasks, two reports and the answer are kept")
}
