package mcpclient

import (
	"context"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tools"
)

// Start calls start_elis_token_saver_plan.
func (c Client) Start(ctx context.Context, a cursor.StartArgs) (cursor.Quote, error) {
	return Call[cursor.Quote](ctx, c, tools.Start, a)
}

// Submit calls submit_elis_task_plan.
func (c Client) Submit(ctx context.Context, a cursor.SubmitArgs) (cursor.Submitted, error) {
	return Call[cursor.Submitted](ctx, c, tools.Submit, a)
}

// Next calls get_next_elis_task.
func (c Client) Next(ctx context.Context, a cursor.NextArgs) (cursor.Reply, error) {
	return Call[cursor.Reply](ctx, c, tools.Next, a)
}

// Finish calls finish_elis_plan.
func (c Client) Finish(ctx context.Context, a cursor.FinishArgs) (settlement.Answer, error) {
	return Call[settlement.Answer](ctx, c, tools.Finish, a)
}
