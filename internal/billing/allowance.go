package billing

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/pricing"
)

// Status says on what terms a workspace can begin a plan.
type Status string

// Exhausted and PastDue begin no plan until a card is added.
const (
	Unlimited Status = "unlimited"
	Free      Status = "free"
	Exhausted Status = "exhausted"
	Paid      Status = "paid"
	PastDue   Status = "past_due"
)

// Allowance is the block of that name in a quote.
type Allowance struct {
	Status       Status   `json:"status"`
	MonthlyUSD   *float64 `json:"monthly_usd,omitempty"`
	RemainingUSD *float64 `json:"remaining_usd,omitempty"`
	ResetsOn     string   `json:"resets_on,omitempty"`
	// BillingURL is there only when a card is needed, since the host pays for every token that it reads.
	BillingURL string `json:"billing_url,omitempty"`
}

// standing is a status with the amounts behind it.
type standing struct {
	status Status
	left   pricing.Micros
	owed   pricing.Micros
}

func (s *Service) standing(ctx context.Context, tx pgx.Tx, a account) (standing, error) {
	if a.Paid {
		return standing{status: Paid}, nil
	}
	// What a plan ran over the allowance is owed too, but stops only someone who once agreed to pay.
	if a.HadCard {
		if owed, err := borne(ctx, tx, ledger.Due); err != nil || owed >= minCharge {
			return standing{status: PastDue, owed: owed}, err
		}
	}
	used, err := allowanceUsed(ctx, tx, thisMonth(), "")
	if used >= s.allowance {
		return standing{status: Exhausted}, err
	}
	return standing{status: Free, left: s.allowance - used}, err
}

// Allowance says where a workspace stands now. It promises nothing: Reserve decides.
func (s *Service) Allowance(ctx context.Context, w access.Workspace) (Allowance, error) {
	if s == nil || w.Sample {
		return Allowance{Status: Unlimited}, nil
	}
	var now standing
	err := s.db.Tx(ctx, w.ID, func(tx pgx.Tx) error {
		a, err := readAccount(ctx, tx)
		if err == nil {
			now, err = s.standing(ctx, tx, a)
		}
		return err
	})
	out := Allowance{Status: now.status}
	if now.status == Free || now.status == Exhausted {
		out.MonthlyUSD, out.RemainingUSD, out.ResetsOn = new(s.allowance.USD()), new(now.left.USD()), nextReset()
	}
	if now.status == Exhausted || now.status == PastDue {
		out.BillingURL = s.Link(w.ID)
	}
	return out, err
}
