package report

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/settlement"
)

// Listing is the latest plans, newest first.
type Listing []Listed

// Listed is one plan in a listing.
type Listed struct {
	PlanID    string    `json:"plan_id"`
	Workspace string    `json:"workspace"`
	Started   time.Time `json:"started"`
	// Status is the stage of an open plan, and the outcome of a settled one.
	Status string `json:"status"`
	// SavedUSD is set once the plan has settled, and follows later measurements.
	SavedUSD *float64 `json:"saved_usd,omitempty"`
	// Goal is empty once a no_store plan has settled.
	Goal string `json:"goal"`
}

// The goal is decoded here because Postgres cannot take a NUL out of JSON.
const listQuery = `
	SELECT p.id, p.created_at, coalesce(p.answer, '{}'), p.status,
	       (SELECT sum(baseline_micros - cost_micros - overhead_micros)::bigint FROM attempts WHERE plan_id = p.id),
	       coalesce(convert_from(t.body, 'UTF8'), '{}')::json
	FROM (SELECT * FROM plans WHERE NOT $1 OR stage <> 'closed' ORDER BY created_at DESC LIMIT $2) p
	LEFT JOIN plan_texts t ON t.plan_id = p.id AND t.hash = p.goal`

// List returns the workspaces' latest plans.
func List(ctx context.Context, db *postgres.DB, workspaces []access.Workspace, onlyOpen bool, limit int) (Listing, error) {
	type row struct {
		ID      string
		Started time.Time
		Answer  settlement.Answer
		Status  string
		Saved   *pricing.Micros
		Goal    planstore.Goal
	}
	all := Listing{}
	for _, w := range workspaces {
		rows, err := postgres.Rows[row](ctx, db, w.ID, listQuery, onlyOpen, limit)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			p := Listed{PlanID: r.ID, Workspace: w.Name, Started: r.Started.UTC(), Status: r.Status, Goal: r.Goal.Goal}
			if r.Answer.Outcome != "" {
				p.Status, p.SavedUSD = r.Answer.Outcome, &r.Answer.Settlement.SavedUSD
			}
			if r.Saved != nil {
				p.SavedUSD = new(r.Saved.USD())
			}
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b Listed) int { return b.Started.Compare(a.Started) })
	return all[:min(len(all), limit)], nil
}

func (l Listing) String() string {
	if len(l) == 0 {
		return "No plans yet.\n"
	}
	return table(func(w io.Writer) {
		fmt.Fprintln(w, "PLAN\tWORKSPACE\tSTARTED (UTC)\tSTATUS\tNET SAVING\tGOAL")
		for _, p := range l {
			saved := ""
			if p.SavedUSD != nil {
				saved = usd(*p.SavedUSD).String()
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", p.PlanID, plain(p.Workspace), p.Started.Format("2006-01-02 15:04"), p.Status, saved, plain(p.Goal))
		}
	})
}
