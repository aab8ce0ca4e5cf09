package plan

import (
	"slices"
	"time"
)

// maxConflicts bounds each conflicts list, which would otherwise grow with the
// square of the wave. The earliest tasks are kept, so a host that starts tasks
// in order never starts two that clash.
const maxConflicts = 50

// cursor is the main session's view.
func (p *Plan) cursor(c Call, now time.Time) Cursor {
	cur := Cursor{Revision: p.Revision, Delegated: p.Delegated, Aborted: p.Aborted, Estimate: p.Estimate()}
	var ready []int
	blocked := p.blocked()
	for i := range p.Tasks {
		t := &p.Tasks[i]
		switch {
		case t.Finished():
			cur.Completed = append(cur.Completed, t.ID)
			if c.Recap {
				cur.Recap = append(cur.Recap, Finished{TaskID: t.ID, Text: t.Text, Report: t.Last().Outcome().Text})
			}
		case blocked(i):
			cur.Blocked = append(cur.Blocked, t.ID)
		case t.ready() && p.Stage == Running && p.Aborted == "":
			ready = append(ready, i)
		}
	}
	var inputs inputTable
	for n, conflicts := range p.conflicts(ready) {
		t := &p.Tasks[ready[n]]
		a := t.Open()
		r := Ready{Ticket: Ticket{t.ID, a.Number}, Tier: a.Tier}
		if !p.Delegated {
			r = p.describe(ready[n], &inputs)
		}
		if a.Claim != nil {
			r.ClaimedBy, r.ClaimedForS = a.Claim.By, max(int(now.Sub(a.Claim.Since).Seconds()), 0)
		}
		r.Conflicts = conflicts
		cur.Ready = append(cur.Ready, r)
	}
	cur.Inputs = inputs.rows
	cur.Done = len(ready) == 0 && (p.Begun() || p.Stage == Closed || p.Aborted != "")
	return cur
}

// describe is the whole brief of a task's open attempt.
func (p *Plan) describe(i int, inputs *inputTable) Ready {
	t := &p.Tasks[i]
	a := t.Open()
	r := Ready{Ticket: Ticket{t.ID, a.Number}, Tier: a.Tier, Text: t.Text, Errors: t.Errors, Refinable: t.refinable()}
	for _, dep := range t.Deps {
		r.Inputs = append(r.Inputs, inputs.row(dep, &p.Tasks[dep]))
	}
	return r
}

// inputTable numbers the finished tasks that briefs refer to.
type inputTable struct {
	rows []Finished
	at   map[int]int
}

func (in *inputTable) row(i int, t *Task) int {
	if in.at == nil {
		in.at = map[int]int{}
	}
	n, ok := in.at[i]
	if !ok {
		n, in.at[i] = len(in.rows), len(in.rows)
		in.rows = append(in.rows, Finished{TaskID: t.ID, Report: t.Last().Outcome().Text})
	}
	return n
}

// blocked returns a test for whether a task is blocked or waits on one that is.
func (p *Plan) blocked() func(int) bool {
	known, is := make([]bool, len(p.Tasks)), make([]bool, len(p.Tasks))
	var test func(int) bool
	test = func(i int) bool {
		if t := &p.Tasks[i]; !known[i] && t.State == Pending {
			known[i] = true
			is[i] = (t.Open() != nil && !t.ready()) || slices.ContainsFunc(t.Deps, test)
		}
		return is[i]
	}
	return test
}

// conflicts lists, for each ready task, the positions of the others that name one of its files.
func (p *Plan) conflicts(ready []int) [][]int {
	namedBy := map[uint32][]int{}
	for n, i := range ready {
		for _, file := range p.Tasks[i].Files {
			if len(namedBy[file]) <= maxConflicts {
				namedBy[file] = append(namedBy[file], n)
			}
		}
	}
	all := make([][]int, len(ready))
	listedFor := make([]int, len(ready))
	for n, i := range ready {
		for _, file := range p.Tasks[i].Files {
			for _, other := range namedBy[file] {
				if other != n && listedFor[other] != n+1 {
					listedFor[other] = n + 1
					all[n] = append(all[n], other)
				}
			}
		}
		slices.Sort(all[n])
		all[n] = all[n][:min(len(all[n]), maxConflicts)]
	}
	return all
}
