package billing

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"go.temporal.io/sdk/client"

	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
)

// Workflow is the name of the workflow that takes a ChargeRef and sees that charge to its end.
const Workflow = "charge"

// failurePause keeps a charge that failed through no fault of the card from being tried at every sweep.
const failurePause = time.Hour

// Run sweeps until the context ends. Replicas may all run it.
func (s *Service) Run(ctx context.Context) {
	if s == nil {
		return
	}
	for {
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("the sweep for fees to collect did not finish", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.opts.CollectEvery):
		}
	}
}

// sweep opens the charges that are due, and sees that every pending one has a running workflow.
func (s *Service) sweep(ctx context.Context) error {
	due, err := postgres.Rows[struct{ ID uuid.UUID }](ctx, s.db, postgres.NoTenant, "SELECT * FROM billing_workspaces_due($1)", int64(s.threshold))
	failures := []error{err}
	for _, workspace := range due {
		failures = append(failures, s.startCharge(ctx, workspace.ID))
	}
	return errors.Join(failures...)
}

func (s *Service) startCharge(ctx context.Context, workspace uuid.UUID) error {
	ref := ChargeRef{Workspace: workspace}
	err := s.db.Tx(ctx, workspace, func(tx pgx.Tx) error {
		if err := s.openCharge(ctx, tx, workspace); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT id FROM billing_charges WHERE state = 'pending'").Scan(&ref.ID)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	// The client returns the running workflow of this id, if there is one.
	_, err = s.opts.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: ref.WorkflowID(), TaskQueue: s.opts.TaskQueue}, Workflow, ref)
	return err
}

// openCharge stores a charge for the whole cents that are owed, unless one is pending.
func (s *Service) openCharge(ctx context.Context, tx pgx.Tx, workspace uuid.UUID) error {
	a, err := lockAccount(ctx, tx, workspace)
	if err != nil || !a.Paid {
		return err
	}
	owed, err := borne(ctx, tx, ledger.Due)
	if err != nil || owed < s.threshold {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO billing_charges (workspace_id, id, cents, customer, card)
		SELECT $1, $2, $3, $4, $5 WHERE NOT EXISTS (
			SELECT FROM billing_charges WHERE state = 'failed' AND card = $5 AND created_at > now() - $6::interval)
		ON CONFLICT DO NOTHING`,
		workspace, uuid.New(), int64(min(owed, maxCharge)/cent), a.Customer, a.Card, failurePause)
	return err
}
