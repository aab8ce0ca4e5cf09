package outcomes

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

// Store reads attempts.
type Store struct {
	db      *postgres.DB
	catalog *pricing.Catalog
}

// New returns a store on db.
func New(db *postgres.DB, catalog *pricing.Catalog) *Store { return &Store{db, catalog} }

// RecentQuery merges one index scan for each model, so it reads only the rows that it returns, however many there are.
const RecentQuery = `
	SELECT rung, coalesce(kind, ''), coalesce(complexity, ''), coalesce(risk, ''), checked IS TRUE, depth, status = 'failed',
	       CASE WHEN priced THEN cost_micros ELSE 0 END, plan_tasks
	FROM ((SELECT 0 AS rung, * FROM attempts WHERE model = $1 AND status IN ('ok', 'failed') AND plan_id <> $4 ORDER BY at DESC LIMIT $5) UNION ALL
	      (SELECT 1, * FROM attempts WHERE model = $2 AND status IN ('ok', 'failed') AND plan_id <> $4 ORDER BY at DESC LIMIT $5) UNION ALL
	      (SELECT 2, * FROM attempts WHERE model = $3 AND status IN ('ok', 'failed') AND plan_id <> $4 ORDER BY at DESC LIMIT $5)) recent
	ORDER BY at DESC LIMIT $5`

// Policy learns from the workspace's latest attempts on the plan's models, leaving out the plan's own.
func (s *Store) Policy(ctx context.Context, terms planrun.Terms) (*tier.Policy, error) {
	var recent []tier.Observation
	id, ladder := s.catalog.ID, terms.Ladder
	err := s.db.Batch(ctx, terms.Workspace, func(b *pgx.Batch) {
		b.Queue(RecentQuery, id(ladder.Nano), id(ladder.Small), id(ladder.Frontier), terms.PlanID, tier.Window).Query(func(rows pgx.Rows) error {
			var rung, depth, planTasks int32
			var kind, complexity, risk string
			var checked, failed bool
			var cost int64
			_, err := pgx.ForEachRow(rows, []any{&rung, &kind, &complexity, &risk, &checked, &depth, &failed, &cost, &planTasks}, func() error {
				recent = append(recent, tier.Observation{
					Tier: tier.All[rung], Depth: int(depth), Failed: failed, Cost: pricing.Micros(cost), PlanTasks: int(planTasks),
					Traits: tier.Traits{Kind: tier.Kind(kind), Complexity: tier.Level(complexity), Risk: tier.Level(risk), Checked: checked},
				})
				return nil
			})
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	policy := tier.Learn(tier.Rungs(s.catalog, ladder, time.Now()), recent)
	policy.Thorough = terms.SpeedMode == "thorough"
	return policy, nil
}

// Calibration is the plan's baseline, as its workspace has calibrated it.
func (s *Store) Calibration(ctx context.Context, terms planrun.Terms) (pricing.Calibration, error) {
	policy, err := s.Policy(ctx, terms)
	if err != nil {
		return nil, err
	}
	return policy.Calibration(s.catalog, terms.Ladder), nil
}
