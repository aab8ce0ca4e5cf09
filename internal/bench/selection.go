package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/outcomes"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

var (
	kinds  = []tier.Kind{tier.Search, tier.Read, tier.Edit, tier.Test, tier.Debug, tier.Design, tier.Review, tier.Write}
	levels = []tier.Level{tier.Low, tier.Medium, tier.High}
)

// selection times what the tier activity does for 100 tasks of every kind, reading Postgres included, and the report.
func selection(ctx context.Context, b *bench) error {
	tenant, err := b.server.NewTenant(ctx)
	if err != nil {
		return err
	}
	quote, err := tenant.Start(ctx, cursor.StartArgs{Goal: "Own the made-up attempts"})
	if err != nil {
		return err
	}
	catalog, err := pricing.Load()
	if err != nil {
		return err
	}
	db, err := postgres.Open(ctx, b.server.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	owner, err := pgx.Connect(ctx, b.server.DatabaseURL)
	if err != nil {
		return err
	}
	defer owner.Close(ctx)

	tasks := make([]tier.Traits, 100)
	for i := range tasks {
		tasks[i] = tier.Traits{Kind: kinds[i%len(kinds)], Complexity: levels[i%len(levels)], Checked: i%5 > 0}
	}
	terms := planrun.Terms{Ref: planrun.Ref{Workspace: tenant.Workspace.ID}, Ladder: catalog.Ladder("claude")}
	header("Attempts stored", "Tiers for 100 tasks, median", "95th percentile", "elis report")
	stored := 0
	for _, total := range []int{1_000, 1_000_000} {
		_, err := owner.Exec(ctx, `
			INSERT INTO attempts SELECT $1, $2, n, now() - n * interval '2 seconds', '', n, 8, ($3::text[])[1 + n % 8], ($4::text[])[1 + n % 3], NULL, n % 5 > 0,
				(n % 7 = 0)::int, true, 'nano', ($5::text[])[1 + n % 11 % 3], true, CASE WHEN n % 13 < 3 THEN 'failed' ELSE 'ok' END, 'reported',
				9000, 700, 0, 0, true, 1000 + n % 9973, 20000, 100
			FROM generate_series($6::int, $7 - 1) n`,
			terms.Workspace, quote.PlanID, kinds, levels, []string{terms.Ladder.Nano, terms.Ladder.Small, terms.Ladder.Frontier}, stored, total)
		if err != nil {
			return err
		}
		if _, err := owner.Exec(ctx, "VACUUM ANALYZE attempts"); err != nil {
			return err
		}
		stored = total
		took, err := timed(200, func() error {
			policy, err := outcomes.New(db, catalog).Policy(ctx, terms)
			if err == nil && len(policy.Routes(tasks, rand.Float64)) != len(tasks) {
				return fmt.Errorf("not all of %d tasks were routed", len(tasks))
			}
			return err
		})
		if err != nil {
			return err
		}
		report, err := timed(1, func() error { return b.server.Command(ctx, "report", "--workspace", tenant.Workspace.Name).Run() })
		if err != nil {
			return err
		}
		slices.Sort(took)
		row("%d|%.2f ms|%.2f ms|%.2f s", total, ms(median(took)), ms(took[len(took)*95/100]), report[0].Seconds())
	}
	_, err = owner.Exec(ctx, "TRUNCATE attempts")
	return err
}
