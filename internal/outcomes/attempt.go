package outcomes

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

// Where an attempt's usage came from.
const (
	Measured = "measured"
	Reported = "reported"
	NoUsage  = "none"
)

// Attempt is one row. Its JSON keys are the table's columns.
type Attempt struct {
	Position int       `json:"position"`
	At       time.Time `json:"at"`
	Owner    string    `json:"owner"`
	// Task is the same for a task and for the recovery tasks that replaced it.
	Task      int `json:"task"`
	PlanTasks int `json:"plan_tasks"`
	tier.Traits
	// Depth counts the attempts that had already failed at the task.
	Depth int `json:"depth"`
	// Last marks one attempt of each task, so that tasks can be counted.
	Last bool      `json:"last"`
	Tier tier.Tier `json:"tier"`
	// Model is the one that ran. If none was named, it is the one suggested, and AsSuggested is nil.
	Model       string      `json:"model"`
	AsSuggested *bool       `json:"as_suggested"`
	Status      plan.Status `json:"status"`
	Source      string      `json:"source"`
	pricing.Tokens
	Priced   bool           `json:"priced"`
	Cost     pricing.Micros `json:"cost_micros"`
	Baseline pricing.Micros `json:"baseline_micros"`
	Overhead pricing.Micros `json:"overhead_micros"`
}

// Replace makes these the plan's attempts, within the transaction that holds its row.
func Replace(ctx context.Context, tx pgx.Tx, ref planrun.Ref, attempts []Attempt) error {
	type row struct {
		Workspace string `json:"workspace_id"`
		PlanID    string `json:"plan_id"`
		Attempt
	}
	rows := make([]row, len(attempts))
	for i := range attempts {
		rows[i] = row{ref.Workspace.String(), ref.PlanID, attempts[i]}
	}
	var b pgx.Batch
	b.Queue("DELETE FROM attempts WHERE plan_id = $1", ref.PlanID)
	b.Queue("INSERT INTO attempts SELECT * FROM json_populate_recordset(NULL::attempts, $1)", rows)
	return tx.SendBatch(ctx, &b).Close()
}
