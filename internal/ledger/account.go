package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Account is one side of a movement.
type Account string

// Reserved and Fees are positive. The other accounts say who bears a fee, and are negative.
const (
	Reserved Account = "reserved"
	Fees     Account = "fees"
	// Customer bears what is reserved, and the fees that are recorded but not billed.
	Customer Account = "customer"
	// Held bears the fees that wait for an operator's decision.
	Held Account = "held"
	// Allowance bears the fees that a free account is excused.
	Allowance Account = "allowance"
	// Due bears the fees to be collected. Above zero it is a credit.
	Due Account = "due"
	// Card bears what has been collected.
	Card Account = "card"
)

// Balances are sums of entries, by account.
type Balances map[Account]pricing.Micros

// Balances sums the plan's entries.
func (b Book) Balances(ctx context.Context) (Balances, error) {
	rows, err := b.Tx.Query(ctx, "SELECT account, sum(micros)::bigint FROM ledger_entries WHERE plan_id = $1 GROUP BY account", b.PlanID)
	if err != nil {
		return nil, err
	}
	var (
		account Account
		sum     pricing.Micros
	)
	all := Balances{}
	_, err = pgx.ForEachRow(rows, []any{&account, &sum}, func() error {
		all[account] = sum
		return nil
	})
	return all, err
}
