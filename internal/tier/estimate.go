package tier

import "github.com/elis-mcp/elis/internal/pricing"

// Estimate compares some work with and without Elis. Token figures are in
// frontier tokens, so that they exist even where the frontier has no price.
type Estimate struct {
	// Without is what the frontier model alone would use.
	Without int64 `json:"without,omitempty"`
	// With is the expected cost through Elis, protocol overhead included.
	With int64 `json:"with,omitempty"`
	// Saving is Without - With in money. It may be negative.
	Saving pricing.Micros `json:"saving,omitempty"`
}

// Plus adds two estimates.
func (e Estimate) Plus(o Estimate) Estimate {
	return Estimate{e.Without + o.Without, e.With + o.With, e.Saving + o.Saving}
}

// SavedTokens is never negative: no gain reads as zero.
func (e Estimate) SavedTokens() int64 { return max(e.Without-e.With, 0) }

// Gain is how much more work fits in the same usage: 0.5 is half as much again.
func (e Estimate) Gain() float64 {
	if e.With <= 0 {
		return 0
	}
	return float64(e.SavedTokens()) / float64(e.With)
}
