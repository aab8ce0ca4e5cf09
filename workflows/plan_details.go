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
	fmt.Fprintf(&b, "**%s**: %d of %d tasks done, revision %d, %s spent\n\n", r.Plan.Status(), finished, total, r.Plan.Revision, escape(r.Plan.Spent.String()))
	if r.Plan.Aborted != "" {
		fmt.Fprintf(&b, "Aborted: %s\n\n", escape(r.Plan.Aborted))
	}
	if r.lastSignal != "" {
		fmt.Fprintf(&b, "Last signal: %s\n\n", escape(r.lastSignal))
	}
	if total > 0 {
		b.WriteString("| Task | Title | State | Tiers | Why |\n|---|---|---|---|---|\n")
	}
	rows := 0
	for _, open := range []bool{true, false} {
		for i := range r.Plan.Tasks {
			if t := &r.Plan.Tasks[i]; rows < maxRows && (t.Open() != nil) == open {
				fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", escape(t.ID), escape(t.Label), t.Standing(), tiers(t), escape(t.Route.Reason))
				rows++
			}
		}
	}
	if more := len(r.Plan.Tasks) - rows; more > 0 {
		fmt.Fprintf(&b, "\n%d more tasks are in the `%s` query.\n", more, planrun.QueryState)
	}
	workflow.SetCurrentDetails(ctx, b.String())
}

func tiers(t *plan.Task) string {
	var tried []string
	for _, a := range t.Attempts {
		tried = append(tried, fmt.Sprintf("%s (%s)", a.Tier, cmp.Or(a.Status, "open")))
	}
	return strings.Join(tried, " → ")
}
