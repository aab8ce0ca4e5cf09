package tier

import "math"

const (
	// pricePriorWorth is how many observations a list price is worth: few, since price per token is not cost per task.
	pricePriorWorth = 1
	// priceDoubt is the surprise, in logs, at which a list price has lost half its worth.
	priceDoubt = 1.0
	// unmatchedWorth bounds what unlike tasks can show of two models' costs.
	unmatchedWorth = 3
	// sharedSurprise is the part of one model's surprising cost that is put down to the frontier's.
	sharedSurprise = 0.5
	// escalatedWorth bounds what any number of escalated attempts can show of a
	// model's cost on an average task, because their hardness is only assumed.
	escalatedWorth = 50
	// maxSpread keeps hardness positive.
	maxSpread = 1.7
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
	// spread is the standard deviation of a model's costs, as a share of their mean.
	spread map[Tier]float64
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
	c.spread = spreads(samples)
	seen := map[stratum]bool{}
	for _, o := range samples {
		if o.cost == 0 {
			continue
		}
		in := o.stratum
		if !seen[in] {
			seen[in], c.strata = true, append(c.strata, in)
		}
		weight, reach := o.weight, math.Pow(escalationRate, float64(o.Depth))
		if o.Depth > 0 {
			weight *= c.discount(o.Tier)
		}
		c.average[o.Tier][in] = c.average[o.Tier][in].plus(o.cost/c.hardness(o.Tier, reach), weight)
		if !o.Failed {
			// What a rung solves is what reaches it, less the harder tasks that go on.
			ease := c.hardness(o.Tier, reach*(1+escalationRate))
			c.solved[o.Tier][in] = c.solved[o.Tier][in].plus(o.cost/ease, o.weight)
		}
	}
	return c
}

// spreads measures each model's costs against their own stratum's mean.
func spreads(samples []sample) map[Tier]float64 {
	type key struct {
		Tier
		stratum
	}
	means, variances := map[key]mean{}, map[Tier]mean{}
	for _, o := range samples {
		if k := (key{o.Tier, o.stratum}); o.cost > 0 {
			means[k] = means[k].plus(o.cost, 1)
		}
	}
	for _, o := range samples {
		// A stratum's own mean uses up one of its observations.
		if m := means[key{o.Tier, o.stratum}]; o.cost > 0 {
			deviation := o.cost/m.value() - 1
			variances[o.Tier] = mean{variances[o.Tier].sum + deviation*deviation, variances[o.Tier].weight + 1 - 1/m.weight}
		}
	}
	all := map[Tier]float64{}
	for _, at := range All {
		all[at] = min(math.Sqrt(variances[at].shrunk(usualSpread*usualSpread, classPriorWorth)), maxSpread)
	}
	return all
}

// hardness is what a model spends on a task that only this share of tasks gets as far as, over what it spends on an average one.
func (c costs) hardness(at Tier, reach float64) float64 { return 1 + hardCost*c.spread[at]*(1-reach) }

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

// compare is a model's cost per task over the frontier's, in logs. Where the two
// have few strata in common, their tasks' prior sizes give a rougher comparison.
func (c costs) compare(at Tier) mean {
	ratio, evidence := c.overFrontier(c.average[at])
	seen := mean{}.plus(math.Log(ratio), evidence)
	var own, frontier mean
	for _, in := range c.strata {
		a, f := c.average[at][in], c.average[Frontier][in]
		own, frontier = mean{own.sum + a.sum/in.tokens(), own.weight + a.weight}, mean{frontier.sum + f.sum/in.tokens(), frontier.weight + f.weight}
	}
	if own.weight == 0 || frontier.weight == 0 {
		return seen
	}
	unmatched := own.weight*frontier.weight/(own.weight+frontier.weight) - evidence
	return seen.plus(math.Log(own.value()/frontier.value()), min(max(unmatched, 0)/2, unmatchedWorth))
}

// relative is a model's cost per task as a share of the frontier's. A list price
// counts for less the further it is from what is seen, since some are out many times over.
func (c costs) relative(at Tier, prior float64) float64 {
	seen := c.compare(at)
	if seen.weight == 0 {
		return prior
	}
	surprise := (seen.value() - math.Log(prior)) / priceDoubt
	return math.Exp(seen.shrunk(math.Log(prior), pricePriorWorth/(1+surprise*surprise)))
}

// tries is how many attempts' worth is known of a model's cost.
func (c costs) tries(at Tier) float64 { return c.firstTries[at] + c.escalations[at]*c.discount(at) }
