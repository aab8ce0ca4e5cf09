package activities

import (
	"context"
	"math/rand/v2"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/outcomes"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tier"
)

// Plan holds the plan workflow's activities.
type Plan struct {
	Plans    *planstore.Store
	Outcomes *outcomes.Store
	Books    settlement.Books
}

// Quote estimates a plan whose tasks are not known yet.
func (a *Plan) Quote(ctx context.Context, terms planrun.Terms) (tier.Estimate, error) {
	policy, err := a.Outcomes.Policy(ctx, terms)
	if err != nil {
		return tier.Estimate{}, err
	}
	return policy.Quote(), nil
}

// SelectTiers routes new tasks. Its result is in the history, so the policy can change under plans in flight.
func (a *Plan) SelectTiers(ctx context.Context, terms planrun.Terms, tasks []tier.Traits) ([]tier.Route, error) {
	policy, err := a.Outcomes.Policy(ctx, terms)
	if err != nil {
		return nil, err
	}
	return policy.Routes(tasks, rand.Float64), nil
}

// Reserve sets the fee aside for a plan that is about to disclose its first tasks, or returns why it may not begin.
func (a *Plan) Reserve(ctx context.Context, ref planrun.Ref, p *plan.Plan) (*fault.Error, error) {
	return refusalOf(a.Books.Reserve(ctx, ref, p))
}

// Save writes the read model.
func (a *Plan) Save(ctx context.Context, ref planrun.Ref, p *plan.Plan) error {
	return a.Plans.Lock(ctx, ref, func(row planstore.Locked) error { return row.Save(ctx, p) })
}

// Settle closes the plan's books and stores its answer.
func (a *Plan) Settle(ctx context.Context, terms planrun.Terms, p *plan.Plan, closing planrun.Closing) error {
	return a.Books.Settle(ctx, terms, p, closing)
}
