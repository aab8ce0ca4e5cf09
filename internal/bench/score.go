package main

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

const shuffles = 3

// router is a fresh workspace. It runs one plan, and returns the rungs that ran
// for each job and the baseline that Elis reports for the plan.
type router interface {
	run(ctx context.Context, jobs []job) (rungs [][]int, baseline float64, err error)
}

type newRouter func(ctx context.Context, t trial, shuffle uint64) (router, error)

// score is a replay's figures: costs over always-frontier's, and solve rates in percent.
type score struct {
	elis, middle, allThree, bestFixed, oracle float64
	solved, frontierSolved                    float64
	// savingError is the reported less the true saving over the second half, in percent of the frontier's cost.
	savingError float64
}

// play averages the shuffles of one trial, each in a workspace of its own.
func play(ctx context.Context, open newRouter, t trial, s scenario) (mean score, err error) {
	var scores [shuffles]score
	group, ctx := errgroup.WithContext(ctx)
	for i := range scores {
		group.Go(func() error {
			r, err := open(ctx, t, uint64(i))
			if err == nil {
				scores[i], err = playOnce(ctx, r, s.jobs(t, uint64(i)), s.planSize)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return mean, fmt.Errorf("%s: %w", t.name(), err)
	}
	for _, s := range scores {
		mean = score{
			mean.elis + s.elis/shuffles, mean.middle + s.middle/shuffles, mean.allThree + s.allThree/shuffles, mean.bestFixed + s.bestFixed/shuffles,
			mean.oracle + s.oracle/shuffles, mean.solved + s.solved/shuffles, mean.frontierSolved + s.frontierSolved/shuffles, mean.savingError + s.savingError/shuffles,
		}
	}
	return mean, nil
}

func playOnce(ctx context.Context, r router, jobs []job, planSize int) (score, error) {
	var spent spend
	var lateReported, lateTrue float64
	done := 0
	for plan := range slices.Chunk(jobs, planSize) {
		rungs, baseline, err := r.run(ctx, plan)
		if err != nil {
			return score{}, err
		}
		for i, j := range plan {
			spent.add(j, rungs[i])
		}
		// Both savings subtract the same real cost, so they differ as their baselines do.
		if done += len(plan); done > len(jobs)/2 {
			lateReported, lateTrue = lateReported+baseline, lateTrue+fixed(plan, 2).cost
		}
	}
	frontier, all, percent := fixed(jobs, 2), fixed(jobs, 0, 1, 2), 100/float64(len(jobs))
	return score{
		elis: spent.cost / frontier.cost, middle: fixed(jobs, 1).cost / frontier.cost, allThree: all.cost / frontier.cost,
		bestFixed: min(frontier.cost, all.cost, fixed(jobs, 0, 2).cost, fixed(jobs, 1, 2).cost) / frontier.cost,
		oracle:    oracle(jobs).cost / frontier.cost,
		solved:    spent.solved * percent, frontierSolved: frontier.solved * percent,
		savingError: 100 * (lateReported - lateTrue) / lateTrue,
	}, nil
}

// ladderTable plays one-task plans on each trial and prints a row for it.
func ladderTable(ctx context.Context, open newRouter, trials []trial) ([]score, error) {
	header("Ladder", "Elis", "Best fixed", "All three", "Always middle", "Oracle", "Solved", "Frontier solves", "Error of the saving")
	var scores []score
	for _, t := range trials {
		s, err := play(ctx, open, t, plainScenario)
		if err != nil {
			return nil, err
		}
		row("%s|%.3f|%.3f|%.2f|%.2f|%.2f|%.1f%%|%.1f%%|%+.0f%%", t.name(), s.elis, s.bestFixed, s.allThree, s.middle, s.oracle, s.solved, s.frontierSolved, s.savingError)
		scores = append(scores, s)
	}
	fmt.Println()
	return scores, nil
}

// scenarioRows plays each scenario on all trials and prints a summary row for it.
func scenarioRows(ctx context.Context, open newRouter, trials []trial, scenarios ...scenario) error {
	for _, sc := range scenarios {
		scores := make([]score, len(trials))
		for i, t := range trials {
			var err error
			if scores[i], err = play(ctx, open, t, sc); err != nil {
				return err
			}
		}
		summaryRow(sc.name, scores)
	}
	return nil
}

func summaryHeader() {
	header("Scenario", "Ladders", "Mean cost", "Over best fixed", "Dearest", "Over 1.05", "Worst solve gap", "Error of the saving", "Within -25% to +10%")
}

func summaryRow(name string, scores []score) {
	var cost, regret, dearest float64
	var dear, honest int
	gap, low, high := 100.0, 100.0, -100.0
	for _, s := range scores {
		cost, regret, dearest = cost+s.elis, regret+s.elis/s.bestFixed-1, max(dearest, s.elis)
		gap, low, high = min(gap, s.solved-s.frontierSolved), min(low, s.savingError), max(high, s.savingError)
		if s.elis > 1.05 {
			dear++
		}
		if s.savingError >= -25 && s.savingError <= 10 {
			honest++
		}
	}
	n := float64(len(scores))
	row("%s|%d|%.2f|%+.1f%%|%.2f|%d|%+.1f points|%+.0f%% to %+.0f%%|%d", name, len(scores), cost/n, 100*regret/n, dearest, dear, gap, low, high, honest)
}
