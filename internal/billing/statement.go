package billing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

const recentCharges = 10

// Statement is a workspace's card and money as they are recorded. No setting enters it.
type Statement struct {
	Workspace string `json:"workspace"`
	Paid      bool   `json:"paid"`
	Card      string `json:"card,omitempty"`
	// Declined is Stripe's reason for declining the card.
	Declined string `json:"declined,omitempty"`
	// AllowanceUsed is this month's, with open reservations and held fees.
	AllowanceUsed pricing.Micros `json:"allowance_used_micros"`
	// Owed includes a pending charge. Below zero it is a credit.
	Owed      pricing.Micros `json:"owed_micros"`
	Held      pricing.Micros `json:"held_micros"`
	Collected pricing.Micros `json:"collected_micros"`
	// Charges are the latest, newest first.
	Charges []ChargeLine `json:"charges"`
}

// CardState is the card in words.
func (st Statement) CardState() string {
	if st.Declined != "" {
		return fmt.Sprintf("%s, declined (%s)", st.Card, st.Declined)
	}
	return cmp.Or(st.Card, "none")
}

// ChargeLine is a charge in a statement.
type ChargeLine struct {
	ID     uuid.UUID      `json:"id"`
	At     time.Time      `json:"at"`
	Amount pricing.Micros `json:"amount_micros"`
	// State is pending, paid or failed.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
}

// Outcome is the state in words.
func (c ChargeLine) Outcome() string {
	if c.Reason != "" {
		return fmt.Sprintf("%s (%s)", c.State, c.Reason)
	}
	return c.State
}

// ReadStatement reads a workspace's statement. It needs no Stripe key.
func ReadStatement(ctx context.Context, db *postgres.DB, workspace uuid.UUID) (st Statement, err error) {
	err = db.Tx(ctx, workspace, func(tx pgx.Tx) error {
		// With the account held, no charge is concluded between two of these reads.
		if _, err := tx.Exec(ctx, "SELECT FROM billing_accounts FOR SHARE"); err != nil {
			return err
		}
		a, err := readAccount(ctx, tx)
		if err != nil {
			return err
		}
		st.Paid, st.Card, st.Declined = a.Paid, a.CardLabel, a.Declined
		if err := tx.QueryRow(ctx, "SELECT name FROM workspaces WHERE id = $1", workspace).Scan(&st.Workspace); err != nil {
			return err
		}
		for by, sum := range map[ledger.Account]*pricing.Micros{ledger.Due: &st.Owed, ledger.Held: &st.Held, ledger.Card: &st.Collected} {
			if *sum, err = borne(ctx, tx, by); err != nil {
				return err
			}
		}
		if st.AllowanceUsed, err = allowanceUsed(ctx, tx, thisMonth(), ""); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, "SELECT id, created_at, cents * $1, state, reason FROM billing_charges ORDER BY created_at DESC LIMIT $2",
			int64(cent), recentCharges) // the rows carry the error
		st.Charges, err = pgx.CollectRows(rows, pgx.RowToStructByPos[ChargeLine])
		return err
	})
	return st, err
}

// Overview is a statement with the operator's terms: all that the billing page shows.
type Overview struct {
	Statement
	Allowance  Allowance      `json:"allowance"`
	FeeShare   float64        `json:"fee_share"`
	MinCharge  pricing.Micros `json:"min_charge_micros"`
	BillingURL string         `json:"billing_url"`
}

// Overview reads where a workspace stands.
func (s *Service) Overview(ctx context.Context, w access.Workspace) (o Overview, err error) {
	o = Overview{FeeShare: s.opts.FeeShare, MinCharge: s.threshold, BillingURL: s.Link(w.ID)}
	if o.Statement, err = ReadStatement(ctx, s.db, w.ID); err == nil {
		o.Allowance, err = s.Allowance(ctx, w)
	}
	return o, err
}
