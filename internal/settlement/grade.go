package settlement

import (
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
)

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
