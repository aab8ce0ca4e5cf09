package ledger

import (
	"context"
	"fmt"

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
	return b.move(ctx, "reserve", Customer, Reserved, amount)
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
	if err := b.move(ctx, "release", Reserved, Customer, *reserved); err != nil {
		return err
	}
	return b.move(ctx, "charge", Customer, Fees, fee(*reserved))
}

func (b Book) move(ctx context.Context, movement string, from, to Account, amount pricing.Micros) error {
	return b.post(ctx, movement, "", Balances{from: -amount, to: amount})
}

// post writes a movement's entries in one statement, so that they cannot be unbalanced.
// A movement that is already there stands, even if it names other accounts.
func (b Book) post(ctx context.Context, movement, ref string, entries Balances) error {
	var (
		accounts []string
		amounts  []int64
		sum      pricing.Micros
	)
	for account, amount := range entries {
		accounts, amounts, sum = append(accounts, string(account)), append(amounts, int64(amount)), sum+amount
	}
	if sum != 0 {
		return fmt.Errorf("the %s movement of plan %q is out of balance by %d micro-dollars", movement, b.PlanID, sum)
	}
	_, err := b.Tx.Exec(ctx, `
		INSERT INTO ledger_entries (workspace_id, plan_id, movement, ref, account, micros)
		SELECT $1, nullif($2, ''), $3, $4, account, micros FROM unnest($5::text[], $6::bigint[]) AS entry (account, micros)
		WHERE NOT EXISTS (SELECT FROM ledger_entries WHERE plan_id = $2 AND movement = $3 AND ref = $4)
		ON CONFLICT DO NOTHING`,
		b.Workspace, b.PlanID, movement, ref, accounts, amounts)
	return err
}
