package billing

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/pricing"
)

// PaymentMethodRequired refuses to begin a plan.
const PaymentMethodRequired fault.Code = "payment_method_required"

// Required is the detail of PaymentMethodRequired.
type Required struct {
	Required   bool   `json:"payment_method_required"`
	BillingURL string `json:"billing_url"`
}

// admission is the terms on which a plan began.
type admission struct {
	Month     time.Time
	Allowance pricing.Micros
}

func readAdmission(ctx context.Context, book ledger.Book) (a admission, found bool, err error) {
	a, err = one[admission](ctx, book.Tx, "SELECT month, allowance_micros FROM billing_plans WHERE plan_id = $1", book.PlanID)
	if errors.Is(err, pgx.ErrNoRows) {
		return a, false, nil
	}
	return a, err == nil, err
}

// Reserve sets a plan's estimated fee aside, or refuses with PaymentMethodRequired.
// The account stays locked until the transaction ends, so plans that begin at once cannot overdraw the allowance.
func (s *Service) Reserve(ctx context.Context, book ledger.Book, tariff ledger.Tariff, saving pricing.Micros) error {
	estimate := saving.Share(tariff.Share)
	if s != nil && tariff.Share > 0 {
		if err := s.admit(ctx, book, estimate); err != nil {
			return err
		}
	}
	return book.Reserve(ctx, estimate)
}

func (s *Service) admit(ctx context.Context, book ledger.Book, estimate pricing.Micros) error {
	if _, admitted, err := readAdmission(ctx, book); err != nil || admitted {
		return err
	}
	a, err := lockAccount(ctx, book.Tx, book.Workspace)
	if err != nil {
		return err
	}
	now, err := s.standing(ctx, book.Tx, a)
	allowance := s.allowance
	switch {
	case err != nil:
		return err
	case now.status == Paid:
		allowance = 0
	case now.status == PastDue:
		return fault.New(PaymentMethodRequired, "this workspace owes %s, and its card was declined or removed", now.owed)
	case s.allowance == 0:
		return fault.New(PaymentMethodRequired, "this server has no free allowance")
	case now.status == Exhausted || estimate > now.left:
		return fault.New(PaymentMethodRequired, "this plan's estimated fee is %s, and %s of the monthly free allowance of %s is left until %s",
			estimate, now.left, s.allowance, nextReset())
	}
	_, err = book.Tx.Exec(ctx, "INSERT INTO billing_plans (workspace_id, plan_id, month, allowance_micros) VALUES ($1, $2, $3, $4)",
		book.Workspace, book.PlanID, thisMonth(), int64(allowance))
	return err
}

// Explain adds the billing link to a PaymentMethodRequired refusal. The link is a
// credential, so it is added after the refusal has left the workflow's history.
func (s *Service) Explain(refusal *fault.Error, workspace uuid.UUID) {
	if s == nil || refusal.Code != PaymentMethodRequired {
		return
	}
	link := s.Link(workspace)
	refusal.Detail = Required{Required: true, BillingURL: link}
	refusal.Message += fmt.Sprintf(". Nothing was changed. Ask the user to add a card at %s and then repeat this same call.", link)
}

// Settled bills the fee of a plan that has just been settled, or holds it for review. It refuses nothing.
func (s *Service) Settled(ctx context.Context, book ledger.Book, fee ledger.Fee) error {
	if s == nil || fee.Charged == 0 {
		return nil
	}
	terms, admitted, err := readAdmission(ctx, book)
	switch {
	case !admitted:
		return err
	case fee.Flagged:
		return book.Hold(ctx)
	}
	return terms.bill(ctx, book)
}

// bill excuses what fits in the allowance of the month in which the plan began, and makes the rest due.
func (a admission) bill(ctx context.Context, book ledger.Book) error {
	if a.Allowance == 0 {
		return book.Bill(ctx, 0)
	}
	if _, err := lockAccount(ctx, book.Tx, book.Workspace); err != nil {
		return err
	}
	used, err := allowanceUsed(ctx, book.Tx, a.Month, book.PlanID)
	if err != nil {
		return err
	}
	return book.Bill(ctx, a.Allowance-used)
}
