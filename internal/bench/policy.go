package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

const sweptLadders = 200

// policySweep replays far more ladders than the endpoint has time for, by calling the policy and the pricing in process.
func policySweep(ctx context.Context, b *bench) error {
	named, swebench, err := namedTrials(b)
	if err != nil {
		return err
	}
	catalog, err := pricing.Load()
	if err != nil {
		return err
	}
	open := func(_ context.Context, t trial, shuffle uint64) (router, error) {
		ladder := pricing.Ladder{Nano: t.models[0], Small: t.models[1], Frontier: t.models[2]}
		return &inProcess{catalog: catalog, ladder: ladder, models: t.models, random: rand.New(rand.NewPCG(shuffle, 2))}, nil
	}
	scores, err := ladderTable(ctx, open, named)
	if err != nil {
		return err
	}
	summaryHeader()
	summaryRow("the ladders above", scores)
	drawn := drawTrials(swebench, sweptLadders, 1)
	if err := scenarioRows(ctx, open, drawn, plainScenario); err != nil {
		return err
	}
	return scenarioRows(ctx, open, slices.Concat(named, drawn), otherScenarios...)
}

type inProcess struct {
	catalog *pricing.Catalog
	ladder  pricing.Ladder
	models  [3]string
	random  *rand.Rand
	recent  []tier.Observation
}

func (r *inProcess) run(_ context.Context, jobs []job) (rungs [][]int, baseline float64, err error) {
	now := time.Now()
	policy := tier.Learn(tier.Rungs(r.catalog, r.ladder, now), r.recent[:min(len(r.recent), tier.Window)])
	traits := make([]tier.Traits, len(jobs))
	for i, j := range jobs {
		traits[i] = j.traits
	}
	for i, route := range policy.Routes(traits, r.random.Float64) {
		var ladder []int
		for _, at := range route.Ladder {
			ladder = append(ladder, slices.Index(tier.All[:], at))
		}
		ran := jobs[i].climb(ladder)
		var attempts []pricing.Attempt
		for depth, rung := range ran {
			o := jobs[i].on[rung]
			cost := pricing.FromUSD(o.Cost)
			attempts = append(attempts, pricing.Attempt{On: now, Solved: o.passes(), Usage: []pricing.Usage{{Model: r.models[rung], Cost: cost}}})
			r.recent = slices.Insert(r.recent, 0, tier.Observation{
				Tier: tier.All[rung], Traits: traits[i], Depth: depth, Failed: !o.passes(), Cost: cost, PlanTasks: len(jobs),
			})
		}
		for _, v := range r.catalog.Value(r.ladder, attempts, policy.Calibration(r.catalog, r.ladder)) {
			baseline += v.Baseline.USD()
		}
		rungs = append(rungs, ran)
	}
	return rungs, baseline, nil
}
