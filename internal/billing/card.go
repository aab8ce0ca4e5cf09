package billing

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stripe/stripe-go/v85"

	"github.com/elis-mcp/elis/internal/postgres"
)

// Returned is the query parameter with which Checkout sends a person back after saving a card.
const Returned = "returned"

// Checkout returns the address of a page of Stripe's that saves a card for a visitor's workspace.
func (s *Service) Checkout(ctx context.Context, visit Visit) (string, error) {
	customer, err := s.customer(ctx, visit.Workspace, "")
	if err != nil {
		return "", err
	}
	// The way back is the same link, so that a link cannot be used to renew itself.
	params := &stripe.CheckoutSessionCreateParams{
		Mode: stripe.String(stripe.CheckoutSessionModeSetup), Customer: &customer, PaymentMethodTypes: []*string{new("card")},
		SuccessURL: new(visit.link + "?" + Returned), CancelURL: &visit.link,
	}
	session, err := s.stripe.V1CheckoutSessions.Create(ctx, params)
	if missing(err) {
		// The customer was deleted, or was made with a test key.
		if customer, err = s.customer(ctx, visit.Workspace, customer); err != nil {
			return "", err
		}
		session, err = s.stripe.V1CheckoutSessions.Create(ctx, params)
	}
	if err != nil {
		return "", stripeDown(err)
	}
	return session.URL, nil
}

// customer returns the workspace's customer, and makes one if it has none or has the one that is gone.
// When two are made at once the first to be stored counts, and the other is never used.
func (s *Service) customer(ctx context.Context, workspace uuid.UUID, gone string) (id string, err error) {
	var name string
	err = s.db.Tx(ctx, workspace, func(tx pgx.Tx) error {
		a, err := lockAccount(ctx, tx, workspace)
		if id = a.Customer; err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT name FROM workspaces WHERE id = $1", workspace).Scan(&name)
	})
	if err != nil || id != "" && id != gone {
		return id, err
	}
	made, err := s.stripe.V1Customers.Create(ctx, &stripe.CustomerCreateParams{Name: &name, Metadata: map[string]string{metaWorkspace: workspace.String()}})
	if err != nil {
		return "", stripeDown(err)
	}
	err = s.db.Tx(ctx, workspace, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, "UPDATE billing_accounts SET customer = CASE customer WHEN $1 THEN $2 ELSE customer END RETURNING customer",
			id, made.ID).Scan(&id)
	})
	return id, err
}

// SyncCard asks Stripe for the workspace's newest card. Of answers that cross, the one asked for last stands.
func (s *Service) SyncCard(ctx context.Context, workspace uuid.UUID) error {
	asked, err := postgres.Rows[struct {
		Customer string
		At       time.Time
	}](ctx, s.db, workspace, "SELECT customer, clock_timestamp() FROM billing_accounts WHERE customer <> ''")
	if err != nil || len(asked) == 0 {
		return err
	}
	var newest stripe.PaymentMethod
	params := &stripe.CustomerListPaymentMethodsParams{Customer: &asked[0].Customer, Type: new("card")}
	for method, err := range s.stripe.V1Customers.ListPaymentMethods(ctx, params).All(ctx) {
		if missing(err) {
			break
		}
		if err != nil {
			return stripeDown(err)
		}
		if method.Created > newest.Created {
			newest = *method
		}
	}
	label := ""
	if card := newest.Card; card != nil {
		label = fmt.Sprintf("%s ending in %s", card.Brand, card.Last4)
	}
	return s.exec(ctx, workspace, `
		UPDATE billing_accounts SET card = $1, card_label = $2, had_card = had_card OR $1 <> '', synced_at = $3 WHERE synced_at < $3`,
		newest.ID, label, asked[0].At)
}

func (s *Service) exec(ctx context.Context, workspace uuid.UUID, sql string, args ...any) error {
	return s.db.Batch(ctx, workspace, func(b *pgx.Batch) { b.Queue(sql, args...) })
}
