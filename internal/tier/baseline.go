package tier

import (
	"math"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// caution lowers a calibrated baseline by this many standard errors: a saving is better understated than claimed.
	caution = 0.9
	// repricingWorth is how many observations a model's own tokens at frontier rates are worth.
	repricingWorth = 1
)

// Calibration gives the baseline for the ladder's cheaper models. Any other model keeps its tokens at frontier rates.
func (p *Policy) Calibration(catalog *pricing.Catalog, ladder pricing.Ladder) pricing.Calibration {
	return func(model string, cost, repriced pricing.Micros) pricing.Micros {
		for _, at := range []Tier{Nano, Small} {
			if model != "" && model == catalog.ID(at.Model(ladder)) {
				return p.baseline(at, cost, repriced)
			}
		}
		return repriced
	}
}

// baseline is what the frontier would have cost for a task that a cheaper model
// solved at this cost. It starts as repriced, the same tokens at frontier rates,
// and moves to what the frontier is seen to cost on such tasks.
func (p *Policy) baseline(at Tier, cost, repriced pricing.Micros) pricing.Micros {
	ratio, evidence := p.costs.overFrontier(p.costs.solved[at])
	if evidence == 0 || cost <= 0 || repriced <= 0 {
		return repriced
	}
	seen := math.Log(float64(cost)/ratio) - caution*p.costs.spread[Frontier]/math.Sqrt(evidence+repricingWorth)
	return pricing.Micros(math.Round(math.Exp(mean{}.plus(seen, evidence).shrunk(math.Log(float64(repriced)), repricingWorth))))
}
