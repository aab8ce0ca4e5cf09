package tier

import "math"

const (
	// costVariance is the squared spread of one task's cost, as a share of the mean.
	costVariance = 0.7
	// pricePriorWorth is how many observations a list price is worth: few, since price per token is not cost per task.
	pricePriorWorth = 1.5
	// escalatedWorth bounds what any number of escalated attempts can show of a
	// model's cost on an average task, because their hardness is only assumed.
	escalatedWorth = 50
	// nominalPrice, in micro-dollars a token, sizes tasks for a frontier that has no price.
	nominalPrice = 7
)

// stratum is the tasks whose costs may be compared between models. Checks and risk
// are part of it because they decide which model gets a task.
type stratum struct {
	class
	checked, risky bool
}

func (t Traits) stratum() stratum { return stratum{t.class(), t.Checked, t.Risk == High} }

// costs is what is known of each model's cost per task. It compares models
// only within a stratum, so that the mix of tasks each one gets does not mislead.
type costs struct {
	strata []stratum
	// average is a model's cost for an average task of the stratum.
	average map[Tier]map[stratum]mean
	// solved is a model's cost on the tasks that it solved, corrected for how hard those were.
	solved map[Tier]map[stratum]mean
	// firstTries and escalations sum each model's weights.
	firstTries, escalations map[Tier]float64
}

func learnCosts(samples []sample, escalationRate float64) costs {
	c := costs{average: map[Tier]map[stratum]mean{}, solved: map[Tier]map[stratum]mean{}, firstTries: map[Tier]float64{}, escalations: map[Tier]float64{}}
	for _, at := range All {
		c.average[at], c.solved[at] = map[stratum]mean{}, map[stratum]mean{}
	}
	for _, o := range samples {
		if o.cost > 0 && o.Depth == 0 {
			c.firstTries[o.Tier] += o.weight
		} else if o.cost > 0 {
			c.escalations[o.Tier] += o.weight
		}
	}
	seen := map[stratum]bool{}
	for _, o := range samples {
		if o.cost == 0 {
			continue
		}
		in := o.Traits.stratum()
		if !seen[in] {
			seen[in], c.strata = true, append(c.strata, in)
		}
		weight, reach := o.weight, math.Pow(escalationRate, float64(o.Depth))
		if o.Depth > 0 {
			weight *= c.discount(o.Tier)
		}
		c.average[o.Tier][in] = c.average[o.Tier][in].plus(o.cost/hardness(reach), weight)
		if !o.Failed {
			// What a rung solves is what reaches it, less the harder tasks that go on.
			ease := hardness(reach) - hardCost*reach*escalationRate
			c.solved[o.Tier][in] = c.solved[o.Tier][in].plus(o.cost/ease, o.weight)
		}
	}
	return c
}

func (c costs) discount(at Tier) float64 { return 1 / (1 + c.escalations[at]/escalatedWorth) }

// overFrontier compares costs with the frontier's over the strata that have both, as
// Mantel and Haenszel weigh them. evidence is the number of observations that it is worth.
func (c costs) overFrontier(own map[stratum]mean) (ratio, evidence float64) {
	var ownSum, frontierSum float64
	for _, in := range c.strata {
		if a, f := own[in], c.average[Frontier][in]; a.weight > 0 && f.weight > 0 {
			weight := a.weight * f.weight / (a.weight + f.weight)
			ownSum, frontierSum, evidence = ownSum+weight*a.value(), frontierSum+weight*f.value(), evidence+weight
		}
	}
	if evidence == 0 {
		return 1, 0
	}
	return ownSum / frontierSum, evidence
}

// relative is a model's cost per task as a share of the frontier's, lowered by this many standard errors.
func (c costs) relative(at Tier, prior, optimism float64) float64 {
	if at == Frontier {
		return 1
	}
	ratio, evidence := c.overFrontier(c.average[at])
	estimate := mean{}.plus(math.Log(ratio), evidence).shrunk(math.Log(prior), pricePriorWorth)
	// Only the doubt that trying this model would remove is a reason to try it.
	tries := c.firstTries[at] + c.escalations[at]*c.discount(at)
	return math.Exp(estimate - optimism*math.Sqrt(costVariance/(tries+pricePriorWorth)))
}

// size is how many times its prior tokens a class's task really costs on the frontier, whose tokens cost price.
func (c costs) size(of class, relative map[Tier]float64, price float64) float64 {
	var all, own mean
	for _, at := range All {
		for _, in := range c.strata {
			if m := c.average[at][in]; m.weight > 0 && relative[at] > 0 {
				times := m.value() / relative[at] / (in.tokens() * price)
				all = all.plus(times, m.weight)
				if in.class == of {
					own = own.plus(times, m.weight)
				}
			}
		}
	}
	if all.weight == 0 {
		return 1
	}
	// The prior may be out by orders of magnitude, so it fades in the exponent.
	return own.shrunk(math.Pow(all.value(), all.weight/(all.weight+1)), classPriorWorth/2)
}
