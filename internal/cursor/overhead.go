package cursor

import (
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

// countOverhead adds a call's own cost to its plan.
func (s *Service) countOverhead(terms planrun.Terms, model string, request, reply any) {
	s.Plans.AddOverhead(terms.Ref, s.overhead(model, args.Size(request), args.Size(reply)))
}
