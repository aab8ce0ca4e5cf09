package tier

import (
	"fmt"
	"math"
)

// The tables here are judgement, not measurement. They rank ladders sensibly until outcomes take over.

// kindPriors gives a kind's frontier tokens at medium complexity, and its difficulty in log-odds of failure. The first is the default.
var kindPriors = [...]struct {
	kind               Kind
	tokens, difficulty float64
}{
	{Edit, 25_000, 0},
	{Search, 12_000, -1.6},
	{Read, 12_000, -1.4},
	{Write, 10_000, -0.4},
	{Test, 20_000, -0.2},
	{Review, 20_000, 0.4},
	{Debug, 40_000, 0.7},
	{Design, 25_000, 1},
}

var complexityPriors = [...]struct {
	level            Level
	size, difficulty float64
}{
	{Medium, 1, 0},
	{Low, 0.4, -1.2},
	{High, 2.5, 1.4},
}

// tierPriors: skill is the log-odds of solving a medium edit; wordiness is tokens
// used for each one that the frontier would use; price stands in, as a share of
// the frontier's, for a model that the catalog lacks.
var tierPriors = map[Tier]struct{ skill, wordiness, price float64 }{
	Nano:     {0.3, 1.4, 0.15},
	Small:    {1.3, 1.2, 0.4},
	Frontier: {2.2, 1, 1},
}

// These are rounded from public per-task outcomes, pooled over all pairs of models.
const (
	// hardOdds is how much less likely, in log-odds, a model is to solve a task that another has failed.
	hardOdds = 2.0
	// hardCost is how much more the very hardest tasks cost than the average one, in standard deviations.
	hardCost = 0.55
	// usualSpread is the standard deviation of a task's cost, as a share of the mean.
	usualSpread = 0.85
)

// class is the tasks that are alike as far as their declared difficulty goes, as positions in the two tables.
type class struct{ kind, complexity uint8 }

func (t Traits) class() (c class) {
	for i, prior := range kindPriors {
		if prior.kind == t.Kind {
			c.kind = uint8(i)
		}
	}
	for i, prior := range complexityPriors {
		if prior.level == t.Complexity {
			c.complexity = uint8(i)
		}
	}
	return c
}

func (c class) String() string {
	return fmt.Sprintf("%s-complexity %s tasks", complexityPriors[c.complexity].level, kindPriors[c.kind].kind)
}

// tokens is what one frontier attempt is expected to use.
func (c class) tokens() float64 {
	return kindPriors[c.kind].tokens * complexityPriors[c.complexity].size
}

// odds is the log-odds that a first try succeeds.
func (c class) odds(at Tier) float64 {
	return tierPriors[at].skill - kindPriors[c.kind].difficulty - complexityPriors[c.complexity].difficulty
}

func chance(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }
func odds(chance float64) float64 { return math.Log(chance / (1 - chance)) }
