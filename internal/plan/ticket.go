package plan

import (
	"fmt"
	"regexp"
	"strconv"
)

// Ticket names one attempt within a plan.
type Ticket struct {
	Task    string `json:"task"`
	Attempt int    `json:"attempt"`
}

// Format returns the ticket as hosts see it.
func (t Ticket) Format(planID string) string {
	return fmt.Sprintf("elis:%s:%s:%d", planID, t.Task, t.Attempt)
}

// A task id may hold colons; a plan id never does.
var ticketSyntax = regexp.MustCompile(`^(?i:elis):([^:]+):(.+):([1-9]\d{0,8})$`)

// ParseTicket is the inverse of Format.
func ParseTicket(s string) (planID string, t Ticket, ok bool) {
	m := ticketSyntax.FindStringSubmatch(s)
	if m == nil {
		return "", Ticket{}, false
	}
	attempt, err := strconv.Atoi(m[3])
	return m[1], Ticket{m[2], attempt}, err == nil
}
