package ledger

import (
	"context"
	"maps"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Hold keeps a settled fee that is not billed yet for an operator's decision.
func (b Book) Hold(ctx context.Context) error {
	balances, err := b.Balances(ctx)
	if err != nil || balances[Fees] == 0 || balances[Customer] == 0 {
		return err
	}
	return b.move(ctx, "hold", Held, Customer, -balances[Customer])
}

// Waive takes a held fee back.
func (b Book) Waive(ctx context.Context) error {
	balances, err := b.Balances(ctx)
	if err != nil || balances[Held] == 0 {
		return err
	}
	return b.move(ctx, "waive", Fees, Held, -balances[Held])
}

// Bill makes a settled fee due, held or not, except for what is left of the allowance.
func (b Book) Bill(ctx context.Context, allowance pricing.Micros) error {
	balances, err := b.Balances(ctx)
	fee := -balances[Customer] - balances[Held]
	if err != nil || balances[Fees] == 0 || fee == 0 {
		return err
	}
	excused := min(fee, max(allowance, 0))
	entries := Balances{Customer: -balances[Customer], Held: -balances[Held], Allowance: -excused, Due: excused - fee}
	maps.DeleteFunc(entries, func(_ Account, amount pricing.Micros) bool { return amount == 0 })
	return b.post(ctx, "bill", "", entries)
}

// Collect records a workspace's payment. Only a charge's first record counts.
func Collect(ctx context.Context, tx pgx.Tx, workspace, charge uuid.UUID, amount pricing.Micros) error {
	return Book{Tx: tx, Workspace: workspace}.post(ctx, "collect", charge.String(), Balances{Card: -amount, Due: amount})
}
