package planrun

import (
	"context"
	"math/rand/v2"
	"sync"
)

// inFlightPerPlan stays under Temporal's limit of 10 Updates in flight on one
// workflow, past which the server makes callers back off for seconds.
const inFlightPerPlan = 8

// queue admits a few calls to each plan at a time.
type queue struct {
	mu    sync.Mutex
	lanes map[Ref]*lane
}

type lane struct {
	slots chan struct{}
	users int
}

func (q *queue) run(ctx context.Context, ref Ref, call func() error) error {
	l := q.join(ref)
	defer q.leave(ref, l)
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
		growStack()
		return call()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *queue) join(ref Ref) *lane {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[ref]
	if l == nil {
		l = &lane{slots: make(chan struct{}, inFlightPerPlan)}
		q.lanes[ref] = l
	}
	l.users++
	return l
}

func (q *queue) leave(ref Ref, l *lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if l.users--; l.users == 0 {
		delete(q.lanes, ref)
	}
}

// growStack grows a request's new goroutine in one step, while its stack is shallow.
// The SDK's payload visitor has huge frames, and growing inside it takes a twentieth of a call's CPU.
//
//go:noinline
func growStack() byte {
	var room [48 << 10]byte
	return room[rand.IntN(len(room))]
}
