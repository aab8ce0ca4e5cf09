package pricing

import (
	"slices"
	"time"
)

// Attempt is one try at a task, with everything that was reported for it.
type Attempt struct {
	On     time.Time
	Usage  []Usage
	Solved bool
}

// Savings compares what tasks cost with one frontier attempt at each.
type Savings struct {
	Baseline Micros
	Actual   Micros
	Tokens   Tokens
	// Priced is set once any attempt had a price.
	Priced bool
	// UnknownModels were reported but have no price.
	UnknownModels []string
}

// Plus adds two savings.
func (s Savings) Plus(o Savings) Savings {
	unknown := slices.Concat(s.UnknownModels, o.UnknownModels)
	slices.Sort(unknown)
	return Savings{s.Baseline + o.Baseline, s.Actual + o.Actual, s.Tokens.Plus(o.Tokens), s.Priced || o.Priced, slices.Compact(unknown)}
}

// Savings prices the attempts at one task, in the order in which they ran.
//
// The baseline is the first frontier attempt's real cost, so always using the
// frontier saves nothing. If there was none, it is the solving attempt's tokens
// at frontier rates. An unsolved task has no baseline, and a task with an
// unpriced attempt cannot come out ahead.
func (c *Catalog) Savings(ladder Ladder, attempts []Attempt) Savings {
	var s Savings
	complete, anchored := true, false
	for _, a := range attempts {
		v := c.value(ladder, a)
		s = s.Plus(v.Savings)
		complete = complete && v.complete
		if !anchored && (v.onFrontier || a.Solved) {
			anchored = true
		} else {
			s.Baseline -= v.Baseline
		}
	}
	if !complete {
		s.Baseline = min(s.Baseline, s.Actual)
	}
	return s
}

// valuation is one attempt's cost, with what the frontier would have charged as its Baseline.
type valuation struct {
	Savings
	complete, onFrontier bool
}

func (c *Catalog) value(ladder Ladder, a Attempt) valuation {
	v := valuation{complete: len(a.Usage) > 0}
	frontier, frontierKnown := c.Price(ladder.Frontier, a.On)
	for _, u := range a.Usage {
		v.Tokens = v.Tokens.Plus(u.Tokens)
		cost, priced := c.Cost(u, a.On)
		if !priced {
			v.complete = false
			if _, known := c.Price(u.Model, a.On); !known && u.Model != "" {
				v.UnknownModels = append(v.UnknownModels, u.Model)
			}
			continue
		}
		v.Priced = true
		v.Actual += cost
		switch {
		case c.IsFrontier(ladder, u.Model, a.On):
			v.onFrontier = true
			v.Baseline += cost
		case frontierKnown && u.Model != "" && u.Tokens != (Tokens{}):
			v.Baseline += frontier.Cost(u.Tokens)
		default:
			v.Baseline += cost
		}
	}
	return v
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
