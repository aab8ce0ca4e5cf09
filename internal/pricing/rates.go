package pricing

import (
	"cmp"
	"math"
)

// Rates are in USD per million tokens, which is also micro-dollars per token.
// A cache rate of zero means that the vendor bills those tokens as input.
type Rates struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// Price is a model's rates from one day on.
type Price struct {
	// From is the first day, as YYYY-MM-DD in UTC. Empty means always.
	From string `json:"from,omitempty"`
	Rates
	LongContext *LongContext `json:"long_context,omitempty"`
}

// LongContext replaces the base rates for a prompt of more than Above tokens.
type LongContext struct {
	Above float64 `json:"above"`
	Rates
}

// Cost prices the total of an attempt, which may span many requests. Each of
// them re-reads the cached prefix, so cache reads say nothing about how long a
// prompt was, and do not count towards the long-context threshold.
func (p Price) Cost(t Tokens) Micros { return p.cost(t, t.Input+t.CacheWrite) }

// RequestCost prices a single request, whose prompt is all that it read.
func (p Price) RequestCost(t Tokens) Micros { return p.cost(t, t.Input+t.CacheWrite+t.CacheRead) }

func (p Price) cost(t Tokens, prompt int64) Micros {
	r := p.Rates
	if p.LongContext != nil && float64(prompt) > p.LongContext.Above {
		r = p.LongContext.Rates
	}
	return Micros(math.Round(float64(t.Input)*r.Input + float64(t.Output)*r.Output +
		float64(t.CacheRead)*cmp.Or(r.CacheRead, r.Input) + float64(t.CacheWrite)*cmp.Or(r.CacheWrite, r.Input)))
}

// Typical is micro-dollars per token of coding work, which reads nine tokens for each one it writes.
func (r Rates) Typical() float64 { return 0.9*r.Input + 0.1*r.Output }
