package main

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// outcome is how one model did on one task. Gate, where there is one, says whether the visible tests passed.
type outcome struct {
	OK   bool    `json:"ok"`
	Cost float64 `json:"cost_usd"`
	Gate *bool   `json:"gate"`
}

func (o outcome) passes() bool { return o.Gate == nil && o.OK || o.Gate != nil && *o.Gate }

type recorded struct {
	Outcomes map[string]outcome `json:"outcomes"`
}

// trial is a ladder of three models, with their outcomes on the tasks that all three have a cost for.
type trial struct {
	models [3]string
	rows   [][3]outcome
}

func newTrial(data []recorded, models ...string) trial {
	t := trial{models: [3]string(models)}
	for _, r := range data {
		row := [3]outcome{r.Outcomes[models[0]], r.Outcomes[models[1]], r.Outcomes[models[2]]}
		if min(row[0].Cost, row[1].Cost, row[2].Cost) > 0 {
			t.rows = append(t.rows, row)
		}
	}
	return t
}

func (t trial) name() string {
	return strings.ReplaceAll(strings.Join(t.models[:], ", "), "claude-", "")
}

// namedTrials are the ladders that every run reports one by one. The first is MBPP.
func namedTrials(b *bench) (named []trial, swebench []recorded, err error) {
	mbpp, err := readRows[recorded](b, "outcomes/mbpp_claude.jsonl")
	if err != nil {
		return nil, nil, err
	}
	if swebench, err = readRows[recorded](b, "outcomes/swebench_openhands.jsonl"); err != nil {
		return nil, nil, err
	}
	return []trial{
		newTrial(mbpp, "claude-haiku-4-5", "claude-sonnet-5", "claude-opus-4-8"),
		newTrial(swebench, "minimax-m3", "claude-sonnet-4-6", "claude-opus-4-8"),
		newTrial(swebench, "gemini-3-flash", "gemini-3.5-flash", "gemini-3.1-pro"),
		newTrial(swebench, "claude-sonnet-4-6", "claude-opus-4-8", "claude-fable-5"),
		newTrial(swebench, "claude-sonnet-4-5", "claude-sonnet-4-6", "claude-opus-4-8"),
		newTrial(swebench, "nemotron-3-nano", "qwen3-coder-next", "gpt-5.5"),
	}, swebench, nil
}

// drawTrials draws ladders of any three models, in order of solve rate and whatever they cost.
func drawTrials(data []recorded, n int, seed uint64) []trial {
	solved := map[string]float64{}
	for _, r := range data {
		for model, o := range r.Outcomes {
			if solved[model] += 0; o.OK {
				solved[model]++
			}
		}
	}
	models := slices.Sorted(maps.Keys(solved))
	random := rand.New(rand.NewPCG(seed, 0))
	trials := make([]trial, n)
	for i := range trials {
		random.Shuffle(len(models), func(i, j int) { models[i], models[j] = models[j], models[i] })
		trials[i] = newTrial(data, slices.SortedStableFunc(slices.Values(models[:3]), func(a, b string) int { return cmp.Compare(solved[a], solved[b]) })...)
	}
	return trials
}
