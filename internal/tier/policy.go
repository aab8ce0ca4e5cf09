package tier

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// A first try that will probably fail costs time and leaves a mess to undo, however few dollars it takes.
	minFirstTry      = 0.25
	minThoroughFirst = 0.8
	// An unchecked failure is never escalated, so the step down must cost almost no success.
	maxUncheckedLoss = 0.02

	// attemptOverhead is what the main session spends to hand out one attempt and take its result, in frontier tokens.
	attemptOverhead = 600
	// maxRetryPenalty bounds that overhead, as a share of the task, when ladders are
	// compared. A task so small that it counts for more should not be delegated at all.
	maxRetryPenalty = 0.03

	// optimism, in standard errors, is the benefit of the doubt that a little-tried model gets.
	optimism = 0.8
	// calibrationBudget is the share of the frontier's cost that frontier first tries may add.
	calibrationBudget = 0.004
	// calibrationRush is their rate while nothing is known of the frontier's cost.
	calibrationRush = 0.15
	// calibrateAfter spares a new workspace's first tasks, which have nothing to be compared with yet.
	calibrateAfter = 10
)

// Policy chooses ladders for one workspace and one set of models.
type Policy struct {
	// Thorough favours higher tiers.
	Thorough bool

	rungs     []Rung
	samples   []sample
	successes successes
	costs     costs
	// relative and hopeful are each model's cost per task over the frontier's: expected, and with optimism.
	relative, hopeful map[Tier]float64
}

// Learn builds the policy for rungs, which are in tier order and end at frontier,
// from the latest observations, newest first.
func Learn(rungs []Rung, recent []Observation) *Policy {
	p := &Policy{rungs: rungs, samples: weigh(recent), relative: map[Tier]float64{}, hopeful: map[Tier]float64{}}
	p.successes = learnSuccesses(p.samples)
	p.costs = learnCosts(p.samples, p.successes.escalationRate())
	for _, r := range rungs {
		prior := tierPriors[r.Tier].price
		if r.Price > 0 && p.frontierPrice() > 0 {
			prior = r.Price / p.frontierPrice()
		}
		prior *= tierPriors[r.Tier].wordiness
		p.relative[r.Tier], p.hopeful[r.Tier] = p.costs.relative(r.Tier, prior, 0), p.costs.relative(r.Tier, prior, optimism)
	}
	return p
}

func (p *Policy) frontierPrice() float64 { return p.rungs[len(p.rungs)-1].Price }

// Routes gives each task the ladder with the lowest expected cost among those that are
// safe for it. luck is uniform in [0, 1), and now and then makes a task a frontier first try.
func (p *Policy) Routes(tasks []Traits, luck func() float64) []Route {
	choices := map[Traits]choice{}
	routes := make([]Route, len(tasks))
	for i, t := range tasks {
		c, known := choices[t]
		if !known {
			c = p.choose(t)
			choices[t] = c
		}
		if routes[i] = c.usual; luck() < c.calibrationRate {
			routes[i] = c.calibration
			// A large plan must not spend the whole rush before the first result is in.
			c.calibrationRate = max(c.calibrationRate/2, calibrationBudget)
			choices[t] = c
		}
	}
	return routes
}

// choice is the decision for all tasks that have the same traits.
type choice struct {
	usual, calibration Route
	calibrationRate    float64
}

func (p *Policy) choose(t Traits) choice {
	c := t.class()
	tokens := math.Round(max(c.tokens()*p.costs.size(c, p.relative, cmp.Or(p.frontierPrice(), nominalPrice)), 1))
	penalty := min(attemptOverhead/tokens, maxRetryPenalty)
	best, lowest := []Tier{Frontier}, 1.0
	for _, ladder := range p.ladders() {
		if cost := p.cost(c, ladder, penalty, optimism); cost < lowest && p.objection(t, ladder[0]) == "" {
			best, lowest = ladder, cost
		}
	}
	route := func(ladder []Tier, reason string) Route {
		with := math.Round(tokens*p.cost(c, ladder, attemptOverhead/tokens, 0) + attemptOverhead)
		return Route{ladder, reason, Estimate{int64(tokens), int64(with), pricing.Micros((tokens - with) * p.frontierPrice())}}
	}
	return choice{
		usual:           route(best, p.reason(t, best)),
		calibration:     route([]Tier{Frontier}, "a frontier first try, to calibrate what the frontier costs"),
		calibrationRate: p.calibrationRate(best[0], lowest),
	}
}

// calibrationRate is how often a task goes straight to frontier. It is high where that costs little or teaches much.
func (p *Policy) calibrationRate(first Tier, ladderCost float64) float64 {
	if first == Frontier || p.costs.firstTries[first] < calibrateAfter {
		return 0
	}
	_, evidence := p.costs.overFrontier(p.costs.average[first])
	return min(max(calibrationBudget/(1-ladderCost), calibrationRush/(1+evidence)), calibrationRush)
}

// ladders lists every ladder that starts below frontier and ends at it.
func (p *Policy) ladders() [][]Tier {
	all := [][]Tier{{Frontier}}
	for _, r := range slices.Backward(p.rungs[:len(p.rungs)-1]) {
		for _, tail := range all {
			all = append(all, append([]Tier{r.Tier}, tail...))
		}
	}
	return all[1:]
}

// objection says why a task must not start on this tier, or "" if it may.
func (p *Policy) objection(t Traits, first Tier) string {
	switch c := t.class(); {
	case t.Risk == High:
		return "high risk"
	case !t.Checked && p.successes.loss(first, c) > maxUncheckedLoss:
		return "no verify step, so a cheaper model's failure would go unnoticed"
	case p.Thorough && p.successes.chance(arm{tier: first}, c, 0) < minThoroughFirst:
		return "thorough mode"
	case p.successes.chance(arm{tier: first}, c, optimism/2) < minFirstTry:
		return "a cheaper model would probably fail"
	}
	return ""
}

// cost is the expected cost of climbing a ladder, over one frontier attempt's. penalty is added for each escalation.
func (p *Policy) cost(c class, ladder []Tier, penalty, hope float64) float64 {
	relative := p.relative
	if hope > 0 {
		relative = p.hopeful
	}
	total, reach := -penalty, 1.0
	for depth, at := range ladder {
		total += reach * (relative[at]*hardness(reach) + penalty)
		reach *= 1 - p.successes.chance(arm{at, depth > 0}, c, hope)
	}
	return total
}

func (p *Policy) reason(t Traits, ladder []Tier) string {
	if first, c := ladder[0], t.class(); first != Frontier {
		basis := "by the priors"
		if seen := p.successes.solved[arm{tier: first}].weight; seen >= 1 {
			basis = fmt.Sprintf("from about %.0f recent tries", seen)
		}
		return fmt.Sprintf("%s solves %.0f%% of %s-complexity %s tasks %s; the ladder should cost %.0f%% of frontier",
			first, 100*p.successes.chance(arm{tier: first}, c, 0), c.complexity, c.kind, basis, 100*p.cost(c, ladder, 0, 0))
	}
	if len(p.rungs) == 1 {
		return "the host has one model"
	}
	return cmp.Or(p.objection(t, p.rungs[len(p.rungs)-2].Tier), "trying a cheaper model first is expected to cost more")
}
