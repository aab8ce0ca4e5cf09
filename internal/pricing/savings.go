package pricing

import (
	"math"
	"time"
)

// Attempt is one try at a task, with everything that it used.
type Attempt struct {
	On     time.Time
	Usage  []Usage
	Solved bool
}

// Value is what an attempt cost, and what it stands in for.
type Value struct {
	// Model is the id of the model that did most of the work, and empty if none was named.
	Model  string
	Tokens Tokens
	// Cost is that of the usage that has a price. Priced says that all of it has.
	Cost   Micros
	Priced bool
	// Baseline is one frontier attempt at the task. Only one of a task's attempts carries it.
	Baseline Micros
	// UnknownModels were named but have no price.
	UnknownModels []string
}

// Calibration turns a cheaper model's cost for a task that it solved, and the
// same tokens at frontier rates, into what the frontier would have cost.
type Calibration func(model string, cost, repriced Micros) Micros

// Value prices the attempts at one task, in the order in which they ran.
//
// The baseline is the first frontier attempt's real cost, so always using the
// frontier saves nothing. If there was none, it is calibrated from the solving
// attempt. An unsolved task has no baseline, and a task with an unpriced attempt
// cannot come out ahead.
func (c *Catalog) Value(ladder Ladder, attempts []Attempt, calibrate Calibration) []Value {
	values := make([]Value, len(attempts))
	var anchor *Value
	var spent Micros
	allPriced := true
	for i, a := range attempts {
		v := &values[i]
		repriced := c.price(v, ladder, a)
		spent, allPriced = spent+v.Cost, allPriced && v.Priced
		switch {
		case anchor != nil:
		case c.IsFrontier(ladder, v.Model, a.On):
			anchor, v.Baseline = v, v.Cost
		case a.Solved:
			anchor, v.Baseline = v, calibrate(v.Model, v.Cost, repriced)
		}
	}
	if anchor != nil && !allPriced {
		anchor.Baseline = min(anchor.Baseline, spent)
	}
	return values
}

// price fills in an attempt's cost, and returns the same work at frontier rates.
func (c *Catalog) price(v *Value, ladder Ladder, a Attempt) (repriced Micros) {
	v.Priced = len(a.Usage) > 0
	frontier, frontierKnown := c.Price(ladder.Frontier, a.On)
	dearest := Micros(-1)
	for _, u := range a.Usage {
		own, known := c.Price(u.Model, a.On)
		cost, priced := c.Cost(u, a.On)
		v.Tokens, v.Cost, v.Priced = v.Tokens.Plus(u.Tokens), v.Cost+cost, v.Priced && priced
		if cost > dearest && u.Model != "" {
			v.Model, dearest = c.ID(u.Model), cost
		}
		switch {
		case !priced && !known && u.Model != "":
			v.UnknownModels = append(v.UnknownModels, u.Model)
		case !priced:
		case frontierKnown && u.Model != "" && u.Tokens != (Tokens{}):
			repriced += frontier.Cost(u.Tokens)
		case frontierKnown && known:
			repriced += Micros(math.Round(float64(cost) * frontier.Typical() / own.Typical()))
		default:
			repriced += cost
		}
	}
	return repriced
}

// IsFrontier reports whether the model that ran is the ladder's frontier, or one outside the ladder that is as dear.
func (c *Catalog) IsFrontier(ladder Ladder, model string, on time.Time) bool {
	switch c.ID(model) {
	case "":
		return false
	case c.ID(ladder.Frontier):
		return true
	case c.ID(ladder.Nano), c.ID(ladder.Small):
		return false
	}
	ran, known := c.Price(model, on)
	frontier, frontierKnown := c.Price(ladder.Frontier, on)
	return known && frontierKnown && ran.Typical() >= frontier.Typical()
}
