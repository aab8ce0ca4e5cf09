package demo

import (
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/tier"
)

const (
	goal = "Add rate limiting to the orders API"
	// failsOnce is the task whose first attempt fails.
	failsOnce = "limiter"
)

var tasks = []cursor.Task{
	{ID: "routes", Title: "List the API's routes", Kind: tier.Search, Complexity: tier.Low, Verify: "every handler in the router is listed"},
	{ID: failsOnce, Title: "Write the token-bucket middleware", Kind: tier.Edit, Complexity: tier.Medium, Verify: "go test ./limit", DependsOn: []args.ID{"routes"}},
	{ID: "config", Title: "Add the limit to the configuration", Kind: tier.Edit, Complexity: tier.Low, Verify: "go test ./config", DependsOn: []args.ID{"routes"}},
	{ID: "docs", Title: "Document the 429 response", Kind: tier.Write, Complexity: tier.Low, Verify: "the docs build", DependsOn: []args.ID{"routes"}},
	{ID: "rollout", Title: "Turn it on for production", Kind: tier.Edit, Risk: tier.High, Verify: "the smoke test passes", DependsOn: []args.ID{failsOnce, "config", "docs"}},
}

// inputTokens is each task's made-up size.
var inputTokens = map[string]args.Count{"routes": 14_000, failsOnce: 46_000, "config": 18_000, "docs": 9_000, "rollout": 21_000}

// execute stands in for a subagent on the task's model.
func execute(task cursor.ReadyTask) cursor.Result {
	input := inputTokens[task.TaskID]
	result := cursor.Result{
		Ticket: task.ExecutionHandoff.Ticket, Status: plan.OK, Summary: "Done.", Evidence: []args.Text{args.Text(task.Verify)},
		Usage: &cursor.Usage{Model: task.SuggestedHostModel, InputTokens: &input, OutputTokens: new(input / 10), DurationMS: 4 * input},
	}
	if task.TaskID == failsOnce && task.PreviousError == "" {
		result.Status, result.Summary, result.Error = plan.Failed, "", "the burst test fails"
	}
	return result
}
