package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

// groupings are the report's sections, in order.
var groupings = []string{"total", "workspace", "day", "user", "model", "kind"}

// Savings is the report.
type Savings struct {
	Since time.Time `json:"since,omitzero"`
	Rows  []Row     `json:"rows"`
}

// Row sums one group of attempts. Usage that a hook measured is kept apart from usage that a model reported.
type Row struct {
	By  string `json:"by"`
	Key string `json:"key"`
	// Tasks are those that were attempted. By model, each attempt counts as one.
	Tasks     int64   `json:"tasks"`
	Solved    int64   `json:"solved"`
	SolveRate float64 `json:"solve_rate"`
	// Nano, Small and Frontier count attempts.
	Nano             int64   `json:"nano"`
	Small            int64   `json:"small"`
	Frontier         int64   `json:"frontier"`
	Unpriced         int64   `json:"unpriced_attempts"`
	MeasuredSpendUSD float64 `json:"measured_spend_usd"`
	MeasuredSavedUSD float64 `json:"measured_net_saving_usd"`
	ReportedSpendUSD float64 `json:"reported_spend_usd"`
	ReportedSavedUSD float64 `json:"reported_net_saving_usd"`
}

// cell is the finest group: one day, user, model and kind.
type cell struct {
	Day, Owner, Model, Kind string
	sums
}

type sums struct {
	Attempts, Tasks, Solved, Nano, Small, Frontier, Unpriced   int64
	MeasuredSpend, MeasuredSaved, ReportedSpend, ReportedSaved pricing.Micros
}

func (s sums) plus(o sums) sums {
	return sums{
		s.Attempts + o.Attempts, s.Tasks + o.Tasks, s.Solved + o.Solved, s.Nano + o.Nano, s.Small + o.Small, s.Frontier + o.Frontier, s.Unpriced + o.Unpriced,
		s.MeasuredSpend + o.MeasuredSpend, s.MeasuredSaved + o.MeasuredSaved, s.ReportedSpend + o.ReportedSpend, s.ReportedSaved + o.ReportedSaved,
	}
}

const cellsQuery = `
	SELECT ((at AT TIME ZONE 'UTC')::date)::text, owner, model, coalesce(kind, 'undeclared'),
	       count(*), count(*) FILTER (WHERE last), count(*) FILTER (WHERE status IN ('ok', 'skipped')),
	       count(*) FILTER (WHERE tier = 'nano'), count(*) FILTER (WHERE tier = 'small'), count(*) FILTER (WHERE tier = 'frontier'),
	       count(*) FILTER (WHERE NOT priced),
	       coalesce(sum(cost_micros) FILTER (WHERE source = 'measured'), 0)::bigint,
	       coalesce(sum(baseline_micros - cost_micros - overhead_micros) FILTER (WHERE source = 'measured'), 0)::bigint,
	       coalesce(sum(cost_micros) FILTER (WHERE source <> 'measured'), 0)::bigint,
	       coalesce(sum(baseline_micros - cost_micros - overhead_micros) FILTER (WHERE source <> 'measured'), 0)::bigint
	FROM attempts WHERE at >= $1 GROUP BY (at AT TIME ZONE 'UTC')::date, owner, model, kind`

// Sum reports on the workspaces' attempts since a time. userName names a plan's owner.
func Sum(ctx context.Context, db *postgres.DB, workspaces []access.Workspace, since time.Time, userName func(owner string) string) (Savings, error) {
	type group struct {
		by  int
		key string
	}
	totals := map[group]sums{{}: {}}
	for _, w := range workspaces {
		cells, err := postgres.Rows[cell](ctx, db, w.ID, cellsQuery, since)
		if err != nil {
			return Savings{}, err
		}
		for _, c := range cells {
			for by, key := range []string{"", w.Name, c.Day, userName(c.Owner), c.Model, c.Kind} {
				totals[group{by, key}] = totals[group{by, key}].plus(c.sums)
			}
		}
	}
	report := Savings{Since: since}
	for _, g := range slices.SortedFunc(maps.Keys(totals), func(a, b group) int { return cmp.Or(a.by-b.by, cmp.Compare(a.key, b.key)) }) {
		report.Rows = append(report.Rows, totals[g].row(groupings[g.by], g.key))
	}
	return report, nil
}

func (s sums) row(by, key string) Row {
	if by == "model" {
		s.Tasks = s.Attempts
	}
	return Row{
		By: by, Key: key, Tasks: s.Tasks, Solved: s.Solved, SolveRate: float64(s.Solved) / float64(max(s.Tasks, 1)),
		Nano: s.Nano, Small: s.Small, Frontier: s.Frontier, Unpriced: s.Unpriced,
		MeasuredSpendUSD: s.MeasuredSpend.USD(), MeasuredSavedUSD: s.MeasuredSaved.USD(),
		ReportedSpendUSD: s.ReportedSpend.USD(), ReportedSavedUSD: s.ReportedSaved.USD(),
	}
}
