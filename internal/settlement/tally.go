package settlement

import (
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
)

const maxUnpricedNamed = 10

// tally is a plan's spending against its baseline.
type tally struct {
	pricing.Savings
	overhead pricing.Micros
	source   string
}

func (t tally) saved() pricing.Micros { return t.Baseline - t.Actual - t.overhead }

func (t tally) unpriced() []string {
	return t.UnknownModels[:min(len(t.UnknownModels), maxUnpricedNamed)]
}

// count prices each task together with the recovery tasks that replaced it, since they share one baseline.
func count(catalog *pricing.Catalog, terms planrun.Terms, p *plan.Plan, overhead pricing.Micros) tally {
	t := tally{overhead: overhead, source: "none"}
	byOrigin := make([][]pricing.Attempt, len(p.Tasks))
	for i := range p.Tasks {
		task := &p.Tasks[i]
		for _, a := range task.Attempts {
			if len(a.Records) == 0 {
				continue
			}
			usage := a.Usage()
			if len(usage) > 0 {
				t.source = "reported"
			}
			solved := a.Status == plan.OK || a.Status == plan.Skipped
			byOrigin[task.Origin] = append(byOrigin[task.Origin], pricing.Attempt{On: a.Records[0].At, Usage: usage, Solved: solved})
		}
	}
	for _, attempts := range byOrigin {
		t.Savings = t.Plus(catalog.Savings(terms.Ladder, attempts))
	}
	if terms.Sample {
		t.source = "sample"
	}
	return t
}

func outcome(p *plan.Plan, closing planrun.Closing) string {
	finished, total := p.Progress()
	switch {
	case total > 0 && finished == total:
		return "completed"
	case p.Aborted != "":
		return "aborted"
	case closing.By == planrun.ByExpiry:
		return "expired"
	}
	return "partial"
}

// grade is proven only when every task of the final graph was solved with evidence, and feedback was not negative.
func grade(p *plan.Plan, closing planrun.Closing) string {
	if outcome(p, closing) != "completed" {
		return "incomplete"
	}
	for i := range p.Tasks {
		if t := &p.Tasks[i]; closing.Rating < 0 || t.Live() && !t.Last().Outcome().HasEvidence {
			return "unproven"
		}
	}
	return "proven"
}
