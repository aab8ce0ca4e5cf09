package tier

import (
	"math"
	"slices"
)

const (
	// The benefit of the doubt that a little-tried model gets. Doubt about its success
	// gets more, because finding that out wastes only one cheap attempt.
	costOptimism    = 0.5
	successOptimism = 0.9

	// calibrationBudget is the share of the frontier's cost that frontier first tries may add.
	calibrationBudget = 0.004
	// maxCalibration is their rate where the cheaper ladder is not expected to save anything.
	maxCalibration = 0.5
	// calibrationRush is their rate while nothing is known of the frontier's cost.
	calibrationRush = 0.15
	// calibrateAfter spares a new workspace's first tasks, which have nothing to be compared with yet.
	calibrateAfter = 10
)

// hope is how many standard errors of doubt something tried this often deserves.
// It grows while other things are tried instead, so that no early bad luck is final.
func (p *Policy) hope(tries float64) float64 {
	return math.Sqrt(math.Log((p.tasksSeen + 1) / (min(tries, p.tasksSeen) + 1)))
}

// calibrationRates say how often a task goes straight to frontier: steadily, as
// far as that costs little, and in a rush while it would teach much.
func (p *Policy) calibrationRates(first Tier, ladderCost float64) (steady, rush float64) {
	tries := p.costs.firstTries[first]
	if first == Frontier || tries == 0 {
		return 0, 0
	}
	if p.costs.tries(Frontier) == 0 && slices.ContainsFunc(p.rungs, func(r Rung) bool { return r.Price == 0 }) {
		return 0, 1 // nothing at all says yet that the cheap model is the cheaper one
	}
	steady = calibrationBudget / max(1-ladderCost, calibrationBudget/maxCalibration)
	if tries < calibrateAfter {
		return steady * tries / calibrateAfter, 0
	}
	_, evidence := p.costs.overFrontier(p.costs.average[first])
	return steady, calibrationRush / (1 + evidence)
}
