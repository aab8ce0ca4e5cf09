package tier

import (
	"cmp"
	"math"
)

// The priors are judgement, not measurement. They only have to rank ladders sensibly.

// attemptOverhead is what the main session spends to hand out one attempt and
// take its result, in frontier tokens.
const attemptOverhead = 600

// kindPrior gives a kind's size at medium complexity, and its difficulty in log-odds of failure.
type kindPrior struct{ tokens, difficulty float64 }

var kindPriors = map[Kind]kindPrior{
	Search: {12_000, -1.6},
	Read:   {12_000, -1.4},
	Write:  {10_000, -0.4},
	Test:   {20_000, -0.2},
	Edit:   {25_000, 0},
	Review: {20_000, 0.4},
	Debug:  {40_000, 0.7},
	Design: {25_000, 1},
}

var complexityPriors = map[Level]struct{ size, difficulty float64 }{
	Low:    {0.4, -1.2},
	Medium: {1, 0},
	High:   {2.5, 1.4},
}

// tierPriors: skill is the log-odds of solving a medium edit; wordiness is tokens
// used for each one that the frontier would use; price stands in, as a share of
// the frontier's, for a model that the catalog lacks.
var tierPriors = map[Tier]struct{ skill, wordiness, price float64 }{
	Nano:     {0.3, 1.4, 0.15},
	Small:    {1.3, 1.2, 0.45},
	Frontier: {2.2, 1, 1},
}

func (t Traits) kind() Kind        { return cmp.Or(t.Kind, Edit) }
func (t Traits) complexity() Level { return cmp.Or(t.Complexity, Medium) }

// priorTokens is what one frontier attempt is expected to use.
func priorTokens(t Traits) float64 {
	return kindPriors[t.kind()].tokens * complexityPriors[t.complexity()].size
}

// priorSuccess is the chance that an attempt solves the task. Each earlier
// failure marks the task as a harder one.
func priorSuccess(t Traits, at Tier, failures int) float64 {
	odds := tierPriors[at].skill - kindPriors[t.kind()].difficulty - complexityPriors[t.complexity()].difficulty
	return 1 / (1 + math.Exp(0.7*float64(failures)-odds))
}
