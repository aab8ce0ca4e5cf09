package settlement

import (
	"cmp"
	"slices"

	"github.com/elis-mcp/elis/internal/outcomes"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/pricing"
)

const maxUnknownNamed = 10

// tally is a plan's spending against its baseline.
type tally struct {
	attempts                   []outcomes.Attempt
	baseline, actual, overhead pricing.Micros
	tokens                     pricing.Tokens
	// priced is set once any usage had a price.
	priced        bool
	source        string
	unknownModels []string
}

func (t tally) saved() pricing.Micros { return t.baseline - t.actual - t.overhead }

// count prices each task together with the recovery tasks that replaced it, since they share one baseline.
func count(catalog *pricing.Catalog, row planstore.Locked, p *plan.Plan, calibrate pricing.Calibration) tally {
	t := tally{overhead: row.Overhead}
	_, planTasks := p.Progress()
	for origin, attempts := range attemptsByOrigin(p) {
		priced := make([]pricing.Attempt, len(attempts))
		for i, a := range attempts {
			priced[i] = pricing.Attempt{On: a.Opened, Usage: a.Usage(), Solved: a.Status == plan.OK || a.Status == plan.Skipped}
		}
		depth := 0
		for i, v := range catalog.Value(row.Terms.Ladder, priced, calibrate) {
			out := describe(catalog, row.Terms, attempts[i], v)
			out.Owner, out.Task, out.Traits, out.Depth, out.PlanTasks = row.Owner, origin, p.Tasks[origin].Traits, depth, planTasks
			out.Last = i == len(attempts)-1
			if attempts[i].Status == plan.Failed {
				depth++
			}
			t.add(out, v)
		}
	}
	t.shareOverhead()
	slices.Sort(t.unknownModels)
	t.unknownModels = slices.Compact(t.unknownModels)
	t.unknownModels = t.unknownModels[:min(len(t.unknownModels), maxUnknownNamed)]
	if t.source = cmp.Or(t.source, outcomes.NoUsage); row.Terms.Sample {
		t.source = "sample"
	}
	return t
}

// attemptsByOrigin lists the attempts that are known to have run.
func attemptsByOrigin(p *plan.Plan) [][]*plan.Attempt {
	all := make([][]*plan.Attempt, len(p.Tasks))
	for i := range p.Tasks {
		task := &p.Tasks[i]
		for j := range task.Attempts {
			if a := &task.Attempts[j]; len(a.Records) > 0 || a.Measured != nil {
				all[task.Origin] = append(all[task.Origin], a)
			}
		}
	}
	return all
}

func describe(catalog *pricing.Catalog, terms planrun.Terms, a *plan.Attempt, v pricing.Value) outcomes.Attempt {
	suggested := catalog.ID(a.Tier.Model(terms.Ladder))
	out := outcomes.Attempt{
		At: a.Opened, Tier: a.Tier, Status: cmp.Or(a.Status, plan.Withdrawn), Model: cmp.Or(v.Model, suggested), Source: outcomes.NoUsage,
		Tokens: v.Tokens, Cost: v.Cost, Priced: v.Priced, Baseline: v.Baseline,
	}
	if v.Model != "" {
		out.AsSuggested = new(v.Model == suggested)
	}
	if a.Measured != nil {
		out.Source = outcomes.Measured
	} else if len(a.Usage()) > 0 {
		out.Source = outcomes.Reported
	}
	return out
}

func (t *tally) add(a outcomes.Attempt, v pricing.Value) {
	a.Position = len(t.attempts)
	t.attempts = append(t.attempts, a)
	t.baseline, t.actual, t.tokens = t.baseline+v.Baseline, t.actual+v.Cost, t.tokens.Plus(v.Tokens)
	t.priced = t.priced || v.Priced || v.Cost > 0
	t.unknownModels = append(t.unknownModels, v.UnknownModels...)
	switch {
	case a.Source == outcomes.NoUsage || a.Source == t.source:
	case t.source == "":
		t.source = a.Source
	default:
		t.source = "mixed"
	}
}

// shareOverhead spreads the overhead evenly, so that any group of attempts has a net saving and all of them sum to the plan's.
func (t *tally) shareOverhead() {
	left := t.overhead
	for i := range t.attempts {
		t.attempts[i].Overhead = left / pricing.Micros(len(t.attempts)-i)
		left -= t.attempts[i].Overhead
	}
}
