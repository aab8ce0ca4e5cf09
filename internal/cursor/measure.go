package cursor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/planstore"
	"github.com/elis-mcp/elis/internal/pricing"
)

// maxModelsPerAttempt bounds what measurements add to a plan's state.
const maxModelsPerAttempt = 8

// MeasureArgs is usage that a hook read from its host's records, one row for each model request.
type MeasureArgs struct {
	Usage []MeasuredRequest `json:"usage" arg:"required"`
}

// MeasuredRequest is one model request of the attempt that the ticket names.
type MeasuredRequest struct {
	Ticket string `json:"ticket" arg:"required"`
	Usage
}

// Measured is the reply to a post of usage.
type Measured struct {
	// Attempts counts the attempts whose usage was replaced.
	Attempts int `json:"attempts"`
	// Settled says that the plan had settled, so that only its record was corrected.
	Settled bool `json:"settled"`
	args.Warnings
}

// Measure replaces the usage of the attempts that the rows name.
func (s *Service) Measure(ctx context.Context, caller access.Caller, planID string, a MeasureArgs) (*Measured, error) {
	d := newDraft(args.ID(planID))
	head, err := s.open(ctx, caller, d.planID, nil)
	// A machine's hook has the workspace's key, whoever started the plan.
	if fault.Is(err, fault.PlanForbidden) && caller.Owner == "" {
		head, err = s.Plans.Head(ctx, planrun.Ref{Workspace: caller.Workspace.ID, PlanID: d.planID}, "", nil)
	}
	if err != nil {
		return nil, err
	}
	if err := d.measurements(s.Catalog, head.Terms, a.Usage); err != nil {
		return nil, err
	}
	var reply plan.Reply
	if len(d.call.Measured) > 0 {
		if reply, err = s.sendMeasured(ctx, &head, d.call); err != nil {
			return nil, err
		}
	}
	for _, rejected := range reply.Rejected {
		d.Warnf("task %s: %s, so its usage was left out", rejected.TaskID, rejected.Message)
	}
	return &Measured{Attempts: len(d.call.Measured) - len(reply.Rejected), Settled: head.Final != nil, Warnings: d.Warnings}, nil
}

func (s *Service) sendMeasured(ctx context.Context, head *planstore.Head, call plan.Call) (plan.Reply, error) {
	if head.Final == nil {
		reply, err := s.Runs.Update(ctx, head.Terms.Ref, planrun.UpdateUsage, call)
		if reply.Refusal == nil && !errors.Is(err, planrun.ErrClosed) {
			return reply, err
		}
		if *head, err = s.closed(ctx, head.Terms.Ref); err != nil {
			return reply, err
		}
	}
	return s.Books.Correct(ctx, head.Terms, call)
}

// measurements sums the rows by attempt and model. Each is priced alone, because long-context rates go by the request.
func (d *draft) measurements(catalog *pricing.Catalog, terms planrun.Terms, rows []MeasuredRequest) error {
	index := map[plan.Ticket]int{}
	for i := range rows {
		ticket, err := d.ticket(fmt.Sprintf("usage[%d].ticket", i), rows[i].Ticket)
		if err != nil {
			return err
		}
		u := d.usage("task "+ticket.Task, &rows[i].Usage)
		if price, known := catalog.Price(u.Model, time.Now()); known && u.Cost == 0 {
			u.Cost = price.RequestCost(u.Tokens)
		}
		if u.Tokens == (pricing.Tokens{}) && u.Cost == 0 {
			continue
		}
		if _, seen := index[ticket]; !seen {
			index[ticket], d.call.Measured = len(index), append(d.call.Measured, plan.Measurement{Ticket: ticket})
		}
		m := &d.call.Measured[index[ticket]]
		at := slices.IndexFunc(m.Usage, func(sum pricing.Usage) bool { return sum.Model == u.Model })
		if at < 0 {
			at, m.Usage = len(m.Usage), append(m.Usage, pricing.Usage{Model: u.Model})
		}
		m.Usage[at].Tokens, m.Usage[at].Cost = m.Usage[at].Tokens.Plus(u.Tokens), m.Usage[at].Cost+u.Cost
		if err := checkCount("the list of task "+ticket.Task+"'s models", len(m.Usage), maxModelsPerAttempt); err != nil {
			return err
		}
	}
	for i := range d.call.Measured {
		m := &d.call.Measured[i]
		for _, u := range m.Usage {
			m.Cost += d.capCost(catalog, terms, "task "+m.Ticket.Task, u)
		}
	}
	return nil
}
