package ledger

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Book is one plan's part of the ledger, within a transaction.
type Book struct {
	Tx        pgx.Tx
	Workspace uuid.UUID
	PlanID    string
}

// Reserve sets an amount aside. Only a plan's first reservation counts.
func (b Book) Reserve(ctx context.Context, amount pricing.Micros) error {
	return b.move(ctx, "reserve", "customer", "reserved", amount)
}

// Settle releases the reservation, if there is one, and charges what fee makes
// of it, which may be more. Only a plan's first settlement counts.
func (b Book) Settle(ctx context.Context, fee func(reserved pricing.Micros) pricing.Micros) error {
	var reserved *pricing.Micros
	err := b.Tx.QueryRow(ctx, `SELECT sum(micros)::bigint FROM ledger_entries WHERE plan_id = $1 AND movement = 'reserve' AND account = 'reserved'`,
		b.PlanID).Scan(&reserved)
	if err != nil || reserved == nil {
		return err
	}
	if err := b.move(ctx, "release", "reserved", "customer", *reserved); err != nil {
		return err
	}
	return b.move(ctx, "charge", "customer", "fees", fee(*reserved))
}

// move writes both entries in one statement, so that they cannot be unbalanced.
func (b Book) move(ctx context.Context, movement, from, to string, amount pricing.Micros) error {
	_, err := b.Tx.Exec(ctx, `
		INSERT INTO ledger_entries (workspace_id, plan_id, movement, account, micros)
		VALUES ($1, $2, $3, $4, -$6::bigint), ($1, $2, $3, $5, $6) ON CONFLICT DO NOTHING`,
		b.Workspace, b.PlanID, movement, from, to, int64(amount))
	return err
}
