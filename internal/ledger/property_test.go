package ledger_test

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/ledger"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/pricing"
)

var (
	planIDs = []string{"a", "b"}
	// Small amounts make zero and equal amounts common.
	amounts = rapid.Custom(func(t *rapid.T) pricing.Micros { return pricing.Micros(rapid.IntRange(0, 12).Draw(t, "micros")) })
)

// planModel is what a plan's entries must add up to.
type planModel struct {
	reserved, settled      bool
	reservation, fee, free pricing.Micros
	// bearer bears the part of the fee that is not free.
	bearer ledger.Account
}

func (p *planModel) balances() ledger.Balances {
	if !p.settled {
		return ledger.Balances{ledger.Reserved: p.reservation, ledger.Customer: -p.reservation}
	}
	return ledger.Balances{ledger.Fees: p.fee, ledger.Allowance: -p.free, p.bearer: p.free - p.fee}
}

// books is one workspace's ledger beside its model.
type books struct {
	workspace uuid.UUID
	plans     map[string]*planModel
	collected map[uuid.UUID]pricing.Micros
}

func newBooks(ctx context.Context, t require.TestingT) *books {
	b := &books{workspace: uuid.New(), plans: map[string]*planModel{}, collected: map[uuid.UUID]pricing.Micros{}}
	require.NoError(t, db.Batch(ctx, b.workspace, func(batch *pgx.Batch) {
		batch.Queue("INSERT INTO workspaces (id, name) VALUES ($1, $2)", b.workspace, b.workspace.String())
		for _, id := range planIDs {
			b.plans[id] = &planModel{}
			batch.Queue("INSERT INTO plans (workspace_id, id, owner, goal, terms, stage, state) VALUES ($1, $2, '', '', '{}', '', '{}')", b.workspace, id)
		}
	}))
	return b
}

// on makes an action of a call on any plan. The call brings the model up to date.
func (b *books) on(call func(context.Context, ledger.Book, *planModel, pricing.Micros) error) func(*rapid.T) {
	return func(t *rapid.T) {
		id, amount := rapid.SampledFrom(planIDs).Draw(t, "plan"), amounts.Draw(t, "amount")
		require.NoError(t, db.Tx(t.Context(), b.workspace, func(tx pgx.Tx) error {
			return call(t.Context(), ledger.Book{Tx: tx, Workspace: b.workspace, PlanID: id}, b.plans[id], amount)
		}))
	}
}

func reserve(ctx context.Context, book ledger.Book, p *planModel, amount pricing.Micros) error {
	if !p.reserved {
		p.reserved, p.reservation = true, amount
	}
	return book.Reserve(ctx, amount)
}

func settle(ctx context.Context, book ledger.Book, p *planModel, fee pricing.Micros) error {
	if p.reserved && !p.settled {
		p.settled, p.fee, p.bearer = true, fee, ledger.Customer
	}
	return book.Settle(ctx, func(pricing.Micros) pricing.Micros { return fee })
}

func lower(ctx context.Context, book ledger.Book, p *planModel, fee pricing.Micros) error {
	p.fee, p.free = min(p.fee, fee), min(p.free, fee)
	return book.Lower(ctx, fee)
}

func hold(ctx context.Context, book ledger.Book, p *planModel, _ pricing.Micros) error {
	if p.bearer == ledger.Customer {
		p.bearer = ledger.Held
	}
	return book.Hold(ctx)
}

func waive(ctx context.Context, book ledger.Book, p *planModel, _ pricing.Micros) error {
	if p.bearer == ledger.Held {
		p.fee = 0
	}
	return book.Waive(ctx)
}

func bill(ctx context.Context, book ledger.Book, p *planModel, allowance pricing.Micros) error {
	if p.settled && p.bearer != ledger.Due {
		p.bearer, p.free = ledger.Due, min(p.fee, allowance)
	}
	return book.Bill(ctx, allowance)
}

func (b *books) collect(t *rapid.T) {
	charge, amount := uuid.UUID{rapid.ByteRange(1, 3).Draw(t, "charge")}, amounts.Draw(t, "amount")
	if _, seen := b.collected[charge]; !seen {
		b.collected[charge] = amount
	}
	require.NoError(t, db.Tx(t.Context(), b.workspace, func(tx pgx.Tx) error { return ledger.Collect(t.Context(), tx, b.workspace, charge, amount) }))
}

func (b *books) check(t *rapid.T) {
	entries, err := postgres.Rows[struct {
		PlanID, Movement string
		Account          ledger.Account
		Micros           pricing.Micros
	}](t.Context(), db, b.workspace, "SELECT coalesce(plan_id, ''), movement, account, micros FROM ledger_entries")
	require.NoError(t, err)
	got, releases := map[string]ledger.Balances{"": {}, "a": {}, "b": {}}, map[string]int{}
	var total, collected pricing.Micros
	for _, e := range entries {
		total += e.Micros
		got[e.PlanID][e.Account] += e.Micros
		if e.Movement == "release" && e.Account == ledger.Reserved {
			releases[e.PlanID]++
		}
	}
	require.Zero(t, total)
	for id, p := range b.plans {
		require.Equal(t, nonzero(p.balances()), nonzero(got[id]), "plan %s", id)
		require.Equal(t, p.settled, releases[id] == 1, "plan %s has %d releases", id, releases[id])
	}
	for _, amount := range b.collected {
		collected += amount
	}
	require.Equal(t, nonzero(ledger.Balances{ledger.Card: -collected, ledger.Due: collected}), nonzero(got[""]))
}

func nonzero(b ledger.Balances) ledger.Balances {
	maps.DeleteFunc(b, func(_ ledger.Account, sum pricing.Micros) bool { return sum == 0 })
	return b
}

func TestAnyOrderOfRepeatedMovementsBalances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := newBooks(t.Context(), t)
		t.Repeat(map[string]func(*rapid.T){
			"reserve": b.on(reserve), "settle": b.on(settle), "lower": b.on(lower),
			"hold": b.on(hold), "waive": b.on(waive), "bill": b.on(bill), "collect": b.collect, "": b.check,
		})
	})
}

func TestEntriesCannotBeChanged(t *testing.T) {
	b := newBooks(t.Context(), t)
	for _, sql := range []string{"UPDATE ledger_entries SET micros = 0", "DELETE FROM ledger_entries", "TRUNCATE ledger_entries"} {
		err := db.Batch(t.Context(), b.workspace, func(batch *pgx.Batch) { batch.Queue(sql) })
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		require.True(t, ok, "%s: %v", sql, err)
		require.Equal(t, "permission denied for table ledger_entries", refusal.Message)
	}
}

func TestAFeeIsNotLoweredBelowZero(t *testing.T) {
	require.ErrorContains(t, ledger.Book{PlanID: "a"}.Lower(t.Context(), -1), "below zero")
}
