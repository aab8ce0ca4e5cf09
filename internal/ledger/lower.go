package ledger

import (
	"context"
	"fmt"
	"strconv"

	"github.com/elis-mcp/elis/internal/pricing"
)

// bearers are relieved in this order. The allowance is last, so that a fee which
// was excused never turns into a credit.
var bearers = []Account{Held, Customer, Due, Allowance}

// Lower brings a settled plan's net charge down to fee, and does nothing if it is
// already at or below that. A credit against money already collected offsets later fees.
func (b Book) Lower(ctx context.Context, fee pricing.Micros) error {
	if fee < 0 {
		return fmt.Errorf("the fee of plan %s cannot be lowered to %s, which is below zero", b.PlanID, fee)
	}
	balances, err := b.Balances(ctx)
	if err != nil || balances[Fees] <= fee {
		return err
	}
	left := balances[Fees] - fee
	entries := Balances{Fees: -left}
	for _, account := range bearers {
		if relief := min(left, -balances[account]); relief > 0 {
			entries[account] = relief
			left -= relief
		}
	}
	// The net charge only falls, so no two lowerings leave the same fee.
	return b.post(ctx, "lower", strconv.FormatInt(int64(fee), 10), entries)
}
