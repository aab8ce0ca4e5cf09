package ledger

import (
	"fmt"
	"strings"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Mode says what a fee is based on.
type Mode string

// Off and Shadow charge the reserved estimate; Shadow also shows what On would
// have charged. On charges a share of the reported saving.
const (
	Off    Mode = "off"
	Shadow Mode = "shadow"
	On     Mode = "on"
)

// UnmarshalText accepts a mode in any letter case.
func (m *Mode) UnmarshalText(text []byte) error {
	*m = Mode(strings.ToLower(strings.TrimSpace(string(text))))
	if *m != Off && *m != Shadow && *m != On {
		return fmt.Errorf("the charge mode is %q; use off, shadow or on", text)
	}
	return nil
}

// Tariff is what an operator charges. A plan keeps the one that it started under.
type Tariff struct {
	Mode  Mode    `json:"mode"`
	Share float64 `json:"share,omitempty"`
}

// Fee is what a plan that was begun is charged.
type Fee struct {
	Charged pricing.Micros
	// Reported is what mode On charges or would have charged.
	Reported pricing.Micros
	// Flagged asks for review: the mode is On and there was no usage to base the fee on.
	Flagged bool
}

// Fee works out the fee from the reservation and the net saving, which is known only if priced is set.
func (t Tariff) Fee(reserved, saved pricing.Micros, priced bool) Fee {
	fee := Fee{Charged: reserved, Reported: reserved}
	if priced {
		fee.Reported = saved.Share(t.Share)
	}
	if t.Mode == On {
		fee.Charged, fee.Flagged = fee.Reported, !priced
	}
	return fee
}
