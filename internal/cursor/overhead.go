package cursor

import (
	"context"
	"time"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	// bytesPerToken is on the low side for this JSON, so overhead is sooner overstated than hidden.
	bytesPerToken = 3.5
	// answerBytes stands for the reply to finish, which cannot count itself.
	answerBytes = 750
)

// overhead prices a call for the model that made it: it wrote the request and reads the reply.
func (s *Service) overhead(model string, requestBytes, replyBytes int) pricing.Micros {
	tokens := pricing.Tokens{Output: int64(float64(requestBytes) / bytesPerToken), Input: int64(float64(replyBytes) / bytesPerToken)}
	cost, _ := s.Catalog.Cost(pricing.Usage{Model: model, Tokens: tokens}, time.Now())
	return cost
}

// countOverhead adds a call's own cost to its plan. The call has already taken effect, so a failure is only logged.
func (s *Service) countOverhead(ctx context.Context, terms planrun.Terms, model string, request, reply any) {
	cost := s.overhead(model, args.Size(request), args.Size(reply))
	if err := s.Plans.AddOverhead(ctx, terms.Ref, cost); err != nil {
		s.Log.WarnContext(ctx, "a call's overhead was not counted", "plan", terms.PlanID, "error", err)
	}
}
