package billing

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

// ChargeRef names a charge.
type ChargeRef struct {
	Workspace uuid.UUID `json:"workspace"`
	ID        uuid.UUID `json:"id"`
}

// WorkflowID is the id of the charge's workflow, across all its runs.
func (r ChargeRef) WorkflowID() string { return "charge-" + r.ID.String() }

// charge is a pending charge.
type charge struct {
	ChargeRef
	Cents    int64
	Customer string
	Card     string
	Intent   string
	Round    int
}

func (c *charge) idempotencyKey(step string) *string {
	return new(fmt.Sprintf("elis-%s-%s-%d", c.ID, step, c.Round))
}

// pending returns the workspace's one pending charge, or nil.
func (s *Service) pending(ctx context.Context, workspace uuid.UUID) (*charge, error) {
	found, err := postgres.Rows[charge](ctx, s.db, workspace,
		"SELECT workspace_id, id, cents, customer, card, intent, round FROM billing_charges WHERE state = 'pending'")
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// keepIntent makes an intent the charge's own, unless it has one or has ended. It reports whether the intent is now the charge's.
func (s *Service) keepIntent(ctx context.Context, c *charge, intent string) (bool, error) {
	kept, err := postgres.Rows[struct{ ID uuid.UUID }](ctx, s.db, c.Workspace,
		"UPDATE billing_charges SET intent = $2 WHERE id = $1 AND state = 'pending' AND intent IN ('', $2) RETURNING id", c.ID, intent)
	return len(kept) == 1, err
}

// markDeclined puts the account back to needing a card, unless it has another by now.
func (s *Service) markDeclined(ctx context.Context, c *charge, why string) error {
	return s.db.Batch(ctx, c.Workspace, func(b *pgx.Batch) {
		b.Queue("UPDATE billing_accounts SET declined_card = card, decline_reason = $2 WHERE card = $1", c.Card, why)
		b.Queue("UPDATE billing_charges SET reason = $2 WHERE id = $1 AND state = 'pending'", c.ID, why)
	})
}

// markFailed ends a charge that can take no money: its intent is cancelled, or it has none. The debt stays in the ledger.
func (s *Service) markFailed(ctx context.Context, c *charge, why string) error {
	return s.exec(ctx, c.Workspace, `
		UPDATE billing_charges SET state = 'failed', reason = coalesce(nullif(reason, ''), $3)
		WHERE id = $1 AND intent = $2 AND state = 'pending'`, c.ID, c.Intent, why)
}

// markPaid ends a charge and enters its payment together, under the lock that opening the next charge takes.
func (s *Service) markPaid(ctx context.Context, c *charge) error {
	return s.db.Tx(ctx, c.Workspace, func(tx pgx.Tx) error {
		if _, err := lockAccount(ctx, tx, c.Workspace); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "UPDATE billing_charges SET state = 'paid', reason = '' WHERE id = $1", c.ID); err != nil {
			return err
		}
		return ledger.Collect(ctx, tx, c.Workspace, c.ID, pricing.Micros(c.Cents)*cent)
	})
}
