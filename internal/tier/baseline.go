package tier

import (
	"math"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// caution lowers a calibrated baseline by this many standard errors: a saving is better understated than claimed.
	caution = 0.55
	// repricingWorth is how many observations a model's own tokens at frontier rates are worth.
	repricingWorth = 1
)

// Baseline is what the frontier would have cost for a task that a cheaper model
// solved at this cost. It starts as repriced, the same tokens at frontier rates,
// and moves to what the frontier is seen to cost on such tasks.
func (p *Policy) Baseline(at Tier, cost, repriced pricing.Micros) pricing.Micros {
	ratio, evidence := p.costs.overFrontier(p.costs.solved[at])
	if evidence == 0 || cost <= 0 || repriced <= 0 {
		return repriced
	}
	seen := math.Log(float64(cost)/ratio) - caution*math.Sqrt(costVariance/(evidence+repricingWorth))
	return pricing.Micros(math.Round(math.Exp(mean{}.plus(seen, evidence).shrunk(math.Log(float64(repriced)), repricingWorth))))
}
