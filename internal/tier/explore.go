package tier

import (
	"math"
	"slices"
)

const (
	// optimism scales the benefit of the doubt that a little-tried model gets.
	optimism = 0.5
	// calibrationBudget is the share of the frontier's cost that frontier first tries may add.
	calibrationBudget = 0.004
	// calibrationRush is their rate while nothing is known of the frontier's cost.
	calibrationRush = 0.15
	// calibrateAfter spares a new workspace's first tasks, which have nothing to be compared with yet.
	calibrateAfter = 10
)

// hope is the benefit of the doubt, in standard errors, for something tried this often.
// It grows while other things are tried instead, so that no early bad luck is final.
func (p *Policy) hope(tries float64) float64 {
	return optimism * math.Sqrt(math.Log((p.tasksSeen+2)/(min(tries, p.tasksSeen)+1)))
}

// calibrationRate is how often a task goes straight to frontier. It is high where that costs little or teaches much.
func (p *Policy) calibrationRate(first Tier, ladderCost float64) float64 {
	_, evidence := p.costs.overFrontier(p.costs.average[first])
	unpriced := slices.ContainsFunc(p.rungs, func(r Rung) bool { return r.Price == 0 })
	switch tries := p.costs.firstTries[first]; {
	case first == Frontier:
		return 0
	case unpriced && tries > 0 && p.costs.tries(Frontier) == 0:
		// Nothing at all says yet that the cheap model is the cheaper one.
		return 1
	case tries < calibrateAfter:
		return 0
	}
	return min(max(calibrationBudget/(1-ladderCost), calibrationRush/(1+evidence)), calibrationRush)
}
