package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/settlement"
	"github.com/elis-mcp/elis/internal/tier"
)

// Plan is one plan in full.
type Plan struct {
	PlanID  string `json:"plan_id"`
	Goal    string `json:"goal"`
	Status  string `json:"status"`
	Aborted string `json:"abort_reason,omitempty"`
	Tasks   []Task `json:"tasks"`
	// Answer is what finish returned.
	Answer *settlement.Answer `json:"answer,omitempty"`
}

// Task is a task with its ladder and the reason for it.
type Task struct {
	ID       string      `json:"task_id"`
	Title    string      `json:"title"`
	State    string      `json:"state"`
	Ladder   []tier.Tier `json:"ladder"`
	Reason   string      `json:"reason"`
	Attempts []Attempt   `json:"attempts,omitempty"`
}

// Attempt is one try, with the reason for its tier.
type Attempt struct {
	Tier     tier.Tier       `json:"tier"`
	Reason   string          `json:"reason"`
	Status   plan.Status     `json:"status"`
	Usage    []pricing.Usage `json:"usage,omitempty"`
	Measured bool            `json:"measured"`
	// CostUSD is absent if any of the usage is unpriced.
	CostUSD *float64 `json:"cost_usd,omitempty"`
}

// Show fills a plan's state in with its text.
func Show(ctx context.Context, store *planstore.Store, catalog *pricing.Catalog, head planstore.Head, p *plan.Plan) (Plan, error) {
	hashes := []plan.Hash{head.Goal}
	for i := range p.Tasks {
		hashes = append(hashes, p.Tasks[i].Text)
	}
	texts, err := store.Texts(ctx, head.Terms, hashes)
	if err != nil {
		return Plan{}, err
	}
	goal, err := planstore.Get[planstore.Goal](texts, head.Goal)
	if err != nil {
		return Plan{}, err
	}
	out := Plan{PlanID: head.Terms.PlanID, Goal: goal.Goal, Status: p.Status(), Aborted: p.Aborted, Tasks: make([]Task, len(p.Tasks))}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		text, err := planstore.Get[planstore.Task](texts, t.Text)
		if err != nil {
			return Plan{}, err
		}
		out.Tasks[i] = Task{ID: t.ID, Title: cmp.Or(text.Title, text.Description), State: t.Standing(), Ladder: t.Route.Ladder, Reason: t.Route.Reason}
		for n := range t.Attempts {
			out.Tasks[i].Attempts = append(out.Tasks[i].Attempts, attempt(catalog, t, n))
		}
	}
	if head.Answer != nil {
		if err := json.Unmarshal(head.Answer, &out.Answer); err != nil {
			return Plan{}, err
		}
		out.Status = out.Answer.Outcome
	}
	return out, nil
}

func attempt(catalog *pricing.Catalog, t *plan.Task, n int) Attempt {
	a := &t.Attempts[n]
	out := Attempt{Tier: a.Tier, Reason: t.Why(n), Status: cmp.Or(a.Status, "open"), Usage: a.Usage(), Measured: a.Measured != nil}
	if v := catalog.Value(pricing.Ladder{}, []pricing.Attempt{{On: a.Opened, Usage: out.Usage}}, nil)[0]; v.Priced {
		out.CostUSD = new(v.Cost.USD())
	}
	return out
}

func (p Plan) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s  %s\n", p.PlanID, p.Status, plain(p.Goal))
	if p.Aborted != "" {
		fmt.Fprintf(&out, "Aborted: %s\n", plain(p.Aborted))
	}
	for _, t := range p.Tasks {
		fmt.Fprintf(&out, "\n%s  %s  (%s)\n%s", plain(t.ID), plain(t.Title), t.State, table(t.writeAttempts))
	}
	if p.Answer != nil {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(p.Answer.ReportCard.Lines, "\n"))
	}
	return out.String()
}

func (t Task) writeAttempts(w io.Writer) {
	if len(t.Attempts) == 0 {
		fmt.Fprintf(w, "  %s\tnot started\t%s\n", t.Ladder[0], t.Reason)
	}
	for _, a := range t.Attempts {
		var models []string
		for _, u := range a.Usage {
			models = append(models, u.Model)
		}
		cost := "no usage"
		switch {
		case a.CostUSD != nil && a.Measured:
			cost = usd(*a.CostUSD).String() + " measured"
		case a.CostUSD != nil:
			cost = usd(*a.CostUSD).String() + " reported"
		case len(a.Usage) > 0:
			cost = "unpriced"
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\t%s\n", a.Tier, a.Status, plain(strings.Join(models, ", ")), cost, a.Reason)
	}
}
