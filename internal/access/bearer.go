package access

import (
	"context"
	"net/http"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
)

// AuthenticateRequest resolves the bearer in a request's headers.
func (s *Store) AuthenticateRequest(ctx context.Context, header http.Header) (Caller, error) {
	words := strings.Fields(header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return Caller{}, fault.New(fault.OAuthRequired, "this server needs a bearer token")
	}
	return s.Authenticate(ctx, words[1])
}
