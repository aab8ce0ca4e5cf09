package activities

import (
	"context"
	"time"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tier"
)

// Plan holds the plan workflow's activities.
type Plan struct {
	Plans   *planstore.Store
	Catalog *pricing.Catalog
	Books   settlement.Books
}

// Quote estimates a plan whose tasks are not known yet.
func (a *Plan) Quote(_ context.Context, terms planrun.Terms) (tier.Estimate, error) {
	return a.policy(terms).Quote(), nil
}

// SelectTiers routes new tasks. Its result is in the history, so the policy can change under plans in flight.
func (a *Plan) SelectTiers(_ context.Context, terms planrun.Terms, tasks []tier.Traits) ([]tier.Route, error) {
	policy := a.policy(terms)
	routes := make([]tier.Route, len(tasks))
	for i, traits := range tasks {
		routes[i] = policy.Route(traits)
	}
	return routes, nil
}

func (a *Plan) policy(terms planrun.Terms) tier.Policy {
	policy := tier.Policy{Thorough: terms.SpeedMode == "thorough"}
	for _, t := range []tier.Tier{tier.Nano, tier.Small, tier.Frontier} {
		if model := t.Model(terms.Ladder); model != "" {
			price, _ := a.Catalog.Price(model, time.Now())
			policy.Rungs = append(policy.Rungs, tier.Rung{Tier: t, Price: price.Typical()})
		}
	}
	return policy
}

// Reserve sets the fee aside for a plan that is about to disclose its first tasks.
func (a *Plan) Reserve(ctx context.Context, ref planrun.Ref, p *plan.Plan) error {
	return a.Books.Reserve(ctx, ref, p)
}

// Save writes the read model.
func (a *Plan) Save(ctx context.Context, ref planrun.Ref, p *plan.Plan) error {
	return a.Plans.Lock(ctx, ref, func(row planstore.Locked) error { return row.Save(ctx, p) })
}

// Settle closes the plan's books and stores its answer.
func (a *Plan) Settle(ctx context.Context, ref planrun.Ref, p *plan.Plan, closing planrun.Closing) error {
	return a.Books.Settle(ctx, ref, p, closing)
}
