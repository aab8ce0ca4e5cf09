package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/tier"
)

var twoModels = &cursor.HostModels{Nano: ladder.Nano, Frontier: ladder.Frontier}

// teach runs a plan of 30 tasks whose nano attempts end as nano says, and whose frontier attempts succeed for $0.75.
func (h *host) teach(nano func(cursor.ReadyTask) cursor.Result) {
	h.start(cursor.StartArgs{HostModels: twoModels})
	for reply := h.submit(cursor.SubmitArgs{Tasks: graph(flat(30)...), Begin: true}).Reply; !reply.Done; {
		var results []cursor.Result
		for _, task := range reply.ReadyTasks {
			if results = append(results, ok(task)); task.Tier == tier.Nano {
				results[len(results)-1] = nano(task)
			}
		}
		reply = h.report(results...)
	}
	h.finish()
}

// onNano counts how many of 30 tasks start on nano.
func (h *host) onNano() (n int) {
	h.start(cursor.StartArgs{HostModels: twoModels})
	for _, task := range h.submit(cursor.SubmitArgs{Tasks: graph(flat(30)...), Begin: true}).ReadyTasks {
		if task.Tier == tier.Nano {
			n++
		}
	}
	return n
}

func TestOutcomesMoveTiersInTheirOwnWorkspaceOnly(t *testing.T) {
	h := newHost(t, shared)
	h.teach(func(task cursor.ReadyTask) cursor.Result {
		r := failed(task)
		r.Usage = used(ladder.Nano, 400_000, 0)
		return r
	})
	require.Zero(t, h.onNano())
	require.Equal(t, 30, newHost(t, shared).onNano())
}

func TestFailuresCountUnderTheModelThatRan(t *testing.T) {
	h := newHost(t, shared)
	h.teach(func(task cursor.ReadyTask) cursor.Result {
		r := failed(task)
		r.Usage.Model = "gpt-5-nano"
		return r
	})
	require.Equal(t, 30, h.onNano())
}

func TestAbsurdUsageDoesNotPoisonThePolicy(t *testing.T) {
	h := newHost(t, shared)
	h.teach(func(task cursor.ReadyTask) cursor.Result {
		r := ok(task)
		r.Usage = used(ladder.Nano, 1e15, -1)
		return r
	})
	require.Equal(t, 30, h.onNano())
}

// The cheap model uses ten times the tokens, so that repricing them would claim $6 saved on each task.
func TestBaselineIsCalibratedByWhatFrontierReallyCosts(t *testing.T) {
	h := newHost(t, shared)
	wordy := func(task cursor.ReadyTask) cursor.Result {
		r := ok(task)
		if task.TaskID[len(task.TaskID)-1] < '4' {
			r = failed(task)
		}
		r.Usage = used(ladder.Nano, 1_000_000, 100_000)
		return r
	}
	h.teach(wordy)
	h.start(cursor.StartArgs{HostModels: twoModels})
	task := *h.submit(cursor.SubmitArgs{Tasks: graph("t9"), Begin: true}).NextTask
	require.Equal(t, tier.Frontier, task.Tier)
	s := h.finish(wordy(task)).Settlement
	require.InDelta(t, 0.75, s.BaselineUSD, 0.25)
	require.Negative(t, s.SavedUSD)
}
