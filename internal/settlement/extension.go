package settlement

import (
	"math"
	"time"

	"github.com/elis-mcp/elis/internal/tier"
)

// Phase is how far the plan had come when a usage extension was given.
type Phase string

// The phases.
const (
	Estimated Phase = "estimated"
	Partial   Phase = "partial"
	Measured  Phase = "measured"
)

// UsageExtension is how much further a subscription's usage window stretches.
// It comes from the policy's estimates, is for display, and never enters a fee.
type UsageExtension struct {
	Status Phase `json:"status"`
	// Percent is absent when the plan carried no estimate.
	Percent      *int `json:"percent,omitempty"`
	ExtraMinutes int  `json:"extra_minutes,omitempty"`
}

// Extension turns an estimate, and the time spent on tasks so far, into a usage extension.
func Extension(phase Phase, e tier.Estimate, active time.Duration) UsageExtension {
	if e.Without == 0 {
		return UsageExtension{Status: phase}
	}
	return UsageExtension{
		Status:       phase,
		Percent:      new(int(math.Round(100 * e.Gain()))),
		ExtraMinutes: int(math.Round(active.Minutes() * e.Gain())),
	}
}
