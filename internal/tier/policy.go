package tier

import (
	"fmt"
	"math"
	"slices"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// A first try that will probably fail costs time and leaves a mess to undo,
	// however few dollars it takes.
	minFirstTry      = 0.35
	minThoroughFirst = 0.8
	// An unchecked failure is never escalated, so the step down must cost
	// almost no success.
	maxUncheckedLoss = 0.05
)

// Rung is one model that the host can run.
type Rung struct {
	Tier Tier
	// Price is in micro-dollars per token of typical work, and 0 if unknown.
	Price float64
}

// Policy chooses ladders for one plan.
type Policy struct {
	// Rungs are in tier order and end at frontier.
	Rungs []Rung
	// Thorough favours higher tiers.
	Thorough bool
}

// Route picks the ladder with the lowest expected cost among those that are safe for the task.
func (p Policy) Route(t Traits) Route {
	best := p.Rungs[len(p.Rungs)-1:]
	for _, ladder := range p.ladders() {
		if p.objection(t, ladder[0]) == "" && p.cost(t, ladder) < p.cost(t, best) {
			best = ladder
		}
	}
	route := Route{Reason: p.reason(t, best), Estimate: p.estimate(t, best)}
	for _, r := range best {
		route.Ladder = append(route.Ladder, r.Tier)
	}
	return route
}

// Quote estimates a plan whose tasks are not known yet.
func (p Policy) Quote() Estimate {
	var sum Estimate
	for _, kind := range []Kind{Read, Edit, Edit, Test} {
		sum = sum.Plus(p.Route(Traits{Kind: kind, Checked: true}).Estimate)
	}
	return sum
}

// ladders lists every ladder that starts below frontier and ends at it.
func (p Policy) ladders() [][]Rung {
	all := [][]Rung{p.Rungs[len(p.Rungs)-1:]}
	for _, r := range slices.Backward(p.Rungs[:len(p.Rungs)-1]) {
		for _, tail := range all {
			all = append(all, append([]Rung{r}, tail...))
		}
	}
	return all[1:]
}

// objection says why a task must not start on this rung, or "" if it may.
func (p Policy) objection(t Traits, first Rung) string {
	success := priorSuccess(t, first.Tier, 0)
	switch {
	case t.Risk == High:
		return "high risk"
	case !t.Checked && priorSuccess(t, Frontier, 0)-success > maxUncheckedLoss:
		return "no verify step, so a cheaper model's failure would go unnoticed"
	case p.Thorough && success < minThoroughFirst:
		return "thorough mode"
	case success < minFirstTry:
		return "a cheaper model would probably fail"
	}
	return ""
}

// cost is the expected cost of climbing a ladder, in frontier tokens.
func (p Policy) cost(t Traits, ladder []Rung) float64 {
	total, reach := 0.0, 1.0
	for failures, r := range ladder {
		total += reach * (priorTokens(t)*tierPriors[r.Tier].wordiness*p.relativePrice(r) + attemptOverhead)
		reach *= 1 - priorSuccess(t, r.Tier, failures)
	}
	return total
}

func (p Policy) frontierPrice() float64 { return p.Rungs[len(p.Rungs)-1].Price }

func (p Policy) relativePrice(r Rung) float64 {
	if r.Price == 0 || p.frontierPrice() == 0 {
		return tierPriors[r.Tier].price
	}
	return r.Price / p.frontierPrice()
}

func (p Policy) estimate(t Traits, ladder []Rung) Estimate {
	without, with := math.Round(priorTokens(t)), math.Round(p.cost(t, ladder))
	return Estimate{Without: int64(without), With: int64(with), Saving: pricing.Micros((without - with) * p.frontierPrice())}
}

func (p Policy) reason(t Traits, ladder []Rung) string {
	if first := ladder[0].Tier; first != Frontier {
		return fmt.Sprintf("%s solves about %.0f%% of %s-complexity %s tasks; expected cost is %.0f%% of frontier",
			first, 100*priorSuccess(t, first, 0), t.complexity(), t.kind(), 100*p.cost(t, ladder)/priorTokens(t))
	}
	if len(p.Rungs) == 1 {
		return "the host has one model"
	}
	if why := p.objection(t, p.Rungs[len(p.Rungs)-2]); why != "" {
		return why
	}
	return "trying a cheaper model first is expected to cost more"
}
