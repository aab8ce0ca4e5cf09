package settlement

import (
	"context"
	"time"

	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
)

// Correct applies usage that was measured after a plan settled. Reports and
// learning follow it; the fee can only fall; the answer that the host got stays.
func (b Books) Correct(ctx context.Context, terms planrun.Terms, call plan.Call) (reply plan.Reply, err error) {
	calibrate, err := b.Outcomes.Calibration(ctx, terms)
	if err != nil {
		return reply, err
	}
	err = b.Plans.Lock(ctx, terms.Ref, func(row planstore.Locked) error {
		p, err := row.State(ctx)
		if err != nil {
			return err
		}
		var next *plan.Plan
		if next, reply = p.Apply(call, time.Now()); next == p {
			return nil
		}
		t, err := b.record(ctx, row, next, calibrate)
		if err != nil {
			return err
		}
		if tariff := row.Terms.Tariff; tariff.Mode == ledger.On && t.priced {
			if err := book(row).Lower(ctx, t.saved().Share(tariff.Share)); err != nil {
				return err
			}
		}
		return row.Save(ctx, next)
	})
	return reply, err
}
