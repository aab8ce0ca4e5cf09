package usage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/hosts/client"
)

// batchRows keeps a post well under the server's 1 MiB.
const batchRows = 1000

// post sends the rows plan by plan. A post replaces a ticket's earlier rows,
// so one ticket's rows are never split between two.
func post(ctx context.Context, c client.Client, rows []client.Usage) error {
	slices.SortStableFunc(rows, func(a, b client.Usage) int { return cmp.Compare(a.Ticket, b.Ticket) })
	var failures error
	for len(rows) > 0 {
		plan := planOf(rows[0].Ticket)
		n := 1
		for n < len(rows) && (rows[n].Ticket == rows[n-1].Ticket || n < batchRows && planOf(rows[n].Ticket) == plan) {
			n++
		}
		if err := c.PostUsage(ctx, plan, rows[:n]); fault.Is(err, fault.InvalidToken) {
			return err
		} else if err != nil {
			failures = errors.Join(failures, err)
		}
		rows = rows[n:]
	}
	return failures
}
