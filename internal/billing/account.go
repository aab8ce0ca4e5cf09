package billing

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

// account is a workspace's standing with Stripe. The zero value is a free account that never had a card.
type account struct {
	Customer  string
	Card      string
	CardLabel string
	HadCard   bool
	// Paid says that there is a card, and that it has not been declined.
	Paid bool
	// Declined is Stripe's reason for declining this card.
	Declined string
}

const selectAccount = `
	SELECT customer, card, card_label, had_card, paid, CASE card WHEN declined_card THEN decline_reason ELSE '' END FROM billing_accounts`

func one[T any](ctx context.Context, tx pgx.Tx, sql string, args ...any) (T, error) {
	rows, _ := tx.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[T])
}

func readAccount(ctx context.Context, tx pgx.Tx) (account, error) {
	a, err := one[account](ctx, tx, selectAccount)
	if errors.Is(err, pgx.ErrNoRows) {
		return account{}, nil
	}
	return a, err
}

// lockAccount holds the workspace's account until the transaction ends. Where a plan's row is locked too, that comes first.
func lockAccount(ctx context.Context, tx pgx.Tx, workspace uuid.UUID) (account, error) {
	if _, err := tx.Exec(ctx, "INSERT INTO billing_accounts (workspace_id) VALUES ($1) ON CONFLICT DO NOTHING", workspace); err != nil {
		return account{}, err
	}
	return one[account](ctx, tx, selectAccount+" FOR UPDATE")
}

// Paid reports whether a workspace has the paid features. Where nothing is charged, every workspace has.
func (s *Service) Paid(ctx context.Context, w access.Workspace) (bool, error) {
	if s == nil || w.Sample {
		return true, nil
	}
	found, err := postgres.Rows[account](ctx, s.db, w.ID, selectAccount)
	return len(found) == 1 && found[0].Paid, err
}

// borne is how much of the workspace's fees Due, Held or Card bears. Below zero it is a credit.
func borne(ctx context.Context, tx pgx.Tx, by ledger.Account) (sum pricing.Micros, err error) {
	// The list repeats the predicate of the partial index, so that a prepared plan can use it.
	err = tx.QueryRow(ctx, `SELECT -coalesce(sum(micros), 0)::bigint FROM ledger_entries WHERE account = $1 AND account IN ('due', 'held', 'card')`,
		by).Scan(&sum)
	return sum, err
}

// allowanceUsed counts what a month's free plans were excused, and what they may yet be:
// their open reservations and their held fees. It leaves out the plan named by except.
func allowanceUsed(ctx context.Context, tx pgx.Tx, month time.Time, except string) (sum pricing.Micros, err error) {
	err = tx.QueryRow(ctx, `
		SELECT coalesce(sum(CASE account WHEN 'reserved' THEN micros ELSE -micros END), 0)::bigint
		FROM billing_plans JOIN ledger_entries USING (workspace_id, plan_id)
		WHERE allowance_micros > 0 AND month = $1 AND plan_id <> $2 AND account IN ('reserved', 'held', 'allowance')`,
		month, except).Scan(&sum)
	return sum, err
}

func thisMonth() time.Time {
	year, month, _ := time.Now().UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

func nextReset() string { return thisMonth().AddDate(0, 1, 0).Format(time.DateOnly) }
