package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
)

// maxRows keeps the details, which are rebuilt on every call, cheap for a large plan.
const maxRows = 60

// show writes the live task table that operators see in Temporal Web, with open tasks first.
func (r *planRun) show(ctx workflow.Context) {
	escape := planrun.EscapeMarkdown
	var b strings.Builder
	finished, total := r.Plan.Progress()
	write := func(parts ...string) {
		for _, part := range parts {
			b.WriteString(part)
		}
	}
	write(fmt.Sprintf("**%s**: %d of %d tasks done, revision %d, %s spent\n\n", r.Plan.Status(), finished, total, r.Plan.Revision, escape(r.Plan.Spent.String())))
	if r.Plan.Aborted != "" {
		write("Aborted: ", escape(r.Plan.Aborted), "\n\n")
	}
	if r.lastSignal != "" {
		write("Last signal: ", escape(r.lastSignal), "\n\n")
	}
	if total > 0 {
		write("| Task | Title | State | Tiers | Why |\n|---|---|---|---|---|\n")
	}
	rows := 0
	for _, open := range []bool{true, false} {
		for i := range r.Plan.Tasks {
			if t := &r.Plan.Tasks[i]; rows < maxRows && (t.Open() != nil) == open {
				write("| ", escape(t.ID), " | ", escape(t.Label), " | ", t.Standing(), " | ", tiers(t), " | ", t.Route.Reason, " |\n")
				rows++
			}
		}
	}
	if more := len(r.Plan.Tasks) - rows; more > 0 {
		write(fmt.Sprintf("\n%d more tasks are in the `%s` query.\n", more, planrun.QueryState))
	}
	workflow.SetCurrentDetails(ctx, b.String())
}

func tiers(t *plan.Task) string {
	var tried []string
	for _, a := range t.Attempts {
		tried = append(tried, string(a.Tier)+" ("+string(cmp.Or(a.Status, "open"))+")")
	}
	return strings.Join(tried, " → ")
}
