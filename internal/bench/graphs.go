package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/plan"
)

// graph is a real task graph, with what task-master-ai was recorded to need for it.
type graph struct {
	Goal       string          `json:"goal"`
	RawTasks   json.RawMessage `json:"tasks"`
	Oddities   []string        `json:"oddities"`
	TextTokens int             `json:"text_tokens"`
	TaskMaster struct {
		Turns, Write, Read int
	} `json:"task_master"`

	tasks []cursor.Task
}

func readGraphs(b *bench) (valid, invalid []graph, err error) {
	all, err := readRows[graph](b, "dags.jsonl")
	for _, g := range all {
		var a cursor.SubmitArgs
		if _, err := args.Decode(fmt.Appendf(nil, `{"plan_id":"p","tasks":%s}`, g.RawTasks), &a); err != nil {
			return nil, nil, err
		}
		if g.tasks = a.Tasks; slices.Contains(g.Oddities, "dangling_deps") {
			invalid = append(invalid, g)
		} else {
			valid = append(valid, g)
		}
	}
	return valid, invalid, err
}

// graphs runs every real graph in every style. The driver fails on a task that is early or missing from its wave.
func graphs(ctx context.Context, b *bench) error {
	valid, invalid, err := readGraphs(b)
	if err != nil {
		return err
	}
	tenant, err := b.server.NewTenant(ctx)
	if err != nil {
		return err
	}
	header("Style", "Graphs completed", "Time for all")
	for _, style := range harness.Styles {
		completed, start := 0, time.Now()
		for _, g := range valid {
			answer, err := harness.Drive(ctx, tenant.Client, style, g.Goal, g.tasks)
			if err != nil {
				return fmt.Errorf("%.40s, %s: %w", g.Goal, style, err)
			}
			if answer.Outcome == "completed" {
				completed++
			}
		}
		row("%s|%d of %d|%.1f s", style, completed, len(valid), time.Since(start).Seconds())
	}
	for _, g := range invalid {
		_, err := harness.Drive(ctx, tenant.Client, harness.Batched, g.Goal, g.tasks)
		if !fault.Is(err, plan.InvalidGraph) {
			return fmt.Errorf("an invalid graph got: %w", err)
		}
		fmt.Printf("\nRefused: %.150s…\n", err)
	}
	return nil
}
