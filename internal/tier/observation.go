package tier

import (
	"math"
	"slices"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// Window is how many of a workspace's latest attempts the policy needs to see.
	Window = 1200
	// halfLife, in attempts, is how slowly the policy forgets.
	halfLife = 400
	// outlier caps a cost at this many times its model's median, so that one wild report moves little.
	outlier = 15
)

// Observation is one finished attempt on a model of the ladder.
type Observation struct {
	// Tier is the rung of the model that really ran.
	Tier   Tier
	Traits Traits
	// Depth counts the attempts that had already failed at the task.
	Depth  int
	Failed bool
	// Cost is 0 if it is not known.
	Cost pricing.Micros
	// PlanTasks is the size of the plan that the task was in.
	PlanTasks int
}

// sample is an observation that is ready to be summed.
type sample struct {
	Observation
	stratum
	weight, cost float64
}

// weigh discounts observations, which come newest first, by their age, and caps wild costs.
func weigh(recent []Observation) []sample {
	samples := make([]sample, len(recent))
	perToken := map[Tier][]float64{}
	weight, decay := 1.0, math.Exp2(-1.0/halfLife)
	for i, o := range recent {
		samples[i] = sample{Observation: o, stratum: o.Traits.stratum(), weight: weight}
		if weight *= decay; o.Cost > 0 {
			perToken[o.Tier] = append(perToken[o.Tier], float64(o.Cost)/samples[i].tokens())
		}
	}
	medians := map[Tier]float64{}
	for _, at := range All {
		if costs := perToken[at]; len(costs) > 0 {
			slices.Sort(costs)
			medians[at] = costs[(len(costs)-1)/2]
		}
	}
	for i, o := range samples {
		samples[i].cost = min(float64(o.Cost), outlier*medians[o.Tier]*o.tokens())
	}
	return samples
}

// mean is a weighted mean.
type mean struct{ sum, weight float64 }

func (m mean) plus(value, weight float64) mean { return mean{m.sum + value*weight, m.weight + weight} }

// shrunk is the mean after adding a prior that is worth this many observations.
func (m mean) shrunk(prior, worth float64) float64 { return (m.sum + prior*worth) / (m.weight + worth) }

func (m mean) value() float64 { return m.sum / m.weight }
