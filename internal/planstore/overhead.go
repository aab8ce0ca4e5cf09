package planstore

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	overheadDelay   = 500 * time.Millisecond
	overheadTimeout = 10 * time.Second
)

// pendingOverhead holds the cost of calls for a moment, so that no call waits for
// its own accounting. A crash can lose that moment's share of what is an estimate.
type pendingOverhead struct {
	mu    sync.Mutex
	plans map[planrun.Ref]*unwritten
}

type unwritten struct {
	cost pricing.Micros
	// writing is a lock of one slot, which a caller can give up waiting for.
	writing chan struct{}
}

// AddOverhead counts the cost of one call's own tokens, and marks the plan as used.
func (s *Store) AddOverhead(ref planrun.Ref, cost pricing.Micros) {
	s.overhead.mu.Lock()
	defer s.overhead.mu.Unlock()
	u := s.overhead.plans[ref]
	if u == nil {
		u = &unwritten{writing: make(chan struct{}, 1)}
		s.overhead.plans[ref] = u
		time.AfterFunc(overheadDelay, func() { s.flushLater(ref) })
	}
	u.cost += cost
}

// flushLater writes until nothing is left, so it also outlasts a database that is down.
func (s *Store) flushLater(ref planrun.Ref) {
	ctx, cancel := context.WithTimeout(context.Background(), overheadTimeout)
	defer cancel()
	_ = s.FlushOverhead(ctx, ref) // the cost stays pending, and is tried again
	s.overhead.mu.Lock()
	defer s.overhead.mu.Unlock()
	if u := s.overhead.plans[ref]; u.cost == 0 && len(u.writing) == 0 {
		delete(s.overhead.plans, ref)
	} else {
		time.AfterFunc(overheadDelay, func() { s.flushLater(ref) })
	}
}

// FlushOverhead returns once all of the plan's overhead on this replica is in Postgres.
func (s *Store) FlushOverhead(ctx context.Context, ref planrun.Ref) error {
	s.overhead.mu.Lock()
	u := s.overhead.plans[ref]
	s.overhead.mu.Unlock()
	if u == nil {
		return nil
	}
	select {
	case u.writing <- struct{}{}:
		defer func() { <-u.writing }()
	case <-ctx.Done():
		return fault.Down("Postgres", ctx.Err())
	}
	s.overhead.mu.Lock()
	cost := u.cost
	s.overhead.mu.Unlock()
	if cost == 0 {
		return nil
	}
	err := s.db.Batch(ctx, ref.Workspace, func(b *pgx.Batch) {
		b.Queue(`UPDATE plans SET overhead_micros = overhead_micros + $2, updated_at = now() WHERE id = $1 AND stage <> 'closed'
			RETURNING set_config('synchronous_commit', 'off', true)`, ref.PlanID, int64(cost))
	})
	if err == nil {
		s.overhead.mu.Lock()
		defer s.overhead.mu.Unlock()
		u.cost -= cost
	}
	return err
}
