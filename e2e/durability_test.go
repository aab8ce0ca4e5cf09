package e2e

import (
	"context"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/harness"
	"github.com/elis-mcp/elis/internal/localstack"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/tools"
)

func signalChild(t *testing.T, s *harness.Server, name string, signal syscall.Signal) {
	t.Helper()
	pid, err := localstack.ChildPID(s.DataDir, name)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, signal))
}

// persist repeats a call, as a host would, until the server answers.
func persist[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for {
		reply, err := call()
		if code := fault.Of(err).Code; err == nil || ctx.Err() != nil || code != fault.Unavailable && code != fault.Internal {
			return reply, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Promise 1: an acknowledged call survives kill -9 of Elis, Temporal or Postgres.
func TestPromiseAcknowledgedCallsSurviveKills(t *testing.T) {
	s := ownStack(t, "TOKEN_SAVER_FEE_SHARE=0.2")
	h := newHost(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	const workers, perKill = 4, 20
	kills := []func(){
		func() { signalChild(t, s, "postgres", syscall.SIGKILL) },
		func() { signalChild(t, s, "temporal", syscall.SIGKILL) },
		func() { require.NoError(t, s.Kill()); require.NoError(t, s.Start(ctx)) },
	}
	ids := flat(perKill * len(kills))
	ready := h.begin(ids...).ReadyTasks
	for round, kill := range kills {
		// Each report is sent until it is acknowledged and never again, and the kill lands among them.
		acknowledged := make(chan struct{}, perKill)
		var group sync.WaitGroup
		for w := range workers {
			group.Go(func() {
				for i := round*perKill + w; i < (round+1)*perKill; i += workers {
					_, err := persist(ctx, func() (cursor.Reply, error) {
						return h.Next(ctx, cursor.NextArgs{PlanID: h.id, Results: []cursor.Result{ok(ready[i])}})
					})
					assert.NoError(t, err)
					acknowledged <- struct{}{}
				}
			})
		}
		for range perKill / 3 {
			<-acknowledged
		}
		kill()
		group.Wait()
	}
	reply, err := persist(ctx, func() (cursor.Reply, error) { return h.Next(ctx, cursor.NextArgs{PlanID: h.id, Recap: true}) })
	require.NoError(t, err)
	require.Equal(t, ids, reply.CompletedTaskIDs)
	for _, summary := range reply.Recap {
		require.Equal(t, "did "+summary.TaskID, summary.Summary)
	}
	answer := h.finish()
	require.EqualValues(t, len(ids)*100_000, answer.Settlement.Tokens.Input, "a report was lost or counted twice")

	require.NoError(t, s.Kill())
	require.NoError(t, s.Start(ctx))
	require.Equal(t, answer, h.finish())
	requireBalancedLedger(t, s, h.id)
}

// Promise 2: a repeated call has one effect, also after finish.
func TestPromiseRepeatedCallsHaveOneEffect(t *testing.T) {
	h := newHost(t, shared)
	h.start(cursor.StartArgs{})
	submit := cursor.SubmitArgs{Tasks: graph("a", "b"), Begin: true}
	submitted := h.submit(submit)
	require.Equal(t, submitted, h.submit(submit))

	failure := failed(submitted.ReadyTasks[0])
	failure.Ticket, failure.TaskID = "", "a"
	call := cursor.NextArgs{GraphRevision: new(1), Results: []cursor.Result{failure}, ReplanRequest: &cursor.ReplanRequest{ProposedTasks: graph("c")}}
	first := h.next(call)
	repeat := h.next(call)
	require.Equal(t, []string{"a"}, repeat.DuplicateTaskIDs)
	repeat.DuplicateTaskIDs = nil
	require.Equal(t, first, repeat)

	answers := make([]string, 8)
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() {
			body, err := h.Raw(t.Context(), tools.Finish, cursor.FinishArgs{PlanID: h.id, FinalAnswer: "Done.", Results: []cursor.Result{ok(first.ReadyTasks[1])}})
			assert.NoError(t, err)
			answers[i] = string(body)
		})
	}
	group.Wait()
	for _, answer := range answers {
		require.Equal(t, answers[0], answer)
	}
	answer := h.finish(ok(first.ReadyTasks[2]))
	require.EqualValues(t, 2*100_000, answer.Settlement.Tokens.Input)

	afterFinish := h.next(call)
	require.True(t, afterFinish.Done)
	require.Equal(t, []string{"a"}, afterFinish.DuplicateTaskIDs)
	require.True(t, h.submit(submit).Done)
	h.refused(tools.Next, `{"plan_id":"$PLAN","results":[{"task_id":"c","status":"ok"}]}`, plan.AlreadyFinished, "start a new plan")
	require.Equal(t, answer, h.finish())
	requireBalancedLedger(t, shared, h.id)
}

// Promise 6: every call answers within 15 s, or says that retrying is safe.
func TestPromiseCallsAnswerWhileAServiceHangs(t *testing.T) {
	for _, child := range []string{"temporal", "postgres"} {
		t.Run(child, func(t *testing.T) {
			t.Parallel()
			s := ownStack(t)
			h := newHost(t, s)
			task := *h.begin("a").NextTask
			call := cursor.NextArgs{PlanID: h.id, Results: []cursor.Result{ok(task)}}

			hang := func(signal syscall.Signal) { signalChild(t, s, child, signal) }
			if child == "postgres" {
				// Backends are processes of their own.
				pids := scalar[[]int](t, superuser(t, s), "SELECT array_agg(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
				hang = func(signal syscall.Signal) {
					signalChild(t, s, child, signal)
					for _, pid := range pids {
						_ = syscall.Kill(pid, signal) // it may have ended by itself
					}
				}
			}
			hang(syscall.SIGSTOP)
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
			defer cancel()
			_, err := h.Next(ctx, call)
			ready := readiness(t, s)
			hang(syscall.SIGCONT)
			require.True(t, fault.Is(err, fault.Unavailable), "%v", err)
			require.ErrorContains(t, err, "retrying the same call is safe")
			require.Equal(t, "down", ready[child])

			_, err = persist(t.Context(), func() (cursor.Reply, error) { return h.Next(t.Context(), call) })
			require.NoError(t, err)
			require.EqualValues(t, 100_000, h.finish().Settlement.Tokens.Input)
		})
	}
}
