package main

import (
	"math/rand/v2"
	"slices"

	"github.com/elis-mcp/elis/internal/tier"
)

// job is one task of a replay: what the host declares, and how each rung would do.
type job struct {
	traits tier.Traits
	on     [3]outcome
}

// scenario turns a trial's rows, in shuffled order, into jobs.
type scenario struct {
	name     string
	planSize int
	// change edits a job that comes this far through the replay, from 0 to 1.
	change func(j *job, at float64, random *rand.Rand)
}

var plainScenario = scenario{"one-task plans", 1, func(*job, float64, *rand.Rand) {}}

var otherScenarios = []scenario{
	{"plans of 8 tasks", 8, plainScenario.change},
	{"random kinds and complexities", 8, func(j *job, _ float64, random *rand.Rand) {
		j.traits.Kind, j.traits.Complexity = kinds[random.IntN(len(kinds))], levels[random.IntN(len(levels))]
	}},
	{"half of the failures unnoticed", 8, func(j *job, _ float64, random *rand.Rand) {
		for i := range j.on {
			j.on[i].Gate = new(j.on[i].passes() || random.IntN(2) == 0)
		}
	}},
	{"the first rung loses 70% of its successes midway", 8, func(j *job, at float64, random *rand.Rand) {
		if at >= 0.5 && random.Float64() < 0.7 {
			j.on[0].OK, j.on[0].Gate = false, nil
		}
	}},
	{"no task has a check", 8, func(j *job, _ float64, random *rand.Rand) {
		j.traits = tier.Traits{Kind: kinds[random.IntN(len(kinds))], Complexity: levels[random.IntN(len(levels))]}
		for i := range j.on {
			j.on[i].Gate = new(true)
		}
	}},
}

func (s scenario) jobs(t trial, shuffle uint64) []job {
	random := rand.New(rand.NewPCG(shuffle, 1))
	jobs := make([]job, len(t.rows))
	for i, row := range random.Perm(len(t.rows)) {
		jobs[i] = job{tier.Traits{Checked: true}, t.rows[row]}
		s.change(&jobs[i], float64(i)/float64(len(jobs)), random)
	}
	return jobs
}

// spend is what some way of running jobs cost and solved.
type spend struct{ cost, solved float64 }

// add counts a job that ran on these rungs, in order.
func (s *spend) add(j job, rungs []int) {
	for _, rung := range rungs {
		s.cost += j.on[rung].Cost
	}
	if j.on[rungs[len(rungs)-1]].OK {
		s.solved++
	}
}

// climb returns the rungs of a ladder that run: up to the first whose check passes.
func (j job) climb(ladder []int) []int {
	if i := slices.IndexFunc(ladder, func(rung int) bool { return j.on[rung].passes() }); i >= 0 {
		return ladder[:i+1]
	}
	return ladder
}

func fixed(jobs []job, ladder ...int) (s spend) {
	for _, j := range jobs {
		s.add(j, j.climb(ladder))
	}
	return s
}

// oracle runs each job on the cheapest model that solves it, or on the cheapest if none does.
func oracle(jobs []job) (s spend) {
	for _, j := range jobs {
		best := 0
		for rung, o := range j.on {
			if was := j.on[best]; o.OK && !was.OK || o.OK == was.OK && o.Cost < was.Cost {
				best = rung
			}
		}
		s.add(j, []int{best})
	}
	return s
}
