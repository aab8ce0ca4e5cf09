package tier

import "github.com/elis-mcp/elis/internal/pricing"

// quoteTasks is how many of the latest tasks stand for a workspace's typical plan.
const quoteTasks = 40

// Quote estimates a plan whose tasks are not known yet: the workspace's typical one, or else a small change with its test.
func (p *Policy) Quote() Estimate {
	var typical []Traits
	var plans float64
	for _, o := range p.samples {
		if o.Depth == 0 && len(typical) < quoteTasks {
			typical, plans = append(typical, o.Traits), plans+1/float64(max(o.PlanTasks, 1))
		}
	}
	if len(typical) == 0 {
		typical, plans = []Traits{{Kind: Read, Checked: true}, {Checked: true}, {Checked: true}, {Kind: Test, Checked: true}}, 1
	}
	var sum Estimate
	for _, route := range p.Routes(typical, func() float64 { return 1 }) {
		sum = sum.Plus(route.Estimate)
	}
	return Estimate{int64(float64(sum.Without) / plans), int64(float64(sum.With) / plans), pricing.Micros(float64(sum.Saving) / plans)}
}
