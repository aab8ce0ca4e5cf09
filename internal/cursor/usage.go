package cursor

import (
	"strings"
	"time"
	"unicode"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/clip"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
)

func modelName(s string) string {
	return clip.Text(strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "), maxModelBytes)
}

// usage keeps the believable parts of a usage report. The rest gets a warning,
// never a refusal: the work that it describes is done and paid for.
func (d *draft) usage(step string, u *Usage) pricing.Usage {
	if u == nil {
		return pricing.Usage{}
	}
	out := pricing.Usage{Model: modelName(u.Model)}
	if u.DurationMS > 0 && u.DurationMS <= maxDurationMS {
		out.DurationMS = int64(u.DurationMS)
	}
	if u.CostUSD < 0 || u.CostUSD > maxAttemptUSD {
		d.Warnf("%s: usage.cost_usd %g is not believable and was ignored", step, u.CostUSD)
	} else {
		out.Cost = pricing.FromUSD(u.CostUSD)
	}
	switch {
	case u.InputTokens == nil || u.OutputTokens == nil:
		if out.Cost == 0 {
			d.Warnf("%s: usage lacks input_tokens or output_tokens, so it earns no credit", step)
		}
	case !believable(*u.InputTokens, *u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens):
		d.Warnf("%s: usage has a negative or absurd token count, so it earns no credit", step)
	default:
		out.Tokens = pricing.Tokens{
			Input: int64(*u.InputTokens), Output: int64(*u.OutputTokens), CacheRead: int64(u.CacheReadTokens), CacheWrite: int64(u.CacheWriteTokens),
		}
	}
	return out
}

func believable(counts ...args.Count) bool {
	for _, n := range counts {
		if n < 0 || n >= maxTokens {
			return false
		}
	}
	return true
}

// price gives each result its cost for the plan's cap.
func (d *draft) price(catalog *pricing.Catalog, terms planrun.Terms) {
	for i := range d.call.Results {
		r := &d.call.Results[i]
		r.Cost = d.capCost(catalog, terms, d.step(*r), r.Usage)
	}
}

// capCost counts an unknown model at frontier rates, so that it cannot spend past the cap unseen.
func (d *draft) capCost(catalog *pricing.Catalog, terms planrun.Terms, step string, u pricing.Usage) pricing.Micros {
	cost, priced := catalog.Cost(u, time.Now())
	if !priced && u.Tokens != (pricing.Tokens{}) {
		d.Warnf("%s: usage.model %q is not in the price catalog, so it is unpriced and earns no credit", step, u.Model)
		cost, _ = catalog.Cost(pricing.Usage{Model: terms.Ladder.Frontier, Tokens: u.Tokens}, time.Now())
	}
	return cost
}
