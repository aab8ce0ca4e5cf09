package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/seeded"
	"github.com/elis-mcp/elis/internal/tier"
)

func TestMain(m *testing.M) { seeded.Main(m) }

var ladders = [][]tier.Tier{{tier.Frontier}, {tier.Nano, tier.Frontier}, {tier.Nano, tier.Small, tier.Frontier}}

// session draws calls that a host, or a confused one, might make.
type session struct {
	*rapid.T
	p     *Plan
	now   time.Time
	calls int
}

func (s *session) chance(percent int) bool {
	return rapid.IntRange(0, 99).Draw(s.T, "chance") >= 100-percent
}

func (s *session) specs() []Spec {
	var known []string
	for i := range s.p.Tasks {
		known = append(known, s.p.Tasks[i].ID)
	}
	specs := make([]Spec, rapid.IntRange(1, 6).Draw(s.T, "tasks"))
	for i := range specs {
		id := fmt.Sprintf("t%d-%d", s.calls, i)
		specs[i] = Spec{ID: id, Work: Work{Text: Hash(id), Large: s.chance(30), Route: tier.Route{Ladder: rapid.SampledFrom(ladders).Draw(s.T, "ladder")}}}
		if len(known) > 0 {
			specs[i].DependsOn = rapid.SliceOfN(rapid.SampledFrom(known), 0, 2).Draw(s.T, "deps")
		}
		known = append(known, id)
	}
	return specs
}

func (s *session) ticket() Ticket {
	var open, all []Ticket
	for i := range s.p.Tasks {
		for _, a := range s.p.Tasks[i].Attempts {
			all = append(all, Ticket{s.p.Tasks[i].ID, a.Number})
			if a.open() {
				open = append(open, all[len(all)-1])
			}
		}
	}
	if len(open) == 0 || s.chance(10) {
		open = all
	}
	return rapid.SampledFrom(open).Draw(s.T, "ticket")
}

func (s *session) call() Call {
	c := Call{Begin: true, Delegate: s.chance(5)}
	if s.chance(40) {
		c.Revision = new(s.p.Revision - rapid.IntRange(0, 4).Draw(s.T, "age")/4)
	}
	if s.chance(25) {
		c.Executor = s.ticket()
	}
	for n := range rapid.IntRange(0, 3).Draw(s.T, "results") {
		ticket := s.ticket()
		r := Result{TaskID: ticket.Task, Cost: 10, Report: Report{
			Status: rapid.SampledFrom([]Status{OK, OK, Failed, Failed, Blocked, Skipped, Refined}).Draw(s.T, "status"),
			Text:   Hash(fmt.Sprint(s.calls, n)), HasReason: true, HasEvidence: s.chance(70),
		}}
		if s.chance(50) {
			r.Attempt = ticket.Attempt
		}
		c.Results = append(c.Results, r)
		if r.Status == Refined && s.chance(70) {
			c.Request = &Request{Refine: r.TaskID, Tasks: s.specs()}
		}
	}
	if c.Request == nil && s.chance(15) {
		c.Request = &Request{Tasks: s.specs(), ReplaceRemaining: s.chance(20)}
	}
	if s.chance(10) {
		c.Release = []Ticket{s.ticket()}
	}
	return c
}

func encode(t require.TestingT, p *Plan) string {
	data, err := json.Marshal(p)
	require.NoError(t, err)
	return string(data)
}

// apply makes a call and checks what must hold after any call.
func (s *session) apply(c Call) Reply {
	s.calls++
	s.now = s.now.Add(time.Second)
	before := encode(s, s.p)
	next, reply := s.p.Apply(c, s.now)
	require.Equal(s, before, encode(s, s.p), "Apply changed its receiver")
	if reply.Refusal != nil {
		require.Same(s, s.p, next, "a refused call changed the plan")
		return reply
	}

	var stored *Plan
	require.NoError(s, json.Unmarshal([]byte(before), &stored))
	fromStored, _ := stored.Apply(c, s.now)
	require.Equal(s, encode(s, next), encode(s, fromStored), "the plan behaves differently once stored")

	// A rejected result may be right the second time: its task may have been handed out since.
	if again, _ := next.Apply(c, s.now.Add(time.Second)); len(reply.Rejected) == 0 {
		require.Equal(s, encode(s, next), encode(s, again), "the repeat of a call had an effect")
	}
	for i := range s.p.Tasks {
		require.True(s, s.p.Tasks[i].State == Pending || s.p.Tasks[i].State == next.Tasks[i].State, "a final state changed")
	}
	s.p = next
	s.checkGraph()
	return reply
}

func (s *session) checkGraph() {
	p := s.p
	require.LessOrEqual(s, p.Replans, p.Limits.MaxReplans)
	tickets, live := map[Ticket]bool{}, map[string]bool{}
	var spent pricing.Micros
	for i := range p.Tasks {
		t := &p.Tasks[i]
		waiting := slices.ContainsFunc(t.Deps, func(d int) bool { return !p.Tasks[d].Finished() })
		require.False(s, waiting && len(t.Attempts) > 0, "%s was disclosed early", t.ID)
		if t.State == Pending && p.Aborted == "" {
			require.Equal(s, !waiting, t.Open() != nil, "%s is missing from its wave", t.ID)
			require.False(s, slices.ContainsFunc(t.Deps, func(d int) bool { return !p.Tasks[d].Live() }), "%s waits for a task that is gone", t.ID)
		}
		require.False(s, t.Live() && live[t.ID], "two live tasks are called %s", t.ID)
		live[t.ID] = t.Live()
		require.LessOrEqual(s, t.failures(), p.Limits.MaxAttempts)
		for _, a := range t.Attempts {
			require.False(s, tickets[Ticket{t.ID, a.Number}], "a ticket was issued twice")
			tickets[Ticket{t.ID, a.Number}] = true
			spent += 10 * pricing.Micros(len(a.Records))
		}
		if p.Aborted == fmt.Sprintf("task %s failed and no replans are left", t.ID) {
			require.Equal(s, tier.Frontier, t.Last().Tier, "the plan aborted before frontier had tried")
		}
	}
	require.Equal(s, spent, p.Spent)
}

func TestAnyCallsKeepThePlanSoundAndAbleToEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limits := Limits{MaxAttempts: rapid.IntRange(1, 3).Draw(t, "attempts"), MaxReplans: rapid.IntRange(0, 3).Draw(t, "replans")}
		s := &session{T: t, p: New(limits), now: time.Unix(0, 0).UTC()}
		s.apply(Call{Tasks: s.specs(), Begin: true})
		for range 25 {
			s.apply(s.call())
		}
		for s.p.Aborted == "" {
			i := slices.IndexFunc(s.p.Tasks, func(t Task) bool { return t.Open() != nil })
			if i < 0 {
				finished, total := s.p.Progress()
				require.Equal(t, total, finished)
				break
			}
			require.Nil(t, s.apply(Call{Results: []Result{{TaskID: s.p.Tasks[i].ID, Cost: 10, Report: Report{Status: OK, Text: "end"}}}}).Refusal)
		}
		require.True(t, s.apply(Call{Begin: true}).Done)
	})
}

func TestTicketRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Ticket{rapid.StringMatching(`[\PC:]{1,20}`).Draw(t, "id"), rapid.IntRange(1, 99_999).Draw(t, "attempt")}
		planID, got, ok := ParseTicket(want.Format("p1"))
		require.True(t, ok)
		require.Equal(t, "p1", planID)
		require.Equal(t, want, got)
	})
	for _, bad := range []string{"", "elis:p1:a", "elis:p1::1", "elis:p1:a:0", "elis:p1:a:-1", "x:p1:a:1", "elis:p1:a:99999999999999999999"} {
		_, _, ok := ParseTicket(bad)
		require.False(t, ok, bad)
	}
}
