package plan

import (
	"slices"

	"github.com/elis-mcp/elis/internal/pricing"
)

// measure replaces attempts' usage with what was measured. Only the cost cap can follow from it.
func (s *step) measure() {
	for _, m := range s.call.Measured {
		at, ok := s.locate(m.Ticket)
		if !ok {
			s.reject(Result{TaskID: m.Ticket.Task}, UnknownTicket, "this ticket was never issued")
			continue
		}
		if a := s.attempt(at); !slices.Equal(a.Measured, m.Usage) {
			a.Measured, s.changed = m.Usage, true
			s.spend(a, m.Cost)
		}
	}
	s.enforceCap()
}

// spend sets what an attempt has cost so far.
func (s *step) spend(a *Attempt, total pricing.Micros) {
	s.Spent += total - a.Spent
	a.Spent = total
}
