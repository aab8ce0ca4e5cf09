package tier

import "math"

// How many observations each prior is worth.
const (
	modelPriorWorth = 4
	classPriorWorth = 10
)

// priorDoubt is added to a loss for as long as it rests on the priors alone.
const priorDoubt = 0.01

// sharedEase is the part of one model's surprising success that is put down to the tasks.
const sharedEase = 0.7

// arm is a model on first tries, or on tasks that another attempt has failed. Those are a harder sample.
type arm struct {
	tier      Tier
	escalated bool
}

type armClass struct {
	arm
	class
}

// successes is what is known of how often each model solves a task. What one
// class of tasks shows of a model moves all its classes, and each class then corrects its own.
type successes struct {
	// solved is what happened, and expected what the priors foresaw for the same attempts.
	solved, expected map[arm]mean
	byClass          map[armClass]mean
	shifts           map[arm]float64
}

func learnSuccesses(samples []sample) successes {
	s := successes{solved: map[arm]mean{}, expected: map[arm]mean{}, byClass: map[armClass]mean{}, shifts: map[arm]float64{}}
	for _, o := range samples {
		if !o.Failed && !o.Traits.Checked {
			continue // nothing checked it, so its ok says nothing
		}
		outcome := 1.0
		if o.Failed {
			outcome = 0
		}
		key := armClass{arm{o.Tier, o.Depth > 0}, o.class}
		s.solved[key.arm] = s.solved[key.arm].plus(outcome, o.weight)
		s.expected[key.arm] = s.expected[key.arm].plus(chance(key.prior()), o.weight)
		s.byClass[key] = s.byClass[key].plus(outcome, o.weight)
	}
	for _, at := range All {
		for _, a := range []arm{{at, false}, {at, true}} {
			s.shifts[a] = s.shift(a)
		}
	}
	return s
}

func (k armClass) prior() float64 {
	if k.escalated {
		return k.odds(k.tier) - hardOdds
	}
	return k.odds(k.tier)
}

// shift is how far, in log-odds, an arm has done better than its priors. It starts
// from what its neighbours have shown: an escalated arm from the model's first
// tries, and those from the other models', since a workspace's tasks are easy or hard for all.
func (s successes) shift(a arm) float64 {
	if a.escalated {
		return s.shiftFrom(s.shift(arm{tier: a.tier}), a)
	}
	var others mean
	for _, at := range All {
		if other := (arm{tier: at}); at != a.tier {
			others = others.plus(s.shiftFrom(0, other), s.solved[other].weight)
		}
	}
	return s.shiftFrom(sharedEase*others.shrunk(0, 1), a)
}

func (s successes) shiftFrom(start float64, a arm) float64 {
	if s.solved[a].weight == 0 {
		return start
	}
	foreseen := odds(s.expected[a].value())
	return odds(s.solved[a].shrunk(chance(foreseen+start), modelPriorWorth)) - foreseen
}

// chance is the estimate that an attempt solves a task, raised by this many standard errors.
func (s successes) chance(a arm, c class, optimism float64) float64 {
	key := armClass{a, c}
	p := s.byClass[key].shrunk(chance(key.prior()+s.shifts[a]), classPriorWorth)
	evidence := s.byClass[key].weight + min(s.solved[a].weight+modelPriorWorth, classPriorWorth)
	return chance(odds(p) + optimism/math.Sqrt(1+evidence*p*(1-p)))
}

// loss is how much less often a model's first try succeeds than the frontier's.
// Until the frontier is seen on the class, it is taken to keep its usual lead.
func (s successes) loss(at Tier, c class) float64 {
	own := s.chance(arm{tier: at}, c, 0)
	lead := tierPriors[Frontier].skill - tierPriors[at].skill
	frontier := s.byClass[armClass{arm{tier: Frontier}, c}].shrunk(chance(odds(own)+lead), 3*classPriorWorth)
	return frontier - own + priorDoubt*classPriorWorth/(classPriorWorth+s.byClass[armClass{arm{tier: at}, c}].weight)
}

// escalationRate is the share of first tries below frontier that fail.
func (s successes) escalationRate() float64 {
	nano, small := s.solved[arm{tier: Nano}], s.solved[arm{tier: Small}]
	return 1 - mean{nano.sum + small.sum, nano.weight + small.weight}.shrunk(0.75, modelPriorWorth)
}
