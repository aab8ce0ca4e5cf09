package billing

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

// HeldFee is a flagged settlement that waits for an operator's decision.
type HeldFee struct {
	WorkspaceID uuid.UUID      `json:"workspace_id"`
	Workspace   string         `json:"workspace"`
	PlanID      string         `json:"plan_id"`
	Fee         pricing.Micros `json:"fee_micros"`
	HeldAt      time.Time      `json:"held_at"`
}

// Review is the queue of held fees of all workspaces. It needs no Stripe key.
type Review struct{ DB *postgres.DB }

// List returns the queue, oldest first.
func (r Review) List(ctx context.Context) ([]HeldFee, error) {
	return postgres.Rows[HeldFee](ctx, r.DB, postgres.NoTenant, "SELECT * FROM billing_held_fees() ORDER BY held_at, plan_id")
}

// Approve bills a held fee as if it had not been flagged.
func (r Review) Approve(ctx context.Context, planID string) (HeldFee, error) {
	return r.decide(ctx, planID, func(book ledger.Book) error {
		terms, _, err := readAdmission(ctx, book)
		if err != nil {
			return err
		}
		return terms.bill(ctx, book)
	})
}

// Waive cancels a held fee.
func (r Review) Waive(ctx context.Context, planID string) (HeldFee, error) {
	return r.decide(ctx, planID, func(book ledger.Book) error { return book.Waive(ctx) })
}

func (r Review) decide(ctx context.Context, planID string, decision func(ledger.Book) error) (HeldFee, error) {
	notHeld := fault.New(fault.NotFound, "plan %.60q has no fee waiting for review; see `elis billing review list`", planID)
	queue, err := r.List(ctx)
	if err != nil {
		return HeldFee{}, err
	}
	i := slices.IndexFunc(queue, func(h HeldFee) bool { return h.PlanID == planID })
	if i < 0 {
		return HeldFee{}, notHeld
	}
	held := queue[i]
	err = r.DB.Tx(ctx, held.WorkspaceID, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT FROM plans WHERE id = $1 FOR UPDATE", planID); err != nil {
			return err
		}
		// Another decision, or measured usage, may have come between the list and the lock.
		book := ledger.Book{Tx: tx, Workspace: held.WorkspaceID, PlanID: planID}
		balances, err := book.Balances(ctx)
		if err != nil {
			return err
		}
		if held.Fee = -balances[ledger.Held]; held.Fee == 0 {
			return notHeld
		}
		return decision(book)
	})
	return held, err
}
